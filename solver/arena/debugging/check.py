"""Ask an agent about many positions, and find the smallest ones that it gets wrong."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import NamedTuple, get_args

from c3.solver.arena.agents.answers import kaggle_remark
from c3.solver.arena.agents.base import KAGGLE, OVERAGE_MS, Forfeit, Kind, NotReady
from c3.solver.arena.agents.registry import Entrant
from c3.solver.arena.debugging.findings import Fault, Reply, patterns
from c3.solver.arena.debugging.scores import Claim, judge
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, ready_alone, take_turn
from c3.solver.errors import ignore
from c3.solver.evaluation.batch import evaluate_all
from c3.solver.evaluation.evaluator import Evaluation, Evaluator
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position
from c3.solver.games.wording import counted
from c3.solver.search.clock import Deadline
from c3.solver.system.stopwatch import Stopwatch

PROOF_MS = 2000  # For the truth of one position.
BATCH = 256
EXAMPLES = 3
# The agent starts again after each forfeit, so a run gives up after so many, or so long in them.
MOST_FORFEITS, MOST_FORFEITED_MS = 25, 10_000


class Example(NamedTuple):
    reply: Reply
    line: list[Move]  # The agent's mistake and then best play; with no mistake, best play.
    earlier: Sequence[Position]  # What the agent must be asked first, for it to fail here.
    repeats: bool  # Whether it failed in this way again.


class Report(NamedTuple):
    positions: int
    mistakes: int
    wrong_scores: int
    forfeits: int
    examples: list[Example]  # Smallest first: those with the fewest empty cells.
    patterns: list[str]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return not (self.mistakes or self.wrong_scores or self.forfeits)


class Check:
    """With no `time_ms`, the agent is told the usual clock, but lateness is not a fault."""

    def __init__(self, entrant: Entrant, evaluator: Evaluator, time_ms: int | None, seed: int):
        self.kind: Kind = ""
        self.time_ms = time_ms or DEFAULT_CLOCK_MS
        self._entrant, self._evaluator, self.seed = entrant, evaluator, seed
        self._overage_ms = 0 if time_ms else OVERAGE_MS
        self._truths: dict[Position, Evaluation] = {}
        self._replies: list[Reply] = []
        self._unproven: set[Position] = set()
        self._gave_up = False

    def ask(self, positions: Sequence[Position], progress: Callable[[], object] = ignore) -> None:
        """In order, and of one run of the agent for each board, as long as it does not forfeit."""
        forfeits: list[Reply] = []
        for _, alike in groupby(positions, lambda position: position.game):
            with closing(self._answers(self._proven(list(alike)))) as replies:
                for reply in replies:
                    self._replies.append(reply)
                    progress()
                    forfeits += [reply] * bool(reply.forfeit)
                    if reply.forfeit and _is_hopeless(forfeits):
                        self._gave_up = True
                        return

    def ask_all(self, positions: Sequence[Position], progress: Callable[[], object]) -> None:
        """A whole board, from the start of the game.

        Late positions first would fill an agent's table with right values, and so hide its bugs.
        They come second, since this order can hide or never reach the smallest failures.
        """
        self.ask(positions, progress)
        if sizes := [reply.position.empties for reply in self._judged()[0] if reply.faults]:
            self.ask([one for one in reversed(positions) if one.empties < min(sizes)])

    def report(self, *, ask_again: bool = True) -> Report:
        """Of all that was asked so far. `ask_again` tries each example on a fresh agent."""
        replies, notes = self._judged()
        failures = sorted((reply for reply in replies if reply.faults), key=_size)
        examples = [self._example(reply, ask_again) for reply in _smallest(failures)]
        found = [] if self._gave_up else patterns(replies)  # It saw too few kinds of position.
        if examples and all(example.earlier for example in examples):
            found.insert(
                0,
                "These failures come only after earlier calls: a fresh agent answers otherwise. "
                "Look at what it keeps between calls, such as a table of values. (In a game, "
                "one run of an agent plays only one side.)",
            )
        forfeits, mistakes, wrong_scores = (
            sum(fault in reply.faults for reply in failures) for fault in get_args(Fault)
        )
        notes += self._remarks(replies)
        return Report(len(replies), mistakes, wrong_scores, forfeits, examples, found, notes)

    def _proven(self, positions: list[Position]) -> Iterator[Evaluation]:
        for start in range(0, len(positions), BATCH):
            batch = positions[start : start + BATCH]
            new = [position for position in batch if position not in self._truths]
            for truth in evaluate_all(self._evaluator, new, PROOF_MS, moves=True):
                self._truths[truth.position] = truth
                if truth.value is None or None in truth.moves.values():
                    self._unproven.add(truth.position)
            yield from (self._truths[one] for one in batch if one not in self._unproven)

    def _answers(self, truths: Iterator[Evaluation]) -> Generator[Reply, None, None]:
        watch, truth = Stopwatch(), next(truths, None)
        while truth:
            agent, started = self._entrant.make(self._evaluator), watch.seconds
            asked: list[Position] = []
            try:
                with ready_alone(agent, truth.position.game, str(self.seed)):
                    self.kind = agent.kind
                    while truth:
                        agent.overage_ms, started = self._overage_ms, watch.seconds
                        choice, ms = take_turn(agent, truth.position, self.time_ms, watch)
                        yield Reply(truth, choice, None, ms, len(asked), asked)
                        asked.append(truth.position)
                        truth = next(truths, None)
            except Forfeit as forfeit:
                assert truth is not None
                yield Reply(
                    truth, None, forfeit, 1000 * (watch.seconds - started), len(asked), asked
                )
                truth = next(truths, None)

    def _judged(self) -> tuple[list[Reply], list[str]]:
        """The worst reply about each position, and how the scores were read."""
        claims: dict[Game, dict[int, Claim]] = {}
        for index, reply in enumerate(self._replies):
            if reply.choice and (score := reply.choice.score) is not None:
                claim = Claim(reply.position, reply.value, score, reply.ms > self.time_ms / 2)
                claims.setdefault(reply.position.game.with_walls(0), {})[index] = claim
        replies, notes = list(self._replies), []
        if not claims and any(reply.choice for reply in replies):
            notes.append("It gives no score, so only its moves were checked.")
        for game, own in claims.items():
            if not (verdict := judge(list(own.values()))):
                notes.append("Its score is always the same, so only its moves were checked.")
                continue
            notes.append(verdict.scale.describe(game))
            if verdict.estimates:
                count = counted(len(verdict.estimates), "score")
                notes.append(f"{count} passed as estimates, of results further on than it looks.")
            for index, claim in own.items():
                replies[index] = replies[index]._replace(
                    wrong_score=claim in verdict.wrong, right_score=verdict.scale.is_right(claim)
                )
        replies.sort(key=lambda reply: len(reply.faults))
        return list({reply.position: reply for reply in replies}.values()), notes

    def _remarks(self, replies: list[Reply]) -> Iterator[str]:
        choices = [reply.choice for reply in replies if reply.choice]
        if self.kind == KAGGLE and (remark := kaggle_remark(one.returned for one in choices)):
            yield remark
        slowest = max((reply.ms for reply in replies if reply.choice), default=0)
        if self._overage_ms and slowest > self.time_ms and not self.kind:
            yield f"A move took {slowest:,.0f} ms. In a game, one over {self.time_ms:,} forfeits."
        if self._unproven:
            yield f"c3 left out {counted(len(self._unproven), 'position')} too hard to prove."
        if self._gave_up:
            yield "The check stopped early, because of the forfeits."

    def _example(self, reply: Reply, ask_again: bool) -> Example:
        position, line = reply.position, []
        if reply.choice and reply.is_mistake:
            position, line = position.play(reply.choice.move), [reply.choice.move]
        line += self._evaluator.best_line(position, Deadline(PROOF_MS))
        if not ask_again or reply.ms > self.time_ms or self._repeats(reply, []):
            return Example(reply, line, [], True)
        earlier = reply.asked_with[: reply.calls_before]
        if not earlier or not self._repeats(reply, earlier):
            return Example(reply, line, [], False)
        while len(earlier) > 1:  # Keep a half of the calls, as long as a half is enough.
            halves = earlier[len(earlier) // 2 :], earlier[: len(earlier) // 2]
            if not (enough := next((h for h in halves if self._repeats(reply, h)), None)):
                break
            earlier = enough
        # An agent that chooses at random may have got this far by chance.
        if self._repeats(reply, []) or not all(self._repeats(reply, earlier) for _ in range(2)):
            return Example(reply, line, [], False)
        return Example(reply, line, earlier, True)

    def _repeats(self, reply: Reply, earlier: Sequence[Position]) -> bool:
        """Whether a fresh agent fails in the same way, after these other calls."""
        *_, again = self._answers(self._proven([*earlier, reply.position]))
        if not (reply.choice and again.choice):
            return reply.choice == again.choice
        same_score = str(again.choice.score) == str(reply.choice.score)  # As text, nan is nan.
        return again.is_mistake if reply.is_mistake else same_score


def _is_hopeless(forfeits: list[Reply]) -> bool:
    too_long = sum(reply.ms for reply in forfeits) > MOST_FORFEITED_MS
    return too_long or len(forfeits) == MOST_FORFEITS or isinstance(forfeits[-1].forfeit, NotReady)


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
