import json
import shutil

import pytest
from repositories import games_in, published

from c3.solver import C3Error, InputError, run_tournament
from c3.solver.classroom.tournaments import run_folder
from support import FIXTURES

# Written by the release with these options: one run to its end, and the same run killed.
RELEASED = FIXTURES / "format-1-tournaments"
OPTIONS = {"game": "tictactoe", "games": 4, "review": False}


def stop_after(games):
    def stop(step):
        if step[:2] == ("playing", games):
            raise KeyboardInterrupt

    return stop


@pytest.fixture
def hold(write, tmp_path):
    roster = write("own.csv", "team,agent\nZed,random\nAnn,random\n")
    return lambda **options: run_tournament(roster, tmp_path / "run", **OPTIONS | options)


def test_format_1_resumes_on_its_own_schedule(tmp_path):
    def as_played(folder):
        return [game | {"ms": None, "returned": None} for game in games_in(folder)]

    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    arguments = tmp_path / "roster.csv", tmp_path / "unfinished"
    with pytest.raises(KeyboardInterrupt):
        run_tournament(*arguments, **OPTIONS, progress=stop_after(8))
    run_tournament(*arguments, **OPTIONS)
    assert as_played(tmp_path / "unfinished") == as_played(RELEASED / "finished")
    assert not any("made-up-token" in text for text in published(tmp_path / "unfinished").values())


def test_format_1_is_archived_whole_but_for_its_token(hold, tmp_path):
    before = published(shutil.copytree(RELEASED / "finished", tmp_path / "run"))
    notices = []
    hold(on_notice=notices.append)
    [place] = (tmp_path / "run/archive").iterdir()
    assert published(place) == {
        name: text.replace("made-up-token", "***") for name, text in before.items()
    }
    assert "renew that token" in str(notices[-1])
    assert f"archive/{place.name}/" in (tmp_path / "run/index.html").read_text("utf-8")


def test_a_resumed_run_takes_its_rows_in_any_order_but_no_other_terms(hold, write):
    with pytest.raises(KeyboardInterrupt):
        hold(seed=1, openings=2, progress=stop_after(1))
    with pytest.raises(InputError, match="another `openings`"):
        hold()
    with pytest.raises(InputError, match="another `profile`"):
        hold(openings=2, profile="release")
    write("own.csv", "team,agent\nAnn,random\nZed,random\n")
    assert hold(openings=2) == hold(seed=1, openings=2)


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


@pytest.mark.parametrize("damage", [{"seed": None}, {"started": "../.."}, {"checkouts": []}, None])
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
    write("run/run.json", '{"format": 3}')
    with pytest.raises(C3Error, match="has format 3"):
        hold(fresh=True)


def test_a_stop_just_after_archiving_makes_no_second_copy(hold, tmp_path, monkeypatch):
    archive = run_folder.RunFolder._archive

    def archive_and_stop(*arguments):
        archive(*arguments)
        raise KeyboardInterrupt

    hold()
    with monkeypatch.context() as patch:
        patch.setattr(run_folder.RunFolder, "_archive", archive_and_stop)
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
