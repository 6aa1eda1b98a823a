"""Finding the boards in a file: one to a line, a column of a table, or drawn on several lines.

A file streams, so its kind is judged by its head: as much as could be read without waiting.
"""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby, islice

from c3.solver.errors import InputError, NotationError, Notice
from c3.solver.formats import captions, own, shapes
from c3.solver.formats.cells import find_cells
from c3.solver.formats.drawings import MAX_LINES
from c3.solver.formats.general import PONS_LINE
from c3.solver.formats.marks import is_number
from c3.solver.formats.reader import reads
from c3.solver.formats.request import Settings
from c3.solver.games import notation

Lines = Iterator[tuple[int, str]]  # Numbered, with their line breaks.
Boards = Iterator[tuple[int, object]]  # In place of a board there may be an InputError.

MOST_TITLE_LINES = 20

_COLUMNS = ("position", "board")
_LIKE_MOVES = re.compile(r"[1-7]? +[1-7]")  # A Pons line of one move or none, or else columns.


def boards_in(
    head: str, lines: Lines, settings: Settings, on_doubt: Callable[[Notice], object]
) -> Boards:
    if re.match(r"\s*\[\s*\{", head):
        raise NotationError("this is one JSON array; write each object on a line of its own")
    top = re.split(r"\r\n?|\n", head)
    filled = [line for line in top if not is_blank(line)]
    if filled and own.is_grid(filled[0]):
        return _one_to_a_line(lines, filled, settings, on_doubt)
    for at, line in enumerate(top[:MOST_TITLE_LINES]):
        if delimiter := _delimiter_of_header(line):
            return _table(islice(lines, at, None), delimiter)
        if not is_blank(line) and reads(line.strip(), settings):
            break
    if len(top) <= MAX_LINES and _is_drawing(top, settings, on_doubt):
        return _paragraphs(lines) if _repeats(top, settings) else _whole(lines)
    for paragraph in islice(_paragraphs(enumerate(f"{line}\n" for line in top)), 2):
        if _is_drawing(str(paragraph[1]).split("\n"), settings, on_doubt):
            return _paragraphs(lines)
    return _one_to_a_line(lines, filled, settings, on_doubt)


def is_blank(line: str) -> bool:
    """A spreadsheet's empty row is blank too, and so is Markdown's fence."""
    return re.fullmatch(r"""[\s,;"]*|```\w*[\s,;]*""", line) is not None


def _one_to_a_line(
    lines: Lines, head: list[str], settings: Settings, on_doubt: Callable[[Notice], object]
) -> Boards:
    may_be_pons = settings.connect == 4 and settings.one_based
    is_pons = may_be_pons and any(map(_is_surely_pons, head))
    for number, line in lines:
        if is_blank(line):
            continue
        text = line.rstrip()
        is_pons = is_pons or (may_be_pons and _is_surely_pons(text))
        if may_be_pons and (
            match := PONS_LINE.fullmatch(text) or PONS_LINE.fullmatch(text.strip())
        ):
            if is_pons:
                yield number, match[1]
                continue
            doubt = f"line {number} was read as columns; if it ends in a score, take that away"
            on_doubt(Notice(doubt))
        # Nine cells may start or end with a blank one.
        is_flat = len(line.rstrip("\n")) == 9 and re.fullmatch("[XOxo ]+", text)
        yield (
            number,
            line.rstrip("\n") if is_flat or len(line) > notation.MAX_ITEM_LENGTH else text.strip(),
        )


def _is_surely_pons(line: str) -> bool:
    text = line.rstrip()
    return bool(PONS_LINE.fullmatch(text)) and not _LIKE_MOVES.fullmatch(text)


def _delimiter_of_header(line: str) -> str | None:
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            if any(
                _name(field) in _COLUMNS for field in next(csv.reader([line], delimiter=delimiter))
            ):
                return delimiter
    return None


def _name(field: str) -> str:
    return field.strip().strip("\"'").lower()


def _table(lines: Lines, delimiter: str) -> Boards:
    """Each row as a mapping, so that its other columns can tell of the game."""
    start, header = next(lines)
    names = [_name(field) for field in next(csv.reader([header], delimiter=delimiter))]
    column = next(name for name in _COLUMNS if name in names)
    if names.count(column) > 1:
        raise NotationError(f"two columns are named {column}")
    rows = csv.reader((line for _, line in lines), delimiter=delimiter, skipinitialspace=True)
    while True:
        number = start + rows.line_num + 1
        try:
            fields = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            yield number, NotationError(f"this is no row of a table: {error}")
            continue
        if is_blank("".join(fields).strip(" |:-")) or list(map(_name, fields)) == names:
            continue
        row = dict(zip(names, fields, strict=False))
        if len(names) == 1:
            yield number, delimiter.join(fields)
        elif "".join(fields[len(names) :]).strip():
            yield number, NotationError("the row has more fields than the header; quote its commas")
        elif not row.get(column, "").strip():
            yield number, NotationError(f"the row has no {column}")
        else:
            yield number, {name: field for name, field in row.items() if field.strip()}


def _is_drawing(lines: list[str], settings: Settings, on_doubt: Callable[[Notice], object]) -> bool:
    """Whether some lines are one board, rather than one each."""
    filled = [line.strip() for line in lines if not is_blank(line)]
    if len(filled) < 3:
        return False
    text = "\n".join(lines)
    if filled[0] == "{" or re.fullmatch(r"\{.*[,\[]", filled[0]):
        return reads(text, settings) or filled[-1].endswith("}")
    try:
        cells = find_cells(text, settings)
    except InputError:
        return False
    marks = [mark for row in cells.rows for mark in row]
    alone = [reads(line, settings) for line in filled]
    if not shapes.is_board(cells.rows):
        return not any(alone) and reads(text, settings)
    if not (any(alone) and all(map(is_number, marks))):
        return not all(alone)
    if not all(alone) and shapes.size_of(cells.rows) == (6, 7) and reads(text, settings):
        return True
    as_one = (settings, settings._replace(game=settings.game or "tictactoe"))
    if any(reads(text, way) for way in as_one):
        doubt = "each line was read as columns; if the lines are one board, join them with /"
        on_doubt(Notice(doubt))
    return False


def _repeats(lines: list[str], settings: Settings) -> bool:
    """Whether the first paragraph is a board by itself, and others follow."""
    paragraphs = list(_paragraphs(enumerate(f"{line}\n" for line in lines)))
    return len(paragraphs) > 1 and reads(paragraphs[0][1], settings)


def _whole(lines: Lines) -> Boards:
    yield 1, "".join(line for _, line in islice(lines, MAX_LINES))
    yield from _paragraphs(lines)


def _paragraphs(lines: Lines) -> Boards:
    for is_gap, group in groupby(lines, lambda line: not line[1].strip("\r\n")):
        number, first = next(group)
        paragraph = [first, *(line for _, line in islice(group, MAX_LINES))]
        if not is_gap and not all(is_blank(line) or captions.is_prose(line) for line in paragraph):
            yield number, "".join(paragraph)
