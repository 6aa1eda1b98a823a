"""The two passes over a game: forward to find every position, then backward to score them."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from c3.solver.tables import steps
from c3.solver.tables.estimate import BuildProgress
from c3.solver.tables.groups import spans, total_sizes
from c3.solver.tables.pool import Pool, Task
from c3.solver.tables.shards import Layer
from c3.solver.tables.steps import Job, Receipt, once
from c3.store.arrays import Array
from c3.store.format import BLOCK_ENTRIES

# Blocks are cut within bundles, which depend on the game alone: how the work is shared out
# leaves no trace in the table.
BUNDLE_ENTRIES = 8 * BLOCK_ENTRIES


class Plan(NamedTuple):
    """The scoring of one ply."""

    own: Layer
    sources: Array  # For each group, those of the next ply that its moves lead to.
    bundles: list[Array]  # Of groups.
    weights: Array  # Of bundles.


def forward(job: Job, pool: Pool, progress: BuildProgress) -> Iterator[Receipt]:
    """Each ply's receipt in turn, from the empty board to the last finished game."""
    receipt = once(job.folder / "forward-0", steps.seed, job)
    for ply in count(1):
        progress.found(receipt.counts)
        yield receipt
        if not receipt.carried:
            return
        tasks = _expansions(job, pool, ply, Layer(receipt.carried))
        receipt = once(job.folder / f"forward-{ply}", _run, pool, tasks, progress.within_ply)
        delete(job, f"live-{ply - 1}-*")


def backward(job: Job, pool: Pool, progress: BuildProgress, found: list[Receipt]) -> list[Receipt]:
    """The receipts of scoring what `forward` found, by ply."""
    plans = _plan_scoring(job, found)
    pool.require_room(max(int(plan.weights.max(initial=0)) for plan in plans))
    scored = [Receipt([], [], [], {})]
    for ply in reversed(range(len(found))):
        tasks = _scorings(job, pool, ply, plans[ply], Layer(scored[0].carried))
        progress.scoring(ply)
        scored.insert(
            0, once(job.folder / f"backward-{ply}", _run, pool, tasks, progress.within_ply)
        )
        delete(job, f"scored-{ply + 1}-*")
        delete(job, f"listed-{ply}-*")
    return scored[:-1]


def _expansions(job: Job, pool: Pool, ply: int, parents: Layer) -> Iterator[Task]:
    onward = steps.links_of(job, parents.footprints, onward=True)
    footprints = np.unique(onward.footprints[onward.cells != 0])
    sources = steps.links_of(job, footprints, onward=False).sources(parents.footprints)
    weights = total_sizes(parents.sizes, sources)
    for low, high in spans(weights, pool.step_size(int(weights.sum()))):
        name, weight = f"{ply}-{low}-{high}", int(weights[low:high].sum())
        inputs = job, name, footprints[low:high], parents.holding(sources[low:high])
        receipt_path = job.folder / f"expanded-{name}"
        room = pool.room_for(weight)
        if weight <= room:
            yield Task(weight, once, (receipt_path, steps.expand, *inputs))
        else:  # Parts come out uneven, so each aims at half of the room.
            parts = math.ceil(2 * weight / room)
            yield Task(room, once, (receipt_path, steps.expand_in_parts, *inputs, parts))


def _plan_scoring(job: Job, found: list[Receipt]) -> list[Plan]:
    """By ply. Scoring keeps the groups that were listed, so all of its steps are known ahead."""
    layers = [Layer(receipt.listed) for receipt in found] + [Layer([])]
    plans = []
    for own, children in pairwise(layers):
        sources = steps.links_of(job, own.footprints, onward=True).sources(children.footprints)
        group_weights = own.sizes + total_sizes(children.sizes, sources)
        bundles = [np.arange(*span) for span in spans(own.sizes, BUNDLE_ENTRIES)]
        weights = np.array([group_weights[bundle].sum() for bundle in bundles], np.int64)
        plans.append(Plan(own, sources.astype(np.int32), bundles, weights))
    return plans


def _scorings(job: Job, pool: Pool, ply: int, plan: Plan, children: Layer) -> Iterator[Task]:
    own, sources, bundles, weights = plan
    for low, high in spans(weights, pool.step_size(int(weights.sum()))):
        name = f"{ply}-{low}-{high}"
        groups = np.concatenate(bundles[low:high])
        footprints = [own.footprints[bundle] for bundle in bundles[low:high]]
        inputs = own.holding(groups), children.holding(sources[groups])
        work = steps.score, job, name, footprints, *inputs
        yield Task(int(weights[low:high].sum()), once, (job.folder / f"packed-{name}", *work))


def _run(pool: Pool, tasks: Iterable[Task], report: Callable[[float], None]) -> Receipt:
    return steps.join(pool.run(list(tasks), report))


def delete(job: Job, pattern: str) -> None:
    for path in job.folder.glob(pattern):
        path.unlink(missing_ok=True)
