"""Finding the rows and columns that some cells make."""

from collections.abc import Iterable
from itertools import pairwise

from c3.solver.errors import NotationError, Setting
from c3.solver.formats.marks import BLANKS, Grid, is_number
from c3.solver.formats.request import Settings
from c3.solver.games.catalogue import MAX_SIDE, MIN_SIDE, RULE_SETS

Size = tuple[int, int]

SIDES = range(MIN_SIDE, MAX_SIDE + 1)
USUAL_SIZES = {v.usual_size for game in RULE_SETS.values() for v in game.variants.values()}
CELL_NUMBERS = {"0", "1", "2", "-1"}

_OUTCOMES = {
    "win",
    "loss",
    "draw",
    "positive",
    "negative",
    "true",
    "false",
}  # End a data set's row.


def size_of(grid: Grid) -> Size:
    return len(grid), len(grid[0]) if grid else 0


def is_board(grid: Grid) -> bool:
    return len(set(map(len, grid))) == 1 and all(side in SIDES for side in size_of(grid))


def require_board(grid: Grid) -> None:
    if len(set(map(len, grid))) > 1:
        lengths = ", ".join(str(len(row)) for row in grid[:9])
        raise NotationError(f"the rows of a grid must be equally long, but these have {lengths}")
    if not is_board(grid):
        size = "{}x{}".format(*size_of(grid))
        raise NotationError(f"a board has {MIN_SIDE} to {MAX_SIDE} rows and columns, not {size}")


def fits(size: Size, settings: Settings) -> bool:
    return settings.rows in (None, size[0]) and settings.cols in (None, size[1])


def ambiguous(sizes: Iterable[Size]) -> NotationError:
    rows, cols = zip(*(listed := sorted(set(sizes))), strict=True)
    names = [name for name, sides in (("rows", rows), ("cols", cols)) if len(set(sides)) > 1]
    which = " or ".join("{}x{}".format(*size) for size in listed)
    if not names:
        return NotationError("it is unclear where the columns are; put a dot in each empty cell")
    return NotationError(f"the board may be {which}, so it needs ", Setting(names[0]))


def sizes_for(count: int, settings: Settings) -> list[Size]:
    """The boards of so many cells. Unless a side is given, a usual or square one hides the rest."""
    sizes = [(r, c) for r in SIDES for c in SIDES if r * c == count and fits((r, c), settings)]
    return [size for size in sizes if size in USUAL_SIZES or size[0] == size[1]] or sizes


def holds_cells(numbers: list[str], settings: Settings) -> bool:
    """Whether a list of numbers is a board's cells, rather than moves."""
    if not set(numbers) <= CELL_NUMBERS:
        return settings.takes_cells and len(numbers) == 9 and is_numbered([numbers])
    sizes = sizes_for(len(numbers), settings)
    if "-1" in numbers or settings.takes_cells or (settings.rows and settings.cols):
        return bool(sizes)
    if settings.connect == 4:  # Here fewer numbers than cells are moves.
        return (6, 7) in sizes
    return bool(sizes) and (len(numbers) > 9 or not (settings.rows or settings.cols))


def may_be_columns(numbers: list[str], settings: Settings) -> bool:
    """Whether numbers that are a board's cells could also be the moves that fill it."""
    narrow = any(cols == 3 for _, cols in sizes_for(len(numbers), settings))
    return narrow and not settings.takes_cells and "-1" not in numbers


def folded(marks: list[str], settings: Settings) -> Grid:
    """A flat list of cells as rows."""
    if marks and marks[-1] in _OUTCOMES and marks.count(marks[-1]) == 1:
        marks = marks[:-1]
    sizes = sizes_for(len(marks), settings)
    if len(sizes) > 1:
        raise ambiguous(sizes)
    if not sizes:
        given = " of the given size" * bool(settings.rows or settings.cols)
        raise NotationError(f"{len(marks)} cells make no board{given}")
    [(rows, cols)] = sizes
    by_rows = [marks[start : start + cols] for start in range(0, len(marks), cols)]
    if (rows, cols) != (6, 7):
        return by_rows
    by_columns = [marks[rows - 1 - row :: rows] for row in range(rows)]
    if "B" in marks and set(marks) <= set("XOB"):  # The marks of the UCI set, which goes by column.
        resting = [grid for grid in (by_columns, by_rows) if rests(grid, {"B"})]
        if len(resting) == 2 and by_rows != by_columns:
            raise NotationError("these cells may go by row or by column; give them as rows")
        return resting[0] if resting else by_columns
    empty = {*BLANKS, "0"}
    if rests(by_columns, empty) and not rests(by_rows, empty):
        raise NotationError("these cells seem to go by column; give them by row, from the top")
    return by_rows


def rests(grid: Grid, empty: set[str]) -> bool:
    """Whether no token is above an empty cell."""
    return not any(
        upper not in empty and lower in empty
        for row, below in pairwise(grid)
        for upper, lower in zip(row, below, strict=True)
    )


def is_numbered(grid: Grid) -> bool:
    """Whether each empty cell shows its own number: from 0, from 1, or as on a keypad."""
    marks = [mark for row in grid for mark in row]
    numbers = {at: int(mark) for at, mark in enumerate(marks) if is_number(mark)}
    if not numbers or BLANKS.intersection(marks):
        return False
    orders = [range(len(marks)), range(1, len(marks) + 1)]
    keypad = [[7, 8, 9, 4, 5, 6, 1, 2, 3]] * (len(marks) == 9)
    return any(all(order[at] == n for at, n in numbers.items()) for order in (*orders, *keypad))


def unnumbered(grid: Grid) -> Grid:
    if not is_numbered(grid):
        return grid
    return [["" if is_number(mark) else mark for mark in row] for row in grid]
