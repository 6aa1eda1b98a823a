"""Only a team's own fault counts against it, and it can learn what that fault was."""

import html
import shutil
import sys

import pytest
from repositories import PLAYER, commit, games_in, published

from c3.solver import run_tournament
from c3.solver.classroom.causes import build_cause
from c3.solver.classroom.steps import programs_in
from c3.solver.classroom.tournaments import playing
from c3.solver.system import faults
from c3.solver.system.faults import MachineError
from support import needs_posix, needs_sandbox

FIRST = PLAYER.format(0)
# An agent that does something first, in each of its turns.
DOING = "import os, tempfile\nkept = []\ndef solve(board, *_):\n    {}\n    return board.moves()[0]"


@pytest.fixture
def hold(write, tmp_path):
    def standings(rows, **options):
        options = {"review": False, "time_ms": 60_000} | options
        roster = write("roster.csv", rows)
        return {r.team: r for r in run_tournament(roster, tmp_path / "run", "tictactoe", **options)}

    return standings


def page_of(team, tmp_path):
    return html.unescape((tmp_path / f"run/site/{team}.html").read_text("utf-8"))


HOGS = {
    "one log": "while True: open('debug.log', 'a').write('x' * 99_999)",
    "many files": "for n in range(30): open(f'{n}.log', 'w').write('x' * 99_999)",
    "its home": "for n in range(30): open(os.path.expanduser(f'~/{n}'), 'w').write('x' * 99_999)",
    "no names": "for _ in range(30): kept.append(tempfile.TemporaryFile()); "
    "kept[-1].write(bytes(99_999))",
}


@needs_sandbox
@pytest.mark.parametrize(
    "hog",
    [
        pytest.param(line, id=name, marks=() if name == "one log" else pytest.mark.slow)
        for name, line in HOGS.items()
    ],
)
def test_a_team_over_its_cap_forfeits_that_game_alone(hog, hold, write, tmp_path):
    if "tempfile" in hog and sys.platform != "linux":
        pytest.skip("only Linux shows deleted files")
    write("hog/a.py", f"{DOING.format('len(board.moves()) == 9 and fill()')}\ndef fill():\n {hog}")
    write("tidy/a.py", DOING.format("open('debug.log', 'a').write('x' * 9999)"))
    hold("team,agent,dir\nhog,a.py,hog\ntidy,a.py,tidy", agent_disk="1MiB")
    over, next_game = games_in(tmp_path / "run")
    assert (over["detail"], over["moves"]) == ("wrote more than its 1MiB of files", [])
    assert next_game["ending"] == "played"


@needs_sandbox
def test_the_cap_holds_for_a_teams_own_files_and_its_build(hold, write):
    write("large/a.py", FIRST), write("large/weights", "x" * 2_000_000), write("built/a.py", FIRST)
    build = "for n in 1 2 3; do head -c 500000 /dev/zero > $n; done"
    rows = f"team,agent,dir,build\nlarge,a.py,large\nbuilt,a.py,built,{build}"
    trials = hold(rows, check=True, agent_disk=1 << 20)
    assert "too large to copy" in trials["large"].detail
    assert trials["built"].detail == "the build wrote more than its 1MiB of files"
    assert {trial.status for trial in hold(rows, check=True).values()} == {"ok"}


@pytest.mark.parametrize("when", ["before a game", "in a game"])
def test_a_full_disk_stops_the_run_and_it_resumes_with_no_forfeit(
    when, hold, write, tmp_path, monkeypatch
):
    def disk_usage(folder):
        is_full = any(tmp_path.glob("temp/**/full"))
        return real_usage(folder)._replace(free=0) if is_full else real_usage(folder)

    def fill(step):
        if step[:2] == ("playing", 1):
            write("temp/full" if when == "before a game" else "course/fill", "")

    monkeypatch.setattr(playing, "RETRY_SECONDS", 0)
    real_usage = shutil.disk_usage
    monkeypatch.setattr(faults.shutil, "disk_usage", disk_usage)
    monkeypatch.setattr("tempfile.tempdir", str(write("temp/room", "").parent))
    sign = write("course/empty", "").with_name("fill")
    write("a/a.py", DOING.format(f"if os.path.exists({str(sign)!r}): open('full', 'w'); 1 / 0"))
    rows = "team,agent,dir\na,a.py,a\nb,first"
    with pytest.raises(MachineError, match=r"is full.*the same command goes on"):
        hold(rows, progress=fill)
    [played] = games_in(tmp_path / "run")
    sign.unlink(missing_ok=True), (tmp_path / "temp/full").unlink(missing_ok=True)
    assert [row.forfeits for row in hold(rows).values()] == [0, 0]
    assert games_in(tmp_path / "run")[0] == played


@needs_posix
@pytest.mark.parametrize("cells", ["a.py,a,cd . && no-such-cc a.c", "cmd:no-such-cc a.js,a"])
def test_a_program_that_the_roster_names_and_the_server_lacks_stops_the_run(
    cells, hold, write, tmp_path
):
    write("a/a.py", FIRST)
    rows = f"team,agent,dir,build\na,{cells}\nb,first\nc,first"
    with pytest.raises(MachineError, match="cannot build a: this computer has no no-such-cc"):
        hold(rows)
    assert not (tmp_path / "run/index.html").exists()
    assert "the fault is the server's" in hold(rows, check=True)["a"].detail


@needs_posix
def test_nothing_in_a_teams_own_files_stops_the_run(hold, write, tmp_path):
    write("tool/make.sh", "gcc-99 a.c")
    write("liar/make.sh", "echo cd: not found; echo make.sh: not found; exit 127")
    write("loop/make.sh", ""), (tmp_path / "loop/a.py").symlink_to("a.py")
    names = ["tool", "liar", "loop"]
    rows = [f"{name},a.py,{name},cd . && sh make.sh" for name in names]
    for name in names:
        commit(tmp_path / name)
    standings = hold("\n".join(["team,agent,repo,build", *rows, "b,first", "c,first"]))
    assert {standings[name].status for name in names} == {"build failed"}
    assert "needs gcc-99, which is not installed; the fault is the server's" in page_of(
        "tool", tmp_path
    )
    assert "server's" not in page_of("liar", tmp_path)


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("CC=clang make all 2>&1 | tee log", ["make", "tee"]),
        ("./build.sh && (cd src; g++ a.cpp)", ["cd", "g++"]),
        ("python -c 'import a; b' \"c | d\"\nbin/tool", ["python"]),
    ],
)
def test_the_programs_that_a_build_names(line, programs):
    assert programs_in(line) == programs


SECRET = "student 20260042"
MISTAKES = {
    "syntax": (f"\ndef solve(board, '{SECRET}')", "SyntaxError in syntax.py, line 2"),
    "zero_byte": (f"# {SECRET}\nx\0", "SyntaxError in zero_byte.py, line 2"),
    "signature": (
        f"print('{SECRET}')\n\ndef solve(board): pass",
        "TypeError in signature.py, line 3; solve must take (board, player, time_limit_ms)",
    ),
    "asks": (f"\ninput('{SECRET}')", "it asked for input on import, in asks.py, line 2"),
    "wordy": (f"def solve(*_): raise KeyError('{SECRET}' * 999)", "KeyError in wordy.py, line 1"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_site_gives_the_kind_file_and_line_of_a_mistake(name, hold, write, tmp_path):
    source, cause = MISTAKES[name]
    write(f"{name}.py", source)
    hold(f"team,agent\na,{name}.py\nb,first")
    assert cause in page_of("a", tmp_path)
    assert "20260042" not in "".join(published(tmp_path / "run").values())


def test_the_summary_names_each_kind_of_illegal_move(hold, write, tmp_path):
    write("a.py", "def solve(board, side, _): return (7, 7) if side == 'X' else (0, 0)")
    hold("team,agent\na,a.py\nb,first")
    assert page_of("a", tmp_path).count("<strong>Illegal:") == 2


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            "warning: x\n --> a.rs:1:1\nerror[E0308]: Ann\n  --> a.rs:7:9",
            "error E0308 in a.rs, line 7",
        ),
        ("error: expected `;`\n --> a.rs:3:1", "error in a.rs, line 3"),
        ("a.c:2:1: warning: Ann\na.c:5:3: error: Ann\na.c:9:1: error: x", "error in a.c, line 5"),
        ("A.java:4: error: ';' expected", "error in A.java, line 4"),
        ("a.ts(8,2): error TS2322: Ann", "error TS2322 in a.ts, line 8"),
        ("# agent\n./a.go:6:2: undefined: Ann", "error in ./a.go, line 6"),
        ('File "a.py", line 2\n    Ann(\nSyntaxError: Ann', "SyntaxError in a.py, line 2"),
        ("  thread 'main' (7) panicked at a.rs:2:5:\n  Ann", "panic in a.rs, line 2"),
        ("a.c:(.text+0x5): undefined reference to `Ann'", "linker error"),
        ("Ann Lee.c:1:1: error: no such file is hers", ""),
    ],
)
def test_the_public_cause_of_a_failed_build(output, cause, write, tmp_path):
    for name in ("a.rs", "a.c", "A.java", "a.ts", "a.go", "a.py"):
        write(name, "")
    assert build_cause(output, [tmp_path]) == cause
