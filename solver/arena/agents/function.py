"""A `solve` function as a player.

It runs in this process, so it keeps all that it closes over, and in a thread, so the referee need
not wait for one that is late.
"""

import ctypes
import threading
from concurrent.futures import Future

from c3.solver.arena.agents.answers import Answer, as_choice
from c3.solver.arena.agents.base import (
    OVERTIME_MS,
    Agent,
    Choice,
    Forfeit,
    require_its_game,
    too_late,
)
from c3.solver.arena.agents.direct import crash_words
from c3.solver.arena.agents.kaggle import as_solve
from c3.solver.arena.agents.python_host import Solve, ask
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.search.clock import POLL_SECONDS
from c3.solver.system.stopwatch import Stopwatch

STOP_TRIES = 5
STOP_SECONDS = 0.05  # For each try.


class FunctionAgent(Agent):
    def __init__(self, solve: Solve) -> None:
        self._solve, self.kind = as_solve(solve)
        self._thread: threading.Thread | None = None

    def start(self, game: Game, seed: str) -> None:
        require_its_game(self.kind, game)

    def choose(self, position: Position, time_ms: int) -> Choice:
        answer: Future[Answer] = Future()
        self._thread = threading.Thread(
            target=self._think, args=(position, time_ms, answer), daemon=True
        )
        watch = Stopwatch()
        self._thread.start()
        while not answer.done():
            if (left := (time_ms + self.overage_ms + OVERTIME_MS) / 1000 - watch.seconds) <= 0:
                raise too_late(time_ms + self.overage_ms, None)
            self._thread.join(min(left, POLL_SECONDS))
        if (ms := 1000 * watch.seconds) > time_ms + self.overage_ms + self.grace_ms:
            raise too_late(time_ms + self.overage_ms, ms)
        if error := answer.exception():
            if isinstance(error, KeyboardInterrupt):
                raise error
            raise Forfeit("crash", crash_words(error))
        return as_choice(answer.result(), position.game)

    def _think(self, position: Position, time_ms: int, answer: Future[Answer]) -> None:
        try:
            answer.set_result(ask(self._solve, position, time_ms, self.overage_ms))
        except BaseException as error:
            answer.set_exception(error)

    def close(self) -> None:
        """Raise SystemExit in a function that still runs, or it would spend the others' clocks."""
        for _ in range(STOP_TRIES):
            if self._thread and self._thread.ident and self._thread.is_alive():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._thread.ident), ctypes.py_object(SystemExit)
                )
                self._thread.join(STOP_SECONDS)
