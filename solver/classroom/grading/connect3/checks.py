"""Run the five checks on one submission, each in processes of its own."""

from collections.abc import Callable, Mapping
from functools import partial

from c3.solver.classroom.grading.connect3.classes import TreeChecks, WrongWinner, check_winner
from c3.solver.classroom.grading.connect3.menus import check_ai, check_two_player
from c3.solver.classroom.grading.connect3.runner import (
    Code,
    Finding,
    NotJudged,
    NotJudgedYet,
    Runner,
    Stopped,
)
from c3.solver.classroom.grading.files import MODULES
from c3.solver.classroom.grading.marks import Mark
from c3.solver.system.stopwatch import Stopwatch

CHECKS = {
    "winner": "get_winner is right on all 25 sizes",
    "two_player": "Menu A plays the chosen size, refuses bad sizes and columns, and "
    "announces the right turn and result; a second game and Q work",
    "tree": "The 3x3 tree has the right nodes and children",
    "scores": "Every node has its minimax score",
    "ai": "Menu B, as either token, never loses and never lets a win go",
}
WITH_RIGHT_WINNER = "Judged with a right get_winner in place of yours."

USES = {
    "winner": ["connect3board"],
    "two_player": MODULES,
    "tree": ["connect3board", "gametree"],
    "scores": ["connect3board", "gametree"],
    "ai": MODULES,
}

Check = Callable[[], None]  # It raises a Finding unless it passes.
Checks = Callable[[Runner], dict[str, Check]]  # Those that share a runner, by name.
Findings = dict[str, Finding | None]  # By check. None is a pass.


def run_checks(code: Code, seconds: float, unclear: Mapping[str, str]) -> tuple[list[Mark], bool]:
    """The marks, and whether the same files would get them again.

    `seconds` is for all five. `unclear` says, by module, why the file to grade is not known.
    """
    watch = Stopwatch()

    def run(checks: Checks, right_winner: bool = False) -> Findings:
        with Runner(code, seconds - watch.seconds, right_winner) as runner:
            return {name: attempt(name, check) for name, check in checks(runner).items()}

    def attempt(name: str, check: Check) -> Finding | None:
        if doubts := [unclear[module] for module in USES[name] if module in unclear]:
            return NotJudged(doubts[0])
        try:
            check()
        except Finding as finding:
            return finding
        return None

    findings = run(lambda runner: {"winner": partial(check_winner, runner)})
    winner = findings["winner"]
    suspects = [winner.game] if isinstance(winner, WrongWinner) else []
    findings |= run(lambda runner: {"two_player": partial(check_two_player, runner, suspects)})

    def ai(runner: Runner) -> dict[str, Check]:
        return {"ai": partial(check_ai, runner, findings["two_player"])}

    replace_winner, with_right_winner = _is_wrong_on_3x3(winner), set()
    for checks in (_tree_and_scores, ai):
        found = run(checks, replace_winner)
        if replace_winner:
            with_right_winner |= set(found)
        if replace_winner and any(found.values()):
            # The code may rely on its own get_winner's odd answers, and be right with those.
            for name, own in run(checks).items():
                if found[name] and not own:
                    found[name] = None
                    with_right_winner.remove(name)
        findings |= found

    marks = [
        finding.as_mark(name) if finding else Mark(name, True, f"{CHECKS[name]}.")
        for name, finding in findings.items()
    ]
    for mark in marks:
        if mark.check in with_right_winner:
            mark.summary += f" {WITH_RIGHT_WINNER}"
    return marks, not any(isinstance(finding, NotJudgedYet) for finding in findings.values())


def _is_wrong_on_3x3(winner: Finding | None) -> bool:
    if isinstance(winner, Stopped):
        return winner.doing is not None and winner.doing[:2] == (3, 3)
    return isinstance(winner, WrongWinner) and winner.on_3x3


def _tree_and_scores(runner: Runner) -> dict[str, Check]:
    checks = TreeChecks(runner)
    return {"tree": checks.check_tree, "scores": checks.check_scores}
