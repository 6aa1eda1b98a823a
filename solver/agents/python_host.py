"""Run a Python file's `solve` as an outside agent. It starts once a game, so it imports little."""

import operator
import os
import sys
from collections.abc import Callable
from types import ModuleType, TracebackType
from typing import Any, TextIO

from c3.solver.agents.protocol import parse_turn
from c3.solver.errors import NotationError
from c3.solver.games.board import Board
from c3.solver.games.notation import format_move, parse_move
from c3.solver.games.position import Position

Solve = Callable[[Board, Any, int], Any]  # Takes the board, the player and the clock.


def serve(path: str) -> None:
    turns, answers = _take_standard_streams()
    solve = _load(path)
    print("ready", file=answers, flush=True)
    for turn in turns:
        position, time_ms = parse_turn(turn)
        move = ask(solve, position, time_ms)
        print("move", move, file=answers, flush=True)
        try:
            parse_move(move, position.game)
        except NotationError:
            return  # Or the referee would wait for a better answer.


def ask(solve: Solve, position: Position, time_ms: int) -> str:
    """The function's answer as text, which may be no move at all."""
    board = Board(position)
    player = board.first_player.other if position.ply & 1 else board.first_player
    return _spell(solve(board, player, time_ms))


def _take_standard_streams() -> tuple[TextIO, TextIO]:
    """Keep the protocol to ourselves: the agent reads nothing, and prints to standard error."""
    turns, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # Flushed at each newline, so nothing is lost or late in a crash.
    return turns, answers


def _load(path: str) -> Any:
    folder, name = os.path.split(path)
    sys.path.insert(0, folder)
    sys.argv[:] = [path]
    # Under its own name if that is free, so that processes which it spawns can import it.
    stem = name.rpartition(".")[0]
    module = ModuleType("__agent__" if stem in sys.stdlib_module_names | {"c3"} else stem)
    sys.modules[module.__name__] = module
    module.__file__ = path
    with open(path, "rb") as source:  # noqa: PTH123 (pathlib is slow to import)
        exec(compile(source.read(), path, "exec"), vars(module))
    if not callable(getattr(module, "solve", None)):
        sys.exit(f"{name} defines no solve(board, player, time_limit_ms)")
    return module.solve


def _spell(answer: Any) -> str:
    """A column, (row, col) or (score, row, col). Anything else goes as one word, to be refused."""
    try:
        if isinstance(answer, tuple | list) and len(answer) in (2, 3):
            return format_move((operator.index(answer[-2]), operator.index(answer[-1])))
        return format_move(operator.index(answer))
    except TypeError:
        return "".join(ascii(answer).split())[:80] or "?"


def _show_agents_frames(kind: type, error: BaseException, trace: TracebackType | None) -> None:
    import traceback  # Slow to load, and rarely needed.

    while trace and trace.tb_frame.f_globals["__name__"] in ("runpy", "__main__"):
        trace = trace.tb_next
    traceback.print_exception(kind, error, trace)


if __name__ == "__main__":
    sys.excepthook = _show_agents_frames
    serve(sys.argv[1])
