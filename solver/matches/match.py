"""Games between two agents, in pairs with the colours swapped."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from c3.solver.agents.registry import Maker
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Game
from c3.solver.games.setup import Setup
from c3.solver.matches.records import Record
from c3.solver.matches.referee import play_game

SEED_RANGE = 1_000_000_000
MAX_GAMES = 1_000_000


class Entrant(NamedTuple):
    name: str
    make: Maker


class Round(NamedTuple):
    """One game of a pairing."""

    game: Game
    seed: int
    side: int  # Of the pairing's first-named agent.


def fresh_seed() -> int:
    return random.randrange(SEED_RANGE)


def check_game_count(games: int) -> None:
    if games % 2 or not 2 <= games <= MAX_GAMES:
        raise InputError(
            f"--games must be even, from 2 to {MAX_GAMES:,}: games come in colour-swapped pairs"
        )


def rounds(setup: Setup, games: int, seed: int) -> Iterator[Round]:
    rng = random.Random(seed)
    for _ in range(games // 2):
        game = setup.draw(rng)
        for side in (0, 1):
            yield Round(game, rng.randrange(SEED_RANGE), side)


def play_round(a: Entrant, b: Entrant, round_: Round, time_ms: int, evaluator: Evaluator) -> Record:
    first, second = (b, a) if round_.side else (a, b)
    agents = first.make(evaluator), second.make(evaluator)
    return play_game(round_.game, (first.name, second.name), agents, time_ms, round_.seed)


@dataclass
class Tally:
    """A match so far. Each pair of figures is A's, then B's."""

    agents: list[str]
    games: int = 0
    wins: list[int] = field(default_factory=lambda: [0, 0])
    draws: int = 0
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    slowest_ms: list[int] = field(default_factory=lambda: [0, 0])
    unproven: list[int] = field(default_factory=lambda: [0, 0])

    def add(self, record: Record, side_of_a: int) -> None:
        self.games += 1
        self.draws += record.winner is None
        for agent, side in enumerate((side_of_a, 1 - side_of_a)):
            self.wins[agent] += record.winner == side
            self.forfeits[agent] += record.forfeited_by(side)
            self.slowest_ms[agent] = max([self.slowest_ms[agent], *record.ms[side::2]])
            self.unproven[agent] += sum(index % 2 == side for index in record.unproven)
