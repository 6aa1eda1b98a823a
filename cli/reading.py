"""A position given on the command line."""

import sys
from typing import Any

from c3.cli.options import BoardFlags
from c3.solver.errors import InputError, Retry
from c3.solver.formats.grids import CONNECT_4_SIZE
from c3.solver.formats.reader import read, try_reading
from c3.solver.formats.request import Reading
from c3.solver.games.catalogue import TICTACTOE, WALLS
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.system.items import whole_text


def given_text(argument: str) -> str:
    """The argument, or for "-" all of standard input."""
    if argument != "-":
        return argument
    text = whole_text(sys.stdin.fileno(), MAX_ITEM_LENGTH).strip("\n")
    if not text.strip():
        raise InputError("standard input holds no position")
    return text


def read_start(
    text: str | None,
    flags: BoardFlags,
    first: str | None,
    one_based: bool,
    by_columns: bool = False,
) -> Reading | None:
    from c3.solver.arena.conditions import playable_start, refuse_notation  # Not for a query.

    if text is None:
        refuse_notation(first, one_based)
        if by_columns:
            raise InputError("--by-columns says how to read --start, which is not given")
        return None
    reading = read(given_text(text), flags.settings(first, one_based, by_columns))
    playable_start(reading.position, None if flags.layout is None else flags.setup())
    return reading


def other_readings(board: object, reading: Reading) -> list[Retry]:
    """The settings for other games that c3's own notation may stand for, where it has a default."""
    game, settings = reading.position.game, reading.settings
    others: list[dict[str, Any]] = []
    if reading.history is None and settings.names_no_game and not game.walls:
        if not reading.position.ply and max(game[:2]) <= WALLS.max_side:
            others = [{"game": one.name} for one in (TICTACTOE, WALLS) if one is not game.rule_set]
        elif game.rule_set is WALLS:
            others = [{"game": TICTACTOE.name, "connect": 4}]
    elif reading.history and game.rule_set.moves_are_columns and not reading.one_based:
        is_four = game[:2] == CONNECT_4_SIZE and settings.connect is None
        others = [{"connect": 4, "one_based": True} if is_four else {"one_based": True}]
    tried = [(one, try_reading(board, settings.changed(one))) for one in others]
    return [Retry(**one) for one, other in tried if other and other.position != reading.position]
