import csv
import os
import shutil
import signal
import subprocess
from collections import Counter

import psutil
import pytest
from repositories import PLAYER, commit, games_in

from c3.solver.classroom import steps
from c3.solver.classroom.tournaments.folder import RunFolder
from c3.solver.system.machine import usable_cores
from support import C3, FIXTURES, gone, heed_ctrl_c, needs_posix, wait_until

RUN = "tournament roster.csv --out run --layout 9 --games 2"


@pytest.mark.slow
def test_a_round_robin_and_the_next_nights(c3, write, tmp_path):
    write("last.py", PLAYER.format(-1))
    write("roster.csv", "team,agent,reference\nrnd,random\nmid,test,yes\ntop,naive\nown,last.py\n")
    assert c3(f"{RUN} --games 4 --seed 3 --jobs 999 --time 20000 --no-review").status == 0
    games = games_in(tmp_path / "run")
    meetings = Counter((game["first"], game["second"], game["start"]) for game in games)
    assert (len(meetings), set(meetings.values())) == (24, {1})
    assert len({game["start"] for game in games}) == 6

    standings = list(csv.DictReader((tmp_path / "run/standings.csv").read_text().splitlines()))
    assert [(row["team"], row["above"]) for row in standings[:2]] == [("top", "mid"), ("mid", "")]
    assert sum(int(row["wins"]) for row in standings) == sum(bool(game["winner"]) for game in games)

    for _ in range(2):
        assert c3(f"{RUN} --no-review").status == 0
    first, second = sorted((tmp_path / "run/archive").iterdir())
    assert games_in(first) == games
    assert len(games_in(second)) == len(games_in(tmp_path / "run")) == 12


@needs_posix
@pytest.mark.slow
def test_teams_are_fetched_and_built_and_failures_stop_no_one(c3, write, tmp_path, monkeypatch):
    def hurry_the_sleeper(what, command, folder, seconds, *rest, usual=steps.run_step, **named):
        return usual(what, command, folder, 0.5 if "sleep" in command else seconds, *rest, **named)

    monkeypatch.setattr(steps, "run_step", hurry_the_sleeper)
    write("repo/src/draft.py", PLAYER.format(0))
    first_commit = commit(tmp_path / "repo")
    write(
        "roster.csv",
        """\
        team,agent,repo,branch,dir,build
        good,agent.py,repo,,src,cp draft.py agent.py
        nobranch,agent.py,repo,main
        norepo,agent.py,missing
        broken,agent.py,repo,,,echo '<b>no compiler' >&2; false
        slow,agent.py,repo,,,sleep 60
        nofile,agent.py
        house,first
        """,
    )
    rows = {row["team"]: row for row in c3(f"{RUN} --json").json}
    assert {name: row["status"] for name, row in rows.items() if row["rank"] is None} == {
        **dict.fromkeys(("nobranch", "norepo"), "fetch failed"),
        **dict.fromkeys(("broken", "slow", "nofile"), "build failed"),
    }
    assert (rows["good"]["commit"], rows["good"]["forfeits"]) == (first_commit, 0)
    assert "the build exited with status 1" in (tmp_path / "run/site/broken.html").read_text()
    assert "<b>no compiler" in next(tmp_path.glob("run.private/logs/*/broken.txt")).read_text()

    write("repo/src/draft.py", PLAYER.format(99))
    second_commit, games = commit(tmp_path / "repo"), games_in(tmp_path / "run")
    checked = c3(f"{RUN} --check --json")
    assert (checked.status, checked.json[-1]["status"]) == (1, "ok")
    assert (checked.json[0]["status"], checked.json[0]["commit"]) == ("forfeits", second_commit)
    assert games_in(tmp_path / "run") == games


def test_review_numbers_a_game_as_the_site_does(c3, write, tmp_path):
    write("roster.csv", "team,agent\na,first\nb,random\n")
    assert "rank 1 to 2" in c3("tournament roster.csv --out run --game tictactoe").out
    lines = (tmp_path / "run/games.jsonl").read_text().splitlines(keepends=True)
    write("games.jsonl", "".join(lines[::-1]))
    assert "\nGame 1, Tic-tac-toe, 3x3: b (X) against a" in c3("review games.jsonl").out
    games = c3("review games.jsonl --json").json[:2]
    assert [(game["line"], game["number"]) for game in games] == [(1, 1), (2, 0)]


@pytest.mark.slow
def test_a_killed_run_resumes_with_its_own_seed_and_commits(c3, write, tmp_path):
    write("repo/agent.py", PLAYER.format(0))
    pinned = commit(tmp_path / "repo")
    write("roster.csv", "team,agent,repo\na,agent.py,repo\nb,random\nc,test\n")
    line, saved = f"{RUN} --games 16 --no-review", tmp_path / "run/games.jsonl"
    with subprocess.Popen([*C3, *line.split()], cwd=tmp_path) as process:
        wait_until(lambda: saved.exists() and saved.read_text().count("\n") >= 5)
        process.kill()
    before = saved.read_text().rpartition("\n")[0]
    saved.write_text(before + '\n{"format": 1, "ga')
    write("repo/agent.py", PLAYER.format(99))
    commit(tmp_path / "repo")
    c3(f"{line} --check")
    shutil.rmtree(tmp_path / "run.private/clones")
    (tmp_path / "repo").rename(tmp_path / "away")
    assert "cannot resume without a" in c3(line).err
    (tmp_path / "away").rename(tmp_path / "repo")

    refused = c3(f"{line} --time 5")
    assert (refused.status, "--fresh" in refused.err) == (2, True)
    rows = {row["team"]: row for row in c3(f"{line} --json").json}
    assert saved.read_text().startswith(before)
    assert sorted(game["number"] for game in games_in(saved.parent)) == list(range(48))
    assert len({game["start"] for game in games_in(saved.parent)}) == 24
    assert (rows["a"]["commit"], rows["a"]["forfeits"]) == (pinned, 0)


@needs_posix
@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
@pytest.mark.parametrize("blow", ["hang up", "kill the parent", "end a worker"])
@pytest.mark.slow
def test_however_a_parallel_run_ends_nothing_is_left_and_the_old_site_stays(
    blow, c3, write, tmp_path, monkeypatch
):
    (copies := tmp_path / "copies").mkdir()
    monkeypatch.setenv("TMPDIR", str(copies))
    write("roster.csv", "team,agent\na,agent.py\nb,first\n")
    write("agent.py", PLAYER.format(0))
    c3(f"{RUN} --no-review")
    write(
        "agent.py",
        "import os, time\ndef solve(*_): open(f'{os.getpid()}.pid', 'w'); time.sleep(599)",
    )

    def agents():
        """Unlike `rglob`, a walk does not mind folders that vanish under it."""
        names = [name for _, _, names in os.walk(copies) for name in names]
        return [int(name.removesuffix(".pid")) for name in names if name.endswith(".pid")]

    command = [*C3, *RUN.split(), "--jobs", "2", "--time", "599000"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=heed_ctrl_c,
    ) as run:
        wait_until(lambda: len(agents()) == 2)
        family = psutil.Process(run.pid).children(recursive=True)
        if blow == "hang up":
            os.killpg(run.pid, signal.SIGHUP)
        elif blow == "kill the parent":
            run.kill()
        else:
            psutil.Process(agents()[0]).parent().terminate()
        assert b"Traceback" not in run.communicate(timeout=120)[1]
    assert run.returncode != 0
    wait_until(lambda: all(gone(process.pid) for process in family))
    assert (tmp_path / "run/site/a.html").exists()


def test_run_from_a_git_hook_it_leaves_that_repository_alone(c3, write, tmp_path, monkeypatch):
    for repo in ("repo", "teacher"):
        commit(write(f"{repo}/agent.py", PLAYER.format(0)).parent)
    write("roster.csv", "team,agent,repo\na,agent.py,repo\nb,first\n")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "teacher/.git"))
    assert c3(f"{RUN} --check").status == 0
    assert (tmp_path / "teacher/.git/HEAD").read_text() == "ref: refs/heads/tournament\n"


def test_fresh_archives_an_unfinished_run(c3, tmp_path):
    shutil.copytree(FIXTURES / "format-1/tournament", tmp_path / "run")
    unfinished = games_in(tmp_path / "run")
    assert c3("tournament run/roster.csv --out run --game tictactoe --fresh").status == 0
    assert [games_in(old) for old in (tmp_path / "run/archive").iterdir()] == [unfinished]


def test_a_folder_in_use_or_with_foreign_results_is_refused(c3, write, tmp_path):
    write("roster.csv", "team,agent\na,first\nb,test\n")
    with RunFolder(tmp_path / "run").locked():
        assert "another tournament is running" in c3(RUN).err
    precious = write("run/index.html", "mine")
    assert (c3(RUN).status, precious.read_text()) == (2, "mine")
    assert c3(f"{RUN} --force --no-review").status == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_a_roster_adapts_each_rust_clone(c3, write, tmp_path):
    commit(shutil.copytree(FIXTURES / "rust", tmp_path / "repo"))
    write(
        "roster.csv", "team,agent,repo,dir,adapter\ncrab,,repo,tic_tac_toe_5x5,yes\nhouse,first\n"
    )
    for _ in range(2):
        assert [row["status"] for row in c3(f"{RUN} --check --json").json] == ["ok", "ok"]
