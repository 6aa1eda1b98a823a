"""Make an opening book, as its game's definition plans it.

The searches come in an order that depends on the game alone. So the number done is all that a
file needs to go on from, and the book is the same on any machine and for any number of threads.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from c3.solver.errors import InputError, Retry
from c3.solver.evaluation.book import plan_of
from c3.solver.evaluation.book_file import BookFile, Entry
from c3.solver.games import rules
from c3.solver.games.game import Game
from c3.solver.games.layouts import distinct_layouts
from c3.solver.games.position import Position
from c3.solver.games.rule_set import BookPlan
from c3.solver.games.rules import UNSETTLED, Merit
from c3.solver.search.clock import Deadline
from c3.solver.search.engine import engine_for
from c3.solver.search.exact import Search, ordered_cells
from c3.solver.system.files import spare_programs
from c3.solver.system.machine import format_bytes, usable_cores
from c3.solver.tables.estimate import usual_memory

SAVE_SECONDS = 60
INLINE_NODES = 2_000_000  # Nothing here is on a clock, and Ctrl-C can wait a fifth of a second.
BYTES_BESIDE_TABLES = 512 << 20  # Python, Numba, and the positions in hand.
WORD_BYTES = 8

Progress = Callable[[int, int], object]  # Searches done, of those known so far to be needed.


def build_book(
    game: Game,
    path: Path,
    *,
    jobs: int | None = None,
    memory: int | None = None,
    force: bool = False,
    on_progress: Progress = lambda done, known: None,
    plan: BookPlan | None = None,
) -> int:
    """Write the book, or go on with the one at `path`, and return its number of entries."""
    spare_programs(path)
    book = BookFile(path, game, afresh=force)
    if not book.finished:
        jobs, table_words = _fit(game, jobs or usable_cores(), memory or usual_memory())
        maker = _Maker(game, plan or plan_of(game), book, jobs, table_words, on_progress)
        book.save()  # A folder that cannot be written to should not show only after an hour.
        try:
            maker.cover_every_position()
            maker.cover_own_turns()
            book.finished = True
        finally:
            maker.close()
            book.save()
    return len(book)


def counting_search(game: Game) -> Search:
    """One thread and a table of one size: after `forget`, its nodes are the same anywhere."""
    return Search(game, 1, engine_for(game).least_table_words, INLINE_NODES)


def _fit(game: Game, jobs: int, memory: int) -> tuple[int, int]:
    """The threads, and the words of each one's table, that keep within the memory."""
    engine = engine_for(game)
    least = engine.least_table_words or engine.table_words
    words = (memory - BYTES_BESIDE_TABLES) // WORD_BYTES
    if words < least:
        enough = format_bytes(BYTES_BESIDE_TABLES + 2 * WORD_BYTES * least)
        raise InputError("too little memory for a book; it needs ", Retry(memory=enough))
    jobs = min(jobs, words // least)
    return jobs, min(words // jobs, engine.table_words)


class _Maker:
    def __init__(
        self,
        game: Game,
        plan: BookPlan,
        book: BookFile,
        jobs: int,
        table_words: int,
        on_progress: Progress,
    ) -> None:
        self._game, self._plan, self._book = game, plan, book
        self._jobs, self._table_words, self._on_progress = jobs, table_words, on_progress
        self._engine = engine_for(game)
        self._known = 0
        self._saved_at = time.monotonic()
        self._stop = threading.Event()
        self._pool: ThreadPoolExecutor | None = None

    def cover_every_position(self) -> None:
        """Search the last of the whole plies, and back the earlier ones up by minimax."""
        if not self._plan.whole_plies:
            return
        plies = [list(self._starts())]
        while len(plies) <= self._plan.whole_plies:
            plies.append(sorted(set(self._replies(plies[-1]))))
        self._search_all(plies.pop(), least_nodes=0)
        for ply in reversed(plies):
            for position in filter(_needs_entry, ply):
                merits = {
                    cell: -self._merit(position.with_token(cell))
                    for cell in ordered_cells(self._engine, position)
                }
                best = max(merits, key=merits.__getitem__)
                self._book.put(position, Entry(merits[best], best))

    def cover_own_turns(self) -> None:
        """Follow the book's move and then any reply, as either player, while search is slow."""
        starts = list(self._starts())
        turns, seen = {*starts, *self._replies(starts)}, set()
        while turns:
            seen |= turns
            deep = (turn for turn in turns if turn.ply > self._plan.whole_plies)
            self._search_all(
                sorted(deep if self._plan.whole_plies else turns), self._plan.least_nodes
            )
            entries = ((turn, self._book.get(turn)) for turn in turns)
            played = (turn.with_token(entry.cell) for turn, entry in entries if entry)
            turns = set(self._replies(played)) - seen

    def close(self) -> None:
        self._stop.set()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _starts(self) -> Iterator[Position]:
        game = self._game
        spare = Position(game).empties - self._plan.least_empties
        for walls in range(spare + 1 if game.rule_set.allows_walls else 1):
            yield from map(Position, distinct_layouts(game, walls))

    def _replies(self, positions: Iterable[Position]) -> Iterator[Position]:
        for position in positions:
            if position.empties > self._plan.least_empties:
                yield from (position.play(move).standard() for move in position.moves())

    def _merit(self, position: Position) -> Merit:
        entry = self._book.get(position.standard())
        return entry.merit if entry else rules.settled_merit(position.game, *position.sides)

    def _search_all(self, positions: list[Position], least_nodes: int) -> None:
        """Enter those that take so many nodes, skipping the searches that the file covers."""
        book, positions = self._book, list(filter(_needs_entry, positions))
        waiting = positions[max(book.searched - self._known, 0) :]
        self._known += len(positions)
        game, own = self._game, threading.local()

        def solve(position: Position) -> Entry | None:
            if not hasattr(own, "search"):
                own.search = (
                    counting_search(game)
                    if least_nodes
                    else Search(game, 1, self._table_words, INLINE_NODES)
                )
            if least_nodes:
                own.search.forget()
            entry = Entry(*own.search.solve(position, Deadline(None, self._stop.is_set)))
            return entry if own.search.nodes >= least_nodes else None

        self._pool = ThreadPoolExecutor(self._jobs)
        for position, entry in zip(waiting, self._pool.map(solve, waiting), strict=True):
            if entry:
                book.put(position, entry)
            book.searched += 1
            self._on_progress(book.searched, self._known)
            if time.monotonic() > self._saved_at + SAVE_SECONDS:
                book.save()
                self._saved_at = time.monotonic()
        self._pool.shutdown()


def _needs_entry(position: Position) -> bool:
    return rules.settled_merit(position.game, *position.sides) == UNSETTLED
