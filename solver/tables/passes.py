"""The two passes over a game: forward to find every position, then backward to score them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import numpy as np

from c3.solver.tables import steps
from c3.solver.tables.crew import Crew, Task
from c3.solver.tables.groups import spans, total_sizes
from c3.solver.tables.progress import Progress
from c3.solver.tables.shards import Layer
from c3.solver.tables.steps import Job, Receipt, once
from c3.store.format import BLOCK_ENTRIES

# Blocks are cut within bundles, which depend on the game alone: how the work is shared out
# leaves no trace in the table.
BUNDLE_ENTRIES = 8 * BLOCK_ENTRIES


def forward(job: Job, crew: Crew, progress: Progress) -> Iterator[Receipt]:
    """Each ply's receipt in turn, from the empty board to the last finished game."""
    receipt = once(job.folder / "forward-0", steps.seed, job)
    for ply in count(1):
        progress.found(receipt.counts)
        yield receipt
        if not receipt.carried:
            return
        tasks = _expansions(job, crew, ply, Layer(receipt.carried))
        receipt = once(job.folder / f"forward-{ply}", _run, crew, tasks, progress.within_ply)
        delete(job, f"live-{ply - 1}-*")


def backward(job: Job, crew: Crew, progress: Progress, found: list[Receipt]) -> list[Receipt]:
    """The receipts of scoring what `forward` found, by ply."""
    scored = [Receipt([], [], [], {})]
    for ply in reversed(range(len(found))):
        tasks = _scorings(job, crew, ply, Layer(found[ply].listed), Layer(scored[0].carried))
        progress.scoring(ply)
        scored.insert(
            0, once(job.folder / f"backward-{ply}", _run, crew, tasks, progress.within_ply)
        )
        delete(job, f"scored-{ply + 1}-*")
        delete(job, f"listed-{ply}-*")
    return scored[:-1]


def _expansions(job: Job, crew: Crew, ply: int, parents: Layer) -> Iterator[Task]:
    onward = steps.links_of(job, parents.footprints, onward=True)
    footprints = np.unique(onward.footprints[onward.cells != 0])
    sources = steps.links_of(job, footprints, onward=False).sources(parents.footprints)
    weights = total_sizes(parents.sizes, sources)
    for low, high in spans(weights, crew.step_size(int(weights.sum()))):
        name = f"{ply}-{low}-{high}"
        work = steps.expand, job, name, footprints[low:high], parents.holding(sources[low:high])
        yield Task(int(weights[low:high].sum()), once, (job.folder / f"expanded-{name}", *work))


def _scorings(job: Job, crew: Crew, ply: int, own: Layer, children: Layer) -> Iterator[Task]:
    sources = steps.links_of(job, own.footprints, onward=True).sources(children.footprints)
    group_weights = own.sizes + total_sizes(children.sizes, sources)
    bundles = [np.arange(*span) for span in spans(own.sizes, BUNDLE_ENTRIES)]
    weights = np.array([group_weights[bundle].sum() for bundle in bundles], np.int64)
    for low, high in spans(weights, crew.step_size(int(weights.sum()))):
        name = f"{ply}-{low}-{high}"
        groups = np.concatenate(bundles[low:high])
        footprints = [own.footprints[bundle] for bundle in bundles[low:high]]
        inputs = own.holding(groups), children.holding(sources[groups])
        work = steps.score, job, name, footprints, *inputs
        yield Task(int(weights[low:high].sum()), once, (job.folder / f"packed-{name}", *work))


def _run(crew: Crew, tasks: Iterable[Task], report: Callable[[float], None]) -> Receipt:
    """Run one ply's steps, and join their receipts."""
    whole = Receipt([], [], [], Counter())
    for receipt in crew.run(list(tasks), report):
        whole.carried.extend(receipt.carried)
        whole.listed.extend(receipt.listed)
        whole.block_files.extend(receipt.block_files)
        whole.counts.update(receipt.counts)  # A Counter adds.
    return whole


def delete(job: Job, pattern: str) -> None:
    for path in job.folder.glob(pattern):
        path.unlink(missing_ok=True)
