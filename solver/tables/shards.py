"""Groups of positions in the work folder: compressed, checksummed, and readable in parts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import DTypeLike

from c3.solver.errors import C3Error
from c3.solver.system.files import whole_file
from c3.solver.tables.groups import Groups, make_groups, spans
from c3.store.arrays import Array

SHARD_POSITIONS = 1 << 13  # Small, so that a step decompresses little that it does not need.
MOST_SHARD_POSITIONS = 1 << 16  # A larger group is cut, so that it can be read in parts.
COMPRESSION_LEVEL = -7  # Seeks a match every 8 bytes, which is where our words start.


class DamagedWorkError(C3Error):
    """A work file is missing or unreadable, as after a power cut."""


class Shard(NamedTuple):
    """A handle: where some groups, or a piece of one, lie in a file. It travels as JSON."""

    file: str
    offset: int
    length: int
    data_rows: int
    footprints: list[int]
    sizes: list[int]


def save(path: Path, groups: Groups) -> list[Shard]:
    """Write the groups that are not empty."""
    compressor = zstandard.ZstdCompressor(COMPRESSION_LEVEL, write_checksum=True)
    shards = []
    with whole_file(path) as file:
        for start, footprints, sizes in _cut(groups):
            run = slice(start, start + sum(sizes))
            stones, rows = groups.stones[run], list(groups.data[:, run])
            while rows and not rows[-1].any():
                rows.pop()
            gaps = stones[1:] - stones[:-1]
            frame = compressor.compress(b"".join((stones[:1].data, gaps.data, *rows)))
            shards.append(Shard(path.name, file.tell(), len(frame), len(rows), footprints, sizes))
            file.write(frame)
    return shards


def _cut(groups: Groups) -> Iterator[tuple[int, list[int], list[int]]]:
    """The start, footprints and sizes of each shard."""
    footprints, starts, sizes = (column[groups.sizes > 0] for column in groups[:3])
    for low, high in spans(sizes, SHARD_POSITIONS):
        start, size = int(starts[low]), int(sizes[low])
        if high - low > 1:
            yield start, footprints[low:high].tolist(), sizes[low:high].tolist()
        else:
            for done in range(0, size, MOST_SHARD_POSITIONS):
                yield start + done, [int(footprints[low])], [min(size - done, MOST_SHARD_POSITIONS)]


def load(folder: Path, shards: Sequence[Shard], dtype: DTypeLike, least_rows: int) -> Groups:
    """Read shards into one set of groups. Rows of data that were all zero come back as zeros."""
    layer = Layer(shards)
    footprints, sizes = layer.footprints, layer.sizes
    rows = max([least_rows, *(shard.data_rows for shard in shards)])
    stones, data = np.empty(sizes.sum(), np.int64), np.zeros((rows, sizes.sum()), dtype)
    decompressor = zstandard.ZstdDecompressor()
    start = 0
    for shard in shards:
        try:
            with (folder / shard.file).open("rb", buffering=0) as file:
                file.seek(shard.offset)
                content = decompressor.decompress(file.read(shard.length))
        except (FileNotFoundError, zstandard.ZstdError) as error:
            raise DamagedWorkError(f"{folder / shard.file} cannot be read back") from error
        size = sum(shard.sizes)
        np.frombuffer(content, np.int64, size).cumsum(out=stones[start : start + size])
        stored = np.frombuffer(content, dtype, offset=8 * size).reshape(shard.data_rows, size)
        data[: shard.data_rows, start : start + size] = stored
        start += size
    return make_groups(footprints, sizes, stones, data)


class Layer:
    """Shards of one ply, in order, and where each group is among them."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = shards
        footprints = np.array([each for shard in shards for each in shard.footprints], np.int64)
        sizes = np.array([size for shard in shards for size in shard.sizes], np.int64)
        homes = np.arange(len(shards)).repeat([len(shard.sizes) for shard in shards])
        self.footprints, firsts, pieces = np.unique(
            footprints, return_index=True, return_counts=True
        )
        self.sizes = np.add.reduceat(sizes, firsts)
        self._homes, self._pieces = homes[firsts], pieces

    def holding(self, groups: Array) -> list[Shard]:
        """The shards with these groups, given by index."""
        groups = groups[groups >= 0]
        homes, among = np.unique(self._homes[groups], return_index=True)
        return [  # A group that is cut shares no shard with another.
            shard
            for home, pieces in zip(homes, self._pieces[groups[among]], strict=True)
            for shard in self.shards[home : home + pieces]
        ]
