"""What the reader and the writer of a table file agree on."""

import struct
import zlib
from typing import Any, NamedTuple

import msgpack

FORMAT_VERSION = 2
FORMAT_WITHOUT_PAGES = 1  # A file that needs nothing newer stays readable by older programs.
LMDB_ENGINE = 0  # The 0.9 file layout, which every LMDB binding reads.
METADATA_KEY = b"meta"
BLOCKS_PREFIX = b"b"
PAGE_PREFIX = b"p"
PAGES = 256
BLOCK_ENTRIES = 4096
MEMBER_BITS = 50
assert (BLOCK_ENTRIES + 1) << MEMBER_BITS <= 1 << 63, "an index and a member share a signed word"

Key = tuple[int, int]
# Blocks suit millions of entries that are written once. Pages suit fewer, that keep coming and
# whose keys are of any length. A key's page is fixed, so a reader outlives the file's growth.
Page = dict[bytes, bytes]


class StoreError(Exception):
    """A file that cannot be trusted or understood. The message is a predicate: "is damaged"."""


class UnreachableError(StoreError):
    """A file that may well be sound, but cannot be read just now."""


class NewerFormatError(StoreError):
    """A file that a later c3 wrote."""


class Block(NamedTuple):
    """A compressed run of entries, and the key of its last."""

    group: int
    member: int
    data: bytes


class Columns(NamedTuple):
    """A block, decompressed. A plane holds one byte of every entry."""

    groups: list[int]
    sizes: list[int]
    gap_planes: list[bytes]  # Each member less the one before it in its group, low byte first.
    value_planes: list[bytes]


def record_key(key: Key) -> bytes:
    return BLOCKS_PREFIX + struct.pack(">QQ", *key)


def page_of(key: bytes) -> int:
    return zlib.crc32(key) % PAGES


def page_key(number: int) -> bytes:
    return PAGE_PREFIX + bytes([number])


def seal(content: Any, context: bytes) -> bytes:
    """Serialise under a checksum. `context` ties the record to its table and its place there."""
    payload = msgpack.packb(content)
    return _checksum(payload, context) + bytes(payload)


def unseal(record: bytes, context: bytes) -> Any:
    payload = record[4:]
    if record[:4] != _checksum(payload, context):
        raise StoreError("is damaged (a checksum does not match)")
    return msgpack.unpackb(payload)


def _checksum(payload: bytes, context: bytes) -> bytes:
    return struct.pack(">I", zlib.crc32(payload, zlib.crc32(context)))
