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
    from c3.solver.games.position import Position, Value
    from c3.solver.games.reading.reader import parse
    from c3.solver.matches.match import play_match
    from c3.solver.matches.one_move import choose_move
    from c3.solver.matches.record_files import read_records
    from c3.solver.matches.records import Record
    from c3.solver.matches.review import review
    from c3.solver.tables.build import build_table
    from c3.solver.tables.bulk import lookup_many
    from c3.solver.tables.stats import Stats
    from c3.solver.tables.verify import verify_table
    from c3.solver.tournaments.tournament import run_tournament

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
    "Record",
    "Stats",
    "TableError",
    "Value",
    "build_table",
    "choose_move",
    "evaluate",
    "lookup_many",
    "new_game",
    "parse",
    "play_match",
    "read_records",
    "review",
    "run_tournament",
    "verify_table",
]

# Each is imported on first use: an agent that wants `Player` must not wait for NumPy.
_HOMES = {
    "errors": (
        "C3Error",
        "IllegalMoveError",
        "IllegalPositionError",
        "InputError",
        "NotationError",
        "TableError",
    ),
    "evaluation.evaluator": ("Evaluation", "Evaluator", "evaluate"),
    "games.board": ("Board", "Cell", "ConnectPlayer", "Player"),
    "games.game": ("Game", "new_game"),
    "games.reading.reader": ("parse",),
    "games.position": ("Position", "Value"),
    "matches.match": ("play_match",),
    "matches.one_move": ("choose_move",),
    "matches.record_files": ("read_records",),
    "matches.records": ("Record",),
    "matches.review": ("review",),
    "tables.build": ("build_table",),
    "tables.bulk": ("lookup_many",),
    "tables.stats": ("Stats",),
    "tables.verify": ("verify_table",),
    "tournaments.tournament": ("run_tournament",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """For a notebook's completion."""
    return __all__
