"""An agent's report card as plain data, and as marks like a submission's."""

from typing import Any

from c3.solver.arena.records import Record, describe_result, record_fields
from c3.solver.classroom.grading.marks import Example, Line, Marks
from c3.solver.classroom.grading.report_card import ReportCard, Result
from c3.solver.classroom.grading.sections import SECTIONS, Requirement
from c3.solver.games.notation import format_move
from c3.solver.games.setup import choose_setup
from c3.solver.games.wording import describe_score


def card_marks(name: str, agent: str, seed: int, card: ReportCard) -> Marks:
    fields: dict[str, Any] = {"agent": agent, "section": card.section, "seed": seed}
    fields |= {"passed": card.passed, "lines": list(map(_result_fields, card.results))}
    if card.fault:
        return unplayed(name, card.section, False, f"It does not start: {card.fault}")._replace(
            card=fields | {"error": card.fault}
        )
    return Marks(name, list(map(_line, card.results)), card=fields)


def unplayed(name: str, section: str, passed: bool | None, reason: str) -> Marks:
    lines = [Line(_title(requirement), passed, reason) for requirement in SECTIONS[section]]
    return Marks(name, lines, card={"section": section, "lines": [], "error": reason})


def card_row(result: Result) -> tuple[object, ...]:
    requirement, (record, _) = result.requirement, result.played[0]
    counts = (result.count(outcome) for outcome in (1, 0, -1))
    return (
        requirement.venue.label,
        record.time_ms,
        requirement.opponent,
        _side(requirement),
        requirement.demand,
        *counts,
        len(result.forfeits),
    )


def why_no_mistake(record: Record) -> str:
    if record.ending != "played":
        return "No move lost value before the forfeit."
    return "No move lost value: a perfect agent can miss this line by how it breaks ties."


def _side(requirement: Requirement) -> str:
    game = choose_setup(requirement.venue.game, layout=requirement.venue.layout).game
    return "both" if requirement.side is None else game.tokens[requirement.side]


def _title(requirement: Requirement) -> str:
    return f"{requirement.venue.label} against {requirement.opponent} as {_side(requirement)}"


def _result_fields(result: Result) -> dict[str, Any]:
    names = "board", "time_ms", "opponent", "as", "needs", "wins", "draws", "losses", "forfeits"
    fields = dict(zip(names, card_row(result), strict=True)) | {"passed": not result.failure}
    if result.failure:
        record, mistake = result.failure
        fields["failing_game"] = record_fields(record)
        fields["first_mistake"] = mistake and mistake.position.ply + 1
    return fields


def _line(result: Result) -> Line:
    title, demand = _title(result.requirement), result.requirement.demand
    won, drawn, lost = map(result.count, (1, 0, -1))
    summary = f"Needs: {demand}. Won {won}, drew {drawn} and lost {lost}."
    if not result.failure:
        return Line(title, True, summary)
    record, mistake = result.failure
    moves, outcome = list(map(format_move, record.moves)), describe_result(record)
    if not (mistake and mistake.before and mistake.after):
        example = Example(record.end, " ".join(moves), demand, outcome)
        return Line(title, False, f"{summary} {why_no_mistake(record)}", example)
    game, best = record.start.game, " or ".join(map(format_move, mistake.best))
    example = Example(
        mistake.position,
        " ".join(moves[: mistake.position.ply]),
        f"{best} (with best play, {describe_score(game, mistake.before.score)})",
        f"{format_move(mistake.move)} ({describe_score(game, mistake.after.score)})",
    )
    return Line(
        title, False, f"{summary} This is its first mistake in one game. Result: {outcome}", example
    )
