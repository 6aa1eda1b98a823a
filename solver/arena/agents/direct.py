"""Python code as a player that is simply called: with no thread, no process and no clock.

So it also runs in a browser, and a debugger can follow it.
"""

import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import NoReturn

from c3.solver.arena.agents import python_host
from c3.solver.arena.agents.answers import as_choice
from c3.solver.arena.agents.base import (
    NOT_READY,
    Agent,
    Choice,
    Forfeit,
    NotReady,
    require_its_game,
)
from c3.solver.arena.agents.kaggle import as_solve
from c3.solver.games.game import Game
from c3.solver.games.notation import parse
from c3.solver.games.position import Position

SHOWN_TRACEBACK = 2000  # Its last characters.
DEEP_CALLS = 4  # A search of two moves nests at most three calls of one function.
IS_DEEP, IS_SHALLOW = 10, 11  # The exit statuses of this module.


class DirectAgent(Agent):
    def __init__(self, function: python_host.Solve) -> None:
        self._solve, self.kind = as_solve(function)
        self._most_empties = 0

    def start(self, game: Game, seed: str) -> None:
        require_its_game(self.kind, game)

    def choose(self, position: Position, time_ms: int) -> Choice:
        try:
            with self._watching_recursion(position):
                answer = python_host.ask(self._solve, position, time_ms, self.overage_ms)
        except (Exception, SystemExit) as error:
            raise Forfeit("crash", crash_words(error)) from None
        return as_choice(answer, position.game)

    @contextmanager
    def _watching_recursion(self, position: Position) -> Iterator[None]:
        """Set `recurses_deeply`. Watching is slow, so only the emptiest board so far is watched."""
        if self.recurses_deeply or position.empties <= self._most_empties or sys.getprofile():
            yield
            return
        self._most_empties, self.recurses_deeply = position.empties, False
        open_calls: Counter[CodeType] = Counter()

        def watch(frame: FrameType, event: str, _: object) -> None:
            open_calls[frame.f_code] += {"call": 1, "return": -1}.get(event, 0)
            # The standard library recurses too, as in `deepcopy`.
            package = frame.f_globals.get("__name__", "").partition(".")[0]
            if open_calls[frame.f_code] >= DEEP_CALLS and package not in sys.stdlib_module_names:
                self.recurses_deeply = True
                sys.setprofile(None)

        sys.setprofile(watch)
        try:
            yield
        finally:
            sys.setprofile(None)


class SourceAgent(DirectAgent):
    """The text of an agent's file. It is loaded afresh at each start."""

    def __init__(self, source: str, name: str = "agent.py") -> None:
        self._source, self._name, self._most_empties = source.encode(), name, 0

    def start(self, game: Game, seed: str) -> None:
        module = sys.modules["__agent__"] = ModuleType("__agent__")
        vars(module).update(__file__=self._name, input=_no_input)
        try:
            exec(compile(self._source, self._name, "exec"), vars(module))
            del vars(module)["input"]
            self._solve, self.kind = python_host.find_agent(vars(module), self._source, self._name)
        except SystemExit as stop:
            cause = stop.code if isinstance(stop.code, str) else "it ended the program"
            raise NotReady("crash", f"{NOT_READY}: {cause}") from None
        except Exception as error:
            raise NotReady("crash", f"{NOT_READY}: {crash_words(error)}") from None
        super().start(game, seed)


def _no_input(prompt: object = "") -> NoReturn:
    sys.exit(python_host.loop_advice(sys._getframe(1).f_lineno, "asked for input"))


def crash_words(error: BaseException) -> str:
    frames = python_host.agents_frames(error.__traceback__)
    report = "".join(traceback.format_exception(type(error), error, frames))
    return f"raised {type(error).__name__}:\n{report.strip()[-SHOWN_TRACEBACK:]}"


def _report_recursion(file: str, label: str, grid: str, time_ms: str) -> NoReturn:
    """Ask a file about one position, and say by the exit status whether it recursed deeply."""
    sys.path.insert(0, str(Path(file).parent))
    agent, position = SourceAgent(Path(file).read_text("utf-8-sig"), file), parse(grid, label)
    agent.start(position.game, "")
    with suppress(Forfeit):
        agent.choose(position, int(time_ms))
    sys.exit(IS_DEEP if agent.recurses_deeply else IS_SHALLOW)


if __name__ == "__main__":
    _report_recursion(*sys.argv[1:])
