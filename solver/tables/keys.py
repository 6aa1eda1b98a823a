"""How a position and its best move are spelled in a table. These run interpreted or compiled.

`game` is always in standard form, and the position is its class's representative.
"""

from c3.solver.games.bits import Bitboard, count, nth_lowest, squeeze
from c3.solver.games.game import Game
from c3.solver.games.rules import playable
from c3.solver.games.symmetry import Symmetry, inverse, transform

PLY_SHIFT = 56
VALUE_BYTES = 2  # The merit, then the best move's rank among the playable cells.


def table_obstacle(game: Game) -> str | None:
    """Why a board can have no table on any machine, if it cannot."""
    cells, most_cells = count(game.cells), game.rule_set.max_table_cells
    if not game.is_small:
        return "a table holds boards up to 7x7"
    if most_cells and cells > most_cells:
        return f"it has {cells} open cells, over the limit of {most_cells}"
    if game.walls and 2 * game.rows * game.cols > PLY_SHIFT:
        return f"a table with walls holds boards of up to {PLY_SHIFT // 2} cells"
    return None


def group_of(game: Game, filled: Bitboard) -> int:
    """From the top: the ply, a bit a cell for the walls, a bit a cell for the footprint."""
    grid = game.cells | game.walls
    walls_and_footprint = squeeze(game.walls, grid) << count(grid) | squeeze(filled, grid)
    return count(filled) << PLY_SHIFT | walls_and_footprint


def member_of(filled: Bitboard, first: Bitboard) -> int:
    """A bit for each token: whether it is the first player's."""
    return squeeze(first, filled)


def rank_of(game: Game, filled: Bitboard, cell: Bitboard) -> int:
    return count(playable(game, filled) & (cell - 1))


def cell_of(game: Game, filled: Bitboard, rank: int, symmetry: Symmetry) -> Bitboard:
    """A stored move, as seen in the position that `symmetry` turned into the representative."""
    return transform(game, nth_lowest(playable(game, filled), rank), inverse(symmetry))
