"""The transposition table of the Connect search. Its functions serve one position, or lanes.

Most nodes are near the end of the game, and are soon of no more use; the few near the root stand
for most of the work. So the table has a tier for each, by the number of empty cells. A small tier
stays in the processor's cache, and nothing cheap ever pushes out something dear.

    marks | each seat's history | each seat's endgame tier | middle tier | opening tier
"""

from c3.solver.games.bits import BOTTOM_ROW, STRIDE, Bitboard, reverse_bytes, where
from c3.solver.games.catalogue import CONNECT
from c3.solver.games.game import Game
from c3.solver.games.rules import MAX_MERIT, Merit
from c3.solver.search.kernel_tools import GOLDEN_RATIO

Tier = tuple[int, int]  # Its first word, and the bits of a slot within it.

MARK_BITS = 12
ENDGAME_BITS, ENDGAME_EMPTIES = 16, 15
MIDDLE_BITS, MIDDLE_EMPTIES = 18, 21
SEATS = 8  # Threads beyond these share an endgame tier, which is slower but as exact.

HISTORY_WORDS = 2 * 64  # For each side, a word for each bit of a bitboard.

HISTORY_START = 1 << MARK_BITS
ENDGAME_START = HISTORY_START + SEATS * HISTORY_WORDS
MIDDLE_START = ENDGAME_START + (SEATS << ENDGAME_BITS)
OPENING_START = MIDDLE_START + (1 << MIDDLE_BITS)

# An entry is one word, so it cannot be torn. The top bits of the hash pick the slot, and the tag
# holds all the others, so two positions are never confused.
#
#     63..16 the tag   15..8 BIAS - upper   7..0 BIAS + lower
#
# An unused entry is all zeros, which reads as "no bounds".
KEY_BITS = 56
BOUND_BITS = 8
BOUND_MASK = (1 << BOUND_BITS) - 1
DATA_BITS = 2 * BOUND_BITS
BIAS = 64
TAG_SHIFT = DATA_BITS - (64 - KEY_BITS)  # So many of the hash's top bits are in the slot alone.
assert CONNECT.max_side * STRIDE <= KEY_BITS, "a key has a byte for each column"
assert CONNECT.max_side < STRIDE, "a full column needs a bit above it for its marker"
assert min(ENDGAME_BITS, MIDDLE_BITS) >= TAG_SHIFT, "the slot and the tag must hold the whole key"
assert MAX_MERIT < BIAS <= BOUND_MASK - MAX_MERIT, "a bound must fit its field"


def hash_of(game: Game, mover: Bitboard, filled: Bitboard) -> int:
    """A word that only this position and its mirror image have.

    In each column, the key is the mover's stones under a marker bit on top of the pile.
    """
    key = mover + filled + (game.cells & BOTTOM_ROW)
    mirrored = reverse_bytes(key << STRIDE * (STRIDE - game.cols))
    return where(mirrored < key, mirrored, key) * (GOLDEN_RATIO << 64 - KEY_BITS)


def top_bits(hashed: int, bits: int) -> int:
    return hashed >> (64 - bits) & ((1 << bits) - 1)


def opening_bits_in(table_words: int) -> int:
    """The opening tier is the largest power of two that the table has room for."""
    bits = 0
    while OPENING_START + (2 << bits) <= table_words:
        bits += 1
    return bits


def tier_of(empties: int, seat: int, opening_bits: int) -> Tier:
    if empties <= ENDGAME_EMPTIES:
        return ENDGAME_START + ((seat & SEATS - 1) << ENDGAME_BITS), ENDGAME_BITS
    if empties <= MIDDLE_EMPTIES:
        return MIDDLE_START, MIDDLE_BITS
    return OPENING_START, opening_bits


def slot_of(hashed: int, tier: Tier) -> int:
    start, bits = tier
    return start + top_bits(hashed, bits)


def history_of(empties: int, seat: int) -> int:
    """Where the history of the side to move starts."""
    return HISTORY_START + (seat & SEATS - 1) * HISTORY_WORDS + (empties & 1) * HISTORY_WORDS // 2


def bounds_in(entry: int, hashed: int) -> tuple[Merit, Merit]:
    """The lower and upper bound that an entry gives a position: none, if it is another's."""
    data = where((entry ^ hashed << TAG_SHIFT) >> DATA_BITS == 0, entry, 0)
    return (data & BOUND_MASK) - BIAS, BIAS - (data >> BOUND_BITS & BOUND_MASK)


def entry_for(hashed: int, lower: Merit, upper: Merit) -> int:
    return hashed << TAG_SHIFT | (BIAS - upper) << BOUND_BITS | (BIAS + lower)
