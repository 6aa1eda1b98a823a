"""A learning platform's download in which every file lies in one folder."""

import pytest

from c3.solver.classroom.grading.connect3.checks import grade_submission
from c3.solver.classroom.grading.connect3.files import class_in


@pytest.mark.parametrize("code", ["playgame.py", "code.zip"])
def test_a_student_with_only_a_document_gets_a_row_and_nobody_gets_two(code, tmp_path):
    uploads = [
        f"ann_41_1_{code}",
        "ann_41_2_plan.docx",
        f"bo_LATE_42_3_{code}",
        "cy_43_4_plan.docx",
    ]
    for name in uploads:
        (tmp_path / name).touch()
    found = class_in(tmp_path)
    assert [one.name.split("_")[0] for one in found] == ["ann", "bo", "cy"]
    assert "no connect3board.py" in grade_submission(found[-1], step_seconds=30).lines[0].detail
