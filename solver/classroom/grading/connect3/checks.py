"""Run the five checks on one submission, each in processes of its own."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from c3.solver.classroom.grading.connect3.ai import check_ai
from c3.solver.classroom.grading.connect3.files import Submission, find_code
from c3.solver.classroom.grading.connect3.games import Played
from c3.solver.classroom.grading.connect3.runner import STEP_SECONDS, Code, Runner
from c3.solver.classroom.grading.connect3.tree import TreeChecks
from c3.solver.classroom.grading.connect3.two_player import check_two_player
from c3.solver.classroom.grading.connect3.unpacking import copy_to_scratch
from c3.solver.classroom.grading.connect3.verdicts import Verdict
from c3.solver.classroom.grading.connect3.winner import WrongWinner, check_winner
from c3.solver.classroom.grading.marks import Line, Marks
from c3.solver.errors import InputError

CHECKS = {
    "winner": "get_winner is right on all 25 sizes",
    "two_player": "Menu A plays the chosen size, refuses bad sizes and full columns, and "
    "announces the right result",
    "tree": "The 3x3 tree has the right nodes and children",
    "scores": "Every node has its minimax score",
    "ai": "Menu B, as either token, never loses and never lets a win go",
}


def grade_submission(submission: Submission, step_seconds: float = STEP_SECONDS) -> Marks:
    with tempfile.TemporaryDirectory(prefix="c3-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        try:
            left_out = copy_to_scratch(submission.path, root, submission.prefix)
        except InputError as error:
            return not_judged(submission.name, f"It cannot be opened: {error}.")
        except OSError as error:
            return not_judged(submission.name, f"It cannot be copied: {error.strerror}.")
        files, notes = find_code(root)
        if left_out and not files:
            return not_judged(submission.name, " ".join(left_out))
        lines = _run_checks(Code(root, files, step_seconds))
        return Marks(submission.name, lines, (*notes, *left_out))


def not_judged(name: str, reason: str) -> Marks:
    return Marks(name, [Line(check, None, reason) for check in CHECKS])


def _run_checks(code: Code) -> list[Line]:
    verdicts: dict[str, Verdict] = {}

    def run(name: str, check: Callable[..., None], *arguments: object) -> None:
        try:
            check(*arguments)
        except Verdict as verdict:
            verdicts[name] = verdict

    with Runner(code) as runner:
        run("winner", check_winner, runner)
    wrong = verdicts.get("winner")
    suspects: list[Played] = [wrong.game] if isinstance(wrong, WrongWinner) else []
    with Runner(code) as runner:
        run("two_player", check_two_player, runner, suspects)
    with Runner(code) as runner:
        tree = TreeChecks(runner)
        run("tree", tree.check_tree)
        run("scores", tree.check_scores)
    with Runner(code) as runner:
        run("ai", check_ai, runner)
    return [
        verdicts[name].as_line(name) if name in verdicts else Line(name, True, f"{demand}.")
        for name, demand in CHECKS.items()
    ]
