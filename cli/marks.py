"""The marks of one submission, or of a class, as text."""

import textwrap

from c3.cli.advice import board_flags
from c3.cli.answers import draw
from c3.cli.terminal import plain, print_table
from c3.solver.arena.records import describe_players, describe_result
from c3.solver.arena.review import describe_mistake
from c3.solver.classroom.grading.card_marks import card_row, why_no_mistake
from c3.solver.classroom.grading.marks import Marks
from c3.solver.classroom.grading.report_card import Failure, ReportCard, Result
from c3.solver.games.notation import format_move
from c3.solver.games.wording import sentence


def print_marks(marks: Marks) -> None:
    print(plain("\n".join([f"Marks of {marks.name}", *marks.notes, ""])))
    print_table(("check", "result"), [(line.check, line.verdict) for line in marks.lines])
    shown: dict[str, str] = {}
    for line in marks.lines:
        if not line.passed:
            first = shown.setdefault(line.detail, line.check)
            detail = line.detail if first == line.check else f"As for {first}."
            print(plain(f"\n{line.check}: {line.verdict}\n{textwrap.indent(detail, '  ')}"))
    verdict = "PASS" if marks.passed else "FAIL"
    print(f"\n{verdict}: {marks.score} of {len(marks.lines)} checks passed{_unjudged([marks])}.")


def print_class(everyone: list[Marks]) -> None:
    """Agents have too many lines for a column each."""
    checks = dict.fromkeys(line.check for m in everyone if not m.card for line in m.lines)
    rows = []
    for marks in everyone:
        verdicts = {line.check: line.verdict for line in marks.lines}
        cells = (verdicts.get(check, "") for check in checks)
        rows.append((_one_line(marks.name), *cells, f"{marks.score} of {len(marks.lines)}"))
    print_table(("name", *checks, "passed"), rows)
    print()
    for marks in everyone:
        if line := next((line for line in marks.lines if not line.passed), None):
            print(plain(_one_line(f"{marks.name}, {line.check}: {line.summary}")[:300]))
    passed = sum(marks.passed for marks in everyone)
    verdict = "PASS" if passed == len(everyone) else "\nFAIL"
    print(f"{verdict}: {passed} of {len(everyone)} passed every check{_unjudged(everyone)}.")


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _unjudged(everyone: list[Marks]) -> str:
    count = sum(line.passed is None for marks in everyone for line in marks.lines)
    return f"; {count} {'check' if count == 1 else 'checks'} could not be judged" if count else ""


def print_card(agent: str, seed: int, card: ReportCard) -> None:
    if card.fault:
        print(plain(f"FAIL: {agent} forfeits every game, since it does not start: {card.fault}"))
        return
    print(plain(f"Report card of {agent}, section {card.section}, --seed {seed}\n"))
    results = card.results
    header = "board", "ms", "opponent", "as", "needs", "won", "drawn", "lost", "forfeited", ""
    print_table(header, [(*card_row(r), "FAIL" if r.failure else "pass") for r in results])
    for result in results:
        if result.failure:
            _print_failure(result, result.failure)
    if forfeits := [record for result in results for record in result.forfeits]:
        print(plain(f"\nThe first forfeit: {describe_result(forfeits[0])}"))
    passed = sum(not result.failure for result in results)
    print(f"\n{'PASS' if card.passed else 'FAIL'}: {passed} of {len(results)} lines passed.")


def _print_failure(result: Result, failure: Failure) -> None:
    board, _, opponent, side, demand, *_ = card_row(result)
    record, mistake = failure
    print(f"\nFAIL: {board}, against {opponent}, as {side}: {demand}")
    print(
        plain(f"{describe_players(record)}, {board_flags(record.start.game)} --seed {record.seed}")
    )
    positions = list(record.positions())
    for before, move, after in zip(positions, record.moves, positions[1:], strict=False):
        mark = "  <- first mistake" if mistake and mistake.position == before else ""
        print(f"{after.ply:4}. {before.to_move} {format_move(move)}  {after}{mark}")
    print(plain(f"Result: {describe_result(record)}"))
    if mistake:
        print(f"First mistake, move {mistake.position.ply + 1}:")
        print(f"{draw(mistake.position)}\n{describe_mistake(mistake)}")
        if reading := record.reading(mistake.position.ply - record.start.ply):
            print(plain(sentence(reading)))
    else:
        print(why_no_mistake(record))
