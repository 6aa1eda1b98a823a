"""Exact search of the walls game.

A position is reduced to the lines that can still be completed, as sets over the 48 lines of the
5x5 board, so positions with the same future are one, even across layouts:

    fresh   three empty cells       in both `mine` and `theirs`
    half    one mark, two empty     in its owner's set only
    ripe    two like marks          in `ripe`

Whoever takes a ripe line's last cell is a point better off than otherwise, so its owner need not
be kept: the owner is paid half a point when it ripens, and the taker gets the other half. Values
here are therefore in half points still to come, and have the parity of the number of ripe lines.

The bounds are Erdős and Selfridge's. Price a line at the chance that random play completes it.
Leave out the mover's unripe lines, and let the mover always take the cell that raises the sum of
prices most: no reply can lower it by more, so the final score is at least the sum now. For the
opponent the same holds after one move, which gives the upper bound.
"""

import numpy as np

from c3.solver.games.bits import (
    DIRECTIONS,
    STRIDE,
    Bitboard,
    Memory,
    count,
    lowest_index,
    raw,
    rectangle,
    squeeze,
)
from c3.solver.games.game import Game
from c3.solver.games.rules import Merit
from c3.solver.native.compiler import fix_types, helper, kernel
from c3.solver.native.intrinsics import (
    WORD,
    WORDS,
    atomic_load,
    atomic_store,
    compare_and_swap,
    stack_words,
)
from c3.solver.search.kernel_tools import (
    GOLDEN_RATIO,
    INDEX_BITS,
    STOPPED,
    TRY_FIRST,
    must_stop,
    take_heaviest,
)
from c3.store.arrays import Array

Lines = int  # A set of indices into LINES.
Cells = int  # A set of indices into THROUGH.

GRID = rectangle(5, 5)
_CELLS = [1 << index for index in range(5 * STRIDE) if GRID >> index & 1]
_TRIPLES = [cell | cell << step | cell << 2 * step for cell in _CELLS for step in DIRECTIONS]
LINES = np.array([triple for triple in _TRIPLES if triple & GRID == triple])
THROUGH = np.array([sum(1 << i for i, line in enumerate(LINES) if line & cell) for cell in _CELLS])

# An entry is four words that hold the whole key. A writer makes VERSION odd while it works, and a
# reader trusts only what it read under one even version, so an entry is never seen torn.
#
#     REST: 48..24 the useful cells   23..16 best cell   15..8 BIAS + upper   7..0 BIAS + lower
VERSION, MINE_OR_RIPE, THEIRS, REST, ENTRY_WORDS = range(5)
DATA_BITS = 24
BIAS = 128
NO_CELL = 0xFF
TABLE_BITS = 20
LEAST_CELLS_FOR_ENTRY = 8  # A smaller tree is searched sooner than memory answers.

# Move order: what a cell does to the sum of prices, with a lean towards one's own lines.
PER_RIPE, PER_OWN_HALF, PER_OTHER_HALF, PER_FRESH = 16, 10, 8, 7


@helper
def entry_of(mine_or_ripe: Lines, theirs: Lines, cells: Cells) -> int:
    hashed = ((mine_or_ripe * GOLDEN_RATIO ^ theirs) * GOLDEN_RATIO ^ cells) * GOLDEN_RATIO
    return ENTRY_WORDS * (hashed >> (64 - TABLE_BITS) & ((1 << TABLE_BITS) - 1))


@helper
def recall(table: Memory, mine_or_ripe: Lines, theirs: Lines, cells: Cells) -> int:
    """The entry's REST, or 0."""
    at = entry_of(mine_or_ripe, theirs, cells)
    version = atomic_load(table, at + VERSION)
    rest = atomic_load(table, at + REST)
    found = (
        rest >> DATA_BITS == cells
        and atomic_load(table, at + MINE_OR_RIPE) == mine_or_ripe
        and atomic_load(table, at + THEIRS) == theirs
        and atomic_load(table, at + VERSION) == version & ~1
    )
    return int(rest) if found else 0


@helper
def remember(table: Memory, mine_or_ripe: Lines, theirs: Lines, cells: Cells, data: int) -> None:
    at = entry_of(mine_or_ripe, theirs, cells)
    version = atomic_load(table, at + VERSION) & ~1
    if compare_and_swap(table, at + VERSION, version, version + 1):
        atomic_store(table, at + MINE_OR_RIPE, mine_or_ripe)
        atomic_store(table, at + THEIRS, theirs)
        atomic_store(table, at + REST, cells << DATA_BITS | data)
        atomic_store(table, at + VERSION, version + 2)


@helper
def half_points(eighths: int, ripe_count: int) -> int:
    """Round a sum of prices down to a value that the game can have."""
    return 2 * ((eighths + 4 * ripe_count) >> 3) - ripe_count


@helper
def is_dominated(
    through: Lines, tried: Memory, tried_count: int, unripe: Lines, ripe: Lines
) -> bool:
    """Whether a cell already tried has a spare ripe line for each unripe one only this cell has."""
    dominated = False
    for index in range(tried_count):
        spare = count(tried[index] & ripe) - count(through & ripe)
        dominated |= spare >= count(through & unripe & ~tried[index])
    return dominated


@kernel
def search(
    mine: Lines, theirs: Lines, ripe: Lines, cells: Cells, beta: int, table: Memory, meter: Memory
) -> int:
    """A lower bound on the value that is at least `beta`, or else an upper bound below it."""
    # 1. The lower bound. Prices are in eighths of a point.
    fresh, my_half, their_half = mine & theirs, mine & ~theirs, theirs & ~mine
    lower = half_points(7 - 2 * count(their_half) - count(fresh), count(ripe))
    if lower >= beta:
        return lower

    # 2. Weigh the cells that lie on a live line; an extra mark never hurts, so the rest can wait.
    candidates, moves = stack_words(), stack_words()
    useful = move_count = best_rise = 0
    while cells:
        move = lowest_index(cells)
        cells &= cells - 1
        through = THROUGH[move]
        on_ripe, on_mine, on_fresh = (
            count(through & ripe),
            count(through & my_half),
            count(through & fresh),
        )
        best_rise = max(best_rise, 4 * on_ripe + 2 * on_mine + on_fresh)
        weight = PER_RIPE * on_ripe + PER_OWN_HALF * on_mine + PER_FRESH * on_fresh
        weight += PER_OTHER_HALF * count(through & their_half)
        candidates[move_count], moves[move_count] = weight << INDEX_BITS | move_count, move
        useful |= (weight > 0) << move
        move_count += weight > 0

    # 3. The upper bound. With no cell left the two bounds meet, so one of them has returned.
    upper = half_points(2 * count(my_half) + count(fresh) + best_rise, count(ripe))
    if upper < beta:
        return upper
    if must_stop(meter):
        return STOPPED

    # 4. Recall what is known.
    best_move = NO_CELL
    worth_an_entry = move_count >= LEAST_CELLS_FOR_ENTRY
    entry = recall(table, mine | ripe, theirs, useful) if worth_an_entry else 0
    if entry:
        lower, upper, best_move = (
            (entry & 0xFF) - BIAS,
            (entry >> 8 & 0xFF) - BIAS,
            entry >> 16 & 0xFF,
        )
        if lower >= beta:
            return lower
        if upper < beta:
            return upper
        if best_move != NO_CELL:
            candidates[count(useful & ((1 << best_move) - 1))] += TRY_FIRST << INDEX_BITS

    # 5. Search the moves until one reaches beta.
    tried, tried_count = stack_words(), 0
    best = -BIAS
    for _ in range(move_count):
        move = moves[take_heaviest(candidates, move_count)]
        through = THROUGH[move]
        if is_dominated(through, tried, tried_count, mine | theirs, ripe):
            continue
        tried[tried_count] = through
        tried_count += 1
        ripened = my_half & through
        gain = count(ripe & through | ripened)
        reply = search(
            theirs & ~through, mine ^ ripened, ripe & ~through | ripened,
            useful ^ 1 << move, gain - beta + 2, table, meter,
        )  # fmt: skip
        if reply == STOPPED:
            return STOPPED
        best = max(best, gain - reply)
        if best >= beta:
            lower, best_move = best, move
            break
    else:
        upper = best

    # 6. Remember.
    if worth_an_entry:
        data = best_move << 16 | (BIAS + upper) << 8 | (BIAS + lower)
        remember(table, mine | ripe, theirs, useful, data)
    return best


fix_types(search, WORD, WORD, WORD, WORD, WORD, WORDS, WORDS)


@kernel
def probe(
    game: Game, mover: Bitboard, other: Bitboard, beta: Merit, table: Array, meter: Array
) -> Merit:
    """`search`, from a position and in merits."""
    mine = theirs = ripe = paid = 0
    for index in range(len(LINES)):
        line = LINES[index]
        my_marks, their_marks = count(line & mover), count(line & other)
        if line & ~game.cells or (my_marks and their_marks):
            continue
        marks = my_marks + their_marks
        if marks >= 2:
            paid += (marks - 1) * (1 if my_marks else -1)
            ripe |= (marks == 2) << index
        else:
            mine |= (their_marks == 0) << index
            theirs |= (my_marks == 0) << index
    cells = squeeze(game.cells ^ (mover | other), GRID)
    to_come = search(mine, theirs, ripe, cells, 2 * beta - paid, raw(table), raw(meter))
    return STOPPED if to_come == STOPPED else (paid + to_come) // 2
