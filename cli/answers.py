"""Boards and their values, as text for people and as JSON."""

from typing import Any

from c3.cli.terminal import in_colour, is_terminal
from c3.solver.evaluation.evaluation import Evaluation
from c3.solver.formats.request import Reading, Tokens
from c3.solver.games import rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move
from c3.solver.games.notation import format_move
from c3.solver.games.position import Bounds, Position, Value

MENU_MAX_SIDE = 7  # As the assignment has it.
MOST_UNSPACED_COLUMNS = 5
_COLOURS = ("1;33", "1;36", "2")  # The first player, the second, and walls.
_LAST_MOVE, _WINNING_LINE = "4", "7"  # Underlined, and in reverse video.
_SOURCES = {
    "rules": "by the rules",
    "table": "from the table",
    "book": "from the book",
    "search": "by search",
}


def draw(
    position: Position,
    one_based: bool = False,
    tokens: Tokens | None = None,
    *,
    last: Bitboard = 0,
    compact: bool = False,
) -> str:
    """A terminal marks the `last` move and a winning line. `compact` is the assignment's look."""
    game, tokens = position.game, tokens or position.game.tokens
    colours = dict(zip((*tokens, "W"), _COLOURS, strict=True)) if in_colour() else {}
    marked = {_LAST_MOVE: last, _WINNING_LINE: winning_line(position)} if is_terminal() else {}
    width = max(map(_width, (*tokens, str(game.cols - 1 + one_based))))
    by_column = game.rule_set.moves_are_columns
    is_narrow = game.cols <= (MENU_MAX_SIDE if compact else MOST_UNSPACED_COLUMNS)
    gap = "" if by_column and width == 1 and is_narrow else " "

    def cell(mark: str, bit: Bitboard) -> str:
        padding = " " * (width - _width(mark))
        styles = [colours.get(mark), *(style for style, cells in marked.items() if cells & bit)]
        if codes := ";".join(filter(None, styles)):
            return f"{padding}\x1b[{codes}m{mark}\x1b[0m"
        return padding + (" " if mark == "." and not gap else mark)

    rows = [
        gap.join(cell(mark, game.bit(row, col)) for col, mark in enumerate(marks))
        for row, marks in enumerate(position.cells(tokens))
    ]
    numbers = gap.join(f"{col + one_based:{width}}" for col in range(game.cols))
    if by_column:
        floor = "-" * (len(numbers) + 2)
        parts = [f" {numbers}", *(f"|{row}|" for row in rows), floor, f" {numbers}"]
    else:
        parts = [f"  {numbers}", *(f"{index} {row}" for index, row in enumerate(rows, one_based))]
    if game.rule_set.has_margin:
        lines = (rules.count_lines(game, stones) for stones in position[1:])
        parts.append("Score: " + ", ".join(map("{} {}".format, tokens, lines)))
    return "\n".join(parts)


def winning_line(position: Position) -> Bitboard:
    """The cells of the line that ended the game, or of all that its last move made."""
    game, cells = position.game, 0
    for step in () if game.rule_set.has_margin else rules.directions(game):
        cells |= rules.line_cells(game, rules.line_starts(game, position.sides[1], step), step)
    return cells


def name_move(move: Move, one_based: bool) -> str:
    name = format_move(move, one_based)
    return f"column {name}" if isinstance(move, int) else name


def _width(mark: str) -> int:
    """In a terminal's columns, of which an emoji takes two."""
    if mark.isascii():
        return len(mark)
    from unicodedata import east_asian_width

    return sum(1 + (east_asian_width(character) == "W") for character in mark)


def game_fields(game: Game) -> dict[str, Any]:
    connect = {"connect": game.connect} if game.rule_set.has_variants else {}
    return {"game": game.name, **connect, "rows": game.rows, "cols": game.cols}


def value_fields(value: Value | None) -> dict[str, int | None]:
    return value._asdict() if value else dict.fromkeys(Value._fields)


def _bounds_field(bounds: Bounds | None) -> dict[str, list[int]]:
    return {"bounds": list(bounds)} if bounds else {}


def evaluation_fields(
    evaluation: Evaluation, brief: bool, one_based: bool, tokens: Tokens | None = None
) -> dict[str, Any]:
    position, value, best, source, moves = evaluation[:5]
    fields = {
        **game_fields(position.game),
        "position": str(position),
        "to_move": position.to_move,
        **value_fields(value),
        "best": None if best is None else format_move(best, one_based),
        "exact": value is not None,
        **_bounds_field(evaluation.bounds),
        "source": source,
        "tokens": list(tokens or position.game.tokens),
    }
    if not brief:
        fields["moves"] = [
            {
                "move": format_move(move, one_based),
                **value_fields(value),
                **_bounds_field(evaluation.move_bounds.get(move)),
            }
            for move, value in moves.items()
        ]
    return fields


def print_moves(
    evaluation: Evaluation, one_based: bool = False, tokens: Tokens | None = None
) -> None:
    for move in evaluation.moves:
        mark = "  (best)" if evaluation.is_best(move) else ""
        words = evaluation.describe(move, tokens)
        print(f"  {format_move(move, one_based)}: {words}{mark}")


def print_answer(evaluation: Evaluation, reading: Reading, line: list[str] | None = None) -> None:
    position, value, best, source = evaluation[:4]
    tokens, one_based, mover = reading.tokens, reading.one_based, reading.to_move(position)
    print(draw(position, one_based, tokens))
    verdict = evaluation.describe(tokens=tokens)
    if position.is_over:
        print(f"The game is over: {verdict}.")
    elif value is None:
        proven = verdict if verdict.startswith(tokens) else verdict.capitalize()
        print(f"{mover} to move. {proven}. c3 solve has no clock, and can settle it.")
    else:
        print(f"{mover} to move. With best play: {verdict}.")
    if best is not None:
        reason = _SOURCES[source] if value else "no other move can be better"
        print(f"Best move: {format_move(best, one_based)} ({reason})")
    if line:
        is_whole = value and len(line) == value.plies
        cut = "" if is_whole else " ... (the rest was not proven in time)"
        print(f"Line of best play: {' '.join(line)}{cut}")
    print_moves(evaluation, one_based, tokens)
