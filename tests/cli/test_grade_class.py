"""What `c3 grade` takes as a submission or a class, and the report that it writes."""

import csv
import errno
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import planted
import pytest
from mark_sheets import Folder

from c3.solver import InputError, grade
from c3.solver.classroom.grading import files, sections, students
from c3.solver.classroom.grading.marks import Mark
from support import ROOT, needs_posix

THREE = ("connect3board.py", "gametree.py", "playgame.py")
CRASH = "raise ValueError('<script>\\x1b[2J')\n"


def zipped(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def sheet(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def checks_that_pass(monkeypatch, first=None):
    """In place of the real ones, which are slow. `first` is an error for the first run to raise."""
    runs = []

    def run_checks(*arguments):
        runs.append(arguments)
        if first and len(runs) == 1:
            raise first
        return [Mark(check, True) for check in planted.CHECKS], True

    monkeypatch.setattr(students, "run_checks", run_checks)
    return runs


@pytest.mark.slow
def test_a_zip_in_a_zip_with_other_spellings_passes(c3, tmp_path):
    names = ("Connect3Board.py", "GameTree (1).py", "play_game.py")
    sources = [(planted.BASE / name).read_text() for name in THREE]
    members = {f"A2\\src\\{name}": source for name, source in zip(names, sources, strict=True)}
    members |= {f"__MACOSX/{name}": CRASH for name in THREE} | {"old/connect3board.py": sources[0]}
    zipped(tmp_path / "Zoë.zip", {"a2.zip": zipped(tmp_path / "a2.zip", members).read_bytes()})
    outcome = c3("grade Zoë.zip --time 12000")
    assert (outcome.status, outcome.out.splitlines()[-1]) == (0, "PASS: 5 of 5 checks passed.")
    assert "Other copies, not graded: a2.zip/old/connect3board.py" in outcome.out


def test_a_class_gets_a_report_in_which_names_and_output_stay_text(c3, write, tmp_path):
    write("class/=Zoë Ann_7_file/work/connect3board.py", CRASH)
    write("class/Bo/essay.txt", "")
    write("class/Cy.zip", "cut short")
    zipped(tmp_path / "class/Di.zip", {"../../playgame.py": "import os; os._exit(3)"})
    outcome = c3("grade class --report marks --jobs 2 --json")
    assert outcome.status == 1
    assert [(one["name"], planted.faults_in(one)) for one in outcome.json] == [
        ("=Zoë Ann_7_file", "winner two_player tree scores ai"),
        ("Bo", "winner two_player tree scores ai"),
        ("Cy", "winner? two_player? tree? scores? ai?"),
        ("Di", "winner two_player tree scores ai"),
    ]
    assert "work/connect3board.py, line 1" in outcome.json[0]["lines"][0]["detail"]
    assert "exited with status 3" in outcome.json[3]["lines"][1]["detail"]
    assert not list(tmp_path.rglob("playgame.py"))

    first, _, damaged, _ = sheet(tmp_path / "marks")
    assert list(first)[:10] == ["name", *planted.CHECKS, "score", "out_of", "page", "id"]
    assert (first["name"], first["ai"], damaged["ai"]) == ("'=Zoë Ann_7_file", "fail", "not judged")
    folder = tmp_path / "marks/=Zoë Ann_7_file"
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page
    results = json.loads((folder / "results.json").read_text())
    assert (results["score"], results["output_format"]) == (0, "text")
    assert [(test["name"], test["status"]) for test in results["tests"]] == [
        (check, "failed") for check in planted.CHECKS
    ]
    assert "\x1b" not in c3("grade class").out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("empty", "holds no connect3board.py"),
        ("gone.zip", "there is no file or folder"),
        ("cut.zip", "the zip file is damaged"),
        ("large.zip", "more than the limit of 1 MiB"),
        ("ann --section walls", "--section is for agents"),
        ("ann --branch main", "--branch needs a roster"),
        ("ann --out games.jsonl", "give --report"),
        ("ann --report cut.zip", "cut.zip"),
        ("ann --points winer=20", "a slip for the check winner"),
        ("ann --gradebook cut.zip", "needs --report"),
        ("ann --gradebook cut.zip --report marks", "is no gradebook"),
        ("ann --results cut.zip", "another kind of file; to allow that, add --force"),
        ("first --out cut.zip", "another kind of file"),
        ("cut.zip --results cut.zip --force", "which is an input"),
        ("empty/marks.csv --report empty --force", "which is an input"),
        ("ann --report empty", "is no marks sheet"),
    ],
)
def test_bad_input_is_refused_with_its_cause(line, words, c3, write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", (1 << 20) // 20 + 1)
    zipped(tmp_path / "large.zip", {"playgame.py": "#" * (2 << 20)})
    for name in ("empty/essay.txt", "empty/marks.csv", "cut.zip", "ann/playgame.py"):
        write(name, "PK")
    outcome = c3(f"grade {line}")
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
    assert {(tmp_path / name).read_text() for name in ("cut.zip", "empty/marks.csv")} == {"PK"}


@pytest.mark.slow
def test_a_roster_of_agents_gets_their_cards_and_a_report(c3, write, tmp_path):
    write("broken.py", CRASH)
    write("roster.csv", "team,agent,repo\na,solution,\nb,first,\nc,broken.py,\nd,x.py,nowhere\n")
    a, b, c, d = c3("grade roster.csv --section connect --time 20000 --report marks --json").json
    assert [one["passed"] for one in (a, b, c, d)] == [True, False, False, False]
    [alone] = c3("grade first --section connect --time 20000 --report one --json").json
    assert [line["losses"] for line in b["lines"]] == [line["losses"] for line in alone["lines"]]
    assert ("ValueError" in c["error"], "Fetch failed" in d["error"]) == (True, True)
    column = "Connect 3 against every opponent as #"
    verdicts = [row[column] for row in sheet(tmp_path / "marks")]
    assert verdicts == ["pass", "fail", "fail", "not judged"]
    assert "<svg" in (tmp_path / "one" / sheet(tmp_path / "one")[0]["page"]).read_text()


def test_a_classroom_export_may_hold_submissions(c3, write, tmp_path):
    repo = write("ann/a2/connect3board.py", CRASH).parents[1]
    for words in ("init -b trunk", "add .", "-c user.name=a -c user.email=a@a commit -m a"):
        subprocess.run(["git", *words.split()], cwd=repo, check=True, capture_output=True)
    write("export.csv", f"github_username,student_repository_url\nann,{repo.as_uri()}\n")
    [ann] = c3("grade export.csv --json").json
    assert (ann["name"], ann["notes"][0][:6]) == ("ann", "Commit")
    assert "a2/connect3board.py, line 1" in ann["lines"][0]["detail"]


@pytest.mark.slow
def test_a_kaggle_agent_is_graded_on_connect(c3, write):
    write("kaggle.py", "def agent(observation, configuration):\n    return 9\n")
    assert c3("grade kaggle.py --json").json[0]["section"] == "connect4"
    assert "use --section connect4" in c3("grade kaggle.py --section walls").err


def test_a_check_that_was_not_judged_earns_no_point(c3, write, tmp_path):
    write("ann/work.zip", "cut short")
    assert "0 of 5 checks passed" in c3("grade ann --report marks").out
    assert json.loads((tmp_path / "marks/ann/results.json").read_text())["score"] == 0


def test_a_download_of_agents_needs_no_roster(c3, write, monkeypatch):
    short = sections.Requirement(sections.TIC_TAC_TOE, "first", sections.X, 1, 1)
    monkeypatch.setitem(sections.SECTIONS, "tictactoe", [short])
    write("d/ann_41_900_mine.py", "from helper import solve as pick\nsolve = pick")
    write("d/ann_41_901_helper-1.py", "def solve(board, *_):\n  return board.moves()[0]")
    write("d/bo_42_902_agent.py", "def solve(:")
    write("d/cy_43_text.html", "")
    write("d/notes.txt", "")
    outcome = c3("grade d --section tictactoe --time 20000 --json")
    assert [(one["id"], one["score"]) for one in outcome.json] == [
        ("41", 1),
        ("42", 0),
        ("43", None),
    ]
    assert "left over, as no student's: notes.txt" in outcome.err


def test_only_changed_work_is_graded_again(c3, write, monkeypatch):
    for name in ("ann", "bo"):
        write(f"class/{name}/connect3board.py", CRASH)
    first = c3("grade class --report class/marks --json").json
    write("class/bo/plan.txt", "more")
    runs, run_checks = [], students.run_checks
    monkeypatch.setattr(students, "run_checks", lambda *a: runs.append(a) or run_checks(*a))
    assert (c3("grade class --report class/marks --json").json, len(runs)) == (first, 1)


def test_regrade_grades_unchanged_work_again_and_keeps_hand_marks(c3, write, tmp_path, monkeypatch):
    write("ann/connect3board.py", CRASH)
    runs = checks_that_pass(monkeypatch)
    c3("grade ann --report marks")
    Folder(tmp_path / "marks").type("ann", ai_by_hand="0")
    for flag, count in (("", 1), ("--regrade", 2)):
        [ann] = c3(f"grade ann --report marks --json {flag}").json
        assert (len(runs), ann["score"], "flags" in ann) == (count, 4, False)


def test_a_fault_of_this_computer_is_not_judged_and_is_graded_again(c3, write, monkeypatch):
    for name in ("ann", "bo"):
        write(f"class/{name}/connect3board.py", f"# {name}")
    runs = checks_that_pass(monkeypatch, first=OSError(errno.ENOSPC, "No space left on device"))
    for scores in ([None, 5], [5, 5]):
        assert [one["score"] for one in c3("grade class --report marks --json").json] == scores
    assert len(runs) == 3


def test_the_teacher_picks_among_copies_in_the_sheet(c3, write, tmp_path):
    for folder in ("A2", "A2_final"):
        write(f"ann/{folder}/connect3board.py", f"raise ValueError('in {folder}!')")
    write("ann/Analysis.docx", "")
    assert c3("grade ann --report marks --json").json[0]["lines"][0]["passed"] is None
    assert sheet(tmp_path / "marks")[0]["other_files"] == "Analysis.docx"
    Folder(tmp_path / "marks").type("ann", copy="A2")
    assert "in A2!" in c3("grade ann --report marks").out


def test_a_groups_mark_reaches_its_members_and_replaces_no_persons(
    c3, write, tmp_path, monkeypatch
):
    checks_that_pass(monkeypatch)
    for group in ("Team Red_7", "Default group"):
        write(f"download/{group}_assignsubmission_file/connect3board.py", group)
    export = """\
        Identifier,Full name,Group,Maximum Grade,Grade
        Participant 7,Ann,Blue,100.00,
        Participant 8,Bo,Team Red,100.00,{}
        Participant 9,Cy,Team Red,100.00,55.00
        Participant 10,Di,Default group,100.00,
        """

    def filled(flags, bos_cell):
        write("moodle.csv", export.format(bos_cell))
        assert c3(f"grade download --report marks --gradebook moodle.csv {flags}").status == 0
        rows = (tmp_path / "marks/moodle-filled.csv").read_text().splitlines()
        return [row.rpartition(",")[2] for row in rows[1:]]

    assert filled("", "") == ["", "100", "55.00", "100"]
    Folder(tmp_path / "marks").type("Team Red", ai="fail")
    assert filled("", "100.00") == ["", "80", "55.00", "100"]
    assert filled("--force", "80.00") == ["", "80", "80", "100"]


def test_no_students_files_end_the_run_for_the_others(c3, write, monkeypatch):
    checks_that_pass(monkeypatch)
    for name in ("ann", "bo"):
        write(f"class/{name}/connect3board.py", "")
    write("class/ann/submission_metadata.yml", "[")
    assert [one["score"] for one in c3("grade class --json").json] == [5, 5]


def test_a_student_whose_worker_is_killed_is_not_judged(c3, write, monkeypatch):
    def kill_the_first(function, tasks, jobs, if_killed):
        yield 1, function(tasks[1])
        yield 0, if_killed(tasks[0])

    checks_that_pass(monkeypatch)
    write("d/ann_41_900_connect3board.py", "")
    write("d/bo_42_901_connect3board.py", "")
    assert c3("grade d --report marks").status == 0
    write("d/ann_41_900_connect3board.py", "# changed")
    monkeypatch.setattr("c3.solver.classroom.grading.grade.as_completed", kill_the_first)
    results = c3("grade d --report marks --json").json
    assert [(one["id"], one["score"]) for one in results] == [("41", None), ("42", 5)]


@needs_posix
def test_kill_9_loses_only_the_student_in_hand(write, tmp_path, monkeypatch):
    for name in ("ann", "bo", "cy"):
        write(f"class/{name}/essay.txt", name)
    write("class/di/connect3board.py", CRASH)
    script = """if True:
        import os
        from c3.solver import grade
        kill = lambda step: step.done == 2 and os.kill(os.getpid(), 9)
        grade("class", report="marks", progress=kill)
    """
    assert subprocess.run([sys.executable, "-P", "-c", script], cwd=tmp_path).returncode == -9
    runs = checks_that_pass(monkeypatch)
    grade(tmp_path / "class", report=tmp_path / "marks")
    assert (len(runs), len(sheet(tmp_path / "marks"))) == (2, 4)
    assert {path.name for path in tmp_path.glob("marks/.*")} <= {".lock", ".c3-backup.json"}


@needs_posix
@pytest.mark.slow
def test_an_accented_name_is_read_under_an_ascii_locale(c3, tmp_path):
    members = {f"{name}_assignsubmission_file/plän.txt": "" for name in ("Zoë_7", "李明_8")}
    zipped(tmp_path / "d.zip", members)
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [Path(sys.executable).with_name("c3"), "grade", "d.zip", "--report", "marks"]
    assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == 1
    rows = sheet(tmp_path / "marks")
    assert [(row["name"], row["other_files"]) for row in rows] == [
        ("Zoë", "plän.txt"),
        ("李明", "plän.txt"),
    ]
    assert all((tmp_path / "marks" / row["page"]).exists() for row in rows)
    c3("grade d.zip --report marks")
    assert sheet(tmp_path / "marks") == rows


def test_ctrl_c_keeps_the_students_that_are_done(write, tmp_path):
    def interrupt(step):
        if step.done:
            raise KeyboardInterrupt

    write("class/ann/connect3board.py", CRASH)
    write("class/bo/essay.txt", "")
    with pytest.raises(KeyboardInterrupt):
        grade(tmp_path / "class", report=tmp_path / "marks", progress=interrupt)
    assert [row["page"] for row in sheet(tmp_path / "marks")] == ["ann/report.html"]
    assert [page.parent.name for page in tmp_path.glob("marks/*/*.html")] == ["ann"]


@pytest.mark.parametrize(
    "wrong",
    [{"target": 3}, {"jobs": 0}, {"points": 5}, {"report": 1}, {"section": 1}, {"seed": ""}],
)
def test_the_library_call_checks_its_arguments(wrong):
    with pytest.raises(InputError, match=f"`{next(iter(wrong))}` must be"):
        grade(**{"target": "first"} | wrong)


@needs_posix
@pytest.mark.parametrize(
    ("file", "score"),
    [pytest.param("connect3board.py", 20, marks=pytest.mark.slow), ("board.py", 0)],
)
def test_the_manuals_autograder_always_writes_results(file, score, write, tmp_path):
    page = (ROOT / "docs/grading.md").read_text()
    script = re.search(r"file: run_autograder -->\n```sh\n(.*?)```", page, re.DOTALL)[1]
    write(f"autograder/submission/a2/{file}", (planted.BASE / "connect3board.py").read_text())
    write("autograder/submission/extras/notes.txt", "")
    (tmp_path / "autograder/results").mkdir()
    script = script.replace("/opt/c3/bin", os.path.dirname(sys.executable))  # noqa: PTH120
    subprocess.run(
        ["bash", "-c", script.replace(" /autograder", " autograder")], cwd=tmp_path, check=True
    )
    results = json.loads((tmp_path / "autograder/results/results.json").read_text())
    assert (results["score"], set(results["tests"][-1])) == (score, {"name", "output"})


def test_a_cs50_agent_is_graded_on_tic_tac_toe(c3, write):
    write("cs50.py", "def minimax(board):\n    return None\n")
    assert "use --section tictactoe" in c3("grade cs50.py --section connect").err


@pytest.mark.slow
def test_a_card_says_what_kaggle_would_refuse(c3, write):
    write("kaggle.py", "def agent(observation, configuration):\n    return True\n")
    assert "True, which Kaggle would refuse" in c3("grade kaggle.py --section connect").out


@pytest.mark.slow
def test_a_failed_card_names_a_check_that_finds_a_fault(c3):
    command = c3("grade first --section connect").out.partition("run: c3 ")[2].splitlines()[0]
    assert c3(command, "--json").json[0]["mistakes"]
    assert "c3 check" not in c3("grade solution --section connect").out


@needs_posix
def test_a_submission_is_graded_as_its_build_leaves_it(c3, write):
    write("own/board.txt", "raise ValueError('made by the build')")
    write("roster.csv", "team,dir,build\nown,own,cp board.txt connect3board.py\n")
    assert "made by the build" in c3("grade roster.csv --json").out
