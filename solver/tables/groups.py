"""Positions of one ply in memory, grouped by footprint."""

from typing import NamedTuple

import numpy as np

from c3.store.arrays import Array


class Groups(NamedTuple):
    """Group g has `sizes[g]` positions, from index `starts[g]` of `stones` and of `data`'s rows."""

    footprints: Array  # Ascending.
    starts: Array
    sizes: Array
    stones: Array  # The first player's; ascending within a group.
    data: Array  # Limbs of path counts on the way forward, table values on the way back.


class Links(NamedTuple):
    """A row for each footprint, a column for each neighbour one move away; zeros beyond them."""

    cells: Array  # The cell in which the two differ.
    footprints: Array  # The neighbour's representative.
    ways: Array  # The symmetries that lead to it.

    def sources(self, footprints: Array) -> Array:
        """Each neighbour's index in an ascending array, or -1."""
        at = footprints.searchsorted(self.footprints)
        present = (np.append(footprints, -1)[at] == self.footprints) & (self.cells != 0)
        return np.where(present, at, -1)


def make_groups(footprints: Array, sizes: Array, stones: Array, data: Array) -> Groups:
    return Groups(footprints, sizes.cumsum() - sizes, sizes, stones, data)


def total_sizes(sizes: Array, sources: Array) -> Array:
    """The total size of the groups in each row of indices, where -1 stands for none."""
    return np.asarray(np.append(sizes, 0)[sources].sum(axis=1))


def spans(weights: Array, limit: int) -> list[tuple[int, int]]:
    """Cut into ranges of weight at most `limit`; a heavier item gets a range of its own."""
    totals = np.append(0, weights.cumsum())
    ranges, start = [], 0
    while start < len(weights):
        end = max(start + 1, int(totals.searchsorted(totals[start] + limit, "right")) - 1)
        ranges.append((start, end))
        start = end
    return ranges
