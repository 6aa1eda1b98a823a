"""A value in words, which always say whose win it is."""

from c3.solver.games.game import Game
from c3.solver.games.position import Value


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def describe_score(game: Game, score: int, tokens: tuple[str, str] | None = None) -> str:
    if score == 0:
        return "a draw"
    winner = (tokens or game.tokens)[score < 0]
    return f"{winner} wins" + f" by {abs(score)}" * game.rule_set.has_margin


def describe_value(game: Game, value: Value | None, tokens: tuple[str, str] | None = None) -> str:
    if value is None:
        return "not proven in time"
    words = describe_score(game, value.score, tokens)
    if value.plies == 0:
        return words.replace("wins", "has won")
    return words if game.rule_set.has_margin else f"{words} in {counted(value.plies, 'move')}"


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
