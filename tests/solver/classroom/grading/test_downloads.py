"""Who is who in a download, and which of their files count. No check is run."""

import zipfile

import pytest

from c3.solver import InputError
from c3.solver.classroom.grading.downloads import read_download
from c3.solver.classroom.grading.files import ScratchCopy, Upload
from c3.solver.system.sandbox.scratch import scratch_folder
from support import needs_posix

THREE = ("connect3board.py", "gametree.py", "playgame.py")
UUID = "0b9f3c1e-52aa-4d7e-9c01-7e5a1f2b3c4d"
NAMES = [
    "player",
    "game_maker",
    "josé",
    *(f"student{letter}" for letter in "abcdefghijklmnopqrstuvwxyz_"),
]


def canvas(name, id, kind, hidden=False):
    late = "LATE_" * (kind == "late")
    who = f"{late}anon_aB{id}" if hidden else f"{name}_{late}{id}"
    if kind == "empty":
        return {f"{who}_text.html": ""}
    suffix = {"repeated": "-1", "late": f"-{UUID}"}.get(kind, "")
    found = {f"{who}_{id}1{n}0_{f.replace('.', suffix + '.')}": "new" for n, f in enumerate(THREE)}
    if kind != "plain":  # 9 is the lower number, though it sorts later as text.
        first = f"anon_aB{id}" if hidden else f"{name}_{id}"
        found |= {f"{first}_{id}9{n}_{file}": "old" for n, file in enumerate(THREE)}
    return found


def moodle(name, id, kind, joint="_"):
    text = {f"{name}_{id}_assignsubmission_onlinetext/onlinetext.html": ""}
    who = f"{name}_{id}_assignsubmission_file{joint}"
    folders = {"A2/": "new", "A2_final/": "new"} if kind == "repeated" else {"": "new"}
    found = {who + folder + file: age for folder, age in folders.items() for file in THREE}
    return text if kind == "empty" else found | (text if kind == "late" else {})


def blackboard(name, id, kind):
    found = {}
    for day, age in [(1, "old")] * (kind in ("late", "repeated")) + [(2, "new")]:
        who = f"A2_Connect3_{name}_attempt_2026-10-0{day}-12-30-00"
        found[f"{who}.txt"] = f"Name: Mx {name} ({name})\r\n" if id % 2 else ""
        found |= {f"{who}_{file}": age for file in THREE if kind != "empty"}
    return found


def gradescope(name, id, kind):
    found = {}
    for number, age in [(id, "old")] * (kind == "repeated") + [(id + 1000, "new")]:
        entry = f"submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: '0{id}'\n"
        found["export/submission_metadata.yml"] = (
            found.get("export/submission_metadata.yml", "") + entry
        )
        found |= {f"export/submission_{number}/{file}": age for file in THREE if kind != "empty"}
    return found


LAYOUTS = {  # With the name and the id of the row.
    "canvas": (canvas, "{name}", "{id}"),
    "anonymous": (lambda *a: canvas(*a, hidden=True), "anon_aB{id}", "aB{id}"),
    "moodle": (moodle, "{name}", "{id}"),
    "moodle folders": (lambda *a: moodle(*a, joint="/"), "{name}", "{id}"),
    "moodle older folders": (lambda *a: moodle(*a, joint="_/"), "{name}", "{id}"),
    "blackboard": (blackboard, "{name}", "{name}"),
    "gradescope": (gradescope, "{name}", "0{id}"),
}


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def graded_texts(uploads):
    with scratch_folder() as root:
        return [path.read_text() for path in ScratchCopy(uploads, root).modules().values()]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_class_of_30_has_30_rows_with_the_latest_attempts(layout, tmp_path):
    make, row_name, row_id = LAYOUTS[layout]
    members, expected = {"readme.txt": ""}, {}
    for id, name in enumerate(NAMES, 100):
        kind = ("plain", "late", "repeated", "empty")[id % 4]
        for file, text in make(name, id, kind).items():
            members[file] = members.get(file, "") + text
        row = (form.format(name=name, id=id) for form in (row_name, row_id))
        expected[*row] = ["new"] * 3 * (kind != "empty")
    with read_download(zipped(tmp_path / "download.zip", members)) as (found, left_over, _):
        rows = {(one.name.removeprefix("Mx "), one.id): graded_texts(one.uploads) for one in found}
    assert (len(found), rows, left_over) == (30, expected, ["readme.txt"])


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("ann/* bo/a2/* cy.zip", "ann bo cy"),
        ("download/ann/* download/bo/* __MACOSX/ann/*", "ann bo"),
        ("* ann/* bo/* marks/c3-report.json", "ann bo"),
        ("ann/* bo/essay.docx", "ann bo"),
        ("ann/* ann.zip bo.rar", "ann bo"),
        (
            "ann_4_90_playgame.py bo_5_92_a.zip bo_5_93_b.zip cy_6_94_plan.docx zoe/*",
            "ann bo cy zoe",
        ),
        ("one/ann_4_90_* one/bo_5_92_* two/cy_6_93_* two/di_7_94_*", "ann bo cy di"),
        ("s1001_* s1002_*", "s1001 s1002"),
        ("ann/a_1_2_b.zip bo/a_1_2_b.zip", "ann bo"),
        ("ann_26_2_a.zip bo_26_2_a.zip", "ann_26_2_a bo_26_2_a"),
        ("ann_LATE_4_90_a2.zip", "ann"),
        ("* backup/* tests/test.py", "own"),
        ("* backup_2026_10_01_a.zip shot_1_2_a.png", "own"),
        ("src/* docs/plan.docx", "own"),
        ("A2/* A2_final/*", "own"),
        ("a2/* a2.zip a2-old/* venv/*", "own"),
        ("board/connect3board.py tree/gametree.py menu/playgame.py", "own"),
    ],
)
def test_a_class_is_told_from_one_submission(paths, names, write, tmp_path):
    for path in paths.split():
        for name in THREE:
            write("own/" + path.replace("*", name), "")
    with read_download(tmp_path / "own") as download:
        assert [one.name for one in download.submissions] == names.split()


def test_utf8_names_are_read_without_their_flag(tmp_path):
    path = zipped(tmp_path / "d.zip", {"Jos??_7_assignsubmission_file/playgame.py": ""})
    path.write_bytes(path.read_bytes().replace(b"Jos??", "José".encode()))
    with read_download(path) as download:
        assert download.submissions[0].name == "José"


def test_a_newer_archive_that_cannot_be_opened_is_not_passed_over(write, tmp_path):
    code, archive = write("playgame.py", ""), write("a2.zip", "cut short")
    for number, hides in ((1, False), (3, True)):
        with scratch_folder() as root:
            copy = ScratchCopy([Upload(code, "", 2), Upload(archive, "", number)], root)
            assert copy.may_hide_newer_code(copy.modules().values()) == hides


def test_damaged_gradescope_metadata_is_named(write, tmp_path):
    write("submission_metadata.yml", "[")
    with pytest.raises(InputError, match="not as Gradescope writes"), read_download(tmp_path):
        pass


@needs_posix
def test_no_link_is_followed_out_of_a_submission(write, tmp_path):
    outside, own = write("private/gametree.py", "private"), write("ann/code.txt", "own")
    (own.parent / "gametree.py").symlink_to(outside)
    (own.parent / "more").symlink_to(outside.parent)
    (own.parent / "playgame.py").symlink_to(own)
    assert graded_texts([Upload(own.parent)]) == ["own"]
