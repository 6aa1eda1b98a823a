"""A judgement of open lines, without looking ahead. It runs interpreted or compiled."""

from c3.solver.games.bits import Bitboard, count
from c3.solver.games.game import Game
from c3.solver.games.rules import directions, line_starts


def prospects(game: Game, mover: Bitboard, other: Bitboard) -> int:
    """The mover's lead in lines, were the board filled by coin tosses, times 2 ** game.connect."""
    lead = side_prospects(game, mover, other) - side_prospects(game, other, mover)
    return -lead if game.line_loses else lead


def side_prospects(game: Game, own: Bitboard, other: Bitboard) -> int:
    """Each line that `other` has not blocked counts 1, doubled for each own stone in it."""
    total = 0
    for step in directions(game):
        # The bits of each line's number of stones, all added up at once.
        ones = twos = fours = own & 0
        ahead = own
        for _ in range(game.connect):
            fours |= twos & ones & ahead
            twos ^= ones & ahead
            ones ^= ahead
            ahead >>= step
        lines = line_starts(game, game.cells & ~other, step)
        total += doubled_counts(lines & ~fours, ones, twos)
        if game.connect > 3:
            total += 16 * doubled_counts(lines & fours, ones, twos)
    return total


def doubled_counts(lines: Bitboard, ones: Bitboard, twos: Bitboard) -> int:
    """1, 2, 4 or 8 for each line, by the two low bits of its number of stones."""
    return (
        count(lines) + count(lines & ones) + 3 * (count(lines & twos) + count(lines & ones & twos))
    )


def prospects_after(game: Game, mover: Bitboard, other: Bitboard, cell: Bitboard) -> int:
    return prospects(game, mover | cell, other)
