"""Finding the cells or the moves in whatever is given: text, lists, an array or an object."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import chain, count
from typing import Any

from c3.solver.errors import NotationError, quoted
from c3.solver.formats.captions import has_words, without_captions
from c3.solver.formats.drawings import DELIMITERS, MAX_WIDTH, layouts_of
from c3.solver.formats.grids import is_board
from c3.solver.formats.keys import in_address, in_object
from c3.solver.formats.marks import WORDS, as_mark, is_cell, is_number, shows_empties, side_by_side
from c3.solver.formats.moves import in_digits, in_score_sheet
from c3.solver.formats.printed import cleaned, nested
from c3.solver.formats.request import Cells, Content, Facts, Grid, StrayLineError
from c3.solver.games import notation
from c3.solver.games.board import Board
from c3.solver.games.catalogue import CONNECT, MAX_CELLS, MAX_SIDE, MIN_SIDE, rules_named
from c3.solver.games.position import Position

MAX_BOARD_LENGTH = 10_000  # With its rules, its brackets, or the answer around it.
MAX_ITEMS = 4 * MAX_CELLS  # In nested lists: a cell may be a list of two planes.
MAX_WRAPPERS = 3

_ADDRESS = re.compile(r"[?#](?:[^\s?#&]*+&)*?pos(?:ition)?=")
_REPR = re.compile(r"(?:Board\()?parse\('([^']*)'\)\)?")
_CONNECT_FLOOR = r"\n *\|[^|]*+\|\n *-{5,}+\n *[01] *[12] *[23][0-9 ]*$"  # As c3 draws it.
_BOX = r"[\[(] {0,3}[^][(),\s]{0,2} {0,3}[])]"
_BOXES = re.compile(f"{_BOX}(?: {{0,3}}{_BOX}){{2,}}")


def content_of(board: object, depth: int = 0, column: str | None = None) -> Content:
    """All that a board may be. `column` names the key of an object that holds it."""
    if depth > MAX_WRAPPERS:
        raise NotationError("the board is buried too deeply")
    if isinstance(board, str) and (column is None or board.lstrip().startswith("{")):
        return _in_text(board, depth, column)
    if isinstance(board, Board | Position):
        return _in_text((board.position() if isinstance(board, Board) else board).labelled, depth)
    if isinstance(board, Mapping):
        inner, facts = in_object(board, column)
        content = content_of(inner, depth + 1).with_facts(facts)
        are_moves = content.has_moves and inner is board.get("moves")
        return content._replace(layouts=()) if are_moves else content
    if isinstance(board, Content):  # A row of a table, whose other columns have been read.
        return board
    if column is not None:
        raise NotationError(f"this is no object, so it has no key {quoted(column)}")
    if isinstance(items := _as_lists(board, count()), list):
        return _in_lists(items)
    if depth and isinstance(board, int) and not isinstance(board, bool):
        raise NotationError("write the columns in quotes, since a number loses its leading 0s")
    if isinstance(board, bytes | int | float) or type(board).__str__ is object.__str__:
        raise NotationError(f"a board is text, a list or an array, not {type(board).__name__}")
    return _in_text(str(board), depth)  # Another library's board, which prints itself.


# Lists and arrays. An array is taken by its methods, so as not to load NumPy.


def _as_lists(value: Any, counter: Iterator[int], depth: int = 0) -> Any:
    """Nested lists of strings, or None if the value is no list."""
    if next(counter) > MAX_ITEMS or depth > 4:
        raise NotationError("the list is too long or too deep for a board")
    if isinstance(value, Enum):
        value = value.value if isinstance(value.value, str | int) else value.name
    if hasattr(value, "shape") and hasattr(value, "tolist" if depth else "__array__"):
        if math.prod(max(side, 1) for side in value.shape) > MAX_ITEMS:
            raise NotationError(f"an array of shape {tuple(value.shape)} is no board")
        value = (value if hasattr(value, "tolist") else value.__array__()).tolist()
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [_as_lists(item, counter, depth + 1) for item in value]
    if not depth:
        return None
    if isinstance(value, Mapping):
        raise NotationError("this is a list of objects, and not one board")
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    is_huge = isinstance(value, int) and abs(value) > 10**18
    text = "" if is_huge else str(int(value) if isinstance(value, bool) else value)
    if is_huge or len(text) > MAX_WIDTH:
        raise NotationError("an item of the list is too long for a cell or a row")
    return text


def _in_lists(items: list[Any]) -> Content:
    if all(isinstance(item, str) for item in items):
        return _in_fields(items)
    if not all(isinstance(item, list) for item in items):
        raise NotationError("the list mixes rows with cells")
    if not all(isinstance(cell, str) for row in items for cell in row):
        is_batch = len(items) == 1
        return _in_lists(items[0]) if is_batch else Content([Cells(_from_planes(items), "planes")])
    if {len(row) for row in items} == {1}:
        return _in_fields([row[0] for row in items])
    rows = [[as_mark(cleaned(cell)) for cell in row] for row in items]
    return _in_fields(items[0]) if len(rows) == 1 and len(rows[0]) != 2 else _in_rows([Cells(rows)])


def _in_rows(layouts: list[Cells]) -> Content:
    """Rows of two numbers are moves."""
    rows = layouts[0].rows
    if {len(row) for row in rows} == {2} and all(map(is_number, chain(*rows))):
        return Content(pairs=[(int(row), int(col)) for row, col in rows])
    return Content(layouts)


def _from_planes(items: list[Any]) -> Grid:
    """A plane of ones for each player, on the first axis or the last, as the marks 1 and 2."""
    bits = {"0": 0, "false": 0, "1": 1, "true": 1}
    marks: dict[tuple[int, ...], str] = {(0, 0): "0", (1, 0): "1", (0, 1): "2"}
    try:
        if len(items) == 2:
            items = [list(zip(*rows, strict=True)) for rows in zip(*items, strict=True)]
        return [[marks[tuple(bits[as_mark(bit)] for bit in cell)] for cell in row] for row in items]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise NotationError("three dimensions must be a plane of 0 and 1 for each player") from None


def _in_fields(fields: list[str]) -> Content:
    """Strings that are each a cell or a move, or else each a row."""
    marks = [as_mark(cleaned(field)) for field in fields]
    if fields and all(re.fullmatch(r" *[0-9] *, *[0-9] *", field) for field in fields):
        return _in_rows([Cells([re.findall("[0-9]", field) for field in fields])])
    if fields and all(re.fullmatch("[a-lA-L][0-9]{1,2}", field) for field in fields):
        return Content(lettered=[field.lower() for field in fields])
    are_rows = all(
        len(field) >= 3 and not re.fullmatch(r" *-?[0-9]{1,2}(\.0*)? *", field) for field in fields
    )
    are_cells = WORDS.intersection(marks) or (len(marks) == 9 and max(map(len, marks)) <= 1)
    if 0 < len(fields) <= MAX_SIDE and are_rows and not are_cells:
        return _in_lines(list(map(cleaned, fields))) if len(fields) > 1 else _tight(fields[0])
    are_moves = all(mark.isdigit() and is_number(mark) for mark in marks)
    if are_moves and len({"." in field for field in fields}) > 1:
        raise NotationError("if these moves are numbered, number them all, from 1")
    return Content([Cells([marks])], numbers=list(map(int, marks)) if are_moves else None)


# Text


def _in_text(given: str, depth: int, column: str | None = None) -> Content:
    is_long_form = len(given) <= MAX_BOARD_LENGTH and re.search(r"[\n\[{]", given)
    if len(given) > notation.MAX_POSITION_LENGTH and not is_long_form:
        raise NotationError(
            f"a position has at most {notation.MAX_POSITION_LENGTH} characters, "
            f"or {MAX_BOARD_LENGTH} with brackets or on several lines"
        )
    if unwrapped := _unwrapped(given.strip()):
        return content_of(unwrapped[0], depth + 1, column).with_facts(unwrapped[1])
    text = cleaned(given)[: 2 * MAX_BOARD_LENGTH].strip("\n")
    if quotes := re.fullmatch(r"\s*+(\"\"\"|'''|\"|')([^\"']*+)\1[\s,;]*", text):
        return content_of(quotes[2], depth + 1)
    if moves := in_score_sheet(text):
        return moves
    text = _BOXES.sub(lambda boxes: re.sub(r"[])] *[\[(]|[][()]", "|", boxes[0]), text)
    try:
        lines, facts = without_captions(text.split("\n"))
    except StrayLineError as error:
        rest = [line for line in given.splitlines() if cleaned(line).strip() != error.line]
        error.rest = "\n".join(rest) if not depth and rest != given.splitlines() else None
        raise
    if text.strip() and not "".join(lines).strip():
        raise NotationError(f"there is no board in {quoted(text)}")
    text = "\n".join(lines).strip("\n")
    if re.search(_CONNECT_FLOOR, text) and not (facts.game or facts.title):
        facts = facts._replace(game=CONNECT.name)
    return _in_bare_text(text, depth).with_facts(facts)


def _in_bare_text(text: str, depth: int) -> Content:
    """Text with no captions."""
    lines = text.split("\n")
    unruled = re.sub(r"(?m)^([=*~-])\1{2,}$", "", text).strip("\n")  # A title may be underlined.
    if moves := in_score_sheet(unruled):
        return moves
    if re.search(r"[\[({]", text):
        if not (found := nested(unruled)) and "{" in text:
            raise NotationError("there is nothing in the braces")
        return content_of(found if isinstance(found, list | dict) else [found], depth + 1)
    if "\n" not in unruled and len(lines) < MIN_SIDE:
        return _in_one_line(unruled or text)
    if all(len(line.strip()) < 3 and is_number(line.strip()) for line in lines):
        return _in_fields([line.strip() for line in lines])
    return _in_lines(lines)


def _unwrapped(text: str) -> tuple[object, Facts] | None:
    """What a label, an object, a `repr` or an address holds, and what it says of that."""
    label, rest = notation.split_label(text)
    if label:
        rule_set, line = rules_named(label)
        return rest, Facts(rule_set.name, connect=line)
    if re.match(r"""\{\s*+["']?[\w -]{1,100}+["']?\s*+:""", text):
        try:
            return json.loads(text), Facts()
        except (ValueError, RecursionError):  # It may be as Python prints it.
            if not isinstance(fields := nested(text), dict):
                raise NotationError("there is more here than one object") from None
            return fields, Facts()
    if match := _REPR.fullmatch(text):
        return match[1], Facts()
    address = text.strip("<>\"'")
    if len(address.split()) == 1 and (match := _ADDRESS.search(address)):
        return in_address(address[match.start() + 1 :])
    return None


def _in_lines(lines: list[str]) -> Content:
    text = "/".join(lines)
    if " " not in text and (grid := notation.own_grid(text)) and is_board(grid):
        return Content([Cells(grid, "own")])
    return _in_rows(layouts_of(lines))


def _in_one_line(line: str) -> Content:
    if notation.is_move_list(line):
        return in_digits(line)
    if (grid := notation.own_grid(line)) and is_board(grid):
        return Content([Cells(grid, "own")])
    is_marked = shows_empties([as_mark(one) for one in line if one not in "/;,|"])
    for ends_a_row in "/;":  # A blank row at an end may have been trimmed to nothing.
        rows = line.strip(",").strip(ends_a_row if is_marked else "").split(ends_a_row)
        are_cells = ends_a_row == ";" and all(is_cell(as_mark(row)) for row in rows)
        if 1 < len(rows) <= MAX_SIDE + 1 and min(map(len, rows)) > 1 and not are_cells:
            # Slashes frame the rows, but a space is as likely to be a cell as a gap between two.
            frame = "" if re.search("[|,;\t]", rows[0]) else "|"
            layouts = layouts_of([frame + row + frame for row in rows])
            tight = [cells for cells in layouts if len(cells.rows[0]) == len(rows[0])]
            gapped = [cells._replace(size_by="guess") for cells in layouts if cells not in tight]
            return _in_rows(tight + gapped if tight else layouts)
    if delimiter := next((one for one in DELIMITERS if line.count(one) > 1), None):
        return _in_delimited(line, delimiter)
    words = line.split()
    is_spaced = line.strip() == " ".join(words) and len(words) >= MIN_SIDE**2
    are_fields = is_spaced or (is_marked and not has_words(line))
    return _in_fields(words) if len(words) > 1 and are_fields else _tight(line)


def _in_delimited(line: str, delimiter: str) -> Content:
    fields = [field.strip("\"'") for field in line.split(delimiter)]
    marks = list(map(as_mark, fields))
    if shows_empties(marks) or not all(map(is_cell, marks)):
        filled = [at for at, mark in enumerate(marks) if mark]
        return _in_fields(fields[filled[0] : filled[-1] + 1])
    # An empty field at an end is a cell, or else lies outside the last delimiter or a frame.
    ways = [marks] if marks[-1] else [marks, marks[:-1]]
    if delimiter == "|" and not fields[0] and not fields[-1]:
        ways.append(marks[1:-1])
    return Content([Cells([way]) for way in ways])


def _tight(text: str) -> Content:
    """A character to a cell."""
    [marks] = side_by_side([text])
    if shows_empties(marks):
        marks = list(filter(None, marks))
    if len(marks) < MIN_SIDE**2 or has_words(text):
        raise NotationError(
            f"{quoted(text)} is neither a grid, such as .../.#./.O., nor columns, such as 0021"
        )
    return Content([Cells([marks], size_by="trimmed" if "" in marks else "text")])
