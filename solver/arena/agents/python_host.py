"""Run a Python file as an outside agent. It starts once a game, so it imports little."""

import os
import sys
from collections.abc import Callable
from types import ModuleType, TracebackType
from typing import Any

from c3.solver.arena.agents.answers import Answer, as_answer
from c3.solver.arena.agents.protocol import ASIDE, KAGGLE, parse_turn
from c3.solver.games.board import Board
from c3.solver.games.position import Position
from c3.solver.system.hosting import explain_closed_imports, take_standard_streams

RESTART = "restart"  # As an argument, it allows this as a message: load the agent anew.
_RESTART_STATUS = 113

Solve = Callable[[Board, Any, int], Any]  # Takes the board, the player and the clock.


def serve(path: str, restartable: bool) -> None:
    turns, answers = take_standard_streams()

    def say(message: str, aside: str) -> None:
        answers.write(f"{message} {ASIDE}{aside}\n".encode())
        answers.flush()

    if restartable:
        _fork_for_each_game()
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
        source = file.read()
    solve, kind = _find_agent(_load(source, path), source, path)
    say("ready", kind)
    for turn in turns:
        if turn.strip() == RESTART.encode():
            _end_game()
        answer = ask(solve, *parse_turn(turn.decode()))
        say(f"move {answer.move}", answer.returned)


def _fork_for_each_game() -> None:
    """Returns once in each child. The agent is not loaded yet, so every game finds it fresh."""
    while child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0:
            os.kill(os.getpid(), -status)
        if status != _RESTART_STATUS:
            os._exit(status)


def _end_game() -> None:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        os._exit(_RESTART_STATUS)
    os._exit(0)  # It has processes of its own, which only the referee can clear away.


def ask(solve: Solve, position: Position, time_ms: int) -> Answer:
    board = Board(position)
    player = board.first_player.other if position.ply & 1 else board.first_player
    return as_answer(solve(board, player, time_ms))


def _load(source: bytes, path: str) -> dict[str, Any]:
    folder, name = os.path.split(path)
    sys.path.insert(0, folder)
    sys.argv[:] = [path]
    # Under its own name if that is free, so that processes which it spawns can import it.
    stem = name.rpartition(".")[0]
    module = ModuleType("__agent__" if stem in sys.stdlib_module_names | {"c3"} else stem)
    sys.modules[module.__name__] = module
    module.__file__ = path
    exec(compile(source, path, "exec"), vars(module))
    return vars(module)


def _find_agent(names: dict[str, Any], source: bytes, path: str) -> tuple[Solve, str]:
    """The agent and its kind: `solve`, or else the last callable in the file, as on Kaggle."""
    solve = names.get("solve")
    last = next(filter(callable, reversed(names.values())), None)
    if callable(solve) and b"obs" not in source.lower():  # The usual file needs no closer look.
        return solve, ""
    from c3.solver.arena.agents import kaggle  # Slow to load.

    if last and kaggle.is_kaggle_agent(last, solve):
        kaggle.import_ahead(source, getattr(last, "__name__", ""))
        return kaggle.KaggleSolve(last, path), KAGGLE
    if not callable(solve):
        sys.exit(
            f"{os.path.split(path)[1]} defines no solve(board, player, time_limit_ms), and does "
            "not end with a Kaggle ConnectX agent(observation, configuration)"
        )
    return solve, ""


def agents_frames(trace: TracebackType | None) -> TracebackType | None:
    """Without the frames that call the agent, which tell its author nothing."""
    while trace and (spec := trace.tb_frame.f_globals.get("__spec__")):
        if not spec.name.startswith(("runpy", "c3.solver.arena.agents.", "c3.solver.system.")):
            break
        trace = trace.tb_next
    return trace


def _show_agents_frames(kind: type, error: BaseException, trace: TracebackType | None) -> None:
    import traceback  # Slow to load, and rarely needed.

    traceback.print_exception(kind, error, agents_frames(trace))


if __name__ == "__main__":
    explain_closed_imports()
    sys.excepthook = _show_agents_frames
    serve(sys.argv[1], RESTART in sys.argv[2:])
