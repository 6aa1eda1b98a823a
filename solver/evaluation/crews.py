"""Who works on a proof's pieces: this machine's threads, or the workers of a Dask cluster."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from c3.solver.games.game import Game
from c3.solver.search.calls import WORD_BYTES
from c3.solver.search.connect_table import opening_bits_in, table_words
from c3.solver.search.engines import engine_for
from c3.solver.search.exact import Search
from c3.solver.search.pieces import Question, Report, Seat
from c3.solver.search.searches import checked_memory
from c3.solver.system.arguments import whole_number
from c3.solver.system.machine import usual_memory
from c3.solver.tables.cluster import connected

POLL_SECONDS = 0.1  # Between waits, Python hears Ctrl-C.
WATCH_SECONDS = 2
REMOTE_BUDGETS = 2  # A piece for a cluster is this much larger, to be worth its trip.

SeatName = Hashable


class Crew(ABC):
    """Each seat works on one piece at a time."""

    def __init__(self) -> None:
        self._futures: dict[Future[Report], SeatName] = {}
        self._stopped: set[SeatName] = set()

    @abstractmethod
    def seats(self) -> list[SeatName]: ...

    @abstractmethod
    def _submit(self, seat: Any, question: Question, share: float) -> Future[Report]: ...

    def start(self, seat: SeatName, question: Question, share: float) -> None:
        """Give a seat a piece, with that share of the usual budget."""
        self._stopped.discard(seat)
        self._futures[self._submit(seat, question, share)] = seat

    def stop(self, seat: SeatName) -> None:
        """Its piece is no longer needed."""
        self._stopped.add(seat)

    def finished(self) -> list[tuple[SeatName, Report]]:
        """Wait a moment for reports. That of a stopped piece has only its nodes."""
        reports = []
        for future in wait(self._futures, POLL_SECONDS, FIRST_COMPLETED).done:
            seat, report = self._futures.pop(future), future.result()
            reports.append((seat, Report(report.nodes) if seat in self._stopped else report))
        return reports


@contextmanager
def crew_for(game: Game, jobs: int, memory: int | None, scheduler: str | None) -> Iterator[Crew]:
    """`memory` is the most for a transposition table, of which each process has one."""
    table_bytes = usual_memory() if memory is None else whole_number("memory", memory, least=1)
    if scheduler is not None:
        with connected(scheduler, None) as (client, watch):
            yield _Cluster(game, table_bytes, client, watch)
        return
    checked_memory(memory)
    with ThreadPoolExecutor(jobs) as pool:
        threads = _Threads(game, jobs, table_bytes, pool)
        try:
            yield threads
        finally:
            for seat in threads.seats():
                threads.stop(seat)


def _search_within(game: Game, table_bytes: int) -> Search:
    """An easy board would take longer to clear a large table than to be solved."""
    table_bytes = min(table_bytes, engine_for(game).most_table_bytes)
    if engine_for(game).playouts:  # The Connect table can use only certain sizes.
        entries = table_bytes // WORD_BYTES // (2 if game.is_wide else 1)
        table_bytes = WORD_BYTES * table_words(game, opening_bits_in(entries))
    return Search(game, 1, table_bytes)


class _Threads(Crew):
    def __init__(self, game: Game, jobs: int, table_bytes: int, pool: Executor) -> None:
        super().__init__()
        search = _search_within(game, table_bytes)
        self._seats = [Seat(game, search, number) for number in range(jobs)]
        self._budget, self._pool = engine_for(game).piece_nodes, pool

    def seats(self) -> list[SeatName]:
        return list(self._seats)

    def stop(self, seat: Any) -> None:
        super().stop(seat)
        seat.stop()

    def _submit(self, seat: Seat, question: Question, share: float) -> Future[Report]:
        seat.resume()
        return self._pool.submit(seat.attempt, question, int(share * self._budget))


class _Cluster(Crew):
    """A seat is a thread of one worker. Dask gives the piece of a worker that dies to another."""

    def __init__(
        self, game: Game, table_bytes: int, client: Any, watch: Callable[[], dict[str, int]]
    ) -> None:
        super().__init__()
        self._game, self._table_bytes, self._client, self._watch = game, table_bytes, client, watch
        self._seats: list[SeatName] = []
        self._watch_at = 0.0

    def seats(self) -> list[SeatName]:
        while not self._seats or time.monotonic() >= self._watch_at:
            workers = self._watch().items()
            self._seats = [(address, n) for address, threads in workers for n in range(threads)]
            self._watch_at = time.monotonic() + WATCH_SECONDS
            time.sleep(0 if self._seats else POLL_SECONDS)  # The watch ends the wait, in time.
        return self._seats

    def _submit(self, seat: tuple[str, int], question: Question, share: float) -> Future[Report]:
        place = {"workers": [seat[0]], "allow_other_workers": True}
        executor: Executor = self._client.get_executor(pure=False, **place)
        budget = int(share * REMOTE_BUDGETS * engine_for(self._game).piece_nodes)
        return executor.submit(attempt_on_worker, self._game, self._table_bytes, question, budget)


_loading = threading.Lock()


def attempt_on_worker(game: Game, table_bytes: int, question: Question, budget: int) -> Report:
    """A worker keeps its transposition table from piece to piece, and its threads share it."""
    with _loading:
        search, seats = _worker_state(game, table_bytes)
        if (thread := threading.get_ident()) not in seats:
            seats[thread] = Seat(game, search, len(seats))
    return seats[thread].attempt(question, budget)


@lru_cache(maxsize=1)
def _worker_state(game: Game, table_bytes: int) -> tuple[Search, dict[int, Seat]]:
    return _search_within(game, table_bytes), {}
