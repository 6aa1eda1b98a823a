"""The clock that stops a search."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from c3.solver.system.stopwatch import Stopwatch

Result = TypeVar("Result")

POLL_SECONDS = 0.05


class OutOfTime(Exception):
    """The deadline came before the proof."""


class Deadline:
    """A time to stop, and optionally another reason to: `abandoned`, asked now and then.

    It keeps the referee's time, so a search that was suspended still gets all of its clock.
    """

    def __init__(
        self, ms: float | None = None, abandoned: Callable[[], bool] = lambda: False
    ) -> None:
        self._seconds = math.inf if ms is None else ms / 1000
        self._watch = Stopwatch() if math.isfinite(self._seconds) else None
        self._abandoned = abandoned

    def seconds_left(self) -> float:
        return self._seconds - self._spent()

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline, with that part of the time left."""
        return Deadline(1000 * fraction * self.seconds_left(), self._abandoned)

    def check(self) -> None:
        if self.seconds_left() <= 0 or self._abandoned():
            raise OutOfTime

    def await_result(self, future: "Future[Result]") -> Result:
        """Wait for another thread. Unlike compiled code, this hears Ctrl-C."""
        while not future.done():
            self.check()
            wait([future], min(POLL_SECONDS, self.seconds_left()))
        return future.result()

    @contextmanager
    def paused(self) -> Iterator[None]:
        start = self._spent()
        yield
        self._seconds += self._spent() - start

    def _spent(self) -> float:
        return self._watch.seconds if self._watch else 0
