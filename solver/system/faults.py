"""Faults of this computer, which must never count against the program that met them."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from c3.solver.errors import C3Error

LEAST_FREE_BYTES = 1 << 20
LEAST_FREE_FILES = 16

# No room on a disk, in a quota, in memory, or for another open file or process.
_SHORTAGES = {errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EAGAIN}


class MachineError(C3Error):
    """This computer lacks something, such as room on a disk or a compiler. Nobody is judged."""


def require_room(folder: Path) -> None:
    """MachineError if the folder's disk is full, or so nearly full that a write may have failed."""
    is_full = shutil.disk_usage(folder).free < LEAST_FREE_BYTES
    if hasattr(os, "statvfs") and (disk := os.statvfs(folder)).f_files:  # Some disks count none.
        is_full = is_full or disk.f_favail < LEAST_FREE_FILES
    if is_full:
        raise MachineError(f"the disk that holds {folder} is full")


@contextmanager
def shortages_as_faults() -> Iterator[None]:
    """Turn an OSError into a MachineError, if it says that this computer ran out of something."""
    try:
        yield
    except OSError as error:
        if error.errno not in _SHORTAGES:
            raise
        place = f" ({error.filename})" if error.filename else ""
        raise MachineError(f"this computer ran short: {error.strerror}{place}") from None
