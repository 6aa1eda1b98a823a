"""An agent's report card: play a section's games, and judge them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents.registry import AgentSpec, as_entrant
from c3.solver.arena.match import OnProgress, Progress, play_round
from c3.solver.arena.records import Record, format_record
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, start_up_fault
from c3.solver.arena.review import Reviewed, review_game
from c3.solver.classroom.grading.opponents import schedule
from c3.solver.classroom.grading.sections import (
    EVERY_OPPONENT,
    SECTIONS,
    Requirement,
    chosen_section,
)
from c3.solver.errors import InputError, Retry
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import new_game
from c3.solver.search.clock import Deadline
from c3.solver.system.items import item_writer

DEFAULT_SEED = 1

Played = tuple[Record, int]  # A game, and the graded agent's side in it.


class Failure(NamedTuple):
    """The game that best shows why a requirement was missed."""

    record: Record
    mistake: Reviewed | None  # The agent's first.


class Result(NamedTuple):
    requirement: Requirement
    played: list[Played]
    failure: Failure | None

    @property
    def forfeits(self) -> list[Record]:
        return [record for record, side in self.played if record.forfeited_by(side)]

    def count(self, result: int) -> int:
        return sum(record.result_for(side) == result for record, side in self.played)


class ReportCard(NamedTuple):
    section: str
    results: list[Result]
    fault: str | None = None  # Why the agent does not start. There are then no results.

    @property
    def passed(self) -> bool:
        return not self.fault and not any(result.failure for result in self.results)

    def censored(self, censor: Callable[[str], str]) -> "ReportCard":
        """With the agent's own words, where they are shown, made fit to publish."""

        def clean(result: Result) -> Result:
            if not (failure := result.failure):
                return result
            record = failure.record._replace(detail=censor(failure.record.detail))
            return result._replace(failure=failure._replace(record=record))

        fault = self.fault and censor(self.fault)
        return ReportCard(self.section, list(map(clean, self.results)), fault)


def grade_agent(
    agent: AgentSpec,
    section: str | None,
    evaluator: Evaluator,
    *,
    time_ms: int = DEFAULT_CLOCK_MS,
    seed: int = DEFAULT_SEED,
    out: Path | None = None,
    progress: OnProgress = lambda _: None,
) -> ReportCard:
    """`time_ms` stands for the usual clock, and scales the others with it."""
    asked, section = section, chosen_section(section)
    entrant = as_entrant("agent", agent)
    trial = entrant.make(evaluator)
    if fault := start_up_fault(trial, new_game()):  # Once, not in every game.
        return ReportCard(section, [], fault)
    if trial.only_connect:
        if asked is not None and section != "connect":
            kind = "is a Kaggle ConnectX agent, which plays only Connect"
            raise InputError(f"{entrant.name} {kind}; use ", Retry(section="connect"))
        section = "connect"

    results = []
    done, total = 0, sum(requirement.games for requirement in SECTIONS[section]) or None
    with item_writer(out) as save:
        progress(Progress("playing", done, total))
        for requirement in SECTIONS[section]:
            clock_ms = max(1, requirement.venue.clock_ms * time_ms // DEFAULT_CLOCK_MS)
            played = []
            for opponent, round_ in schedule(requirement, seed):
                record = play_round(entrant, opponent, round_, clock_ms, evaluator)
                save(format_record(record))
                played.append((record, round_.side))
                done += 1
                progress(Progress("playing", done, total, record))
            blamed = _games_to_blame(requirement, played, evaluator)
            results.append(Result(requirement, played, _failure(blamed, evaluator)))
    return ReportCard(section, results)


def _games_to_blame(
    requirement: Requirement, played: list[Played], evaluator: Evaluator
) -> list[Played]:
    """Losses first; none if the requirement is met."""
    won, drawn, lost = (
        [(record, side) for record, side in played if record.result_for(side) == result]
        for result in (1, 0, -1)
    )
    if len(won) < requirement.wins or (requirement.side is None and len(won) <= len(lost)):
        return lost + drawn
    if requirement.opponent == EVERY_OPPONENT:
        return lost + [game for game in drawn if _had_a_win(*game, evaluator)]
    return lost if requirement.no_loss else []


def _failure(blamed: list[Played], evaluator: Evaluator) -> Failure | None:
    """The worst game that has a fault to show: a forfeit or a mistake."""
    for record, side in blamed:
        reviewed = review_game(record, evaluator, Deadline)  # These boards need no time limit.
        mistake = next((item for item in reviewed[side::2] if item.verdict == "mistake"), None)
        if mistake or record.forfeited_by(side):
            return Failure(record, mistake)
    return Failure(blamed[0][0], None) if blamed else None


def _had_a_win(record: Record, side: int, evaluator: Evaluator) -> bool:
    values = (
        evaluator.evaluate(position, None, moves=False).value for position in record.positions()
    )
    return any(v and v.score == 1 - 2 * side for v in values)
