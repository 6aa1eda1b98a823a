"""The one reader of positions. It loads the general steps only for other notations than c3's."""

import operator
import re
import warnings
from typing import Any, SupportsIndex

from c3.solver.errors import InputError, NotationError, Notice, Retry, Setting
from c3.solver.formats import own
from c3.solver.formats.doubts import CONNECT_4, likelier
from c3.solver.formats.request import Reading, Settings
from c3.solver.games import notation
from c3.solver.games.board import Board
from c3.solver.games.catalogue import RULE_SETS, rules_named
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.system.arguments import refusal

PositionSpec = Position | Board | str | Any  # Or whatever else `parse` reads, such as an array.


def parse(
    board: object,
    game: str | Game | None = None,
    *,
    rows: SupportsIndex | None = None,
    cols: SupportsIndex | None = None,
    connect: SupportsIndex | None = None,
    one_based: bool = False,
    first: str | SupportsIndex | None = None,
) -> Position:
    """The position that text, a list of moves, nested lists or an array spells.

    Where another reading is likelier, a UserWarning says so.
    """
    rows, cols, connect = (n if n is None else operator.index(n) for n in (rows, cols, connect))
    name, layout = (game.name, game) if isinstance(game, Game) else (game, None)
    token = None if first is None else str(first)
    settings = Settings(name, rows, cols, connect, one_based, token, layout)
    reading = read(board, settings)
    for warning in reading.warnings:
        warnings.warn(str(warning), stacklevel=2)
    return reading.position


def read(board: object, settings: Settings) -> Reading:
    """The position that a board spells, which a game can reach, and how it was understood.

    A refusal names the settings that lift it, each of which has been tried.
    """
    settings = _tidied(settings)
    if isinstance(board, str) and re.fullmatch(r"[a-z]+[3-7]?:[.WXO#/]+", board):
        position = notation.parse(board, settings.game, connect=settings.connect)
        return Reading(position, position.game.tokens, settings)
    try:
        return _attempt(board, settings)
    except InputError as error:
        from c3.solver.formats.remedies import with_remedies

        raise with_remedies(error, board, settings, _attempt) from None


def reads(board: object, settings: Settings) -> bool:
    try:
        _attempt(board, _tidied(settings))
    except InputError:
        return False
    return True


def _reads_with(board: object, settings: Settings, changes: Retry) -> bool:
    return reads(board, settings._replace(**changes.settings))  # type: ignore[arg-type]


def other_readings(board: object, reading: Reading) -> list[Retry]:
    """The settings under which the same board is another legal position."""
    game, settings, others = reading.position.game, reading.settings, []
    if not reading.from_moves and settings.game is None:
        others = [Retry(game=name) for name in RULE_SETS if name != game.name]
    elif (
        reading.from_moves
        and game.rule_set.moves_are_columns
        and reading.position.ply
        and not reading.one_based
    ):
        longer = {"connect": 4} if game[:2] == CONNECT_4[:2] and game != CONNECT_4 else {}
        others = [Retry(**longer, one_based=True)]
    return [changes for changes in others if _reads_with(board, settings, changes)]


def _tidied(settings: Settings) -> Settings:
    if settings.game is not None:
        rule_set, connect = rules_named(settings.game, settings.connect)
        settings = settings._replace(game=rule_set.name, connect=connect)
    if layout := settings.layout:
        fixed = layout.name, layout.rows, layout.cols, layout.connect
        given = (mine or its for mine, its in zip(settings[:4], fixed, strict=True))
        settings = Settings._make((*given, *settings[4:]))
    return settings


def _attempt(board: object, settings: Settings) -> Reading:
    reading = _read_own(board, settings) if isinstance(board, str) else None
    if reading is None:
        from c3.solver.formats.general import read_any

        reading = read_any(board, settings, _attempt)
    if settings.layout and reading.position.game != settings.layout:
        raise NotationError("the position's size or walls differ from ", Setting("layout"))
    for claim, changes in likelier(board, reading):
        if _reads_with(board, settings, changes):
            return reading._replace(warnings=(Notice(f"{claim}; if so, add ", changes),))
    return reading


def _read_own(text: str, settings: Settings) -> Reading | None:
    if len(text) > notation.MAX_POSITION_LENGTH:
        return None
    if own.is_grid(text):
        return own.read_grid(text, settings)
    if notation.is_move_list(text):
        try:
            return own.read_columns(text, settings)
        except InputError:  # Digits that are no game of columns may yet be cells, or have a score.
            digits = [character for character in text if character.isdigit()]
            if not (
                settings.takes_cells or " " in text or (len(digits) >= 9 and max(digits) < "3")
            ):
                raise
    return None


def as_position(position: PositionSpec, game: str | None = None, **settings: Any) -> Position:
    if isinstance(position, Position):
        return position
    if isinstance(position, Board):
        return position.position()
    if position is None:  # Which `parse` would take for the empty board.
        raise refusal("position", "a Position, a Board, or what `parse` reads", position)
    return parse(position, game, **settings)
