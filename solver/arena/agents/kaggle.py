"""Agents that were written for somewhere else: Kaggle's ConnectX, or Harvard's CS50 AI course."""

import ast
import importlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from typing import Any

from c3.solver.arena.agents.base import CS50, KAGGLE, Kind
from c3.solver.games.board import Board
from c3.solver.games.position import Position

_OBSERVATION = re.compile(r"_?obs", re.IGNORECASE)
_CONFIGURATION = re.compile(r"_?(conf|cfg)", re.IGNORECASE)
_NO_CLOCK = re.compile(r"conf|cfg|depth|alpha|inarow|mark", re.IGNORECASE)


class Fields(dict[str, Any]):
    """Read by key or as attributes, as Kaggle's are. It can be copied and pickled."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        vars(self).update(fields)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = self[name] = value


class KaggleSolve:
    """A ConnectX agent, called as `solve` is."""

    def __init__(self, function: Callable[..., Any], path: str = "") -> None:
        self._function, self._path = function, path
        self._arguments = next((count for count in (2, 1) if _takes(function, count)), 0)
        self.overage_ms: float = 0

    def __call__(self, board: Board, player: str, time_ms: int) -> Any:
        position = board.position()
        game = position.game
        marks = {".": 0, game.tokens[0]: 1, game.tokens[1]: 2}
        observation = Fields(
            remainingOverageTime=self.overage_ms / 1000,
            step=position.ply,
            board=[marks[token] for token in str(position).replace("/", "")],
            mark=marks[player],
        )
        seconds = time_ms / 1000 if time_ms % 1000 else time_ms // 1000
        configuration = Fields(
            rows=game.rows,
            columns=game.cols,
            inarow=game.connect,
            actTimeout=seconds,
            timeout=seconds,
            agentTimeout=60,  # These three are Kaggle's defaults, and limit nothing here.
            runTimeout=1200,
            episodeSteps=1000,
            __raw_path__=self._path,
        )
        column = self._function(*(observation, configuration)[: self._arguments])
        return column.value if isinstance(column, IntEnum) else column  # Kaggle takes that too.


class CS50Solve:
    """A `minimax(board)` on rows of "X", "O" and None, called as `solve` is."""

    def __init__(self, minimax: Callable[..., Any]) -> None:
        self._minimax = minimax

    def __call__(self, board: Board, player: str, time_ms: int) -> Any:
        return self._minimax(cs50_rows(board.position()))


def as_solve(function: Callable[..., Any]) -> tuple[Callable[..., Any], Kind]:
    """A function of any kind, made to take the arguments of `solve`."""
    kind = kind_of(function, function, function if _name(function) == "minimax" else None)
    if kind == KAGGLE:
        return KaggleSolve(function), kind
    return CS50Solve(function) if kind == CS50 else function, kind


def cs50_rows(position: Position) -> list[list[str | None]]:
    return [[None if mark == "." else mark for mark in row] for row in position.cells()]


def kind_of(last: object, solve: object = None, minimax: object = None) -> Kind:
    """How to play a file, from its last callable and those that have these two names."""
    names = _parameters(last) if any(_takes(last, count) for count in range(3)) else None
    observes = bool(names and _OBSERVATION.match(names[0]))
    if _takes(solve, 3):  # Ours, unless it is plainly a helper that happens to have the name.
        is_helper = any(map(_NO_CLOCK.search, _parameters(solve)[2:3]))
        return KAGGLE if observes and is_helper else ""
    if observes:
        return KAGGLE
    if _takes(minimax, 1) and (last is minimax or not _is_named_an_agent(last)):
        return CS50
    if names is None or inspect.isclass(last) or inspect.isbuiltin(last):
        return ""
    wants_a_board = names[:1] == ["board"] and not _is_named_an_agent(last)
    wants_a_config = any(map(_CONFIGURATION.match, names))
    needs_glue = names[1:2] == ["player"] or (wants_a_board and not wants_a_config)
    return "" if needs_glue or _name(last) == "main" else KAGGLE


def _is_named_an_agent(function: object) -> bool:
    return "agent" in _name(function).lower()


def _name(function: object) -> str:
    return getattr(function, "__name__", "")


def import_ahead(source: bytes, name: str) -> None:
    """Load what the function of this name imports, off the clock.

    Kaggle's tutorials put the imports inside the agent, where its bank of time pays for them.
    """
    for function in ast.parse(source).body:
        if isinstance(function, ast.FunctionDef) and function.name == name:
            for statement in function.body:
                with suppress(Exception):  # It will fail again, in the agent's own traceback.
                    if isinstance(statement, ast.Import):
                        for alias in statement.names:
                            importlib.import_module(alias.name)
                    elif isinstance(statement, ast.ImportFrom) and statement.module:
                        importlib.import_module(statement.module)


def _takes(function: Any, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True


def _parameters(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters)
