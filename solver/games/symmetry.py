"""Reflections and rotations, and the one image that stands for a position or a layout.

The representative has the smallest footprint (the set of filled cells), and among those the
smallest set of first-player stones.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from c3.solver.games.bits import BYTE, Bitboard, lowest_index, reverse_bytes
from c3.solver.games.game import Game, move_targets, new_game

Symmetry = int  # Any of the three flags below, applied in their order.
Symmetries = int  # A set: bit s stands for symmetry s.

MIRROR, FLIP, TRANSPOSE = 1, 2, 4
IDENTITY_ONLY = 1


def allowed_symmetries(game: Game) -> range:
    """Gravity tells up from down, which leaves only the mirror."""
    return range(MIRROR + 1 if game.gravity else 2 * TRANSPOSE)


def swap_bits(board: Bitboard, lower: Bitboard, distance: int) -> Bitboard:
    """Exchange each bit of `lower` with the bit `distance` above it."""
    differing = (board ^ board >> distance) & lower
    return board ^ differing ^ differing << distance


def mirror(game: Game, board: Bitboard) -> Bitboard:
    """The columns in the opposite order, each with its spare bit."""
    if game.stride == BYTE and game.cols < BYTE:
        return reverse_bytes(board << BYTE * (BYTE - game.cols))
    mirrored = board & 0
    for _ in range(game.cols):
        mirrored = mirrored << game.stride | board & (1 << game.stride) - 1
        board >>= game.stride
    return mirrored


def transform(game: Game, board: Bitboard, symmetry: Symmetry) -> Bitboard:
    """Only a board up to 7x7 can be flipped or transposed."""
    if symmetry & MIRROR:
        board = mirror(game, board)
    if symmetry & FLIP:
        board = swap_bits(board, 0x55_55_55_55_55_55_55, 1)
        board = swap_bits(board, 0x33_33_33_33_33_33_33, 2)
        board = swap_bits(board, 0x0F_0F_0F_0F_0F_0F_0F, 4) >> (BYTE - game.rows)
    if symmetry & TRANSPOSE:
        board = swap_bits(board, 0x00AA_00AA_00AA_00AA, 7)
        board = swap_bits(board, 0x0000_CCCC_0000_CCCC, 14)
        board = swap_bits(board, 0x0000_0000_F0F0_F0F0, 28)
    return board


def inverse(symmetry: Symmetry) -> Symmetry:
    """Only the two quarter turns are not their own inverse."""
    if symmetry == TRANSPOSE | MIRROR or symmetry == TRANSPOSE | FLIP:
        return symmetry ^ (MIRROR | FLIP)
    return symmetry


def smallest_image(game: Game, board: Bitboard, among: Symmetries) -> tuple[Bitboard, Symmetries]:
    """The smallest image of `board`, and every symmetry that gives it."""
    smallest, giving = board, 0
    while among:
        symmetry = lowest_index(among)
        among &= among - 1
        image = transform(game, board, symmetry)
        if image < smallest or not giving:
            smallest, giving = image, 0
        if image == smallest:
            giving |= 1 << symmetry
    return smallest, giving


def representative(
    game: Game, filled: Bitboard, first: Bitboard, among: Symmetries
) -> tuple[Bitboard, Bitboard, Symmetry]:
    """The footprint and first-player stones that stand for a position, and how to get there."""
    filled, among = smallest_image(game, filled, among)
    first, among = smallest_image(game, first, among)
    return filled, first, lowest_index(among)


def _images(game: Game) -> dict[Symmetry, tuple[int, int, int]]:
    """The rows, columns and walls of the board under each symmetry that the rules allow."""
    return {
        symmetry: (
            *((game.cols, game.rows) if symmetry & TRANSPOSE else (game.rows, game.cols)),
            transform(game, game.walls, symmetry),
        )
        for symmetry in allowed_symmetries(game)
    }


@lru_cache(maxsize=256)
def standard_form(game: Game) -> tuple[Game, Symmetries]:
    """The game that stands for all turned and reflected copies of this one, and the ways to it."""
    images = _images(game)
    rows, cols, walls = smallest = min(images.values())
    ways = sum(1 << symmetry for symmetry, image in images.items() if image == smallest)
    return new_game(game.name, rows, cols, game.connect, walls), ways


def distinct_layouts(game: Game, walls: int) -> Iterator[Game]:
    """One layout with that many walls from each family of symmetric ones."""
    for cells in combinations(move_targets(game).values(), walls):
        layout = game.with_walls(sum(cells))
        if standard_form(layout)[0] == layout:
            yield layout
