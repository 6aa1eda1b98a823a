"""Damage, lost machines and other programs: a build or a lookup heals, or names the cause."""

import errno
import os
import random
import shutil
import subprocess
import sys

import lmdb
import psutil
import pytest

from c3.solver import C3Error, Evaluator, Position, TableError, build_table, new_game
from c3.solver.tables import cluster
from c3.store import writer
from support import C3, ROOT, wait_until

SMALL = new_game("connect", 3, 4)


def stop_at(moment):
    def report(stage, share):
        if stage == moment:
            raise KeyboardInterrupt

    return report


@pytest.mark.parametrize("moment", ["finding ply 8", "scoring ply 4"])
def test_damaged_receipts_change_nothing(moment, tmp_path):
    table = build_table(SMALL, tmp_path / "whole").path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        build_table(SMALL, tmp_path / "part", report=stop_at(moment))
    rng = random.Random(16)
    for attempt in range(8):
        db = shutil.copytree(tmp_path / "part", tmp_path / str(attempt))
        kinds = ("forward", "backward", "expanded", "packed")
        receipts = sorted(path for path in db.glob(".work*/*/*") if path.name.startswith(kinds))
        for path in rng.sample(receipts, rng.choice((1, 3, len(receipts)))):
            content = bytearray(path.read_bytes())
            digits = [at for at, byte in enumerate(content) if chr(byte) in "0123456789"]
            at = rng.choice(digits or [0])
            content[at] ^= 1
            path.write_bytes(rng.choice((content, content, content[:at], b"")))
        assert build_table(SMALL, db).path.read_bytes() == table


def test_a_disk_that_fills_under_lmdb_is_named(tmp_path, monkeypatch):
    def short_write(*_):
        raise lmdb.Error("mdb_txn_commit: Input/output error")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, "_fill", short_write)
    with pytest.raises(OSError, match="Input/output error"):
        build_table(SMALL, tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(C3Error, match="is full"):
        build_table(SMALL, tmp_path)


def test_a_table_that_the_program_has_open_is_not_called_damaged(tmp_path):
    path, evaluator = build_table(SMALL, tmp_path).path, Evaluator(tmp_path)
    with (
        lmdb.open(str(path), subdir=False, readonly=True, lock=False),
        pytest.raises(TableError, match="is open in this program") as refusal,
    ):
        evaluator.evaluate(Position(SMALL))
    assert not refusal.value.remedies
    assert evaluator.evaluate(Position(SMALL)).source == "table"


FORKS = """
import os, signal, sys, threading
from c3.solver import Evaluator, parse

def look_up():
    return Evaluator(sys.argv[1]).evaluate(parse("..../..../....")).source == "table"

look_up()
threading.Thread(target=lambda: all(iter(look_up, False)), daemon=True).start()
for _ in range(40):
    if not (child := os.fork()):
        signal.alarm(120)
        os._exit(not look_up())
    if os.waitpid(child, 0)[1]:
        os._exit(1)
os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_child_forked_during_lookups_can_look_up(tmp_path):
    build_table(SMALL, tmp_path)
    assert subprocess.run([sys.executable, "-P", "-c", FORKS, tmp_path]).returncode == 0


@pytest.fixture
def dask_cluster():
    pytest.importorskip("distributed")
    from cluster import dask_cluster

    return dask_cluster


@pytest.mark.slow
def test_a_lost_scheduler_is_one_line(dask_cluster, tmp_path):
    with dask_cluster(tmp_path) as (address, _):
        [scheduler] = (p for p in psutil.Process().children() if "scheduler" in p.cmdline())
        long_build = [*C3, "build-db", "--rows", "5", "--cols", "5", "--connect", "4"]
        command = [*long_build, "--db", tmp_path, "--scheduler", address]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as build:
            wait_until(lambda: any(tmp_path.glob(".work*/*/expanded-*")))
            scheduler.kill()
            errors = build.communicate()[1]
    assert build.returncode == 1
    assert "Traceback" not in errors
    assert errors.splitlines()[-1].endswith(
        "is gone; the work so far is kept, and the same command goes on"
    )


@pytest.mark.slow
def test_lost_workers_end_the_wait(dask_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 0)
    with dask_cluster(tmp_path) as (address, workers):

        def kill_workers(stage, share):
            for worker in workers if stage == "finding ply 3" else ():
                worker.kill()

        with pytest.raises(C3Error, match="no workers left"):
            build_table(new_game(), tmp_path, scheduler=address, report=kill_workers)
    assert build_table(new_game(), tmp_path).total("positions") == 694


@pytest.mark.slow
def test_a_worker_with_other_code_is_refused(dask_cluster, tmp_path):
    for package in ("solver", "store"):  # Workers import from the folder that they start in.
        shutil.copytree(ROOT / package, tmp_path / "c3" / package)
    (tmp_path / "c3" / "__init__.py").touch()
    with (tmp_path / "c3/solver/games/rules.py").open("a") as rules:
        rules.write("# Another commit.\n")
    with dask_cluster(tmp_path) as (address, _), pytest.raises(C3Error, match="another version"):
        build_table(new_game(), tmp_path, scheduler=address)
    assert not any(tmp_path.glob(".work*/*/*"))
