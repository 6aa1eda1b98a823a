"""Reflections and rotations, and the one image that stands for all of a position's.

The representative has the smallest footprint (the set of filled cells), and among those the
smallest set of first-player stones.
"""

from c3.solver.games.bits import BEYOND, STRIDE, Bitboard, lowest_index, reverse_bytes
from c3.solver.games.game import Game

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


def transform(game: Game, board: Bitboard, symmetry: Symmetry) -> Bitboard:
    if symmetry & MIRROR:
        board = reverse_bytes(board) >> STRIDE * (STRIDE - game.cols)
    if symmetry & FLIP:
        board = swap_bits(board, 0x55_55_55_55_55_55_55, 1)
        board = swap_bits(board, 0x33_33_33_33_33_33_33, 2)
        board = swap_bits(board, 0x0F_0F_0F_0F_0F_0F_0F, 4) >> (STRIDE - game.rows)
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
    smallest, giving = BEYOND, 0
    while among:
        symmetry = lowest_index(among)
        among &= among - 1
        image = transform(game, board, symmetry)
        if image < smallest:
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
