"""Marks from run to run: points, hand marks and the sheet. No check is run."""

import errno
import json
import shutil
from pathlib import Path

import pytest
from mark_sheets import CHECKS, POINTS, Folder, graded

from c3.solver import InputError
from c3.solver.classroom.grading.marks import chosen_points, read_hand_mark, read_maximum
from c3.solver.classroom.grading.records import Journal, JournalEntry
from c3.solver.classroom.grading.report import Report, recover
from c3.solver.errors import ignore
from support import FIXTURES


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


def test_a_second_markers_older_copy_loses_nothing_of_the_firsts(folder):
    folder.run(graded("ann"), graded("bo"), points=POINTS)
    older = folder.sheet.read_bytes()
    folder.type("ann", ai="5", comment="first marker", flags="ask her")
    folder.type("Cy", id="43", score="70")
    folder.run()
    for _ in range(2):
        folder.sheet.write_bytes(older)
        folder.type("bo", tree_by_hand="10")
        rows = folder.run()
        assert folder.totals() == {"ann": 85, "bo": 90, "Cy": 70}
        assert (rows["ann"]["comment"], rows["ann"]["flags"]) == ("first marker", "ask her")
        assert "put back: ann (ai, comment, flags); your row Cy" in folder.notices[0]
    assert (folder.run(), folder.notices) == (rows, [])


def test_what_is_deleted_in_the_newest_copy_stays_deleted(folder):
    folder.run(graded("ann"), points=POINTS)
    folder.type("ann", ai_by_hand="5", comment="a slip")
    folder.type("Cy", id="43", score="70")
    ann = folder.run()["ann"]
    older = folder.sheet.read_bytes()
    del ann["comment"]
    folder.save({"ann": ann | {"ai_by_hand": ""}})
    rows = folder.run()
    assert (list(rows), rows["ann"]["score"], "comment" in rows["ann"]) == (["ann"], "100", False)
    folder.sheet.write_bytes(older)
    assert [folder.run()["ann"][c] for c in ("ai_by_hand", "comment", "score")] == ["", "", "100"]


def test_two_marks_for_one_cell_are_both_kept_until_the_teacher_picks(folder):
    folder.run(graded("ann"), points=POINTS)
    older = folder.sheet.read_bytes()
    for mark in ("5", "7", "7", "5"):
        folder.sheet.write_bytes(older)
        folder.type("ann", ai_by_hand=mark)
        row = folder.run()["ann"]
    assert (row["ai_by_hand"], row["score"], "two marks" in row["flags"]) == ("5 | 7", "", True)
    folder.type("ann", ai_by_hand="7")
    assert folder.run()["ann"]["score"] == "87"


def test_a_mark_from_an_older_copy_fills_a_cell_that_was_emptied_since(folder):
    folder.run(graded("ann"), points=POINTS)
    folder.type("ann", ai_by_hand="5")
    row = folder.run()["ann"]
    folder.type("ann", ai_by_hand="")
    folder.run()
    folder.save({"ann": row | {"ai_by_hand": "7"}})
    assert folder.run()["ann"]["score"] == "87"


def test_an_added_row_can_be_changed_and_deleted_and_is_never_doubled(folder):
    ann = folder.run(graded("ann"), points=POINTS)["ann"]
    for score in (70, 75):
        folder.type("Cy", id="43", score=str(score))
        rows = folder.run()
        assert [total.score for total in Report(folder.path).totals()] == [100, score]
    folder.save(rows | {"ann": ann})
    rows = folder.run()
    assert len(Report(folder.path).totals()) == 2
    folder.save({"ann": rows["ann"]})
    assert list(folder.run()) == ["ann"]


def test_a_row_is_one_students_and_a_student_has_one_row(folder):
    folder.run(graded("ann", id="41"), graded("ann", id="42"), graded("bo"), points=POINTS)
    header, first, _, _ = folder.sheet.read_text(encoding="utf-8-sig").splitlines()
    edited = first.replace(",pass,", ",7,", 1)
    folder.sheet.write_text("\n".join([header, edited, first, "bo,1,,,,,,,,9"]))
    totals = [(total.ids, total.score) for total in Report(folder.path).totals()]
    assert totals == [(["41"], 87), (["42"], 100), (["9"], 81), (["41"], None)]
    folder.sheet.write_text("\n".join([header, first, "ann,1"]))
    assert [marks.score for marks in Report(folder.path).everyone()] == [100, 81, 100]


def test_a_student_with_no_id_takes_the_row_with_their_name(folder):
    folder.run(graded("ann"), points=POINTS)
    folder.type("bo", id="42", score="55")
    folder.run(graded("bo"))
    assert [(total.ids, total.score) for total in Report(folder.path).totals()][1:] == [
        (["42"], 55)
    ]


@pytest.mark.parametrize("missing", ["row", "ai_by_hand", "revision"])
def test_a_deleted_row_or_column_of_c3s_comes_back_with_its_marks(missing, folder):
    folder.run(graded("ann"), graded("bo"), points=POINTS)
    folder.type("ann", ai_by_hand="5")
    rows = folder.run()
    kept = {name: {c: row[c] for c in row if c != missing} for name, row in rows.items()}
    folder.save({"bo": kept["bo"]} if missing == "row" else kept)
    assert folder.run() == rows


def test_a_student_goes_with_their_row_and_their_folder(folder):
    rows = folder.run(graded("ann"), graded("bo"))
    shutil.rmtree(folder.path / "ann")
    assert folder.run() == rows
    shutil.rmtree(folder.path / "ann")
    folder.save({"bo": rows["bo"]})
    assert list(folder.run()) == ["bo"]


def test_without_its_revision_an_old_verdict_is_not_taken_for_the_teachers(folder):
    row = folder.run(graded("ann", "-++++"))["ann"]
    folder.run(graded("ann", work="second"), points=POINTS)
    folder.save({"ann": row | {"revision": ""}})
    row = folder.run()["ann"]
    assert ("winner was typed by you or left by c3" in row["flags"], row["out_of"]) == (True, "100")
    assert folder.totals() == {"ann": None}


def test_a_row_that_a_spreadsheet_has_shifted_confirms_nothing(folder):
    folder.run(graded("ann"), points=POINTS)
    folder.type("ann", score="950")
    first, second = folder.run()["ann"]["flags"].split(" / ")
    folder.type("ann", flags=first, revision=second)
    assert second in folder.run()["ann"]["flags"]
    assert folder.totals() == {"ann": None}


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{")])
def test_a_lost_record_loses_nothing(damage, folder):
    class_ = graded("ann", id="41"), graded("bo", id="42")
    folder.run(*class_, points=POINTS | {"analysis": 10})
    folder.type("ann", analysis="9")
    folder.type("bo", score="0")
    rows = folder.run()
    damage(folder.path / "c3-report.json")
    assert (folder.run(*class_), folder.totals()) == (rows, {"ann": 109, "bo": 0})


def test_with_only_the_sheet_left_c3_asks_for_the_points_and_for_what_it_cannot_tell(folder):
    class_ = graded("ann", id="41"), graded("bo", id="42"), graded("cy", "++++-", "43")
    folder.run(*class_, points=POINTS)
    folder.type("ann", ai_by_hand="9")
    folder.type("bo", score="0")
    folder.run()
    for path in folder.path.glob("*.json"):
        path.unlink()
    with pytest.raises(InputError, match="give `points` again, which came to 100"):
        folder.run(*class_)
    rows = folder.run(*class_[:2], points=POINTS)
    assert (rows["bo"]["score"], folder.totals()) == ("0", {"ann": 89, "bo": None, "cy": None})
    folder.type("bo", flags="")
    folder.run(class_[2])
    assert folder.totals() == {"ann": 89, "bo": 0, "cy": 80}


@pytest.mark.parametrize(
    ("cells", "score", "flags"),
    [
        ({"ai": "21"}, None, ["ai is not pass or fail or 0 to 20"]),
        ({"score": "3"}, 3, ["score is typed by hand"]),
        (
            {"score": "0", "ai": "?"},
            0,
            ["ai is not pass or fail or 0 to 20", "score is typed by hand"],
        ),
        ({"score": "95%"}, 95, ["score is typed by hand"]),
        ({"score": "excused"}, None, ["score is not a number"]),
        ({"out_of": "0"}, None, ["out_of is not a plain number above 0"]),
        ({"out_of": "1,000"}, None, ["out_of is not a plain number above 0"]),
        ({"ai": "fail", "score": "80"}, 80, []),
    ],
)
def test_a_typed_total_or_a_slip_is_kept_and_flagged(cells, score, flags, folder):
    folder.run(graded("ann"), points=POINTS)
    folder.type("ann", **cells)
    assert cells.items() <= folder.run(graded("ann"))["ann"].items()
    [marks] = Report(folder.path).everyone()
    assert (marks.score, marks.out_of, marks.parts, marks.flags) == (score, 100, [], flags)


@pytest.mark.parametrize(
    ("cells", "total"), [({"score": "950"}, 950), ({"score": "-1"}, -1), ({"out_of": "90"}, 100)]
)
def test_a_total_out_of_range_waits_until_it_is_confirmed(cells, total, folder):
    folder.run(graded("ann"), points=POINTS)
    folder.type("ann", **cells)
    for _ in range(2):
        assert f"a total of {total} is not from 0 to" in folder.run()["ann"]["flags"]
        assert folder.totals() == {"ann": None}
        assert "No total yet" in (folder.path / "ann/report.html").read_text()
        assert json.loads((folder.path / "ann/results.json").read_text())["score"] == 100
    folder.type("ann", flags="")
    folder.run()
    assert folder.totals() == {"ann": total}
    folder.type("ann", score="951", flags="")
    assert folder.totals() == {"ann": None}


def test_excused_is_kept_while_the_total_waits(folder):
    folder.run(graded("ann", "?++++"))
    folder.type("ann", score="excused")
    folder.run()
    assert folder.run(graded("ann"))["ann"]["score"] == "excused"


def test_a_total_with_two_readings_waits_on_every_run(folder):
    folder.run(graded("ann"), points=dict.fromkeys(CHECKS, 400))
    folder.type("ann", score="1,250")
    folder.type("Bo", id="42", score="50", out_of="?")
    folder.run()
    assert folder.totals() == {"ann": None, "Bo": None}


def test_a_share_that_is_typed_again_as_points_is_still_the_teachers(folder):
    folder.run(graded("ann"), points=POINTS)
    for text in ("95%", "95"):
        folder.type("ann", score=text)
        folder.run()
    assert folder.totals() == {"ann": 95}


def test_a_row_of_the_teachers_counts_if_it_has_an_id_and_a_total_in_range(folder):
    folder.run(graded("ann"), points=POINTS)
    folder.type("mean", score="50")
    folder.type("Bo", id="42", score="7.125", out_of="10")
    folder.type("Cy", id="43", score="950")
    folder.type("Di", id="44", score="55", comment="by email")
    folder.type("Ed", id="45")
    assert folder.run()["Bo"]["score"] == "7.1250"
    totals = [total[:4] for total in Report(folder.path).totals()[1:]]
    expected = [("Bo", ["42"], 7.125, 10), ("Cy", ["43"], None, 100), ("Di", ["44"], 55, 100)]
    assert sorted(totals) == expected
    rows = folder.run(graded("di", id="44"), graded("Bo", id="99"))
    assert [rows["di"][c] for c in ("score", "ai", "comment")] == ["55", "pass", "by email"]
    assert (rows["di"]["flags"], len(Report(folder.path).totals())) == ("score is typed by hand", 5)


def test_the_sheet_and_the_page_show_what_a_marker_and_a_student_need(folder):
    late = graded("ann", id="41", late=True, other_files=["=plan.docx", "a;b.pdf"])
    row = folder.run(late)["ann"]
    assert (row["lateness"], row["other_files"]) == ("late", "'=plan.docx, a;b.pdf")
    folder.type("ann", remark_for_student="see <b>me</b>", flags="private; too", note="private")
    folder.run()
    folder.type("ann", remark_for_student="See <b>me</b>")
    folder.run()
    assert ',"private; too",' in folder.sheet.read_text(encoding="utf-8")
    page, results = ((folder.path / "ann" / f).read_text() for f in ("report.html", "results.json"))
    assert "See &lt;b&gt;me" in page and "ID 41" in page and "See <b>me" in results
    assert "private" not in page + results


@pytest.mark.parametrize("attempts", [(1, 2), (0, 0)])
def test_the_first_download_does_not_undo_later_work(attempts, folder):
    first = graded("ann", "-----", "41", attempt=attempts[0], source="download.zip")
    folder.run(first)
    folder.run(graded("ann", id="41", work="second", attempt=attempts[1], source="late.zip"))
    assert folder.run(first)["ann"]["score"] == "5"
    assert folder.run(graded("ann", "?????", "41", work=""))["ann"]["score"] == "5"
    assert folder.run(first, force=True)["ann"]["score"] == "0"


@pytest.mark.parametrize(
    "runs",
    [
        [("first", 2, "a.zip"), ("second", 2, "a.zip")],
        [("first", 2, "a.zip"), ("second", 0, "b.zip")],
        [("first", 2, "a.zip"), ("first", 1, "b.zip")],
        [("first", 0, "a.zip"), ("second", 0, "a.zip"), ("first", 0, "a.zip")],
    ],
)
def test_work_that_is_not_known_to_be_earlier_replaces_the_marks(runs, folder):
    for count, (work, attempt, source) in enumerate(runs):
        verdicts = ("+" * count).ljust(5, "-")
        folder.run(graded("ann", verdicts, work=work, attempt=attempt, source=source))
        assert folder.totals() == {"ann": count}


def test_a_late_namesake_with_another_id_is_another_student(folder):
    folder.run(graded("ann", id="41"))
    folder.type("ann", ai_by_hand="0")
    folder.run(graded("ann", "+----", "42", "other"))
    assert [(m.id, m.score) for m in Report(folder.path).everyone()] == [("41", 4), ("42", 1)]
    folder.run(graded("ann", "-----", work="whose?"))
    assert [marks.score for marks in Report(folder.path).everyone()] == [4, 1, 0]


def test_of_two_students_with_one_id_the_name_decides(folder):
    folder.run(graded("ann", id="0"), graded("bo", id="0"))
    folder.run(graded("bo", "-----", "0", "second"))
    assert folder.totals() == {"ann": 5, "bo": 0}


def test_a_student_is_found_by_id_or_else_by_name(folder):
    folder.run(graded("leeann", id="41"), graded("Bo"), graded("cy"), graded("cy"))
    folder.type("Bo", id="42")
    folder.run(graded("LeeAnn", "+----", work="2"), graded("chenbo", "++---", "42", "2"))
    assert [(m.name, m.id, m.score) for m in Report(folder.path).everyone()] == [
        ("leeann", "41", 1),
        ("chenbo", "42", 2),
        ("cy", "", 5),
        ("cy", "", 5),
    ]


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
    before, totals = folder.rows(), folder.totals()
    assert totals == {"bo": 24, "cy": 0, "di": None, "leeann": 72.125, "Eve": 55}
    rows = folder.run()
    changed = {(n, c): rows[n][c] for n in before for c in before[n] if rows[n][c] != before[n][c]}
    assert {key: cell for key, cell in changed.items() if key[1] != "revision"} == {
        ("leeann", "score"): "72.1250",
        ("leeann", "analysis"): "7.1250",
        ("bo", "flags"): before["bo"]["flags"].replace(";", " /"),
    }
    assert (folder.totals(), folder.notices) == (totals, [])
    for page in ("bo/results.json", "leeann/results.json"):
        old = json.loads((FIXTURES / "format-2-marks" / page).read_bytes())
        assert json.loads((folder.path / page).read_bytes()) == old


def test_edits_to_a_sheet_of_format_2_are_taken_in(folder):
    shutil.copytree(FIXTURES / "format-2-marks", folder.path, dirs_exist_ok=True)
    folder.type("leeann", analysis="8", ai_by_hand="")
    folder.type("bo", flags="analysis was typed for earlier work; asked for more time")
    rows = folder.run()
    assert (rows["leeann"]["score"], rows["leeann"]["flags"]) == ("68", "")
    assert rows["bo"]["flags"] == "analysis was typed for earlier work / asked for more time"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c3-report.json", '{"format": 4}', "has format 4"),
        ("c3-report.json", "{", "is damaged"),
        ("marks.csv", 'name,score,page\n"ann,1\n', "row 2: a quote"),
    ],
)
def test_a_report_that_cannot_be_read_is_refused(name, text, cause, write, tmp_path):
    write(name, text)
    with pytest.raises(InputError, match=cause):
        Report(tmp_path)


@pytest.mark.parametrize("step", range(5))
def test_a_full_disk_changes_nothing(step, folder, monkeypatch):
    folder.run(graded("ann"))
    before, calls, real = folder.files(), iter(range(99)), Path.open

    def open_on_a_full_disk(path, *arguments, **settings):
        if path.suffix == ".draft" and next(calls) == step:
            raise OSError(errno.ENOSPC, "full")
        return real(path, *arguments, **settings)

    monkeypatch.setattr(Path, "open", open_on_a_full_disk)
    with pytest.raises(OSError, match="full"):
        folder.run(graded("bo"))
    assert folder.files() == before


def test_the_next_run_takes_up_what_a_killed_one_left(folder, write):
    Journal.new_in(folder.path).add(JournalEntry(graded("ann"), POINTS))
    [journal] = folder.path.iterdir()
    journal.write_bytes(journal.read_bytes() + b'{"graded": {"ma')
    left = [journal, write(f"{'a' * 32}.draft", ""), write(f"bo/{'b' * 32}.draft", "")]
    essay = write("essay.draft", "the teacher's")
    recover(folder.path, False, ignore)
    assert folder.run(graded("bo"))["bo"]["page"] == "bo/report.html"
    assert folder.totals() == {"ann": 100, "bo": 100}
    assert [path for path in (*left, essay) if path.exists()] == [essay]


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


def test_a_number_with_two_readings_is_not_guessed():
    assert [read_hand_mark("1,250", out_of) for out_of in (100, 1250)] == [1.25, None]
    texts = "1,000", "1.000", "0", "", "1,000,00", "1,000.00", "1.000,00", "1 000,5", "100,00"
    assert list(map(read_maximum, texts)) == [*[None] * 5, 1000, 1000, 1000.5, 100]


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


def test_marks_pass_in_total_only_if_every_check_does():
    verdicts = ("+++++", "++++-", "++++?")
    assert [graded("ann", one).marks.passed for one in verdicts] == [True, False, False]
