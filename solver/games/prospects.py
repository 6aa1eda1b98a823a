"""A judgement of open lines, without looking ahead. It runs interpreted or compiled."""

from c3.solver.games.bits import DIRECTIONS, Bitboard, count
from c3.solver.games.game import Game
from c3.solver.games.rules import line_starts


def prospects(game: Game, mover: Bitboard, other: Bitboard) -> int:
    """The mover's lead in lines, were the board filled by coin tosses, times 2 ** game.connect."""
    lead = side_prospects(game, mover, other) - side_prospects(game, other, mover)
    return -lead if game.line_loses else lead


def side_prospects(game: Game, own: Bitboard, other: Bitboard) -> int:
    """Each line that `other` has not blocked counts 1, doubled for each own stone in it."""
    total = 0
    for step in DIRECTIONS:
        unblocked = line_starts(game, game.cells & ~other, step)
        one = two = three = four = 0  # The lines with at least so many stones.
        for place in range(game.connect):
            here = own >> place * step & unblocked
            one, two, three, four = one | here, two | one & here, three | two & here, three & here
        total += count(unblocked) + count(one) + 2 * count(two) + 4 * count(three) + 8 * count(four)
    return total
