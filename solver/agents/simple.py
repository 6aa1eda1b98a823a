"""The course's baseline agents. None of them looks at the clock."""

import random

from c3.solver.agents.base import Agent, Choice
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rules import MAX_MERIT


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
