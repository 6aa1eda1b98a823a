"""The records of an LMDB file, read so that a damaged file is an error and never a crash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import lmdb
import lmdb.verify

from c3.store.format import StoreError, UnreachableError
from c3.store.locks import fork_safe_lock

# LMDB lets a process open a file only once at a time.
_one_at_a_time = fork_safe_lock()


class LmdbFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._checked_version: tuple[int, ...] = ()

    def read(self, key: bytes) -> bytes:
        """Empty if there is no such record."""
        with self._transaction() as transaction:
            return bytes(transaction.get(key) or b"")

    def records(self) -> list[tuple[bytes, bytes]]:
        """Each key, with its record."""
        with self._transaction() as transaction:
            return [(bytes(key), bytes(record)) for key, record in transaction.cursor()]

    @contextmanager
    def _transaction(self) -> Iterator[lmdb.Transaction]:
        """Unmapping after each one keeps resident memory flat."""
        try:
            self._check_pages()
            with (
                _one_at_a_time,
                lmdb.open(
                    str(self._path), subdir=False, readonly=True, lock=False, map_size=1
                ) as db,
                db.begin() as transaction,
            ):
                yield transaction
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
        status = self._path.stat()
        version = (status.st_ino, status.st_size, status.st_mtime_ns)
        if version != self._checked_version:
            if faults := lmdb.verify.verify(str(self._path), subdir=False):
                raise StoreError(f"is damaged ({faults[0]})")
            self._checked_version = version
