"""The clock that stops a search."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from c3.solver.games.bits import Bitboard
from c3.solver.games.proof import Proof, from_children
from c3.solver.games.rules import MAX_MERIT

if TYPE_CHECKING:
    from concurrent.futures import Future  # Slow to load, for a query.

Result = TypeVar("Result")

POLL_SECONDS = 0.05
HAS_THREADS = sys.platform != "emscripten"  # In a browser, a search runs in slices instead.


class OutOfTime(Exception):
    """The deadline came before the proof."""


class Unfinished(OutOfTime):
    """With all that a search had proven by then, of the position after each playable cell."""

    def __init__(self, children: dict[Bitboard, Proof], floor: int = -MAX_MERIT) -> None:
        self.children = children
        low, self.high, self.best = from_children(children)
        self.low = max(low, floor)  # The kernel can prove a floor without naming its move.

    @property
    def ceilings(self) -> dict[Bitboard, int]:
        """The most that each cell can be worth to the mover."""
        return {cell: -child.low for cell, child in self.children.items()}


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
