"""The built-in agents: the course's baselines, which ignore the clock, and those that search."""

import math
import random
from contextlib import suppress

from c3.solver.arena.agents.base import Agent, Choice
from c3.solver.arena.agents.traps import Trapper, worth_trapping
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position
from c3.solver.games.rules import MAX_MERIT
from c3.solver.search.clock import Deadline, OutOfTime, Unfinished
from c3.solver.search.lookahead import best_guess, load_lookahead
from c3.solver.system.stopwatch import Stopwatch


class FirstAgent(Agent):
    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(position.moves()[0])


class RandomAgent(Agent):
    def start(self, game: Game, seed: str) -> None:
        self._rng = random.Random(seed)

    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(self._rng.choice(position.moves()))


class FixedDepthAgent(Agent):
    """Minimax on the score as it stands some plies ahead. Ties go to the first move."""

    def __init__(self, depth: int) -> None:
        self._depth = depth

    def choose(self, position: Position, time_ms: int) -> Choice:
        best, choice = -MAX_MERIT, position.moves()[0]
        for move in position.moves():
            sides = position.play(move).sides
            value = -_negamax(position.game, *sides, self._depth - 1, -MAX_MERIT, -best)
            if value > best:
                best, choice = value, move
        return Choice(choice)


def _negamax(
    game: Game, mover: Bitboard, other: Bitboard, depth: int, alpha: int, beta: int
) -> int:
    """The mover's score, exact between alpha and beta. The pruning changes no choice."""
    if depth == 0 or rules.is_over(game, mover, other):
        return rules.score(game, mover, other)
    for cell in bits.each(rules.playable(game, mover | other)):
        alpha = max(alpha, -_negamax(game, other, mover | cell, depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


# Left on the clock, for a busy machine that wakes us late.
RESERVE_MS = 25
RESERVE_SHARE = 0.1
PROOF_SHARE = 0.75  # The rest is for a guess, should the proof not come.
TRAP_SHARE = 0.5
QUICKER_WIN_SHARE = 0.02  # Where a book has a win, but does not say how soon.


class HeuristicAgent(Agent):
    def start(self, game: Game, seed: str) -> None:
        load_lookahead(game)

    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(position.move_into(best_guess(position, _safe_deadline(time_ms))))


class LadderAgent(HeuristicAgent):
    """Searches to a depth and not to a time, so its moves are the same on any machine."""

    grace_ms = math.inf  # A forfeit on time would depend on the machine too.

    def __init__(self, plies: int) -> None:
        self._plies = plies

    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(position.move_into(best_guess(position, Deadline(), self._plies)))


class SolutionAgent(Agent):
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._trapper = Trapper(evaluator)

    def start(self, game: Game, seed: str) -> None:
        if self._evaluator.prepare(game):
            load_lookahead(game)

    def choose(self, position: Position, time_ms: int) -> Choice:
        deadline = _safe_deadline(time_ms)
        stored, _ = self._evaluator.look_up(position, deadline)
        is_won = stored.low > 0 and not position.game.rule_set.has_margin
        share = QUICKER_WIN_SHARE if is_won else PROOF_SHARE
        try:
            merit, cell, source = self._evaluator.solve(position, deadline.share(share))
        except Unfinished as proven:
            return _best_so_far(position, proven, deadline)
        # Any other move than the book's would leave the book.
        if source != "book" and worth_trapping(position, merit):
            with suppress(OutOfTime):
                return Choice(self._trapper.best_trap(position, deadline.share(TRAP_SHARE)))
        return Choice(position.move_into(cell))


def _safe_deadline(time_ms: int) -> Deadline:
    """By the referee's kind of time, so that a suspended search still gets all of its clock."""
    watch = Stopwatch()
    return Deadline(time_ms * (1 - RESERVE_SHARE) - RESERVE_MS, now=lambda: watch.seconds)


def _best_so_far(position: Position, proven: Unfinished, deadline: Deadline) -> Choice:
    """Keep a win or a draw that is proven. Otherwise guess, among the moves not proven to lose."""
    if proven.best and proven.low >= 0:
        keeps_value = proven.low > 0 and not position.game.rule_set.has_margin
        return Choice(position.move_into(proven.best), unproven=not keeps_value)
    hopeful = sum(cell for cell, high in proven.ceilings.items() if high >= min(proven.high, 0))
    return Choice(position.move_into(best_guess(position, deadline, among=hopeful)), unproven=True)


class SometimesRandom(Agent):
    """Another built-in agent, which on each turn has a chance of moving at random instead."""

    def __init__(self, agent: Agent, chance: float) -> None:
        self._agent, self._chance, self.grace_ms = agent, chance, agent.grace_ms

    def start(self, game: Game, seed: str) -> None:
        self._seed = seed
        self._agent.start(game, seed)

    def choose(self, position: Position, time_ms: int) -> Choice:
        move = random_move(position, self._chance, self._seed)
        return self._agent.choose(position, time_ms) if move is None else Choice(move)


def random_move(position: Position, chance: float, seed: str) -> Move | None:
    """A move with that chance. The position is part of the seed, so one seed serves a game."""
    if not chance:
        return None
    rng = random.Random(f"{seed} {position.first} {position.second} {position.game.walls}")
    return rng.choice(position.moves()) if rng.random() < chance else None
