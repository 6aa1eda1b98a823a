import operator
import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from c3.solver.errors import C3Error, InputError
from c3.solver.system.children import run
from c3.solver.system.machine import parse_bytes
from c3.solver.system.sandbox.policy import TRUSTED
from c3.solver.system.workers import as_completed, map_in_workers
from support import gone, wait_until


def test_every_task_is_done_once_whatever_its_value_or_size():
    tasks = [None, 0, "x" * 10**6, *range(1, 50)]
    assert list(map_in_workers(repr, iter(tasks), 2)) == list(map(repr, tasks))
    assert list(map_in_workers(print, ["chatter"], 999)) == [None]


def test_a_failure_reaches_the_caller():
    with pytest.raises(InputError, match="not a size"):
        list(map_in_workers(parse_bytes, ["1K", "much"], 2))
    with pytest.raises(C3Error, match="worker process was killed"):
        list(map_in_workers(os._exit, [1], 2))


def test_neither_a_slow_task_nor_a_dead_worker_holds_back_the_others():
    tasks = [partial(time.sleep, 999), partial(os._exit, 1), partial(abs, -7)]
    with closing(as_completed(operator.call, tasks, 2, lambda task: task.args)) as results:
        assert [next(results), next(results)] == [(1, (1,)), (2, 7)]


def test_closing_stops_a_task_and_what_it_started(tmp_path):
    script = (
        "import os, time; print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(999)"
    )
    commands = [sys.executable, "-V"], [sys.executable, "-c", script]
    pid = tmp_path / "pid"
    with closing(
        map_in_workers(partial(run, folder=tmp_path, seconds=999, policy=TRUSTED), commands, 2)
    ) as results:
        assert next(results).output.startswith("Python")
        wait_until(lambda: pid.exists() and pid.read_text())
    wait_until(lambda: gone(pid.read_text()))


def test_workers_end_with_a_parent_that_is_killed():
    script = """if True:
        import operator, os, time
        from c3.solver.system.workers import map_in_workers
        for pid in map_in_workers(operator.call, [os.getpid], 2):
            print(pid, flush=True)
            time.sleep(999)"""
    with subprocess.Popen([sys.executable, "-P", "-c", script], stdout=subprocess.PIPE) as parent:
        pid = parent.stdout.readline()
        assert not gone(pid)
        parent.kill()
    wait_until(lambda: gone(pid))
