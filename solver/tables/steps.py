"""The units of a build's work. Each reads shards, writes shards, and may run on any machine."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from c3.solver.games import bits, rules
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.symmetry import Symmetries
from c3.solver.native.loader import when_worthwhile
from c3.solver.system.files import whole_file
from c3.solver.tables import backward_kernels, forward_kernels, keys, shards
from c3.solver.tables.forward_kernels import CLASSES, DRAWN, LIMB_BITS, LOST, TALLY_WIDTH, WON
from c3.solver.tables.groups import Groups, Links, make_groups, total_sizes
from c3.solver.tables.parts import Parents
from c3.solver.tables.shards import DamagedWorkError, Shard
from c3.solver.tables.table import Table
from c3.store import arrays
from c3.store.arrays import Array
from c3.store.format import Block, StoreError, seal, unseal

SCRATCH_ROWS = 5


class Job(NamedTuple):
    """What all the steps of one run share."""

    game: Game
    symmetries: Symmetries
    folder: Path
    compiled: bool
    list_all: bool = False  # List finished games and wins in one too, for an export.
    audited: Path | None = None  # Compare with this table, instead of packing blocks.


class Receipt(NamedTuple):
    """What a step, or a whole ply, made and counted."""

    carried: list[Shard]  # For the next ply of the same pass: live positions, or scored ones.
    listed: list[Shard]  # For the backward pass.
    block_files: list[str]
    counts: dict[str, int]


def join(receipts: Iterable[Receipt]) -> Receipt:
    whole = Receipt([], [], [], Counter())
    for receipt in receipts:
        whole.carried.extend(receipt.carried)
        whole.listed.extend(receipt.listed)
        whole.block_files.extend(receipt.block_files)
        whole.counts.update(receipt.counts)  # A Counter adds.
    return whole


def once(path: Path, work: Callable[..., Receipt], *arguments: Any) -> Receipt:
    """Do some work unless a sound receipt is at `path`. This is all that resuming needs."""
    with suppress(FileNotFoundError, StoreError):
        carried, listed, *rest = json.loads(unseal(path.read_bytes(), path.name.encode()))
        return Receipt([Shard(*s) for s in carried], [Shard(*s) for s in listed], *rest)
    receipt = work(*arguments)
    with whole_file(path) as file:
        file.write(seal(json.dumps(receipt), path.name.encode()))  # Counts outgrow MessagePack.
    return receipt


def links_of(job: Job, footprints: Array, onward: bool) -> Links:
    game = job.game
    shape = len(footprints), bits.count(rules.playable(game, 0))  # No board has more moves.
    links = Links(*(np.zeros(shape, np.int64) for _ in Links._fields))
    find_links = when_worthwhile(forward_kernels.find_links, job.compiled)
    find_links(game, job.symmetries, footprints, onward, links)
    return links


def seed(job: Job, paths: int = 1) -> Receipt:
    """Ply 0: the empty board, reached by `paths` games."""
    limbs = [
        [paths >> shift & forward_kernels.LIMB_MASK]
        for shift in range(0, paths.bit_length(), LIMB_BITS)
    ]
    zero = np.zeros(1, np.int64)
    start = make_groups(zero, zero + 1, zero, np.array(limbs, np.int32))
    counts = {"positions": 1, "classes": 1, "tree_nodes": paths, "entries": 1}
    live = shards.save(job.folder / "live-0-start", start)
    listed = shards.save(job.folder / "listed-0-start", start._replace(data=start.data[:0]))
    return Receipt(live, listed, [], counts)


def expand(job: Job, name: str, footprints: Array, parent_shards: list[Shard]) -> Receipt:
    """Find and count the positions with these footprints."""
    parents = shards.load(job.folder, parent_shards, np.int32, least_rows=1)
    links = links_of(job, footprints, onward=False)
    return _expand(job, name, footprints, parents, links, links.sources(parents.footprints))


def expand_in_parts(
    job: Job, name: str, footprints: Array, parent_shards: list[Shard], count: int
) -> Receipt:
    """`expand` for one footprint, in the memory that one part of it takes."""
    links = links_of(job, footprints, onward=False)
    parents = Parents(job.game, job.folder, job.compiled, int(footprints.item()), links)
    receipts: list[Receipt] = []
    for part in parents.in_parts(parent_shards, count):
        sources = np.where(part.sizes > 0, np.arange(len(part.sizes)), -1)[None]
        receipts.append(_expand(job, f"{name}-{len(receipts)}", footprints, part, links, sources))
        del part  # Or it would be held while the next is read.
    return join(receipts)


def _expand(
    job: Job, name: str, footprints: Array, parents: Groups, links: Links, sources: Array
) -> Receipt:
    moves = total_sizes(parents.sizes, sources)
    limbs = len(parents.data) + 1
    most_paths = int(moves.sum()) * bits.count(job.symmetries) << LIMB_BITS
    assert most_paths <= 1 << 63, "a step's paths are totalled in a signed word for each limb"

    def room(data_rows: int) -> Groups:  # Pages that are never written take no memory.
        stones = np.empty(moves.sum() + 1, np.int64)
        data = np.empty((data_rows, len(stones)), np.int32)
        return make_groups(footprints, np.zeros_like(footprints), stones, data)

    live, listed = room(limbs), room(0)
    tally = np.zeros((len(footprints), TALLY_WIDTH), np.int64)
    paths_tally = np.zeros((2, limbs, len(footprints)), np.int64)
    scratch = np.empty((SCRATCH_ROWS, moves.max() + forward_kernels.MAX_LINKS), np.int64)
    when_worthwhile(forward_kernels.expand, job.compiled)(
        job.game, job.symmetries, job.list_all, parents, links, sources,
        live, listed, tally, paths_tally, scratch,
    )  # fmt: skip
    del scratch

    images = tally[:, forward_kernels.IMAGES]
    nodes, live_nodes = (
        sum(int(total) << LIMB_BITS * limb for limb, total in enumerate(by_limb @ images))
        for by_limb in paths_tally
    )
    counts = _outcomes(footprints, images @ tally) | {
        "positions": int(images @ tally[:, forward_kernels.POSITIONS]),
        "classes": int(tally[:, CLASSES].sum()),
        "terminal": int(images @ tally[:, forward_kernels.TERMINAL]),
        "tree_nodes": nodes,
        "games": nodes - live_nodes,
        "entries": int(listed.sizes.sum()),
    }
    carried = shards.save(job.folder / f"live-{name}", live)
    return Receipt(carried, shards.save(job.folder / f"listed-{name}", listed), [], counts)


def score(
    job: Job, name: str, bundles: list[Array], own_shards: list[Shard], child_shards: list[Shard]
) -> Receipt:
    """Score the listed positions of some footprints, and pack each bundle of them into blocks."""
    footprints = np.concatenate(bundles)
    listed = _only(shards.load(job.folder, own_shards, np.int8, keys.VALUE_BYTES), footprints)
    children = shards.load(job.folder, child_shards, np.int8, keys.VALUE_BYTES)
    links = links_of(job, footprints, onward=True)
    groups, members = table_keys = np.empty((2, len(listed.stones)), np.int64)
    tally = np.zeros((len(footprints), TALLY_WIDTH), np.int64)
    when_worthwhile(backward_kernels.score, job.compiled)(
        job.game, job.symmetries, listed, links, links.sources(children.footprints),
        children, table_keys, tally,
    )  # fmt: skip
    del children

    block_files = []
    if job.audited:
        _audit(Table(job.audited, job.game), listed, groups, members)
    else:
        block_files.append(f"blocks-{name}")
        cuts = listed.starts[footprints.searchsorted([bundle[0] for bundle in bundles[1:]])]
        parts = (np.split(column, cuts, axis=-1) for column in (groups, members, listed.data))
        blocks = [block for part in zip(*parts, strict=True) for block in arrays.encode(*part)]
        with whole_file(job.folder / block_files[0]) as file:
            file.write(seal(blocks, block_files[0].encode()))
    scored = shards.save(job.folder / f"scored-{name}", listed._replace(data=listed.data[:1]))
    return Receipt(scored, [], block_files, _outcomes(footprints, tally.sum(axis=0)))


def read_blocks(folder: Path, file: str) -> list[Block]:
    try:
        return [Block(*block) for block in unseal((folder / file).read_bytes(), file.encode())]
    except (FileNotFoundError, StoreError) as error:
        raise DamagedWorkError(f"{folder / file} cannot be read back") from error


def _only(groups: Groups, footprints: Array) -> Groups:
    """Narrow to a range of the groups."""
    low = groups.footprints.searchsorted(footprints[0])
    sizes = groups.sizes[low : low + len(footprints)]
    inside = slice(groups.starts[low], groups.starts[low] + sizes.sum())
    return make_groups(footprints, sizes, groups.stones[inside], groups.data[:, inside].copy())


def _outcomes(footprints: Array, totals: Array) -> dict[str, int]:
    mover, other = (
        ("second", "first") if bits.count(int(footprints[0])) & 1 else ("first", "second")
    )
    return {mover: int(totals[WON]), "draw": int(totals[DRAWN]), other: int(totals[LOST])}


def _audit(table: Table, scored: Groups, groups: Array, members: Array) -> None:
    stored = np.empty_like(scored.data)
    with table.reading() as reader:
        found = arrays.get_sorted(reader, groups, members, stored)
    for faults, fault in (
        (~found, "lacks"),
        (stored[0] != scored.data[0], "has the wrong value for"),
        (stored[1] != scored.data[1], "has the wrong best move for"),
    ):
        if faults.any():
            at = faults.argmax()
            filled = int(scored.footprints[scored.starts.searchsorted(at, "right") - 1])
            first = int(scored.stones[at])
            raise table.error(f"{fault} {Position(table.game, first, filled ^ first)}")
