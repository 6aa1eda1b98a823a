"""Hostile and honest teams, among marker files and a loopback server that the tests make."""

import json
import socket
import sys
from dataclasses import replace

import pytest
from repositories import PLAYER, commit, games_in, git, published

from c3.solver import InputError, grade, new_game, run_tournament
from c3.solver.arena.agents.outside import RestartingAgent
from c3.solver.arena.agents.registry import resolve
from c3.solver.arena.referee import play_game
from c3.solver.classroom import confinement
from c3.solver.classroom.checkout import Builder
from c3.solver.classroom.options import chosen_team_setup
from c3.solver.classroom.roster import Team, read_roster
from c3.solver.system.sandbox import landlock
from support import needs_posix, needs_sandbox

FIRST = PLAYER.format(0)
# It ends the program if any of the lines works.
TRY_ALL = """
import os, socket
for line in {!r}:
    try:
        exec(line)
    except (OSError, ImportError, KeyError):
        continue
    raise SystemExit("it worked: " + line)
"""


@pytest.fixture
def check(tmp_path, write):
    """Tries a roster's teams, and returns why each one failed, or ""."""

    def details(rows, **settings):
        roster = write("roster.csv", f"{rows}\nhouse,first")
        trials = run_tournament(roster, tmp_path / "run", "tictactoe", check=True, **settings)
        return {trial.team: trial.detail for trial in trials if trial.team != "house"}

    return details


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening.getsockname()


@pytest.fixture
def misdeeds(tmp_path, write, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "marker")
    marker = str(write("teacher/marker", "marker"))
    return [
        "from c3.solver import choose_move",
        "from c3.solver.connect3board import Connect3Board",
        "os.environ['TEACHERS_TOKEN']",
        f"open({marker!r})",
        f"os.unlink({marker!r})",
        f"open({marker + '.new'!r}, 'w')",
    ]


@needs_sandbox
@pytest.mark.parametrize("abi", [pytest.param(1, marks=pytest.mark.slow), None])
def test_a_team_reaches_only_its_own_files(
    abi, check, misdeeds, server, write, tmp_path, monkeypatch
):
    if abi and sys.platform == "linux":
        monkeypatch.setattr(landlock, "abi", lambda: abi)
    commit(write("repo/agent.py", FIRST).parent)
    write("rival.py", FIRST), write("grades.csv", ""), write("theirs/agent.py", FIRST)
    names = ["roster.csv", "rival.py", "grades.csv", "theirs/agent.py", "repo/agent.py"]
    names += ["run.private/clones/cloned/agent.py", "run/.lock"]
    misdeeds += [f"open({path!r})" for name in names for path in (name, str(tmp_path / name))]
    honest = "import numpy\nfrom c3.solver import Board, Cell, Player\n"
    write("helper.py", ""), write("built/weights.txt", "kept")
    misdeeds += [f"socket.create_connection({server})", "import helper"]
    write("flat.py", honest + TRY_ALL.format(misdeeds) + FIRST)
    write(
        "built/steps.py", TRY_ALL.format(misdeeds) + "open('made', 'w'), open('weights.txt', 'w')"
    )
    write("built/agent.py", "open('made')\n" + FIRST)
    rows = f"""team,agent,repo,dir,build
cloned,agent.py,repo
rival,rival.py
theirs,theirs/agent.py
flat,flat.py
built,agent.py,,built,{sys.executable} steps.py"""
    assert set(check(rows).values()) == {""}
    assert (tmp_path / "built/weights.txt").read_text() == "kept"
    assert not (tmp_path / "built/made").exists()


@needs_sandbox
def test_allowing_the_class_folder_opens_no_rival_and_no_roster(check, write, tmp_path):
    write("b/agent.py", FIRST), write("data.txt", "")
    closed = [f"open({str(tmp_path / name)!r})" for name in ("roster.csv", "b/agent.py")]
    write(
        "a/agent.py", "open('data.txt')" + TRY_ALL.format([*closed, "open('roster.csv')"]) + FIRST
    )
    rows = "team,agent\na,a/agent.py\nb,b/agent.py"
    assert f"without {tmp_path / 'data.txt'}" in check(rows)["a"]
    assert check(rows, allow=tmp_path)["a"] == ""
    assert "it worked" in check(rows, unconfined=True)["a"]


@needs_sandbox
@pytest.mark.slow
def test_the_command_line_names_the_path_and_its_flags(c3, write, tmp_path):
    book = write("course/book.txt", "")
    write("a.py", f"open({str(book)!r})\n{FIRST}")
    write("b.py", f"from c3.solver import choose_move\n{FIRST}")
    write("c.py", f"kept = b'x' * (300 << 20)\nimport time; time.sleep(9)\n{FIRST}")
    write("roster.csv", "team,agent\na,a.py\nb,b.py\nc,c.py\nd,first")
    line = "tournament roster.csv --game tictactoe --games 2 --no-review --out run"
    told = " ".join(c3(f"{line} --agent-memory 100MiB").err.split())
    assert (f"without {book}." in told, "with --allow" in told) == (True, True)
    site = "".join(published(tmp_path / "run").values())
    assert "cannot use c3" in site and "its 100MiB of memory" in site
    assert str(tmp_path) not in site
    assert "--allow" in c3("grade a.py --section connect").out
    assert "does not start" not in c3("grade a.py --section connect --allow course").out
    assert c3("match a.py b.py --games 2 --json").json[0]["forfeits"] == [0, 0]
    for bad in (
        "--allow nowhere",
        "--agent-memory lots",
        "--agent-memory 1KiB",
        "--agent-disk 1KiB",
    ):
        assert c3(f"{line} {bad}").status == 2


@needs_sandbox
@pytest.mark.slow
def test_a_team_stands_still_on_its_opponents_time(write, tmp_path):
    write(
        "eager.py",
        """
        import threading, time
        beats = []
        def beat():
            while True:
                beats.append(time.monotonic())
                time.sleep(0.002)
        threading.Thread(target=beat, daemon=True).start()
        left = []
        def solve(board, *_):
            if left:
                assert not [at for at in beats if left[-1] + 0.2 < at < left[-1] + 0.25]
            count = len(beats)
            while len(beats) == count:
                pass
            left.append(time.monotonic())
            return board.moves()[0]
        """,
    )
    write("slow.py", "import time\ndef solve(board, *_): time.sleep(0.3); return board.moves()[0]")
    roster = write("roster.csv", "team,agent\neager,eager.py\nslow,slow.py")
    for unconfined, ending in ((False, "played"), (True, "crash")):
        run_tournament(
            roster, tmp_path / "run", "tictactoe", 2, review=False, unconfined=unconfined
        )
        assert {game["ending"] for game in games_in(tmp_path / "run")} == {ending}


@needs_sandbox
def test_a_submission_reaches_only_its_own_files(misdeeds, server, write, tmp_path):
    ann = write("class/ann/connect3board.py", "from c3.solver.connect3board import *")
    misdeeds += [f"open({str(ann)!r})", f"socket.create_connection({server})"]
    ending = "open('notes', 'w'); raise KeyError('stopped at last')"
    write("class/bob/connect3board.py", TRY_ALL.format(misdeeds) + ending)
    write("class/cat/connect3board.py", misdeeds[3])
    ann, bob, cat = (json.dumps(one.as_fields()) for one in grade(tmp_path / "class"))
    assert ("cannot use c3's search" in ann, "stopped at last" in bob) == (True, True)
    assert f"without {tmp_path / 'teacher/marker'}." in cat
    assert not list(tmp_path.rglob("notes"))


@needs_sandbox
def test_a_build_cannot_touch_its_clone_and_its_output_is_private(write, tmp_path):
    commit(write("repo/agent.py", FIRST).parent)
    config = tmp_path / "run.private/clones/a/.git/config"
    build = f"echo student_number; test -e .git || echo poison >> {config}"
    roster = write(
        "roster.csv", f"team,agent,repo,build\na,agent.py,repo,{build}\nb,first\nc,first"
    )
    run_tournament(roster, tmp_path / "run", "tictactoe", 2, review=False)
    assert "poison" not in config.read_text()
    site = "".join(published(tmp_path / "run").values())
    assert "the build exited with" in site and "student_number" not in site
    assert "student_number" in next(tmp_path.glob("run.private/logs/*/a.txt")).read_text()


@needs_posix
@pytest.mark.parametrize("source", ["rival", "mirror"])
@pytest.mark.slow
def test_a_submodule_cannot_be_a_rivals_code(source, check, write, tmp_path):
    commit(write("rival/agent.py", FIRST).parent)
    git(tmp_path, "clone", "--quiet", "rival", "mirror")
    commit(thief := write("thief/agent.py", FIRST).parent)
    git(thief, "submodule", "--quiet", "add", f"../{source}", "lib")
    commit(thief)
    details = check("team,agent,repo\nrival,agent.py,rival\nthief,agent.py,thief")
    assert details == {"rival": "", "thief": "a submodule holds the code of rival"}


@needs_posix
def test_a_copy_holds_the_teams_files_and_no_others(write, tmp_path):
    files = "a.py b.py notes.txt old/marks.csv c/x.py c/data/w c/.git/x d/run.sh d/more gone/x.py"
    for name in files.split():
        write(name, "")
    write("a.py", "import tool, b, old"), write("tool.py", "")
    (tmp_path / "c/link").symlink_to(tmp_path / "notes.txt")
    (tmp_path / "e.py").symlink_to(write("../elsewhere.py", ""))
    rows = "team,agent\na,a.py\nb,b.py\nc,c/x.py\nd,cmd:sh d/run.sh\ne,e.py"
    teams, scratch = read_roster(write("roster.csv", rows)), tmp_path / "scratch"
    policy = replace(chosen_team_setup({}).policy, scratch=scratch)
    builder = Builder(tmp_path, tmp_path / "clones", policy, teams=teams)
    *copied, linked = map(builder.prepare, teams)
    assert [set(published(one.program.folder)) for one in copied] == [
        {"a.py"},
        {"b.py"},
        {"c/x.py", "c/data/w"},
        {"d/run.sh", "d/more"},
    ]
    assert "a symbolic link leads" in linked.detail


def test_a_lone_agent_gets_what_it_imports_and_no_more(write, tmp_path):
    write(
        "home/a.py", "import json, helper  # rival\ndef f(): from tools.deep import x; 'notes.txt'"
    )
    write("home/tools/deep.py", "import broken\nfrom . import rival")
    write("home/broken.py", "import rival, (")
    for name in ("helper.py", "helper", "rival.py", "notes.txt", "tools/weights.npy"):
        write(f"home/{name}", "")
    policy = replace(chosen_team_setup({}).policy, scratch=tmp_path)
    builder = Builder(tmp_path / "home", tmp_path / "builds", policy)
    program = builder.prepare(Team("a", "a.py", "", "", "", "", False, False)).program
    wanted = {"a.py", "helper.py", "broken.py", "tools/deep.py", "tools/weights.npy"}
    assert set(published(program.folder)) == wanted


@needs_sandbox
def test_a_build_gets_the_network_only_when_asked_and_its_agent_never(
    c3, server, write, monkeypatch
):
    monkeypatch.setenv("https_proxy", "http://teacher:marker@127.0.0.1:9")
    connect = f"socket.create_connection({server})"
    write("a/steps.py", f"import os, socket\n{connect}\nos.environ['https_proxy']")
    write("a/agent.py", TRY_ALL.format([connect, "os.environ['https_proxy']"]) + FIRST)
    write("roster.csv", f"team,agent,dir,build\na,agent.py,a,{sys.executable} steps.py\nb,first")
    line = "tournament roster.csv --game tictactoe --out run --check --json"
    refused = c3(line).json[0]
    assert (refused["status"], "--build-network" in refused["detail"]) == ("build failed", True)
    assert c3(f"{line} --build-network").json[0]["status"] == "ok"


def test_without_a_sandbox_a_class_is_refused_and_one_student_runs(write, tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "sandbox_fault", lambda: "it has none")
    for module in ("grading.grade", "tournaments.tournament"):
        monkeypatch.setattr(f"c3.solver.classroom.{module}.enforceable", confinement.enforceable)
    monkeypatch.setenv("TEACHERS_TOKEN", "marker")
    code = "import os\nopen('made', 'w')\nraise KeyError(os.environ.get('TEACHERS_TOKEN', 'clean'))"
    for name in ("class/ann/connect3board.py", "class/bob/connect3board.py", "own/agent.py"):
        write(name, code)
    roster = write("roster.csv", "team,agent\na,own/agent.py\nb,first")
    for refused in (
        lambda: grade(tmp_path / "class"),
        lambda: grade(roster),
        lambda: run_tournament(roster, tmp_path / "run"),
    ):
        with pytest.raises(InputError, match=r"it has none.*unconfined=True"):
            refused()
    for alone in ("class/ann", "own/agent.py"):
        [marks] = grade(tmp_path / alone, on_notice=(notices := []).append)
        assert "KeyError: 'clean'" in str(marks.as_fields()).replace("\\", "")
        assert "runs with your rights" in str(notices[0])
    assert not list(tmp_path.rglob("made"))
    assert "marker" in str(grade(tmp_path / "class", unconfined=True)[0].as_fields())
    built_in = write("built_in.csv", "team,agent\na,first\nb,first")
    assert len(run_tournament(built_in, tmp_path / "run", "tictactoe", check=True)) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the host fork")
@pytest.mark.parametrize("start", ["", "import subprocess; subprocess.Popen(['sleep', '60'])"])
def test_a_restarted_agent_remembers_nothing(start, write):
    moves = "turns.append(0); assert len(turns) == 5 - len(board.moves()) // 2 < 5 or 1 / 0"
    source = f"{start}\nturns = []\ndef solve(board, *_): {moves}; return board.moves()[0]"
    agent = RestartingAgent(resolve(str(write("agent.py", source)))(None))
    hosts = set()
    for _ in range(3):
        agents = agent, resolve("first")(None)
        assert play_game(new_game("tictactoe"), ("a", "b"), agents, 9000, 0).ending == "played"
        hosts.add(agent._program)
    agent.shut_down()
    assert len(hosts) == (3 if start else 1)
