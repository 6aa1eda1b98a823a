"""`c3 export --sample`. The values themselves are tested with the labeller."""

import csv
import io
import re
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import psutil
import pytest

from c3.solver import Position, evaluate_many, new_game, parse
from c3.solver.arena import samples
from support import C3, all_positions, heed_ctrl_c, slow_cases, wait_until


@pytest.fixture
def sample(c3):
    def rows(flags):
        result = c3(f"export --out - --seed 1 {flags}")
        assert result.status == 0, result.err
        return list(csv.DictReader(io.StringIO(result.out))), result.err

    return rows


def grids(rows):
    return [row["position"] for row in rows]


def test_a_sample_is_distinct_and_spread_over_layouts_and_plies(c3, tmp_path):
    result = c3("export --layout 5 --sample 300 --plies 8-14 --seed 1 --out s.csv --json")
    board = {"game": "walls", "rows": 5, "cols": 5}
    assert result.json == [{**board, "positions": 300, "path": "s.csv", "seed": 1}]
    text = (tmp_path / "s.csv").read_text()
    assert text.startswith("position,to_move,score,plies,best,moves,game\n")
    positions = list(map(parse, grids(csv.DictReader(io.StringIO(text)))))
    assert len(set(positions)) == len(positions) == 300
    assert len({position.game for position in positions}) > 290
    assert {str(position).count("W") for position in positions} == {5}
    plies = Counter(position.ply for position in positions)
    assert sorted(plies) == list(range(8, 15)) and min(plies.values()) > 25


@pytest.mark.parametrize("agent", ["random", *slow_cases("solution", "test")])
def test_the_seed_alone_decides_the_file(c3, sample, agent):
    flags = f"--rows 3 --cols 4 --by {agent} --db tables"
    rows, _ = sample(f"{flags} --sample 150 --jobs 1")
    assert c3("build-db --rows 3 --cols 4 --db tables").status == 0
    assert sample(f"{flags} --sample 150 --jobs 5")[0] == rows
    assert sample(f"{flags} --sample 40")[0] == rows[:40]
    assert sample(f"{flags} --sample 150 --seed 2")[0] != rows
    assert len(set(grids(rows))) == 150


@pytest.mark.parametrize(
    "board",
    [
        "--game connect",
        "--connect 4 --rows 4 --cols 5",
        "--game tictactoe",
        "--game tictactoe --layout 8",
        "--game walls --rows 3 --cols 4",
        "--layout 10",
    ],
)
def test_query_reads_the_file_back_and_agrees(c3, tmp_path, board):
    assert c3(f"export {board} --sample 40 --seed 1 --out s.csv").status == 0
    rows = csv.DictReader(io.StringIO((tmp_path / "s.csv").read_text()))
    result = c3(f"query {board} --file s.csv --json")
    assert (result.status, result.err) == (0, "")
    for row, answer in zip(rows, result.json, strict=True):
        for column in ("position", "to_move", "score", "plies"):
            assert row[column] == str(answer[column])
        assert row["moves"].split() == [f"{m['move']}:{m['score']}" for m in answer["moves"]]


def test_without_a_seed_the_chosen_one_is_shown(c3):
    first = c3("export --sample 20 --out -")
    seed = re.search(r"--seed \d+", first.err)[0]
    assert c3(f"export --sample 20 --out - {seed}") == first


@pytest.mark.parametrize("agent", ["random", "first"])
@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("connect", 0, 8), pytest.param("tictactoe", 3, 5, marks=pytest.mark.slow)],
)
def test_asking_for_too_many_gives_all_and_says_so(sample, name, first, last, agent):
    rows, err = sample(f"--game {name} --sample 9999 --plies {first}-{last} --by {agent}")
    every = [p for p in all_positions(new_game(name)) if first <= p.ply <= last and not p.is_over]
    assert sorted(grids(rows)) == sorted(map(str, every))
    assert f"found only {len(every):,} unfinished positions" in err and "no others exist" in err


def test_every_layout_is_found(sample, monkeypatch):
    monkeypatch.setattr(samples, "PATIENCE", 1)
    rows, err = sample("--layout 2 --rows 3 --cols 3 --plies 1 --sample 999")
    assert len(set(grids(rows))) == len(rows) == 36 * 7 and "no others exist" in err


def test_giving_up_is_not_called_exhaustion(sample, monkeypatch):
    monkeypatch.setattr(samples, "WALK_LIMIT", 100)
    _, err = sample("--rows 7 --cols 7 --plies 48 --sample 50")
    assert "games seldom reach any other" in err


def test_plies_that_random_games_seldom_reach_are_sampled_widely(sample):
    rows, _ = sample("--rows 7 --cols 7 --plies 22 --sample 100")
    assert len({grid[-7:] for grid in grids(rows)}) > 30


@pytest.mark.slow
def test_the_usual_plies_leave_out_the_hardest_openings(sample):
    rows, err = sample("--connect 4 --rows 7 --cols 7 --sample 1")
    assert "of 15 to 48 plies" in err and rows[0]["position"].count(".") <= 34


def test_the_agent_plays_the_games(sample, write):
    write("last.py", "def solve(board, *_): return board.moves()[-1]")
    rows, err = sample("--layout 5 --sample 3 --plies 10-14 --by last.py")
    assert all(re.fullmatch(r"\.+[XO]+", re.sub("[W/]", "", grid)) for grid in grids(rows))
    assert "were random" not in err


def test_perfect_games_keep_the_value_of_their_start(sample, searcher):
    rows, _ = sample("--layout 10 --sample 10 --plies 6-12 --by solution")
    for row in rows:
        start = Position(parse(row["position"]).game)
        assert int(row["score"]) == searcher.evaluate(start, moves=False).value.score


def test_random_moves_in_an_agents_games_are_owned_up_to(sample):
    rows, err = sample("--game tictactoe --sample 100 --by first")
    assert len(set(grids(rows))) == 100 and re.search(r"\d+% of the moves were random", err)


def test_a_forfeit_leaves_the_old_file(c3, write):
    write("bad.py", "def solve(*_): return 9")
    old = write("s.csv", "old")
    result = c3("export --sample 5 --plies 3 --by bad.py --out s.csv --force")
    assert result.status == 1 and "bad.py forfeits (illegal)" in result.err
    assert old.read_text() == "old"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--sample 0", "--sample"),
        ("--sample 10000001", "10000000"),
        ("--sample 5 --plies early", "such as 4-14"),
        ("--sample 5 --plies 6-2", "first: 2-6"),
        ("--sample 5 --plies 20-30 --layout 5", "below 20"),
        ("--sample 5 --by nobody", "unknown agent"),
        ("--sample 5 --memory 1GiB", "--memory"),
        ("--plies 2-4", "--sample"),
        ("--by naive", "--sample"),
    ],
)
def test_bad_requests_are_refused(c3, tmp_path, flags, cause):
    result = c3(f"export --out s.csv {flags}")
    assert result.status == 2 and cause in result.err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C")
def test_ctrl_c_stops_a_long_search():
    flags = "export --connect 4 --rows 7 --cols 7 --sample 1 --plies 0 --out -"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*C3, *flags.split()], preexec_fn=heed_ctrl_c, **pipes) as process:
        try:
            process.stdout.readline()
            wait_until(lambda: psutil.Process(process.pid).cpu_times().user > 3)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


def test_a_hard_sample_has_no_obvious_move_and_a_wrong_one(c3, tmp_path):
    assert (
        c3("export --connect 4 --sample 30 --plies 20-30 --hard --seed 1 --out h.npz").status == 0
    )
    arrays = np.load(tmp_path / "h.npz")
    labels = evaluate_many(str(arrays["game"]), arrays["boards"])
    assert len(labels.score) == 30
    for name in ("score", "plies", "best", "legal", "move_scores", "move_plies"):
        assert np.array_equal(arrays[name], getattr(labels, name))
    gives_up = labels.legal & (labels.move_scores != labels.score[:, None])
    assert (labels.plies > 1).all() and (gives_up & (labels.move_plies > 2)).any(axis=1).all()


def test_arrays_of_a_walls_sample_hold_each_layout(c3, tmp_path):
    assert c3("export --layout 5 --sample 4 --plies 16 --seed 1 --out w.npz").status == 0
    arrays = np.load(tmp_path / "w.npz")
    assert arrays["walls"].sum(axis=(1, 2)).tolist() == [5] * 4
    assert np.array_equal(
        arrays["legal"].reshape(-1, 5, 5), ~arrays["walls"] & (arrays["boards"] == 0)
    )
