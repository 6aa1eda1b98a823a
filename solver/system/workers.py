"""Run a function in worker processes that can be stopped in mid-task, and never outlive us.

The standard pools cannot stop a running task, or wait for ever on a killed worker, and they run the
caller's script again in each worker. `loky` has none of those faults, but its workers live on when
their parent is killed. A worker here cleans up and exits when its input ends, with its agents.
"""

import _thread
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from c3.solver.errors import C3Error
from c3.solver.system.hosting import take_standard_streams
from c3.solver.system.processes import ProcessTree
from c3.solver.system.sandbox.policy import TRUSTED

Task = TypeVar("Task")
Result = TypeVar("Result")

POLL_SECONDS = 0.1
UNWIND_SECONDS = 5


def map_in_workers(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Generator[Result, None, None]:
    """Like `map`, for an importable function. Close the generator to stop the work.

    With one job, it all runs in this process. Results come in the order of the tasks.
    """
    early: dict[int, Result] = {}
    due = 0
    with closing(as_completed(function, tasks, jobs)) as results:
        for number, result in results:
            early[number] = result
            while due in early:
                yield early.pop(due)
                due += 1


def as_completed(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    jobs: int,
    if_killed: Callable[[Task], Result] | None = None,
) -> Generator[tuple[int, Result], None, None]:
    """The same, but each result comes as soon as it is ready, with the number of its task.

    If a worker dies, `if_killed` gives the result of its task, and another worker goes on.
    """
    if jobs == 1:
        yield from enumerate(map(function, tasks))
        return
    waiting = enumerate(tasks)
    replies: SimpleQueue[tuple[_Worker, bytes | None]] = SimpleQueue()
    workers: list[_Worker] = []
    busy: dict[_Worker, tuple[int, Task]] = {}

    def give_next(worker: _Worker | None) -> None:
        for number, task in islice(waiting, 1):
            if worker is None:
                workers.append(worker := _Worker(replies))
            worker.give(function, task)
            busy[worker] = number, task

    try:
        for _ in range(jobs):
            give_next(None)
        while busy:
            worker, reply = _next_of(replies)
            if worker not in busy:
                continue
            number, task = busy.pop(worker)
            if reply is not None:
                if isinstance(result := pickle.loads(reply), Exception):
                    raise result
                yield number, result
                give_next(worker)
            elif if_killed:
                workers.remove(worker)
                worker.dismiss()
                worker.close()  # With whatever it started.
                yield number, if_killed(task)
                give_next(None)
            else:
                raise C3Error("a worker process was killed")
    finally:
        with ExitStack() as cleanup:
            for worker in workers:
                cleanup.callback(worker.close)
                worker.dismiss()


class _Worker:
    """Puts each of its replies on the queue, and None when it has ended."""

    def __init__(self, replies: "SimpleQueue[tuple[_Worker, bytes | None]]") -> None:
        command = [sys.executable, "-P", "-m", __name__]
        self._tree = ProcessTree(command, Path(), TRUSTED, None, ends_itself=True)
        process: Any = self._tree.root
        self._input = io.BufferedWriter(process.stdin)

        def listen() -> None:
            with io.BufferedReader(process.stdout) as output:
                for reply in _messages(output):
                    replies.put((self, reply))
            replies.put((self, None))

        threading.Thread(target=listen, daemon=True).start()

    def give(self, function: Callable[[Task], object], task: Task) -> None:
        with suppress(OSError):  # A dead worker shows in its replies.
            _send(self._input, (function, task))

    def dismiss(self) -> None:
        with suppress(OSError):
            self._input.close()

    def close(self) -> None:
        try:
            with suppress(subprocess.TimeoutExpired):
                self._tree.root.wait(UNWIND_SECONDS)
        finally:
            self._tree.kill()


def _send(pipe: IO[bytes], message: object) -> None:
    """Pickled twice, so that the thread that listens imports and runs nothing."""
    pickle.dump(pickle.dumps(message), pipe)
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[bytes]:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


def _next_of(queue: SimpleQueue[Result]) -> Result:
    while True:
        with suppress(Empty):  # On Windows, a wait without end would not hear a signal.
            return queue.get(timeout=POLL_SECONDS)


def _work() -> None:
    heard, said = take_standard_streams()
    tasks: SimpleQueue[bytes] = SimpleQueue()
    try:
        signal.signal(signal.SIGTERM, _unwind)
        threading.Thread(target=_receive_tasks, args=(heard, tasks), daemon=True).start()
        while True:
            function, task = pickle.loads(_next_of(tasks))
            try:
                result = function(task)
            except (C3Error, OSError) as error:
                result = error
            _send(said, result)
    except (OSError, SystemExit):
        pass
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)  # At once, since Python's own exit would wait for the thread's pipe.


def _receive_tasks(heard: IO[bytes], tasks: SimpleQueue[bytes]) -> None:
    """Stop the worker when the pipe closes, which it does even if the parent is killed."""
    for task in _messages(heard):
        tasks.put(task)
    if sys.platform == "win32":
        _thread.interrupt_main(signal.SIGTERM)
    else:
        os.kill(os.getpid(), signal.SIGTERM)  # This also cuts a system call short.


def _unwind(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # A second one must not cut the clean-up short.
    sys.exit()


if __name__ == "__main__":
    _work()
