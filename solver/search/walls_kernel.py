"""Exact search of the walls game, over the sets of lines that `walls_lines` describes."""

from functools import partial

from c3.solver.games.bits import Bitboard, Memory, count, lowest_index, squeeze
from c3.solver.games.game import Game
from c3.solver.games.prospects import prospects_after
from c3.solver.games.rules import Merit
from c3.solver.native.compiler import helper, kernel
from c3.solver.native.intrinsics import (
    atomic_load,
    atomic_store,
    compare_and_swap,
    stack_words,
)
from c3.solver.search.calls import GOLDEN_RATIO, STOPPED
from c3.solver.search.engines import WALLS_TABLE_WORDS
from c3.solver.search.kernel_tools import (
    INDEX_BITS,
    MAX_MOVES,
    TRY_FIRST,
    exact_entry,
    must_stop,
    take_heaviest,
)
from c3.solver.search.walls_lines import (
    FRESH_PRICE,
    GRID,
    HALF_PRICE,
    LINES,
    POINT,
    RIPE_PRICE,
    SET_BITS,
    THROUGH,
    Cells,
    Lines,
    is_dominated,
    lower_bound,
    upper_bound,
)

# An entry is four words that hold the whole key. A writer makes VERSION odd while it works, and a
# reader trusts only what it read under one even version, so an entry is never seen torn.
#
# The key is `mine | ripe`, `theirs`, and the useful cells: the empty ones on a live line. Two sets
# can share a word because the cells tell them apart again: a ripe line has one useful cell, and a
# line of `mine` has two or three.
#
#     REST: 48..24 the useful cells   23..16 best cell   15..8 BIAS + upper   7..0 BIAS + lower
VERSION, MINE_OR_RIPE, THEIRS, REST, ENTRY_WORDS = range(5)
WRITING = 1  # The bit that makes a version odd.
FIELD_BITS = 8
FIELD = (1 << FIELD_BITS) - 1
UPPER_SHIFT, CELL_SHIFT, DATA_BITS = FIELD_BITS, 2 * FIELD_BITS, 3 * FIELD_BITS
assert DATA_BITS + len(THROUGH) <= SET_BITS, "the useful cells must fit above the three fields"
BIAS = 1 << (FIELD_BITS - 1)
assert POINT * len(LINES) < BIAS, "a field must hold the value of winning or losing every line"
NO_CELL = FIELD
assert len(THROUGH) <= NO_CELL, "a field must hold any cell, and NO_CELL besides"

TABLE_BITS = (WALLS_TABLE_WORDS // ENTRY_WORDS).bit_length() - 1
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
        and atomic_load(table, at + VERSION) == version & ~WRITING
    )
    return int(rest) if found else 0


@helper
def remember(table: Memory, mine_or_ripe: Lines, theirs: Lines, cells: Cells, data: int) -> None:
    at = entry_of(mine_or_ripe, theirs, cells)
    version = atomic_load(table, at + VERSION) & ~WRITING
    if compare_and_swap(table, at + VERSION, version, version + WRITING):
        atomic_store(table, at + MINE_OR_RIPE, mine_or_ripe)
        atomic_store(table, at + THEIRS, theirs)
        atomic_store(table, at + REST, cells << DATA_BITS | data)
        atomic_store(table, at + VERSION, version + 2 * WRITING)


@helper
def pack(lower: int, upper: int, best_cell: int) -> int:
    return best_cell << CELL_SHIFT | (BIAS + upper) << UPPER_SHIFT | (BIAS + lower)


@helper
def unpack(rest: int) -> tuple[int, int, int]:
    return (rest & FIELD) - BIAS, (rest >> UPPER_SHIFT & FIELD) - BIAS, rest >> CELL_SHIFT & FIELD


@kernel
def search(
    mine: Lines, theirs: Lines, ripe: Lines, cells: Cells, beta: int, table: Memory, meter: Memory
) -> int:
    """A lower bound on the value that is at least `beta`, or else an upper bound below it.

    All are in half points still to come, and `beta` has the parity of a possible value.
    """
    # 1. The lower bound.
    fresh, my_half, their_half = mine & theirs, mine & ~theirs, theirs & ~mine
    lower = lower_bound(fresh, their_half, ripe)
    if lower >= beta:
        return lower

    # 2. Weigh the cells that lie on a live line; an extra mark never hurts, so the rest can wait.
    candidates, moves = stack_words(MAX_MOVES), stack_words(MAX_MOVES)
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
        # A mark doubles the chance of a line of one's own, so its price rises by as much again.
        rise = RIPE_PRICE * on_ripe + HALF_PRICE * on_mine + FRESH_PRICE * on_fresh
        best_rise = max(best_rise, rise)
        weight = PER_RIPE * on_ripe + PER_OWN_HALF * on_mine + PER_FRESH * on_fresh
        weight += PER_OTHER_HALF * count(through & their_half)
        candidates[move_count], moves[move_count] = weight << INDEX_BITS | move_count, move
        useful |= (weight > 0) << move
        move_count += weight > 0

    # 3. The upper bound. With no cell left the two bounds meet, so one of them has returned.
    upper = upper_bound(fresh, my_half, ripe, best_rise)
    if upper < beta:
        return upper
    if must_stop(meter):
        return STOPPED

    # 4. Recall what is known.
    best_move = NO_CELL
    worth_an_entry = move_count >= LEAST_CELLS_FOR_ENTRY
    known = recall(table, mine | ripe, theirs, useful) if worth_an_entry else 0
    if known:
        lower, upper, best_move = unpack(known)
        if lower >= beta:
            return lower
        if upper < beta:
            return upper
        if best_move != NO_CELL:  # Its place among the candidates is its rank among the cells.
            candidates[count(useful & ((1 << best_move) - 1))] += TRY_FIRST << INDEX_BITS

    # 5. Search the moves until one reaches beta.
    tried, tried_count = stack_words(MAX_MOVES), 0
    best = -BIAS
    for _ in range(move_count):
        move = moves[take_heaviest(candidates, move_count)]
        through = THROUGH[move]
        if is_dominated(through, tried, tried_count, mine | theirs, ripe):
            continue
        tried[tried_count] = through
        tried_count += 1
        ripened = my_half & through
        gain = count(ripe & through | ripened)  # Half a point for each line taken or ripened.
        # The move reaches beta unless the reply is worth more than `gain - beta`, and the next
        # possible value above that is a whole point higher.
        refutation = gain - beta + POINT
        reply = search(
            theirs & ~through, mine ^ ripened, ripe & ~through | ripened,
            useful ^ 1 << move, refutation, table, meter,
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
        remember(table, mine | ripe, theirs, useful, pack(lower, upper, best_move))
    return best


@helper
def probe(
    game: Game,
    mover: Bitboard,
    other: Bitboard,
    beta: Merit,
    table: Memory,
    table_words: int,
    meter: Memory,
) -> Merit:
    """`search`, from a position and in merits."""
    mine = theirs = ripe = paid = 0
    for index in range(len(LINES)):
        line = LINES[index]
        my_marks, their_marks = count(line & mover), count(line & other)
        if line & ~game.cells or (my_marks and their_marks):
            continue
        marks = my_marks + their_marks
        if marks >= 2:  # A ripe line has paid its owner one half point, and a full line both.
            paid += (marks - 1) * (1 if my_marks else -1)
            ripe |= (marks == 2) << index
        else:
            mine |= (their_marks == 0) << index
            theirs |= (my_marks == 0) << index
    cells = squeeze(game.cells ^ (mover | other), GRID)
    to_come = search(mine, theirs, ripe, cells, POINT * beta - paid, table, meter)
    return STOPPED if to_come == STOPPED else (paid + to_come) // POINT


entry = partial(exact_entry, probe, prospects_after)
