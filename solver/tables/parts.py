"""The parents of a footprint that is too large for one step, a part at a time.

A part is all the parents whose children fall in one range of bitboards. So the parts share no
child, and their children, laid end to end, are the footprint's sorted run.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from c3.solver.games.game import Game
from c3.solver.native.loader import when_worthwhile
from c3.solver.tables import forward_kernels, shards
from c3.solver.tables.forward_kernels import END_OF_RUN
from c3.solver.tables.groups import Groups, Links, make_groups
from c3.solver.tables.shards import Layer, Shard
from c3.store.arrays import Array

SAMPLES = 1 << 16  # Of the children, to find ranges that hold equally many.


class _Piece(NamedTuple):
    """A shard with parents along one link, and the span of their children."""

    link: int
    shard: Shard
    lowest: int
    highest: int


class Parents(NamedTuple):
    """Those of one footprint, whose `links` have one row."""

    game: Game
    folder: Path
    compiled: bool
    filled: int
    links: Links

    def in_parts(self, holding: Sequence[Shard], count: int) -> Iterator[Groups]:
        """At most `count` parts of about equal size, each with a group for every link."""
        pieces, sample = self._survey(Layer(holding))
        cuts = np.unique(sample[len(sample) * np.arange(1, count) // count]).tolist()
        for low, high in pairwise([0, *cuts, END_OF_RUN]):
            overlapping = [p for p in pieces if low <= p.highest and p.lowest < high]
            yield self._gather(overlapping, low, high)

    def _survey(self, layer: Layer) -> tuple[list[_Piece], Array]:
        """Read every parent once, for the pieces and a sorted sample of the children."""
        stride = int(layer.sizes.sum()) // SAMPLES | 1
        pieces, samples = [], []
        for link, source in enumerate(self.links.sources(layer.footprints)[0]):
            for shard in layer.holding(np.array([source])):
                children = self._read(link, shard)[2]
                pieces.append(_Piece(link, shard, children.min(), children.max()))
                samples.append(children[::stride].copy())
        return pieces, np.sort(np.concatenate(samples))

    def _gather(self, pieces: list[_Piece], low: int, high: int) -> Groups:
        room = sum(sum(piece.shard.sizes) for piece in pieces)  # Unwritten pages take no memory.
        limbs = max((piece.shard.data_rows for piece in pieces), default=1)
        all_stones, all_paths = np.empty(room, np.int64), np.zeros((limbs, room), np.int32)
        sizes = np.zeros_like(self.links.cells[0])
        for piece in pieces:
            stones, paths, children = self._read(piece.link, piece.shard)
            if piece.lowest < low or high <= piece.highest:
                inside = np.flatnonzero((low <= children) & (children < high))
                stones, paths = stones[inside], paths.take(inside, axis=1)
            place = slice(sizes.sum(), sizes.sum() + len(stones))
            all_stones[place], all_paths[: len(paths), place] = stones, paths
            sizes[piece.link] += len(stones)
        return make_groups(self.links.footprints[0], sizes, all_stones, all_paths)

    def _read(self, link: int, shard: Shard) -> tuple[Array, Array, Array]:
        """The stones and paths of the parents that a shard has for a link, and their children."""
        groups = shards.load(self.folder, [shard], np.int32, least_rows=1)
        group = groups.footprints.searchsorted(self.links.footprints[0, link])
        run = slice(groups.starts[group], groups.starts[group] + groups.sizes[group])
        stones = groups.stones[run]
        children = np.empty_like(stones)
        cell, ways = int(self.links.cells[0, link]), int(self.links.ways[0, link])
        follow_link = when_worthwhile(forward_kernels.follow_link, self.compiled)
        follow_link(self.game, self.filled, cell, ways, stones, children)
        return stones, groups.data[:, run], children
