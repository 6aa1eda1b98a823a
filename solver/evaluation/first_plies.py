"""The blocks of a planned book: the exact value of every position of the first plies."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from c3.solver.errors import InputError, Retry
from c3.solver.evaluation.batch import solve_many
from c3.solver.evaluation.boards import Boards
from c3.solver.evaluation.book import Book
from c3.solver.evaluation.book_writing import OpenBook
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.evaluation.stores import OneBook
from c3.solver.games.catalogue import BookPlan
from c3.solver.games.position import Position
from c3.solver.games.rules import UNSETTLED
from c3.solver.system.machine import as_setting, usual_memory
from c3.solver.tables import bulk, keys
from c3.store import arrays

SAVE_SECONDS = 120  # Sorting and packing millions of entries takes a few.
SEARCH_SLAB, LOOKUP_SLAB = 1024, 1 << 17  # Positions in hand at once.
BYTES_BESIDE_TABLE = 1280 << 20  # Python, Numba, and the positions of a ply.
LEAST_TABLE_BYTES = 64 << 20


def cover_first_plies(
    book: OpenBook,
    plan: BookPlan,
    jobs: int,
    memory: int | None,
    on_progress: Callable[[int, int], object],
) -> None:
    """Search the last of the plies, and back the earlier ones up by minimax."""
    table_bytes, blocks = (memory or usual_memory()) - BYTES_BESIDE_TABLE, _Blocks(book, plan)
    if table_bytes < LEAST_TABLE_BYTES:
        enough = as_setting(BYTES_BESIDE_TABLE + LEAST_TABLE_BYTES)
        raise InputError("too little memory for this book; it needs ", Retry(memory=enough))
    plies = [Boards.of(book.board, [Position(book.board)])]
    while len(plies) <= plan.whole_plies:
        plies.append(_next_ply(plies[-1]))
    evaluator = Evaluator(tables=False, jobs=jobs, memory=table_bytes)
    try:
        # Neighbours in this order have many moves in common, so they share much of their search.
        needed, waiting = blocks.lacking(plies.pop())
        done = needed - waiting.size
        for boards in _slabs(waiting, SEARCH_SLAB):
            blocks.solve(evaluator, boards, by_minimax=False)
            on_progress(done := done + boards.size, needed)
        while plies:
            evaluator.stores = OneBook(blocks.save())
            for boards in _slabs(blocks.lacking(plies.pop())[1], LOOKUP_SLAB):
                blocks.solve(evaluator, boards, by_minimax=True)
    finally:
        blocks.save()


class _Blocks:
    """A book's exact entries, in parts that each hold some groups, members and values."""

    def __init__(self, book: OpenBook, plan: BookPlan) -> None:
        self._book, self._plan, self._saved_at = book, plan, time.monotonic()
        self._parts = [(*np.zeros((2, 0), np.int64), np.zeros((keys.VALUE_BYTES, 0), np.int8))]
        self._parts += map(arrays.decode, book.blocks)

    def lacking(self, boards: Boards) -> tuple[int, Boards]:
        """How many of some positions need an entry, and those that have none yet."""
        book, needed, lacking = self.save(), 0, []
        for some in _slabs(boards, LOOKUP_SLAB):
            needed += int((bulk.settled(some.game, *some[1:])[0] == UNSETTLED).sum())
            lacking.append(bulk.stored(book, some.game, *some[2:])[0] == UNSETTLED)
        return needed, boards.take(np.concatenate(lacking))

    def solve(self, evaluator: Evaluator, boards: Boards, by_minimax: bool) -> None:
        solved = solve_many(evaluator, boards, moves=by_minimax)
        cells = boards.playable()[np.arange(boards.size), solved.best]
        self._parts.append(bulk.entries_for(boards.game, *boards[2:], solved.merit, cells))
        if time.monotonic() > self._saved_at + SAVE_SECONDS:
            self.save()

    def save(self) -> Book:
        groups, members, values = (np.concatenate(p, -1) for p in zip(*self._parts, strict=True))
        order = np.lexsort((members, groups))
        self._parts = [(groups[order], members[order], values[:, order])]
        if len(order) > self._book.block_entries:
            blocks = arrays.encode(*self._parts[0])
            self._book.set_blocks(blocks, len(order), self._plan.least_empties)
        self._book.save()
        self._saved_at = time.monotonic()
        assert self._book.path
        return Book(self._book.path, self._book.board)


def _next_ply(boards: Boards) -> Boards:
    """Repeats are dropped a slab at a time first, which keeps the memory small."""
    slabs = (some.children(some.playable()).distinct()[0] for some in _slabs(boards, LOOKUP_SLAB))
    columns = zip(*(some[1:] for some in slabs), strict=True)
    return Boards(boards.game, *map(np.concatenate, columns)).distinct()[0]


def _slabs(boards: Boards, size: int) -> Iterator[Boards]:
    return (boards.take(slice(start, start + size)) for start in range(0, boards.size, size))
