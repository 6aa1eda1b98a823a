"""The exact merit of every move, with as little Python as can be.

An evaluator would look for a best reply to each move, which means a question to the kernel for
each reply. A label needs no reply, so here the kernel is asked about the move itself, and about
twice. Threads can do that side by side, as the kernel runs without Python's global lock.
"""

import csv
import io
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from itertools import cycle, islice

from c3.solver.evaluation.book import shipped_book
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, move_targets, usual_game
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position
from c3.solver.games.rules import MAX_MERIT, UNSETTLED, Merit, playable, score_and_plies
from c3.solver.search.clock import Deadline, OutOfTime
from c3.solver.search.engine import engine_for
from c3.solver.search.kernel_tools import STOPPED, background, new_meter, new_table
from c3.store.arrays import Array


class Labeller:
    """For one game, on any layout. Threads may share it, each with a meter of its own."""

    def __init__(self, game: Game) -> None:
        self._game, self._engine = game, engine_for(game)
        self._table = new_table(self._engine.table_words)
        self._this_thread = threading.local()
        self._book = shipped_book(usual_game(game.name, game.connect)) if game.book else None
        self._engine.probe(game, 0, 0, 0, self._table, new_meter(0))  # Loads the machine code.

    def merits(self, position: Position, meter: Array) -> dict[Bitboard, Merit]:
        """For each playable cell, what taking it is worth. A stopped meter raises OutOfTime."""
        game, (mover, other) = position.game, position.sides
        cells, table = rules.playable(game, mover | other), self._table_for(game)
        book = self._book if game.book and position.empties > game.book.least_empties else None
        # The moves of a position are much alike, so the questions that suit one suit them all.
        questions = self._engine.questions(position.with_token(bits.lowest(cells)))

        def merit_after(cell: Bitboard) -> Merit:
            if (merit := rules.settled_merit(game, other, mover | cell)) != UNSETTLED:
                return merit
            if book and (entry := book.lookup(position.with_token(cell))):
                return entry[0]
            low, high = -MAX_MERIT, MAX_MERIT
            while low < high:
                beta = next_question(questions, low, high)
                bound = self._engine.probe(game, other, mover | cell, beta, table, meter)
                if bound == STOPPED:
                    raise OutOfTime
                low, high = (bound, high) if bound >= beta else (low, bound)
            return low

        return {cell: -merit_after(cell) for cell in bits.each(cells)}

    def _table_for(self, game: Game) -> Array:
        """Most engines do not put the walls in a key, so another layout gets an empty table."""
        if game == self._game or game.rule_set.one_search:
            return self._table
        if not hasattr(self._this_thread, "table"):
            self._this_thread.table = new_table(self._engine.table_words)
        table: Array = self._this_thread.table
        table.fill(0)
        return table


def next_question(questions: list[Merit], low: Merit, high: Merit) -> Merit:
    """The first that is still open; after those, the nearest to the last, which is a guess."""
    for merit in questions:
        if low < merit <= high:
            return merit
    return low + 1 if questions[-1] <= low else high


HEADER = b"position,to_move,score,plies,best,moves\n"

MOST_BATCH_ROWS = 32
BATCHES_AHEAD = 8  # For each thread, so that one hard position does not leave the others idle.

Chunk = tuple[int, bytes]  # A part of the file, after its number of rows.


def labelled_chunks(
    game: Game, positions: Iterable[Position], count: int, jobs: int
) -> Generator[Chunk, None, None]:
    """The file of the first `count` positions. Close the generator to stop the work."""
    yield 0, HEADER
    labeller, patiently = Labeller(game), Deadline()

    def label(batch: list[Position], meter: Array) -> Chunk:
        text = io.StringIO()
        rows = (_row(position, labeller.merits(position, meter)) for position in batch)
        csv.writer(text, lineterminator="\n").writerows(rows)
        return len(batch), text.getvalue().encode()

    meters = [new_meter() for _ in range(BATCHES_AHEAD * jobs)]
    batch_rows = min(1 + count // (2 * len(meters)), MOST_BATCH_ROWS)
    waiting, free_meters = islice(positions, count), cycle(meters)
    running: deque[Future[Chunk]] = deque()
    with background(jobs, meters) as pool:
        while batch := list(islice(waiting, batch_rows)):
            running.append(pool.submit(label, batch, next(free_meters)))
            while running and (running[0].done() or len(running) == len(meters)):
                yield patiently.await_result(running.popleft())
        yield from map(patiently.await_result, running)


def _row(position: Position, merits: dict[Bitboard, Merit]) -> tuple[object, ...]:
    """Of several best moves, the first in reading order is named."""
    game, ply = position.game, position.ply
    cells = playable(game, position.filled)
    moves = {
        format_move(move): merits[target & cells]
        for move, target in move_targets(game).items()
        if target & cells
    }
    best = max(moves, key=moves.__getitem__)
    scores = (f"{move}:{score_and_plies(game, merit, ply)[0]}" for move, merit in moves.items())
    return position, position.to_move, *position.value_of(moves[best]), best, " ".join(scores)
