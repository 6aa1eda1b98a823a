"""Each test takes the flags or the command out of a message, and types them."""

import re
import shlex

import pytest

from c3.solver import new_game
from c3.solver.tables.table import table_path
from support import slow_cases


def typed(pattern, message):
    return shlex.split(re.search(pattern, message, re.MULTILINE)[1])


@pytest.mark.parametrize(
    "command", ["verify", "stats", "export --out a.csv", "verify --db b", "stats --db b"]
)
@pytest.mark.parametrize("board", ["--rows 3 --cols 4", "--game walls --layout WW./.../..W"])
def test_the_command_for_a_missing_table_makes_it(c3, command, board, tmp_path, monkeypatch):
    monkeypatch.setenv("C3_DB", str(tmp_path / "usual"))
    before = c3(f"{command} {board}")
    assert c3("", *typed("c3 (build-db.*)$", before.out + before.err)).status == 0
    after = c3(f"{command} {board}")
    assert after.status == 0
    assert "build-db" not in after.out + after.err


def test_the_memory_that_a_build_asks_for_is_enough(c3):
    line = "build-db --rows 3 --cols 4 --db db"
    refusal = c3(f"{line} --memory 1MiB")
    assert c3(line, *typed(r"needs (--memory \S+)", refusal.err)).status == 0


def test_no_build_is_advised_that_would_be_refused(c3):
    assert "build-db" not in (refusal := c3("verify --game walls --seed 1").err)
    assert "can be no table" in refusal


def test_force_builds_a_table_again(c3, tmp_path):
    c3("build-db --db db")
    path = table_path(new_game(), tmp_path / "db")
    before = path.stat().st_mtime_ns
    assert c3("build-db --db db", *typed(r"(--\w+) builds", c3("build-db --db db").err)).status == 0
    assert path.stat().st_mtime_ns > before


def test_a_seed_fixes_a_layout(c3):
    line = "build-db --rows 3 --cols 3 --layout 2 --db db"
    assert c3(line, *typed(r"add (--\w+)", c3(line).err), 1).status == 0


def test_the_commands_named_for_a_board_without_a_table_work(c3):
    board = "--game walls --rows 5 --cols 4"
    commands = re.findall(r"c3 (\w+)", c3(f"build-db {board}").err)
    assert commands == ["play", "query"]
    assert c3(f"play {board} --x first --o first").status == 0
    assert c3(f"query XOXO/OXOX/XOXO/..../.... {board}").status == 0


@pytest.mark.parametrize(
    "line", [".../.../...", "12 --rows 6 --cols 7", *slow_cases("X..../...../...../...../.....")]
)
def test_the_other_readings_of_an_answer_work(c3, line):
    others = re.search(r"it also reads with (.*)\)", c3(f"query {line} --brief").out)[1]
    for flags in others.split(" or "):
        assert c3(f"query {line} --brief --time 1 {flags}")[::2] == (0, "")


@pytest.mark.parametrize(
    "board",
    [
        "",
        "--rows 6 --cols 7",
        "--first R",
        "--connect 4 --rows 4 --cols 4",
        *slow_cases("--connect 5"),
    ],
)
def test_a_trees_flags_read_its_grids_back(c3, board):
    heading, root = c3(f"tree 0 --depth 0 --time 1 {board}").out.splitlines()[:2]
    again = c3("tree --depth 0 --time 1", root.split()[0], *typed(r"\((--.*?)\)", heading))
    assert (again.out.splitlines()[0], again.err) == (heading, "")
