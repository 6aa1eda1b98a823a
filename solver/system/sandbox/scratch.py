"""Scratch folders, and copies of other people's files. No link out of those is ever followed."""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from c3.solver.errors import C3Error
from c3.solver.system.faults import require_room, shortages_as_faults
from c3.solver.system.machine import format_bytes

MAX_COPY_FILES = 100_000


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A new folder for this user alone, by its real path. MachineError if it has no room."""
    require_room(parent or Path(tempfile.gettempdir()))
    with shortages_as_faults():
        folder = Path(tempfile.mkdtemp(prefix="c3-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        with suppress(OSError, RecursionError):
            remove_folder(folder)


def remove_folder(folder: Path) -> None:
    """If it is there, and whatever the modes of its files. Of a link, only the link goes."""
    if folder.is_symlink():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        waiting = [folder]
        while waiting:
            if not (path := waiting.pop()).is_symlink():
                path.chmod(stat.S_IRWXU)  # Windows deletes no read-only file, and git makes many.
                waiting += path.iterdir() if path.is_dir() else []
        shutil.rmtree(folder)


def leads_out(path: Path, root: Path) -> bool:
    """Whether links take this path out of the folder."""
    return not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


def copy_files(
    source: Path,
    target: Path,
    paths: Iterable[Path],
    left_out: Callable[[Path], bool],
    most_bytes: int,
) -> None:
    """Copy these files and folders from under `source`, a real path, to their places in `target`.

    A link is kept as a link if it stays within `source`. Other links and pipes are dropped.
    """
    waiting, files, size = list(paths), 0, 0
    while waiting:
        path = waiting.pop()
        copy = target / path.relative_to(source)
        if left_out(path) or (leads_out(path.parent, source) and path != source):
            continue
        status = path.lstat()
        files, size = files + 1, size + status.st_size
        if files > MAX_COPY_FILES or size > most_bytes:
            most = f"{format_bytes(most_bytes)}, or {MAX_COPY_FILES:,} in number"
            raise C3Error(f"its files are too large to copy: they are over {most}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if stat.S_ISLNK(status.st_mode):
            if not leads_out(path, source) and not os.path.lexists(copy):
                with suppress(OSError):  # Windows may allow no links.
                    copy.symlink_to(os.path.relpath(os.path.realpath(path), path.parent))
        elif stat.S_ISDIR(status.st_mode):
            copy.mkdir(exist_ok=True)
            waiting += path.iterdir()
        elif stat.S_ISREG(status.st_mode):
            shutil.copy2(path, copy)  # With its time, by which build tools know what has changed.
            copy.chmod(status.st_mode & 0o777 | stat.S_IWUSR)
