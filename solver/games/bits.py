"""Bitboards: sets of cells held in one integer.

Cells go column by column, from the bottom up, with a spare bit above each column. A game's
*stride* is the bits to a column. On boards up to 7x7 it is 8, so a column is a byte:

     6 14 22 30 38 46 54
     5 13 21 29 37 45 53
     4 12 20 28 36 44 52
     3 11 19 27 35 43 51
     2 10 18 26 34 42 50
     1  9 17 25 33 41 49
     0  8 16 24 32 40 48

A shift by 1, 8, 9 or 7 then steps along a column, a row or a diagonal. The spare bit is never a
cell, so no line wraps from one column into the next. A larger board has a stride of its rows plus
one, and in a kernel it may need two 64-bit words.

These functions run as they are, and also inside compiled kernels.
"""

from collections.abc import Iterator
from typing import Any

Bitboard = int

BYTE = 8
WORD_BITS = 64
MAX_BITS = 2 * WORD_BITS

Memory = Any  # What `raw` returns: indexable, without a length or negative indices.


def count(bits: Bitboard) -> int:
    return bits.bit_count()


def lowest_index(bits: Bitboard) -> int:
    """The index of the lowest set bit; there must be one."""
    return (bits & -bits).bit_length() - 1


def reverse_bytes(bits: Bitboard) -> Bitboard:
    return int.from_bytes(bits.to_bytes(8, "little"), "big")


def low_word(bits: Bitboard) -> int:
    """The first 64 bits of a kernel's word, which may have 128."""
    return bits & (1 << WORD_BITS) - 1


def top_word(bits: Bitboard) -> int:
    """The last 64 bits of a kernel's word. Interpreted, a word has just 64."""
    return low_word(bits)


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


def bottom_row(cols: int, stride: int) -> Bitboard:
    return ((1 << stride * cols) - 1) // ((1 << stride) - 1)


def rectangle(rows: int, cols: int, stride: int) -> Bitboard:
    return bottom_row(cols, stride) * ((1 << rows) - 1)


def squeeze(bits: Bitboard, keep: Bitboard) -> int:
    """The bits at the places of `keep`, closed up. It preserves the order of subsets of `keep`."""
    packed = width = 0
    while keep:
        run = keep & ~(keep + lowest(keep))
        packed |= (bits & run) >> lowest_index(run) << width
        width += count(run)
        keep ^= run
    return packed
