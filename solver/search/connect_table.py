"""The transposition table of the Connect search. Its functions serve one position, or lanes.

Most nodes are near the end of the game, and are soon of no more use; the few near the root stand
for most of the work. So the table has a tier for each, by the number of empty cells. A small tier
stays in the processor's cache, and nothing cheap ever pushes out something dear.

    marks | each seat's history | each seat's endgame tier | middle tier | opening tier
"""

from c3.solver.games.bits import MAX_BITS, WORD_BITS, Bitboard, low_word, top_word, where
from c3.solver.games.game import Game
from c3.solver.games.rules import MAX_MERIT, Merit
from c3.solver.games.symmetry import mirror
from c3.solver.search.calls import GOLDEN_RATIO

Tier = tuple[int, int]  # Its first entry, and the bits of a slot within it.

MARK_BITS = 12
ENDGAME_BITS, ENDGAME_EMPTIES = 16, 15
MIDDLE_BITS, MIDDLE_EMPTIES = 18, 21
LEAST_OPENING_BITS = 18
SEATS = 8  # Threads beyond these share an endgame tier, which is slower but as exact.

HISTORY_WORDS = 2 * MAX_BITS  # For each side, a word for each bit of a bitboard.

HISTORY_START = 1 << MARK_BITS
ENDGAME_START = HISTORY_START + SEATS * HISTORY_WORDS
MIDDLE_START = ENDGAME_START + (SEATS << ENDGAME_BITS)
OPENING_START = MIDDLE_START + (1 << MIDDLE_BITS)

# An entry is one word, as wide as a bitboard, so it cannot be torn. The top bits of the hash pick
# the slot, and the tag holds all the others, so two positions are never confused.
#
#     63..16, or 127..16, the tag   15..8 BIAS - upper   7..0 BIAS + lower
#
# An unused entry is all zeros, which reads as "no bounds".
BOUND_BITS = 8
BOUND_MASK = (1 << BOUND_BITS) - 1
DATA_BITS = 2 * BOUND_BITS
BIAS = 128
assert ENDGAME_BITS >= DATA_BITS, "the slot and the tag must hold the whole key"
assert MAX_MERIT < BIAS <= BOUND_MASK - MAX_MERIT, "a bound must fit its field"

MIRRORED_PLIES = 16  # Later, a search seldom meets both a position and its mirror image.


def hash_of(game: Game, mover: Bitboard, filled: Bitboard, ply: int) -> int:
    """A word that no other position has, but for an early position's mirror image.

    In each column, the key is the mover's stones under a marker bit on top of the pile.
    """
    key = mover + filled + game.bottom
    if ply <= MIRRORED_PLIES:
        mirrored = mirror(game, key)
        key = where(mirrored < key, mirrored, key)
    return key * GOLDEN_RATIO * GOLDEN_RATIO  # Twice, to stir all 128 bits of a wide word.


def top_bits(hashed: int, bits: int) -> int:
    return top_word(hashed) >> (WORD_BITS - bits) & ((1 << bits) - 1)


def table_words(game: Game, opening_bits: int) -> int:
    return (OPENING_START + (1 << opening_bits)) * (1 + game.is_wide)


def opening_bits_in(entries: int) -> int:
    """The opening tier is the largest power of two that the table has room for."""
    bits = LEAST_OPENING_BITS
    while OPENING_START + (2 << bits) <= entries:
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
    data = where((entry ^ hashed << DATA_BITS) >> DATA_BITS == 0, low_word(entry), 0)
    return (data & BOUND_MASK) - BIAS, BIAS - (data >> BOUND_BITS & BOUND_MASK)


def entry_for(hashed: int, lower: Merit, upper: Merit) -> int:
    return hashed << DATA_BITS | (BIAS - upper) << BOUND_BITS | (BIAS + lower)
