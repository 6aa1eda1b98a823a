"""The scores that an agent claims: whose they are, on what scale, and which of them are wrong.

Nobody tells us an agent's convention, so we take the one that makes the most claims right.
`docs/debugging.md` has the rules.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, pairwise
from statistics import StatisticsError, correlation, median_low
from typing import Literal, NamedTuple, get_args

from c3.solver.arena.debugging.replies import Reply
from c3.solver.games.game import Game
from c3.solver.games.position import Position, Value
from c3.solver.games.prospects import prospects

View = Literal["first", "mover", "second", "waiter"]  # The player for whom a high score is good.

# Estimates favour the wrong player if their rank correlation with the truth and with c3's own
# estimates is this far below zero, and so many standard errors below it.
LEAST_CORRELATION, LEAST_STANDARD_ERRORS = 0.15, 3


class Claim(NamedTuple):
    position: Position
    truth: Value
    score: float
    is_hurried: bool = False

    @property
    def side(self) -> int:
        return self.position.ply & 1


class Scale(NamedTuple):
    view: View
    draw: float = 0
    win: float = 0  # How far from `draw` a win in one is.
    slowest_win: float = 0  # The same for the furthest win that the agent sees.
    line: float = 0  # Where lines are counted, the worth of one; 0 if only the winner is claimed.

    def lead(self, claim: Claim) -> float:
        """The claim as the first player's, with a draw as 0."""
        is_firsts = self.view in ("first", "waiter" if claim.side else "mover")
        return claim.score - self.draw if is_firsts else self.draw - claim.score

    def is_right(self, claim: Claim) -> bool:
        """Whether it names the right winner or, if it counts lines, the nearest to the margin."""
        lead, truth = self.lead(claim), claim.truth.score
        if self.line:
            return abs(lead / self.line - truth) < 0.5
        return lead * truth > 0 if truth else abs(lead) < 1e-9

    def is_result(self, claim: Claim) -> bool:
        """Whether it is as large as a win. Anything smaller may be an estimate."""
        return abs(self.lead(claim)) >= self.slowest_win

    def describe(self, game: Game) -> str:
        first, second = game.tokens
        owners = {"first": first, "second": second, "mover": "the mover", "waiter": "the opponent"}
        words = f"Its scores read as {owners[self.view]}'s, with {self.draw:g} for a draw"
        if self.line:
            return f"{words} and {self.line:g} for each line ahead."
        if not self.win:
            return f"{words}."
        about = "about " if self.slowest_win < self.win else ""
        return f"{words} and {about}{self.draw + self.win:g} for a win."


class Verdict(NamedTuple):
    scale: Scale
    depth: int | None  # If its scores are those of a correct search, how far that looks.
    wrong: set[Claim]
    estimates: set[Position]  # Not the true value, but of a result further on than it looks.
    backwards: set[Claim]  # If its estimates favour the wrong player, those that do.


def claims_in(replies: Iterable[Reply]) -> list[Claim]:
    return [
        Claim(reply.position, reply.value, score, reply.is_hurried)
        for reply in replies
        if (score := reply.score) is not None
    ]


def is_placeholder(claims: Sequence[Claim]) -> bool:
    return len({str(claim.score) for claim in claims}) < 2  # As text, nan is nan.


def agree(pairs: Iterable[tuple[Claim, int]]) -> bool:
    """Whether each claim may be a search's score, on any scale and from either player's view.

    That is so if, for each side, the claims fall into the search's order or into the reverse.
    """
    sides: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for claim, expected in pairs:
        if math.isnan(claim.score):
            return False
        sides[claim.side][expected].append(claim.score)
    for groups in sides.values():
        steps = list(pairwise(groups[expected] for expected in sorted(groups)))
        rises = all(max(lower) < min(higher) for lower, higher in steps)
        if not (rises or all(min(lower) > max(higher) for lower, higher in steps)):
            return False
    return True


def seen_at(depth: int, value: Value) -> int:
    """The score that a correct search of so many moves finds, with 0 for its estimates."""
    return value.score if value.plies <= depth else 0


def judge(claims: Sequence[Claim]) -> Verdict | None:
    """The claims of one game's positions. None if their scale cannot be told."""
    has_margin = claims[0].position.game.rule_set.has_margin
    scale = _margin_scale(claims) if has_margin else _winner_scale(claims)
    if scale is None:
        return None
    if has_margin:
        # An estimate of the margin is often exact by luck, so only a tested cause can fault one.
        depth, wrong = None, {claim for claim in claims if math.isnan(claim.score)}
        untrue = (claim.truth.plies for claim in claims if not scale.is_right(claim))
        nearest = min(untrue, default=math.inf)
        guesses = [claim for claim in claims if claim.truth.plies >= nearest]
    else:
        finds_wins = all(scale.is_right(c) for c in claims if c.truth.plies == 1 and c.truth.score)
        depth = _depth_of(claims) if finds_wins else None
        wrong = set() if depth else _wrong_claims(scale, claims)
        guesses = [
            claim
            for claim in claims
            if (not seen_at(depth, claim.truth) if depth else not scale.is_result(claim))
        ]
    guesses = [claim for claim in guesses if claim not in wrong]
    estimates = [claim for claim in guesses if claim.truth.score or has_margin]
    backwards = set(_backwards(scale, guesses)) if estimates else set()
    positions = {claim.position for claim in estimates}
    return Verdict(scale, depth, wrong, positions, backwards)


def judged(reply: Reply, verdict: Verdict | None) -> Reply:
    """The reply, with whether its score is right or wrong."""
    if verdict is None or reply.score is None:
        return reply
    [claim] = claims_in([reply])
    is_wrong = claim in verdict.wrong or claim in verdict.backwards
    is_right = verdict.scale.is_right(claim) and reply.position not in verdict.estimates
    return reply._replace(wrong_score=is_wrong and not reply.forfeit, right_score=is_right)


def _depth_of(claims: Sequence[Claim]) -> int | None:
    furthest = max(claim.truth.plies for claim in claims)
    for depth in range(furthest, 0, -1):
        if agree((claim, seen_at(depth, claim.truth)) for claim in claims):
            return depth
    return None


def _wrong_claims(scale: Scale, claims: Sequence[Claim]) -> set[Claim]:
    """For scores that no correct search gives."""
    results = [claim for claim in claims if scale.is_result(claim)]
    makes_estimates = any(0 < abs(scale.lead(claim)) < scale.slowest_win for claim in claims)
    found = {
        (claim.truth.plies, claim.position.empties) for claim in results if scale.is_right(claim)
    }

    def is_wrong(claim: Claim) -> bool:
        if math.isnan(claim.score):
            return True
        if scale.is_result(claim) or (claim.truth.plies == 1 and claim.truth.score):
            return not scale.is_right(claim)
        if makes_estimates or claim.is_hurried or not claim.truth.score:
            return False
        # It claims a draw. That is wrong if it finds results as far off, on a board as open.
        needed = claim.truth.plies, claim.position.empties
        return any(plies >= needed[0] and empties >= needed[1] for plies, empties in found)

    return set(filter(is_wrong, claims))


def _likeliest_scale(claims: Sequence[Claim]) -> Scale:
    """Only the nearest results count, since every agent sees those."""
    last_draws = {claim.score for claim in claims if claim.truth == (0, 1)}
    draws = [0, *filter(math.isfinite, last_draws)] if len(last_draws) == 1 else [0]
    near = [claim for claim in claims if claim.truth.score and claim.truth.plies <= 2]
    return max(
        (Scale(view, draw) for draw in draws for view in get_args(View)),
        key=lambda scale: sum(map(scale.is_right, near)),
    )


def _winner_scale(claims: Sequence[Claim]) -> Scale | None:
    """None unless, as each side, its usual score for a win in one stands out as a win."""
    scale = _likeliest_scale(claims)
    for side in {claim.side for claim in claims}:
        mine = -1 if side else 1
        own = [claim for claim in claims if claim.side == side and not math.isnan(claim.score)]
        wins = [mine * scale.lead(claim) for claim in own if claim.truth == (mine, 1)]
        others = [mine * scale.lead(claim) for claim in own if claim.truth.score != mine]
        if wins and median_low(wins) <= max(0, _upper_quartile(others)):
            return None
    results = [claim for claim in claims if claim.truth.score and scale.is_right(claim)]
    sizes = (_size(scale, [c for c in results if c.truth.plies == plies]) for plies in count(1))
    slowest = win = next(sizes)
    size = next(sizes)
    if win / 2 <= size < win:  # As in 10 - depth. The steps are even for as far as it sees.
        step = win - size
        while size and math.isclose(size, slowest - step):
            slowest, size = size, next(sizes)
    return scale._replace(win=win, slowest_win=slowest) if win else None


def _upper_quartile(numbers: list[float]) -> float:
    return sorted(numbers)[3 * len(numbers) // 4] if numbers else 0


def _size(scale: Scale, claims: list[Claim]) -> float:
    """The usual size of some claims. If it depends on the cells left, the least of those sizes."""
    by_empties = defaultdict(list)
    for claim in claims:
        by_empties[claim.position.empties].append(abs(scale.lead(claim)))
    sizes = [size for group in by_empties.values() for size in group]
    if sizes and 2 * sizes.count(usual := median_low(sizes)) > len(sizes):
        return usual
    return min(map(median_low, by_empties.values()), default=0)


def _margin_scale(claims: Sequence[Claim]) -> Scale | None:
    """None unless one scale fits every position with one move left, which needs no search."""
    scale = _likeliest_scale(claims)
    last = [claim for claim in claims if claim.truth.plies == 1]
    ratios = [scale.lead(claim) / claim.truth.score for claim in last if claim.truth.score]
    if not ratios:
        return None
    scales = scale._replace(line=max(0, median_low(ratios))), scale
    return next((one for one in scales if all(map(one.is_right, last))), None)


def _backwards(scale: Scale, guesses: list[Claim]) -> list[Claim]:
    """The estimates that name the loser, if as a whole they rank positions in reverse."""
    sides = [[claim for claim in guesses if claim.side == side] for side in (0, 1)]
    for groups in (sides, sides[:1], sides[1:]):  # A sign may be wrong for one side only.
        if _are_reversed(scale, groups):
            return [c for group in groups for c in group if scale.lead(c) * c.truth.score < 0]
    return []


def _are_reversed(scale: Scale, groups: list[list[Claim]]) -> bool:
    """Each side is ranked apart, since to have the move is an advantage of its own."""
    leads = _ranks([scale.lead(claim) for claim in group] for group in groups)
    truths = _ranks([claim.truth.score for claim in group] for group in groups)
    ours = _ranks([prospects(*claim.position) for claim in group] for group in groups)
    try:
        with_truth, with_ours = correlation(leads, truths), correlation(leads, ours)
    except StatisticsError:  # There are too few, or they are all alike.
        return False
    least = max(LEAST_CORRELATION, LEAST_STANDARD_ERRORS / math.sqrt(len(leads)))
    return with_truth < LEAST_CORRELATION and (with_truth + with_ours) / 2 < -least


def _ranks(groups: Iterable[Sequence[float]]) -> list[float]:
    """Each number's place in its group, from -1 to 1."""
    ranks: list[float] = []
    for group in groups:
        ordered = sorted(group)
        ranks += (
            (bisect_left(ordered, number) + bisect_right(ordered, number)) / len(group) - 1
            for number in group
        )
    return ranks
