import shutil
import subprocess
import sys
from collections import Counter

import pytest


def test_stats_and_build_db_give_the_contracts_counts(c3):
    [stats] = c3("stats --json").json
    assert c3("build-db --json").json == [stats]
    expected = {
        "positions": 694,
        "classes": 359,
        "terminal": 189,
        "first": 371,
        "draw": 160,
        "second": 163,
    }
    expected |= {"score": 0, "plies": 9, "tree_nodes": 3278, "games": 1310, "upper_bound": 29524}
    assert expected.items() <= stats.items()
    assert [ply["positions"] for ply in stats["by_ply"]] == [
        1,
        3,
        9,
        24,
        57,
        108,
        150,
        176,
        114,
        52,
    ]
    assert c3("stats --game tictactoe --json").json[0]["upper_bound"] == 986_410


def test_stats_without_a_table_still_gives_bound_and_value(c3):
    [stats] = c3("stats --rows 7 --cols 7 --json").json
    assert (stats["score"], stats["positions"]) == (1, None)
    assert stats["upper_bound"] == (7**50 - 1) // 6
    assert "c3 build-db" in c3("stats --rows 7 --cols 7").out


def test_a_damaged_table_fails_every_command_but_play(c3, tmp_path):
    c3("build-db --db db")
    c3("build-db --db db --game tictactoe")
    path = tmp_path / "db" / "connect3-3x3.lmdb"
    path.write_bytes(path.read_bytes()[:5000])
    for line in ("query 0", "stats", "stats --all", "verify", "export --out x.csv", "build-db"):
        outcome = c3(f"{line} --db db")
        assert outcome.status == 1
        assert str(path) in outcome.err
    assert len(c3("stats --all --db db --json").json) == 1
    played = c3("play --ai --db db", typed="#\n")
    assert (played.status, played.err.count("searching instead")) == (0, 1)
    assert "AI's turn" in played.out
    assert c3("build-db --force --db db").status == c3("verify --db db").status == 0


def test_export(c3, tmp_path):
    assert c3("export --out all.csv").status == 0
    lines = (tmp_path / "all.csv").read_text().splitlines()
    assert lines[:2] == ["position,to_move,score,plies,best,game", ".../.../...,O,0,9,0,connect3"]
    assert len(lines) == 1 + 694


def test_the_whole_tree(c3):
    nodes = c3("tree .../.../... --depth 99 --json").json
    assert len(nodes) == 3278
    assert [(len(n["path"]), n["score"]) for n in nodes if n["best_line"]] == [
        (n, 0) for n in range(10)
    ]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_accepts_the_tree(c3):
    source = c3("tree .../.#./.O. --depth 2 --dot").out
    drawn = subprocess.run(
        ["dot", "-Tplain"], input=source, capture_output=True, text=True, check=True
    )
    assert (drawn.stdout.count("\nnode "), drawn.stdout.count("\nedge ")) == (12, 11)


@pytest.mark.slow
def test_plot(c3, tmp_path):
    pytest.importorskip("matplotlib")
    assert c3("stats --plot counts.svg").status == 0
    assert "upper bound on nodes" in (tmp_path / "counts.svg").read_text()
    assert c3("stats --plot counts.doc").status == 2


@pytest.mark.parametrize(
    ("line", "package", "extra"),
    [
        ("stats --plot a.png", "matplotlib.figure", "plot"),
        ("serve", "c3.cli.web.server", "web"),
        ("build-db --rows 4 --scheduler tcp://127.0.0.1:1 --db db", "distributed", "dask"),
    ],
)
def test_a_missing_extra_is_one_line(c3, monkeypatch, line, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    outcome = c3(line)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert f'pip install ".[{extra}]"' in outcome.err


def test_survey_gives_each_layout_once_with_its_known_value(c3, tmp_path):
    layouts = c3("survey --walls 1 --json --out layouts.csv").json
    values = Counter((layout["walls"], layout["score"]) for layout in layouts)
    assert values == {(0, 1): 1, (1, 0): 1, (1, 1): 4, (1, 2): 1}
    assert len((tmp_path / "layouts.csv").read_text().splitlines()) == 1 + len(layouts)
