"""Exact search of the games that the first line ends: Connect and tic-tac-toe."""

from c3.solver.games.bits import (
    BOTTOM_ROW,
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
from c3.solver.games.game import Game
from c3.solver.games.rules import Merit, playable, threats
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
LEAST_TABLE_BITS = DATA_BITS

# Move order, by measurement on random Connect 4 middle games.
PER_THREAT = 64
PER_COLUMN_OFF_CENTRE = 2  # For each half column.
FORCING = 30  # A threat that is blocked at once is spent.
UNDERMINING = 100  # So is one that the opponent is let up to.


@helper
def hash_of(game: Game, mover: Bitboard, filled: Bitboard) -> int:
    """A word that no other position of the game has."""
    if game.gravity:  # In each column, the mover's stones under a marker bit on top of the pile.
        return (mover + filled + BOTTOM_ROW) * GOLDEN_RATIO
    return (squeeze(mover, game.cells) << 32 | squeeze(filled, game.cells)) * GOLDEN_RATIO


@helper
def slot_of(hashed: int, table_bits: int) -> int:
    return hashed >> (64 - table_bits) & ((1 << table_bits) - 1)


@helper
def beneath(game: Game, cells: Bitboard) -> Bitboard:
    """The cells whose filling makes one of `cells` playable."""
    return cells >> 1 if game.gravity else 0


@helper
def move_weight(
    game: Game, mover: Bitboard, filled: Bitboard, cell: Bitboard, danger: Bitboard
) -> int:
    """How promising a move is, given the opponent's threats."""
    own_threats = threats(game, mover | cell) & ~(filled | cell)
    usable = own_threats & ~(danger << 1) if game.gravity else own_threats
    off_centre = abs(2 * (lowest_index(cell) // STRIDE) + 1 - game.cols)
    return (
        PER_THREAT * count(usable)
        - PER_COLUMN_OFF_CENTRE * off_centre
        - FORCING * (own_threats & playable(game, filled | cell) != 0)
        - UNDERMINING * (beneath(game, threats(game, mover)) & cell != 0)
    )


@kernel
def search(
    game: Game,
    mover: Bitboard,
    filled: Bitboard,
    danger: Bitboard,
    beta: Merit,
    table: Memory,
    table_bits: int,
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
    moves = (moves & danger or moves) & ~beneath(game, danger)
    if not moves:
        return 1 - empties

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
        reply = search(game, other, filled | moves, own, 1 - beta, table, table_bits, meter)
        return STOPPED if reply == STOPPED else -reply

    # 4. Recall what is known.
    hashed = hash_of(game, mover, filled)
    slot, tag = slot_of(hashed, table_bits), hashed << table_bits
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
        prefetch(table, slot_of(hash_of(game, other, filled | cell), table_bits))
        own = threats(game, mover | cell) & (empty ^ cell)
        urgent = own & playable(game, filled | cell)
        if several(urgent) or urgent & beneath(game, own):
            return empties - 2
        weight = move_weight(game, mover, filled, cell, danger) + TRY_FIRST * (cell == best_cell)
        candidates[index] = weight << INDEX_BITS | index
        cells[index], threats_after[index] = cell, own

    # 6. Search them until one reaches beta.
    best = -BIAS
    for _ in range(move_count):
        index = take_heaviest(candidates, move_count)
        cell, own = cells[index], threats_after[index]
        reply = search(game, other, filled | cell, own, 1 - beta, table, table_bits, meter)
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


fix_types(search, GAME, WORD, WORD, WORD, WORD, WORDS, WORD, WORDS)


@kernel
def probe(
    game: Game, mover: Bitboard, other: Bitboard, beta: Merit, table: Array, meter: Array
) -> Merit:
    """`search`, from a position that the rules do not settle."""
    filled = mover | other
    danger = threats(game, other) & ~filled
    return search(
        game, mover, filled, danger, beta, raw(table), lowest_index(len(table)), raw(meter)
    )
