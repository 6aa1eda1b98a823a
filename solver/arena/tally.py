"""What a match's games add up to, and its confidence interval. `docs/matches.md` has the method."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import blake2b
from statistics import NormalDist
from typing import Literal

from c3.solver.arena.records import Record

Stronger = Literal["a", "b"] | None


@dataclass
class Counts:
    """Each pair of figures is A's, then B's."""

    agents: list[str]
    games: int = 0
    wins: list[int] = field(default_factory=lambda: [0, 0])
    draws: int = 0
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    slowest_ms: list[int] = field(default_factory=lambda: [0, 0])
    unproven: list[int] = field(default_factory=lambda: [0, 0])


@dataclass(kw_only=True)
class Summary(Counts):
    distinct: int
    points: float  # A's share, a draw counting half.
    interval: list[float]
    stronger: Stronger
    verdict: str


class Tally:
    """A match so far. Games must come in order, so that each pair stays together."""

    def __init__(self, agents: list[str]) -> None:
        self.counts = Counts(agents)
        self._seen: set[bytes] = set()
        self._pair: list[tuple[float, bool]] = []  # For each game: A's points, and if it is new.
        self._all_pairs: Scores = Counter()
        self._new_pairs: Scores = Counter()  # Those that held a game not played before.

    def add(self, record: Record, side_of_a: int) -> None:
        self._count(record, side_of_a)
        game = _fingerprint(record)
        self._pair.append(((record.result_for(side_of_a) + 1) / 2, game not in self._seen))
        self._seen.add(game)
        if len(self._pair) == 2:
            points, new = zip(*self._pair, strict=True)
            self._all_pairs[sum(points) / 2] += 1
            self._new_pairs[sum(points) / 2] += any(new)
            self._pair.clear()

    def _count(self, record: Record, side_of_a: int) -> None:
        counts = self.counts
        counts.games += 1
        counts.draws += record.winner is None
        for agent, side in enumerate((side_of_a, 1 - side_of_a)):
            counts.wins[agent] += record.winner == side
            counts.forfeits[agent] += record.forfeited_by(side)
            times = (ms for index, ms in enumerate(record.ms) if record.side_of(index) == side)
            counts.slowest_ms[agent] = max([counts.slowest_ms[agent], *times])
            counts.unproven[agent] += sum(record.side_of(i) == side for i in record.unproven)

    def summary(self) -> Summary:
        counts, distinct = self.counts, len(self._seen)
        # New pairs alone would favour an agent that wins in many ways and loses in one.
        lows, highs = zip(bounds(self._new_pairs), bounds(self._all_pairs), strict=True)
        low, high = min(lows), max(highs)
        stronger: Stronger = "a" if low > 0.5 else "b" if high < 0.5 else None
        return Summary(
            **vars(counts),
            distinct=distinct,
            points=(counts.wins[0] + counts.draws / 2) / counts.games if counts.games else 0.5,
            interval=[low, high],
            stronger=stronger,
            verdict=_verdict(counts, distinct, stronger),
        )


def _fingerprint(record: Record) -> bytes:
    """The same for the same game, whoever played it. It is short, so that a million fit."""
    game = record.start, record.moves, record.winner
    return blake2b(repr(game).encode(), digest_size=8).digest()


def labels(agents: list[str]) -> list[str]:
    """The agents' names, told apart if they are the same."""
    a, b = agents
    return [f"{a} (A)", f"{b} (B)"] if a == b else agents


def _verdict(counts: Counts, distinct: int, stronger: Stronger) -> str:
    names = labels(counts.agents)
    words = "These games do not show that either agent is stronger."
    if stronger:
        better, worse = names if stronger == "a" else names[::-1]
        words = f"These games show that {better} is stronger than {worse}."
    if repeats := counts.games - distinct:
        were = "was a repeat" if repeats == 1 else "were repeats"
        words += f" {repeats:,} of the {counts.games:,} {were}, and repeats add no evidence."
    return words


TAIL = 0.025  # The chance of a miss, on each side.
STEPS = 1000  # Bounds are rounded outwards, to a tenth of a percent.
HALVINGS = 40

Scores = Counter[float]  # How often each score came up.


def bounds(scores: Scores) -> tuple[float, float]:
    opponents = Counter({1 - score: count for score, count in scores.items()})
    return _lower_steps(scores) / STEPS, (STEPS - _lower_steps(opponents)) / STEPS


def _lower_steps(scores: Scores) -> int:
    """Gaffke's bound: add a score of 0, weigh all at random, take a low quantile of the mean."""
    scores = scores + Counter({0.0: 1})
    mean = sum(score * count for score, count in scores.items()) / scores.total()
    low, high = 0, math.ceil(STEPS * mean)
    while high - low > 1:
        middle = (low + high) // 2
        if _chance_below(middle / STEPS, scores) <= TAIL:
            low = middle
        else:
            high = middle
    return low


def _chance_below(limit: float, scores: Scores) -> float:
    """The chance that the randomly weighted mean is below a limit between 0 and the plain mean.

    The weights are exponential, so this is the tail of a sum of gamma variables, which the
    saddlepoint approximation (Barndorff-Nielsen's r*) gives closely even for a single score.
    """
    gaps = [(limit - score, count) for score, count in scores.items()]
    tilt = _root(lambda t: sum(n * gap / (1 - t * gap) for gap, n in gaps), 0, 1 / limit)
    surprise = sum(n * math.log1p(-tilt * gap) for gap, n in gaps)
    if surprise < 0.01:  # So near the mean, the formula is 0 / 0.
        return 0.5
    r = math.sqrt(2 * surprise)
    u = tilt * math.sqrt(sum(n * (gap / (1 - tilt * gap)) ** 2 for gap, n in gaps))
    return NormalDist().cdf(-r - math.log(u / r) / r)


def _root(rising: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return low
