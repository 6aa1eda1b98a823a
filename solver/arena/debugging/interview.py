"""Ask an agent about positions, and prove what it should have answered."""

import os
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents import direct
from c3.solver.arena.agents.base import OVERAGE_MS, Agent, Forfeit, Kind, NotReady, too_late
from c3.solver.arena.agents.direct import DirectAgent
from c3.solver.arena.agents.registry import AgentSpec, Entrant, as_entrant, is_python_file
from c3.solver.arena.debugging.positions import Plan
from c3.solver.arena.debugging.repeat import code_to_repeat
from c3.solver.arena.debugging.replies import Reply, Truth
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, ready_alone, require_legal
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games import rules
from c3.solver.games.game import Game, move_targets
from c3.solver.games.position import Position
from c3.solver.games.rules import Merit
from c3.solver.search.clock import Deadline, OutOfTime

PROOF_MS = 2000  # For the truth of one position.
MOST_EARLY_SECONDS = 10  # For the proofs of all early positions, but for those found in a book.
LOOKUP_SECONDS = 0.02
BULK, BATCH = 1000, 256  # A larger sample is proven on every core, a batch at a time.
# After a crash or a late move the agent starts again, which is slow. So a check gives up after so
# many of them as one side, or after so long in them.
MOST_RESTARTS, MOST_FORFEITED_MS = 15, 10_000


class Asked(NamedTuple):
    done: int
    total: int


class Interview:
    """With no `time_ms`, the agent is told the usual clock, but lateness is not a fault."""

    def __init__(self, agent: AgentSpec, evaluator: Evaluator, time_ms: int | None, seed: int):
        self.entrant, self.evaluator, self.seed = as_entrant("agent", agent), evaluator, seed
        if callable(function := agent):
            self.entrant = Entrant(self.entrant.name, lambda _: DirectAgent(function))
        self.spec = os.fspath(agent) if isinstance(agent, str | os.PathLike) else ""
        self.time_ms = time_ms or DEFAULT_CLOCK_MS
        self.overage_ms = 0 if time_ms else OVERAGE_MS
        self.kind: Kind = ""
        self.unproven: set[Position] = set()
        self.gave_up = self.never_starts = False
        self._truths: dict[Position, Truth] = {}
        self._merits: dict[Position, Merit] = {}
        self._early_seconds = 0.0
        self._recursed: bool | None = None

    def ask_all(
        self, plan: Plan, progress: Callable[[Asked], object]
    ) -> Generator[Reply, None, None]:
        in_bulk = not plan.is_whole and len(plan.positions) > BULK
        with closing(self.ask(plan.positions, in_bulk)) as replies:
            for done, reply in enumerate(replies, 1):
                yield reply
                progress(Asked(done, len(plan.positions)))

    def counts(self, replies: list[Reply]) -> Counter[str]:
        """Of the positions, the wins in one, those passed over, and each kind of fault."""
        counts: Counter[str] = Counter(fault for reply in replies for fault in reply.faults)
        counts["positions"] = len(replies)
        counts["wins"] = sum(reply.has_a_win for reply in replies)
        counts["skipped"] = sum(reply.skips_a_win for reply in replies)
        return counts

    def code_for(self, asked: Sequence[Position]) -> str:
        return code_to_repeat(self.spec, self.kind, asked, self.time_ms, self.seed)

    def ask(
        self, positions: Sequence[Position], in_bulk: bool = False
    ) -> Generator[Reply, None, None]:
        """In order, but as in a game: one run of the agent has one board and one side."""
        runs: dict[tuple[Game, int], list[Position]] = {}
        for position in positions:
            runs.setdefault((position.game, position.ply & 1), []).append(position)
        restarts: Counter[int] = Counter()
        forfeited_ms = 0.0
        for (_, side), run in runs.items():
            if restarts[side] == MOST_RESTARTS:
                continue
            with closing(self.replies_to(self._proven(run, in_bulk))) as replies:
                for reply in replies:
                    yield reply
                    if reply.forfeit and _needs_restart(reply):
                        restarts[side] += 1
                        forfeited_ms += reply.ms
                    self.never_starts = isinstance(reply.forfeit, NotReady)
                    if self.never_starts or forfeited_ms > MOST_FORFEITED_MS:
                        self.gave_up = True
                        return
                    if restarts[side] == MOST_RESTARTS:
                        self.gave_up = True
                        break

    def ask_while_easy(self, positions: list[Position]) -> Iterator[Reply]:
        """For early positions. It stops at one that is too hard, or once proofs have taken long."""
        proven = []
        for position in positions:
            started = time.monotonic()
            if self._early_seconds > MOST_EARLY_SECONDS or not self.truth_of(position):
                break
            if (seconds := time.monotonic() - started) > LOOKUP_SECONDS:
                self._early_seconds += seconds
            proven.append(position)
        return self.ask(proven)

    def replies_to(self, truths: Iterator[Truth]) -> Generator[Reply, None, None]:
        """From one run of the agent, which starts again only if it must."""
        truth = next(truths, None)
        while truth:
            agent, reply = self.entrant.make(self.evaluator), Reply(truth, None)
            asked: list[Position] = []
            try:
                with ready_alone(agent, truth.position.game, str(self.seed)):
                    self.kind = agent.kind
                    while truth:
                        reply = self._reply(agent, truth, asked)
                        if reply.forfeit and _needs_restart(reply):
                            raise reply.forfeit  # So that it gains the agent's last words.
                        yield reply
                        asked.append(truth.position)
                        truth = next(truths, None)
            except Forfeit as forfeit:
                yield reply._replace(forfeit=forfeit)
                truth = next(truths, None)

    def _reply(self, agent: Agent, truth: Truth, asked: list[Position]) -> Reply:
        agent.overage_ms, started = self.overage_ms, time.monotonic()
        choice = forfeit = None
        try:
            choice = agent.choose(truth.position, self.time_ms)
            if choice.move not in truth.moves:
                require_legal(truth.position, choice.move, choice.returned)
        except Forfeit as error:
            forfeit = error
        ms = 1000 * (time.monotonic() - started)
        if not (forfeit or self.overage_ms) and ms > self.time_ms + agent.grace_ms:
            choice, forfeit = None, too_late(self.time_ms, ms)
        self._recursed = self._recursed or agent.recurses_deeply
        return Reply(truth, choice, forfeit, ms, ms > self.time_ms / 2, asked, len(asked))

    def truth_of(self, position: Position) -> Truth | None:
        """None if it is too hard to prove."""
        if position in self._truths or position in self.unproven:
            return self._truths.get(position)
        deadline, merits = Deadline(PROOF_MS), {}
        playable = rules.playable(position.game, position.filled)
        try:
            for move, target in move_targets(position.game).items():
                if not (cell := target & playable):
                    continue
                if (child := position.with_token(cell)) not in self._merits:
                    self._merits[child] = self.evaluator.merit(child, deadline)
                merits[move] = -self._merits[child]
        except OutOfTime:
            self.unproven.add(position)
            return None
        values = {move: position.value_of(merit) for move, merit in merits.items()}
        self._truths[position] = Truth(position, position.value_of(max(merits.values())), values)
        return self._truths[position]

    def _proven(self, positions: Sequence[Position], in_bulk: bool = False) -> Iterator[Truth]:
        for start in range(0, len(positions), BATCH):
            batch = positions[start : start + BATCH]
            if in_bulk:
                self._prove_together([one for one in batch if one not in self._truths])
            yield from filter(None, map(self.truth_of, batch))

    def _prove_together(self, positions: list[Position]) -> None:
        from c3.solver.evaluation.batch import evaluate_all  # It needs NumPy and threads.

        for found in evaluate_all(self.evaluator, positions, PROOF_MS, moves=True):
            values = {move: value for move, value in found.moves.items() if value}
            if found.value and len(values) == len(found.moves):
                self._truths[found.position] = Truth(found.position, found.value, values)
            else:
                self.unproven.add(found.position)

    def needed_calls(self, reply: Reply) -> Sequence[Position] | None:
        """What a fresh agent must be asked first, to fail so again. None if that is chance."""
        if reply.ms > self.time_ms or self._fails_again(reply, []):
            return []
        earlier = reply.asked_with[: reply.calls_before]
        if not earlier or not self._fails_again(reply, earlier):
            return None
        while len(earlier) > 1:  # Keep a half of the calls, as long as a half is enough.
            halves = earlier[len(earlier) // 2 :], earlier[: len(earlier) // 2]
            if not (enough := next((h for h in halves if self._fails_again(reply, h)), None)):
                break
            earlier = enough
        # An agent that chooses at random may have got this far by chance.
        for _ in range(2):
            if self._fails_again(reply, []) or not self._fails_again(reply, earlier):
                return None
        return earlier

    def _fails_again(self, reply: Reply, earlier: Sequence[Position]) -> bool:
        *_, again = self.replies_to(self._proven([*earlier, reply.position]))
        if reply.forfeit or again.forfeit:
            return bool(reply.forfeit and again.forfeit)
        if reply.is_mistake:
            return again.is_mistake
        return str(again.score) == str(reply.score)  # As text, nan is nan.

    def recurses_deeply(self, position: Position) -> bool | None:
        """Whether it calls itself more than a search of two moves does. None for a program."""
        if self._recursed is not None or not is_python_file(self.spec):
            return self._recursed
        from c3.solver.system.processes import python_command  # A browser has no processes.

        file = str(Path(self.spec).expanduser().absolute())
        command = python_command(direct.__name__, file, position.game.label, str(position))
        with suppress(subprocess.TimeoutExpired):
            status = subprocess.run(
                [*command, str(self.time_ms)],
                input=b"",
                capture_output=True,
                timeout=OVERAGE_MS / 1000,
            ).returncode
            return {direct.IS_DEEP: True, direct.IS_SHALLOW: False}.get(status)
        return None


def _needs_restart(reply: Reply) -> bool:
    """An agent that promptly gave an illegal answer is still fit to be asked."""
    assert reply.forfeit is not None
    return reply.forfeit.ending != "illegal" or (reply.is_hurried and not reply.choice)
