"""Confidence bounds for the mean of scores from 0 to 1. `docs/matches.md` explains the method."""

import math
from collections import Counter
from collections.abc import Callable
from statistics import NormalDist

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
