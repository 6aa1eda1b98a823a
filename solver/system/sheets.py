"""The one CSV reader, for rosters, mark sheets, gradebooks and files of positions.

People save CSV with any of four separators, with a title above the header, and with empty rows.
The caller says what its header looks like, and that settles the separator and the first row.
"""

import csv
import io
import locale
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from c3.solver.errors import InputError
from c3.solver.system.arguments import paths_as_input

MAX_BYTES = 32 << 20
SEPARATORS = ",;\t|"
OPEN_QUOTE = "a quote is never closed, so it takes in the rows below"

IsHeader = Callable[[list[str]], object]  # It gets the cells as `heading` spells them.


class Row(NamedTuple):
    number: int  # As a spreadsheet counts rows.
    line: int  # As a text editor counts: a quoted cell may span lines.
    cells: list[str]
    open_quote: bool = False  # If so, the cells are not to be trusted.


class Sheet(NamedTuple):
    titles: list[Row]  # The filled rows above the header.
    header: Row
    rows: list[Row]  # The filled rows below it, without any repeat of the header.
    separator: str
    encoding: str

    @property
    def headings(self) -> list[str]:
        return [heading(cell) for cell in self.header.cells]


def heading(cell: str) -> str:
    """`Email  Address` becomes `email_address`."""
    return "_".join(cell.casefold().split())


def encoding_of(content: bytes) -> str | None:
    """One of the encodings that spreadsheets write, or None if this is no text in any of them."""
    import charset_normalizer  # Imported late: it is slow, and a lookup needs none.

    usual = ["utf_8", "utf_16", "cp1252", locale.getencoding()]
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=usual, threshold=10, preemptive_behaviour=False
    )
    # Its ranking expects prose, and would take a short list of Russian names for cp1252.
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None:
        return None
    return "utf-8-sig" if match.bom and match.encoding == "utf_8" else match.encoding


def separator_of(line: str, is_header: IsHeader) -> str | None:
    """The separator that makes this line a header, if one does."""
    for separator in SEPARATORS:
        if any(_is_header(row, is_header) for row in rows_in([line], separator)):
            return separator
    return None


def rows_in(lines: Iterable[str], separator: str, *, trim: bool = True) -> Iterator[Row]:
    """The filled rows, each as soon as its last line has come. Lines keep their line breaks.

    `trim` drops the spaces around each cell. Turn it off for a file that will be written back.
    """
    read = partial(csv.reader, delimiter=separator, skipinitialspace=trim)
    taken: list[str] = []  # The lines of the row in hand.

    def take() -> Iterator[str]:
        for text in chain(lines, ["\n"]):  # So that a quote left open in the last row runs on too.
            taken.append(text)
            yield text

    reader, number = read(take()), 0
    while True:
        number, line, cells, open_quote = number + 1, reader.line_num + 1, [], False
        taken.clear()
        try:
            cells = next(reader)
            if len(taken) > 1:
                next(read(taken, strict=True))
        except StopIteration:
            return
        except csv.Error:  # Also for a cell of over 128 KiB.
            open_quote = True
        if open_quote or "".join(cells).strip():
            yield Row(number, line, [c.strip() for c in cells] if trim else cells, open_quote)


def read_sheet(
    path: Path, is_header: IsHeader, *, max_bytes: int = MAX_BYTES, trim: bool = True
) -> Sheet | None:
    """The table under the first header, or None if the file has no such header."""
    with paths_as_input(), path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InputError(f"{path} is too large: it may have {max_bytes:,} bytes at most")
    if (encoding := encoding_of(content)) is None:
        return None
    lines = io.StringIO(content.decode(encoding), newline="").readlines()
    unclosed = []
    for separator in SEPARATORS:
        rows = rows_in(lines, separator, trim=trim)
        titles: list[Row] = []
        for row in rows:
            if _is_header(row, is_header):
                below = [other for other in rows if other.cells != row.cells]
                return Sheet(titles, row, below, separator, encoding)
            titles.append(row)
        unclosed += [row for row in titles if row.open_quote]
    if unclosed and b"\0" not in content:  # It may have taken in the header.
        raise InputError(f"{path}, row {unclosed[0].number}: {OPEN_QUOTE}")
    return None


def _is_header(row: Row, is_header: IsHeader) -> bool:
    return not row.open_quote and bool(is_header([heading(cell) for cell in row.cells]))
