"""Whether a game can reach a position, and if not, why."""

from c3.solver.errors import IllegalPositionError
from c3.solver.games import bits, reachability, rules
from c3.solver.games.position import Position, coordinates
from c3.solver.games.rule_set import Goal


def require_reachable(position: Position, tokens: tuple[str, str] | None = None) -> None:
    if obstacle := reachability.obstacle(*position, set()):
        cause = _in_words(position, obstacle, tokens or position.game.tokens)
        raise IllegalPositionError(f"impossible in {position.game.title}: {cause}")


def _in_words(position: Position, obstacle: int, tokens: tuple[str, str]) -> str:
    game, first, second = position
    starter, follower = tokens
    mover, last_player = (follower, starter) if position.ply & 1 else (starter, follower)
    last_has_line = rules.has_line(game, position.sides[1])
    ended = "lost" if game.rule_set.goal is Goal.LINE_LOSES else "won"
    match obstacle:
        case reachability.ON_A_WALL:
            return "a token stands on a wall"
        case reachability.FLOATING:
            row, col = coordinates(game, rules.floating(game, position.filled))
            return f"the token at {row},{col} (row,col) floats above an empty cell"
        case reachability.OUT_OF_TURN:
            return (
                f"{starter} has {bits.count(first)} and {follower} has {bits.count(second)} "
                f"tokens, but {starter} moves first and turns alternate"
            )
        case reachability.ALREADY_OVER if last_has_line:
            return "both players have a line, but the first line ends the game"
        case reachability.ALREADY_OVER:
            return f"{mover} had already {ended} before the last move"
        case reachability.NO_ORDER if last_has_line:
            return f"no order of moves gives it without {last_player} having already {ended}"
    return f"no order of moves gives it, since {starter} moves first and turns alternate"
