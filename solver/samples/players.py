"""An agent that plays both sides of the games that a sample comes from."""

import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from c3.solver.agents.base import Agent, Choice, Forfeit
from c3.solver.agents.registry import resolve
from c3.solver.errors import C3Error
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.matches.referee import ready_alone, require_legal
from c3.solver.search.clock import Deadline

# The positions that follow one, up to a ply or the end of the game. The text is a seed.
SelfPlay = Callable[[Position, int, str], list[Position]]


class AnyBestMove(Agent):
    """`solution`, whose own choice among equals would depend on the clock and on the tables."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def start(self, game: Game, seed: str) -> None:
        self._rng = random.Random(seed)

    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(self._rng.choice(self._evaluator.best_moves(position, Deadline())))


def self_play(agent: str, time_ms: int, evaluator: Evaluator) -> SelfPlay | None:
    """None for `random`, whose moves a draw makes far more cheaply by itself."""
    if agent.lower() == "random":
        return None
    make = partial(AnyBestMove if agent.lower() == "solution" else resolve(agent), evaluator)

    def play_on(position: Position, last_ply: int, seed: str) -> list[Position]:
        try:
            return list(_positions_after(position, last_ply, (make(), make()), time_ms, seed))
        except Forfeit as forfeit:
            raise C3Error(f"{agent} forfeits ({forfeit.ending}): {forfeit}") from None

    return play_on


def _positions_after(
    position: Position, last_ply: int, sides: tuple[Agent, Agent], time_ms: int, seed: str
) -> Iterator[Position]:
    with ExitStack() as running:
        for side, agent in enumerate(sides):
            running.enter_context(ready_alone(agent, position.game, f"{seed} {side}"))
        while position.ply < last_ply and not position.is_over:
            move = sides[position.ply & 1].choose(position, time_ms).move
            require_legal(position, move)
            position = position.play(move)
            yield position
