"""A position's value and its moves' values, each as soon as it is proven."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf

from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Move
from c3.solver.games.position import Position, Value
from c3.solver.search.clock import Deadline, OutOfTime

# Every open question gets a turn of each length, so that a hard one holds up no easy one. The
# search keeps what an unfinished turn proved.
TURNS_MS = (10, 100, 500, inf)


def values_as_proven(
    evaluator: Evaluator, position: Position, time_ms: float, abandoned: Callable[[], bool]
) -> Iterator[tuple[Move | None, Value]]:
    """Each move with its value, whose plies count that move. None stands for the position."""
    waiting: list[Move | None] = [None, *position.moves()]
    for turn_ms in TURNS_MS:
        for move in list(waiting):
            if move not in waiting:
                continue
            allowed_ms = min(turn_ms, time_ms)
            turn = Deadline(allowed_ms, abandoned)
            proven: dict[Move | None, Value] = {}
            with suppress(OutOfTime):
                proven = _prove(evaluator, position, move, turn)
            time_ms -= allowed_ms - 1000 * turn.seconds_left()  # Loading code is off the clock.
            yield from ((known, value) for known, value in proven.items() if known in waiting)
            waiting = [other for other in waiting if other not in proven]


def _prove(
    evaluator: Evaluator, position: Position, move: Move | None, deadline: Deadline
) -> dict[Move | None, Value]:
    if move is not None:
        return {move: position.value_of(-evaluator.solve(position.play(move), deadline).merit)}
    merit, cell, _ = evaluator.solve(position, deadline)
    best = [position.move_into(cell)] if cell else []  # It is worth what the position is.
    return dict.fromkeys([None, *best], position.value_of(merit))
