"""A board on several lines: its labels, its rules, and the cells between them.

A line of dashes may be a rule or an empty row, and `0 1 2` may be labels or cells. So each step
yields every likely way to take its lines, and all the ways that end in a board are passed on.
"""

import re
from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple

from c3.solver.errors import NotationError
from c3.solver.formats.grids import CONNECT_4_SIZE, USUAL_SIZES, is_board, size_of
from c3.solver.formats.marks import (
    CELL_NUMBERS,
    WALLS,
    as_mark,
    is_numbered,
    shows_empties,
    side_by_side,
)
from c3.solver.formats.request import Cells, Grid
from c3.solver.games.catalogue import MAX_SIDE, MIN_SIDE

MAX_LINES = 80
MAX_WIDTH = 200
DELIMITERS = "|\t,;"

_RULE = re.compile(r"[+|:\s]*+(?:[-=_*~‾][-=_*~‾+|:,;\s]*+)")
_ROW_LABEL = re.compile(
    r" *+(?:\| *+)?+(?i:row ?|r(?=[0-9]))?+([0-9]{1,2}|[A-Za-z])"
    r"(?:[:)]|\.(?= ))?(?: *+[,;\t]|(?=[ |])|$)"
)
_END_LABEL = re.compile(r"(?<=[ |\t])([0-9]{1,2}|[A-Za-z]) *$")
_SEQUENCES = [
    [str(number) for number in range(MAX_SIDE + 1)],
    [str(number) for number in range(1, MAX_SIDE + 2)],
    list("ABCDEFGHIJKLM"),
]
# With so many tokens, it is no accident if every second column of the text is blank.
_TOKENS_THAT_HINT, _TOKENS_THAT_PROVE = 4, 6
_INDENTS = 2, 4, 8

Way = tuple[Grid, bool]  # And whether it takes the text as it is: see `Cells.is_literal`.


class _Guides(NamedTuple):
    """What stands around the rows, and may show where the columns are."""

    header: str
    rules: list[str]
    label_width: int = 0  # Of the row labels, which have been cut off.


def layouts_of(lines: list[str]) -> list[Cells]:
    """Each likely grid. If no way gives a board, it is the first that was tried, for its fault."""
    if len(lines) > MAX_LINES or max(map(len, lines), default=0) > MAX_WIDTH:
        raise NotationError(f"a drawing has at most {MAX_LINES} lines of {MAX_WIDTH} characters")
    is_underlined = any(re.search(r"_[^\W_]_\||\|_[^\W_]_", line) for line in lines)
    without_underlines = [line.replace("_", " ") for line in lines]
    ways = list(_ways(without_underlines if is_underlined else lines))
    boards = [cells for cells in ways if is_board(cells.rows)]
    if not boards and any("_|_" in line for line in lines):
        boards = [cells for cells in _ways(without_underlines) if is_board(cells.rows)]
    numbered = [cells for cells in boards if is_numbered(list(chain(*cells.rows)))]
    if not ways:
        raise NotationError("it is unclear where the columns are; put a dot in each empty cell")
    if numbered:  # Its numbers are cells, unless it reads them at the price of a whole row.
        most = max(len(cells.rows) for cells in numbered)
        rivals = [c for c in boards if c.style == "labelled" and len(c.rows) >= most]
        return [c._replace(is_literal=False) for c in numbered + rivals] if rivals else numbered
    return boards or ways[:1]


def _ways(lines: list[str]) -> Iterator[Cells]:
    for header, body, keeps_header in _without_column_labels(lines):
        for ruled, rules, is_literal in _without_rules(body):
            for rows, label_width, keeps_labels in _without_row_labels(ruled):
                for grid, is_plain in _splittings(rows, _Guides(header, rules, label_width)):
                    marks = list(chain(*grid))
                    keeps_any = keeps_header or keeps_labels
                    is_numeric = CELL_NUMBERS.issuperset(set(marks) - WALLS)
                    if keeps_any and not (is_numeric or is_numbered(marks)):
                        continue
                    if keeps_header and len(grid) > MIN_SIDE and _is_full(grid[1:]):
                        continue
                    if header and is_board(grid) and len(grid[0]) != len(_labels(header)):
                        continue
                    # Among cells that are numbers, nothing tells a label from a cell.
                    is_doubtful = is_numeric and bool(keeps_any or header or label_width)
                    is_clear = is_literal and is_plain and not is_doubtful
                    yield Cells(grid, "labelled" if header else "other", is_clear)


def _is_full(rows: Grid) -> bool:
    return not any(mark.lstrip("-").isdigit() for mark in chain(*rows))


# Labels


def _is_sequence(labels: list[str]) -> bool:
    return len(labels) >= MIN_SIDE and any(labels == one[: len(labels)] for one in _SEQUENCES)


def _labels(line: str) -> list[str]:
    """The column labels that a line consists of, if it does."""
    bare = re.sub(r"(?i)col(umn)?[ _]?(?=[0-9])|\bc(?=[0-9])", "", line).upper()
    words = re.findall(r"[^\s|,;\"'()\[\]+=_-]+", bare)
    if len(words) == 1:  # Side by side, where 10 may show as 0.
        for one in _SEQUENCES:
            for count in range(MIN_SIDE, MAX_SIDE + 1):
                if words[0] in ("".join(one[:count]), "".join(label[-1] for label in one[:count])):
                    return one[:count]
    if words[:1] in (["#"], ["*"], ["\\"], ["/"], ["R\\C"], ["R/C"], ["ROW"]):  # The corner.
        del words[0]
    return words if _is_sequence(words) else []


def _without_column_labels(lines: list[str]) -> Iterator[tuple[str, list[str], bool]]:
    """The line of labels if any, the other lines, and whether one like labels is among them."""
    filled = [at for at, line in enumerate(lines) if line.strip() and not _RULE.fullmatch(line)]
    ends = sorted({at for at in filled[:1] + filled[-1:] if _labels(lines[at])})
    for choice in product((True, False), repeat=len(ends)):
        dropped = [at for at, drop in zip(ends, choice, strict=True) if drop]
        body = [line for at, line in enumerate(lines) if at not in dropped]
        yield lines[dropped[0]] if dropped else "", body, dropped != ends


def _without_row_labels(rows: list[str]) -> Iterator[tuple[list[str], int, bool]]:
    """The rows, how much was cut from their left, and whether what looks like labels is kept."""

    def labels_by(matches: list[re.Match[str] | None]) -> list[re.Match[str]]:
        found = [match for match in matches if match]
        labels = [match[1].upper() for match in found]
        is_in_order = _is_sequence(labels) or _is_sequence(labels[::-1])
        return found if len(found) == len(rows) and is_in_order else []

    left = labels_by([_ROW_LABEL.match(row) for row in rows])
    right = labels_by([_END_LABEL.search(row) for row in rows])
    if not any(re.search(r"[^-0-9\s|,;W]", match.string[: match.start()]) for match in right):
        right = []  # Beside cells that are numbers, these are cells too.
    bare, width = rows, 0
    if right:
        bare = [match.string[: match.start()].removesuffix(" ") for match in right]
    if left:
        ends = [match.end() + _is_before_gap(match) for match in left]
        bare, width = [row[end:] for row, end in zip(bare, ends, strict=True)], max(ends)
    yield bare, width, False
    if left or right:
        yield rows, 0, True


def _is_before_gap(label: re.Match[str]) -> bool:
    return label[0][-1] not in DELIMITERS and label.string.startswith(" ", label.end())


# Rules


def _without_rules(lines: list[str]) -> Iterator[tuple[list[str], list[str], bool]]:
    """The rows and the rules. A line of dashes is a row if it is laid out like the other rows."""
    dashed = [line for line in lines if _RULE.fullmatch(line)]
    rows = [line for line in lines if line.strip() and line not in dashed]
    inked = [row for row in rows if row.strip("| ")]
    like_rows = {line for line in dashed if _could_be_row(line, rows, inked)}
    cell_marks = set(re.findall(r"[-_*~](?!1\b)", "".join(inked)))
    surely_rows = {line for line in like_rows if not inked or cell_marks & set(line)}
    kinds = "".join(
        "-" if line in like_rows else "r" for line in lines if line in like_rows or line in rows
    )
    alternates = re.fullmatch("-?(r-){2,}r-?", kinds) is not None

    choices = [(surely_rows, True)]
    if like_rows != surely_rows and not _shows_empty_cells(rows):
        # The other rows are full, and so do not show what an empty cell looks like.
        choices = [(like_rows, not alternates), *[(surely_rows, True)] * alternates]
    elif like_rows and alternates:
        choices = [(surely_rows, not surely_rows), (set(), False)]
    for empty_rows, is_literal in choices:
        rules = [line for line in dashed if line not in empty_rows]
        for between, is_plain in _between_rules(lines, rules):
            yield between, rules, is_literal and is_plain


def _shows_empty_cells(rows: list[str]) -> bool:
    words = [re.findall(r"[^\s|,;]+", row) for row in rows]
    is_tight = all(len(row) == 1 for row in words)
    marks = [as_mark(word) for row in words for word in (row[0] if is_tight else row)]
    return shows_empties(marks) or any(re.search(r"\| +\|", row) for row in rows)


def _could_be_row(line: str, rows: list[str], inked: list[str]) -> bool:
    def pattern(row: str) -> tuple[int, int, int]:
        """What the rows of one board have in common: bars, words, and the longest word."""
        words = re.findall(r"[^\s|,;]+", row)
        is_tight = len(words) == 1
        return row.count("|"), len(words), len(words[0]) if is_tight else 1

    words = re.findall(r"[^\s|,;]+", line)
    if len(set("".join(words))) > 1 or re.search("[=‾]", line):
        return False
    if len(words) > 1 and max(map(len, words)) > 1:
        return False
    if inked:
        return pattern(line) in map(pattern, inked)
    return all(row.count("|") == line.count("|") for row in rows)


def _between_rules(lines: list[str], rules: list[str]) -> Iterator[tuple[list[str], bool]]:
    bands: list[list[str]] = [[]]
    for line in lines:
        if line in rules:
            bands.append([])
        else:
            bands[-1].append(line)
    bands = [band for band in bands if any(line.strip() for line in band) or len(bands) == 1]
    inked = [[line for line in band if line.strip("| ")] for band in bands]
    if len(bands) >= MIN_SIDE and all(len(band) <= 1 for band in inked):  # A cell may be tall.
        yield (
            [(ink or [max(band, key=len)])[0] for ink, band in zip(inked, bands, strict=True)],
            True,
        )
        return
    rows = "\n".join(chain(*bands)).strip("\n").split("\n")
    if "" in rows and any(rows[1::2]):
        raise NotationError("an empty line parts the rows; give one board at a time")
    rows = [row for row in rows if row]
    has_blank_header = len(bands) == 2 and len(bands[0]) == 1 and not inked[0]  # As in Markdown.
    if not (
        has_blank_header and shows_empties([as_mark(c) for row in rows for c in row.split("|")])
    ):
        yield rows, True
    if has_blank_header:
        yield rows[1:], True


# Cells


def _splittings(rows: list[str], guides: _Guides) -> Iterator[Way]:
    inked = [row for row in rows if row.strip(" ")]
    if inked and all(re.fullmatch(r" *+\|[^|]{3,}\|\s*", row) for row in inked):
        # Two bars are a frame, or else stand around the middle column of three.
        inside = [row.strip()[1:-1] for row in inked]
        if all(len(row.strip()) <= 1 and row == row[::-1] for row in inside):
            is_indented = any(row[0] == " " for row in inked)
            if is_indented or len(inside[0]) == MIN_SIDE:
                yield [["", as_mark(row), ""] for row in inside], True
            if len(inside) == MIN_SIDE == len(inside[0]):
                return
        yield from _spaced(inside, guides._replace(header=""), is_framed=True)
        return
    for delimiter in DELIMITERS:
        if inked and all(delimiter in row for row in inked):
            yield from _delimited([row.split(delimiter) for row in inked], delimiter, guides)
            return
    yield from _spaced(rows, guides)


def _marks(rows: list[list[str]]) -> Grid:
    return [[as_mark(cell.strip().strip("\"'")) for cell in row] for row in rows]


def _delimited(fields: list[list[str]], delimiter: str, guides: _Guides) -> Iterator[Way]:
    """Before the first delimiter and after the last there is an empty cell, or nothing."""
    grid = _marks(fields)
    left, right = (not any(row[side] for row in grid) for side in (0, -1))
    if shows_empties(list(chain(*grid))):
        if delimiter != "|":  # A spreadsheet pads its table with empty rows and columns.
            grid = [row for row in grid if any(row)]
            while all(row and not row[-1] for row in grid):
                grid = [row[:-1] for row in grid]
            right = False
        yield [row[left : len(row) - right] for row in grid], True
        return

    # Blank space is an empty cell, so an edge is one if it has the room that the others have.
    inner = [field for row in fields for field in row[1:-1]]
    sample = next((field for field in inner if field.strip()), None)
    room = min((len(field) for field in inner if not field.strip()), default=len(sample or ""))
    before = len(sample) - len(sample.lstrip()) if sample else max(room - 1, 0) // 2
    after = len(sample) - len(sample.rstrip()) if sample else max(room - 1, 0) // 2
    before, after = (min(pad, (room - 1) // 2 + 1) if room else 0 for pad in (before, after))
    left_room = max(len(row[0]) for row in fields) >= room - before
    right_room = max(len(row[-1]) for row in fields) >= room - after
    is_trimmed = delimiter != "\t" and any(not row[-1] for row in fields)
    is_roomless = room <= before

    # Each choice is how many fields to drop at that edge, and whether the text shows it.
    if not right:
        rights = [(0, True)]
    elif right_room:
        rights = [(0, True), *[(1, False)] * is_roomless]
    else:
        rights = [(1, True), *[(0, False)] * is_trimmed]
    if not left:
        ways = [(0, *way) for way in rights]
    elif not left_room:  # A frame starts here, so it ends on the right.
        ways = [(1, int(right and not (right_room and not is_roomless)), True)]
    elif right and not right_room and delimiter == "|":  # An indented frame, or an empty column.
        first_bar = guides.label_width + len(fields[0][0])
        sticks_out = any(row[-1] for row in fields) or any(
            rule[: first_bar - 1].strip() for rule in guides.rules
        )  # Nothing stands outside a frame.
        ways = [(1, 1, not sticks_out), *((0, drop, False) for drop, _ in rights)]
    else:
        ways = [(0, *way) for way in rights]

    # A rule with a joint under each bar shows the room at each edge, even if the rows are trimmed.
    joints = [rule.strip().split("+") for rule in guides.rules]
    joints = [parts for parts in joints if len(parts) == len(grid[0]) and delimiter == "|"]
    if joints:
        is_left_cell, is_right_cell = joints[0][0] != "", len(joints[0][-1]) >= max(room - after, 1)
        ways = [(int(left and not is_left_cell), int(right and not is_right_cell), True)]
    elif not any(is_board([row[a : len(row) - b] for row in grid]) for a, b, _ in ways):
        ways.append((0, 0, True))  # Copying has trimmed the first cell of three.
    for drop_left, drop_right, is_literal in ways:
        yield [row[drop_left : len(row) - drop_right] for row in grid], is_literal


def _spaced(rows: list[str], guides: _Guides, is_framed: bool = False) -> Iterator[Way]:
    """Rows whose cells are side by side, or have spaces between them."""
    words = [row.split() for row in rows if row.strip()]
    is_tight = all(len(row) == 1 for row in words)
    grid = side_by_side([row[0] for row in words]) if is_tight else _marks(words)
    if shows_empties(list(chain(*grid))):
        yield grid, True
        return
    spans = [[word.span() for word in re.finditer(r"\S+", row)] for row in rows if row.strip()]
    is_aligned = any(
        len({tuple(span[end] for span in row) for row in spans}) == 1 for end in (0, 1)
    )
    is_single_spaced = all(row.rstrip() == " ".join(row.split()) for row in rows)
    is_rectangle = len(set(map(len, rows))) == 1
    placed = list(_evenly_placed(rows)) if is_rectangle else []
    is_usual = any(is_literal and size_of(way) in USUAL_SIZES for way, is_literal in placed)
    for indent in _INDENTS if placed and not (is_usual or is_framed or guides.label_width) else ():
        if not any(row[:indent].strip() for row in rows):  # Empty cells, or else a margin.
            placed += ((way, False) for way, _ in _evenly_placed([row[indent:] for row in rows]))
    if under_labels := _under_labels(rows, guides):
        placed = [way for way in placed if len(way[0][0]) == len(under_labels[0])]
        placed = placed or [(under_labels, True)]
    yield from placed
    is_full = len(words) == len(rows) and (is_aligned or is_single_spaced)
    if is_full and not (is_framed and placed):
        yield grid, True


def _evenly_placed(rows: list[str]) -> Iterator[Way]:
    """Spaces are the empty cells, and a cell starts at every so many characters."""
    used = [at for row in rows for at, character in enumerate(row) if character != " "]
    width = len(rows[0])
    fitting = [
        (step, start)
        for step in range(1, 5)
        for start in range(step)
        if all(at % step == start for at in used)
        and MIN_SIDE <= len(range(start, width, step)) <= MAX_SIDE
        and (step <= 2 or width % step == 0 or (start, width % step) == (0, 1))
    ]
    widest = max((step for step, _ in fitting), default=1)
    is_proven = widest == 2 and len(used) >= _TOKENS_THAT_PROVE
    for step, start in fitting:
        if step == widest or not is_proven or (len(rows), width) == CONNECT_4_SIZE:
            size = len(rows), len(range(start, width, step))
            is_usual = size in USUAL_SIZES if step == 2 else (step, size) == (1, CONNECT_4_SIZE)
            is_hinted = step == widest and len(used) >= _TOKENS_THAT_HINT
            is_literal = is_hinted or (is_usual and not is_proven)
            yield _marks([list(row[start::step]) for row in rows]), is_literal


def _under_labels(rows: list[str], guides: _Guides) -> Grid:
    """Each token by the column label above it, if every token has one."""
    labels = [label.span() for label in re.finditer(r"\S+", guides.header)]
    if len(labels) < MIN_SIDE or labels[0][0] < guides.label_width:
        return []
    grid = [[""] * len(labels) for _ in rows]
    for cells, row in zip(grid, rows, strict=True):
        for word in re.finditer(r"\S+", " " * guides.label_width + row):
            above = [
                at
                for at, (start, end) in enumerate(labels)
                if start < word.end() and word.start() < end
            ]
            if len(above) != 1 or cells[above[0]]:
                return []
            cells[above[0]] = as_mark(word[0])
    return grid
