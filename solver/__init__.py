"""The public library of c3; `docs/library.md` describes it. Every other name is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from c3.solver.errors import (
        C3Error,
        IllegalMoveError,
        IllegalPositionError,
        InputError,
        NotationError,
        TableError,
    )
    from c3.solver.evaluation.evaluator import Evaluation, Evaluator, evaluate
    from c3.solver.games.board import Board, Cell, ConnectPlayer, Player
    from c3.solver.games.game import Game, new_game
    from c3.solver.games.notation import parse
    from c3.solver.games.position import Position, Value
    from c3.solver.tables.build import build_table
    from c3.solver.tables.bulk import lookup_many
    from c3.solver.tables.stats import Stats
    from c3.solver.tables.verify import verify_table

__all__ = [
    "Board",
    "C3Error",
    "Cell",
    "ConnectPlayer",
    "Evaluation",
    "Evaluator",
    "Game",
    "IllegalMoveError",
    "IllegalPositionError",
    "InputError",
    "NotationError",
    "Player",
    "Position",
    "Stats",
    "TableError",
    "Value",
    "build_table",
    "evaluate",
    "lookup_many",
    "new_game",
    "parse",
    "verify_table",
]

# Searched in order on first use, lightest first: an agent that wants `Player` must not wait for
# NumPy.
_HOMES = (
    "errors",
    "games.game",
    "games.position",
    "games.board",
    "games.notation",
    "evaluation.evaluator",
    "tables.stats",
    "tables.bulk",
    "tables.build",
    "tables.verify",
)


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if value := getattr(import_module(f"{__name__}.{home}"), name, None):
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
