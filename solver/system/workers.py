"""Run a function in worker processes that can be stopped in mid-task, and never outlive us.

The standard pools will not do: one waits for ever on a killed worker, and the other cannot stop a
running task. A worker here unwinds when stopped, so the agents that it started end too.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar, cast

from c3.solver.errors import C3Error

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_unordered(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Generator[Result, None, None]:
    """Each result as it comes. Close the generator to stop the workers."""
    context, waiting = multiprocessing.get_context("spawn"), iter(tasks)
    workers, busy = [], []

    def feed(pipe: Connection) -> None:
        if (task := next(waiting, None)) is not None:
            pipe.send(task)
            busy.append(pipe)

    try:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            workers.append(context.Process(target=_work, args=(function, theirs)))
            workers[-1].start()
            theirs.close()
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
            worker.join()


def _work(function: Callable[[Any], Any], pipe: Connection) -> None:
    os.setsid()  # Ctrl-C and a closed terminal are the parent's to act on.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        while True:
            task = pipe.recv()
            try:
                result = function(task)
            except (C3Error, OSError) as error:
                result = error
            pipe.send(result)
    except (EOFError, ConnectionError, SystemExit):
        os._exit(0)  # At once, since a signal during Python's own exit would print a traceback.


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
