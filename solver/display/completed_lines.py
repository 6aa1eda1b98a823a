"""The lines that win or score, for a page to draw."""

from typing import TypedDict

from c3.solver.games import bits, rules
from c3.solver.games.position import Position, coordinates


class CompletedLine(TypedDict):
    side: int  # 0 for the first player.
    ends: list[tuple[int, int]]  # The row and column of each.


def completed_lines(position: Position) -> list[CompletedLine]:
    """Overlaps count, so four in a row is two lines of 3."""
    game = position.game
    reach = game.connect - 1
    return [
        {"side": side, "ends": [coordinates(game, start), coordinates(game, start << reach * step)]}
        for side, stones in enumerate((position.first, position.second))
        for step in bits.DIRECTIONS
        for start in bits.each(rules.line_starts(game, stones, step))
    ]
