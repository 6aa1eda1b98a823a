"""Any board, in steps: unwrap it, find its cells, find their shape, then name the players."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from c3.solver.errors import IllegalPositionError, InputError, NotationError
from c3.solver.formats import moves, own, players, shapes
from c3.solver.formats.cells import Cells, find_cells
from c3.solver.formats.grids import read_grid
from c3.solver.formats.marks import as_mark, is_number, kind_of
from c3.solver.formats.request import Reading, Settings
from c3.solver.formats.wrappers import Facts, unwrap
from c3.solver.games import notation
from c3.solver.games.board import Board
from c3.solver.games.catalogue import TICTACTOE
from c3.solver.games.position import Position

PONS_LINE = re.compile(r"([1-7]*) +(-?[0-9]{1,2})")  # Columns, and a score that is not ours.
_PAIRS = re.compile(r"\d, ?\d([;\s]+\d, ?\d|, \d,\d)*|\d \d([,;] ?\d \d)*")


def read_any(
    board: object, settings: Settings, read_inner: Callable[[object, Settings], Reading]
) -> Reading:
    """`read_inner` reads what a wrapper holds, which may be c3's own notation."""
    if isinstance(board, Board):
        board = board.position()
    if isinstance(board, Position):
        facts = Facts(game=board.game.name, connect=board.game.connect)
        return read_inner(str(board), facts.added_to(settings))
    if isinstance(board, str) and _is_pons_line(board, settings):
        return own.read_columns(board.rpartition(" ")[0], settings)
    if wrapped := unwrap(board):
        inner, facts = wrapped
        return _heeding(facts, settings, lambda settings: read_inner(inner, settings))
    if isinstance(board, str) and notation.is_move_list(board):
        return _read_digits(board, settings)
    cells = find_cells(board, settings)
    return _heeding(cells.facts, settings, lambda settings: _read_cells(cells, settings))


def tokens_in(board: object, settings: Settings) -> list[str]:
    """The players' marks on a board, as far as they can be told."""
    with suppress(InputError):
        inner = wrapped[0] if (wrapped := unwrap(board)) else board
        rows = find_cells(inner, settings).rows
        return players.tokens_among([mark for row in shapes.unnumbered(rows) for mark in row])
    return []


def _is_pons_line(text: str, settings: Settings) -> bool:
    return settings.connect == 4 and settings.one_based and PONS_LINE.fullmatch(text) is not None


def _heeding(facts: Facts, settings: Settings, read: Callable[[Settings], Reading]) -> Reading:
    """Read under what the board says of itself, which may include whose turn it is."""
    settings = facts.added_to(settings)
    if facts.mover is None or settings.first is not None:
        return read(settings)
    mover = kind_of(as_mark(facts.mover))

    def ways() -> Iterator[Settings]:
        yield settings
        if settings.names_no_game and mover == TICTACTOE.tokens[0]:
            yield settings._replace(game=TICTACTOE.name)
        yield settings._replace(first=facts.mover)

    for way in ways():
        with suppress(InputError):
            reading = read(way)
            if kind_of(reading.to_move(reading.position) or mover) == mover:
                return read(way._replace(first=reading.tokens[0]))  # Settled, so not in doubt.
    reading = read(settings)
    if mover in map(kind_of, reading.tokens):
        raise IllegalPositionError(f"it says that {facts.mover} is to move, but the counts do not")
    return reading


def _read_digits(text: str, settings: Settings) -> Reading:
    """Digits are columns, unless they cannot be."""
    text = notation.bare(text)
    if settings.takes_cells and _PAIRS.fullmatch(text):
        numbers = list(map(int, re.findall("[0-9]", text)))
        return moves.read_places(list(zip(numbers[::2], numbers[1::2], strict=True)), settings)
    marks = re.findall("[0-9]", text)
    if shapes.holds_cells(marks, settings) and not shapes.may_be_columns(marks, settings):
        return read_grid(shapes.folded(marks, settings), settings)
    return own.read_columns(text, settings)


def _read_cells(cells: Cells, settings: Settings) -> Reading:
    rows = cells.rows
    marks = [mark for row in rows for mark in row]
    all_numbers = all(map(is_number, marks))
    if all_numbers and not cells.is_flat and {len(row) for row in rows} == {2}:
        return moves.read_places([(int(row), int(col)) for row, col in rows], settings)
    if not cells.is_flat:
        return read_grid(rows, settings, by_counts=cells.from_planes)
    if all_numbers and not shapes.holds_cells(marks, settings):
        return moves.read_numbers(list(map(int, marks)), settings)
    if all_numbers and shapes.may_be_columns(marks, settings) and not settings.names_no_game:
        return _cells_or_columns(marks, settings)
    return read_grid(shapes.folded(marks, settings), settings)


def _cells_or_columns(marks: list[str], settings: Settings) -> Reading:
    """On three columns, the moves of a full game look just like cells."""
    try:
        as_moves = moves.read_numbers(list(map(int, marks)), settings)
    except InputError:
        return read_grid(shapes.folded(marks, settings), settings)
    try:
        read_grid(shapes.folded(marks, settings), settings)
    except InputError:
        return as_moves
    raise NotationError(
        "these numbers may be cells or columns; "
        f"give cells as a list of rows, or columns as {''.join(marks)}"
    )
