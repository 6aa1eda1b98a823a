"""Name the bug in an agent, but only after testing it.

A bug is named if a search that has it gives the agent's answers, on every position that is tried.
"""

import graphlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from c3.solver.arena.debugging import scores
from c3.solver.arena.debugging.catalogue import BACKWARD_CURE, Bug, MakeSearch, catalogue
from c3.solver.arena.debugging.faulty_minimax import NO_LIMIT, Expected, Minimax, TooLarge
from c3.solver.arena.debugging.replies import Reply
from c3.solver.games.game import Move
from c3.solver.games.position import Position
from c3.solver.games.wording import counted

DEPTHS = (NO_LIMIT, 6, 5, 4, 3, 2, 1)  # Each bug is tried at each.
NODES_A_POSITION, NODES_A_SEARCH = 5000, 60_000  # Larger positions are not tried.
SCREEN, SCREEN_EMPTIES = 20, 5  # So many small positions come first, to refute most searches.
CHECKPOINTS = (8, 16, 40, 160, 640)  # After so many, the scores are compared too.
LEAST_TO_OUTDO = 100  # By then a bug must predict more than a mere depth limit does.

LEAST_POSITIONS = 30
LEAST_SIGNS = 4  # Answers that the same search, without the bug, could not give.
LEAST_SHARE_OF_SIGNS = 0.25  # Of those that the bug would give, if ties were broken by chance.
LEAST_LEAD = 8  # In bits: how much more of the answers one cause must predict than its rival.

_NO_MOVE_CRASH = re.compile(r"(UnboundLocalError|Error: .*None).*$")


class Cause(NamedTuple):
    name: str | None  # None if several causes give the same answers.
    words: str
    wrong_scores: Mapping[Position, bool] = {}  # Of the positions whose scores it explains.


class Fit(NamedTuple):
    """A search that gives all the answers on which it was tried."""

    bug: Bug
    depth: int
    expected: dict[Position, Expected]
    has_its_scores: bool


class Diagnosis:
    """`replies` are of one game, and `verdict` is that of their scores."""

    def __init__(self, replies: Sequence[Reply], verdict: scores.Verdict | None) -> None:
        answered = (one for one in replies if not one.forfeit or one.forfeit.ending != "timeout")
        self._replies = {reply.position: reply for reply in _in_trial_order(list(answered))}
        self._verdict, self._game = verdict, replies[0].position.game
        self._has_scores = not scores.is_placeholder(scores.claims_in(replies))
        self._correct_searches = {depth: Minimax(depth) for depth in DEPTHS}

    def cause(self, recurses_deeply: Callable[[], bool | None]) -> Cause | None:
        if len(self._replies) < LEAST_POSITIONS:
            return None
        limit = self._depth_limit()
        if backward := self._backward_estimates(limit):
            return backward
        if not (limit and self._is_tested(limit)):
            deeper = [depth for depth in DEPTHS if not limit or depth > limit.depth]
            return _cause_of(self._best_fits(limit, deeper), self._replies)
        # A search that stops after one or two moves answers just as some deep and faulty ones do.
        is_deep = recurses_deeply() if limit.depth <= 2 else False
        if is_deep is False:
            return _cause_of([limit], self._replies)
        bugs = self._best_fits(None, (NO_LIMIT,))
        return _cause_of(bugs if is_deep else [limit, *bugs], self._replies)

    def _depth_limit(self) -> Fit | None:
        """The deepest correct search that gives the answers, if any of them is a mistake."""
        mistakes = [reply for reply in self._replies.values() if reply.is_mistake]
        deepest = min((reply.depth - 1 for reply in mistakes), default=0)
        has_margin = self._game.rule_set.has_margin
        for depth in DEPTHS[1:] if has_margin and mistakes else range(deepest, 0, -1):
            bug = Bug("depth_limit", f"looks only {counted(depth, 'move')} ahead", _DEEPER, [])
            if has_margin:
                fit = self._try(bug, Minimax, depth, NO_LIMIT)
            else:
                expected = {at: self._correct(reply, depth) for at, reply in self._replies.items()}
                is_same = all(_allows(expected[at], reply) for at, reply in self._replies.items())
                fit = self._with_scores(bug, depth, expected) if is_same else None
            if isinstance(fit, Fit) and any(one.position in fit.expected for one in mistakes):
                return fit
        return None

    def _is_tested(self, limit: Fit) -> bool:
        """Unknown estimates can explain any move. So scores must agree, or ties go by one order."""
        if limit.has_its_scores or self._game.rule_set.has_margin:
            return True
        ties = [
            (reply.choice.move, limit.expected[position].moves, list(reply.truth.moves))
            for position, reply in self._replies.items()
            if reply.choice
        ]
        # A Python set has an order of its own, which changes with what it holds.
        if all(move == next(m for m in set(every) if m in tied) for move, tied, every in ties):
            return True
        passed_over: dict[Move | None, set[Move | None]] = defaultdict(set)
        for move, tied, _ in ties:
            passed_over[move] |= {*tied} - {move}
        try:
            graphlib.TopologicalSorter(passed_over).prepare()
        except graphlib.CycleError:
            return False
        return True

    def _backward_estimates(self, limit: Fit | None) -> Cause | None:
        """Only of a search that is otherwise right."""
        if not (self._verdict and self._verdict.backwards):
            return None
        near = (reply for reply in self._replies.values() if reply.position.empties <= 2)
        is_right = self._verdict.depth if limit is None else True
        if self._game.rule_set.has_margin:
            is_right = not any(reply.forfeit or reply.is_mistake for reply in near)
        words = (
            "Its estimates favour the wrong player: on the whole, the better a position is, the "
            f"lower they are. {len(self._verdict.backwards):,} of them favour the loser."
        )
        return Cause("backward_estimates", f"{words} {BACKWARD_CURE}") if is_right else None

    def _best_fits(self, limit: Fit | None, depths: Sequence[int]) -> list[Fit]:
        """The bug that predicts most of the answers, and any others that it does not outdo."""
        tried = (self._fit_of(bug, limit, depths) for bug in catalogue(self._game))
        fits = list(filter(None, tried))
        unbeaten = [one for one in fits if all(self._lead(two, one) < LEAST_LEAD for two in fits)]
        by_name = {fit.bug.name: fit for fit in reversed(unbeaten)}
        return list(by_name.values())

    def _fit_of(self, bug: Bug, limit: Fit | None, depths: Sequence[int]) -> Fit | None:
        for make in bug.searches:
            refuted_at = NO_LIMIT
            for depth, most_empties in self._trials(depths):
                # A limit changes nothing in a position that ends within it.
                if refuted_at <= min(depth, most_empties) < NO_LIMIT:
                    continue
                fit = self._try(bug, make, depth, most_empties, limit)
                if isinstance(fit, Position) and depth == most_empties == NO_LIMIT:
                    refuted_at = fit.empties
                if not isinstance(fit, Fit) or not self._shows_its_bug(fit):
                    continue
                if limit is None or self._lead(fit, limit) >= LEAST_LEAD:
                    return fit
        return None

    def _trials(self, depths: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Each depth, with the most empty cells on which to try it."""
        yield from ((depth, NO_LIMIT) for depth in depths)
        if self._game.rule_set.has_margin:  # With estimates of its own, only late moves are known.
            yield from ((NO_LIMIT, empties) for empties in DEPTHS[1:-1])

    def _try(
        self, bug: Bug, make: MakeSearch, depth: int, most: int, rival: Fit | None = None
    ) -> Fit | Position | None:
        """If the answers refute the search, the largest position that it took."""
        search, expected, nodes = make(depth), {}, NODES_A_SEARCH
        for position, reply in self._replies.items():
            if position.empties > most:
                continue
            search.nodes_left = NODES_A_POSITION
            try:
                expected[position] = search.expect(position)
            except TooLarge:
                most = position.empties - 1
            else:
                if not _allows(expected[position], self._as_meant(bug, reply)):
                    return position
                if len(expected) in CHECKPOINTS and not self._scores_agree(bug, depth, expected):
                    return max(expected, key=lambda position: position.empties)
                is_due = len(expected) == LEAST_TO_OUTDO
                if rival and is_due and self._lead(Fit(bug, depth, expected, False), rival) <= 0:
                    return None
            if (nodes := nodes - NODES_A_POSITION + search.nodes_left) <= 0:
                break
        return self._with_scores(bug, depth, expected)

    def _with_scores(self, bug: Bug, depth: int, expected: dict[Position, Expected]) -> Fit | None:
        """None if its scores refute it, or it was tried too little."""
        if len(expected) < LEAST_POSITIONS or not self._scores_agree(bug, depth, expected):
            return None
        kinds = len({score for _, score in self._score_pairs(bug, expected)})
        return None if kinds == 1 else Fit(bug, depth, expected, has_its_scores=kinds > 1)

    def _score_pairs(
        self, bug: Bug, expected: dict[Position, Expected]
    ) -> list[tuple[scores.Claim, int]]:
        """Each of the agent's scores, beside the search's."""
        replies = (self._as_meant(bug, self._replies[at]) for at in expected)
        claims = scores.claims_in(replies) if self._has_scores else []
        return [(one, own) for one in claims if (own := expected[one.position].score) is not None]

    def _scores_agree(self, bug: Bug, depth: int, expected: dict[Position, Expected]) -> bool:
        pairs, scale = self._score_pairs(bug, expected), self._verdict and self._verdict.scale
        draws = [claim for claim, score in pairs if score == 0]
        # With no limit there are no estimates, so a draw has one score for each side.
        kinds = {(claim.side, claim.score) for claim in draws}
        if (
            depth == NO_LIMIT
            and not self._game.rule_set.has_margin
            and len(kinds) > len(dict(kinds))
        ):
            return False
        if scale and scale.win and not bug.meant and any(map(scale.is_result, draws)):
            return False
        return scores.agree(pairs)

    def _as_meant(self, bug: Bug, reply: Reply) -> Reply:
        if bug.meant is None or reply.choice is None:
            return reply
        return reply._replace(choice=bug.meant(self._game, reply.choice), forfeit=None)

    def _shows_its_bug(self, fit: Fit) -> bool:
        """A bug that leaves a choice would also fit an agent that merely errs now and then."""
        odd_moves = odd_scores = 0
        by_chance = 0.0
        replies = [self._replies[position] for position in fit.expected]
        for reply, expected in zip(replies, fit.expected.values(), strict=True):
            correct = self._correct(reply, fit.depth)
            odd_moves += not _allows(correct, reply)
            by_chance += len({*expected.moves} - {*correct.moves}) / len(expected.moves)
            if reply.score is not None and self._as_meant(fit.bug, reply).score is None:
                odd_scores += 1
            elif reply.score is not None and fit.has_its_scores:
                odd_scores += expected.score != correct.score
        ever_moves = any(reply.choice for reply in replies)
        errs_enough = odd_moves >= LEAST_SHARE_OF_SIGNS * by_chance - 1
        return ever_moves and errs_enough and max(odd_moves, odd_scores) >= LEAST_SIGNS

    def _correct(self, reply: Reply, depth: int) -> Expected:
        """What a search of that depth, with no bug, may answer."""
        if self._game.rule_set.has_margin and depth < reply.position.empties:
            search = self._correct_searches[depth]
            search.nodes_left = math.inf
            return search.expect(reply.position)
        mine = -1 if reply.side else 1
        seen = {move: mine * scores.seen_at(depth, one) for move, one in reply.truth.moves.items()}
        best = max(seen.values())
        return Expected([move for move in seen if seen[move] == best], best)

    def _lead(self, one: Fit, other: Fit) -> float:
        """How many bits more of the answers one predicts, where both were tried."""
        bits = 0.0
        for position in one.expected.keys() & other.expected.keys():
            ours, theirs = one.expected[position], other.expected[position]
            bits += math.log2(_choices(theirs) / _choices(ours))
            bits += one.has_its_scores - other.has_its_scores
        return bits


_DEEPER = "That is no bug if it is meant to. A deeper search makes fewer of these mistakes."


def _in_trial_order(replies: list[Reply]) -> Iterator[Reply]:
    by_size = sorted(replies, key=lambda reply: reply.position.empties)
    failures = [reply for reply in by_size if reply.forfeit or reply.is_mistake]
    small = [reply for reply in by_size if reply.position.empties <= SCREEN_EMPTIES]
    spread = small[:: len(small) // SCREEN + 1]
    return chain(spread, failures[:SCREEN], by_size)


def _choices(expected: Expected) -> int:
    return len({*expected.moves} - {None}) or 1


def _allows(expected: Expected, reply: Reply) -> bool:
    if reply.choice and reply.choice.move in expected.moves:
        return True
    if None not in expected.moves or reply.forfeit is None:
        return False
    return reply.forfeit.ending == "illegal" or bool(_NO_MOVE_CRASH.search(str(reply.forfeit)))


def _cause_of(fits: list[Fit], replies: dict[Position, Reply]) -> Cause | None:
    if not fits:
        return None
    fit, *others = fits
    tested = "moves and scores" if fit.has_its_scores else "moves"
    where = f"Its {tested} agree on all {len(fit.expected):,} positions that were tried."
    words = f"It answers as a minimax would that {fit.bug.words}. {where}"
    if others:
        rivals = ", or that ".join(other.bug.words for other in others)
        return Cause(
            None, f"{words} But so would one that {rivals}, so c3 cannot tell which it is."
        )
    wrong = {}
    for position, expected in fit.expected.items():
        reply = replies[position]
        if fit.bug.name == "move_as_score" and fit.bug.meant:
            wrong[position] = True
        elif fit.has_its_scores and reply.score is not None and not fit.bug.meant:
            wrong[position] = _is_wrong(expected, reply, fit.depth)
    return Cause(fit.bug.name, f"{words} {fit.bug.cure}", wrong)


def _is_wrong(expected: Expected, reply: Reply, depth: int) -> bool:
    """Whether a faulty search's score is neither true nor an estimate."""
    if reply.position.game.rule_set.has_margin:
        is_estimate = depth < reply.value.plies
    else:
        is_estimate = depth < reply.value.plies and not expected.score
    return not is_estimate and expected.score != (-1 if reply.side else 1) * reply.value.score
