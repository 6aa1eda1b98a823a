import random
from collections import Counter
from functools import cache
from math import comb

import pytest

from c3.solver.arena.tally import bounds

SCORES = (0, 0.25, 0.5, 0.75, 1)


@cache
def bounds_of(counts):
    return bounds(Counter(dict(zip(SCORES, counts, strict=True))))


def simulate(as_first, as_second, pairs, matches, rng):
    """The interval of each match, given A's chances of a loss, a draw and a win as each side."""
    for _ in range(matches):
        halves = (rng.choices(range(3), chances, k=pairs) for chances in (as_first, as_second))
        quarters = Counter(map(sum, zip(*halves, strict=True)))
        yield bounds_of(tuple(quarters[score] for score in range(5)))


def equal_agents(draws, first_wins):
    decided = 1 - draws
    as_first = decided * (1 - first_wins), draws, decided * first_wins
    return as_first, as_first[::-1]


EQUAL = [equal_agents(draws, 0.5) for draws in (0, 0.3, 0.6, 0.9)] + [
    equal_agents(0.2, 0.9),
    ((0.1, 0, 0.9), (0.8, 0.2, 0)),  # Level in points, by many small gains and a few large losses.
]


@pytest.mark.parametrize("pairs", [1, 2, 3, 5, 6, 9, 12, 17, 25, 50, 200])
@pytest.mark.slow
def test_between_equal_agents_a_winner_is_named_in_at_most_one_match_in_twenty(pairs):
    rng, matches = random.Random(pairs), 500
    for chances in EQUAL:
        intervals = simulate(*chances, pairs, matches, rng)
        assert sum(low > 0.5 or high < 0.5 for low, high in intervals) <= 0.05 * matches


@pytest.mark.parametrize("pairs", range(1, 60))
def test_the_level_holds_exactly_where_it_is_tightest(pairs):
    """That is when each pair is won or lost whole, on the toss of a coin."""
    named = (won for won in range(pairs + 1) if bounds_of((pairs - won, 0, 0, 0, won))[0] > 0.5)
    assert 2 * sum(comb(pairs, won) for won in named) / 2**pairs <= 0.05


def test_a_better_agent_is_found_and_its_true_share_is_covered():
    chances, share = (0.25, 0.2, 0.55), 0.65
    intervals = list(simulate(chances, chances, 50, 400, random.Random(1)))
    assert sum(low > 0.5 for low, _ in intervals) > 0.85 * 400
    assert sum(low <= share <= high for low, high in intervals) >= 0.95 * 400


@pytest.mark.parametrize(("score", "needed"), [(1, 6), (0.75, 10)])
def test_a_clean_sweep_needs_no_more_pairs_than_any_sound_method_would(score, needed):
    """An equal agent can score so much in a share 0.5 / score of pairs, and 0 in the rest."""
    assert (0.5 / score) ** needed <= 0.025 < (0.5 / score) ** (needed - 1)
    assert bounds(Counter({score: needed - 1}))[0] <= 0.5 < bounds(Counter({score: needed}))[0]


def test_the_approximation_agrees_with_weights_that_are_really_drawn():
    rng = random.Random(2)
    for size in (1, 2, 4, 10, 30):
        scores = rng.choices(SCORES, k=size)
        for bound, extreme, place in zip(bounds(Counter(scores)), (0, 1), (250, -250), strict=True):
            means = []
            for _ in range(10_000):
                weighted = [(rng.expovariate(1), score) for score in (*scores, extreme)]
                means.append(sum(w * s for w, s in weighted) / sum(w for w, _ in weighted))
            assert bound == pytest.approx(sorted(means)[place], abs=0.01)


def test_the_bounds_hold_the_mean_at_any_size():
    rng = random.Random(3)
    assert bounds(Counter()) == (0, 1)
    for _ in range(300):
        counts = [rng.choice((0, 0, 1, 7, 1000, 100_000)) for _ in SCORES]
        low, high = bounds_of(tuple(counts))
        points = sum(score * count for score, count in zip(SCORES, counts, strict=True))
        assert 0 <= low < high <= 1
        assert low * sum(counts) <= points <= high * sum(counts)
        assert bounds_of(tuple(counts[::-1])) == pytest.approx((1 - high, 1 - low))
