"""The rows of a roster, from a CSV file as a spreadsheet saves it."""

import csv
import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from c3.solver.errors import InputError
from c3.solver.system.arguments import paths_as_input

MAX_ROSTER_BYTES = 1 << 20
MAX_NAME_LENGTH = 64
SEPARATORS = ",;\t|"
OPEN_QUOTE = "a quote is never closed, so it takes in the rows below"


class Row(NamedTuple):
    number: int
    cells: list[str]
    open_quote: bool = False  # So it holds the rows below it, up to the next quote or the end.


class Sheet(NamedTuple):
    header: Row  # In lower case, with underscores for spaces.
    rows: list[Row]  # The filled ones below it.
    separator: str


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """The table under the first header, if there is one. Rows above it are a title."""
    lines = io.StringIO(_text_of(path), newline="").readlines()
    readings = []
    for separator in SEPARATORS:
        readings.append(rows := list(_rows(lines, separator)))
        for row in rows:
            header = [cell.lower().replace(" ", "_") for cell in row.cells]
            if not row.open_quote and is_header(header):
                below = (other for other in rows[row.number :] if other.cells != row.cells)
                filled = [other for other in below if any(other.cells) or other.open_quote]
                return Sheet(Row(row.number, header), filled, separator)
    for row in chain(*readings):
        if row.open_quote:
            raise InputError(f"{path}, row {row.number}: {OPEN_QUOTE}")
    return None


def _text_of(path: Path) -> str:
    with paths_as_input(), path.open("rb") as file:
        content = file.read(MAX_ROSTER_BYTES + 1)
    if len(content) > MAX_ROSTER_BYTES:
        raise InputError(f"a roster has at most {MAX_ROSTER_BYTES:,} bytes")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    lines = [*lines, "\n"]  # So that a quote left open in the last row runs on too.
    reader, number, start = read(lines), 0, 0
    try:
        for number, cells in enumerate(reader, 1):
            own, start = lines[start : reader.line_num], reader.line_num
            row = Row(number, [cell.strip() for cell in cells])
            try:
                if len(own) > 1:
                    next(read(own, strict=True))
            except csv.Error:
                row = row._replace(open_quote=True)
            yield row
    except csv.Error:  # A cell of over 128 KiB.
        yield Row(number + 1, [], open_quote=True)
