"""Copy a submission to a scratch folder, within limits, opening the zip files in it."""

import lzma
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from c3.solver.errors import InputError

MAX_BYTES = 200 << 20
MAX_FILES = 10_000
MAX_ZIP_DEPTH = 3
MAX_OTHER_BYTES = 1 << 20  # A larger file is a report or a video, which no code needs.
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")

_CLUTTER = {"__macosx", "__pycache__", "venv", "site-packages", "node_modules"}
# What zipfile and its codecs raise for a damaged, encrypted or unusual archive.
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError)


def is_clutter(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name.lower() in _CLUTTER


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def files_under(folder: Path) -> Iterator[Path]:
    """In a fixed order, without clutter, and without following links to folders."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        paths = (Path(parent, name) for name in sorted(names) if not is_clutter(name))
        yield from filter(Path.is_file, paths)


def copy_to_scratch(source: Path, scratch: Path, prefix: str = "") -> list[str]:
    """Returns a sentence for each archive inside that could not be opened."""
    room, left_out = Room(), []
    if source.is_dir():
        _copy(source, scratch, prefix, room)
    elif is_zip(source):
        unzip(source, scratch, room)
    else:
        raise InputError("only folders and zip files are read")
    for _ in range(MAX_ZIP_DEPTH):
        for inner in list(filter(is_zip, files_under(scratch))):
            packed = inner.replace(inner.with_name(f".{inner.name}"))  # Hidden from here on.
            try:
                unzip(packed, inner, room)
            except InputError as error:
                shutil.rmtree(inner, ignore_errors=True)
                left_out.append(f"{inner.name} cannot be opened: {error}.")
    for path in files_under(scratch):
        if is_zip(path) or path.suffix.lower() in OTHER_ARCHIVES:
            left_out.append(f"{path.name} was not opened; unpack it first.")
    return left_out


class Room:
    """What is left of the limits."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def take(self, sizes: list[int]) -> None:
        if self._bytes + sum(sizes) > MAX_BYTES or self._files + len(sizes) > MAX_FILES:
            raise InputError(
                f"it holds more than the limit of {MAX_BYTES >> 20} MiB or {MAX_FILES:,} files"
            )
        self._bytes, self._files = self._bytes + sum(sizes), self._files + len(sizes)


def _copy(source: Path, scratch: Path, prefix: str, room: Room) -> None:
    for path in files_under(source):
        if not path.name.startswith(prefix):
            continue
        size, copy = path.stat().st_size, scratch / path.relative_to(source)
        if size < MAX_OTHER_BYTES or path.suffix.lower() in (".py", ".zip"):
            room.take([size])
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        elif path.suffix.lower() in OTHER_ARCHIVES:
            (scratch / path.name).touch()  # To be named as left out.


def unzip(archive: Path, folder: Path, room: Room) -> None:
    """`extract` keeps every name inside the folder, makes no link, and stops at the stated size."""
    try:
        with zipfile.ZipFile(archive) as opened:
            for member in opened.infolist():
                member.filename = member.filename.replace("\\", "/")  # As some Windows tools write.
            members = [
                m for m in opened.infolist() if not any(map(is_clutter, m.filename.split("/")))
            ]
            room.take([member.file_size for member in members])
            opened.extractall(folder, members)
    except InputError:
        raise
    except OSError as error:
        raise InputError(error.strerror or "the zip file is damaged") from None
    except _BAD_ZIP as error:
        is_locked = "password" in str(error)
        cause = "needs a password" if is_locked else f"is damaged ({error})"
        raise InputError(f"the zip file {cause}") from None
