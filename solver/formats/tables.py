"""The boards of a CSV table: in one column, or with a column for each cell."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from c3.solver.errors import InputError, NotationError, Setting
from c3.solver.formats import captions, keys
from c3.solver.formats.cells import content_of
from c3.solver.formats.marks import as_mark
from c3.solver.formats.printed import cleaned
from c3.solver.formats.request import Cells, Content, Facts, Settings
from c3.solver.games.catalogue import CONNECT, MIN_SIDE
from c3.solver.system.sheets import OPEN_QUOTE, rows_in, separator_of

_EXPORT_COLUMNS = {"position", "tomove", "score", "plies", "best"}
# With 0 for each number. Bare numbers name only the 42 cells of 6x7: fewer may be a board or moves.
_CELL_NAME = "(c|cell|pos|position|p|s|sq|square|spot|field|board|b|x|v)?0|r(ow)?0c(ol)?0"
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
    groups: dict[str, list[str]] = {}  # Names that differ only in their numbers, in their order.
    for name in sorted(names, key=lambda name: (len(name), name)):
        groups.setdefault(re.sub("[0-9]+", "0", name), []).append(name)
    grids = [grid for grid in _NAMED_CELLS if set(chain(*grid)) <= set(names)]
    for kind, group in groups.items():
        if re.fullmatch(_CELL_NAME, kind) and len(group) >= (42 if kind == "0" else MIN_SIDE**2):
            grids.append([group])
    return grids[0] if grids and column is None else []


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
    if twice := [name for name in chain(*wanted) if names.count(name) > 1]:
        raise NotationError(f"two columns are named {twice[0]}")
    is_one_column = len(wanted[0]) == 1
    is_bare_export = set(names) >= _EXPORT_COLUMNS and not ("game" in names or said.stated())

    def content_in(fields: list[str]) -> Content:
        fields = [separator.join(fields)] if len(names) == 1 else fields
        if "".join(fields[len(names) :]).strip():
            raise NotationError("the row has more fields than the header; quote its commas")
        row = dict(zip(names, fields, strict=False))
        for name in chain(*wanted):
            if name not in row or (is_one_column and not row[name].strip()):
                raise NotationError(f"the row has no {name}")
        facts = _game_of_export(row, settings) if is_bare_export else said
        board = [[row.pop(name) for name in cells] for cells in wanted]
        facts = facts.merged(keys.in_keys(row, is_table_row=True))
        if is_one_column:
            return content_of(board[0][0]).with_facts(facts)
        grid = [[as_mark(cleaned(cell).strip(" \"'")) for cell in cells] for cells in board]
        return Content([Cells(grid)], facts=facts)

    filler = r"```|[\s:-]*" if is_one_column or separator == "|" else "```"  # Markdown's.
    for row in rows:
        is_filler = re.fullmatch(filler, "".join(row.cells))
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
