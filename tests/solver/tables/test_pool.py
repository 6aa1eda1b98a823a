from concurrent.futures import Executor, Future

import pytest

from c3.solver import C3Error, build_table, new_game
from c3.solver.system import machine
from c3.solver.tables import estimate
from c3.solver.tables.build import start_pool
from c3.solver.tables.estimate import BYTES_PER_WEIGHT, RUNTIME_BYTES
from c3.solver.tables.pool import Pool, Task

ROOM = 100
CAP = {"memory": RUNTIME_BYTES + ROOM * BYTES_PER_WEIGHT, "standing": RUNTIME_BYTES}


class Recorder(Executor):
    """Runs each step at once, and groups those that are sent before the pool next waits."""

    def __init__(self):
        self.batches = [[]]

    def submit(self, function, weight):
        self.batches[-1].append(weight)
        future = Future()
        future.set_result(function(weight))
        return future

    def report(self, share):
        self.batches.append([])


def run_together(weights, **pool):
    recorder = Recorder()
    tasks = [Task(weight, str, (weight,)) for weight in weights]
    results = Pool(recorder, **CAP, **pool).run(tasks, recorder.report)
    assert results == [str(weight) for weight in weights]
    return [batch for batch in recorder.batches if batch]


@pytest.mark.parametrize(
    ("pool", "batches"),
    [
        ({"threads": 8}, [[60, 40], [1, 50], [50], [100], [10, 10, 10]]),
        ({"threads": 2}, [[10, 10], [10, 90], [20]]),
        ({"threads": 8, "processes": 2}, [[100, 60, 40], [1, 100], [100]]),
        ({"threads": 2, "backlog": 2}, [[10, 10, 10, 10], [60, 40], [1]]),
    ],
    ids=str,
)
def test_steps_run_together_as_far_as_memory_and_threads_allow(pool, batches):
    assert run_together([weight for batch in batches for weight in batch], **pool) == batches


def test_a_step_too_heavy_for_one_process_is_refused():
    pool = Pool(Recorder(), threads=8, **CAP, processes=4)
    pool.require_room(ROOM)
    with pytest.raises(C3Error, match="memory"):
        pool.require_room(ROOM + 1)


@pytest.mark.parametrize(("weight", "room"), [(1, ROOM // 4), (400, 50), (10**9, ROOM)])
def test_a_step_in_parts_takes_more_than_its_share_only_to_keep_them_few(weight, room):
    assert Pool(Recorder(), threads=4, **CAP).room_for(weight) == room


def test_steps_are_cut_so_that_every_hand_has_room():
    assert Pool(Recorder(), threads=4, **CAP).step_size(10**9) == ROOM // 4


def test_a_build_gives_its_pool_the_cap(tmp_path, monkeypatch):
    caps, run = set(), Pool.run
    monkeypatch.setattr(Pool, "run", lambda pool, *work: caps.add(pool.memory) or run(pool, *work))
    build_table(new_game(), tmp_path, memory=300 << 20)
    assert caps == {300 << 20}


def test_a_vast_board_leaves_its_steps_less_room(tmp_path):
    def capacity(*size):
        with start_pool(new_game("connect", *size), 1, 1 << 30, None, tmp_path) as pool:
            return pool.capacity

    assert 0 < capacity(7, 7) < capacity(3, 3) / 2


@pytest.mark.parametrize(("installed", "cap"), [(1 << 30, 1 << 29), (16 << 30, 2 << 30)])
def test_the_usual_cap_leaves_a_small_machine_half(installed, cap, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "usable_memory", lambda: installed)
    assert estimate.require_room(new_game(), tmp_path, None) == cap
