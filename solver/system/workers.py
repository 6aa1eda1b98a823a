"""Run a function in worker processes that can be stopped in mid-task, and never outlive us.

The standard pools will not do: one waits for ever on a killed worker, the other cannot stop a
running task, and both run the caller's script again in each worker. A worker here starts from this
module, and unwinds when stopped, so the agents that it started end too.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import Connection, Pipe, wait
from typing import TypeVar, cast

from c3.solver.errors import C3Error

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_unordered(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Generator[Result, None, None]:
    """Each result of an importable function, as it comes. Close the generator to stop the work."""
    waiting = iter(tasks)
    workers, busy = [], []

    def feed(pipe: Connection) -> None:
        if (task := next(waiting, None)) is not None:
            pipe.send((function, task))
            busy.append(pipe)

    try:
        for _ in range(jobs):
            ours, theirs = Pipe()
            with theirs:
                workers.append(_start_worker(theirs.fileno()))
            feed(ours)
        while busy:
            pipe = cast(Connection, wait(busy)[0])
            busy.remove(pipe)
            result = pipe.recv()
            if isinstance(result, Exception):
                raise result
            yield result
            feed(pipe)
    except (EOFError, ConnectionError):
        raise C3Error("a worker process was killed; the same command goes on from here") from None
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.communicate()


def _start_worker(descriptor: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(descriptor)],
        stdin=subprocess.PIPE,  # Never written to: it closes when we end, however we do.
        pass_fds=[descriptor],
        start_new_session=True,  # Ctrl-C and a closed terminal are the parent's to act on.
    )


def _work(pipe: Connection) -> None:
    try:
        signal.signal(signal.SIGTERM, _unwind)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        while True:
            function, task = pipe.recv()
            try:
                result = function(task)
            except (C3Error, OSError) as error:
                result = error
            pipe.send(result)
    except (EOFError, ConnectionError, SystemExit):
        os._exit(0)  # At once, since a signal during Python's own exit would print a traceback.


def _unwind(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # A second one must not cut the clean-up short.
    sys.exit()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    _work(Connection(int(sys.argv[1])))
