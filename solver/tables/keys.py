"""How a position and its best move are spelled in a table. These run interpreted or compiled.

`game` is always in standard form, and the position is its class's representative.
"""

from c3.solver.games.bits import Bitboard, count, nth_lowest, squeeze
from c3.solver.games.catalogue import MAX_CELLS, MAX_MOVES, most
from c3.solver.games.game import Game
from c3.solver.games.rules import playable
from c3.solver.games.symmetry import Symmetry, inverse, transform
from c3.store.format import MEMBER_BITS

PLY_SHIFT = 56
VALUE_BYTES = 2  # The merit, then the best move's rank among the playable cells.
assert most(lambda r: r.max_cells * (1 + r.allows_walls)) <= PLY_SHIFT, "no room for the walls"
assert MAX_CELLS << PLY_SHIFT < 1 << 63, "the ply must fit above them, in a signed word"
assert MAX_CELLS <= MEMBER_BITS, "a member has a bit for each token"
assert MAX_MOVES <= 1 << 7, "a rank must fit a signed byte"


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
