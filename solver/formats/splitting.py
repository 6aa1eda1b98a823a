"""Cutting the rows of a drawing into cells, in every way that they allow."""

import re
from collections.abc import Iterator

from c3.solver.formats.marks import EMPTIES, Grid, as_mark
from c3.solver.games.catalogue import MIN_SIDE

_DELIMITERS = "|\t,;"


def delimited(line: str) -> list[str]:
    """The fields of a single line, or none if nothing but spaces parts them."""
    delimiter = next((one for one in _DELIMITERS if line.count(one) > 1), None)
    if delimiter is None:
        return []
    if shows_empties([line]):  # So an empty field at either end is no cell.
        line = line.strip(delimiter + " ")
    return [field.strip("\"'") for field in line.split(delimiter)]


def shows_empties(rows: list[str]) -> bool:
    """Whether empty cells have a mark, so that a space is only a space."""
    text = re.sub(r"-(?=1\b)", "", "\n".join(rows))
    words = {*re.findall(r"[^\s|,;]+", text), *re.findall(r"[^\s\w]|_|0", text)}
    return bool(EMPTIES.intersection(map(as_mark, words)))


def splittings(rows: list[str], header: str) -> Iterator[Grid]:
    inked = [row for row in rows if row.strip(" ")]
    if inked and all(re.fullmatch(r" *\|[^|]{3,}\|\s*", row) for row in inked):
        inside = [row.strip()[1:-1] for row in inked]
        is_middle_column = all(len(row.strip()) <= 1 and row == row[::-1] for row in inside)
        if is_middle_column and not header:  # The bars may be those of a 3x3 board.
            yield [["", as_mark(row), ""] for row in inside]
            if len(inside) == 3 and len(inside[0]) == 3:
                return
        yield from _spaced(inside, "")
        return
    for delimiter in _DELIMITERS:
        if inked and all(delimiter in row for row in inked):
            yield from _without_edges([row.split(delimiter) for row in inked], delimiter)
            return
    yield from _spaced(rows, header)


def _marks(rows: list[list[str]]) -> Grid:
    return [[as_mark(cell.strip().strip("\"'")) for cell in row] for row in rows]


def _without_edges(fields: list[list[str]], delimiter: str) -> Iterator[Grid]:
    """Outside the first and last bar there are empty cells, or nothing."""
    grid = _marks(fields)
    left, right = (not any(row[side] for row in grid) for side in (0, -1))
    if shows_empties(list(map(" ".join, grid))):
        yield [row[left : len(row) - right] for row in grid if any(row)]
        return
    inner = min((len(cell) for row in fields for cell in row[1:-1]), default=0)
    if delimiter != "|":
        yield grid
        return
    # An empty cell at the edge takes room, but less than an indent.
    is_framed = left and inner > 0 and all(not row[0] for row in fields)
    if is_framed and len(grid[0]) - 1 - right >= MIN_SIDE:
        yield [row[1 : len(row) - right] for row in grid]
        return
    if left and right:
        yield [row[1:-1] for row in grid]
    if left:
        yield [row[1:] for row in grid]
    if right and not all(2 * len(row[-1]) > inner for row in fields):
        yield [row[:-1] for row in grid]
    yield grid


def _spaced(rows: list[str], header: str) -> Iterator[Grid]:
    words = [row.split() for row in rows if row.strip()]
    shown = shows_empties(rows)
    if words and all(len(row) > 1 for row in words) and (shown or len(words) == len(rows)):
        yield _marks(words)
    elif shown or (all(len(row) == 1 for row in words) and len(set(map(len, rows))) > 1):
        yield _marks([list("".join(row)) for row in words])
    if shown:
        return
    if " " in header.strip() and (aligned := _under_labels(rows, header)):
        yield aligned
    elif len(set(map(len, rows))) == 1:  # Spaces are cells, side by side or a space apart.
        yield _marks([list(row) for row in rows])
        for start in (0, 1):
            if not any(row[1 - start :: 2].strip() for row in rows):
                yield _marks([list(row[start::2]) for row in rows])


def _under_labels(rows: list[str], header: str) -> Grid:
    """Cells by the label that they end under, if each has one."""
    ends = [label.end() for label in re.finditer(r"\S+", header)]
    placed = [{word.end(): word[0] for word in re.finditer(r"\S+", row)} for row in rows]
    if not header.startswith(" ") or any(end not in ends for row in placed for end in row):
        return []
    return _marks([[row.get(end, "") for end in ends] for row in placed])
