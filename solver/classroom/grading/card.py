"""An agent's report card: play a section's games, and judge them."""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents.answers import kaggle_remark
from c3.solver.arena.agents.base import KAGGLE, Agent, Choice
from c3.solver.arena.agents.outside import RestartingAgent
from c3.solver.arena.agents.registry import BUILT_IN, Entrant
from c3.solver.arena.conditions import SEED_RANGE, Round, rounds
from c3.solver.arena.match import OnProgress, Progress, play_round
from c3.solver.arena.records import Record, describe_result, format_record, record_fields
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, start_up_fault
from c3.solver.arena.review import Reviewed, describe_mistake, review_game
from c3.solver.classroom.grading.marks import CardMark, Example, Mark, Marks
from c3.solver.classroom.grading.sections import (
    EVERY_OPPONENT,
    SECTIONS,
    SECTIONS_OF_KIND,
    Requirement,
    chosen_section,
)
from c3.solver.errors import InputError, Retry, ignore
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import new_game
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position
from c3.solver.games.setup import choose_setup
from c3.solver.games.wording import describe_score
from c3.solver.search.clock import Deadline
from c3.solver.system.items import item_writer
from c3.solver.system.stopwatch import Stopwatch

DEFAULT_SEED = 1
LACKS_A_PACKAGE = "ModuleNotFoundError: "
WIN, DRAW, LOSS = 1, 0, -1


class GradedGame(NamedTuple):
    record: Record
    side: int  # The graded agent's.

    @property
    def result(self) -> int:
        return self.record.result_for(self.side)


def grade_agent(
    entrant: Entrant,
    section: str | None,
    evaluator: Evaluator,
    time_ms: int | None,
    seed: int,
    *,
    seconds: float = math.inf,
    censor: Callable[[str], str] = str,
    out: Path | None = None,
    progress: OnProgress = ignore,
) -> Marks:
    """`time_ms` replaces the usual clock, and scales the others. `seconds` is for all games."""
    asked, section, watch = section, chosen_section(section), Stopwatch()
    trial = entrant.make(evaluator)
    fault = start_up_fault(trial, new_game())  # Once, not in every game.
    if fault and not trial.kind:  # One that has a kind did start, but may not play that game.
        passed = None if LACKS_A_PACKAGE in fault else False  # The teacher may install it.
        marks = unplayed(entrant.name, section, passed, f"It does not start: {censor(fault)}")
        marks.agent, marks.seed, marks.error = entrant.name, seed, censor(fault)
        return marks
    if playable := SECTIONS_OF_KIND.get(trial.kind):
        if asked is None:
            section = playable[0]
        elif section not in playable:
            cause = f"{entrant.name} is written for another game than {section}; use "
            raise InputError(cause, Retry(section=playable[0]))
    has_own_clock = trial.kind and time_ms is None

    checks: list[Mark | CardMark] = []
    remark = ""
    counts = [requirement.games for requirement in SECTIONS[section]]
    done, total = 0, sum(counts) if all(counts) else None
    with item_writer(out) as save, ExitStack() as cleanup:
        if RestartingAgent.can_replace(trial):  # A card has hundreds of games.
            restarting = RestartingAgent(trial)
            cleanup.callback(restarting.shut_down)
            entrant = entrant._replace(make=lambda _: restarting)
        progress(Progress("playing", done, total))
        for requirement in SECTIONS[section]:
            usual_ms = DEFAULT_CLOCK_MS if has_own_clock else requirement.board.clock_ms
            clock_ms = max(1, usual_ms * (time_ms or DEFAULT_CLOCK_MS) // DEFAULT_CLOCK_MS)
            strict_ms = None if has_own_clock else clock_ms
            games: list[GradedGame] = []
            for opponent, round_ in _schedule(requirement, seed, games):
                if watch.seconds > seconds:
                    reason = f"The {seconds:g} s for the whole card ran out before this line ended."
                    checks.append(Mark(requirement.title, None, reason))
                    break
                record = play_round(entrant, opponent, round_, strict_ms, evaluator)
                save(format_record(record))
                if trial.kind == KAGGLE:
                    remark = remark or censor(kaggle_remark(record.returned))
                games.append(GradedGame(record._replace(detail=censor(record.detail)), round_.side))
                done += 1
                progress(Progress("playing", done, total, record))
            else:
                checks.append(_judged(requirement, games, clock_ms, evaluator))
    notes = [remark] if remark else []
    return Marks(entrant.name, checks, agent=entrant.name, section=section, seed=seed, notes=notes)


def unplayed(name: str, section: str, passed: bool | None, reason: str) -> Marks:
    checks: list[Mark | CardMark] = [Mark(one.title, passed, reason) for one in SECTIONS[section]]
    return Marks(name, checks, section=section, error=reason)


def _schedule(
    requirement: Requirement, seed: int, played: list[GradedGame]
) -> Iterator[tuple[Entrant, Round]]:
    """The caller adds each game to `played` before it asks for the next."""
    board, name, side, games, *_ = requirement
    setup = choose_setup(board.game, layout=board.layout)
    if name == EVERY_OPPONENT:
        for opponent in _every_opponent():
            yield opponent, Round(setup.game, seed, side or 0)
            if requirement.stops_at_loss and played[-1].result == LOSS:
                break
        return
    own_seed = random.Random(f"{seed} {board.label} {name}").randrange(SEED_RANGE)
    for round_ in rounds(setup, games * (1 if side is None else 2), own_seed):
        if side in (None, round_.side):
            yield Entrant(name, BUILT_IN[name]), round_


def _every_opponent() -> Iterator[Entrant]:
    """One opponent for each way to reply. Each must play its game before the next is drawn."""
    scripts: list[list[int]] = [[]]
    while scripts:
        scripted = _Scripted(scripts.pop(), scripts)
        yield Entrant("opponent", lambda _, agent=scripted: agent)  # type: ignore[misc]


class _Scripted(Agent):
    """Follows a script of choices. Past its end it takes the first, and notes the others."""

    def __init__(self, script: list[int], untried: list[list[int]]) -> None:
        self._script, self._untried = script, untried

    def choose(self, position: Position, time_ms: int) -> Choice:
        moves, turn = position.moves(), position.ply // 2
        if turn == len(self._script):
            self._untried.extend([*self._script, other] for other in range(1, len(moves)))
            self._script.append(0)
        return Choice(moves[self._script[turn] % len(moves)])  # A random agent may have strayed.


def games_to_blame(
    requirement: Requirement, games: list[GradedGame], evaluator: Evaluator
) -> list[GradedGame]:
    """Losses first; none if the requirement is met."""
    won, drawn, lost = ([g for g in games if g.result == result] for result in (WIN, DRAW, LOSS))
    if len(won) < requirement.wins or (requirement.side is None and len(won) <= len(lost)):
        return lost + drawn
    if requirement.keeps_wins:
        return lost + [game for game in drawn if _had_a_win(game, evaluator)]
    return lost if requirement.no_loss else []


def _had_a_win(game: GradedGame, evaluator: Evaluator) -> bool:
    positions = game.record.positions()
    values = (evaluator.evaluate(position, None, moves=False).value for position in positions)
    return any(value and value.score == (-1 if game.side else 1) for value in values)


def _judged(
    requirement: Requirement, games: list[GradedGame], clock_ms: int, evaluator: Evaluator
) -> CardMark:
    results = [game.result for game in games]
    wins, draws, losses = map(results.count, (WIN, DRAW, LOSS))
    forfeits = [record for record, side in games if record.forfeited_by(side)]
    blamed = games_to_blame(requirement, games, evaluator)
    mark = CardMark(
        requirement.title,
        not blamed,
        f"Needs: {requirement.demand}. Won {wins}, drew {draws} and lost {losses}.",
        board=requirement.board.label,
        time_ms=clock_ms,
        opponent=requirement.opponent,
        token=requirement.token,
        needs=requirement.demand,
        wins=wins,
        draws=draws,
        losses=losses,
        forfeits=len(forfeits),
        first_forfeit=describe_result(forfeits[0]) if forfeits else "",
    )
    if blamed:
        _explain(mark, *_game_to_show(blamed, evaluator))
    return mark


def _game_to_show(blamed: list[GradedGame], evaluator: Evaluator) -> tuple[Record, Reviewed | None]:
    """The first that has a forfeit or a mistake to show, with the agent's first mistake in it."""
    for record, side in blamed:
        reviewed = review_game(record, evaluator, Deadline)  # These boards need no time limit.
        mistake = next((item for item in reviewed[side::2] if item.verdict == "mistake"), None)
        if mistake or record.forfeited_by(side):
            return record, mistake
    return blamed[0].record, None


def _explain(mark: CardMark, record: Record, mistake: Reviewed | None) -> None:
    game, outcome = record.start.game, describe_result(record)
    moves = list(map(format_move, record.moves))
    mark.failing_game = record_fields(record)
    if not (mistake and mistake.before and mistake.after):
        mark.mistake = (
            "No move lost value: a perfect agent can miss this line by how it breaks ties."
            if record.ending == "played"
            else "No move lost value before the forfeit."
        )
        mark.summary += f" {mark.mistake}"
        mark.example = Example(str(record.end), " ".join(moves), mark.needs, outcome, "", game.name)
        return
    best = " or ".join(map(format_move, mistake.best))
    mark.first_mistake, mark.mistake = mistake.position.ply + 1, describe_mistake(mistake)
    mark.summary += f" This is its first mistake in one game. Result: {outcome}"
    mark.example = Example(
        str(mistake.position),
        " ".join(moves[: mistake.position.ply]),
        f"{best} (with best play, {describe_score(game, mistake.before.score)})",
        f"{format_move(mistake.move)} ({describe_score(game, mistake.after.score)})",
        game=game.name,
    )
