"""Which column of a gradebook is filled, whose cells, and with what."""

import pytest
from mark_sheets import POINTS, Folder, graded

from c3.solver import InputError
from c3.solver.classroom.grading.gradebook import Gradebook, Total
from c3.solver.classroom.grading.report import Report

ANN = Total("ann", ["41"], 80, 100)
EXPORTS = {
    "canvas": (
        "Student,ID,SIS User ID,Section,Quiz (7),A2 (8),Current Score,Final Score (2026)\r\n"
        "    Points Possible,,,,10.00,100.00,(read only),(read only)\r\n"
        '"Lée, Ann",41,s42,S,3,{},1,\r\nBo,42,s41,S,4,,1,\r\nDi,44,9,S,,,1,\r\n',
        "utf-8",
    ),
    "canvas with two names": (
        "LastName;FirstName;ID;Section;A2 (8)\r\n;;;;Manual Posting\r\n"
        "    Points Possible;;;;100,00\r\nLée;Ann;41;S;{}\r\n;Bo;42;S;\r\nDi;;44;S;\r\n",
        "cp1252",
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
        "Lée\t41\t\t{}\r\nBo\t42\t\tNeeds Grading\r\nDi\t44\t\t\r\n",
        "utf-16",
    ),
}


@pytest.fixture
def fill(write):
    """The rows of the export once it is filled, and what c3 says. It remembers what it entered."""
    entered = {}

    def fill(text, *totals, column="", force=False):
        book = Gradebook(write("export.csv", text), column, 100, entered)
        said = "\n".join(map(str, book.fill(list(totals or [ANN]), entered, force)))
        return [",".join(row) for row in book.sheet.rows], said

    return fill


def canvas(headings, maxima, *rows):
    students = (f"S{id},{id},S,{cells}\n" for id, cells in enumerate(rows, 41))
    return f"Student,ID,Section,{headings}\nPoints Possible,,,{maxima}\n{''.join(students)}"


def worksheet(headings, *rows):
    students = (f"100.00,Participant {cells}\n" for cells in rows)
    return f"Maximum Grade,Identifier,{headings},Grade\n{''.join(students)}"


def last_cells(rows):
    return [row.rpartition(",")[2] for row in rows]


@pytest.mark.parametrize("out_of", [100, 5])
@pytest.mark.parametrize("platform", EXPORTS)
def test_a_gradebook_gets_the_totals_and_no_other_change(platform, out_of, tmp_path):
    text, encoding = EXPORTS[platform]
    (path := tmp_path / "export.csv").write_bytes(text.format("").encode(encoding))
    scores = {"ann": ("41", out_of * 0.8), "bo": ("42", None), "cy": ("43", 1)}
    totals = [Total(name, [id], score, out_of) for name, (id, score) in scores.items()]
    book = Gradebook(path, "", 100, {})
    entered, *lists = map(str, book.fill(totals, {}))
    assert book.sheet.to_bytes() == text.format(80).encode(encoding)
    assert ("entered 1 of 3" in entered, "scaled" in entered) == (True, out_of != 100)
    assert [words.split(": ")[1] for words in lists] == ["cy (43)", "Bo (42)", "Di (44)"]


@pytest.mark.parametrize(
    ("headings", "maxima", "cells", "filled"),
    [
        ("A1 Tic-tac-toe (1),Assignment 2 (2)", "100,100", "70,", "70,80"),
        ("Quiz (1),A2 (2),Notes", "10,100,", ",,", ",80,"),
        ("A2\N{FULLWIDTH LEFT PARENTHESIS}2\N{FULLWIDTH RIGHT PARENTHESIS}", "50", "", "40"),
        ("Essay (1)", "100", "70", None),
        ("Connect 3 (1)", "100", "EX", None),
        ("Connect 3 (1),Essay (2)", "100,100", ",", None),
        ("A2 [no. 2]", "100", "", None),
        ("Final Score", "(read only)", "", ",80"),
    ],
)
def test_only_an_empty_column_is_picked_unasked(headings, maxima, cells, filled, fill):
    export = canvas(headings, maxima, cells)
    if filled:
        assert fill(export)[0][1] == f"S41,41,S,{filled}"
    else:
        with pytest.raises(InputError, match=r"say which column .* `column`: '"):
            fill(export, force=True)


def test_a_column_is_named_by_its_title_or_a_part_of_its_heading(fill):
    export = canvas("A2 (8),A2 redo (9),Odd [3]", "100,100,100", ",,")
    for column, cells in (("a2", "80,,"), ("redo", ",80,"), ("odd", ",,80")):
        assert fill(export, column=column)[0][1] == f"S41,41,S,{cells}"
    for column in ("A", "A3", "Section"):
        with pytest.raises(InputError, match="does not name one column"):
            fill(export, column=column)
    rows, said = fill(canvas("Final Score", "", ""), column="A3")
    assert (last_cells(rows), "column 'A3'" in said) == (["100", "80"], True)


def test_the_column_that_c3_filled_last_is_filled_again(fill):
    fill(canvas("Final Score", "", ""))
    export = canvas("A3 (9),Marks from c3 (8)", "100,100", ",80.00")
    assert fill(export, ANN._replace(score=85))[0][1] == "S41,41,S,,85"
    fill(export, column="A3")
    assert fill(export.replace("A3", "Renamed"))[0][1] == "S41,41,S,80,80.00"


def test_only_an_empty_cell_or_one_of_c3s_own_is_filled(fill):
    def totals(score):
        return [Total("", [str(id)], score, 100) for id in range(41, 47)]

    fill(canvas("A2 (8)", "100", "", "", "", "", "", "66.666"), *totals(66.666), column="A2")
    fill(canvas("A2 (8)", "100", "", "", "", "", "", "66.666"), *totals(70))
    export = canvas("A2 (8)", "100", "66.67", "70", "66.65", "EX", "-70", "66.666")
    rows, said = fill(export, *totals(90))
    assert last_cells(rows[1:]) == ["90", "90", "66.65", "EX", "-70", "66.666"]
    assert "S44 (44) had 'EX'" in said and "add force=True" in said and "entered 2 of" in said
    rows, said = fill(export, *totals(90), force=True)
    assert (last_cells(rows[1:]), "replaced, though" in said) == (["90"] * 6, True)


@pytest.mark.parametrize(
    ("maximum", "cell"),
    [
        ("Total Pts: 1,000 Score", "800"),
        ("Total Pts: 1,000.00 Score", "800"),
        ("Total Pts: 12.5 Letter", "10"),
        ("Total Pts: 100 Percentage", "80"),
        ("Total Pts: 1.000 Score", None),
        ("Puntos: 1,000", None),
        ("Total Pts: 50 Percentage", None),
        ("Total Pts: 0 Text", None),
        ("Total Pts: many", None),
    ],
)
def test_a_maximum_is_read_for_certain_or_refused(maximum, cell, fill):
    export = f'Username,"A2 [{maximum}] |7"\n41,\n42,B+\n'
    if cell:
        assert fill(export, ANN, ANN._replace(ids=["42"]), column="A2")[0] == [
            f"41,{cell}",
            "42,B+",
        ]
    else:
        with pytest.raises(InputError, match="must be a plain number"):
            fill(export, column="A2")


def test_a_maximum_that_is_missing_is_not_assumed(fill):
    for export in (
        "Student,ID,Section,A (8)\nA,41,S,",
        "Identifier,Grade\n41,",
        "Username,A|7\n41,",
    ):
        with pytest.raises(InputError, match="must be a plain number"):
            fill(export)
    assert fill("Student,ID,Section\nA,41,S", ANN._replace(score=97.125))[0] == ["A,41,S,97.125"]


@pytest.mark.parametrize(
    "export",
    [
        "Student,ID,SIS User ID,SIS Login ID,Section\nA,1,x,{},S\nB,2,y,z,S",
        "Student,ID,SIS User ID,Section\nA,1,{},S\nB,2,y,S",
        worksheet("ID number", "1,{},", "2,y,"),
        worksheet("Email address", "1,{},", "2,y,"),
        "Username,Student ID,A2 [Total Pts: 100 Score] |7\na,{},\nb,y,",
    ],
)
def test_every_kind_of_id_is_matched(export, fill):
    assert last_cells(fill(export.format("0041"))[0]) == ["80", ""]


def test_a_total_that_may_be_anothers_is_not_entered(fill):
    export = "Student,ID,SIS User ID,Section\nA,41,42,S\nB,42,41,S\nC,aB,,S\nD,Ab,,S"
    rows, said = fill(export)
    assert (last_cells(rows), "fit two students" in said) == ([""] * 4, True)
    assert last_cells(fill(export, ANN._replace(platform="Canvas"))[0]) == ["80", "", "", ""]
    assert last_cells(fill(export, ANN._replace(ids=["Ab"]))[0]) == ["", "", "", "80"]
    rows, said = fill(export, *[ANN._replace(ids=["Ab"])] * 2)
    assert (last_cells(rows), "two rows of the marks" in said) == ([""] * 4, True)


GROUPS = worksheet(
    "Full name,Group",
    "7,Ann Lee,Blue,",
    "8,Bo Chen,Team_Red: A&B,",
    "9,Cy Diaz,Team_Red: A&B,",
    "10,Di Eng,Default group,",
)


def moodle(name, id, score=80):
    return Total(name, [id] if id else [], score, 100, "Moodle")


@pytest.mark.parametrize(
    ("totals", "cells"),
    [
        ([moodle("Team Red AB", "7")], ",80,80,"),
        ([moodle("Default group", ""), moodle("Blue", "8", 50)], "50,,,80"),
        ([moodle("Renamed", "7"), moodle("Participant", "8")], ",,,"),
        ([moodle("Blue-Ann Lee", "7")], "80,,,"),
        ([moodle("Team Red AB", "7"), Total("Cy", ["9"], 10, 100)], ",80,10,"),
        ([Total("Blue", [], 5, 100), Total("Team Red AB", ["10"], 6, 100)], "5,,,6"),
    ],
)
def test_group_work_reaches_each_member_and_no_one_else(totals, cells, fill):
    assert ",".join(last_cells(fill(GROUPS, *totals)[0])) == cells


def test_a_groups_id_is_never_taken_for_a_students(fill):
    alike = GROUPS.replace("Blue", "Team Red AB")
    assert last_cells(fill(alike, moodle("Team Red AB", "7"))[0]) == [""] * 4
    export = worksheet("Full name", "7,Ann O'Lee,")
    for name, cell in (("Team Red", ""), ("Ann OLee", "80"), ("Participant", "80")):
        assert last_cells(fill(export, moodle(name, "7"))[0]) == [cell]


def test_the_sheet_says_whose_a_total_is(tmp_path):
    folder = Folder(tmp_path)
    entry = "Red_7_assignsubmission_file"
    folder.run(graded("Red", id="7", folder=entry), graded("x", id="a b"), points=POINTS)
    older = folder.sheet.read_bytes()
    expected = [Total("Red", ["7"], 100, 100, "Moodle"), Total("x", ["a b"], 100, 100)]
    assert Report(tmp_path).totals() == expected
    folder.type("Red", id="8, 9 10")
    assert Report(tmp_path).totals()[0] == Total("Red", ["8", "9", "10"], 100, 100)
    folder.run()
    folder.sheet.write_bytes(older)
    folder.type("Red", id="11")
    assert Report(tmp_path).totals()[0].ids == []


def test_what_moodle_would_skip_is_said(fill):
    with pytest.raises(InputError, match="graded on a scale"):
        fill("Identifier,Grade,Scale\nParticipant 41,,Poor\n")
    export = worksheet("Grade can be changed", "41,{},-")
    rows, said = fill(export.format("No"))
    assert (last_cells(rows), "cannot be changed" in said) == (["-"], True)
    scores = 80, 80, 85
    saids = [fill(export.format("Yes"), ANN._replace(score=score))[1] for score in scores]
    assert ["fresh export" in said for said in saids] == [False, False, True]


def test_a_persons_mark_that_equals_c3s_stays_a_persons(fill):
    export = worksheet("Status", "41,,80.00")
    assert last_cells(fill(export, force=True)[0]) == ["80.00"]
    assert last_cells(fill(export, ANN._replace(score=90))[0]) == ["80.00"]


def test_blind_marking_matches_by_id_alone(fill):
    assert last_cells(fill(worksheet("Status", "7,,"), moodle("Teilnehmer", "7"))[0]) == ["80"]


def test_a_name_that_fits_no_single_column_makes_no_new_one(fill):
    for column in ("Notes", "Section"):
        with pytest.raises(InputError, match="does not name one column"):
            fill(canvas("Notes A,Notes B", ",", ","), column=column)
