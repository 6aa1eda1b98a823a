"""Groups of positions in the work folder: compressed, checksummed, and readable in parts."""

from collections.abc import Sequence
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
COMPRESSION_LEVEL = -1


class DamagedWorkError(C3Error):
    """A work file is missing or unreadable, as after a power cut."""


class Shard(NamedTuple):
    """A handle: where some whole groups lie in a file. It travels as JSON."""

    file: str
    offset: int
    length: int
    data_rows: int
    footprints: list[int]
    sizes: list[int]


def save(path: Path, groups: Groups) -> list[Shard]:
    """Write the groups that are not empty."""
    compressor = zstandard.ZstdCompressor(COMPRESSION_LEVEL, write_checksum=True)
    footprints, starts, sizes = (column[groups.sizes > 0] for column in groups[:3])
    shards = []
    with whole_file(path) as file:
        for low, high in spans(sizes, SHARD_POSITIONS):
            start, end = starts[low], starts[high - 1] + sizes[high - 1]
            stones, rows = groups.stones[start:end], list(groups.data[:, start:end])
            while rows and not rows[-1].any():
                rows.pop()
            gaps = stones[1:] - stones[:-1]
            frame = compressor.compress(b"".join((stones[:1].data, gaps.data, *rows)))
            contents = footprints[low:high].tolist(), sizes[low:high].tolist()
            shards.append(Shard(path.name, file.tell(), len(frame), len(rows), *contents))
            file.write(frame)
    return shards


def load(folder: Path, shards: Sequence[Shard], dtype: DTypeLike, least_rows: int) -> Groups:
    """Read shards into one set of groups. Rows of data that were all zero come back as zeros."""
    footprints, sizes = index(shards)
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


def index(shards: Sequence[Shard]) -> tuple[Array, Array]:
    """The footprint and size of every group in some shards."""
    return (
        np.array([footprint for shard in shards for footprint in shard.footprints], np.int64),
        np.array([size for shard in shards for size in shard.sizes], np.int64),
    )


class Layer:
    """The shards of one ply, and where each group is among them."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = shards
        self.footprints, self.sizes = index(shards)
        self._homes = np.arange(len(shards)).repeat([len(shard.sizes) for shard in shards])

    def holding(self, groups: Array) -> list[Shard]:
        """The shards with these groups, given by index."""
        return [self.shards[home] for home in np.unique(self._homes[groups[groups >= 0]])]
