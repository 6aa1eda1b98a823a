"""The agents that search with compiled code."""

import gc
import math
from contextlib import suppress

from c3.solver.agents.base import Agent, Choice
from c3.solver.agents.traps import Trapper, worth_trapping
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position
from c3.solver.search.clock import Deadline, OutOfTime
from c3.solver.system.stopwatch import Stopwatch

# Left on the clock, for a busy machine that wakes us late.
RESERVE_MS = 25
RESERVE_SHARE = 0.1
PROOF_SHARE = 0.75  # The rest is for a guess, should the proof not come.
TRAP_SHARE = 0.5


class HeuristicAgent(Agent):
    def start(self, game: Game, seed: str) -> None:
        _load_lookahead(game)

    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(_guess(position, _safe_deadline(time_ms)))


class LadderAgent(HeuristicAgent):
    """Searches to a depth and not to a time, so its moves are the same on any machine."""

    grace_ms = math.inf  # A forfeit on time would depend on the machine too.

    def __init__(self, plies: int) -> None:
        self._plies = plies

    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(_guess(position, Deadline(), self._plies))


class SolutionAgent(Agent):
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._trapper = Trapper(evaluator)

    def start(self, game: Game, seed: str) -> None:
        if self._evaluator.prepare(game):
            _load_lookahead(game)

    def choose(self, position: Position, time_ms: int) -> Choice:
        deadline = _safe_deadline(time_ms)
        try:
            merit, cell, source = self._evaluator.solve(position, deadline.share(PROOF_SHARE))
        except OutOfTime:
            return Choice(_guess(position, deadline), unproven=True)
        # Any other move than the book's would leave the book.
        if source != "book" and worth_trapping(position, merit):
            with suppress(OutOfTime):
                return Choice(self._trapper.best_trap(position, deadline.share(TRAP_SHARE)))
        return Choice(position.move_into(cell))


def _safe_deadline(time_ms: int) -> Deadline:
    """By the referee's kind of time, so that a suspended search still gets all of its clock."""
    watch = Stopwatch()
    return Deadline(time_ms * (1 - RESERVE_SHARE) - RESERVE_MS, now=lambda: watch.seconds)


def _guess(position: Position, deadline: Deadline, plies: int | None = None) -> Move:
    from c3.solver.search.lookahead import best_guess  # Loads Numba.

    return position.move_into(best_guess(position, deadline, plies))


def _load_lookahead(game: Game) -> None:
    from c3.solver.search.lookahead import load

    load(Position(game))
    if not gc.get_freeze_count():
        gc.freeze()  # One sweep over Numba's objects takes longer than a short clock.
