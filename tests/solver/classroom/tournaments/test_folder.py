import json
import shutil
from datetime import datetime, timedelta

import pytest
from repositories import PLAYER, commit, edit_run, games_in, published, stop_after

from c3.solver import C3Error, InputError, run_tournament
from c3.solver.classroom.tournaments.folder import RunFolder

OPTIONS = {"game": "tictactoe", "games": 4, "review": False}


@pytest.fixture
def hold(write, tmp_path):
    roster = write("own.csv", "team,agent\nZed,random\nAnn,random\n")
    return lambda **options: run_tournament(roster, tmp_path / "run", **OPTIONS | options)


def test_a_resumed_run_takes_its_rows_in_any_order_but_no_other_terms(hold, write):
    with pytest.raises(KeyboardInterrupt):
        hold(seed=1, openings=2, progress=stop_after(1))
    with pytest.raises(InputError, match="another `openings`"):
        hold()
    with pytest.raises(InputError, match="another `profile`"):
        hold(openings=2, profile="release")
    with pytest.raises(InputError, match="another `games`"):
        hold(openings=2, games=6)
    write("own.csv", "team,agent\nAnn,random\nZed,random\n")
    assert hold(openings=2, games=None) == hold(seed=1, openings=2)


@pytest.mark.parametrize("left", [b"", b"\0" * 99])
@pytest.mark.parametrize("finished", [False, True])
def test_after_a_power_cut_the_same_command_goes_on(left, finished, hold, tmp_path):
    out = tmp_path / "run"
    hold()
    if finished:
        hold()
    else:
        with pytest.raises(KeyboardInterrupt):
            hold(progress=stop_after(2))
    (out / "run.json").write_bytes(left)
    games = games_in(out)
    hold()
    _, place = sorted((out / "archive").iterdir())
    assert (games_in(place), (place / "index.html").exists()) == (games, finished)
    assert len(games_in(out)) == 4


@pytest.mark.parametrize(
    "damage",
    [
        {"seed": None},
        {"started": "../.."},
        {"teams": []},
        {"name": "../up"},
        {"rules": {"name": "walls", "rows": 1, "cols": 1}},
        None,
    ],
)
def test_damaged_pins_need_fresh(damage, hold, tmp_path):
    hold()
    pins, games = tmp_path / "run/run.json", games_in(tmp_path / "run")
    text = pins.read_text()
    pins.write_text(json.dumps(json.loads(text) | damage) if damage else text[:99])
    with pytest.raises(C3Error, match=r"is damaged .*fresh=True"):
        hold()
    hold(fresh=True)
    assert [games_in(place) for place in (tmp_path / "run/archive").iterdir()] == [games]


def test_a_newer_format_is_left_alone(hold, write):
    write("run/run.json", '{"format": 4}')
    with pytest.raises(C3Error, match="has format 4"):
        hold(fresh=True)


def test_a_stop_just_after_archiving_makes_no_second_copy(hold, tmp_path, monkeypatch):
    archive = RunFolder._archive

    def archive_and_stop(*arguments):
        archive(*arguments)
        raise KeyboardInterrupt

    hold()
    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "_archive", archive_and_stop)
        with pytest.raises(KeyboardInterrupt):
            hold()
    hold()
    assert len(list((tmp_path / "run/archive").iterdir())) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [({}, "stands twice"), ({"number": 4}, "not a game of"), ({"first": "X"}, "not a game of")],
)
def test_a_stray_game_is_never_counted(change, cause, hold, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        hold(progress=stop_after(1))
    stray = games_in(tmp_path / "run")[0] | change
    with (tmp_path / "run/games.jsonl").open("a") as file:
        print(json.dumps(stray), file=file)
    with pytest.raises(C3Error, match=f"line 2: .*{cause}"):
        hold()


def test_a_run_keeps_its_name_and_no_name_is_used_twice(hold, tmp_path):
    def names():
        archive = sorted(path.name for path in out.glob("archive/*"))
        return [*archive, json.loads((out / "run.json").read_text())["name"]]

    out = tmp_path / "run"
    hold()
    hold()
    trial, shared = names()
    shutil.rmtree(out / "archive" / trial)
    hold()
    archived, latest = names()
    assert archived == shared
    assert latest not in (trial, shared)
    assert (out / f"archive/{shared}/site/games-{shared}").is_dir()


@pytest.mark.parametrize(
    ("hours", "pushed", "resume", "starts_anew"),
    [
        (21, True, False, True),
        (19, True, False, False),
        (21, False, False, False),
        (999, True, True, False),
    ],
)
@pytest.mark.slow
def test_an_old_run_gives_way_to_a_push(hours, pushed, resume, starts_anew, hold, write, tmp_path):
    out, commits = tmp_path / "run", [commit(write("repo/a.py", PLAYER.format(0)).parent)]
    write("own.csv", "team,agent,repo\na,a.py,repo\nb,first\nlost,a.py,nowhere\n")
    with pytest.raises(KeyboardInterrupt):
        hold(games=2, progress=stop_after(1))
    played = games_in(out)
    edit_run(out, started=(datetime.now() - timedelta(hours=hours)).isoformat())
    if pushed:
        commits.append(commit(write("repo/a.py", PLAYER.format(-1)).parent))
    rows = {row.team: row for row in hold(games=2, resume=resume)}
    assert rows["a"].commit == commits[starts_anew]
    assert [games_in(place) for place in out.glob("archive/*")] == [played] * starts_anew


def test_an_old_run_gives_way_to_an_edited_roster(hold, write, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        hold(progress=stop_after(1))
    write("own.csv", "team,agent\nZed,random\nAnn,random\nNew,first\n")
    with pytest.raises(InputError, match="another roster"):
        hold()
    edit_run(tmp_path / "run", started=(datetime.now() - timedelta(hours=21)).isoformat())
    with pytest.raises(InputError, match="another roster"):
        hold(resume=True)
    assert len(hold()) == 3
    assert [len(games_in(place)) for place in tmp_path.glob("run/archive/*")] == [1]


@pytest.mark.slow
def test_a_team_out_of_reach_plays_its_last_commit_and_the_standings_say_so(hold, write, tmp_path):
    last = commit(write("repo/a.py", PLAYER.format(0)).parent)
    write("own.csv", "team,agent,repo\na,a.py,repo\nb,first\n")
    hold(check=True)
    (tmp_path / "repo").rename(tmp_path / "away")
    with pytest.raises(KeyboardInterrupt):
        hold(games=2, progress=stop_after(1))
    a, _ = hold(games=2)
    assert (a.rank, a.wins, a.status, a.commit) == (1, 1, "last fetched commit", last)
    for name in ("standings.csv", "index.html"):
        assert "last fetched commit" in published(tmp_path / "run")[name]
    assert hold(check=True)[0].status == "fetch failed"


@pytest.mark.parametrize("after_a_run", [False, True])
@pytest.mark.parametrize(
    "name", ["index.html", "standings.csv", "games.jsonl", "run.json", "site/notes.txt"]
)
def test_a_file_of_another_kind_is_replaced_only_by_force(name, after_a_run, hold, write, tmp_path):
    if after_a_run:
        hold()
        shutil.rmtree(tmp_path / "run/site")
    mine = write(f"run/{name}", "mine")
    with pytest.raises(InputError, match=r"no tournament wrote it.*force=True"):
        hold(fresh=True)
    assert mine.read_text() == "mine"
    hold(force=True)
    assert len(games_in(tmp_path / "run")) == 4


def test_standings_that_a_spreadsheet_has_saved_are_still_ours(hold, write, tmp_path):
    hold()
    saved = '\ufeff"Rank";"Team";"Wins";"mark"\r\n1;Ann;2;A\r\n'
    write("run/standings.csv", saved)
    hold()
    assert [path.read_bytes().decode() for path in tmp_path.glob("run/archive/*/*.csv")] == [saved]


@pytest.mark.parametrize(
    ("roster", "row"),
    [
        ("run/standings.csv", "a,first"),
        ("run/site/roster.csv", "a,first"),
        ("roster.csv", "a,run/site/a.py"),
        ("roster.csv", "a,cmd:sh run/site/a.py"),
        ("roster.csv", "a,a.py,run.private/clones/a"),
    ],
)
def test_an_input_is_never_replaced(roster, row, write, tmp_path):
    write("run/site/a.py", "")
    write("run.private/clones/a/a.py", "")
    path = write(roster, f"team,agent,repo\n{row}\nb,first\n")
    before = published(tmp_path)
    with pytest.raises(InputError, match="the results would replace"):
        run_tournament(path, tmp_path / "run", force=True)
    assert published(tmp_path) == before


def test_the_private_folder_is_our_own_and_outside_the_results(hold, write, tmp_path):
    with pytest.raises(InputError, match="`private` must be outside `out`"):
        hold(private=tmp_path / "run/secret")
    write("run.private/clones/Ann/thesis.tex", "")
    with pytest.raises(InputError, match="choose another `private`"):
        hold()
    with pytest.raises(InputError, match="name another folder with `private`"):
        hold(private=tmp_path / "own.csv/under")
    hold(private=tmp_path / "elsewhere")
    assert [path.name for path in (tmp_path / "run.private").iterdir()] == ["clones"]
