"""Run a Python file as an outside agent. It starts once a game, so it imports little."""

import builtins
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType, TracebackType
from typing import Any

from c3.solver.arena.agents.answers import GLUE, Answer, as_answer
from c3.solver.arena.agents.base import CS50, KAGGLE, Kind
from c3.solver.arena.agents.protocol import ASIDE, parse_turn
from c3.solver.games.board import Board
from c3.solver.games.position import Position
from c3.solver.system.hosting import explain_closed_imports, take_standard_streams

RESTART = "restart"  # As an argument, it allows this as a message: load the agent anew.
_RESTART_STATUS = 113

WATCH_SECONDS = 0.5
MOST_PROMPTS = 100  # While a file loads. Only a loop asks so often.
LONGEST_MESSAGE = 800  # Of an error. Only the end of the output is kept, and it must hold the line.
SIGNATURE = "solve must take (board, player, time_limit_ms)"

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
    with _watching(path, lambda line: say(f"{ASIDE}loading {line}", "")):
        names = load(source, path)
    solve, kind = find_agent(names, source, path)
    say("ready", kind)
    for turn in turns:
        if turn.strip() == RESTART.encode():
            _end_game()
        message, _, overage_ms = turn.decode().partition(ASIDE)
        try:
            answer = ask(solve, *parse_turn(message), int(overage_ms or 0))
        except TypeError as error:
            _explain_signature(solve, error)
            raise
        if answer.score is not None:
            say(f"info score {answer.score}", "")
        say(f"move {answer.move}", answer.returned)


def _explain_signature(solve: Solve, error: TypeError) -> None:
    """If the call itself failed, exit with the line of `def`: the traceback has none of its own."""
    if agents_frames(error.__traceback__) is None and (code := getattr(solve, "__code__", None)):
        place = f'File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'
        sys.exit(f"\n  {place}\nTypeError: {error}; {SIGNATURE}")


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


def ask(solve: Solve, position: Position, time_ms: int, overage_ms: float = 0) -> Answer:
    board = Board(position)
    player = board.first_player.other if position.ply & 1 else board.first_player
    if hasattr(solve, "overage_ms"):  # A Kaggle agent is told it.
        solve.overage_ms = overage_ms
    return as_answer(solve(board, player, time_ms), position.game)


def loop_advice(line: int, deed: str) -> str:
    return (
        f"line {line} {deed} as the file was imported. If that line starts a game, put it under "
        'if __name__ == "__main__":'
    )


@contextmanager
def _watching(path: str, report: Callable[[int], object]) -> Iterator[None]:
    """While a file loads, look for a game loop that runs on import, and so never lets it play."""
    loaded, main, usual_input, prompts = threading.Event(), threading.get_ident(), input, 0

    def line() -> int:
        frame: FrameType | None = sys._current_frames()[main]
        number = 0
        while frame:  # The outermost of the file's frames is its top level.
            number = frame.f_lineno if frame.f_code.co_filename == path else number
            frame = frame.f_back
        return number

    def watch() -> None:
        while not loaded.wait(WATCH_SECONDS):
            report(line())

    def counted_input(prompt: object = "") -> str:
        nonlocal prompts
        if (prompts := prompts + 1) > MOST_PROMPTS and not loaded.is_set():
            print(f"\n{loop_advice(line(), 'asked for input')}", file=sys.stderr, flush=True)
            os._exit(1)  # Such a loop catches every exception.
        return usual_input(prompt)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    builtins.input = counted_input
    try:
        yield
    except (EOFError, SystemExit) as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != path:
            trace = trace.tb_next
        if not trace or (isinstance(error, SystemExit) and error.code):
            raise
        deed = "asked for input" if isinstance(error, EOFError) else "ended the program"
        sys.exit(f"\n{loop_advice(trace.tb_lineno, deed)}")
    finally:
        builtins.input = usual_input
        loaded.set()
        watcher.join()


def load(source: bytes, path: str) -> dict[str, Any]:
    folder, name = os.path.split(path)
    sys.path.insert(0, folder)
    sys.argv[:] = [path]
    # Under its own name if that is free, so that processes which it spawns can import it.
    stem = name.rpartition(".")[0]
    module = ModuleType("__agent__" if stem in sys.stdlib_module_names | {"c3"} else stem)
    sys.modules[module.__name__] = module
    module.__file__ = path
    if b"\0" in source:  # Python's own error names no file and no line.
        line = source.partition(b"\0")[0].count(b"\n") + 1
        raise SyntaxError("it holds a NUL byte; save it as UTF-8", (path, line, None, ""))
    exec(compile(source, path, "exec"), vars(module))
    return vars(module)


def find_agent(names: dict[str, Any], source: bytes, path: str) -> tuple[Solve, Kind]:
    """`solve`, or CS50's `minimax`, or else the last callable in the file, as on Kaggle."""
    solve, minimax = names.get("solve"), names.get("minimax")
    last: Any = next(filter(callable, reversed(names.values())), None)
    if callable(solve) and b"obs" not in source.lower():  # The usual file needs no closer look.
        return solve, ""
    from c3.solver.arena.agents import kaggle  # Slow to load.

    kind = kaggle.kind_of(last, solve, minimax)
    if kind == KAGGLE:
        kaggle.import_ahead(source, getattr(last, "__name__", ""))
        return kaggle.KaggleSolve(last, path), kind
    if kind == CS50:
        return kaggle.CS50Solve(names["minimax"]), kind
    if not callable(solve):
        sys.exit(
            f"{os.path.split(path)[1]} defines no solve(board, player, time_limit_ms) and no "
            "minimax(board), and does not end with a Kaggle ConnectX "
            f"agent(observation, configuration). Add a solve that calls your code:\n\n{GLUE}"
        )
    return solve, ""


def agents_frames(trace: TracebackType | None) -> TracebackType | None:
    """Without the frames that call the agent, which tell its author nothing."""
    while trace and (spec := trace.tb_frame.f_globals.get("__spec__")):
        if not spec.name.startswith(
            ("runpy", "contextlib", "c3.solver.arena.agents.", "c3.solver.system.")
        ):
            break
        trace = trace.tb_next
    return trace


def _show_agents_frames(kind: type, error: BaseException, trace: TracebackType | None) -> None:
    import traceback  # Slow to load, and rarely needed.

    for part in traceback.format_exception(kind, error, agents_frames(trace)):
        is_long = len(part) > LONGEST_MESSAGE
        sys.stderr.write(f"{part[:LONGEST_MESSAGE]}...\n" if is_long else part)


if __name__ == "__main__":
    gc.freeze()  # Python ends sooner if it need not sift all that it has imported.
    explain_closed_imports()
    sys.excepthook = _show_agents_frames
    serve(sys.argv[1], RESTART in sys.argv[2:])
