"""The boards of a CSV table: in one column, or with a column for each cell."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

from c3.solver.errors import InputError, NotationError, Setting
from c3.solver.formats import captions, keys
from c3.solver.formats.cells import content_of
from c3.solver.formats.grids import CONNECT_4_SIZE
from c3.solver.formats.marks import as_mark
from c3.solver.formats.printed import cleaned
from c3.solver.formats.request import Cells, Content, Facts, Settings
from c3.solver.games.catalogue import CONNECT, MIN_SIDE
from c3.solver.system.sheets import OPEN_QUOTE, rows_in, separator_of

_EXPORT_COLUMNS = {"position", "tomove", "score", "plies", "best"}
_NAMED_CELLS = [  # In the UCI data sets, by row from the top.
    [[row + col for col in "lmr"] for row in "tmb"],
    [[f"{r}{c}square" for c in ("left", "middle", "right")] for r in ("top", "middle", "bottom")],
    [[col + row for col in "abcdefg"] for row in "654321"],
]


def separator_of_header(line: str, settings: Settings) -> str | None:
    if line.lstrip().startswith(("{", "[")):
        return None
    return separator_of(line, partial(_board_columns, column=settings.column))


def _board_columns(header: list[str], column: str | None) -> list[list[str]]:
    """The names of the columns that hold a board: one, or a flat list or a grid of its cells."""
    names = [keys.plain_key(cell) for cell in header]
    for name in ("position", "board") if column is None else [keys.plain_key(column)]:
        if name in names:
            return [[name]]
    if column is not None:
        return []
    for grid in _NAMED_CELLS:
        if all(name in names for row in grid for name in row):
            return grid
    groups: dict[str, dict[tuple[int, ...], str]] = {}  # Names that differ only in their numbers.
    for cell, name in zip(header, names, strict=True):
        numbers = tuple(map(int, re.findall("[0-9]{1,3}", cell)))
        groups.setdefault(re.sub("[0-9]+", "0", cell.lower()), {})[numbers] = name
    for pattern, group in groups.items():
        axes = [sorted(set(axis)) for axis in zip(*group, strict=False)]
        is_whole = sorted(group) == list(product(*axes)) and len(group) >= MIN_SIDE**2
        if not is_whole or any(axis != list(range(axis[0], axis[-1] + 1)) for axis in axes):
            continue
        if len(axes) == 2 and re.search("r(ow)?_?0_?c|^(cell|pos|square)", pattern):
            return [[group[row, col] for col in axes[1]] for row in axes[0]]
        has_name = pattern != "0" or len(group) == CONNECT_4_SIZE[0] * CONNECT_4_SIZE[1]
        if len(axes) == 1 and axes[0][0] <= 1 and has_name and not re.search("move|ply", pattern):
            return [[group[number,] for number in axes[0]]]
    return []


def boards_in_table(
    lines: Iterable[str], separator: str, header_line: int, settings: Settings
) -> Iterator[tuple[int, object]]:
    """The other columns of a row, and a title above the header, may tell of the game."""
    lines, said = iter(lines), Facts()
    for _ in range(header_line - 1):
        said = said.merged(captions.in_title(next(lines).strip().strip(separator + '" ')))
    rows = rows_in(lines, separator, trim=False)  # A board may start with spaces.
    header = next(rows).cells
    names, wanted = list(map(keys.plain_key, header)), _board_columns(header, settings.column)
    if twice := [name for row in wanted for name in row if names.count(name) > 1]:
        raise NotationError(f"two columns are named {twice[0]}")
    is_bare_export = set(names) >= _EXPORT_COLUMNS and not ("game" in names or said.stated())

    def content_in(fields: list[str]) -> Content:
        fields = [separator.join(fields)] if len(names) == 1 else fields
        if "".join(fields[len(names) :]).strip():
            raise NotationError("the row has more fields than the header; quote its commas")
        row = dict(zip(names, fields, strict=False))
        is_one_column = len(wanted[0]) == 1
        for name in (name for cells in wanted for name in cells):
            if name not in row or (is_one_column and not row[name].strip()):
                raise NotationError(f"the row has no {name}")
        facts = _game_of_export(row, settings) if is_bare_export else said
        board = [[row.pop(name) for name in cells] for cells in wanted]
        others = {
            title: row[name] for title, name in zip(header, names, strict=True) if name in row
        }
        facts = facts.merged(keys.in_keys(others, is_table_row=True))
        if is_one_column:
            return content_of(board[0][0]).with_facts(facts)
        grid = [[as_mark(cleaned(cell).strip(" \"'")) for cell in cells] for cells in board]
        return Content([Cells(grid)], facts=facts)

    for row in rows:
        is_filler = re.fullmatch(r"[\s|:-]*|```", "".join(row.cells)) and len(wanted[0]) == 1
        if not row.open_quote and (is_filler or list(map(keys.plain_key, row.cells)) == names):
            continue
        try:
            board: object = NotationError(OPEN_QUOTE) if row.open_quote else content_in(row.cells)
        except InputError as error:
            board = error
        yield header_line + row.line - 1, board


def _game_of_export(row: dict[str, str], settings: Settings) -> Facts:
    """An export without the column `game` is of the game that the settings would export."""
    if settings.game not in (None, CONNECT.name):
        return Facts()
    grid, rest = row["position"].strip().split("/"), row.get("tomove", "") + row.get("best", "")
    has_size = (len(grid), len(grid[0])) == (settings.rows or MIN_SIDE, settings.cols or MIN_SIDE)
    if not re.search("[XW,]", row["position"] + rest) and (settings.connect or has_size):
        return Facts(CONNECT.name, connect=settings.connect or CONNECT.usual_connect)
    cause = "this export has no column `game`, so give its "
    raise NotationError(cause, Setting("game"), " and ", Setting("connect"))
