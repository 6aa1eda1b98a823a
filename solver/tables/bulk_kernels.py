"""The steps of a lookup, over arrays of positions."""

from c3.solver.games.bits import BOTTOM_ROW, count, lowest_index
from c3.solver.games.game import Game
from c3.solver.games.rules import (
    UNSETTLED,
    can_unplay,
    has_line,
    is_over,
    settled_merit,
    winning_cells,
)
from c3.solver.games.symmetry import Symmetries, representative
from c3.solver.tables.keys import cell_of, group_of, member_of
from c3.store.arrays import Array

# The rows of `found`, which has a column for each position.
MERIT, CELL, GROUP, MEMBER, FOOTPRINT, SYMMETRY, FOUND_ROWS = range(7)


def first_unreachable(game: Game, firsts: Array, seconds: Array) -> int:
    """The index of the first position that no game reaches, or -1."""
    dead_ends = set(range(0))  # Empty, in a way that tells Numba the type of its items.
    for index in range(len(firsts)):
        first, second = int(firsts[index]), int(seconds[index])
        filled, lead = first | second, count(first) - count(second)
        floating = game.gravity and filled & ~(filled << 1 | BOTTOM_ROW) != 0
        if floating or filled & ~game.cells or lead < 0 or lead > 1:
            return index
        if not game.counts_lines:
            if dead_ends:
                dead_ends.clear()
            mover = second if lead else first
            if has_line(game, mover) or not can_unplay(game, first, second, dead_ends):
                return index
    return -1


def locate(
    game: Game, standard: Game, ways: Symmetries, firsts: Array, seconds: Array, found: Array
) -> None:
    """Answer what the rules settle, and find the table keys of the rest."""
    for index in range(len(firsts)):
        first, second = int(firsts[index]), int(seconds[index])
        mover, other = (second, first) if count(first | second) & 1 else (first, second)
        found[MERIT, index] = settled_merit(game, mover, other)
        if found[MERIT, index] == UNSETTLED:
            filled, first, symmetry = representative(game, first | second, first, ways)
            found[GROUP, index] = group_of(standard, filled)
            found[MEMBER, index] = member_of(filled, first)
            found[FOOTPRINT, index], found[SYMMETRY, index] = filled, symmetry
        elif is_over(game, mover, other):
            found[CELL, index] = -1
        else:
            found[CELL, index] = lowest_index(winning_cells(game, mover, other))


def unpack(standard: Game, indices: Array, values: Array, found: Array) -> None:
    """Enter the stored values of some positions."""
    for at in range(len(indices)):
        index = indices[at]
        filled, symmetry = int(found[FOOTPRINT, index]), int(found[SYMMETRY, index])
        found[MERIT, index] = values[0, at]
        found[CELL, index] = lowest_index(cell_of(standard, filled, int(values[1, at]), symmetry))
