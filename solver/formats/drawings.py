"""A board on several lines.

A line of dashes may be a rule or an empty row, and 0 1 2 may be labels or cells. So each step
yields every way to take its lines, and the ways that end in a board are compared.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, product

from c3.solver.errors import NotationError
from c3.solver.formats import shapes
from c3.solver.formats.marks import WORDS, Grid, as_mark
from c3.solver.formats.request import Settings
from c3.solver.formats.splitting import shows_empties, splittings

MAX_LINES = 60

_RULE = re.compile(r"[+|:\s]*[-=_*~‾][-=_*~‾+|:,\s]*")
_ROW_LABEL = re.compile(r" *+\|? *+(?i:row ?)?([0-9A-Za-z])(?:[:)]|\.(?= ))?(?:[,;\t]|(?=[ |])|$)")
_LIKELIEST_SIZES = {(3, 3), (6, 7)}
_SEQUENCES = ("01234567", "1234567", "ABCDEFG")


def find_grid(lines: list[str], settings: Settings) -> Grid:
    if len(lines) > MAX_LINES:
        raise NotationError(f"a board is drawn on at most {MAX_LINES} lines")
    ways = list(_ways(lines))
    boards = [(grid, doubtful) for grid, doubtful in ways if shapes.is_board(grid)]
    if not boards:
        if ways and {len(row) for row in ways[0][0]} == {2}:
            return ways[0][0]  # Pairs, which may be moves.
        shapes.require_board(ways[0][0] if ways else [])
    boards = [way for way in boards if shapes.is_numbered(way[0])] or boards
    boards = [way for way in boards if shapes.fits(shapes.size_of(way[0]), settings)] or boards
    if not any(doubtful for _, doubtful in boards):
        boards = [way for way in boards if shapes.size_of(way[0]) in _LIKELIEST_SIZES] or boards
    if any(grid != boards[0][0] for grid, _ in boards):
        raise shapes.ambiguous(shapes.size_of(grid) for grid, _ in boards)
    return boards[0][0]


def _ways(lines: list[str]) -> Iterator[tuple[Grid, bool]]:
    """Each grid, and whether it takes for cells what looks like labels."""
    if any(re.search(r"_[^\W_]_\||\|_[^\W_]_", line) for line in lines):  # Underlined cells.
        lines = [line.replace("_", " ") for line in lines]
    for header, body, kept_header in _without_column_labels(lines):
        for ruled in _without_rules(body):
            for rows, kept_labels in _without_row_labels(ruled):
                width = len(_labels(header)) if header else None
                for grid in splittings(rows, header):
                    doubtful = kept_header or kept_labels
                    if doubtful and not _may_hold_labels(grid):
                        continue
                    if width is None or not shapes.is_board(grid) or len(grid[0]) == width:
                        yield grid, doubtful


def _may_hold_labels(grid: Grid) -> bool:
    marks = {mark for row in grid for mark in row}
    return marks <= shapes.CELL_NUMBERS or shapes.is_numbered(grid)


def _labels(line: str) -> list[str]:
    """The column labels that a line consists of, if it does."""
    bare = re.sub(r"(?i)col(umn)?[ _]?(?=[0-9])|\bc(?=[0-9])", "", line)
    labels = re.sub(r"[\s|,;\"']", "", bare).upper()
    is_sequence = len(labels) >= 3 and any(known.startswith(labels) for known in _SEQUENCES)
    return list(labels) if is_sequence else []


def _without_column_labels(lines: list[str]) -> Iterator[tuple[str, list[str], bool]]:
    """The line of labels if any, the other lines, and whether one like labels is among them."""
    filled = [at for at, line in enumerate(lines) if line.strip() and not _RULE.fullmatch(line)]
    ends = sorted({at for at in filled[:1] + filled[-1:] if _labels(lines[at])})
    for choice in product((True, False), repeat=len(ends)):
        dropped = [at for at, drop in zip(ends, choice, strict=True) if drop]
        body = [line for at, line in enumerate(lines) if at not in dropped]
        yield lines[dropped[0]] if dropped else "", body, dropped != ends


def _without_rules(lines: list[str]) -> Iterator[list[str]]:
    """A line of dashes is an empty row where it is laid out like one, and dashes mark cells."""
    dashed = {line for line in lines if _RULE.fullmatch(line)}
    rows = [line for line in lines if line.strip() and line not in dashed]
    inked = [row for row in rows if row.strip("| ")]
    like_rows = {line for line in dashed if _could_be_row(line, rows, inked)}
    cell_marks = set(re.findall(r"[-_*~](?!1\b)", "".join(inked)))
    empty_rows = {line for line in like_rows if not inked or cell_marks & set(line)}
    if like_rows == empty_rows or shows_empties(rows) or re.search(r"\| +\|", "".join(inked)):
        yield from _between_rules(lines, dashed - empty_rows)
        return
    # The other rows are full, and so do not show what an empty cell looks like.
    yield from _between_rules(lines, dashed - like_rows)
    if not any(upper in rows and lower in rows for upper, lower in pairwise(lines)):
        yield from _between_rules(lines, dashed)


def _could_be_row(line: str, rows: list[str], inked: list[str]) -> bool:
    bars, words, longest = pattern = _pattern(line)
    if len(set(re.findall(r"[^\s|,]", line))) > 1 or re.search("[=‾]", line):
        return False
    if inked:
        return pattern in map(_pattern, inked)
    return 1 in (words, longest) and all(row.count("|") == bars for row in rows)


def _pattern(line: str) -> tuple[int, int, int]:
    """What the rows of one board have in common: bars, words, and the length of the longest."""
    words = re.findall(r"[^\s|,]+", line)
    lengths = (1 if as_mark(word) in WORDS else len(word) for word in words)
    return line.count("|"), len(words), max(lengths, default=0)


def _between_rules(lines: list[str], rules: set[str]) -> Iterator[list[str]]:
    bands: list[list[str]] = [[]]
    for line in lines:
        if line in rules:
            bands.append([])
        else:
            bands[-1].append(line)
    bands = [band for band in bands if any(line.strip() for line in band) or len(bands) == 1]
    inked = [[line for line in band if line.strip("| ")] for band in bands]
    if len(bands) >= 3 and all(len(band) <= 1 for band in inked):  # Tall cells.
        yield [(ink or [max(band, key=len)])[0] for ink, band in zip(inked, bands, strict=True)]
        return
    rows = "\n".join(line for band in bands for line in band).strip("\n").split("\n")
    if "" in rows and any(rows[1::2]):
        raise NotationError("an empty line parts the rows; give one board at a time")
    rows = [row for row in rows if row]
    yield rows
    if len(bands) == 2 and len(bands[0]) == 1 and not inked[0]:  # Markdown needs a header.
        yield rows[1:]


def _without_row_labels(rows: list[str]) -> Iterator[tuple[list[str], bool]]:
    """The rows, and whether they still start with something like labels."""
    matches = [match for row in rows if (match := _ROW_LABEL.match(row))]
    labels = "".join(match[1] for match in matches).upper()
    is_sequence = any(
        known.startswith(way) for known in _SEQUENCES for way in (labels, labels[::-1])
    )
    if len(matches) == len(rows) >= 3 and is_sequence:
        rests = [match.string[match.end() :] for match in matches]
        if all(re.match(r" ?\|", rest) for rest in rests):  # A frame starts here.
            yield [rest.lstrip() for rest in rests], False
        else:
            yield list(map(_unlabelled, matches)), False
        yield rows, True
    else:
        yield rows, False


def _unlabelled(label: re.Match[str]) -> str:
    """Spaces stand for the label, so that the cells stay under their columns' labels."""
    rest = label.string[label.end() :]
    return rest if label[0][-1] in ",;\t" else " " * label.end() + rest
