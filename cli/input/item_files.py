"""Input and output files with one item a line."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from c3.cli.output.terminal import print_json, warn
from c3.solver.errors import InputError
from c3.solver.games.notation import MAX_LINE_LENGTH

Item = TypeVar("Item")


class LineFile(Generic[Item]):
    """Streams a file, or standard input for "-". A bad line is reported, and the rest go on."""

    def __init__(self, path: Path, parse: Callable[[str], Item], as_json: bool) -> None:
        self.filled_lines = self.bad_lines = 0
        self._path, self._parse, self._as_json = path, parse, as_json

    def __iter__(self) -> Iterator[tuple[int, Item]]:
        for number, line in enumerate(self._lines(), 1):
            if not line.strip().strip(',;"'):  # A spreadsheet's empty row is blank too.
                continue
            self.filled_lines += 1
            try:
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"a line has at most {MAX_LINE_LENGTH:,} characters")
                if "\0" in line:
                    raise InputError("this is not UTF-8 text; save the file as UTF-8")
                yield number, self._parse(line.strip())
            except InputError as error:
                self.bad_lines += 1
                if self._as_json:
                    print_json({"line": number, "error": str(error)})
                else:
                    warn(f"line {number}: {error}")

    def _lines(self) -> Iterator[str]:
        piped = str(self._path) == "-"
        source = sys.stdin.fileno() if piped else self._path
        with open(source, encoding="utf-8-sig", errors="replace", closefd=not piped) as file:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                yield line
                while len(line) > MAX_LINE_LENGTH and not line.endswith("\n"):
                    line = file.readline(MAX_LINE_LENGTH + 1)


@contextmanager
def line_writer(path: Path | None) -> Iterator[Callable[[str], object]]:
    """Saves each line at once, so that an interrupted run keeps what it made."""
    if path is None:
        yield lambda _: None
        return
    if path.suffix in (".py", ".rs"):
        raise InputError(f"--out would overwrite the source file {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", buffering=1, encoding="utf-8") as file:
        yield lambda line: file.write(line + "\n")
