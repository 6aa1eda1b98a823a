"""Exact search of tic-tac-toe: any empty cell can be played, and the first line wins."""

from c3.solver.games.bits import (
    STRIDE,
    Bitboard,
    Memory,
    count,
    lowest,
    lowest_index,
    raw,
    several,
    squeeze,
)
from c3.solver.games.catalogue import TICTACTOE
from c3.solver.games.game import Game
from c3.solver.games.rules import MAX_MERIT, Merit, playable, threats
from c3.solver.native.compiler import GAME, fix_types, helper, kernel
from c3.solver.native.intrinsics import (
    WORD,
    WORDS,
    atomic_load,
    atomic_store,
    prefetch,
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

# An entry is one word, so it cannot be torn. The key is scrambled reversibly; its top bits pick
# the slot and all the others are kept, so two positions are never confused.
#
#     63..20 the rest of the key   19..14 best cell   13..7 BIAS - upper   6..0 BIAS + lower
#
# An unused entry is all zeros, which reads as "no bounds".
DATA_BITS = 20
BIAS = 64
TABLE_BITS = 20
HALF_WORD = 32
assert TABLE_BITS >= DATA_BITS, "the slot and the entry must hold the whole key"
assert TICTACTOE.max_cells <= HALF_WORD, "a key holds two sets of cells"
assert MAX_MERIT < BIAS <= 0x7F - MAX_MERIT, "a bound must fit its field"

# Move order: a move that makes a threat, then one near the middle.
PER_THREAT = 64
PER_COLUMN_OFF_CENTRE = 2  # For each half column.
FORCING = 30  # The first threat is only blocked.


@helper
def hash_of(game: Game, mover: Bitboard, filled: Bitboard) -> int:
    """A word that no other position of the game has."""
    return (squeeze(mover, game.cells) << HALF_WORD | squeeze(filled, game.cells)) * GOLDEN_RATIO


@helper
def slot_of(hashed: int) -> int:
    return hashed >> (64 - TABLE_BITS) & ((1 << TABLE_BITS) - 1)


@helper
def move_weight(game: Game, mover: Bitboard, filled: Bitboard, cell: Bitboard) -> int:
    own_threats = count(threats(game, mover | cell) & ~(filled | cell))
    off_centre = abs(2 * (lowest_index(cell) // STRIDE) + 1 - game.cols)
    return (
        PER_THREAT * own_threats - PER_COLUMN_OFF_CENTRE * off_centre - FORCING * (own_threats > 0)
    )


@kernel
def search(
    game: Game,
    mover: Bitboard,
    filled: Bitboard,
    danger: Bitboard,
    beta: Merit,
    table: Memory,
    meter: Memory,
) -> Merit:
    """A lower bound on the merit that is at least `beta`, or else an upper bound below it.

    The mover cannot win at once. `danger` is the empty cells where the opponent would.
    """
    # 1. Keep the moves that do not lose at once.
    empty = game.cells ^ filled
    empties = count(empty)
    if not empties:
        return 0
    moves = playable(game, filled)
    if several(moves & danger):
        return 1 - empties
    moves = moves & danger or moves

    # 2. So nobody wins before the third ply from here.
    if empties <= 2:
        return 0
    lower, upper = 3 - empties, empties - 2
    if lower >= beta:
        return lower
    if upper < beta:
        return upper
    if must_stop(meter):
        return STOPPED

    # 3. A forced move is not worth an entry.
    other = mover ^ filled
    if not several(moves):
        own = threats(game, mover | moves) & (empty ^ moves)
        reply = search(game, other, filled | moves, own, 1 - beta, table, meter)
        return STOPPED if reply == STOPPED else -reply

    # 4. Recall what is known.
    hashed = hash_of(game, mover, filled)
    slot, tag = slot_of(hashed), hashed << TABLE_BITS
    entry = atomic_load(table, slot)
    best_cell = 0
    if (entry ^ tag) >> DATA_BITS == 0:
        lower = max(lower, (entry & 0x7F) - BIAS)
        upper = min(upper, BIAS - (entry >> 7 & 0x7F))
        best_cell = 1 << (entry >> 14 & 0x3F)
        if lower >= beta:
            return lower
        if upper < beta:
            return upper

    # 5. Weigh the moves. Two threats that cannot both be met win on the third ply.
    candidates, cells, threats_after = stack_words(), stack_words(), stack_words()
    move_count = count(moves)
    for index in range(move_count):
        cell = lowest(moves)
        moves ^= cell
        prefetch(table, slot_of(hash_of(game, other, filled | cell)))
        own = threats(game, mover | cell) & (empty ^ cell)
        if several(own):
            return empties - 2
        weight = move_weight(game, mover, filled, cell) + TRY_FIRST * (cell == best_cell)
        candidates[index] = weight << INDEX_BITS | index
        cells[index], threats_after[index] = cell, own

    # 6. Search them until one reaches beta.
    best = -BIAS
    for _ in range(move_count):
        index = take_heaviest(candidates, move_count)
        cell, own = cells[index], threats_after[index]
        reply = search(game, other, filled | cell, own, 1 - beta, table, meter)
        if reply == STOPPED:
            return STOPPED
        best = max(best, -reply)
        if best >= beta:
            lower, best_cell = best, cell
            break
    else:
        upper = best

    # 7. Remember. The last bit stands for no best cell.
    cell_index = lowest_index(best_cell | 1 << 62)
    atomic_store(table, slot, tag | cell_index << 14 | (BIAS - upper) << 7 | (BIAS + lower))
    return best


fix_types(search, GAME, WORD, WORD, WORD, WORD, WORDS, WORDS)


@kernel
def probe(
    game: Game, mover: Bitboard, other: Bitboard, beta: Merit, table: Array, meter: Array
) -> Merit:
    """`search`, from a position that the rules do not settle."""
    filled = mover | other
    danger = threats(game, other) & ~filled
    return search(game, mover, filled, danger, beta, raw(table), raw(meter))
