"""Labelled positions as CSV, made by many threads and kept in order."""

import csv
import io
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from itertools import cycle, islice

from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, move_targets
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position
from c3.solver.games.rules import Merit, playable, score_and_plies
from c3.solver.samples.labeller import Labeller
from c3.solver.search.clock import Deadline
from c3.solver.search.kernel_tools import background, new_meter
from c3.store.arrays import Array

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
