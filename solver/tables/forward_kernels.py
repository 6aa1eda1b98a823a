"""From one ply's positions to the next ply's.

Positions are kept in groups with one footprint, each a sorted run of first-player bitboards.
Adding a token to a given cell keeps a run sorted, so a new group is a merge of its parents' runs.
Only footprints are merged by symmetry here: a symmetric footprint keeps all of its images.

The number of games that reach a position is held in limbs of LIMB_BITS bits, a row to a limb.
"""

import numpy as np

from c3.solver.games.bits import STRIDE, Bitboard, Memory, count, lowest, lowest_index, raw
from c3.solver.games.game import Game
from c3.solver.games.rules import UNSETTLED, playable, removable, settled_merit
from c3.solver.games.symmetry import (
    IDENTITY_ONLY,
    Symmetries,
    inverse,
    smallest_image,
    transform,
)
from c3.solver.tables.groups import Groups, Links
from c3.store.arrays import Array

LIMB_BITS = 31
LIMB_MASK = (1 << LIMB_BITS) - 1
END_OF_RUN = 1 << 62
MAX_LINKS = 25

# The columns of a tally, each a count for one group. Outcomes are the mover's. IMAGES is how many
# symmetric footprints the group stands for.
IMAGES, POSITIONS, CLASSES, TERMINAL, WON, DRAWN, LOST, TALLY_WIDTH = range(8)


def find_links(
    game: Game, symmetries: Symmetries, footprints: Array, onward: bool, links: Links
) -> None:
    """Fill in the footprints one move after, or one move before, each of `footprints`."""
    for group in range(len(footprints)):
        filled = int(footprints[group])
        cells = playable(game, filled) if onward else removable(game, filled)
        for link in range(count(cells)):
            cell = lowest(cells)
            cells ^= cell
            neighbour, ways = smallest_image(game, filled ^ cell, symmetries)
            links.cells[group, link] = cell
            links.footprints[group, link] = neighbour
            links.ways[group, link] = ways


def expand(
    game: Game,
    symmetries: Symmetries,
    list_all: bool,
    parents: Groups,
    links: Links,
    sources: Array,
    live: Groups,
    listed: Groups,
    tally: Array,
    paths_tally: Array,
    scratch: Array,
) -> None:
    """Make the groups of `live.footprints` from their parents, whose indices are `sources`.

    Unfinished games go into `live`. Representatives that the rules do not settle go into
    `listed`. `paths_tally` gets the paths to all positions, and to the live ones, by limb.
    """
    runs, origins, slots = raw(scratch[0]), raw(scratch[1]), raw(scratch[2])
    merged, totals = raw(scratch[3]), raw(scratch[4])
    heads = np.empty(MAX_LINKS, np.int64)
    buckets = np.empty(1 << STRIDE, np.int64)
    for group in range(len(live.footprints)):
        filled = int(live.footprints[group])

        # 1. Lay the parents' runs end to end, with the new token added.
        run_count = length = 0
        for link in range(sources.shape[1]):
            source = int(sources[group, link])
            if source >= 0:
                heads[run_count] = length
                run_count += 1
                start, size = int(parents.starts[source]), int(parents.sizes[source])
                token = int(links.cells[group, link]) if count(filled) & 1 else 0
                back = inverse(lowest_index(int(links.ways[group, link])))
                stones = raw(parents.stones)
                for index in range(size):
                    runs[length + index] = transform(game, stones[start + index], back) | token
                    origins[length + index] = start + index
                if back:
                    sort_run(game, runs, origins, length, size, merged, totals, raw(buckets))
                runs[length + size], origins[length + size] = END_OF_RUN, 0
                length += size + 1

        # 2. Merge them, which drops transpositions.
        size = merge_runs(runs, raw(heads), run_count, merged, slots)

        # 3. Count the positions, and keep those with a future.
        merits = runs
        settle(game, filled, merged, size, merits)
        count_outcomes(game, filled, merits, size, raw(tally[group]))
        own = smallest_image(game, filled, symmetries)[1]
        tally[group, IMAGES] = count(symmetries) // count(own)
        tally[group, CLASSES] = list_representatives(
            game, own, list_all, merged, merits, size, listed, group
        )
        kept = merits
        kept_count = pick_live(game, filled, merits, size, kept)
        start = append_group(live, group, kept_count)
        stones = raw(live.stones)
        for index in range(kept_count):
            stones[start + index] = merged[kept[index]]

        # 4. A position is reached by as many games as all of its parents together.
        for index in range(size):
            totals[index] = 0
        for limb in range(len(live.data)):
            if limb < len(parents.data):
                parent_paths = raw(parents.data[limb])
                for index in range(length):
                    totals[slots[index]] += parent_paths[origins[index]]
            paths = raw(live.data[limb])
            to_all = to_live = 0
            for index in range(kept_count):
                paths[start + index] = totals[kept[index]] & LIMB_MASK
                to_live += paths[start + index]
            for index in range(size):
                to_all += totals[index] & LIMB_MASK
                totals[index] >>= LIMB_BITS
            paths_tally[0, limb, group], paths_tally[1, limb, group] = to_all, to_live


def sort_run(
    game: Game,
    runs: Memory,
    origins: Memory,
    start: int,
    size: int,
    spare_runs: Memory,
    spare_origins: Memory,
    buckets: Memory,
) -> None:
    """Restore the order that a symmetry upset, by a radix sort with a column for a digit."""
    for shift in range(0, STRIDE * game.cols, STRIDE):
        for digit in range((1 << game.rows) + 1):
            buckets[digit] = 0
        for index in range(size):
            spare_runs[index], spare_origins[index] = runs[start + index], origins[start + index]
            buckets[(spare_runs[index] >> shift & 0xFF) + 1] += 1
        for digit in range(1 << game.rows):
            buckets[digit + 1] += buckets[digit]
        for index in range(size):
            digit = spare_runs[index] >> shift & 0xFF
            place = start + buckets[digit]
            buckets[digit] += 1
            runs[place], origins[place] = spare_runs[index], spare_origins[index]


def merge_runs(runs: Memory, heads: Memory, run_count: int, merged: Memory, slots: Memory) -> int:
    """Merge without duplicates, and note where each item went. An end marker goes past the end."""
    smallest = END_OF_RUN
    for run in range(run_count):
        smallest = min(smallest, runs[heads[run]])
    size = 0
    while smallest != END_OF_RUN:
        merged[size] = smallest
        following = END_OF_RUN
        for run in range(run_count):  # No branch in here: which run is next cannot be predicted.
            head = heads[run]
            slots[head] = size
            head += runs[head] == smallest
            heads[run] = head
            following = min(following, runs[head])
        smallest = following
        size += 1
    for run in range(run_count):
        slots[heads[run]] = size
    return size


def settle(game: Game, filled: Bitboard, firsts: Memory, size: int, merits: Memory) -> None:
    to_mover = filled if count(filled) & 1 else 0
    for index in range(size):
        mover = firsts[index] ^ to_mover
        merits[index] = settled_merit(game, mover, mover ^ filled)


def count_outcomes(game: Game, filled: Bitboard, merits: Memory, size: int, tally: Memory) -> None:
    won = drawn = lost = 0
    for index in range(size):
        won += (merits[index] > 0) & (merits[index] != UNSETTLED)
        drawn += merits[index] == 0
        lost += merits[index] < 0
    tally[POSITIONS] = size
    tally[TERMINAL] = size if filled == game.cells else lost
    tally[WON], tally[DRAWN], tally[LOST] = won, drawn, lost


def list_representatives(
    game: Game,
    own: Symmetries,
    list_all: bool,
    firsts: Memory,
    merits: Memory,
    size: int,
    listed: Groups,
    group: int,
) -> int:
    """Append the representatives that need scoring, and return the number of all classes."""
    stones = raw(listed.stones)
    start = end = append_group(listed, group, 0)
    classes = 0
    for index in range(size):
        first = firsts[index]
        if own == IDENTITY_ONLY or smallest_image(game, first, own)[0] == first:
            classes += 1
            stones[end] = first
            end += list_all | (merits[index] == UNSETTLED)
    listed.sizes[group] = end - start
    return classes


def pick_live(game: Game, filled: Bitboard, merits: Memory, size: int, kept: Memory) -> int:
    """The indices of the unfinished games. `kept` may be the same memory as `merits`."""
    kept_count = 0
    if filled != game.cells:
        for index in range(size):
            goes_on = merits[index] > 0
            kept[kept_count] = index
            kept_count += goes_on
    return kept_count


def append_group(groups: Groups, group: int, size: int) -> int:
    """Place a group after the one before it, and return its start."""
    start = int(groups.starts[group - 1] + groups.sizes[group - 1]) if group else 0
    groups.starts[group], groups.sizes[group] = start, size
    return start
