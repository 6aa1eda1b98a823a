"""The steps of a lookup, as loops over arrays. Every rule in them is a single lookup's own."""

from c3.solver.games.bits import count, lowest_index
from c3.solver.games.game import Game
from c3.solver.games.reachability import obstacle
from c3.solver.games.rules import UNSETTLED, settled_cell, settled_merit
from c3.solver.games.symmetry import Symmetries, representative
from c3.solver.tables.keys import cell_of, group_of, member_of
from c3.store.arrays import Array

# The rows of `found`, which has a column for each position.
MERIT, CELL, GROUP, MEMBER, FOOTPRINT, SYMMETRY, FOUND_ROWS = range(7)
NO_CELL = -1  # Otherwise CELL is the index of a bit.


def first_unreachable(game: Game, firsts: Array, seconds: Array) -> int:
    """The index of the first position that no game reaches, or -1."""
    dead_ends = set(range(0))  # Empty, in a way that tells Numba the type of its items.
    for index in range(len(firsts)):
        if obstacle(game, int(firsts[index]), int(seconds[index]), dead_ends):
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
        else:
            cell = settled_cell(game, mover, other)
            found[CELL, index] = lowest_index(cell) if cell else NO_CELL


def unpack(standard: Game, indices: Array, values: Array, found: Array) -> None:
    """Enter the stored values of some positions."""
    for at in range(len(indices)):
        index = indices[at]
        filled, symmetry = int(found[FOOTPRINT, index]), int(found[SYMMETRY, index])
        found[MERIT, index] = values[0, at]
        found[CELL, index] = lowest_index(cell_of(standard, filled, int(values[1, at]), symmetry))
