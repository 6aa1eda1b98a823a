"""The marks of one submission, one agent or a class, as text."""

import json
import sys
import textwrap

from c3.cli.advice import board_flags, shell_word
from c3.cli.answers import draw
from c3.cli.terminal import plain, print_table
from c3.solver.arena.records import describe_players, describe_result, parse_record
from c3.solver.classroom.grading.marks import CardMark, Mark, Marks
from c3.solver.games.notation import format_move
from c3.solver.games.wording import counted, sentence


def print_results(everyone: list[Marks]) -> None:
    [marks, *others] = everyone
    lines = [mark for mark in marks.checks if isinstance(mark, CardMark)]
    if others:
        _print_class(everyone)
    elif marks.agent and marks.error:
        cause = f"since it does not start: {marks.error}"
        print(plain(f"FAIL: {marks.agent} forfeits every game, {cause}"))
    elif len(lines) == len(marks.checks):
        _print_card(marks, lines)
    else:
        _print_submission(marks)
    sys.stdout.flush()  # Before the notices, which go to the other stream.


def _print_submission(marks: Marks) -> None:
    print(plain("\n".join([f"Marks of {marks.name}", *marks.notes, ""])))
    print_table(("check", "result"), [(mark.check, _result(mark)) for mark in marks.checks])
    shown: dict[str, str] = {}
    for mark in marks.checks:
        if not mark.passed:
            first = shown.setdefault(mark.detail, mark.check)
            detail = mark.detail if first == mark.check else f"As for {first}."
            print(plain(f"\n{mark.check}: {mark.verdict}\n{textwrap.indent(detail, '  ')}"))
    _print_total(marks)
    verdict = "PASS" if marks.passed else "FAIL"
    print(f"\n{verdict}: {_passed(marks)} checks passed{_unjudged([marks])}.")


def _print_class(everyone: list[Marks]) -> None:
    """Agents have too many lines for a column each."""
    checks = dict.fromkeys(mark.check for m in everyone if not m.section for mark in m.checks)
    rows = []
    for marks in everyone:
        row = {"name": _one_line(marks.name), "id": marks.id} | dict.fromkeys(checks, "")
        row |= {mark.check: _result(mark) for mark in marks.checks if not marks.section}
        rows.append(row | {"passed": _passed(marks), "total": _total(marks)})
    header = [column for column in rows[0] if any(row[column] for row in rows)]
    print_table(header, [[row[column] for column in header] for row in rows])
    print()
    for marks in everyone:
        if mark := next((mark for mark in marks.checks if not mark.passed), None):
            print(plain(_one_line(f"{marks.name}, {mark.check}: {mark.summary}")[:300]))
    if any(marks.section and not marks.passed for marks in everyone):
        print("To find the bug in an agent, its author can run: c3 check AGENT")
    passed = sum(marks.passed for marks in everyone)
    verdict = "PASS" if passed == len(everyone) else "\nFAIL"
    print(f"{verdict}: {passed} of {len(everyone)} passed every check{_unjudged(everyone)}.")


def _result(mark: Mark) -> str:
    return mark.verdict if mark.by_hand is None else f"{mark.by_hand} by hand"


def _passed(marks: Marks) -> str:
    return f"{sum(mark.passed is True for mark in marks.checks)} of {len(marks.checks)}"


def _total(marks: Marks) -> str:
    """Nothing if the points only count the checks that passed."""
    is_count = f"{marks.score_so_far} of {marks.out_of}" == _passed(marks)
    if is_count and not (marks.parts or marks.held):
        return ""
    if marks.score is None:
        return f"waits for {', '.join(marks.waiting)}"
    return f"{marks.score} of {marks.out_of}"


def _print_total(marks: Marks) -> None:
    if total := _total(marks):
        print(plain(f"\nTotal: {total}."))


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _unjudged(everyone: list[Marks]) -> str:
    count = sum(mark.passed is None for marks in everyone for mark in marks.checks)
    return f"; {counted(count, 'check')} could not be judged" if count else ""


def _print_card(marks: Marks, lines: list[CardMark]) -> None:
    title = f"Report card of {marks.name}, section {marks.section}, --seed {marks.seed}"
    print(plain("\n".join([title, *marks.notes, ""])))
    header = "board", "ms", "opponent", "as", "needs", "won", "drawn", "lost", "forfeited", ""
    print_table(header, map(_card_row, lines))
    for line in lines:
        if not line.passed:
            _print_failure(line)
    if forfeit := next((line.first_forfeit for line in lines if line.first_forfeit), None):
        print(plain(f"\nThe first forfeit: {forfeit}"))
    _print_total(marks)
    if failed := next((line for line in lines if not line.passed), None):
        flags = board_flags(parse_record(json.dumps(failed.failing_game)).start.game)
        print(plain(f"\nTo find the bug, run: c3 check {shell_word(marks.agent)} {flags}"))
    print(f"\n{'PASS' if marks.passed else 'FAIL'}: {_passed(marks)} lines passed.")


def _card_row(line: CardMark) -> tuple[object, ...]:
    counts = line.wins, line.draws, line.losses, line.forfeits
    verdict = "pass" if line.passed else "FAIL"
    return line.board, line.time_ms, line.opponent, line.token, line.needs, *counts, verdict


def _print_failure(line: CardMark) -> None:
    record = parse_record(json.dumps(line.failing_game))
    print(f"\nFAIL: {line.board}, against {line.opponent}, as {line.token}: {line.needs}")
    players, flags = describe_players(record), board_flags(record.start.game)
    print(plain(f"{players}, {flags} --seed {record.seed}"))
    positions = list(record.positions())
    for before, move, after in zip(positions, record.moves, positions[1:], strict=False):
        arrow = "  <- first mistake" if after.ply == line.first_mistake else ""
        print(f"{after.ply:4}. {before.to_move} {format_move(move)}  {after}{arrow}")
    print(plain(f"Result: {describe_result(record)}"))
    if line.first_mistake is None:
        print(line.mistake)
        return
    index = line.first_mistake - 1 - record.start.ply
    print(f"First mistake, move {line.first_mistake}:\n{draw(positions[index])}\n{line.mistake}")
    if reading := record.reading(index):
        print(plain(sentence(reading)))
