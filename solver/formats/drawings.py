"""A board on several lines: its labels, its rules, and the cells between them.

A line of dashes may be a rule or an empty row, and `0 1 2` may be labels or cells. So each step
yields every likely way to take its lines, and all the ways that end in a board are passed on.
"""

import re
from collections.abc import Iterator
from itertools import chain, product

from c3.solver.errors import NotationError
from c3.solver.formats.grids import USUAL_SIZES, is_board, size_of, without_blank_ends
from c3.solver.formats.marks import as_mark, legends, shows_empties, side_by_side, unnumbered
from c3.solver.formats.request import Cells, Grid
from c3.solver.games.catalogue import MAX_SIDE, MIN_SIDE

MAX_LINES = 80
MAX_WIDTH = 200
DELIMITERS = "|\t,;"
MAX_CELL_WIDTH = 4  # With its gap, where spaces are the empty cells.

_RULE = re.compile(r"[+|:\s]*+(?:[-=_*~‾][-=_*~‾+|:,;\s]*+)")
_WORD = re.compile(r"[^\s|,;]+")
_LEFT_LABEL = re.compile(
    r"^ *+(?:\| *+)?+(?i:row ?|r(?=[0-9]))?+([0-9]{1,2}|[A-Za-z])"
    r"(?:[:)]|\.(?= ))?(?: *+[,;\t]| |(?=\|)|$)"
)
_RIGHT_LABEL = re.compile(r"(?:[ \t]|(?<=\|))([0-9]{1,2}|[A-Za-z]) *$")
_NUMBERS = list(map(str, range(MAX_SIDE + 1)))
_SEQUENCES = _NUMBERS, _NUMBERS[1:], list("ABCDEFGHIJKL")


def layouts_of(lines: list[str]) -> list[Cells]:
    """Each likely grid. If no way gives a board, it is the first that was tried, for its fault."""
    if len(lines) > MAX_LINES or max(map(len, lines), default=0) > MAX_WIDTH:
        raise NotationError(f"a drawing has at most {MAX_LINES} lines of {MAX_WIDTH} characters")
    ways = list(_ways(lines))
    layouts = list(filter(_may_be_board, ways))
    if len({sum(map(bool, chain(*cells.rows))) for cells in layouts}) > 1:  # Cells, or labels?
        return [cells._replace(size_by="guess") for cells in layouts]
    if any(re.search(r"__\|.|.\|__|_[^\W_]_\|.", line) for line in lines):  # Underlined cells.
        layouts += filter(_may_be_board, _ways([line.replace("_", " ") for line in lines]))
    if not layouts and re.search(r"\S *+\n *+\n\s*+\S", "\n".join(lines)):
        raise NotationError("an empty line parts the rows; give one board at a time")
    if not (layouts or ways):
        raise NotationError("it is unclear where the rows are; give each a line, with no rules")
    return layouts or ways[:1]


def _may_be_board(cells: Cells) -> bool:
    is_shaped = cells.size_by == "trimmed" or is_board(cells.rows)
    return is_shaped and bool(legends(unnumbered(list(chain(*cells.rows)))))


def _ways(lines: list[str]) -> Iterator[Cells]:
    for headers, body in _without_column_labels(lines):
        widths = {len(_labels(header)) for header in headers}
        for rules in _rules_among(body):
            for rows, margin in chain(*map(_without_row_labels, _between_rules(body, rules))):
                for cells in _splittings(rows, headers[0] if headers else "", rules, margin):
                    if not (headers or margin):
                        yield cells
                    elif widths <= {size_of(cells.rows)[1]} and cells.size_by != "trimmed":
                        yield cells._replace(style="labelled")


# Labels


def _is_sequence(labels: list[str]) -> bool:
    return len(labels) >= MIN_SIDE and any(labels == one[: len(labels)] for one in _SEQUENCES)


def _labels(line: str) -> list[str]:
    """The column labels that a line consists of, if it does."""
    bare = re.sub(r"(?i)col(umn)?[ _]?(?=[0-9])|\bc(?=[0-9])", "", line).upper()
    words = re.findall(r"[^\s|,;\"'()\[\]+=_-]+", bare)
    if len(words) == 1:  # Side by side, where 10 may show as 0.
        for one, count in product(_SEQUENCES, range(MIN_SIDE, MAX_SIDE + 1)):
            if words[0] in ("".join(one[:count]), "".join(label[-1] for label in one[:count])):
                return one[:count]
    if words[:1] in (["#"], ["*"], ["\\"], ["/"], ["R\\C"], ["R/C"], ["ROW"]):  # The corner.
        del words[0]
    return words if _is_sequence(words) else []


def _without_column_labels(lines: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The lines of labels, and the other lines. What looks like labels may also be a row."""
    filled = [at for at, line in enumerate(lines) if line.strip() and not _RULE.fullmatch(line)]
    ends = sorted({at for at in filled[:1] + filled[-1:] if _labels(lines[at])})
    for choice in product((True, False), repeat=len(ends)):
        cut = [at for at, is_cut in zip(ends, choice, strict=True) if is_cut]
        yield [lines[at] for at in cut], [line for at, line in enumerate(lines) if at not in cut]


def _without_row_labels(rows: list[str]) -> Iterator[tuple[list[str], int]]:
    """The rows, and how many characters were cut from their left."""

    def labels(pattern: re.Pattern[str], lines: list[str]) -> list[re.Match[str]]:
        found = list(filter(None, map(pattern.search, lines)))
        names = [match[1].upper() for match in found]
        is_in_order = _is_sequence(names) or _is_sequence(names[::-1])
        return found if len(found) == len(lines) and is_in_order else []

    inked = [row for row in rows if row.strip()]
    without_right = [label.string[: label.start()] for label in labels(_RIGHT_LABEL, inked)]
    for lines in (without_right, inked):
        if left := labels(_LEFT_LABEL, lines):
            yield (
                [label.string[label.end() :] for label in left],
                max(label.end() for label in left),
            )
    yield from ((lines, 0) for lines in (without_right, rows) if lines)


# Rules


def _rules_among(lines: list[str]) -> Iterator[list[str]]:
    """The lines that may be rules. Dashes are a row if they are laid out like the other rows."""
    dashed = [line for line in lines if _RULE.fullmatch(line)]
    others = [line for line in lines if line.strip() and line not in dashed]
    models = others or sorted(dashed, key=lambda line: len(_WORD.findall(line)))[-1:]
    like_rows = [line for line in dashed if _is_laid_out_like(line, models)]
    words = [_WORD.findall(line) for line in others]
    marks = list(map(as_mark, chain(*(row[0] if len(row) == 1 else row for row in words))))
    is_the_empty_mark = not others or any(_WORD.findall(line)[0][0] in marks for line in like_rows)
    kinds = "".join("-" if one in like_rows else "r" for one in lines if one in like_rows + others)
    alternates = re.fullmatch("-?(r-){2,}r-?", kinds)
    has_other_empties = shows_empties(marks) or any(re.search(r"\| +\|", row) for row in others)
    are_rows = like_rows and (is_the_empty_mark or not (has_other_empties or alternates))
    if are_rows:
        yield [line for line in dashed if line not in like_rows]
    if alternates or not are_rows:
        yield dashed


def _is_laid_out_like(line: str, rows: list[str]) -> bool:
    words = _WORD.findall(line)
    is_tight = len(words) == 1
    if not re.fullmatch(r"([-_*~])\1*", "".join(words)) or not (is_tight or len(max(words)) == 1):
        return False
    return any(
        row.count("|") == line.count("|") and (len(_WORD.findall(row)) == 1) == is_tight
        for row in rows
    )


def _between_rules(lines: list[str], rules: list[str]) -> Iterator[list[str]]:
    """Rules stand around the board, or between all its rows, or under a Markdown table's first."""
    text = "\n".join("\0" if line in rules else line for line in lines).strip("\0\n")
    bands = [band.strip("\n").split("\n") for band in re.split(r"\n\0(?:\n*\0)*\n", text)]
    inked = [[line for line in band if line.strip("| ")] for band in bands]
    rows, is_markdown = list(chain(*bands)), len(bands) == 2 and len(bands[0]) == 1 and "|" in text
    if len(bands) in (1, len(rows)) or is_markdown:
        yield rows
    if is_markdown and not inked[0]:  # A blank header.
        yield rows[1:]
    if all(len(band) > 1 >= len(ink) for band, ink in zip(bands, inked, strict=True)) and bands[1:]:
        # Each cell is several lines tall.
        yield [max(ink or band, key=len) for band, ink in zip(bands, inked, strict=True)]


# Cells


def _marks(rows: list[list[str]]) -> Grid:
    return [[as_mark(cell.strip().strip("\"'")) for cell in row] for row in rows]


def _splittings(rows: list[str], header: str, rules: list[str], margin: int) -> Iterator[Cells]:
    inked, text = [row for row in rows if row.strip()], "".join(rows)
    has_blank_cells = not shows_empties(list(map(as_mark, "".join(_WORD.findall(text)))))
    if has_blank_cells and not re.search("[|,;]", text):
        yield from _unframed(rows, header, margin)
        return
    if not re.fullmatch(r" *(r+|(r )+r) *", "".join("r" if row.strip() else " " for row in rows)):
        return  # An empty line parts some rows, and not all.
    if all(re.fullmatch(r" *+\|[^|]{2,}\|\s*", row) for row in inked):
        # Two bars are a frame, or else stand around the middle column of three.
        inside = [row.strip()[1:-1] for row in inked]
        placed = list(_evenly_placed(inside)) if has_blank_cells else []
        yield from map(Cells, placed or [_words(inside)])
        if not all(len(row.strip()) <= 1 and row == row[::-1] for row in inside):
            return
    if delimiter := next((one for one in DELIMITERS if all(one in row for row in inked)), None):
        yield from _delimited([row.split(delimiter) for row in inked], delimiter, rules, margin)
    else:
        yield Cells(_words(inked))


def _words(rows: list[str]) -> Grid:
    """Rows whose cells are side by side, or have spaces between them."""
    words = [row.split() for row in rows]
    is_tight = all(len(row) == 1 for row in words)
    return side_by_side([row[0] for row in words]) if is_tight else _marks(words)


def _delimited(fields: Grid, delimiter: str, rules: list[str], margin: int) -> Iterator[Cells]:
    """Before the first delimiter and after the last there is an empty cell, or nothing."""
    grid = _marks(fields)
    if shows_empties(list(chain(*grid))):  # Then blanks are a frame, or a spreadsheet's padding.
        used = [at for row in grid for at, mark in enumerate(row) if mark]
        rows = [row[min(used, default=0) : max(used, default=0) + 1] for row in grid]
        yield Cells([row if any(row) else [] for row in without_blank_ends(rows)])
        return

    def without(left: bool, right: bool, is_guess: bool = False) -> Cells:
        rows = [row[1 if left else 0 : -1 if right else None] for row in grid]
        return Cells(rows, size_by="guess" if is_guess else "text")

    # A blank edge is a cell if it has the room that a cell needs, without the gap beside a bar.
    inner = [field for row in fields for field in row[1:-1]]
    room = min(map(len, inner), default=0)
    sample = next((field for field in inner if field.strip()), "X".rjust(room // 2 + 1).ljust(room))
    before = min(len(sample) - len(sample.lstrip()), (room + 1) // 2)
    after = min(len(sample) - len(sample.rstrip()), (room + 1) // 2)
    is_left_blank, is_right_blank = (not any(row[side] for row in grid) for side in (0, -1))
    no_left = is_left_blank and max(len(row[0]) for row in fields) < room - before
    no_right = is_right_blank and max(len(row[-1]) for row in fields) < room - after

    for joints in (rule.strip().split("+") for rule in rules if delimiter == "|"):
        if len(joints) == len(grid[0]):  # A + under each bar shows the room, even if rows lost it.
            no_right = is_right_blank and len(joints[-1]) < max(room - after, 1)
            yield without(is_left_blank and not joints[0], no_right)
            return
    is_frame = is_left_blank and no_right and delimiter == "|"  # It may be indented.
    if is_frame:
        indent = max(margin + len(fields[0][0]) - 1, 0)  # Nothing stands outside a frame.
        sticks_out = bool(fields[0][-1] or any(rule[:indent].strip() for rule in rules))
        yield without(True, True, is_guess=sticks_out and not no_left)
    if not (is_frame and no_left):
        yield without(no_left, no_right, is_guess=is_frame)
    may_be_trimmed = delimiter != "\t" and not no_left and not all(row[-1] for row in fields)
    if (no_right and may_be_trimmed) or size_of(grid) in USUAL_SIZES:
        yield without(False, False, is_guess=True)
    if is_right_blank and room <= before:  # With no room for a cell, a last comma may end the row.
        yield without(False, True, is_guess=True)


def _unframed(rows: list[str], header: str, margin: int) -> Iterator[Cells]:
    """Blank space is the only empty mark, and nothing but labels can show where the board ends."""
    if under_labels := _under_labels(rows, header, margin):
        yield Cells(under_labels, size_by="text" if margin else "spaces")
        return
    gaps = {gap for row in rows for gap in re.findall(r"(?<=\S)\s+(?=\S)", row)}
    if len(gaps) <= 1 and is_board(full := _words(rows)):
        gap = "".join(gaps)
        if all(row.removesuffix(gap) == row.strip() for row in rows):
            yield Cells(full)
            return
        yield Cells(full, size_by="guess")
    fields = [row.split("\t") for row in rows]
    is_whole = any(row[-1:].isspace() for row in rows)  # Trimming leaves no such line.
    if max(map(len, fields)) > 1:
        if len(set(map(len, fields))) == 1 and (is_whole or (header and margin)):
            yield from _delimited(fields, "\t", [], margin)
        else:  # Column labels show the width, but blank rows may be lost.
            yield Cells(_marks(fields), size_by="spaces" if header else "trimmed")
    elif is_whole and len(set(map(len, rows))) == 1:
        yield from (Cells(grid, size_by="spaces") for grid in _evenly_placed(rows))
    else:
        for step, start in _spacings(rows):
            yield Cells(_marks([list(row[start::step]) for row in rows]), size_by="trimmed")


def _spacings(rows: list[str]) -> list[tuple[int, int]]:
    """Each width of a cell, with the place of the first, that puts every token in a cell."""
    used = {at for row in rows for at, character in enumerate(row) if character != " "}
    steps = range(1, MAX_CELL_WIDTH + 1)
    return [(n, start) for n in steps for start in range(n) if all(at % n == start for at in used)]


def _evenly_placed(rows: list[str]) -> Iterator[Grid]:
    """Equally long rows, in which the last cell ends where the line does."""
    if len(widths := set(map(len, rows))) == 1:
        [width] = widths
        for step, start in _spacings(rows):
            if step <= 2 or width % step == 0 or (start, width % step) == (0, 1):
                yield _marks([list(row[start::step]) for row in rows])


def _under_labels(rows: list[str], header: str, margin: int) -> Grid:
    """Each token by the column label above it, if every token has one."""
    label = r"\S+" if len(header.split()) > 1 else r"\S"
    spans = [range(*match.span()) for match in re.finditer(label, header)]
    if not spans or spans[0].start < margin or "\t" in header:
        return []
    if not margin and rows[0][:1].strip() and len(rows[0]) < spans[-1].stop:
        return []  # The first row may have lost the spaces before it.
    lines = [" " * margin + row for row in rows]
    grid = [[line[span.start : span.stop].strip().upper() for span in spans] for line in lines]
    return grid if "".join(chain(*grid)) == "".join("".join(rows).upper().split()) else []
