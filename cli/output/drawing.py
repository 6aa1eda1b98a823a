"""A board as text."""

from c3.cli.output.terminal import in_colour
from c3.solver.games import rules
from c3.solver.games.position import Position

_STYLES = ("1;33", "1;36", "2")  # The first player, the second, and walls.


def draw(position: Position, one_based: bool = False) -> str:
    game, rows = position.game, str(position).split("/")
    if game.rule_set.moves_are_columns:
        numbers = " " + "".join(str(col + one_based) for col in range(game.cols))
        body = [f"|{row.replace('.', ' ')}|" for row in rows]
        parts = [numbers, *body, "-" * (game.cols + 2), numbers]
    else:
        numbers = "  " + " ".join(map(str, range(game.cols)))
        parts = [numbers, *(f"{index} {' '.join(row)}" for index, row in enumerate(rows))]
    picture = "\n".join(parts)
    if in_colour():
        for token, style in zip((*game.tokens, "W"), _STYLES, strict=True):
            picture = picture.replace(token, f"\x1b[{style}m{token}\x1b[0m")
    if game.rule_set.has_margin:
        lines = (rules.count_lines(game, stones) for stones in position[1:])
        picture += "\nScore: " + ", ".join(map("{} {}".format, game.tokens, lines))
    return picture
