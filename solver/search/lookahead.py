"""Iterative deepening: ever better guesses at the best move."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache

from c3.solver.games.bits import Bitboard, each, lowest
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.prospects import prospects
from c3.solver.games.rules import immediate_wins, playable
from c3.solver.search import clock
from c3.solver.search.calls import LIMIT, STOPPED, Kernel, Words, new_meter, new_request, task
from c3.solver.search.clock import Deadline, OutOfTime

PER_WIN = 100_000  # More than the prospects of any board.
INFINITY = STOPPED - 1
INLINE_NODES = 500  # A smaller search is over before another thread could wake to run it.


def best_guess(
    position: Position, deadline: Deadline, plies: int | None = None, among: Bitboard = -1
) -> Bitboard:
    """The best of some cells found in time, at most `plies` deep. There always is one."""
    reach = position.empties if plies is None else min(plies, position.empties)
    with suppress(OutOfTime):
        for guess in _guesses(position, deadline, reach, among):
            best = guess
    return best


@lru_cache(maxsize=16)
def load_lookahead(game: Game) -> Kernel:
    """Call it ahead of time, so that no clock pays for it."""
    return Kernel("lookahead_kernel", game)


def outlook(position: Position, depth: int, beta: int, meter: Words) -> int:
    """What the mover can expect, so many plies on. From `beta` up, it is only a lower bound."""
    game = position.game
    return load_lookahead(game).run(
        new_request(game, task(game, *position.sides, depth, beta)), meter
    )


def _guesses(
    position: Position, deadline: Deadline, plies: int, among: Bitboard
) -> Iterator[Bitboard]:
    game, (mover, other) = position.game, position.sides
    if wins := immediate_wins(game, mover, other):
        yield lowest(wins)
        return
    children = {
        cell: position.with_token(cell) for cell in each(playable(game, mover | other) & among)
    }
    cells = sorted(children, key=lambda cell: -prospects(game, mover | cell, other))
    yield cells[0]
    for depth in range(plies):
        best = -INFINITY
        for cell in list(cells):
            value = -_outlook_in_time(children[cell], depth, -best, deadline)
            if value > best:  # The last round's choice goes first, so this is an improvement.
                best = value
                cells.insert(0, cells.pop(cells.index(cell)))
                yield cell
        if abs(best) >= PER_WIN or len(cells) == 1:
            return


def _outlook_in_time(position: Position, depth: int, beta: int, deadline: Deadline) -> int:
    deadline.check()
    value = outlook(position, depth, beta, new_meter(nodes := INLINE_NODES))
    while value == STOPPED and not clock.HAS_THREADS:  # It keeps no table, so it starts again.
        deadline.check()
        value = outlook(position, depth, beta, new_meter(nodes := 2 * nodes))
    if value != STOPPED:
        return value
    meter = new_meter()
    with ThreadPoolExecutor(1) as pool:
        try:
            return deadline.await_result(pool.submit(outlook, position, depth, beta, meter))
        finally:
            meter[LIMIT] = 0
