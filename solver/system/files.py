"""Files that appear whole or not at all, and never in place of a program."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from c3.solver.errors import InputError, Setting

SOURCE_SUFFIXES = (".py", ".rs")


def spare_programs(path: Path, setting: str = "out") -> None:
    """Call it on every path that a user names for writing: one slip would cost their agent."""
    if path.suffix.lower() in SOURCE_SUFFIXES:
        raise InputError(Setting(setting), f" would overwrite the source file {path}")


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write under another name, and take this one only on success."""
    if path.is_symlink() or (path.exists() and not path.is_file()):  # As /dev/stdout is.
        with path.open("wb") as file:
            yield file
        return
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
