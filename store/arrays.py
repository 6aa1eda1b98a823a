"""Many entries at once, with NumPy. Values are an array with a row for each of their bytes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgpack
import numpy as np
import zstandard
from numpy.typing import NDArray

from c3.store.format import BLOCK_ENTRIES, MEMBER_BITS, Block, Columns
from c3.store.reader import Reader, decompress

Array = NDArray[Any]

COMPRESSION_LEVEL = 3


def encode(groups: Array, members: Array, values: Array) -> Iterator[Block]:
    """Cut sorted entries into blocks of even size."""
    compressor = zstandard.ZstdCompressor(COMPRESSION_LEVEL)
    count = -(-len(members) // BLOCK_ENTRIES)
    for start, end in pairwise(len(members) * part // count for part in range(count + 1)):
        columns = _columns(groups[start:end], members[start:end], values[:, start:end])
        data = compressor.compress(msgpack.packb(columns))
        yield Block(int(groups[end - 1]), int(members[end - 1]), data)


def _columns(groups: Array, members: Array, values: Array) -> Columns:
    edges = np.concatenate(([0], np.flatnonzero(groups[1:] != groups[:-1]) + 1, [len(groups)]))
    starts = edges[:-1]
    gaps = members.astype("<i8")
    gaps[1:] -= members[:-1]
    gaps[starts] = members[starts]
    width = (int(gaps.max()).bit_length() + 7) // 8
    return Columns(
        groups[starts].tolist(),
        (edges[1:] - starts).tolist(),
        [gaps.view(np.uint8)[byte::8].tobytes() for byte in range(width)],
        [plane.tobytes() for plane in values],
    )


def decode(block: Block) -> tuple[Array, Array, Array]:
    """The groups, members and values that `encode` was given."""
    columns = decompress(block.data)
    sizes = np.array(columns.sizes)
    gaps = np.zeros(sizes.sum(), "<i8")
    for byte, plane in enumerate(columns.gap_planes):
        gaps.view(np.uint8)[byte::8] = np.frombuffer(plane, np.uint8)
    totals = gaps.cumsum()
    starts = sizes.cumsum() - sizes
    members = totals - (totals[starts] - gaps[starts]).repeat(sizes)
    values = np.frombuffer(b"".join(columns.value_planes), np.int8).reshape(-1, len(gaps))
    return np.repeat(columns.groups, sizes), members, values


def get_sorted(reader: Reader, groups: Array, members: Array, values: Array) -> Array:
    """Fill in the values of keys given in order, and return which of them were found."""
    found = np.zeros(len(members), bool)
    start = 0
    while start < len(members):
        block = reader.block_for((int(groups[start]), int(members[start])))
        if block is None:
            break
        low, high = groups.searchsorted([block.group, block.group + 1])
        wanted = slice(start, low + members[low:high].searchsorted(block.member, "right"))
        held_groups, held_members, held_values = decode(block)
        # A group's first index in the block is small enough to share a word with a member.
        held = held_groups.searchsorted(held_groups) << MEMBER_BITS | held_members
        at = held.searchsorted(
            held_groups.searchsorted(groups[wanted]) << MEMBER_BITS | members[wanted]
        )
        at = at.clip(max=len(held) - 1)
        found[wanted] = (held_groups[at] == groups[wanted]) & (held_members[at] == members[wanted])
        values[:, wanted] = held_values[:, at]
        start = wanted.stop
    return found
