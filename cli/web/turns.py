"""Prove things in short turns, and tell of each as it comes. A search keeps its work between turns.

Each function yields after every turn, even one that proved nothing, so that a caller with one
thread can do other work in between.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from math import inf
from typing import TypeVar

from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Move
from c3.solver.games.position import Bounds, Position, Value
from c3.solver.search.clock import Deadline, OutOfTime

Result = TypeVar("Result")
Subject = Move | None  # A move, or None for the position itself.

FIRST_TURN_MS = 500  # Each later one is twice as long, since starting again costs a little.
TRIES_MS = (10, 100, 500, inf)  # Every move gets each in turn, so a hard one delays no easy one.
ROUND_SHARES = (0.03, 0.47)  # Of the time. A round spends its share on values, then on who wins.


class Budget:
    """Time to search in. What passes between turns does not count."""

    def __init__(self, ms: float, has_left: Callable[[], bool]) -> None:
        self._ms, self._has_left = ms, has_left

    def turns(self, work: Callable[[Deadline], Result], most_ms: float = inf) -> Iterator[Result]:
        """What `work` gives in each turn. There is always one, as a table answers in no time."""
        for doublings in count():
            allowed = max(0, min(FIRST_TURN_MS * 2**doublings, most_ms, self._ms))
            result = work(turn := Deadline(allowed, self._has_left))
            spent = allowed - 1000 * turn.seconds_left()  # Loading code is off the clock.
            self._ms, most_ms = self._ms - spent, most_ms - spent
            yield result
            if min(self._ms, most_ms) <= 0 or self._has_left():
                return


def facts_as_proven(
    evaluator: Evaluator, position: Position, time_ms: float, has_left: Callable[[], bool]
) -> Iterator[dict[Subject, Value | Bounds]]:
    """Exact values, whose plies count the move. Where one takes long, who wins comes first."""
    waiting: list[Subject] = [None, *position.moves()]
    for share in ROUND_SHARES:
        budget = Budget(share * time_ms, has_left)
        for try_ms in TRIES_MS:
            for subject in list(waiting):
                if subject not in waiting:  # It came with the position's own value.
                    continue
                for proven in budget.turns(partial(_values, evaluator, position, subject), try_ms):
                    yield {one: value for one, value in proven.items() if one in waiting}
                    waiting = [one for one in waiting if one not in proven]
                    if proven:
                        break
        if not waiting or has_left():
            return
        budget = Budget(share * time_ms, has_left)
        for winners in budget.turns(partial(_winners, evaluator, position)):
            yield {one: bounds for one, bounds in winners.items() if one in waiting}
            if all(one in winners and winners[one].low == winners[one].high for one in waiting):
                break


def _values(
    evaluator: Evaluator, position: Position, subject: Subject, turn: Deadline
) -> dict[Subject, Value]:
    with suppress(OutOfTime):
        if subject is not None:
            return {subject: position.value_of(-evaluator.merit(position.play(subject), turn))}
        merit, cell, _ = evaluator.solve(position, turn)
        best = [position.move_into(cell)] if cell else []  # It is worth what the position is.
        return dict.fromkeys([None, *best], position.value_of(merit))
    return {}


def _winners(evaluator: Evaluator, position: Position, turn: Deadline) -> dict[Subject, Bounds]:
    """Bounds on the score, wherever they rule out a win for one side."""
    found = evaluator.evaluate_until(position, turn, moves=True, plies=False)
    winners: dict[Subject, Bounds] = {}
    for subject, value in [(None, found.value), *found.moves.items()]:
        bounds = found.bounds if subject is None else found.move_bounds.get(subject)
        if value:
            sign = (value.score > 0) - (value.score < 0)
            bounds = Bounds(sign, sign)
        if bounds and not bounds.low < 0 < bounds.high:
            winners[subject] = bounds
    return winners


def line_as_proven(
    evaluator: Evaluator, position: Position, time_ms: float, has_left: Callable[[], bool]
) -> Iterator[tuple[list[Move], bool]]:
    """Best play as far as it is proven, and whether that is to the end of the game."""
    line: list[Move] = []

    def go_on(turn: Deadline) -> list[Move]:
        return evaluator.best_line(position, turn)

    for moves in Budget(time_ms, has_left).turns(go_on):
        for move in moves:
            line, position = [*line, move], position.play(move)
        yield line, position.is_over
        if position.is_over:
            return
