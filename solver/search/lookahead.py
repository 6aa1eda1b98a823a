"""Iterative deepening: ever better guesses at the best move."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from c3.solver.games.bits import Bitboard, each, lowest
from c3.solver.games.position import Position
from c3.solver.games.prospects import prospects
from c3.solver.games.rules import immediate_wins, playable
from c3.solver.search.clock import Deadline, OutOfTime
from c3.solver.search.kernel_tools import background, new_meter
from c3.solver.search.lookahead_kernel import INFINITY, PER_WIN, outlook

SHALLOW = 4  # A search of fewer plies is over before another thread could wake to run it.


def best_guess(position: Position, deadline: Deadline, plies: int | None = None) -> Bitboard:
    """The best cell found in time, at most `plies` deep. However short the time, there is one."""
    reach = position.empties if plies is None else min(plies, position.empties)
    with suppress(OutOfTime):
        for guess in _guesses(position, deadline, reach):
            best = guess
    return best


def load(position: Position) -> None:
    """Have the kernel ready, so that no clock pays for it."""
    outlook(position.game, *position.sides, 0, INFINITY, new_meter())


def _guesses(position: Position, deadline: Deadline, plies: int) -> Iterator[Bitboard]:
    game, (mover, other) = position.game, position.sides
    if wins := immediate_wins(game, mover, other):
        yield lowest(wins)
        return
    cells = list(each(playable(game, position.filled)))
    cells.sort(key=lambda cell: -prospects(game, mover | cell, other))
    yield cells[0]
    meter = new_meter()
    with background(1, [meter]) as pool:
        for depth in range(plies):
            best = -INFINITY
            for cell in list(cells):
                reply = partial(outlook, game, other, mover | cell, depth, -best, meter)
                deadline.check()
                value = -(reply() if depth < SHALLOW else deadline.await_result(pool.submit(reply)))
                if value > best:  # The last round's choice goes first, so this is an improvement.
                    best = value
                    cells.insert(0, cells.pop(cells.index(cell)))
                    yield cell
            if abs(best) >= PER_WIN or len(cells) == 1:
                return
