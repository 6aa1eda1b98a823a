"""The clock that stops a search."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future  # Slow to load, for a query.

Result = TypeVar("Result")

POLL_SECONDS = 0.05


class OutOfTime(Exception):
    """The deadline came before the proof."""


class Unfinished(OutOfTime):
    """With all that a search had proven by then. Merits are the mover's."""

    def __init__(self, low: int, best: int, ceilings: dict[int, int]) -> None:
        self.low = low  # The position is worth at least this.
        self.best = best  # A cell that is known to reach `low`, or 0.
        self.ceilings = ceilings  # The most that each playable cell can be worth.
        self.high = max(ceilings.values())


class Deadline:
    """A time to stop, and optionally another reason to: `abandoned`, asked now and then."""

    def __init__(
        self,
        ms: float | None = None,
        abandoned: Callable[[], bool] = lambda: False,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self._end = math.inf if ms is None else now() + ms / 1000
        self._abandoned, self._now = abandoned, now

    def seconds_left(self) -> float:
        return self._end - self._now()

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline, with that part of the time left."""
        return Deadline(1000 * fraction * self.seconds_left(), self._abandoned, self._now)

    def check(self) -> None:
        if self.seconds_left() <= 0 or self._abandoned():
            raise OutOfTime

    def await_result(self, future: "Future[Result]") -> Result:
        """Wait for another thread. Unlike compiled code, this hears Ctrl-C."""
        while not future.done():
            self.check()
            with suppress(TimeoutError):
                future.exception(min(POLL_SECONDS, self.seconds_left()))  # Only waits.
        return future.result()

    @contextmanager
    def paused(self) -> Iterator[None]:
        start = self._now()
        yield
        self._end += self._now() - start
