"""Marks from run to run: points, hand marks, the sheet and the gradebook. No check is run."""

import csv
import errno
import json
import shutil
from pathlib import Path

import pytest

from c3.solver import InputError
from c3.solver.classroom.grading.gradebook import Gradebook
from c3.solver.classroom.grading.marks import Graded, Mark, Marks, chosen_points, read_hand_mark
from c3.solver.classroom.grading.report import Report
from support import FIXTURES

CHECKS = ("winner", "two_player", "tree", "scores", "ai")
POINTS = dict.fromkeys(CHECKS, 20)


def graded(name, verdicts="+++++", id="", work="first", **more):
    passed = ({"+": True, "-": False, "?": None}[sign] for sign in verdicts)
    return Graded(Marks(name, list(map(Mark, CHECKS, passed)), id=id), work, **more)


class Folder:
    def __init__(self, path):
        self.path, self.sheet = path, path / "marks.csv"

    def run(self, *students, points=None):
        report = Report(self.path)
        report.points = points or report.points
        for student in students:
            report.update(student)
        report.save({})
        return self.rows()

    def rows(self):
        text = self.sheet.read_text(encoding="utf-8-sig")
        rows = csv.DictReader(text.splitlines(), delimiter=";" if "name;" in text else ",")
        return {row["name"]: row for row in rows}

    def type(self, student, separator=",", encoding="utf-8", **cells):
        """As a spreadsheet saves it, with the rows in another order."""
        rows = self.rows()
        rows[student] = rows.get(student, {"name": student}) | cells
        with self.sheet.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(
                file, list(next(iter(rows.values())) | cells), delimiter=separator
            )
            writer.writeheader()
            writer.writerows(reversed(rows.values()))

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.path.rglob("*")}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_the_total_waits_for_a_person_and_then_reaches_every_file(folder):
    row = folder.run(graded("ann", "+?-++"), points=POINTS | {"ai": 10, "analysis": 10})["ann"]
    assert (row["score"], row["out_of"], row["flags"]) == (
        "",
        "100",
        "waits for two_player, analysis",
    )
    results = json.loads((folder.path / "ann/results.json").read_text())
    assert [test.get("max_score") for test in results["tests"]] == [20, None, 20, 20, 10, None]
    assert (results["score"], "two_player, analysis" in results["output"]) == (50, True)

    folder.type("ann", two_player="Pass", tree_by_hand="7.5", ai_by_hand="0", analysis="50%")
    row = folder.run()["ann"]
    assert (row["score"], row["two_player"], row["tree"], row["flags"]) == (
        "72.5",
        "Pass",
        "fail",
        "",
    )
    assert "Total: 72.5 of 100" in (folder.path / "ann/report.html").read_text(encoding="utf-8")
    tests = json.loads((folder.path / "ann/results.json").read_text())["tests"]
    assert [test["score"] for test in tests] == [20, 20, 7.5, 20, 0, 5]
    assert [test["status"] == "passed" for test in tests] == [True, True, False, True, False, False]

    folder.type("ann", ai_by_hand="")
    assert folder.run()["ann"]["score"] == "82.5"


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8"), (";", "cp1252"), (",", "utf-16")]
)
def test_a_late_student_changes_nothing_that_was_typed(separator, encoding, folder):
    folder.run(
        graded("José", "++++-", "007"), graded("李明", "-++++"), graded("王芳"), points=POINTS
    )
    folder.type("mean", comment="by the teacher")
    folder.type("李明", winner="1")
    folder.type("José", separator, encoding, id="7", ai="2,5", comment="très bien; merci")
    rows = folder.run(graded("late"))
    assert sorted(rows) == ["José", "late", "mean", "李明", "王芳"]
    jose, total = rows["José"], "82,5" if separator == ";" else "82.5"
    assert (jose["id"], jose["comment"], jose["score"]) == ("007", "très bien; merci", total)
    assert (rows["mean"]["comment"], rows["李明"]["score"]) == ("by the teacher", "81")
    before = folder.files()
    assert (folder.run(graded("late")), folder.files()) == (rows, before)


def test_a_hand_mark_on_changed_work_is_flagged_until_the_flag_is_deleted(folder):
    folder.run(graded("ann", "++++-"), points=POINTS)
    folder.type("ann", ai_by_hand="5")
    for _ in range(2):
        row = folder.run(graded("ann", work="second"))["ann"]
        assert (row["score"], row["ai"]) == ("85", "pass")
        assert row["flags"] == "ai_by_hand was typed for earlier work"
    folder.type("ann", flags="seen")
    assert folder.run()["ann"]["flags"] == "seen"
    assert "when it was out of 20" in folder.run(points=POINTS | {"ai": 30})["ann"]["flags"]


def test_an_old_copy_saved_over_the_sheet_is_not_taken_for_hand_marks(folder):
    folder.run(graded("ann", "-++++"))
    left_open = folder.sheet.read_bytes()
    rows = folder.run(graded("ann", work="second"), graded("late"))
    folder.sheet.write_bytes(left_open)
    assert folder.run() == rows


@pytest.mark.parametrize(
    ("cells", "score", "flag"),
    [
        ({"ai": "2"}, None, "ai is not pass, fail or 0 to 1"),
        ({"score": "3"}, 3, "score is typed by hand"),
        ({"score": "excused"}, None, "score is not a number"),
        ({"ai": "fail", "score": "4"}, 4, None),
    ],
)
def test_a_typed_total_or_a_slip_is_kept_and_flagged(cells, score, flag, folder):
    folder.run(graded("ann"))
    folder.type("ann", **cells)
    assert cells.items() <= folder.run(graded("ann"))["ann"].items()
    [marks] = Report(folder.path).everyone()
    assert (marks.score, marks.flags) == (score, [flag] * bool(flag))


@pytest.mark.parametrize("attempts", [(1, 2), (0, 0)])
def test_the_first_download_does_not_undo_later_work(attempts, folder):
    first = graded("ann", "-----", "41", attempt=attempts[0], source="download.zip")
    folder.run(first)
    folder.run(graded("ann", id="41", work="second", attempt=attempts[1], source="late.zip"))
    assert folder.run(first)["ann"]["score"] == "5"
    assert folder.run(graded("ann", "?????", "41", work=""))["ann"]["score"] == "5"


def test_namesakes_and_odd_names_get_their_own_rows_and_folders(folder):
    (folder.path / "ann").mkdir()
    names = ("ann", "Ann", "ann", "..", "con", "marks.csv")
    folder.run(*(graded(name, id=str(id)) for id, name in enumerate(names)))
    folder.run(graded("ann", "-----", "2", "second"))
    assert [marks.score for marks in Report(folder.path).everyone()] == [5, 5, 0, 5, 5, 5]
    assert len(list(folder.path.glob("*/report.html"))) == 6
    assert not list((folder.path / "ann").iterdir())


@pytest.mark.parametrize("has_pages", [True, False])
def test_a_report_of_format_1_opens_whole(has_pages, folder):
    old = FIXTURES / "format-1-marks"
    shutil.copytree(
        old,
        folder.path,
        dirs_exist_ok=True,
        ignore=None if has_pages else shutil.ignore_patterns("student*"),
    )
    folder.type("studentb_LATE_42", tree="pass", comment="seen")
    before = folder.rows()
    rows = folder.run(graded("studentb", "-----", "42"))
    assert before["studenta_41"].items() <= rows["studenta_41"].items()
    assert (len(rows), rows["studentc_43_920_work"]["ai"]) == (3, "not judged")
    assert [rows["studentb"][c] for c in ("tree", "comment", "id")] == ["pass", "seen", "42"]
    if has_pages:
        assert (rows["studentb"]["score"], rows["studentb"]["flags"]) == ("1", "")
        page = "studenta_41/report.html"
        assert (folder.path / page).read_bytes() == (old / page).read_bytes()
        assert folder.run(points=POINTS)["studenta_41"]["score"] == "40"
        assert "Got: no children" in (folder.path / page).read_text(encoding="utf-8")


def test_a_report_of_format_2_opens_whole(folder):
    shutil.copytree(FIXTURES / "format-2-marks", folder.path, dirs_exist_ok=True)
    totals = {name: row["score"] for name, row in folder.run().items()}
    assert totals == {"bo": "24", "cy": "0", "di": "", "leeann": "72.125", "Eve": "55"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c3-report.json", '{"format": 3}', "has format 3"),
        ("c3-report.json", "{", "is damaged"),
        ("marks.csv", 'name,score,page\n"ann,1\n', "line 2: a quote"),
    ],
)
def test_a_report_that_cannot_be_read_is_refused(name, text, cause, write, tmp_path):
    write(name, text)
    with pytest.raises(InputError, match=cause):
        Report(tmp_path)


@pytest.mark.parametrize("step", range(4))
@pytest.mark.parametrize(
    ("method", "error"),
    [("write_bytes", OSError(errno.ENOSPC, "full")), ("replace", KeyboardInterrupt())],
)
def test_a_save_changes_every_file_or_none(method, error, step, folder, monkeypatch):
    folder.run(graded("ann"))
    before, calls, real = folder.files(), iter(range(99)), getattr(Path, method)

    def fail_once(*arguments):
        if next(calls) == step:
            raise error
        return real(*arguments)

    monkeypatch.setattr(Path, method, fail_once)
    with pytest.raises(type(error)):
        folder.run(graded("bo"))
    after = folder.files()
    if method == "replace":
        folder.run(graded("bo"))
    assert after == (folder.files() if method == "replace" else before)


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("20", 20),
        ("0", 0),
        (" 7,5", 7.5),
        ("3/4", 15),
        ("FAIL", 0),
        ("passed", 20),
        ("failed", 0),
        ("21", None),
        ("-1", None),
        ("1/0", None),
        ("nan", None),
    ],
)
def test_hand_marks_are_read_as_typed(text, mark):
    assert read_hand_mark(text, 20) == mark


def test_checks_that_the_points_leave_out_are_worth_none():
    marks = graded("ann", "+?-++").marks
    assert (
        marks.weighted(chosen_points("Winner=2.5; tree=1", CHECKS, ())).as_fields()["score"] == 2.5
    )
    assert marks.weighted(chosen_points({"essay": 3}, CHECKS, ())).out_of == 8
    assert chosen_points("two-player=1", CHECKS, ()) == {"two_player": 1}


@pytest.mark.parametrize(
    "text", ["ai", "ai=x", "=1", "ai=1,AI=2", "ai=0", "trees=1", "page=1", "ai=-1"]
)
def test_bad_points_are_refused(text):
    with pytest.raises(InputError, match="`points`"):
        chosen_points(text, CHECKS, ["page"])


EXPORTS = {
    "canvas": (
        "Student,ID,SIS User ID,Section,Quiz (7),A2 (8),Current Score\r\n"
        "    Points Possible,,,,10.00,100.00,(read only)\r\n"
        '"Lée, Ann",41,42,S,3,{},1\r\nBo,42,41,S,4,,1\r\nDi,44,9,S,,,1\r\n',
        "utf-8",
    ),
    "moodle": (
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\r\n"
        "Participant 41,Lée,{},100.00,-\r\nParticipant 42,Bo,,100.00,-\r\n"
        "Participant 44,Di,,100.00,-\r\n",
        "utf-8-sig",
    ),
    "blackboard": (
        "First Name\tUsername\tTotal [Total Pts: up to 100 Score] |6\t"
        "A2 [Total Pts: 100 Score] |7\r\n"
        "Lée\t41\t0\t{}\r\nBo\t42\t0\t\r\nDi\t44\t0\t\r\n",
        "utf-16",
    ),
}


@pytest.mark.parametrize(("points", "scaled"), [(POINTS, False), ({}, True)])
@pytest.mark.parametrize("platform", EXPORTS)
def test_a_gradebook_gets_the_totals_and_no_other_change(platform, points, scaled, tmp_path):
    text, encoding = EXPORTS[platform]
    (path := tmp_path / "export.csv").write_bytes(text.format("").encode(encoding))
    everyone = [graded("ann", "++-++", "41"), graded("bo", "?++++", "42"), graded("cy", id="43")]
    book = Gradebook(path, "", 100)
    entered, *lists = map(str, book.fill([one.marks.weighted(points) for one in everyone]))
    assert book.sheet.to_bytes() == text.format(80).encode(encoding)
    assert ("entered 1 of 3" in entered, "scaled" in entered) == (True, scaled)
    assert [words.split(": ")[1] for words in lists] == ["Di (44)", "cy (43)", "Bo (42)"]


def test_a_gradebooks_column_is_not_guessed(write):
    path = write("export.csv", "Student,ID,Section,A2 (8),A2 redo (9)\nAnn,41,S,,\n")
    with pytest.raises(InputError, match=r"`column`: 'A2 \(8\)', 'A2 redo"):
        Gradebook(path, "", 5)
    for column, cells in (("a2", ["5", ""]), ("redo", ["", "5"])):
        (book := Gradebook(path, column, 5)).fill([graded("ann", id="41").marks])
        assert book.sheet.rows[0][3:] == cells


def test_marks_pass_in_total_only_if_every_check_does():
    verdicts = ("+++++", "++++-", "++++?")
    assert [graded("ann", one).marks.passed for one in verdicts] == [True, False, False]
