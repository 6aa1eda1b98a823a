"""CSV files that a teacher's spreadsheet program opens and saves, with every cell kept."""

import csv
import io
import locale
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from c3.solver.classroom.grading.marks import read_number
from c3.solver.errors import InputError
from c3.solver.system.arguments import paths_as_input

MAX_BYTES = 32 << 20
SEPARATORS = ",;\t|"


@dataclass
class Spreadsheet:
    """Every row is as long as the header."""

    header: list[str]
    rows: list[list[str]]
    titles: list[list[str]]  # The rows above the header.
    separator: str = ","
    encoding: str = "utf-8-sig"  # Excel needs the byte order mark to read accents.

    def find(self, column: str) -> int | None:
        headings = [heading(cell) for cell in self.header]
        return headings.index(heading(column)) if heading(column) in headings else None

    def get(self, row: list[str], column: str) -> str:
        return "" if (at := self.find(column)) is None else row[at].strip()

    def place_of(self, column: str) -> int:
        """A new column goes at the end."""
        if (at := self.find(column)) is not None:
            return at
        self.header.append(column)
        for row in self.rows:
            row.append("")
        return len(self.header) - 1

    def number(self, number: float | None) -> str:
        """Where semicolons separate the cells, the decimal sign is a comma."""
        text = "" if number is None else str(number)
        return text.replace(".", ",") if self.separator == ";" else text

    def to_bytes(self) -> bytes:
        writer = csv.writer(text := io.StringIO(newline=""), delimiter=self.separator)
        writer.writerows([*self.titles, self.header, *self.rows])
        return text.getvalue().encode(self.encoding, errors="replace")


def read_spreadsheet(path: Path, is_header: Callable[[list[str]], bool]) -> Spreadsheet | None:
    """None if no row is the header. `is_header` gets the cells as `heading` spells them."""
    with paths_as_input(), path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} has over {MAX_BYTES >> 20} MiB")
    usual = ["utf_8", "utf_16", "cp1252", locale.getencoding()]  # What spreadsheets write.
    text = charset_normalizer.from_bytes(content, cp_isolation=usual, threshold=10).best()
    if text is None:
        return None
    encoding = "utf-8-sig" if text.bom and text.encoding == "utf_8" else text.encoding
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(str(text), newline=""), delimiter=separator, strict=True)
        titles, header, line = [], None, 0
        try:
            for row in reader:
                if is_header(list(map(heading, row))):
                    header = row
                    break
                titles.append(row)
            rows, line = [], reader.line_num
            for row in reader:
                rows.append(row)
                line = reader.line_num
        except csv.Error:
            if header is not None:
                raise InputError(f"{path}, line {line + 1}: a quote is not closed") from None
        if header is not None:
            width = max(map(len, [header, *rows]))
            header, *rows = (row + [""] * (width - len(row)) for row in [header, *rows])
            return Spreadsheet(header, rows, titles, separator, encoding)
    return None


def heading(cell: str) -> str:
    return "_".join(cell.casefold().split())


def as_text(cell: str) -> str:
    """A spreadsheet would take these for the start of a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def plain_form(cell: str) -> str:
    """Without what saving may change: spaces, case, a leading ', and a number's spelling."""
    text = unicodedata.normalize("NFC", " ".join(cell.split()).removeprefix("'")).casefold()
    return text if (number := read_number(text)) is None else str(number)


def is_same_cell(cell: str, written: str) -> bool:
    """Whether a cell still says what was written there, after a spreadsheet has saved it."""
    cell, written = plain_form(cell), plain_form(written)
    if re.fullmatch(r"\d[.,]?\d*e\+\d\d", cell) and written.isdecimal():  # A long id, rounded.
        return abs(float(cell.replace(",", ".")) / max(1, float(written)) - 1) < 0.01
    if "?" in cell and len(cell) == len(written):  # For letters that its encoding lacks.
        pairs = zip(cell, written, strict=True)
        return all(new == old or (new == "?" and not old.isascii()) for new, old in pairs)
    return cell == written
