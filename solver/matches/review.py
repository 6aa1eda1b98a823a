"""A game's moves against perfect play."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Move
from c3.solver.games.position import Position, Value
from c3.solver.matches.records import Record
from c3.solver.search.clock import Deadline, OutOfTime

Verdict = Literal["perfect", "mistake", "unsettled"]


class Reviewed(NamedTuple):
    """One move. A mistake changes the score; a slower win is not one."""

    position: Position
    move: Move
    before: Value | None
    after: Value | None
    best: list[Move]  # Given for a mistake.

    @property
    def cost(self) -> int | None:
        if self.before is None or self.after is None:
            return None
        return abs(self.before.score - self.after.score)

    @property
    def verdict(self) -> Verdict:
        return "unsettled" if self.cost is None else "mistake" if self.cost else "perfect"


def review_game(
    record: Record, evaluator: Evaluator, clock: Callable[[], Deadline]
) -> list[Reviewed]:
    """Review each move under a deadline of its own."""
    positions = list(record.positions())
    reviewed = []
    after = evaluator.evaluate_until(positions[-1], clock(), moves=False).value
    # From the end, so that each search finds the next position's work done.
    for position, move in reversed(list(zip(positions, record.moves, strict=False))):
        deadline = clock()
        evaluation = evaluator.evaluate_until(position, deadline, moves=False)
        item = Reviewed(position, move, evaluation.value, after, [])
        if item.cost and evaluation.best is not None:
            item.best.append(evaluation.best)
            with suppress(OutOfTime):
                item.best[:] = evaluator.best_moves(position, deadline)
        reviewed.append(item)
        after = evaluation.value
    return reviewed[::-1]
