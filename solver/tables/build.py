"""Solve a game and store its table, going on from any earlier try."""

import errno
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from c3.solver.errors import C3Error, ignore
from c3.solver.games.catalogue import Goal
from c3.solver.games.game import Game, as_game
from c3.solver.games.symmetry import standard_form
from c3.solver.system.arguments import job_count
from c3.solver.tables import estimate, passes, steps
from c3.solver.tables.cluster import cluster_pool
from c3.solver.tables.estimate import BuildProgress, OnBuildProgress
from c3.solver.tables.pool import Pool
from c3.solver.tables.shards import DamagedWorkError
from c3.solver.tables.stats import PlyCounts, Stats, read_stats, store_counts
from c3.solver.tables.steps import Job
from c3.solver.tables.table import Folder, Table, describe_rules, table_name, table_path
from c3.store import writer

WORK_FOLDER = ".work-1"  # Numbered, so that a build never resumes from files of another layout.

# What the kernels assume of a game. A goal belongs in the list only if all of it holds.
ASSUMPTION = (
    "each move adds a token, the turns alternate, a value depends on the board alone, "
    "and a game ends only with a full board or with the merit `ended_merit`"
)
BUILDABLE_GOALS = (Goal.LINE_WINS, Goal.LINE_LOSES, Goal.MOST_LINES)


def build_table(
    game: Game | str,
    db: Folder = None,
    *,
    force: bool = False,
    jobs: int | None = None,
    memory: int | None = None,
    scheduler: str | None = None,
    report: OnBuildProgress = ignore,
) -> Stats:
    """Store the table of a game, unless it is there already and `force` is off."""
    path = table_path(game := as_game(game), db)
    if force or not path.exists():
        folder = path.parent / WORK_FOLDER / table_name(game)
        memory = estimate.require_room(game, folder, memory)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _lock(folder, lambda: report("waiting for another build of this board", 0)):
            if force or not path.exists():
                folder.mkdir(exist_ok=True)
                with start_pool(game, jobs, memory, scheduler, folder) as pool:
                    _build(job_for(game, folder), pool, path, report)
            shutil.rmtree(folder, ignore_errors=True)
    return read_stats(Table(path, game), game)


@contextmanager
def scratch_job(
    game: Game, near: Path, jobs: int | None, memory: int | None
) -> Iterator[tuple[Job, Pool]]:
    """A run that keeps nothing. It works beside the tables if it may, since they have the room."""
    parent = near if os.access(near, os.W_OK) else None
    with TemporaryDirectory(prefix=".scratch-", dir=parent) as name:
        folder = Path(name)
        with start_pool(
            game, jobs, estimate.require_room(game, folder, memory), None, folder
        ) as pool:
            yield job_for(game, folder), pool


def job_for(game: Game, folder: Path) -> Job:
    game.rule_set.require(game.rule_set.goal in BUILDABLE_GOALS, "the builder", ASSUMPTION)
    standard = standard_form(game)[0]
    return Job(standard, standard_form(standard)[1], folder, estimate.worth_compiling(game))


def solve(job: Job, pool: Pool, report: OnBuildProgress) -> tuple[list[PlyCounts], int, list[str]]:
    """Run both passes. Returns the counts, the number of entries, and the files of blocks."""
    progress = BuildProgress(job.game, report)
    found = list(passes.forward(job, pool, progress))
    scored = passes.backward(job, pool, progress, found)
    by_ply = []
    for ply, (forward, backward) in enumerate(zip(found, scored, strict=True)):
        counts = Counter(forward.counts) + Counter(backward.counts) + Counter(ply=ply)
        by_ply.append(PlyCounts(*(counts[name] for name in PlyCounts._fields)))
    entries = sum(receipt.counts["entries"] for receipt in found)
    return by_ply, entries, [file for receipt in scored for file in receipt.block_files]


def _build(job: Job, pool: Pool, path: Path, report: OnBuildProgress) -> None:
    try:
        try:
            _solve_and_store(job, pool, path, report)
        except DamagedWorkError:  # The steps that it came from have been deleted by now.
            report("starting again, since the unfinished work is damaged", 0)
            passes.delete(job, "*")
            _solve_and_store(job, pool, path, report)
    except DamagedWorkError as error:
        shutil.rmtree(job.folder, ignore_errors=True)
        raise C3Error(f"{error}, though it was just written; check that disk") from error
    except OSError as error:
        if isinstance(error, PermissionError) and error.filename2 == str(path):
            raise C3Error(
                f"{path} cannot be replaced ({error.strerror}); on Windows, close any program "
                "that has it open, and the same command goes on"
            ) from error
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise C3Error(
            f"the disk of {path.parent} is full; free some space, and the same command goes on"
        ) from error


def _solve_and_store(job: Job, pool: Pool, path: Path, report: OnBuildProgress) -> None:
    by_ply, entries, block_files = solve(job, pool, report)
    about = {
        "rules": describe_rules(job.game),
        "complete": True,
        "entries": entries,
        "by_ply": store_counts(by_ply),
    }
    blocks = (block for file in block_files for block in steps.read_blocks(job.folder, file))
    writer.write(path, job.folder / "table", table_name(job.game), about, blocks)
    report("stored", 1)


def _lock(folder: Path, on_wait: Callable[[], None]) -> FileLock:
    """The lock on a work folder, which the system releases if its holder is killed."""
    lock = FileLock(folder.with_name(folder.name + ".lock"))
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        on_wait()
    return lock


@contextmanager
def start_pool(
    game: Game, jobs: int | None, memory: int, scheduler: str | None, folder: Path
) -> Iterator[Pool]:
    standing = estimate.standing_bytes(game)
    if scheduler is None:
        threads = job_count(jobs)
        with ThreadPoolExecutor(threads) as executor:
            yield Pool(executor, threads, memory, standing)
    else:
        with cluster_pool(scheduler, memory, standing, folder) as pool:
            yield pool
