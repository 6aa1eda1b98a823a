"""Bitboards: sets of cells held in one integer.

Every game uses the same order, a byte to a column, from the bottom up:

     6 14 22 30 38 46 54
     5 13 21 29 37 45 53
     4 12 20 28 36 44 52
     3 11 19 27 35 43 51
     2 10 18 26 34 42 50
     1  9 17 25 33 41 49
     0  8 16 24 32 40 48

A shift by 1, 8, 9 or 7 steps along a column, a row or a diagonal. The top bit of each byte is
never a cell, so no line wraps from one column into the next.

These functions run as they are, and also inside compiled kernels.
"""

from collections.abc import Iterator
from typing import Any

from c3.solver.games.catalogue import MAX_SIDE

Bitboard = int

STRIDE = 8
BOTTOM_ROW = 0x01_01_01_01_01_01_01
DIRECTIONS = (1, STRIDE - 1, STRIDE, STRIDE + 1)
BEYOND = 1 << 62  # Greater than any bitboard, and still positive in a kernel's signed word.
assert MAX_SIDE < STRIDE, "a column and its spare bit must fit a byte"
assert BOTTOM_ROW.bit_count() >= MAX_SIDE and 1 << STRIDE * MAX_SIDE <= BEYOND, "too many columns"

Memory = Any  # What `raw` returns: indexable, without a length or negative indices.


def count(bits: Bitboard) -> int:
    return bits.bit_count()


def lowest_index(bits: Bitboard) -> int:
    """The index of the lowest set bit; there must be one."""
    return (bits & -bits).bit_length() - 1


def reverse_bytes(bits: Bitboard) -> Bitboard:
    return int.from_bytes(bits.to_bytes(8, "little"), "big")


def raw(array: Any) -> Memory:
    """A flat array's items: Python integers when interpreted, a bare pointer when compiled."""
    return memoryview(array)


def where(condition: bool, chosen: int, otherwise: int) -> int:
    """A choice without a branch, which a kernel can make for several boards at once."""
    return chosen if condition else otherwise


def lowest(bits: Bitboard) -> Bitboard:
    return bits & -bits


def several(bits: Bitboard) -> bool:
    return bits & (bits - 1) != 0


def each(bits: Bitboard) -> Iterator[Bitboard]:
    """The single bits, from the lowest."""
    while bits:
        yield lowest(bits)
        bits &= bits - 1


def nth_lowest(bits: Bitboard, rank: int) -> Bitboard:
    for _ in range(rank):
        bits &= bits - 1
    return lowest(bits)


def rectangle(rows: int, cols: int) -> Bitboard:
    return (BOTTOM_ROW & ((1 << STRIDE * cols) - 1)) * ((1 << rows) - 1)


def squeeze(bits: Bitboard, keep: Bitboard) -> int:
    """The bits at the places of `keep`, closed up. It preserves the order of subsets of `keep`."""
    packed = width = 0
    while keep:
        run = keep & ~(keep + lowest(keep))
        packed |= (bits & run) >> lowest_index(run) << width
        width += count(run)
        keep ^= run
    return packed
