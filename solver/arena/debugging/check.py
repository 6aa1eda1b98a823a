"""Check an agent: ask it about many positions, find its faults, and test what causes them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, get_args

from c3.solver.arena.agents.answers import GLUE, kaggle_remark
from c3.solver.arena.agents.base import KAGGLE, NotReady
from c3.solver.arena.agents.registry import AgentSpec, is_python_file
from c3.solver.arena.conditions import GameSpec, chosen_setup
from c3.solver.arena.debugging import report as words
from c3.solver.arena.debugging import scores
from c3.solver.arena.debugging.causes import Cause, Diagnosis
from c3.solver.arena.debugging.interview import PROOF_MS, Asked, Interview
from c3.solver.arena.debugging.patterns import patterns
from c3.solver.arena.debugging.positions import Plan, plan_for, plan_of
from c3.solver.arena.debugging.replies import Fault, Reply
from c3.solver.arena.debugging.report import Example, Report, Section
from c3.solver.arena.debugging.walk import Walk, Walker
from c3.solver.arena.referee import usual_game_of
from c3.solver.errors import InputError, ignore
from c3.solver.evaluation.evaluator import Evaluator, shared_evaluator
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.wording import counted
from c3.solver.search.clock import Deadline
from c3.solver.system.arguments import callback, milliseconds, whole_number
from c3.solver.tables.table import Folder

EXAMPLES = 3

STALE_STATE = Cause(
    "stale_state",
    "These failures come only after earlier calls: a fresh agent answers otherwise. Clear what it "
    "keeps between calls, such as a table of values, or keep only what holds in any position.",
)


def check_agent(
    agent: AgentSpec | Callable[..., Any],
    game: GameSpec = None,
    *,
    batched: bool = False,
    positions: Any = None,
    view: str = "first",
    seed: int = 1,
    time_ms: int | None = None,
    progress: Callable[[Asked], object] | None = None,
    db: Folder = None,
    evaluator: Evaluator | None = None,
) -> Report:
    """Find an agent's faults and their cause. `positions` is the size of a sample, or the boards.

    With `batched`, the agent is a function from an array of boards, in which the mover is 1, to a
    move for each board or a number for each move. `view` then says whose tokens are 1 in an array
    of `positions`, as for `evaluate_many`.
    """
    evaluator = evaluator or shared_evaluator(db, on_notice=ignore)
    seed, on_progress = whole_number("seed", seed), callback("progress", progress)
    time_ms = None if time_ms is None else milliseconds(time_ms)
    usual = None if batched else usual_game_of([agent], [game])
    setup = chosen_setup(game or usual or "tictactoe", None, None, None, None)
    interview: Interview
    if batched:
        from c3.solver.arena.debugging import network  # It needs NumPy.

        plan, boards = network.plan_for(setup, positions, view, seed)
        interview = network.NetworkInterview(agent, boards, evaluator, seed)
    else:
        interview = Interview(agent, evaluator, time_ms, seed)
        if isinstance(positions, Iterable) and not isinstance(positions, str):
            plan = plan_of(positions, setup.game if game or usual else None)
        else:
            plan = plan_for(setup, positions, seed)
    check = Check(interview, plan)
    check.run(on_progress)
    return check.report()


class Check:
    def __init__(self, interview: Interview, plan: Plan) -> None:
        self.interview, self.plan = interview, plan
        self.title = f"Checking {interview.entrant.name} on {plan.title}"
        self.replies: list[Reply] = []
        self._walk: Walk | None = None
        self._last_judged = _Judged([])

    def run(self, progress: Callable[[Asked], object] = ignore) -> None:
        self._ask_the_plan(progress)
        if not self.replies:
            raise InputError("every position is too hard for c3 to prove; give later ones")
        if self.plan.start and not self.interview.never_starts:
            self._walk = Walker(self.plan.start, self._ask_early, self.plan.walk).walk()

    def _ask_the_plan(self, progress: Callable[[Asked], object]) -> None:
        positions = self.plan.positions
        with closing(self.interview.ask_all(self.plan, progress)) as replies:
            for reply in replies:  # One by one, so that Ctrl-C leaves those so far.
                self.replies.append(reply)
        # A whole board is asked from the start of the game, since late positions first would fill
        # an agent's table with right values. But that order can hide the smallest failures.
        if self.plan.is_whole and self.replies and not self.interview.never_starts:
            replies_so_far = self._judged().replies
            smallest = min(
                (one.position.empties for one in replies_so_far if one.faults), default=0
            )
            self.replies += self.interview.ask([p for p in positions[::-1] if p.empties < smallest])

    def _ask_early(self, positions: list[Position]) -> Iterator[Reply]:
        """For the walk. On a whole board, the replies are known."""
        if not self.plan.is_whole:
            return self.interview.ask_while_easy(positions)
        known = {reply.position: reply for reply in self.replies}
        return (known[position] for position in positions if position in known)

    def report(self, *, is_final: bool = True) -> Report:
        """Of all that was asked so far. Only a final report asks more, and seeks the cause."""
        judged, walk = self._judged(), self._walk
        cause = self._cause(judged) if is_final else None
        if cause:
            judged.correct(cause.wrong_scores)
        replies, counts = judged.replies, self.interview.counts(judged.replies)
        failures = sorted((reply for reply in replies if reply.faults), key=_size)
        if walk and walk.failure and all(one.position != walk.failure.position for one in failures):
            counts.update(walk.failure.faults)
            failures.append(walk.failure)
        examples = [self._example(reply, is_final) for reply in _smallest(failures)]
        if not (cause and cause.name) and examples and all(one.earlier for one in examples):
            cause = STALE_STATE
        found = [cause.words] if cause else []
        if not cause and not self.interview.gave_up:  # Or it saw too few kinds of position.
            found = patterns(replies)
        notes = [*judged.notes(), *self._remarks(replies)]

        sections = [Section(lines=notes)] if notes else []
        if failures and isinstance(forfeit := failures[0].forfeit, NotReady):
            verdict = f"FAIL: {self.interview.entrant.name} does not start: {forfeit}"
        else:
            sections += self._sections(replies, counts, examples)
            label = "Cause" if cause and cause.name else "Pattern"
            sections += (Section(lines=[f"{label}: {sentence}"]) for sentence in found)
            faults = counts["mistake"], counts["wrong_score"], counts["forfeit"]
            verdict = words.verdict_of(*faults, counts["positions"], self._walked())
        return Report(
            agent=self.interview.entrant.name,
            passed=not failures,
            positions=counts["positions"],
            mistakes=counts["mistake"],
            wrong_scores=counts["wrong_score"],
            forfeits=counts["forfeit"],
            cause=cause.name if cause else None,
            skipped_wins=counts["skipped"],
            beaten_by=walk.moves if walk else None,
            start=walk.start if walk else None,
            walked=self._walked(),
            walk_depth=walk.depth if walk else None,
            examples=examples,
            patterns=found,
            notes=notes,
            seed=self.interview.seed,
            title=self.title,
            sections=sections,
            verdict=verdict,
        )

    def _judged(self) -> "_Judged":
        if self._last_judged.count != len(self.replies):
            self._last_judged = _Judged(self.replies)
        return self._last_judged

    def _walked(self) -> int:
        return self._walk.positions if self._walk and not self.plan.is_whole else 0

    def _cause(self, judged: "_Judged") -> Cause | None:
        if len(judged.verdicts) != 1:  # A file may mix games.
            return None
        [verdict] = judged.verdicts.values()
        replies = judged.replies
        is_unread = verdict is None and not scores.is_placeholder(scores.claims_in(replies))
        if not (is_unread or any(reply.faults for reply in replies)):
            return None
        emptiest = max(replies, key=lambda reply: reply.position.empties).position
        return Diagnosis(replies, verdict).cause(lambda: self.interview.recurses_deeply(emptiest))

    def _sections(
        self, replies: list[Reply], counts: Counter[str], examples: list[Example]
    ) -> Iterator[Section]:
        for number, example in enumerate(examples, 1):
            yield words.example_section(number, example)
        skipped = [reply for reply in replies if reply.skips_a_win]
        if skipped and not any(reply.is_mistake for reply in skipped):
            yield words.skipped_wins_section(
                counts["skipped"], counts["wins"], min(skipped, key=_size)
            )
        if self._walk and (self._walk.failure or not (self.plan.is_whole or examples)):
            yield words.walk_section(self._walk)
        is_python = not self.interview.spec or is_python_file(self.interview.spec)
        if is_python and examples and not any(reply.choice for reply in replies):
            advice = "It never made a move. If its code wants another kind of board, add a solve:"
            yield Section(lines=[advice], code=GLUE)

    def _remarks(self, replies: list[Reply]) -> Iterator[str]:
        interview = self.interview
        legal = [reply for reply in replies if reply.choice and not reply.forfeit]
        returned = (reply.choice.returned for reply in legal if reply.choice)
        if interview.kind == KAGGLE and (remark := kaggle_remark(returned)):
            yield remark
        slowest, clock = max((reply.ms for reply in legal), default=0), interview.time_ms
        if interview.overage_ms and slowest > clock and not interview.kind:
            yield f"A move took {slowest:,.0f} ms. In a game, one over {clock:,} forfeits."
        if unproven := interview.unproven.intersection(self.plan.positions):
            yield f"c3 left out {counted(len(unproven), 'position')} too hard to prove."
        if interview.gave_up:
            yield "The check stopped early, because of the forfeits."

    def _example(self, reply: Reply, ask_again: bool) -> Example:
        position, line = reply.position, []
        if reply.choice and reply.is_mistake:
            position, line = position.play(reply.choice.move), [reply.choice.move]
        line += self.interview.evaluator.best_line(position, Deadline(PROOF_MS))
        earlier = self.interview.needed_calls(reply) if ask_again else []
        shown = earlier if earlier and len(earlier) <= words.SHOWN_CALLS else []
        code = self.interview.code_for([*shown, reply.position])
        return words.example_of(reply, line, earlier, code)


class _Judged:
    """The worst reply about each position, with its score judged."""

    def __init__(self, replies: Sequence[Reply]) -> None:
        self.count = len(replies)
        by_game: dict[Game, list[Reply]] = {}
        for reply in replies:
            by_game.setdefault(reply.position.game.with_walls(0), []).append(reply)
        self.verdicts: dict[Game, scores.Verdict | None] = {}
        self._claims = {game: scores.claims_in(own) for game, own in by_game.items()}
        worst: dict[Position, Reply] = {}
        for game, own in by_game.items():
            claims = self._claims[game]
            verdict = None if scores.is_placeholder(claims) else scores.judge(claims)
            self.verdicts[game] = verdict
            for reply in own:
                judged = scores.judged(reply, verdict)
                earlier = worst.setdefault(reply.position, judged)
                if earlier is not judged and len(judged.faults) > len(earlier.faults):
                    worst[reply.position] = judged
        self.replies = list(worst.values())

    def correct(self, wrong_scores: Mapping[Position, bool]) -> None:
        """A tested cause knows better which scores are wrong, and which are estimates."""
        self.replies = [
            reply._replace(wrong_score=wrong_scores.get(reply.position, reply.wrong_score))
            for reply in self.replies
        ]

    def notes(self) -> Iterator[str]:
        if not any(reply.choice for reply in self.replies):
            return
        wrong = {reply.position for reply in self.replies if reply.wrong_score}
        for game, verdict in self.verdicts.items():
            if verdict:
                yield verdict.scale.describe(game)
                if estimates := verdict.estimates - wrong:
                    yield (
                        f"{counted(len(estimates), 'score')} may be estimates, of results further "
                        "on than it looks. Only their direction was checked."
                    )
            elif not self._claims[game]:
                yield "It gives no score, so only its moves were checked."
            elif scores.is_placeholder(self._claims[game]):
                yield "Its score is always the same, so only its moves were checked."
            elif not wrong:
                yield "c3 cannot tell the scale of its scores, so only its moves were checked."


def _size(reply: Reply) -> tuple[int, int, int]:
    return reply.position.empties, -len(reply.faults), reply.depth


def _smallest(failures: list[Reply]) -> list[Reply]:
    """The smallest of each kind of fault, and then the next smallest that are not mirror images."""
    if failures and isinstance(failures[0].forfeit, NotReady):
        return failures[:1]
    firsts = (next((r for r in failures if fault in r.faults), None) for fault in get_args(Fault))
    chosen: dict[Position, Reply] = {}
    for reply in (*filter(None, firsts), *failures):
        if len(chosen) == EXAMPLES:
            break
        chosen.setdefault(reply.position.standard(), reply)
    return sorted(chosen.values(), key=_size)
