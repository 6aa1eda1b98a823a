"""A Dask cluster for a build or a proof: checked before the work, and watched during it."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from c3.solver.errors import C3Error, InputError, MissingExtraError, Setting
from c3.solver.tables.pool import Pool

ANSWER_SECONDS = 10
NO_WORKER_SECONDS = 20  # Long enough for Dask to start one that has died again.
DASK_LOGGERS = ("distributed", "distributed.client", "tornado.application", "asyncio")


@contextmanager
def cluster_pool(address: str, memory: int, standing: int, folder: Path) -> Iterator[Pool]:
    with connected(address, folder) as (client, watch):
        workers = watch()
        threads, executor = sum(workers.values()), client.get_executor(pure=False)
        yield Pool(executor, threads, memory, standing, len(workers), threads, watch)


@contextmanager
def connected(address: str, folder: Path | None) -> Iterator[tuple[Any, "Watch"]]:
    """Dask's client, and a watch on its workers. They must all see `folder`, if there is one."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise MissingExtraError(Setting("scheduler"), "dask") from None
    try:
        client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(
            Setting("scheduler"), f" takes an address such as tcp://HOST:8786: {error}"
        ) from None
    except OSError:
        raise C3Error(f"no Dask scheduler answers at {address}") from None
    with _quiet(), client:
        try:
            client.wait_for_workers(1, timeout=ANSWER_SECONDS)
        except TimeoutError:
            raise C3Error(f"the Dask scheduler at {address} has no workers") from None
        watch = Watch(client, address, folder)
        try:
            yield client, watch
        except C3Error:
            raise
        except (KilledWorker, CancelledError) as error:
            watch()
            raise _failure(f"the cluster gave up a step ({error!r})") from error
        except Exception:
            watch()  # Dask has many errors for a lost scheduler, and most do not name it.
            raise


class Watch:
    """When called, gives each worker's threads, or raises if the work cannot go on."""

    def __init__(self, client: Any, address: str, folder: Path | None) -> None:
        self._client, self._address, self._folder = client, address, folder
        self._admitted: set[str] = set()
        self._had_workers_at = time.monotonic()

    def __call__(self) -> dict[str, int]:
        threads = self._threads()
        if threads:
            self._had_workers_at = time.monotonic()
        elif time.monotonic() > self._had_workers_at + NO_WORKER_SECONDS:
            raise _failure(f"the Dask scheduler at {self._address} has no workers left")
        if newcomers := threads.keys() - self._admitted:
            self._admit(sorted(newcomers))
        return threads

    def _threads(self) -> dict[str, int]:
        client, lost = self._client, _failure(f"the Dask scheduler at {self._address} is gone")
        if client.status != "running" or (scheduler := client.scheduler) is None:
            raise lost
        try:
            return dict(client.sync(scheduler.ncores, callback_timeout=ANSWER_SECONDS))
        except (OSError, RuntimeError, CancelledError) as error:
            raise lost from error

    def _admit(self, workers: list[str]) -> None:
        survey = _surveyor(str(self._folder))
        _, own_code = survey()
        answers = self._client.run(survey, workers=workers, on_error="ignore")
        for worker, (sees_folder, code) in answers.items():
            if code != own_code:
                has = "another version of c3" if code else "no c3"
                raise C3Error(f"the Dask worker at {worker} has {has}; install this one there")
            if self._folder and not sees_folder:
                advice = "; give ", Setting("db"), " a folder that all share"
                raise C3Error(f"not every worker can see {self._folder}", *advice)
            self._admitted.add(worker)


def _surveyor(folder: str) -> Callable[[], tuple[bool, str | None]]:
    """A function that says whether a machine sees the folder, and which c3 it has.

    Being local, it travels whole, and needs no c3 to run. It goes by the source, since every
    commit between two releases has one version number.
    """

    def survey() -> tuple[bool, str | None]:
        import hashlib
        from importlib.util import find_spec
        from pathlib import Path

        digest = hashlib.sha256()
        try:
            specs = [find_spec("c3.solver"), find_spec("c3.store")]
        except ModuleNotFoundError:
            return False, None
        for package in (Path(spec.origin).parent for spec in specs if spec and spec.origin):
            for source in sorted(package.rglob("*.py"), key=Path.as_posix):
                digest.update(source.read_text(encoding="utf-8").encode())
        return Path(folder).is_dir(), digest.hexdigest()

    return survey


def _failure(cause: str) -> C3Error:
    return C3Error(f"{cause}; the work so far is kept, and the same command goes on")


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each connection that breaks, where one message says it all."""
    loggers = list(map(logging.getLogger, DASK_LOGGERS))
    levels = [each.level for each in loggers]
    for each in loggers:
        each.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)
