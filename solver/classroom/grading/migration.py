"""Open a report of any format.

Format 1 had no c3-report.json. Format 2 kept only the latest of what the teacher had typed.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from c3.solver.classroom.grading.downloads import id_in
from c3.solver.classroom.grading.feedback import PAGE, RESULTS
from c3.solver.classroom.grading.files import REPORT_FILE, SHEET, tidy
from c3.solver.classroom.grading.marks import Graded, Mark, Marks
from c3.solver.classroom.grading.records import (
    BACKUP_FILE,
    REPORT_FORMAT,
    Revision,
    StoredReport,
    StudentRecord,
    TypedCell,
)
from c3.solver.errors import InputError, Setting


class _Format(msgspec.Struct):
    format: int


class _Format2Student(msgspec.Struct):
    remarks: list[str]  # The teacher's own words among the flags.


class _Format2(msgspec.Struct):
    students: list[_Format2Student]


class _GradescopeTest(msgspec.Struct):
    name: str
    output: str
    status: str = ""


class _GradescopeResults(msgspec.Struct):
    """As much of a results.json as tells that c3 wrote it."""

    output: str
    test_name_format: str
    tests: list[_GradescopeTest]
    extra_data: dict[str, int] = {}  # Since format 2.


def read_stored(folder: Path) -> StoredReport:
    path, backup = folder / REPORT_FILE, folder / BACKUP_FILE
    fault = None
    if path.exists():
        try:
            return _decoded(path)
        except msgspec.DecodeError as error:
            fault = error
    if (folder / SHEET).exists():  # With both gone, the teacher has started afresh.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return _decoded(backup)
    if fault:
        advice = "restore it, or delete it and give "
        raise InputError(f"{path} is damaged ({fault}); {advice}", Setting("points"), " again")
    return StoredReport(students=list(_format_1_students(folder)))


def has_results(folder: Path) -> bool:
    """Whether c3 wrote a student's files there."""
    return _read_results(folder) is not None


def is_format_1(folder: Path) -> bool:
    results = _read_results(folder)
    return results is not None and not results.extra_data


def _decoded(path: Path) -> StoredReport:
    content = path.read_bytes()
    if (version := msgspec.json.decode(content, type=_Format).format) > REPORT_FORMAT:
        raise InputError(f"{path} has format {version}, but this c3 reads up to {REPORT_FORMAT}")
    stored = msgspec.json.decode(content, type=StoredReport)
    if version == 2:
        _upgrade_format_2(stored, msgspec.json.decode(content, type=_Format2))
    return stored


def _upgrade_format_2(stored: StoredReport, old: _Format2) -> None:
    stored.format = REPORT_FORMAT
    for student, before in zip(stored.students, old.students, strict=True):
        if before.remarks:
            student.typed["flags"] = TypedCell("; ".join(before.remarks), student.graded.work, 0)
        student.revisions[-1].typed = student.typed_cells
        stored.last_revision = max(stored.last_revision, student.revisions[-1].number)


def _read_results(folder: Path) -> _GradescopeResults | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / RESULTS).read_bytes(), type=_GradescopeResults)
    return None


def _format_1_students(folder: Path) -> Iterator[StudentRecord]:
    """Format 1 kept c3's verdicts only in each student's results.json."""
    for own in sorted(path.parent for path in folder.glob(f"*/{RESULTS}")):
        if not (results := _read_results(own)) or results.extra_data:
            continue
        name, *notes = results.output.split("\n")
        marks = Marks(name, [], notes, id_in(name))
        for test in results.tests:
            detail = test.output.removeprefix("Not judged, so a person has to mark it. ")
            summary, *rest = detail.split("\n")
            passed = {"passed": True, "failed": False}.get(test.status)
            marks.checks.append(Mark(test.name, passed, summary, place=tuple(rest)))
        cells = marks.verdicts | {"name": name, "page": f"{tidy(own.name)}/{PAGE}"}
        cells |= {"score": str(marks.score_so_far), "out_of": str(marks.out_of)}
        yield StudentRecord(tidy(own.name), Graded(marks), [Revision(0, "", cells)])
