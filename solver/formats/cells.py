"""Finding the cells in text, in lists or in an array."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from c3.solver.errors import NotationError, quoted
from c3.solver.formats import captions, drawings, shapes
from c3.solver.formats.brackets import nested
from c3.solver.formats.cleaning import cleaned
from c3.solver.formats.marks import EMPTIES, WORDS, Grid, as_mark, is_number, kind_of
from c3.solver.formats.request import Settings
from c3.solver.formats.splitting import delimited
from c3.solver.formats.wrappers import MAX_BOARD_LENGTH, Facts
from c3.solver.games.catalogue import MAX_CELLS, MAX_SIDE

_BOXED_CELLS = re.compile(r"(?:[\[(] *[^][(),\s]{0,2} *[])] *){3,}")


class Cells(NamedTuple):
    rows: Grid  # If flat, a single row.
    facts: Facts = Facts()
    from_planes: bool = False
    are_pairs: bool = False  # So that a single pair is not taken for a flat list.

    @property
    def is_flat(self) -> bool:
        return len(self.rows) == 1 and not self.are_pairs


def find_cells(board: object, settings: Settings) -> Cells:
    if isinstance(board, str):
        return _in_text(board, settings)
    items = _as_lists(board)
    if isinstance(items, list):
        return _in_lists(items, settings)
    if isinstance(board, bytes | int | float) or type(board).__str__ is object.__str__:
        raise NotationError(f"a board is text, a list or an array, not {quoted(board)}")
    return _in_text(str(board)[: MAX_BOARD_LENGTH + 1], settings)  # Another library's board.


def _as_lists(value: Any, depth: int = 0) -> Any:
    """Nested lists of strings. It takes arrays by their methods, so as not to load NumPy."""
    if isinstance(value, Enum):
        value = value.value if isinstance(value.value, str | int) else value.name
    if hasattr(value, "shape") and hasattr(value, "tolist" if depth else "__array__"):
        if max(value.shape, default=0) > 2 * MAX_CELLS or len(value.shape) > 4:
            raise NotationError(f"an array of shape {tuple(value.shape)} is no board")
        value = (value if hasattr(value, "tolist") else value.__array__()).tolist()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Sequence) and not isinstance(value, str):
        if len(value) > 2 * MAX_CELLS or depth > 3:
            raise NotationError("the list is too long or too deep for a board")
        return [_as_lists(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        raise NotationError("an object needs the key position or board")
    return str(int(value) if isinstance(value, bool) else value)[:100]


def _in_lists(items: list[Any], settings: Settings) -> Cells:
    if all(isinstance(item, str) for item in items):
        return _in_fields(items, settings)
    if not all(isinstance(item, list) for item in items):
        raise NotationError("the list mixes rows with cells")
    if all(isinstance(cell, str) for row in items for cell in row):
        rows = [[as_mark(cleaned(cell)) for cell in row] for row in items]
        if {len(row) for row in rows} == {1}:
            return _in_fields([row[0] for row in items], settings)
        return Cells(rows, are_pairs=shapes.size_of(rows) == (1, 2))
    if len(items) == 1:  # A batch of one.
        return _in_lists(items[0], settings)
    return Cells(_from_planes(items), from_planes=True)


def _from_planes(items: list[Any]) -> Grid:
    """A plane of ones for each player, on the first axis or the last, as the marks 1 and 2."""
    marks = {("0", "0"): "0", ("1", "0"): "1", ("0", "1"): "2"}
    try:
        if len(items) == 2:
            items = [list(zip(*rows, strict=True)) for rows in zip(*items, strict=True)]
        return [[marks[tuple(map(_bit, cell))] for cell in row] for row in items]  # type: ignore[index]
    except (KeyError, TypeError, ValueError):
        raise NotationError(
            "a board of three dimensions needs two planes of 0 and 1, one for each player"
        ) from None


def _bit(text: object) -> str:
    mark = as_mark(str(text))
    return {"true": "1", "false": "0"}.get(mark, mark)


def _in_fields(fields: list[str], settings: Settings) -> Cells:
    """Strings that are each a cell or a move, or else each a row."""
    marks = [as_mark(cleaned(field)) for field in fields]
    if fields and all(re.fullmatch(r" *[0-9] *, *[0-9] *", field) for field in fields):
        return Cells([re.findall("[0-9]", field) for field in fields], are_pairs=True)
    are_rows = all(len(field) >= 3 and not re.fullmatch(r"-?[0-9]\.0+", field) for field in fields)
    if fields and are_rows and len(fields) <= MAX_SIDE and not WORDS.intersection(marks):
        return _in_text("\n".join(fields), settings) if len(fields) > 1 else _tight(fields[0])
    return Cells([marks])


def _in_text(text: str, settings: Settings) -> Cells:
    text = cleaned(text).strip("\n")
    if match := re.fullmatch(r"\s*(\"\"\"|'''|\"|')([^\"']*)\1[\s,;]*", text):
        text = match[2].strip("\n")
    text = _BOXED_CELLS.sub(lambda boxes: re.sub(r"[])] *[\[(]|[][()]", "|", boxes[0]), text)
    text = re.sub(r"^[\w .]+[=:]\s*(?=[\w.]*[\[({])", "", text)  # board = [
    lines, facts = captions.apart(text.split("\n"))
    text = "\n".join(lines)
    if re.search(r"[\[({]", text):
        found = _in_lists(_listed(nested(text)), settings)
    elif len(lines) > 1 and all(is_number(line.strip()) and len(line) < 3 for line in lines):
        found = Cells([list(map(as_mark, lines))])
    elif len(lines) == 1:
        found = _in_one_line(text, settings)
    else:
        found = Cells(drawings.find_grid(lines, settings))
        facts = captions.with_style(facts, lines)
    return found._replace(facts=facts)


def _listed(value: object) -> list[Any]:
    items = _as_lists(value)
    return items if isinstance(items, list) else [items]


def _in_one_line(line: str, settings: Settings) -> Cells:
    if captions.is_prose(line) and not delimited(line):
        raise _neither(line)
    for ends_a_row in "/;":
        rows = line.strip(",").strip(ends_a_row).split(ends_a_row)
        if len(rows) > 1 and min(map(len, rows)) > 1 and len(rows) <= MAX_SIDE + 1:
            return Cells(drawings.find_grid(rows, settings))
    if fields := delimited(line):
        return _in_fields(fields, settings)
    words = line.split()
    is_spaced = line.strip() == " ".join(words) or EMPTIES & set(map(as_mark, words))
    if len(words) > 1 and is_spaced and len(line) != 9:
        return _in_fields(words, settings)
    return _tight(line if len(line) == 9 and not EMPTIES & set(line) else line.strip())


def _tight(text: str) -> Cells:
    """A character to a cell. Any word would do for that, so some mark must be a known one."""
    if " " in text and EMPTIES & set(text):
        return Cells([list(map(as_mark, text.split()))])
    marks = list(map(as_mark, text))
    is_known = any(m in EMPTIES or is_number(m) or kind_of(m) in "XORY" for m in marks)
    if len(marks) < 9 or not is_known or captions.is_prose(text):
        raise _neither(text)
    return Cells([marks])


def _neither(text: str) -> NotationError:
    return NotationError(
        f"{quoted(text)} is neither a grid, such as .../.#./.O., nor columns, such as 0021"
    )
