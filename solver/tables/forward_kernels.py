"""From one ply's positions to the next ply's.

Positions are kept in groups with one footprint, each a sorted run of first-player bitboards.
Adding a token to a given cell keeps a run sorted, so a new group is a merge of its parents' runs.
Only footprints are merged by symmetry here: a symmetric footprint keeps all of its images.

The number of games that reach a position is held in limbs of LIMB_BITS bits, a row to a limb.
"""

import numpy as np

from c3.solver.games.bits import BYTE, Bitboard, Memory, count, lowest, lowest_index, raw
from c3.solver.games.game import Game, with_constants
from c3.solver.games.rules import UNSETTLED, ended_merit, playable, removable, settled_merit
from c3.solver.games.symmetry import (
    IDENTITY_ONLY,
    Symmetries,
    Symmetry,
    inverse,
    smallest_image,
    transform,
)
from c3.solver.tables.groups import Groups, Links
from c3.store.arrays import Array

LIMB_BITS = 31
LIMB_MASK = (1 << LIMB_BITS) - 1
END_OF_RUN = 1 << 62  # Greater than any bitboard of a table, and still positive.
MAX_LINKS = 25  # The parents of one footprint.
assert LIMB_BITS < 32, "a limb is stored in a signed 32-bit word"
assert MAX_LINKS <= LIMB_MASK, "a ply adds one limb, which must hold the carry from all parents"

# The columns of a tally, each a count for one group. Outcomes are the mover's. IMAGES is how many
# symmetric footprints the group stands for.
IMAGES, POSITIONS, CLASSES, TERMINAL, WON, DRAWN, LOST, TALLY_WIDTH = range(8)


def find_links(
    game: Game, symmetries: Symmetries, footprints: Array, onward: bool, links: Links
) -> None:
    """Fill in the footprints one move after, or one move before, each of `footprints`."""
    game = with_constants(game, BYTE, game.connect)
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


def turn_and_token(filled: Bitboard, cell: Bitboard, ways: Symmetries) -> tuple[Symmetry, Bitboard]:
    """What makes a parent, which is kept as its representative, a child with this footprint.

    Only the first player's stones are held, so a token of the second shows in the footprint alone.
    """
    return inverse(lowest_index(ways)), cell if count(filled) & 1 else 0


def follow_link(
    game: Game, filled: Bitboard, cell: Bitboard, ways: Symmetries, parents: Array, children: Array
) -> None:
    back, token = turn_and_token(filled, cell, ways)
    for index in range(len(parents)):
        children[index] = transform(game, int(parents[index]), back) | token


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

    Say a footprint has two parents, whose positions become a, c and a, b with the new token:

        1. runs     a  c  END  a  b  END     `origins`: where in `parents` each came from
        2. merged   a  b  c                  `slots`: where each went, here 0 2 3 0 1 3
        3. kept     0  2                     if b is a finished game
        4. totals   the paths to a, b and c: each origin's paths, added at its slot

    The rows of `scratch` are lent out again once their step is done.
    """
    game = with_constants(game, BYTE, game.connect)
    runs, origins, slots = raw(scratch[0]), raw(scratch[1]), raw(scratch[2])
    merged, totals = raw(scratch[3]), raw(scratch[4])
    heads = np.empty(MAX_LINKS, np.int64)  # Where each run starts.
    buckets = np.empty(1 << BYTE, np.int64)
    for group in range(len(live.footprints)):
        filled = int(live.footprints[group])

        # 1. Lay the parents' runs end to end, with the new token added. Turning a parent to fit
        # this footprint upsets its order.
        run_count = length = 0
        for link in range(sources.shape[1]):
            source = int(sources[group, link])
            if source >= 0:
                heads[run_count] = length
                run_count += 1
                start, size = int(parents.starts[source]), int(parents.sizes[source])
                cell, ways = int(links.cells[group, link]), int(links.ways[group, link])
                back, token = turn_and_token(filled, cell, ways)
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

        # 3. Judge and count the positions, and keep those with a future. `own` is the symmetries
        # that map the footprint onto itself: only under those can two of its positions be alike.
        merits = runs
        settle(game, filled, merged, size, merits)
        count_outcomes(merits, size, raw(tally[group]))
        own = smallest_image(game, filled, symmetries)[1]
        tally[group, IMAGES] = count(symmetries) // count(own)
        tally[group, CLASSES] = list_representatives(
            game, own, list_all, merged, merits, size, listed, group
        )
        kept = merits
        kept_count = pick_live(game, filled, merits, size, kept)
        tally[group, TERMINAL] = size - kept_count
        start = append_group(live, group, kept_count)
        stones = raw(live.stones)
        for index in range(kept_count):
            stones[start + index] = merged[kept[index]]

        # 4. A position is reached by as many games as all of its parents together. This is long
        # addition, a limb at a time: what `totals` holds above a limb is the carry into the next.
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
    for shift in range(0, BYTE * game.cols, BYTE):
        # Count each digit, add the counts up into starting places, and deal the items out.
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
    """Merge without duplicates, and note where each item went. An end marker goes past the end.

    Each round takes the smallest head, and moves on every run that starts with it. The other
    heads get a slot too, which a later round overwrites.
    """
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
    """Ask the rules about each position. The usual lines get loops that are compiled for them."""
    if game.connect == 3:
        settle_each(with_constants(game, BYTE, 3), filled, firsts, size, merits)
    elif game.connect == 4:
        settle_each(with_constants(game, BYTE, 4), filled, firsts, size, merits)
    else:
        settle_each(game, filled, firsts, size, merits)


def settle_each(game: Game, filled: Bitboard, firsts: Memory, size: int, merits: Memory) -> None:
    # `first ^ filled` is the second player's stones, so this picks the mover's without a branch.
    to_mover = filled if count(filled) & 1 else 0
    for index in range(size):
        mover = firsts[index] ^ to_mover
        merits[index] = settled_merit(game, mover, mover ^ filled)


def count_outcomes(merits: Memory, size: int, tally: Memory) -> None:
    """Tally what the rules settle. The backward pass adds the rest."""
    won = drawn = lost = 0
    for index in range(size):
        won += (merits[index] > 0) & (merits[index] != UNSETTLED)
        drawn += merits[index] == 0
        lost += merits[index] < 0
    tally[POSITIONS] = size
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
            stones[end] = first  # Always written, and kept only if `end` moves on: no branch.
            end += list_all | (merits[index] == UNSETTLED)
    listed.sizes[group] = end - start
    return classes


def pick_live(game: Game, filled: Bitboard, merits: Memory, size: int, kept: Memory) -> int:
    """The indices of the unfinished games. `kept` may be the same memory as `merits`."""
    kept_count, ended = 0, ended_merit(game, count(game.cells ^ filled))
    if filled != game.cells:
        for index in range(size):
            goes_on = merits[index] != ended
            kept[kept_count] = index
            kept_count += goes_on
    return kept_count


def append_group(groups: Groups, group: int, size: int) -> int:
    """Place a group after the one before it, and return its start."""
    start = int(groups.starts[group - 1] + groups.sizes[group - 1]) if group else 0
    groups.starts[group], groups.sizes[group] = start, size
    return start
