"""The follow-up bounds, against a plain search that knows nothing of them."""

import inspect
import random
from collections import Counter
from functools import cache
from types import SimpleNamespace

import pytest

from c3.solver import new_game
from c3.solver.games import bits, rules
from c3.solver.search import follow_up

pytestmark = pytest.mark.slow

BOARDS = [
    new_game("connect", rows, cols, connect)
    for connect, sizes in (
        (3, ((3, 5), (4, 4), (5, 4), (6, 3), (4, 5), (7, 3))),
        (4, ((4, 5), (5, 5), (4, 7), (5, 6), (6, 7), (7, 6), (7, 7), (4, 9), (8, 4))),
    )
    for rows, cols in sizes
]
GAMES_ON_EACH = 150
MOST_EMPTIES = 14

# Each condition of the proofs, and what is left of it once dropped.
CONDITIONS = {
    "the count is even": ("follows = where(miscounted & (odd == 0), 0,", "follows = where(0, 0,"),
    "an odd threat is ignored": ("odd = where(miscounted, odd & (odd - 1), odd)", "pass"),
    "one odd threat a column": ("odd &= ~above(game, odd)", "pass"),
    "rows count from the top": ("game.rows & 1 == 0", "True"),
    "an odd threat flips its column": ("(upper ^ flipped)", "upper"),
    "a loose cell is not sure": ("claimed & ~ready", "claimed"),
    "one even threat a column": ("even & ~above(game, even)", "even"),
    "lines up a column count": ("for step in directions(game):", "for step in across(game):"),
    "late means beneath": ("plan.sure & (filled | beneath)", "plan.sure"),
    "a pair is two cells": ("not several(in_all & plan.loose)", "not in_all & plan.loose"),
    "the pair is in all lines": ("in_all &= line", "in_all = line"),
    "a pair is loose": ("in_all & plan.loose", "in_all & playable(game, filled)"),
    "lines share no column": ("if not lacking & spent:", "if True:"),
    "the mover picks the last cell": ("min(fewest, idle_cells", "max(fewest % 16, idle_cells"),
    "the last pair is played": ("1 - idle", "-1 - idle"),
}


@cache
def reaches(game, mover, other, beta):
    merit = rules.settled_merit(game, mover, other)
    if merit != rules.UNSETTLED:
        return merit >= beta
    cells = bits.each(rules.playable(game, mover | other))
    return not all(reaches(game, other, mover | cell, 1 - beta) for cell in cells)


@pytest.fixture(scope="module")
def endgames():
    """From seeded games in which nobody allows a win at once while they can help it."""
    rng, found = random.Random(10), []
    for game in BOARDS * GAMES_ON_EACH:
        mover = other = 0
        while rules.settled_merit(game, mover, other) == rules.UNSETTLED:
            if bits.count(game.cells ^ mover ^ other) <= MOST_EMPTIES:
                found.append((game, mover, other))
            cells = list(bits.each(rules.playable(game, mover | other)))
            safe = [cell for cell in cells if not rules.winning_cells(game, other, mover | cell)]
            mover, other = other, mover | rng.choice(safe or cells)
    return found


def ceiling_of(module, game, mover, other):
    filled = mover | other
    return module.ceiling(game, mover, filled, rules.threats(game, other) & ~filled)


def too_low(module, game, mover, other):
    ceiling = ceiling_of(module, game, mover, other)
    return ceiling != follow_up.NO_BOUND and reaches(game, mover, other, ceiling + 1)


def test_no_position_is_worth_more_than_its_bound(endgames):
    assert not [position for position in endgames if too_low(follow_up, *position)]
    lost = Counter(
        (game.connect, game.rows % 2, bits.count(mover | other) % 2)
        for game, mover, other in endgames
        if ceiling_of(follow_up, game, mover, other) < 0
    )
    assert len(lost) == 8  # Each length of line, odd and even heights, and either side to move.
    assert min(lost.values()) >= 20


def test_the_bound_without_loops_is_a_case_of_the_full_one(endgames):
    settled = 0
    for game, mover, other in endgames:
        filled = mover | other
        plan = follow_up.plan_of(game, mover, filled, rules.threats(game, other) & ~filled)
        if follow_up.count_rival_lines(game, plan)[0] == 0:
            assert follow_up.stops_every_line(game, plan, filled)
            settled += 1
    assert settled > 1000


@pytest.mark.parametrize("condition", CONDITIONS)
def test_each_condition_is_needed(condition, endgames):
    needed, left = CONDITIONS[condition]
    source, names = inspect.getsource(follow_up), {"__name__": "weakened"}
    assert source.count(needed) == 1
    exec(source.replace(needed, left), names)
    weakened = SimpleNamespace(**names)
    assert any(too_low(weakened, *position) for position in endgames)
