"""Make an opening book, as its game's definition plans it.

The file is a sound book at every step, and a later run goes on from it. The searches come in an
order that depends on the game alone, so the book is the same for any number of threads.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from c3.solver.errors import InputError, Retry, ignore
from c3.solver.evaluation.batch import solve_many
from c3.solver.evaluation.boards import Boards
from c3.solver.evaluation.book import Book
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.evaluation.stores import OneBook
from c3.solver.games import rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.catalogue import BookPlan
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rules import UNSETTLED, Merit
from c3.solver.games.symmetry import distinct_layouts
from c3.solver.search.clock import Deadline
from c3.solver.search.exact import Search
from c3.solver.system.arguments import job_count
from c3.solver.system.machine import format_bytes
from c3.solver.tables import bulk, keys
from c3.solver.tables.estimate import usual_memory
from c3.solver.tables.table import SUFFIX, describe_rules
from c3.store import arrays, writer
from c3.store.arrays import Array
from c3.store.format import StoreError, UnreachableError
from c3.store.reader import Reader

SAVE_SECONDS = 120
SEARCH_SLAB, LOOKUP_SLAB = 1024, 1 << 17  # Positions in hand at once.
INLINE_NODES = 2_000_000  # Nothing here is on a clock, and Ctrl-C can wait a fifth of a second.
BYTES_BESIDE_TABLE = 1280 << 20  # Python, Numba, and the positions of a ply.
LEAST_TABLE_BYTES = 64 << 20

OnSearch = Callable[[int, int], object]  # Searches done, of those known so far to be needed.


def build_book(
    game: Game,
    path: Path,
    *,
    jobs: int | None = None,
    memory: int | None = None,
    force: bool = False,
    on_progress: OnSearch = ignore,
    plan: BookPlan | None = None,
) -> int:
    """Write the book, or go on with the one at `path`, and return its number of entries."""
    plan = plan or game.book
    assert plan
    file = _BookFile(path, game, plan, afresh=force)
    if not file.finished:
        table_bytes = (memory or usual_memory()) - BYTES_BESIDE_TABLE
        if table_bytes < LEAST_TABLE_BYTES:
            enough = format_bytes(BYTES_BESIDE_TABLE + 2 * LEAST_TABLE_BYTES)
            raise InputError("too little memory for a book; it needs ", Retry(memory=enough))
        maker = _Maker(game, plan, file, job_count(jobs), table_bytes, on_progress)
        file.save()  # A folder that cannot be written to should not show only after an hour.
        try:
            maker.cover_every_position()
            maker.cover_own_turns()
            file.finished = True
        finally:
            file.save()
    return file.entries


def counting_search(game: Game) -> Search:
    """One thread and the smallest table: after `forget`, its nodes depend on the position alone."""
    return Search(game, 1, 0, INLINE_NODES)


class _BookFile:
    """A book's entries while it is made. `searched` counts the own turns that it has tried."""

    def __init__(self, path: Path, game: Game, plan: BookPlan, afresh: bool) -> None:
        self.entries = self.searched = 0
        self.finished = False
        self._path, self._game, self._plan = path, game, plan
        self._saved_at = time.monotonic()
        # Each part is the groups, the members and the values of some entries.
        self._parts = [(*np.zeros((2, 0), np.int64), np.zeros((keys.VALUE_BYTES, 0), np.int8))]
        if (reader := self._open()) and not afresh:
            self._resume(reader)

    def add(self, game: Game, firsts: Array, seconds: Array, merits: Array, cells: Array) -> None:
        """Enter positions in standard form that it lacks, with their merits and best cells."""
        self._parts.append(bulk.entries_for(game, firsts, seconds, merits, cells))

    def save_if_due(self) -> None:
        if time.monotonic() > self._saved_at + SAVE_SECONDS:
            self.save()

    def save(self) -> Book:
        groups, members, values = (
            np.concatenate(part, -1) for part in zip(*self._parts, strict=True)
        )
        order = np.lexsort((members, groups))
        self._parts = [(groups[order], members[order], values[:, order])]
        self.entries = len(order)
        about = {"rules": describe_rules(self._game), "complete": False, "entries": self.entries}
        about["whole_plies"] = self._plan.whole_plies
        if not self.finished:
            about["searched"] = self.searched
        blocks = arrays.encode(*self._parts[0]) if self.entries else ()
        draft = self._path.with_name(self._path.name + ".draft")
        writer.write(self._path, draft, self._plan.name, about, blocks)
        self._saved_at = time.monotonic()
        return Book(self._path, self._game)

    def _open(self) -> Reader | None:
        """The book that is there; None for none, or a damaged one. Other files are not ours."""
        if not self._path.exists() or not self._path.stat().st_size:
            return None
        try:
            reader = Reader(self._path)
        except UnreachableError as error:
            raise InputError(f"{self._path} {error}") from None
        except StoreError:
            if self._path.suffix == SUFFIX and self._path.is_file():
                return None
        else:
            if reader.name == self._plan.name:
                return reader
        raise InputError(f"{self._path} is not a book of {self._game}; name another file")

    def _resume(self, reader: Reader) -> None:
        try:
            self._parts += [arrays.decode(block) for block in reader.blocks()]
        except StoreError:
            return
        self.entries = reader.about["entries"]
        if reader.about.get("whole_plies", 0) == self._plan.whole_plies:  # Else it is deepened.
            self.searched = reader.about.get("searched", 0)
            self.finished = "searched" not in reader.about


class _Maker:
    def __init__(
        self,
        game: Game,
        plan: BookPlan,
        file: _BookFile,
        jobs: int,
        table_bytes: int,
        on_progress: OnSearch,
    ) -> None:
        self._game, self._plan, self._file = game, plan, file
        self._jobs, self._table_bytes, self._on_progress = jobs, table_bytes, on_progress
        self._last_ply = self._turns = 0  # The searches of each kind that are known to be needed.

    def cover_every_position(self) -> None:
        """Search the last of the whole plies, and back the earlier ones up by minimax."""
        if not self._plan.whole_plies:
            return
        plies = [Boards.of(self._game, list(self._starts()))]
        while len(plies) <= self._plan.whole_plies:
            plies.append(_next_ply(plies[-1]))

        # Neighbours in this order have many moves in common, so they share much of their search.
        searcher = Evaluator(tables=False, jobs=self._jobs, memory=self._table_bytes)
        self._last_ply, waiting = self._lacking(plies.pop())
        done = self._last_ply - waiting.size
        for boards in _slabs(waiting, SEARCH_SLAB):
            self._solve(searcher, boards, by_minimax=False)
            self._on_progress(done := done + boards.size, self._last_ply)
        while plies:
            book = self._file.save()
            reader = Evaluator(tables=False, jobs=self._jobs)
            reader.stores = OneBook(book)
            for boards in _slabs(self._lacking(plies.pop())[1], LOOKUP_SLAB):
                self._solve(reader, boards, by_minimax=True)

    def cover_own_turns(self) -> None:
        """Follow the book's move and then any reply, as either player, while search is slow."""
        starts, whole_plies = list(self._starts()), self._plan.whole_plies
        turns, seen = {*starts, *self._replies(starts)}, set()
        while turns:
            seen |= turns
            self._search_all(sorted(t for t in turns if t.ply > whole_plies or not whole_plies))
            book = self._file.save()
            entries = ((turn, book.lookup(turn)) for turn in filter(_needs_entry, turns))
            played = (turn.with_token(entry[1]) for turn, entry in entries if entry)
            turns = set(self._replies(played)) - seen

    def _lacking(self, boards: Boards) -> tuple[int, Boards]:
        """How many of some positions need an entry, and those that have none yet."""
        book, needed, lacking = self._file.save(), 0, []
        for some in _slabs(boards, LOOKUP_SLAB):
            needed += int((bulk.settled(some.game, *some[1:])[0] == UNSETTLED).sum())
            lacking.append(bulk.stored(book, some.game, *some[2:])[0] == UNSETTLED)
        return needed, boards.take(np.concatenate(lacking))

    def _solve(self, evaluator: Evaluator, boards: Boards, by_minimax: bool) -> None:
        solved = solve_many(evaluator, boards, moves=by_minimax)
        cells = boards.playable()[np.arange(boards.size), solved.best]
        self._file.add(boards.game, *boards[2:], solved.merit, cells)
        self._file.save_if_due()

    def _starts(self) -> Iterator[Position]:
        game = self._game
        spare = Position(game).empties - self._plan.least_empties
        for walls in range(spare + 1 if game.rule_set.allows_walls else 1):
            yield from map(Position, distinct_layouts(game, walls))

    def _replies(self, positions: Iterable[Position]) -> Iterator[Position]:
        for position in positions:
            if position.empties > self._plan.least_empties:
                yield from (position.play(move).standard() for move in position.moves())

    def _search_all(self, positions: list[Position]) -> None:
        """Enter those that take enough nodes, skipping the searches that the file covers."""
        file, game, least_nodes = self._file, self._game, self._plan.least_nodes
        positions = list(filter(_needs_entry, positions))
        waiting = positions[max(file.searched - self._turns, 0) :]
        self._turns += len(positions)
        book, own, stop = file.save(), threading.local(), threading.Event()

        def solve(position: Position) -> tuple[Merit, Bitboard] | None:
            if book.lookup(position):
                return None
            if not hasattr(own, "search"):
                own.search = counting_search(game)
            if least_nodes:
                own.search.forget()
            entry: tuple[Merit, Bitboard] = own.search.solve(position, Deadline(None, stop.is_set))
            return entry if own.search.nodes >= least_nodes else None

        pool = ThreadPoolExecutor(self._jobs)
        try:
            for position, entry in zip(waiting, pool.map(solve, waiting), strict=True):
                if entry:
                    file.add(position.game, *np.array([*position[1:], *entry])[:, None])
                file.searched += 1
                self._on_progress(self._last_ply + file.searched, self._last_ply + self._turns)
                file.save_if_due()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _next_ply(boards: Boards) -> Boards:
    """Repeats are dropped a slab at a time first, which keeps the memory small."""
    slabs = (some.children(some.playable()).distinct()[0] for some in _slabs(boards, LOOKUP_SLAB))
    columns = zip(*(some[1:] for some in slabs), strict=True)
    return Boards(boards.game, *map(np.concatenate, columns)).distinct()[0]


def _slabs(boards: Boards, size: int) -> Iterator[Boards]:
    return (boards.take(slice(start, start + size)) for start in range(0, boards.size, size))


def _needs_entry(position: Position) -> bool:
    return rules.settled_merit(position.game, *position.sides) == UNSETTLED
