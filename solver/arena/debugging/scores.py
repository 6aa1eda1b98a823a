"""The scores that an agent claims: whose they are, on what scale, and which of them are wrong.

Nobody tells us an agent's convention, so we take the one that makes the most claims right.
`docs/debugging.md` has the method.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count
from statistics import median_low, mode
from typing import Literal, NamedTuple, get_args

from c3.solver.games.game import Game
from c3.solver.games.position import Position, Value

View = Literal["first", "mover", "second"]  # The player for whom a high score is good.

# With lines to count, an estimate is often exact by luck, but not for long.
LUCKY_PLIES, LEAST_WITNESSES, EXACT_SHARE = 4, 10, 0.8


class Claim(NamedTuple):
    position: Position
    truth: Value
    score: float
    hurried: bool = False  # It took most of its clock, which may have cut its search short.


class Scale(NamedTuple):
    view: View
    draw: float = 0
    win: float = 0  # How far from `draw` a win in one is.
    slowest_win: float = 0  # The same for the furthest win that the agent sees.
    line: float = 0  # Where lines are counted, the worth of one; 0 if only the winner is claimed.

    def lead(self, claim: Claim) -> float:
        """The claim as the first player's, with a draw as 0."""
        flip = self.view == "second" or (self.view == "mover" and claim.position.ply & 1)
        return self.draw - claim.score if flip else claim.score - self.draw

    def is_right(self, claim: Claim) -> bool:
        lead, truth = self.lead(claim), claim.truth.score
        if self.line:
            return math.isclose(lead, self.line * truth, rel_tol=1e-6, abs_tol=1e-9)
        return lead * truth > 0 if truth else abs(lead) < 1e-9

    def is_certain(self, claim: Claim) -> bool:
        """Whether it is as large as a win. Anything smaller may be an estimate."""
        return abs(self.lead(claim)) >= self.slowest_win > 0

    def describe(self, game: Game) -> str:
        first, second = game.tokens
        owner = {"first": first, "second": second, "mover": "the mover"}[self.view]
        words = f"Its scores read as {owner}'s, with {self.draw:g} for a draw"
        if self.line:
            return f"{words} and {self.line:g} for each line ahead."
        if not self.win:
            return f"{words}."
        about = "about " * (self.slowest_win < self.win)
        return f"{words} and {about}{self.draw + self.win:g} for a win."


class Verdict(NamedTuple):
    scale: Scale
    wrong: set[Claim]
    estimates: set[Claim]  # Not the true value, but further on than the agent looks.


def judge(claims: Sequence[Claim]) -> Verdict | None:
    """The claims of one game's positions. None if they are all the same, as a placeholder is."""
    if len({str(claim.score) for claim in claims}) < 2:
        return None
    scale = _scale_of(claims)
    has_margin = claims[0].position.game.rule_set.has_margin
    by_plies = defaultdict(list)  # Only a win or a loss shows how far an agent sees.
    for claim in claims:
        if claim.truth.score:
            found = scale.is_right(claim) and (has_margin or scale.is_certain(claim))
            by_plies[claim.truth.plies].append((claim.position.empties, found))

    @cache
    def sees(plies: int, empties: int) -> bool:
        """Whether it finds most results that are as far off, on boards that are as open."""
        levels = [
            [found for open_cells, found in level if open_cells >= empties]
            for depth, level in by_plies.items()
            if depth >= plies + LUCKY_PLIES * has_margin
        ]
        if has_margin:
            total = sum(map(len, levels))
            return total >= LEAST_WITNESSES and sum(map(sum, levels)) >= EXACT_SHARE * total
        return any(sum(level) > max(len(level) / 2, 1) for level in levels)

    def is_estimate(claim: Claim) -> bool:
        if claim.truth.plies == 1 or math.isnan(claim.score) or scale.is_certain(claim):
            return False
        # An agent may look for a win one move past its depth, and otherwise guess there.
        plies = claim.truth.plies + (claim.truth.score == 0 and not has_margin)
        return claim.hurried or not sees(plies, claim.position.empties)

    untrue = {claim for claim in claims if not scale.is_right(claim)}
    estimates = set(filter(is_estimate, untrue))
    return Verdict(scale, untrue - estimates, estimates)


def _scale_of(claims: Sequence[Claim]) -> Scale:
    """The nearer a result, the more its claim counts: every agent sees the nearest."""
    last_draws = [c.score for c in claims if c.truth == (0, 1) and math.isfinite(c.score)]
    draws = [0, mode(last_draws)] if last_draws else [0]
    scale = max(
        (Scale(view, draw) for draw in draws for view in get_args(View)),
        key=lambda scale: sum(c.truth.plies**-3 for c in claims if scale.is_right(c)),
    )
    results = [claim for claim in claims if claim.truth.score and scale.is_right(claim)]
    if claims[0].position.game.rule_set.has_margin:
        near = [claim for claim in results if claim.truth.plies <= 2]
        return scale._replace(line=_worth_of_a_line(scale, near))
    sizes = (_size(scale, [c for c in results if c.truth.plies == plies]) for plies in count(1))
    slowest = win = next(sizes)
    size = next(sizes)
    if win / 2 <= size < win:  # As in 10 - depth. The steps are even for as far as it sees.
        step = win - size
        while size and math.isclose(size, slowest - step):
            slowest, size = size, next(sizes)
    return scale._replace(win=win, slowest_win=slowest)


def _size(scale: Scale, claims: list[Claim]) -> float:
    """The usual size of some claims. If it depends on the cells left, the least of those sizes."""
    by_empties = defaultdict(list)
    for claim in claims:
        by_empties[claim.position.empties].append(abs(scale.lead(claim)))
    return min(map(median_low, by_empties.values()), default=0)


def _worth_of_a_line(scale: Scale, claims: list[Claim]) -> float:
    """0 unless the claims grow with the margin, as they do not if a win has a score of its own."""
    by_margin = defaultdict(list)
    for claim in claims:
        by_margin[abs(claim.truth.score)].append(scale.lead(claim) / claim.truth.score)
    usual = [mode(ratios) for ratios in by_margin.values()]
    return mode(usual) if usual and usual.count(mode(usual)) > len(usual) / 2 else 0
