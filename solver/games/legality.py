"""Whether a game can reach a position, and if not, why. `obstacle` also runs compiled."""

from functools import lru_cache

from c3.solver.errors import IllegalPositionError
from c3.solver.games.bits import Bitboard, count, lowest
from c3.solver.games.catalogue import Goal
from c3.solver.games.game import Game
from c3.solver.games.position import Position, coordinates
from c3.solver.games.rules import (
    can_unplay,
    directions,
    floating,
    has_line,
    line_cells,
    line_starts,
    removable,
)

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
    last, mover = (first, second) if lead else (second, first)
    in_every_line = last  # If the game is won, the last token made all of its lines.
    for step in directions(game):
        starts = line_starts(game, last, step)
        while starts:
            in_every_line &= line_cells(game, lowest(starts), step)
            starts ^= lowest(starts)
    last_cells = in_every_line & removable(game, filled)
    if filled and not last_cells:
        return NO_ORDER
    if unstacks_easily(game, mover, last ^ lowest(last_cells)):
        return NO_OBSTACLE
    if dead_ends:
        dead_ends.clear()
    return NO_OBSTACLE if can_unplay(game, first, second, dead_ends) else NO_ORDER


def unstacks_easily(game: Game, last: Bitboard, mover: Bitboard) -> bool:
    """A quick try at `can_unplay`, for a game that nobody has won. It never goes back on a step."""
    while last:
        tops = last & removable(game, last | mover)
        pairs = tops & mover << 1  # Each is a whole turn, so all of them can go at once.
        if pairs:
            last, mover = last ^ pairs, mover ^ pairs >> 1
        elif tops:
            stacked = tops & last << 1  # These are the hardest to get rid of later.
            last, mover = mover, last ^ lowest(stacked if stacked else tops)
        else:
            return False
    return True


@lru_cache(maxsize=64)  # A refusal tries the same position under several settings.
def _obstacle_to(position: Position) -> int:
    return obstacle(*position, set())


def require_reachable(position: Position, tokens: tuple[str, str] | None = None) -> None:
    if found := _obstacle_to(position):
        cause = _in_words(position, found, tokens or position.game.tokens)
        raise IllegalPositionError(f"impossible in {position.game.title}: {cause}")


def _in_words(position: Position, found: int, tokens: tuple[str, str]) -> str:
    game, first, second = position
    starter, follower = tokens
    mover, last_player = (follower, starter) if position.ply & 1 else (starter, follower)
    last_has_line = has_line(game, position.sides[1])
    ended = "lost" if game.rule_set.goal is Goal.LINE_LOSES else "won"
    if found == ON_A_WALL:
        return "a token stands on a wall"
    if found == FLOATING:
        row, col = coordinates(game, floating(game, position.filled))
        return f"the token at {row},{col} (row,col) floats above an empty cell"
    if found == OUT_OF_TURN:
        return (
            f"{starter} has {count(first)} and {follower} has {count(second)} "
            f"tokens, but {starter} moves first and turns alternate"
        )
    if found == ALREADY_OVER and last_has_line:
        return "both players have a line, but the first line ends the game"
    if found == ALREADY_OVER:
        return f"{mover} had already {ended} before the last move"
    if last_has_line:
        return f"no order of moves gives it without {last_player} having already {ended}"
    return f"no order of moves gives it, since {starter} moves first and turns alternate"
