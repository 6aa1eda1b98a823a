"""Whether a game can reach a position, and if not, why."""

from c3.solver.errors import IllegalPositionError
from c3.solver.games import bits, rules
from c3.solver.games.position import Position, coordinates


def require_reachable(position: Position) -> None:
    if cause := _obstacle(position):
        raise IllegalPositionError(f"impossible in {position.game.title}: {cause}")


def _obstacle(position: Position) -> str | None:
    game, first, second = position
    starter, follower = game.tokens
    floating = position.filled & ~(position.filled << 1 | bits.BOTTOM_ROW)
    if game.gravity and floating:
        row, col = coordinates(game, floating)
        return f"the token at {row},{col} (row,col) floats above an empty cell"
    if bits.count(first) - bits.count(second) not in (0, 1):
        return (
            f"{starter} has {bits.count(first)} and {follower} has {bits.count(second)} tokens, "
            f"but {starter} moves first and turns alternate"
        )
    if game.counts_lines:
        return None
    mover, other = position.sides
    if rules.has_line(game, mover):
        if rules.has_line(game, other):
            return "both players have a line, but the first line ends the game"
        return f"{game.tokens[position.ply & 1]} had already won before the last move"
    if rules.can_unplay(game, first, second, set()):
        return None
    if rules.has_line(game, other):
        winner = game.tokens[~position.ply & 1]
        return f"no order of moves gives it without {winner} having already won"
    return f"no order of moves gives it, since {starter} moves first and turns alternate"
