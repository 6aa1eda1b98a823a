"""What keeps a game from reaching a position, as a number. It runs interpreted or compiled."""

from c3.solver.games.bits import Bitboard, count
from c3.solver.games.game import Game
from c3.solver.games.rules import can_unplay, floating, has_line

NO_OBSTACLE, ON_A_WALL, FLOATING, OUT_OF_TURN, ALREADY_OVER, NO_ORDER = range(6)


def obstacle(game: Game, first: Bitboard, second: Bitboard, dead_ends: set[Bitboard]) -> int:
    """The first obstacle that applies. `dead_ends` is working memory."""
    filled, lead = first | second, count(first) - count(second)
    if filled & ~game.cells:
        return ON_A_WALL
    if floating(game, filled):
        return FLOATING
    if lead < 0 or lead > 1:
        return OUT_OF_TURN
    if game.counts_lines:
        return NO_OBSTACLE
    if has_line(game, second if lead else first):
        return ALREADY_OVER
    if dead_ends:
        dead_ends.clear()
    return NO_OBSTACLE if can_unplay(game, first, second, dead_ends) else NO_ORDER
