"""What a student is sent: a page, and results in Gradescope's format."""

import json
from typing import Any

from c3.solver.classroom.grading.marks import Example, Mark, Marks
from c3.solver.classroom.pages import page_bytes
from c3.solver.games.notation import parse

PAGE, RESULTS = "report.html", "results.json"


def page_file(marks: Marks) -> bytes:
    return page_bytes("marks.html", marks=marks, picture=_picture)


def results_file(marks: Marks) -> bytes:
    lines = [marks.name, *marks.notes]
    if marks.remark:
        lines.append(f"From your teacher: {marks.remark}")
    if marks.waiting:
        lines.append(f"Still to be marked by a person: {', '.join(marks.waiting)}.")
    results = {
        "score": marks.score_so_far,
        "output": "\n".join(lines),
        "output_format": "text",  # Otherwise Gradescope would take the text for HTML.
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": list(map(_gradescope_test, marks.checks + marks.parts)),
        "extra_data": {"c3_format": 2},
    }
    return json.dumps(results, indent=2).encode()


def _picture(example: Example) -> str:
    return parse(example.position or "", example.game).to_svg()


def _gradescope_test(mark: Mark) -> dict[str, Any]:
    if mark.score is None:  # Gradescope shows any score below the maximum as a failure.
        return {
            "name": mark.check,
            "output": f"Not judged, so a person has to mark it. {mark.detail}",
        }
    is_by_hand = mark.by_hand is not None
    passed = mark.score == mark.out_of if is_by_hand else mark.passed
    return {
        "name": mark.check,
        "score": mark.score,
        "max_score": mark.out_of,
        "status": "passed" if passed else "failed",
        "output": f"Marked by hand. {mark.detail}" if is_by_hand else mark.detail,
    }
