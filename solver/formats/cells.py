"""Finding the cells or the moves in whatever is given: text, lists, an array or an object."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import chain, count
from typing import Any

from c3.solver.errors import NotationError, quoted
from c3.solver.formats.drawings import DELIMITERS, MAX_LINES, MAX_WIDTH, layouts_of
from c3.solver.formats.facts import in_address, in_caption, in_object, in_style, is_caption
from c3.solver.formats.grids import is_board
from c3.solver.formats.marks import (
    EMPTIES,
    WORDS,
    as_mark,
    is_number,
    kind_of,
    shows_empties,
    side_by_side,
)
from c3.solver.formats.moves import in_digits, in_score_sheet
from c3.solver.formats.printed import cleaned, nested
from c3.solver.formats.request import Cells, Content, Facts, Grid
from c3.solver.games import notation
from c3.solver.games.board import Board
from c3.solver.games.catalogue import MAX_CELLS, MAX_SIDE, MIN_SIDE, rules_named
from c3.solver.games.position import Position

MAX_BOARD_LENGTH = 10_000  # With its rules, its brackets, or the answer around it.
MAX_ITEMS = 4 * MAX_CELLS  # In nested lists: a cell may be a list of two planes.
MAX_WRAPPERS = 3

_ADDRESS = re.compile(r"[?#](?:[^\s?#&]*+&)*?pos(?:ition)?=")
_REPR = re.compile(r"(?:Board\()?parse\('([^']*)'(?:, game='(\w+)')?(?:, connect=([0-9]))?\)\)?")
_BOX = r"[\[(] {0,3}[^][(),\s]{0,2} {0,3}[])]"
_BOXES = re.compile(f"{_BOX}(?: {{0,3}}{_BOX}){{2,}}")
_ASSIGNMENT = re.compile(r"^([\w .]{1,60})[=:]\s{0,9}(?=[\w.!]{0,40}[\[({])", re.MULTILINE)  # b = [


def content_of(board: object, depth: int = 0) -> Content:
    if depth > MAX_WRAPPERS:
        raise NotationError("the board is buried too deeply")
    if isinstance(board, str):
        return _in_text(board, depth)
    if isinstance(board, Board | Position):
        return _in_text((board.position() if isinstance(board, Board) else board).labelled, depth)
    if isinstance(board, Mapping):
        inner, facts = in_object(board)
        return content_of(inner, depth + 1).with_facts(facts)
    if isinstance(board, Content):  # A row of a table, whose other columns `files` has read.
        return board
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
        raise NotationError(
            "a board of three dimensions needs two planes of 0 and 1, one for each player"
        ) from None


def _in_fields(fields: list[str]) -> Content:
    """Strings that are each a cell or a move, or else each a row."""
    marks = [as_mark(cleaned(field)) for field in fields]
    if fields and all(re.fullmatch(r" *[0-9] *, *[0-9] *", field) for field in fields):
        return _in_rows([Cells([re.findall("[0-9]", field) for field in fields])])
    are_rows = all(
        len(field) >= 3 and not re.fullmatch(r" *-?[0-9]{1,2}(\.0*)? *", field) for field in fields
    )
    are_cells = WORDS.intersection(marks) or (len(marks) == 9 and max(map(len, marks)) <= 1)
    if 0 < len(fields) <= MAX_SIDE and are_rows and not are_cells:
        return _in_lines(list(map(cleaned, fields))) if len(fields) > 1 else _tight(fields[0])
    are_moves = all(mark.isdigit() and is_number(mark) for mark in marks)
    return Content([Cells([marks])], numbers=list(map(int, marks)) if are_moves else None)


# Text


def _in_text(text: str, depth: int) -> Content:
    is_long_form = len(text) <= MAX_BOARD_LENGTH and re.search(r"[\n\[{]", text)
    if len(text) > notation.MAX_POSITION_LENGTH and not is_long_form:
        raise NotationError(
            f"a position has at most {notation.MAX_POSITION_LENGTH} characters, "
            f"or {MAX_BOARD_LENGTH} with brackets or on several lines"
        )
    if unwrapped := _unwrapped(text.strip()):
        return content_of(unwrapped[0], depth + 1).with_facts(unwrapped[1])
    text = cleaned(text)[: 2 * MAX_BOARD_LENGTH].strip("\n")
    if quotes := re.fullmatch(r"\s*+(\"\"\"|'''|\"|')([^\"']*+)\1[\s,;]*", text):
        return content_of(quotes[2], depth + 1)
    if "\n" not in text and notation.is_move_list(text):
        return in_digits(text)
    if moves := in_score_sheet(text):
        return moves
    text = _BOXES.sub(lambda boxes: re.sub(r"[])] *[\[(]|[][()]", "|", boxes[0]), text)
    lines, facts = _without_captions(_with_name_apart(text).split("\n"))
    text = "\n".join(lines)
    if re.search(r"[\[({]", text):
        found = nested(text)
        if not found and "{" in text:
            raise NotationError("there is nothing in the braces")
        content = content_of(found if isinstance(found, list | dict) else [found], depth + 1)
    elif len(lines) == 1:
        content = in_digits(text) if notation.is_move_list(text) else _in_one_line(text)
    elif all(len(line.strip()) < 3 and is_number(line.strip()) for line in lines):
        content = _in_fields([line.strip() for line in lines])
    else:
        content = _in_lines(lines)
        facts = facts if facts.game or facts.title else facts._replace(game=in_style(lines))
    return content.with_facts(facts)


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
        game = rules_named(match[2])[0].name if match[2] else None
        return match[1], Facts(game, connect=int(match[3]) if match[3] else None)
    address = text.strip("<>\"'")
    if len(address.split()) == 1 and (match := _ADDRESS.search(address)):
        return in_address(address[match.start() + 1 :])
    return None


def _with_name_apart(text: str) -> str:
    """In `board = [`, the name is a caption. A list under a drawing belongs to its own line."""
    name = _ASSIGNMENT.search(text)
    if not name or re.search("(?i)available|legal|valid", name[1]):
        return text
    above = text[: name.start()].split("\n")
    is_first = len(above) < MAX_LINES and all(is_caption(line) for line in above if line.strip())
    return f"{text[: name.start()]}board {name[1]}\n{text[name.end() :]}" if is_first else text


def _without_captions(lines: list[str]) -> tuple[list[str], Facts]:
    """The lines of the board, and what the others say."""
    if len(lines) == 1:
        return lines, Facts()
    stretches: list[list[str]] = [[]]
    facts, open_brackets = Facts(), 0
    for line in lines:
        if open_brackets or len(line) < 2 or not is_caption(line):
            stretches[-1].append(line)
            open_brackets += sum(map(line.count, "[({")) - sum(map(line.count, "])}"))
        elif len(stretches) > MAX_LINES:
            raise NotationError(f"a board has at most {MAX_LINES} lines of words around it")
        else:
            facts = facts.merged(in_caption(line))
            stretches.append([])
    if len(stretches) == 1:
        return lines, facts
    # A title may be underlined, or stand between two lines of stars.
    inked = [part for part in stretches if any(line.strip() for line in part)]
    boards = [
        part
        for part in inked
        if re.search(r"[^\s=*~-]", "".join(part)) or sum(map(bool, part)) >= MIN_SIDE
    ]
    if not boards:
        raise NotationError(f"there is no board in {quoted(chr(10).join(lines))}")
    if len(boards) > 1:
        raise NotationError("there are words between the rows, or more than one board")
    board = re.sub(r"^[=*~-]+\n\n", "", "\n".join(boards[0]))
    return board.strip("\n").split("\n"), facts


def _in_lines(lines: list[str]) -> Content:
    grid = notation.own_grid("/".join(line for line in lines if line))
    if grid and is_board(grid) and all(lines) and not any(" " in line for line in lines):
        return Content([Cells(grid, "own")])
    return _in_rows(layouts_of(lines))


def _in_one_line(line: str) -> Content:
    if (grid := notation.own_grid(line)) and is_board(grid):
        return Content([Cells(grid, "own")])
    if re.fullmatch(r"[0-9]* +-[0-9]{1,2}", line):  # Columns, and a score.
        return Content(columns=line)
    delimiter = next((one for one in DELIMITERS if line.count(one) > 1), None)
    if delimiter is None and is_caption(line):
        raise _neither(line)
    for ends_a_row in "/;":
        may_be_trimmed = " " in line and EMPTIES.isdisjoint(line)  # Of a first or last blank row.
        rows = line.strip(",").strip("" if may_be_trimmed else ends_a_row).split(ends_a_row)
        are_cells = ends_a_row == ";" and all(
            len(mark) <= 1 or mark in WORDS or mark == "-1" for mark in map(as_mark, rows)
        )
        if 1 < len(rows) <= MAX_SIDE + 1 and min(map(len, rows)) > 1 and not are_cells:
            return _in_rows(_doubting_gaps(layouts_of(rows), len(rows[0])))
    if delimiter:
        return _in_delimited(line, delimiter)
    words = line.split()
    is_spaced = line.strip() == " ".join(words) and len(words) >= MIN_SIDE**2
    has_empties = any(shows_empties(list(map(as_mark, way))) for way in (words, "".join(words)))
    return _in_fields(words) if len(words) > 1 and (is_spaced or has_empties) else _tight(line)


def _doubting_gaps(layouts: list[Cells], width: int) -> list[Cells]:
    """On one line, a space is as likely to be a cell as a gap between two."""
    tight = [cells for cells in layouts if len(cells.rows[0]) == width]
    return [c._replace(is_literal=False) if tight and c not in tight else c for c in layouts]


def _in_delimited(line: str, delimiter: str) -> Content:
    fields = [field.strip("\"'") for field in line.split(delimiter)]
    marks = list(map(as_mark, fields))
    if shows_empties(marks) or any(len(mark) >= MIN_SIDE and mark not in WORDS for mark in marks):
        filled = [at for at, mark in enumerate(marks) if mark]
        return _in_fields(fields[filled[0] : filled[-1] + 1])
    # An empty field at an end is a cell, or else lies outside the last delimiter or a frame.
    ways = [marks] + [marks[:-1]] * (not marks[-1])
    ways += [marks[1:-1]] * (delimiter == "|" and not fields[0] and not fields[-1])
    return Content([Cells([way]) for way in ways])


def _tight(text: str) -> Content:
    """A character to a cell. Any word would do for that, so some mark must be a known one."""
    [marks] = side_by_side([text])
    if shows_empties(marks):
        marks = list(filter(None, marks))
    is_known = any(mark in EMPTIES or is_number(mark) or kind_of(mark) in "XORY" for mark in marks)
    if len(marks) < MIN_SIDE**2 or not is_known or is_caption(text):
        raise _neither(text)
    return Content([Cells([marks])])


def _neither(text: str) -> NotationError:
    return NotationError(
        f"{quoted(text)} is neither a grid, such as .../.#./.O., nor columns, such as 0021"
    )
