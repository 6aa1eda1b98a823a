"""Hold a program's files to a cap, and notice a full disk while it runs.

No system offers a quota without root, so we add up the files. That is slow for a build's thousands,
but asking for a disk's free room is quick. So we add them up when that room has changed enough to
matter, and also once a second.
"""

import errno
import math
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from c3.solver.system.faults import MachineError, require_room
from c3.solver.system.machine import format_bytes

BLOCK_BYTES = 4096  # Even an empty file counts as one block.
COUNT_SECONDS = 1
SHARE_OF_TIME = 0.02  # The most that counting by the clock may take.


class DiskCap:
    """For all that is in `places`. MachineError if they, or the `others`, are on a full disk."""

    def __init__(self, limit: int, places: Sequence[Path], others: Sequence[Path]) -> None:
        self.limit, self._places = limit, places
        with_device = ((path.stat().st_dev, path) for path in (*others, *places))
        self._disks = list(dict(with_device).values())  # One folder on each.
        self._at_start: dict[str, int] = {}
        self._count(self._at_start)
        self.require_room()

    def require_room(self) -> None:
        for folder in self._disks:
            try:
                require_room(folder)
            except MachineError as error:
                taken = f"{format_bytes(size_of(self._places))} of its {format_bytes(self.limit)}"
                raise MachineError(error, f", though the team has used only {taken}") from None
            except OSError:
                continue  # The program has removed its folder.

    def is_passed(self, processes: Callable[[], Iterable[int]], *, exactly: bool = False) -> bool:
        """`processes` gives the ids of the program's, whose deleted but open files count too."""
        changed = abs(self._free_bytes() - self._free_at_count)
        if exactly or time.monotonic() > self._due or 2 * changed >= self.limit - self._size:
            self._count({}, _deleted_but_open(processes()))
        return self._size >= self.limit

    def clear_excess(self) -> None:
        """If the files are over the cap, delete those that the ended program made or grew."""
        if self.is_passed(list, exactly=True):
            for path, size, remove in _entries(self._places, on_error=lambda _: None):
                if size > self._at_start.get(path, 0):
                    with suppress(OSError):
                        remove()

    def _count(self, sizes: dict[str, int], unnamed: int = 0) -> None:
        began, self._free_at_count = time.monotonic(), self._free_bytes()
        errors: list[OSError] = []
        sizes |= {path: size for path, size, _ in _entries(self._places, errors.append)}
        # A folder that we cannot look into could hold anything.
        is_hidden = any(error.errno in (errno.EACCES, errno.ELOOP) for error in errors)
        self._size = math.inf if is_hidden else sum(sizes.values()) + unnamed
        self._due = began + max(COUNT_SECONDS, (time.monotonic() - began) / SHARE_OF_TIME)

    def _free_bytes(self) -> int:
        with suppress(OSError):
            return sum(shutil.disk_usage(folder).free for folder in self._disks)
        return 0


def size_of(places: Sequence[Path]) -> int:
    """The bytes that the files in these folders count as."""
    return sum(size for _, size, _ in _entries(places, on_error=lambda _: None))


def _entries(
    places: Sequence[Path], on_error: Callable[[OSError], object]
) -> Iterator[tuple[str, int, Callable[[], None]]]:
    """Each file and folder, the deepest first: its path, its size, and a way to remove it now.

    This works through open folders, so a link that is swapped in meanwhile is never followed.
    """
    if sys.platform == "win32":  # It has no such way, and no sandbox either.
        return
    for place in places:
        try:
            for parent, folders, files, opened in os.fwalk(place, False, on_error):
                for name in folders + files:
                    with suppress(FileNotFoundError):
                        status = os.stat(name, dir_fd=opened, follow_symlinks=False)
                        remove = os.rmdir if stat.S_ISDIR(status.st_mode) else os.unlink
                        yield (
                            f"{parent}/{name}",
                            _size(status),
                            partial(remove, name, dir_fd=opened),
                        )
        except OSError as error:
            on_error(error)
        except RecursionError:
            on_error(OSError(errno.ELOOP, "its folders are nested too deeply"))


def _deleted_but_open(processes: Iterable[int]) -> int:
    """As a temporary file is. Only Linux shows them."""
    sizes = {}
    for process in processes:
        with suppress(OSError):
            for link in Path(f"/proc/{process}/fd").iterdir():
                with suppress(OSError):
                    if stat.S_ISREG((status := link.stat()).st_mode) and not status.st_nlink:
                        sizes[status.st_dev, status.st_ino] = _size(status)
    return sum(sizes.values())


def _size(status: os.stat_result) -> int:
    if stat.S_ISDIR(status.st_mode):
        return BLOCK_BYTES
    taken = max(status.st_size, 512 * getattr(status, "st_blocks", 0), BLOCK_BYTES)
    return taken // max(1, status.st_nlink)  # A file with several names counts once in all.
