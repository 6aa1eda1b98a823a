"""The steps of a bulk lookup, as loops over arrays. Every rule in them is a single lookup's own."""

from c3.solver.games.bits import count, lowest_index
from c3.solver.games.game import Game, with_cells
from c3.solver.games.legality import obstacle
from c3.solver.games.rules import UNSETTLED, settled_cell, settled_merit
from c3.solver.games.symmetry import Symmetries, representative, smallest_image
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


def settle(
    game: Game, cells: Array, firsts: Array, seconds: Array, merits: Array, best: Array
) -> None:
    """Ask the rules about each position, on its own cells."""
    for index in range(len(firsts)):
        first, second = int(firsts[index]), int(seconds[index])
        mover, other = (second, first) if count(first | second) & 1 else (first, second)
        layout = with_cells(game, int(cells[index]))
        merits[index] = merit = settled_merit(layout, mover, other)
        cell = 0 if merit == UNSETTLED else settled_cell(layout, mover, other)
        best[index] = lowest_index(cell) if cell else NO_CELL


def turn_to_images(
    game: Game, ways: Symmetries, cells: Array, firsts: Array, seconds: Array, turns: Array
) -> None:
    """Replace each position by the image that stands for it, and note the symmetry."""
    for index in range(len(firsts)):
        first, second = int(firsts[index]), int(seconds[index])
        cells[index], keeping = smallest_image(game, int(cells[index]), ways)
        filled, first, turns[index] = representative(game, first | second, first, keeping)
        firsts[index], seconds[index] = first, filled ^ first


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
            found[CELL, index] = NO_CELL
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
