"""Text files with one item to a row."""

import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Protocol, TextIO

from c3.solver.errors import InputError
from c3.solver.system.arguments import paths_as_input
from c3.solver.system.files import Draft, has_content, naming
from c3.solver.system.sheets import encoding_of

HEAD_BYTES = 1 << 16


@contextmanager
def opened(source: Path | int) -> Iterator[tuple[str, TextIO]]:
    """A file or descriptor, and a look at its head: what has arrived so far, left unread."""
    with open(source, "rb", HEAD_BYTES, closefd=isinstance(source, Path)) as file:
        assert isinstance(file, io.BufferedReader)
        head = file.peek()
        end = head.rfind(b"\n")
        encoding = encoding_of(head[: end + end % 2] or head)  # Whole characters, in UTF-16 too.
        if encoding is None or "\0" in head[:4].decode(encoding, errors="replace"):
            raise InputError("this is not text that c3 can read; save the file as UTF-8")
        with io.TextIOWrapper(file, encoding, errors="replace") as text:
            yield head.decode(encoding, errors="replace"), text


def numbered_lines(file: TextIO, longest: int) -> Iterator[tuple[int, str]]:
    """A line that is too long is cut just past the limit."""
    for number in count(1):
        if not (text := file.readline(longest + 1)):
            return
        yield number, text
        while len(text) > longest and not text.endswith("\n"):
            text = file.readline(longest + 1)


def numbered_items(source: Path | int, longest: int) -> Generator[tuple[int, str], None, None]:
    """The filled rows of a file or descriptor."""
    with opened(source) as (_, file):
        for number, text in numbered_lines(file, longest):
            if text.strip().strip(',;"'):  # A spreadsheet's empty row is blank too.
                yield number, text


def whole_text(descriptor: int, longest: int) -> str:
    """All that a descriptor holds, as one item."""
    with opened(descriptor) as (_, file):
        text = file.read(longest + 1)
    if len(text) > longest:
        raise InputError(f"the input has more than {longest:,} characters")
    return text


def checked_item(text: str, longest: int) -> str:
    """Apart from reading, so that a caller can report a bad row and go on."""
    if len(text) > longest:
        raise InputError(f"a line has at most {longest:,} characters")
    if "\0" in text:
        raise InputError("this is not UTF-8 text; save the file as UTF-8")
    return text.strip()


class Save(Protocol):
    def __call__(self, text: str, is_result: bool = True) -> None: ...


@contextmanager
def item_writer(out: Path | None) -> Iterator[Save]:
    """Saves each item at once, so that an interrupted run keeps what it made.

    An earlier file stays as it is until an item is a result.
    """
    if out is None:
        yield lambda text, is_result=True: None
        return
    with paths_as_input(), naming(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        draft, is_new = Draft(out), not has_content(out)

    def save(text: str, is_result: bool = True) -> None:
        with naming(out):
            draft.file.write(f"{text}\n".encode())
            if is_result or is_new:
                draft.commit()

    try:
        yield save
    finally:
        with naming(out):
            draft.close()
