"""Run the five checks on one submission, each in processes of its own."""

from collections.abc import Callable
from functools import partial

from c3.solver.classroom.grading.connect3.classes import TreeChecks, WrongWinner, check_winner
from c3.solver.classroom.grading.connect3.menus import check_ai, check_two_player
from c3.solver.classroom.grading.connect3.runner import (
    Code,
    Finding,
    MissingPackage,
    Runner,
    Stopped,
)
from c3.solver.classroom.grading.marks import Mark
from c3.solver.system.stopwatch import Stopwatch

CHECKS = {
    "winner": "get_winner is right on all 25 sizes",
    "two_player": "Menu A plays the chosen size, refuses bad sizes and columns, and "
    "announces the right turn and result",
    "tree": "The 3x3 tree has the right nodes and children",
    "scores": "Every node has its minimax score",
    "ai": "Menu B, as either token, never loses and never lets a win go",
}
WITH_RIGHT_WINNER = "Judged with a right get_winner in place of yours."

Findings = dict[str, Finding | None]  # By check. None is a pass.


def run_checks(code: Code, seconds: float) -> tuple[list[Mark], bool]:
    """The marks, and whether the same files would get them again. `seconds` is for all five."""
    watch = Stopwatch()

    def run(checks: Callable[[Runner], Findings], right_winner: bool = False) -> Findings:
        with Runner(code, seconds - watch.seconds, right_winner) as runner:
            return checks(runner)

    findings = run(lambda runner: {"winner": _finding(check_winner, runner)})
    winner = findings["winner"]
    suspects = [winner.game] if isinstance(winner, WrongWinner) else []
    findings |= run(lambda runner: {"two_player": _finding(check_two_player, runner, suspects)})
    menu_a = findings["two_player"]
    known_fault = menu_a.example.got if menu_a and menu_a.example else ""

    replaced = {}
    replace_winner = _is_wrong_on_3x3(winner)
    for checks in (_tree_and_scores, partial(_ai, known_fault)):
        found = run(checks, replace_winner)
        if replace_winner:
            # The code may rely on its own get_winner's odd answers, and be right with those.
            own = run(checks) if any(found.values()) else found
            for name in found:
                replaced[name] = not found[name] or bool(own[name])
            found = {name: found[name] if replaced[name] else None for name in found}
        findings |= found

    marks = [
        finding.as_mark(name) if finding else Mark(name, True, f"{CHECKS[name]}.")
        for name, finding in findings.items()
    ]
    for mark in marks:
        if replaced.get(mark.check):
            mark.summary += f" {WITH_RIGHT_WINNER}"
    return marks, not any(isinstance(finding, MissingPackage) for finding in findings.values())


def _is_wrong_on_3x3(winner: Finding | None) -> bool:
    if isinstance(winner, Stopped):
        return bool(winner.doing) and winner.doing[:2] == [3, 3]
    return isinstance(winner, WrongWinner) and winner.on_3x3


def _tree_and_scores(runner: Runner) -> Findings:
    checks = TreeChecks(runner)
    return {"tree": _finding(checks.check_tree), "scores": _finding(checks.check_scores)}


def _ai(known_fault: str, runner: Runner) -> Findings:
    return {"ai": _finding(check_ai, runner, known_fault)}


def _finding(check: Callable[..., None], *arguments: object) -> Finding | None:
    try:
        check(*arguments)
    except Finding as finding:
        return finding
    return None
