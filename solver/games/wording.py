"""A value in words, which always say whose win it is."""

from c3.solver.games.game import Game
from c3.solver.games.position import Bounds, Value


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def describe_score(game: Game, score: int, tokens: tuple[str, str] | None = None) -> str:
    if score == 0:
        return "a draw"
    winner = (tokens or game.tokens)[score < 0]
    return f"{winner} wins by {abs(score)}" if game.rule_set.has_margin else f"{winner} wins"


def describe_value(game: Game, value: Value | None, tokens: tuple[str, str] | None = None) -> str:
    if value is None:
        return "not proven in time"
    words = describe_score(game, value.score, tokens)
    if value.plies is None:
        return words
    if value.plies == 0:
        return words.replace("wins", "has won")
    return words if game.rule_set.has_margin else f"{words} in {counted(value.plies, 'move')}"


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def describe_bounds(game: Game, bounds: Bounds, tokens: tuple[str, str] | None = None) -> str:
    """For a position whose exact value was not proven in time."""
    (low, high), (first, second) = bounds, tokens or game.tokens
    if low == high == 0:
        return "a draw"
    if low > 0 or high < 0:
        winner, margin = (first, low) if low > 0 else (second, -high)
        if game.rule_set.has_margin:
            return f"{winner} wins by at least {margin}"
        return f"{winner} wins, but how soon is not proven"
    if low == 0 or high == 0:
        loser, other = (second, first) if low == 0 else (first, second)
        return f"{loser} cannot win, but whether {other} can is not proven"
    return describe_value(game, None)
