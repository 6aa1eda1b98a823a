"""The one reader of positions."""

from c3.solver.games import notation
from c3.solver.games.reading.request import Reading, Settings


def read(board: str, settings: Settings) -> Reading:
    """The position that a board spells, which a game can reach, and how it was understood."""
    game, rows, cols, connect, one_based, _ = settings
    position = notation.parse(
        board, game, rows=rows, cols=cols, connect=connect, one_based=one_based
    )
    return Reading(position, position.game.tokens, one_based)
