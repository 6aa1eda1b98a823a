"""Scratch folders, and copies of other people's files. No link out of those is ever followed."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from c3.solver.errors import C3Error
from c3.solver.system.machine import format_bytes

MAX_COPY_BYTES = 4 << 30
MAX_COPY_FILES = 100_000
MAX_SCANNED_BYTES = 1 << 20
# Code names a file of these kinds without its suffix, as `import helper` does.
_MODULE_SUFFIXES = (".py", ".so", ".pyd", ".js", ".rb", ".class", ".java", ".c", ".cpp", ".rs")


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A new folder that only this user can open, by its real path."""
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
    source: Path, target: Path, paths: Iterable[Path], left_out: Callable[[Path], bool]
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
        if files > MAX_COPY_FILES or size > MAX_COPY_BYTES:
            most = f"{MAX_COPY_FILES:,} files or {format_bytes(MAX_COPY_BYTES)}"
            raise C3Error(f"{source} is too large to copy: it has over {most}")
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


def files_named(text: str, folder: Path, left_out: Callable[[Path], bool]) -> set[Path]:
    """The folder's entries that the text names, those that these name in turn, and so on."""
    found: set[Path] = set()
    entries = {entry for entry in folder.iterdir() if not left_out(entry)}
    texts = [text]
    while texts:
        text = texts.pop()
        words = set(re.findall(r"\w+", text))
        for entry in [entry for entry in entries - found if _is_named(entry, text, words)]:
            found.add(entry)
            if entry.is_symlink():
                texts.append(str(entry.readlink()))
            elif entry.is_file():
                with entry.open("rb") as file:
                    texts.append(file.read(MAX_SCANNED_BYTES).decode(errors="replace"))
    return found


def _is_named(entry: Path, text: str, words: set[str]) -> bool:
    if entry.suffix in _MODULE_SUFFIXES and re.split("[.$]", entry.name)[0] in words:
        return True
    whole_name = rf"(?<![\w.-]){re.escape(entry.name)}(?![\w-])"
    return entry.name in text and bool(re.search(whole_name, text))
