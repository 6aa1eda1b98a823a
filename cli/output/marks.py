"""The marks of one submission, or of a class, as text."""

import textwrap

from c3.cli.output.terminal import plain, print_table
from c3.solver.grading.marks import Marks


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
