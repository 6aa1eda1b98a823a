import errno
import itertools
import json
import math
import random
import subprocess
from pathlib import Path

import pytest

from c3.solver import C3Error, Evaluator, build_table, new_game, parse, verify_table
from c3.solver.errors import ignore
from c3.solver.tables import build, passes, pool, shards, steps
from c3.solver.tables.build import start_pool
from c3.solver.tables.estimate import BuildProgress
from c3.solver.tables.stats import PlyCounts, store_counts
from c3.solver.tables.table import table_path
from c3.store.format import seal, unseal
from support import (
    C3,
    all_positions,
    assert_matches_minimax,
    needs_posix,
    random_game,
    slow_cases,
    slow_if,
    truth,
    wait_until,
)

MEDIUM = new_game("connect", 4, 5, 4)
MEDIUM_FLAGS = ["build-db", "--rows", "4", "--cols", "5", "--connect", "4"]


@pytest.fixture(scope="module")
def medium_table(tmp_path_factory):
    return build_table(MEDIUM, tmp_path_factory.mktemp("medium")).path.read_bytes()


def sized(row):
    return slow_if(int(row["positions"]) > 700_000, row)


def assert_counts(stats, row):
    assert stats.value == (int(row["score"]), int(row["plies"]))
    for name in set(row) & set(PlyCounts._fields):
        assert stats.total(name) == int(row[name]), name


@pytest.mark.parametrize(
    "row",
    [sized(row) for row in truth("connect_counts") if int(row["positions"]) < 30_000_000],
    ids="{0[rows]}x{0[cols]}-{0[connect]}".format,
)
def test_connect_counts(row, tmp_path):
    game = new_game("connect", int(row["rows"]), int(row["cols"]), int(row["connect"]))
    assert_counts(build_table(game, tmp_path), row)


@pytest.mark.parametrize(
    "row", [sized(row) for row in truth("placement_counts")], ids="{0[game]}-{0[position]}".format
)
def test_placement_counts(row, tmp_path):
    assert_counts(build_table(parse(row["position"], row["game"]).game, tmp_path), row)


def test_published_counts_of_tic_tac_toe(tmp_path):
    stats = build_table(new_game("tictactoe"), tmp_path)
    totals = [stats.total(name) for name in ("positions", "classes", "tree_nodes", "games")]
    assert totals == [5478, 765, 549_946, 255_168]


@pytest.mark.parametrize(
    ("grid", "name"),
    [
        ("..../..../....", "connect"),
        pytest.param(".../.../...", "tictactoe", marks=pytest.mark.slow),
        pytest.param("W.../..../...W", "tictactoe", marks=pytest.mark.slow),
        pytest.param(".../.../...", "walls", marks=pytest.mark.slow),
    ],
)
def test_every_position_agrees_with_plain_minimax(grid, name, tmp_path):
    game = parse(grid, name).game
    build_table(game, tmp_path)
    evaluator = Evaluator(tmp_path)
    for position in all_positions(game):
        evaluation = evaluator.evaluate(position)
        assert evaluation.source in ("table", "rules")
        assert_matches_minimax(evaluation)


@pytest.mark.parametrize("grid", ["W.../..../..W.", *slow_cases("W..W./.W.W./..W../W..W./..WWW")])
def test_a_table_answers_its_layout_turned_and_reflected(grid, tmp_path, searcher):
    build_table(parse(grid).game, tmp_path)
    evaluator, rows, rng = Evaluator(tmp_path), grid.split("/"), random.Random(4)
    for _ in range(4):
        rows = ["".join(column) for column in zip(*rows[::-1], strict=True)]
        for image in (rows, rows[::-1]):
            for position in random_game(parse("/".join(image)).game, rng)[:-1]:
                stored, searched = evaluator.evaluate(position), searcher.evaluate(position)
                assert stored.source == "table"
                assert stored.moves == searched.moves


@pytest.mark.slow
def test_the_file_is_the_same_for_any_jobs_and_shard_size(medium_table, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_POSITIONS", 100)
    monkeypatch.setattr(pool, "MOST_STEP", 20_000)
    for jobs in (1, 3):
        assert (
            build_table(MEDIUM, tmp_path, force=True, jobs=jobs).path.read_bytes() == medium_table
        )


def test_counts_stay_exact_past_64_bits(tmp_path):
    """Were the start reached by a vast number of games, every count would be that multiple."""
    game, vast = new_game("connect", 4, 4), 3**70
    job = build.job_for(game, tmp_path)
    steps.once(tmp_path / "forward-0", steps.seed, job, vast)
    with start_pool(game, 1, 1 << 30, None, tmp_path) as threads:
        found = list(passes.forward(job, threads, BuildProgress(game, ignore)))
    nodes = sum(receipt.counts["tree_nodes"] for receipt in found)
    assert nodes == 6_761_217 * vast
    [stored] = unseal(seal(store_counts([PlyCounts(*[0] * 7, nodes, nodes)]), b""), b"")
    assert int(stored["tree_nodes"]) == nodes


@pytest.mark.slow
def test_path_counts_of_a_walls_game_are_factorials(tmp_path):
    stats = build_table(parse("W.W../..WW./.W..W/W..WW/...W.").game, tmp_path)
    assert stats.total("positions") == 3_492_117
    assert [ply.tree_nodes for ply in stats.by_ply] == [math.perm(15, n) for n in range(16)]


def interrupt_at(moment, stages):
    def report(stage, share):
        stages.append(stage)
        if stage == moment:
            raise KeyboardInterrupt

    return report


@pytest.mark.slow
def test_an_interrupted_rebuild_resumes_and_spares_the_old_table(medium_table, tmp_path):
    path = table_path(MEDIUM, tmp_path)
    path.write_bytes(medium_table)
    moments = ["finding ply 1", "finding ply 16", "scoring ply 15", "stored"]
    for resumed_at, stopped_at in itertools.pairwise(moments):
        stages = []
        with pytest.raises(KeyboardInterrupt):
            build_table(MEDIUM, tmp_path, force=True, report=interrupt_at(stopped_at, stages))
        assert stages[0] == resumed_at
        assert path.read_bytes() == medium_table


@pytest.mark.slow
def test_a_build_survives_kill_9(medium_table, tmp_path):
    work = tmp_path / build.WORK_FOLDER / "connect4-4x5"
    for moment in ("forward-9", "expanded-15-*", "backward-16"):
        with subprocess.Popen([*C3, *MEDIUM_FLAGS, "--db", tmp_path]) as process:
            wait_until(lambda moment=moment: any(work.glob(moment)))
            process.kill()
        assert not table_path(MEDIUM, tmp_path).exists()
    assert build_table(MEDIUM, tmp_path).path.read_bytes() == medium_table
    assert not work.exists()


@pytest.mark.slow
def test_a_table_that_cannot_be_replaced_is_named_and_the_work_kept(
    medium_table, tmp_path, monkeypatch
):
    path, replace = table_path(MEDIUM, tmp_path), Path.replace
    path.write_bytes(b"in use")

    def as_on_windows(draft, target):
        if target == path:
            raise PermissionError(errno.EACCES, "Access is denied", str(draft), None, str(path))
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        with pytest.raises(C3Error, match="close any program that has it open"):
            build_table(MEDIUM, tmp_path, force=True)
    monkeypatch.delattr(steps, "expand")
    assert build_table(MEDIUM, tmp_path, force=True).path.read_bytes() == medium_table


@pytest.mark.slow
@needs_posix
def test_two_builds_at_once_and_a_reader(medium_table, tmp_path):
    table_path(MEDIUM, tmp_path).write_bytes(medium_table)
    command = [*C3, *MEDIUM_FLAGS, "--db", tmp_path, "--force"]
    builds, rng = [subprocess.Popen(command) for _ in range(2)], random.Random(5)
    while any(process.poll() is None for process in builds):
        evaluator = Evaluator(tmp_path)
        for position in random_game(MEDIUM, rng):
            assert evaluator.evaluate(position).source != "search"
    assert [process.returncode for process in builds] == [0, 0]
    assert table_path(MEDIUM, tmp_path).read_bytes() == medium_table


@pytest.mark.slow
def test_damaged_work_is_dropped_and_never_used(medium_table, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        build_table(MEDIUM, tmp_path, report=interrupt_at("finding ply 15", []))
    for path in tmp_path.glob(".work*/*/listed-*"):
        path.write_bytes(path.read_bytes()[:-1])
    stages = []
    stats = build_table(MEDIUM, tmp_path, report=interrupt_at(None, stages))
    assert stats.path.read_bytes() == medium_table
    assert any(stage.startswith("starting again") for stage in stages)


def test_a_full_disk_is_a_clear_error(tmp_path, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shards, "save", no_space)
    with pytest.raises(C3Error, match="is full"):
        build_table(MEDIUM, tmp_path)


@pytest.mark.slow
def test_dask_gives_the_same_table_though_a_worker_dies(medium_table, tmp_path):
    pytest.importorskip("distributed")
    from cluster import dask_cluster

    with dask_cluster(tmp_path) as (address, workers):
        command = [*C3, *MEDIUM_FLAGS, "--db", tmp_path, "--scheduler", address, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            wait_until(lambda: any(tmp_path.glob(".work*/*/expanded-14-*")))
            workers[0].kill()
            assert process.poll() is None
            assert json.load(process.stdout)["positions"] == 3_945_711
    assert table_path(MEDIUM, tmp_path).read_bytes() == medium_table
    assert verify_table(MEDIUM, tmp_path).value == (0, 20)
