"""Folders that the releases wrote: one run to its end, and the same run stopped."""

import json
import shutil
import sys
from itertools import count

import pytest
from repositories import PLAYER, commit, edit_run, games_in, published, stop_after

from c3.solver import read_records, run_tournament
from c3.solver.classroom.checkout import Builder
from c3.solver.classroom.roster import Team
from c3.solver.classroom.tournaments import folder, migration
from c3.solver.classroom.tournaments.folder import RunFolder
from c3.solver.system.sandbox.policy import TRUSTED
from support import FIXTURES

WITH_TOKEN = Team("a", "", "https://made-up-token@example.com/a", "", "", "", False, False)

OPTIONS = {1: {"game": "tictactoe", "games": 4}, 2: {"layout": 10}, 3: {"layout": 10}}
PRIVATE = ("made-up-token", "20260042", "/no/such")


@pytest.fixture
def sample(tmp_path):
    def copy(version, name):
        shutil.copytree(FIXTURES / f"format-{version}-tournaments", tmp_path, dirs_exist_ok=True)
        return tmp_path / name

    return copy


def upgrade(out):
    notices, opened = [], RunFolder(out)
    builder = Builder(out.parent, opened.clones, TRUSTED, teams=[WITH_TOKEN])
    with opened.locked():
        migration.migrate(opened, builder, notices.append)
    return list(map(str, notices))


def assert_nothing_private(out):
    for name, text in published(out).items():
        assert not any(secret in text for secret in PRIVATE), name


@pytest.mark.parametrize("version", [1, 2, pytest.param(3, marks=pytest.mark.slow)])
def test_an_unfinished_run_resumes_on_its_own_schedule(version, sample, tmp_path):
    def as_played(place):
        ignored = dict.fromkeys(("ms", "returned", "detail"))
        return [{"connect": 3} | game | ignored for game in games_in(place)]

    out = sample(version, "unfinished")
    # With `resume`, the repository that the sample could not fetch is not asked again.
    options = OPTIONS[version] | {"review": version == 3, "resume": True}
    with pytest.raises(KeyboardInterrupt):
        run_tournament(
            tmp_path / "roster.csv", out, **options, progress=stop_after(5 if version == 3 else 8)
        )
    run_tournament(tmp_path / "roster.csv", out, **options)
    assert as_played(out) == as_played(tmp_path / "finished")
    then, now = (published(place)["standings.csv"] for place in (tmp_path / "finished", out))
    assert all(map(str.startswith, now.splitlines(), then.splitlines()))
    assert_nothing_private(out)
    assert not (out / "archive").exists()


def test_format_1_loses_the_token_in_its_archived_pages_and_nothing_else(sample, tmp_path):
    out = sample(1, "finished")
    shutil.copytree(out, tmp_path / "old")
    (out / "archive").mkdir()
    before = published((tmp_path / "old").rename(out / "archive/2026-01-01"))
    assert all("renew that token" in notice for notice in upgrade(out)[:2])
    after = published(out / "archive/2026-01-01")
    assert [name for name in before if after[name] != before[name] and name != "run.json"] == [
        "site/Gone.html"
    ]
    assert "http://***@127.0.0.1" in after["site/Gone.html"]
    assert_nothing_private(out)
    assert upgrade(out) == []


def test_format_2_keeps_its_names_and_games_and_its_agents_output_turns_private(
    sample, write, tmp_path
):
    out = sample(2, "finished")
    games = read_records(out / "games.jsonl")
    assert len(upgrade(out)) == 2
    assert_nothing_private(out)
    causes = [game._replace(detail=game.detail.partition(";")[0]) for game in games]
    assert read_records(out / "site/games.jsonl") == read_records(out / "games.jsonl") == causes
    assert 'href="site/games.jsonl"' in published(out)["index.html"]
    kept = read_records(tmp_path / "finished.private/logs/2026-12-29.2/original-games.jsonl")
    assert [game.detail for game in kept] == [
        game.detail.replace("made-up-token", "***") for game in games
    ]
    script = published(out)["site/games-2026-12-29.2/0.js"]
    assert len(json.loads(script.removeprefix("addReplays(").removesuffix(");\n"))) == len(games)

    roster = write("new.csv", "team,agent\nRenamed,leaky.py\nZed,random\n")
    run_tournament(roster, out, "tictactoe", review=False)
    for name in ("2026-12-29", "2026-12-29.2"):
        assert f"archive/{name}/site/Leaky.html" in published(out)["site/Renamed.html"]


def test_format_3_opens_whole_and_is_archived_as_it_is(sample, tmp_path):
    out = sample(3, "finished")
    before, first_night = published(out), published(out / "archive/2026-12-29")
    assert upgrade(out) == []
    lock = {} if sys.platform == "win32" else {".lock": ""}  # Windows deletes a released lock.
    assert published(out) == before | lock
    assert [(team.team, team.detail) for team in RunFolder(out).pinned().teams if team.detail] == [
        ("Unbuilt", "the build exited with status 3")
    ]

    run_tournament(tmp_path / "roster.csv", out, "tictactoe", review=False)
    assert published(out / "archive/2026-12-29") == first_night
    second_night = published(out / "archive/2026-12-29.2")
    assert second_night.keys() == {name for name in before if not name.startswith("archive/")}
    assert all(second_night[name] == before[name] for name in second_night if ".html" not in name)
    assert len(read_records(out / "archive/2026-12-29.2/games.jsonl")) == 6
    for name in ("2026-12-29", "2026-12-29.2"):
        assert f'data-run="{name}"' in published(out)["site/Shaky.html"]


def test_a_live_run_keeps_its_name_though_an_earlier_one_was_deleted(sample):
    shutil.rmtree((out := sample(2, "finished")) / "archive")
    upgrade(out)
    assert RunFolder(out).pinned().name == "2026-12-29.2"


@pytest.mark.slow
def test_a_stop_at_any_write_ends_in_the_same_folder(sample, tmp_path, monkeypatch):
    def write_or_stop(path, content):
        if next(writes) == nth:
            raise KeyboardInterrupt
        path.write_bytes(content)

    for module in (folder, migration):
        monkeypatch.setattr(module, "write_durably", write_or_stop)
    original, results = sample(2, "finished"), []
    for nth in count():
        out, writes = shutil.copytree(original, tmp_path / str(nth) / "run"), count()
        try:
            upgrade(out)
            break
        except KeyboardInterrupt:
            upgrade(out)
        finally:
            results.append(published(out.parent))
    assert len(results) > 10
    assert all(result == results[0] for result in results)


def test_the_clones_leave_the_folder_and_still_serve(sample, write, tmp_path):
    out, last = sample(2, "finished"), commit(write("repo/a.py", PLAYER.format(0)).parent)
    shutil.copytree(tmp_path / "repo", out / ".clones/Gone")
    shutil.move(tmp_path / "repo", tmp_path / "away")
    run = json.loads((out / "run.json").read_text())
    run["teams"][3] |= {"repo": "repo", "agent": "a.py"}
    run["checkouts"][3] = {"status": "ok", "commit": last, "detail": ""}
    edit_run(out, **run)
    roster = write("new.csv", "team,agent,repo\nGone,a.py,repo\nZed,first\n")
    gone, _ = run_tournament(roster, out, "tictactoe", review=False)
    assert (gone.status, gone.commit) == ("last fetched commit", last)
    assert not (out / ".clones").exists()


def test_a_damaged_run_in_the_archive_stops_nothing_and_shows_nothing(sample, tmp_path):
    out = sample(2, "finished")
    (out / "archive/2026-12-29/run.json").write_text('{"format": 1, "repo": "x://made-up-token@')
    upgrade(out)
    assert_nothing_private(out)
    assert (tmp_path / "finished.private/logs/2026-12-29/original-run.json").exists()
