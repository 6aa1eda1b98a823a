"""Read a table file, trusting nothing in it that has not been checked."""

import sys
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from struct import unpack
from typing import Any, Protocol

import msgpack

from c3.store.format import (
    FORMAT_VERSION,
    METADATA_KEY,
    Block,
    Columns,
    Key,
    NewerFormatError,
    Page,
    StoreError,
    page_key,
    page_of,
    record_key,
    unseal,
)

if sys.platform == "emscripten":  # A browser's Python has its own, and cannot load the package.
    from compression import zstd as zstandard
else:
    import zstandard

CACHED_RECORDS = 64
CACHED_GROUPS = 256


class Records(Protocol):
    """Where a file's sealed records are kept: in LMDB or, for a site, each in a file of its own."""

    def read(self, key: bytes) -> bytes:
        """Empty if there is none."""


class Reader:
    """An open table. It holds no file handle, so it needs no closing and outlives a rebuild."""

    def __init__(self, path: Path, records: Records | None = None) -> None:
        if records is None:
            from c3.store.lmdb_file import LmdbFile  # Imported late: a browser has no LMDB.

            records = LmdbFile(path)
        self.path, self._records = path, records
        self._blocks_in = lru_cache(CACHED_RECORDS)(self._read_blocks)
        self._members_in = lru_cache(CACHED_GROUPS)(_decode_group)
        self._page = cache(self.read_page)

        if not (record := records.read(METADATA_KEY)):
            raise StoreError("is damaged (its metadata is missing)")
        metadata = unseal(record, METADATA_KEY)
        if metadata["format"] > FORMAT_VERSION:
            raise NewerFormatError(
                f"has format {metadata['format']}, newer than the {FORMAT_VERSION} "
                "that this c3 reads (upgrade c3 to keep it)"
            )
        self.name: str = metadata["name"]
        self.about: dict[str, Any] = metadata["about"]
        self._record_keys: list[bytes] = metadata["records"]
        self.page_count: int = metadata.get("pages", 0)

    @property
    def has_blocks(self) -> bool:
        return bool(self._record_keys)

    def get_from_page(self, key: bytes) -> bytes | None:
        return self._page(page_of(key)).get(key) if self.page_count else None

    def read_page(self, number: int) -> Page:
        """Afresh, and checked."""
        key = page_key(number)
        return dict(unseal(self._records.read(key), self.name.encode() + key))

    def get(self, key: Key) -> bytes | None:
        """The value stored under a key."""
        block = self.block_for(key)
        if block is None:
            return None
        group, member = key
        members, values = self._members_in(block.data, group)
        index = bisect_left(members, member)
        if members[index : index + 1] != [member]:
            return None
        return bytes(plane[index] for plane in values)

    def block_for(self, key: Key) -> Block | None:
        """The only block that can hold a key."""
        index = bisect_left(self._record_keys, record_key(key))
        if index == len(self._record_keys):
            return None
        blocks = self._blocks_in(self._record_keys[index])
        return blocks[bisect_left(blocks, key)]

    def blocks(self) -> Iterator[Block]:
        """Every block in order, each read afresh and checked."""
        for key in self._record_keys:
            yield from self._read_blocks(key)

    def _read_blocks(self, key: bytes) -> list[Block]:
        record = self._records.read(key)
        return [Block(*fields) for fields in unseal(record, self.name.encode() + key)]


def decompress(data: bytes) -> Columns:
    return Columns(*msgpack.unpackb(zstandard.decompress(data)))


def _decode_group(data: bytes, group: int) -> tuple[list[int], list[bytes]]:
    """The members of one group in a block, and their value planes."""
    columns = decompress(data)
    if group not in columns.groups:
        return [], []
    index = columns.groups.index(group)
    start, size = sum(columns.sizes[:index]), columns.sizes[index]
    gaps = bytearray(8 * size)
    for byte, plane in enumerate(columns.gap_planes):
        gaps[byte::8] = plane[start : start + size]
    members = list(accumulate(unpack(f"<{size}Q", gaps)))
    return members, [plane[start : start + size] for plane in columns.value_planes]
