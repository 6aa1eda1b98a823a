"""The thread pool or Dask cluster that runs a build's steps, within a memory cap."""

from collections.abc import Callable
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    wait,
)
from typing import Any, NamedTuple

from c3.solver.errors import C3Error, Setting
from c3.solver.system.machine import as_setting
from c3.solver.tables.estimate import BYTES_PER_WEIGHT, memory_for

# Below the least, the overhead of a step shows; above the most, nothing more is gained.
LEAST_STEP = 1 << 17
MOST_STEP = 1 << 22
MOST_REMOTE_STEP = 1 << 24  # Each costs the scheduler some milliseconds.
MOST_SHARES = 8
WATCH_SECONDS = 2


class Task(NamedTuple):
    weight: int  # Positions read, counted once for each use. Time and memory go with it.
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Pool(NamedTuple):
    executor: Executor
    threads: int  # How many steps can run at once.
    memory: int  # The cap on one process.
    standing: int  # The memory in use before any step starts.
    processes: int = 1
    backlog: int = 0  # Steps sent ahead, to hide the trip to a remote worker.
    watch: Callable[[], object] = lambda: None  # Raises if the steps will never be done.

    @property
    def capacity(self) -> int:
        """The weight that fits in one process."""
        return (self.memory - self.standing) // BYTES_PER_WEIGHT

    def step_size(self, total: int) -> int:
        """The weight to aim for in one step, when a ply weighs `total`."""
        even_share = max(LEAST_STEP, total // (4 * self.threads) + 1)
        most = MOST_REMOTE_STEP if self.backlog else MOST_STEP
        return max(1, min(even_share, most, self.capacity * self.processes // self.threads))

    def room_for(self, weight: int) -> int:
        """The weight to hold at once, of a step that can be done in parts.

        A thread gets an equal share of the memory. A very large step gets more, so that it needs
        few parts: every part reads the step's parents again.
        """
        share = self.capacity * self.processes // self.threads
        return min(self.capacity, max(1, share, weight // MOST_SHARES))

    def require_room(self, heaviest: int) -> None:
        """Call it with the heaviest of all steps to come, so that the cap it names is enough."""
        if heaviest > self.capacity:
            raise C3Error(
                "now that its positions are counted, this board needs ",
                Setting("memory"),
                f" {as_setting(memory_for(heaviest, self.standing))}, which is enough to finish; "
                "a build keeps its work so far",
            )

    def run(self, tasks: list[Task], report: Callable[[float], None]) -> list[Any]:
        """The results in order. A step waits while the running ones leave it too little memory."""
        assert all(task.weight <= self.capacity for task in tasks), "it would wait for ever"
        total, done = sum(task.weight for task in tasks), 0
        futures: list[Future[Any]] = []
        running: dict[Future[Any], int] = {}
        try:
            while running or len(futures) < len(tasks):
                if len(futures) < len(tasks) and self._has_room(running, tasks[len(futures)]):
                    task = tasks[len(futures)]
                    futures.append(self.executor.submit(task.function, *task.arguments))
                    running[futures[-1]] = task.weight
                    continue
                finished = wait(running, WATCH_SECONDS, FIRST_COMPLETED).done
                if not finished:
                    self.watch()
                for future in finished:
                    future.result()
                    done += running.pop(future)
                    report(done / total)
        finally:
            for future in running:
                future.cancel()
            if not self.backlog:  # A step of ours that is under way must not write after we return.
                wait([future for future in running if not future.cancelled()])
        return [future.result() for future in futures]

    def _has_room(self, running: dict[Future[Any], int], task: Task) -> bool:
        if len(running) >= self.threads + self.backlog:
            return False
        return sum(running.values()) + task.weight <= self.capacity * self.processes
