"""Write a table file once, so that it appears whole or not at all."""

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import lmdb

from c3.store.format import (
    FORMAT_VERSION,
    FORMAT_WITHOUT_PAGES,
    LMDB_ENGINE,
    METADATA_KEY,
    Block,
    Page,
    page_key,
    record_key,
    seal,
)

# LMDB rounds a large value up to whole pages, and keeps a transaction's pages in memory.
RECORD_BYTES = 64 << 10
RECORDS_PER_COMMIT = 128
SPARE_MAP_BYTES = 64 << 20  # Far more than one commit adds.


def write(
    path: Path,
    draft: Path,
    name: str,
    about: dict[str, Any],
    blocks: Iterable[Block],
    pages: Sequence[Page] = (),
) -> None:
    """Store blocks, given in key order, by way of `draft`: a free name on the same file system."""
    draft.unlink(missing_ok=True)
    try:
        with lmdb.open(
            str(draft),
            subdir=False,
            lock=False,
            sync=False,
            mode=0o666,
            map_size=SPARE_MAP_BYTES,
            lib_version=LMDB_ENGINE,
        ) as db:
            _fill(db, name, about, blocks, pages)
            db.sync(True)
            used = _bytes_used(db)
        if draft.stat().st_size > used:  # On Windows, the file is as large as its map.
            os.truncate(draft, used)
        draft.replace(path)
    except lmdb.Error as error:
        _write_beyond(draft)
        code = errno.ENOSPC if isinstance(error, lmdb.DiskError) else errno.EIO
        raise OSError(code, f"{os.strerror(code)} ({error})", str(draft)) from error
    finally:
        draft.unlink(missing_ok=True)


def _bytes_used(db: lmdb.Environment) -> int:
    return int((db.info()["last_pgno"] + 1) * db.stat()["psize"])


def _write_beyond(draft: Path) -> None:
    """LMDB calls any short write an I/O error. The system names the cause at the next one."""
    with draft.open("ab") as file:
        file.write(bytes(RECORD_BYTES))
        file.flush()
        os.fsync(file.fileno())


def _fill(
    db: lmdb.Environment,
    name: str,
    about: dict[str, Any],
    blocks: Iterable[Block],
    pages: Sequence[Page],
) -> None:
    keys = []
    sealed = [seal(page, name.encode() + page_key(number)) for number, page in enumerate(pages)]
    spare = SPARE_MAP_BYTES + 2 * sum(map(len, sealed))
    db.set_mapsize(spare)
    transaction = db.begin(write=True)
    for record in _records(blocks):
        key = record_key(record[-1][:2])
        if not transaction.put(key, seal(record, name.encode() + key), append=True):
            raise ValueError("the blocks are out of order")
        keys.append(key)
        if len(keys) % RECORDS_PER_COMMIT == 0:
            transaction.commit()
            db.set_mapsize(_bytes_used(db) + spare)
            transaction = db.begin(write=True)
    metadata = {"format": FORMAT_WITHOUT_PAGES, "name": name, "about": about, "records": keys}
    if pages:
        metadata |= {"format": FORMAT_VERSION, "pages": len(pages)}
    transaction.put(METADATA_KEY, seal(metadata, METADATA_KEY))
    for number, page in enumerate(sealed):
        transaction.put(page_key(number), page)
    transaction.commit()


def _records(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    record: list[Block] = []
    size = 0
    for block in blocks:
        record.append(block)
        size += len(block.data)
        if size >= RECORD_BYTES:
            yield record
            record, size = [], 0
    if record:
        yield record
