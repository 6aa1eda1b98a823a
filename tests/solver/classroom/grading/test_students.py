"""Which of a student's files are graded, and what is no fault of theirs."""

import errno
import shutil
import zipfile

import planted
import pytest

from c3.solver import grade
from c3.solver.classroom.checkout import Builder
from c3.solver.classroom.grading import sections, students
from c3.solver.classroom.grading.downloads import Submission
from c3.solver.classroom.grading.files import MODULES, Quota, ScratchCopy, Upload, unzip
from c3.solver.classroom.grading.marks import Mark
from c3.solver.classroom.roster import NO_DEFAULTS
from c3.solver.system import faults
from c3.solver.system.sandbox.policy import TRUSTED
from support import needs_posix

TEXTS = {
    "a": "x = 1\n",
    "A": "\ufeffx = 1 \r\n\r\n",  # The same, from another editor.
    "b": "x = 2\n",
    "helped": "import helper\n",
    "starter": 'def run_two_player_mode():\n    """To do."""\n    pass\n'
    "def run_ai_mode():\n    print('To do')\n    raise NotImplementedError\n",
    "half": "def run_two_player_mode():\n    pass\ndef run_ai_mode():\n    play()\n",
    "gap": "def _compute_score():\n    pass\n",
    "agent": "def solve(board, *_):\n    return board.moves()[0]\n",
    "other": "def solve(board, *_):\n    return board.moves()[-1]\n",
    "caller": "from helper import solve as pick\nsolve = pick\n",
    "blank": "def solve(board, *_):\n    return None\n",
}
SETTINGS = students.ClassSettings(None, 12_000, 1, None, NO_DEFAULTS, "debug", TRUSTED)
ALL_UNCLEAR = "winner? two_player? tree? scores? ai?"


@pytest.fixture
def hand_in(write, tmp_path):
    """From words such as `old/playgame=a`. A * stands for the three modules."""

    def write_all(words):
        for word in words.split():
            path, text = word.split("=")
            for module in MODULES:
                write(f"ann/{path.replace('*', module)}.py", TEXTS[text])
        return Submission("ann", [Upload(tmp_path / "ann")])

    return write_all


@pytest.mark.parametrize(
    ("files", "picks", "folders"),
    [
        ("*=a old/*=A", "", ". . ."),
        ("work/*=a gametree=a", "", "work work work"),
        ("final/*=a old/*=b", "", "final|old final|old final|old"),
        ("*=a backup/*=a backup/playgame=b", "", ". . backup|."),
        ("*=a gametree(1)=b", "", ". .|. ."),
        ("one/*=helped one/helper=a two/*=helped two/helper=b", "", "one|two one|two one|two"),
        ("mine/*=a given/*=b given/playgame=starter", "", "mine mine mine"),
        ("*=b playgame=starter mine/*=a", "", "mine mine mine"),
        ("*=a playgame=starter playgame2=b", "", ". . ."),
        ("*=a playgame=starter", "", ". . ."),
        ("mine/*=a other/*=b other/playgame=half", "", "mine|other mine|other mine|other"),
        ("*=a playgame=starter old/connect3board=b", "", ".|old . ."),
        ("one/*=a one/gametree=gap two/*=a two/playgame=starter", "", "one one|two one"),
        ("final/*=a old/*=b", "OLD\\", "old old old"),
        ("a2/*=a a2/old/*=b", "a2", "a2 a2 a2"),
        ("*=a old/*=b", ".", ". . ."),
        ("x/*=a y/*=b", "x/playgame.py; y/gametree.py + z", "x|y y x"),
        ("final/*=a old/*=b", "fin", "final|old final|old final|old"),
    ],
)
def test_copies_that_differ_wait_for_a_pick(files, picks, folders, hand_in, tmp_path):
    copy = ScratchCopy(hand_in(files).uploads, tmp_path / "scratch")
    found = copy.versions(picks).values()
    assert ["|".join(copy.name_of(p.parent) for p in paths) for paths in found] == folders.split()


def test_only_the_checks_that_use_an_unclear_file_wait(hand_in):
    student = hand_in("*=a final/playgame=b")
    first = students.grade_student(students.Task(student, SETTINGS))
    assert planted.faults_in(first.marks.as_fields()) == "winner two_player? tree scores ai?"
    assert "final/playgame.py, playgame.py" in first.marks.checks[1].summary
    picked = students.grade_student(students.Task(student, SETTINGS, first, "final"))
    assert [mark.passed for mark in picked.marks.checks] == [False] * 5
    assert "final/playgame.py, gametree.py." in picked.marks.notes[0]


@pytest.mark.parametrize(
    ("files", "picks", "graded"),
    [
        ("agent=agent final=other", "", None),
        ("agent=agent final=other", "final.py", "final.py"),
        ("agent=agent old/agent=agent", "", "agent.py"),
        ("mine=caller helper=agent", "", "mine.py"),
        ("agent=blank mine=agent", "", "mine.py"),
    ],
)
def test_an_agent_among_several_is_not_guessed(files, picks, graded, hand_in, monkeypatch):
    def play(team, *_):
        return students.Marks("", [Mark("line", True, team.agent)])

    monkeypatch.setattr(students, "_grade_team", play)
    settings = SETTINGS._replace(agents=True, section="tictactoe")
    mark = students.grade_student(
        students.Task(hand_in(files), settings, None, picks)
    ).marks.checks[0]
    assert (mark.summary if mark.passed else mark.passed) == (graded and f"./{graded}")


def no_room(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def broken(*_):
    raise KeyError("a fault of c3's")


@pytest.mark.parametrize(
    ("owner", "name", "fault", "words"),
    [
        (shutil, "copyfile", no_room, "No space left"),
        (faults, "LEAST_FREE_BYTES", 1 << 70, "is full"),
        (students, "run_checks", broken, "KeyError"),
    ],
)
def test_a_fault_of_this_computer_is_graded_again(owner, name, fault, words, hand_in):
    student = hand_in("gametree=a")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, fault)
        first = students.grade_student(students.Task(student, SETTINGS))
    assert (first.marks.name, planted.faults_in(first.marks.as_fields())) == ("ann", ALL_UNCLEAR)
    assert words in first.marks.checks[0].summary
    again = students.grade_student(students.Task(student, SETTINGS, first))
    assert [mark.passed for mark in again.marks.checks] == [False] * 5


@pytest.mark.parametrize(("owner", "name"), [(Builder, "prepare"), (students, "grade_agent")])
def test_a_lack_of_this_computers_is_no_fault_of_a_team(owner, name, write, monkeypatch):
    def lack(*_, **__):
        raise faults.MachineError("there is no cargo")

    monkeypatch.setattr(owner, name, lack)
    [marks] = grade(write("roster.csv", "team,agent\nann,first\n"), section="connect")
    assert [mark.passed for mark in marks.checks] == [None] * len(sections.SECTIONS["connect"])


@needs_posix
@pytest.mark.parametrize(("build", "passed"), [("no-such-compiler a.c", None), ("false", False)])
def test_only_a_teams_own_build_fails_it(build, passed, write):
    write("ann/agent.py", TEXTS["agent"])
    roster = write("roster.csv", f"team,dir,agent,build\nann,ann,agent.py,{build}\n")
    assert {mark.passed for mark in grade(roster, section="connect")[0].checks} == {passed}


def test_one_students_files_cannot_end_the_run(hand_in, write, tmp_path, monkeypatch):
    hand_in("gametree=a")
    write("bo/gametree.py", "")
    copy_file = shutil.copyfile

    def fail_for_ann(source, target):
        if source.parent.name == "ann":
            raise OSError(errno.ENAMETOOLONG, "File name too long")
        return copy_file(source, target)

    monkeypatch.setattr(shutil, "copyfile", fail_for_ann)
    assert [marks.checks[0].passed for marks in grade(tmp_path)] == [None, False]


def test_other_files_are_listed_however_large(hand_in, write):
    student = hand_in("gametree=a")
    write("ann/docs/Plan.docx", "x" * (2 << 20))
    assert students.grade_student(students.Task(student, SETTINGS)).other_files == ["Plan.docx"]


def test_a_name_too_long_for_the_disk_keeps_its_ends(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"ann_{'é' * 300}.docx", "")
    unzip(tmp_path / "a.zip", tmp_path / "out", Quota())
    [path] = (tmp_path / "out").iterdir()
    assert (path.name[:4], path.suffix) == ("ann_", ".docx")
