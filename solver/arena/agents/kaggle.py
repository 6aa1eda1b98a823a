"""An agent of Kaggle's ConnectX: a function of an observation and a configuration."""

import ast
import importlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from c3.solver.games.board import Board

_OBSERVATION = re.compile(r"_?obs", re.IGNORECASE)
_NO_CLOCK = re.compile(r"conf|cfg|depth|alpha|inarow|mark", re.IGNORECASE)


class Fields(dict[str, Any]):
    """Read by key or as attributes, as Kaggle's are."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.__dict__ = self


class KaggleSolve:
    """A ConnectX agent, called as `solve` is."""

    def __init__(self, function: Callable[..., Any], path: str = "") -> None:
        self._function, self._path = function, path
        self._arguments = 2 if _takes(function, 2) else 1

    def __call__(self, board: Board, player: str, time_ms: int) -> Any:
        position = board.position()
        game = position.game
        marks = {".": 0, game.tokens[0]: 1, game.tokens[1]: 2}
        observation = Fields(
            remainingOverageTime=0,  # Kaggle's bank of extra time. Our clock has none.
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
        return self._function(*(observation, configuration)[: self._arguments])


def is_kaggle_agent(function: object, solve: object = None) -> bool:
    """Whether to play this function in Kaggle's way, though its file may have a `solve` too."""
    if not (_takes(function, 2) or _takes(function, 1)):
        return False
    names = _parameters(function)
    observes = bool(names and _OBSERVATION.match(names[0]))
    if _takes(solve, 3):  # Ours, unless it is plainly a helper that happens to have the name.
        return observes and any(map(_NO_CLOCK.search, _parameters(solve)[2:3]))
    is_plain = not (inspect.isclass(function) or inspect.isbuiltin(function))
    return observes or (is_plain and names[:1] != ["board"])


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
