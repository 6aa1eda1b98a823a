"""A board as text."""

from c3.cli.output.terminal import in_colour
from c3.solver.games import rules
from c3.solver.games.position import Position
from c3.solver.games.reading.request import Tokens

_STYLES = ("1;33", "1;36", "2")  # The first player, the second, and walls.


def draw(position: Position, one_based: bool = False, tokens: Tokens | None = None) -> str:
    game, tokens = position.game, tokens or position.game.tokens
    styles = dict(zip((*tokens, "W"), _STYLES, strict=True)) if in_colour() else {}
    width = max(map(_width, tokens))
    by_column = game.rule_set.moves_are_columns
    gap = "" if by_column and width == 1 else " "

    def cell(mark: str) -> str:
        padding = " " * (width - _width(mark))
        if mark in styles:
            return f"{padding}\x1b[{styles[mark]}m{mark}\x1b[0m"
        return padding + (" " if mark == "." and not gap else mark)

    rows = [gap.join(map(cell, row)) for row in position.cells(tokens)]
    numbers = gap.join(f"{col + (one_based and by_column):{width}}" for col in range(game.cols))
    if by_column:
        floor = "-" * (len(numbers) + 2)
        parts = [f" {numbers}", *(f"|{row}|" for row in rows), floor, f" {numbers}"]
    else:
        parts = [f"  {numbers}", *(f"{index} {row}" for index, row in enumerate(rows))]
    if game.rule_set.has_margin:
        lines = (rules.count_lines(game, stones) for stones in position[1:])
        parts.append("Score: " + ", ".join(map("{} {}".format, tokens, lines)))
    return "\n".join(parts)


def _width(mark: str) -> int:
    """In a terminal's columns, of which an emoji takes two."""
    if mark.isascii():
        return len(mark)
    from unicodedata import east_asian_width

    return sum(1 + (east_asian_width(character) == "W") for character in mark)
