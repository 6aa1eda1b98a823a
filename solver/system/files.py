"""Files that appear whole or not at all, and never in place of something that would be missed."""

import errno
import os
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from c3.solver.errors import InputError, Retry, Setting

SOURCE_SUFFIXES = (".py", ".rs")

IsOfItsKind = Callable[[Path], object]


def require_replaceable(
    path: Path,
    is_of_its_kind: IsOfItsKind,
    inputs: Iterable[str | Path] = (),
    *,
    force: bool = False,
    setting: str = "out",
) -> None:
    """Call it on every path that a user names for writing: one slip could cost their agent.

    It refuses an input and, without `force`, any other kind of file than the caller writes.
    """
    if _is_stream(path):
        return
    if path.suffix.lower() in SOURCE_SUFFIXES and not force:
        raise InputError(Setting(setting), f" would overwrite the source file {path}")
    if any(_is_same_file(path, one) for one in inputs):
        raise InputError(Setting(setting), f" would replace {path}, which is an input")
    if has_content(path) and not (force or is_of_its_kind(path)):
        cause = f" would replace {path}, which is another kind of file; to allow that, add "
        raise InputError(Setting(setting), cause, Retry(force=True))
    if path.is_file() and not os.access(path, os.W_OK):  # A rename would not ask.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def starts_with(start: bytes) -> IsOfItsKind:
    def test(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(start)) == start

    return test


def disk_name(name: str) -> str:
    """The name as UTF-8 on the disk, even under an ASCII locale, such as cron may give."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def has_content(path: Path) -> bool:
    return path.is_file() and not _is_stream(path) and path.stat().st_size > 0


def _is_same_file(path: Path, other: str | Path) -> bool:
    with suppress(OSError, ValueError):
        return path.samefile(os.path.expanduser(other))  # noqa: PTH111 (never raises)
    return False


def _is_stream(path: Path) -> bool:
    """A device or a pipe, or a name such as /dev/stdout for a file that is open already."""
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    return is_special or path.match("/dev/std*") or path.match("/dev/fd/*")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, and a draft's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        if error.filename is None or str(error.filename).endswith(".draft"):
            error.filename = str(path)
        raise


class Draft:
    """A file that is written under another name, until it is worth the place of the old one."""

    def __init__(self, path: Path) -> None:
        self._target = Path(os.path.realpath(path))  # A link stays, and its target is replaced.
        self._draft: Path | None = None
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        if not _is_stream(path):
            self._draft = self._target.with_name(f"{uuid.uuid4().hex}.draft")
        self.file: BinaryIO = (self._draft or path).open("ab")

    def commit(self) -> None:
        """Take the file's own name. More may still be written."""
        self.file.flush()
        if self._draft:
            self.finish()
            self.file = self._target.open("ab")

    def finish(self) -> None:
        """Close the file, and take its own name."""
        self.file.close()  # Windows does not rename an open file.
        if self._draft:
            with suppress(OSError):  # A private file stays private.
                self._draft.chmod(self._target.stat().st_mode & 0o777 | 0o200)
            self._draft.replace(self._target)
            self._draft = None

    def close(self) -> None:
        try:
            self.file.close()
        finally:
            if self._draft:
                self._draft.unlink(missing_ok=True)


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write under another name, and take this one only on success."""
    with naming(path), closing(Draft(path)) as draft:
        yield draft.file
        draft.commit()


def replace_files(contents: dict[Path, bytes]) -> None:
    """Write them all as drafts, so that a full disk changes none. Then rename them, in order."""
    with ExitStack() as cleanup:
        drafts = {}
        for path, content in contents.items():
            with naming(path):
                if has_content(path) and path.read_bytes() == content:
                    continue
                if not path.parent.exists():
                    path.parent.mkdir(parents=True)
                    cleanup.callback(_remove_if_empty, path.parent)
                drafts[path] = cleanup.enter_context(closing(Draft(path)))
                with drafts[path].file as file:  # Closed at once: there may be thousands.
                    file.write(content)
        for path, draft in drafts.items():
            with naming(path):
                draft.finish()


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left here, or one folder down. No other may be writing."""
    for path in [*folder.glob("*.draft"), *folder.glob("*/*.draft")]:
        if re.fullmatch(r"\.?[0-9a-f]{32}\.draft", path.name):
            path.unlink(missing_ok=True)
            if path.parent != folder:
                _remove_if_empty(path.parent)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
