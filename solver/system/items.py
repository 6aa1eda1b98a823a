"""Text files with one item to a row."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from c3.solver.errors import InputError, Setting
from c3.solver.system.arguments import paths_as_input


def numbered_items(source: Path | int, longest: int) -> Iterator[tuple[int, str]]:
    """The filled rows of a file or descriptor. One that is too long is cut just past the limit."""
    ours = isinstance(source, Path)
    with open(source, encoding="utf-8-sig", errors="replace", closefd=ours) as file:
        for number in count(1):
            if not (text := file.readline(longest + 1)):
                return
            if text.strip().strip(',;"'):  # A spreadsheet's empty row is blank too.
                yield number, text
            while len(text) > longest and not text.endswith("\n"):
                text = file.readline(longest + 1)


def whole_text(descriptor: int, longest: int) -> str:
    """All that a descriptor holds, as one item."""
    with open(descriptor, encoding="utf-8-sig", errors="replace", closefd=False) as file:
        text = file.read(longest + 1)
    checked_item(text, longest)
    return text


def checked_item(text: str, longest: int) -> str:
    """Apart from reading, so that a caller can report a bad row and go on."""
    if len(text) > longest:
        raise InputError(f"a line has at most {longest:,} characters")
    if "\0" in text:
        raise InputError("this is not UTF-8 text; save the file as UTF-8")
    return text.strip()


@contextmanager
def item_writer(out: Path | None) -> Iterator[Callable[[str], object]]:
    """Saves each item at once, so that an interrupted run keeps what it made."""
    if out is None:
        yield lambda _: None
        return
    if out.suffix in (".py", ".rs"):
        raise InputError(Setting("out"), f" would overwrite the source file {out}")
    with paths_as_input():
        out.parent.mkdir(parents=True, exist_ok=True)
        file = out.open("w", buffering=1, encoding="utf-8")
    with file:
        yield lambda text: file.write(text + "\n")
