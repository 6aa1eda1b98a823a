"""A CSV file that c3 and a teacher's spreadsheet program take turns to write."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from c3.solver.errors import InputError
from c3.solver.system.sheets import OPEN_QUOTE, IsHeader, heading, read_sheet

_NUMBER = re.compile(r"(-?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:e\+?\d\d?)?) ?(%?)")


@dataclass
class Spreadsheet:
    """Every row is as long as the header."""

    header: list[str]
    rows: list[list[str]]
    titles: list[list[str]]  # The rows above the header.
    separator: str = ","
    encoding: str = "utf-8-sig"  # Excel needs the byte order mark to read accents.

    def __post_init__(self) -> None:
        self._places: dict[str, int] = {}
        for at, cell in enumerate(self.header):
            self._places.setdefault(heading(cell), at)

    def find(self, column: str) -> int | None:
        return self._places.get(heading(column))

    def get(self, row: list[str], column: str) -> str:
        return "" if (at := self.find(column)) is None else row[at].strip()

    def cells_of(self, row: list[str]) -> dict[str, str]:
        """By heading. Of two columns with one heading, the first counts."""
        return {self.header[at].strip(): row[at].strip() for at in self._places.values()}

    def place_of(self, column: str) -> int:
        """A new column goes at the end."""
        if heading(column) not in self._places:
            self._places[heading(column)] = len(self.header)
            self.header.append(column)
            for row in self.rows:
                row.append("")
        return self._places[heading(column)]

    def put(self, row: list[str], cells: dict[str, str]) -> None:
        for column, text in cells.items():
            row[self.place_of(column)] = text

    def add_row(self) -> list[str]:
        self.rows.append([""] * len(self.header))
        return self.rows[-1]

    def number(self, number: float | None) -> str:
        """Where semicolons separate the cells, the decimal sign is a comma."""
        text = "" if number is None else f"{number:f}".rstrip("0").rstrip(".")
        return text.replace(".", ",") if self.separator == ";" else text

    def to_bytes(self, also_quote: str = "") -> bytes:
        """A cell is quoted if it must be, or if it holds a character of `also_quote`."""
        special = {self.separator, '"', "\r", "\n", *also_quote}

        def written(cell: str) -> str:
            return cell if special.isdisjoint(cell) else '"' + cell.replace('"', '""') + '"'

        rows = [*self.titles, self.header, *self.rows]
        text = "".join(self.separator.join(map(written, row)) + "\r\n" for row in rows)
        return text.encode(self.encoding, errors="replace")


def read_spreadsheet(path: Path, is_header: IsHeader) -> Spreadsheet | None:
    """None if no row is the header."""
    if (sheet := read_sheet(path, is_header, trim=False)) is None:
        return None
    for row in sheet.rows:
        if row.open_quote:
            raise InputError(f"{path}, row {row.number}: {OPEN_QUOTE}")
    table = [row.cells for row in (sheet.header, *sheet.rows)]
    width = max(map(len, table))
    header, *rows = (cells + [""] * (width - len(cells)) for cells in table)
    titles = [row.cells for row in sheet.titles]
    return Spreadsheet(header, rows, titles, sheet.separator, sheet.encoding)


def as_text(cell: str) -> str:
    """A spreadsheet would take these for the start of a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_decimal(cell: str) -> str:
    """97.125 becomes 97.1250, since a German spreadsheet would read it as 97125."""
    return re.sub(r"^(-?\d+[.,]\d{3})( ?%)?$", r"\g<1>0\2", cell)


def plain_form(cell: str) -> str:
    """Without what saving may change: spaces, case, a leading ', and a number's spelling."""
    text = unicodedata.normalize("NFC", " ".join(cell.split()).removeprefix("'")).casefold()
    match = _NUMBER.fullmatch(text)
    return f"{float(match[1].replace(',', '.')):.15g}{match[2]}" if match else text


def is_same_cell(cell: str, written: str) -> bool:
    """Whether a cell still says what was written there, after a spreadsheet has saved it."""
    if re.fullmatch(r"\d[.,]?\d*E\+\d{2,3}", cell) and written.isdecimal():  # A long id, rounded.
        return abs(float(cell.replace(",", ".")) / max(1, float(written)) - 1) < 0.01
    cell, written = plain_form(cell), plain_form(written)
    if "?" in cell and len(cell) == len(written):  # For letters that its encoding lacks.
        pairs = zip(cell, written, strict=True)
        return all(new == old or (new == "?" and not old.isascii()) for new, old in pairs)
    return cell == written
