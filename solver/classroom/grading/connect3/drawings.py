"""Find the boards in a program's output."""

import re
from itertools import groupby

_COLOUR = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|c)")
_ROW = re.compile(r"\s*\d?\s*\|([O# ._|]+)\|\s*\d?\s*")
_NUMBERS = re.compile(r"\s*[01]( *\d)+\s*")
_RULE = re.compile(r"\s*[-+=]{3,}\s*")


def without_colour(output: str) -> str:
    return _COLOUR.sub("", output)


def grids_in(output: str) -> list[str]:
    """Each board that is drawn, in order, in c3's notation."""
    grids, above = [], ""
    for is_row, run in groupby(output.splitlines(), lambda line: bool(_ROW.fullmatch(line))):
        lines = list(run)
        if is_row:
            rows = [_cells(line, above) for line in lines]
            if len(rows) > 1 and len(set(map(len, rows))) == 1:
                grids.append(re.sub("[ _]", ".", "/".join(rows)))
        above = lines[-1]
    return grids


def _cells(line: str, above: str) -> str:
    """The starter draws `|O #|`. Some put a bar, or a space, between the cells."""
    inside = line[line.index("|") + 1 : line.rindex("|")]
    if "|" in inside:
        return "".join(cell.strip() or " " for cell in inside.split("|"))
    places = [at for at, mark in enumerate(above) if mark.isdigit()]
    if _NUMBERS.fullmatch(above) and " " in above.strip() and len(inside) >= 2 * len(places) - 1:
        return "".join(line[at : at + 1] for at in places)
    return inside


def size_of(grid: str) -> tuple[int, int]:
    rows = grid.split("/")
    return len(rows), len(rows[0])


def first_column_number(output: str) -> int | None:
    """0 or 1, as the columns are numbered over the last board."""
    numbered = [line.strip() for line in output.splitlines() if _NUMBERS.fullmatch(line)]
    return next((int(line[0]) for line in reversed(numbered) if len(line) > 2), None)


def words_in(output: str) -> list[str]:
    """The lines that are no part of a board."""
    lines = (line.strip() for line in output.splitlines())
    parts = _ROW, _NUMBERS, _RULE
    return [line for line in lines if line and not any(part.fullmatch(line) for part in parts)]
