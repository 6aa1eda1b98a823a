"""Read a table file, trusting nothing in it that has not been checked."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from struct import unpack
from typing import Any

import lmdb
import lmdb.verify
import msgpack
import zstandard

from c3.store.format import (
    FORMAT_VERSION,
    METADATA_KEY,
    Block,
    Columns,
    Key,
    NewerFormatError,
    Page,
    StoreError,
    UnreachableError,
    page_key,
    page_of,
    record_key,
    unseal,
)
from c3.store.locks import fork_safe_lock

CACHED_RECORDS = 64
CACHED_GROUPS = 256

# LMDB lets a process open a file only once at a time.
_one_at_a_time = fork_safe_lock()


class Reader:
    """An open table. It holds no file handle, so it needs no closing and outlives a rebuild."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._checked_version: tuple[int, ...] = ()
        self._blocks_in = lru_cache(CACHED_RECORDS)(self._read_blocks)
        self._members_in = lru_cache(CACHED_GROUPS)(_decode_group)
        self._page = cache(self.read_page)

        key, record = self._seek(METADATA_KEY)
        if key != METADATA_KEY:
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
        return dict(unseal(self._seek(key)[1], self.name.encode() + key))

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
        _, record = self._seek(key)
        return [Block(*fields) for fields in unseal(record, self.name.encode() + key)]

    def _seek(self, key: bytes) -> tuple[bytes, bytes]:
        """The first record at or after a key. Unmapping at once keeps resident memory flat."""
        try:
            self._check_pages()
            with (
                _one_at_a_time,
                lmdb.open(
                    str(self.path), subdir=False, readonly=True, lock=False, map_size=1
                ) as db,
                db.begin() as transaction,
            ):
                cursor = transaction.cursor()
                cursor.set_range(key)
                return bytes(cursor.key()), bytes(cursor.value())
        except (lmdb.Error, lmdb.verify.VerifyError) as error:
            if "already open in this process" in str(error):  # It has no class of its own.
                raise UnreachableError(
                    "is open in this program through lmdb, which allows that only once; "
                    "close it first, or open a copy"
                ) from error
            raise StoreError(f"is damaged ({error})") from error
        except OSError as error:
            raise UnreachableError(f"cannot be read ({error.strerror})") from error

    def _check_pages(self) -> None:
        """LMDB follows a bad page number into a crash, so look before each new file is mapped."""
        status = self.path.stat()
        version = (status.st_ino, status.st_size, status.st_mtime_ns)
        if version != self._checked_version:
            if faults := lmdb.verify.verify(str(self.path), subdir=False):
                raise StoreError(f"is damaged ({faults[0]})")
            self._checked_version = version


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
