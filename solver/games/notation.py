"""Positions and moves as text."""

import re
from contextlib import suppress

from c3.solver.errors import IllegalMoveError, InputError, NotationError, Retry, Setting, quoted
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, RULE_SETS, TICTACTOE, WALLS, rule_set_named
from c3.solver.games.game import Game, Move, new_game, usual_game
from c3.solver.games.legality import require_reachable
from c3.solver.games.position import Position
from c3.solver.games.rule_set import RuleSet

MAX_POSITION_LENGTH = 1000
MAX_ITEM_LENGTH = 1 << 16  # One position or game record in a file.
assert MAX_SIDE <= 9, "a list of columns has a digit to a move"

_SEPARATORS = ",; \t"
_MOVE_LIST = re.compile(f"[0-9{_SEPARATORS}]*")
_NUMBER = "(-?[0-9]{1,9})"
_COLUMN = re.compile(_NUMBER)
_CELL = re.compile(rf"\(?\s*{_NUMBER}[\s,]+{_NUMBER}\s*\)?")


def parse(
    text: str,
    game: str | None = None,
    *,
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    one_based: bool = False,
) -> Position:
    """Read a grid, or a list of Connect columns, and check that a game can reach it."""
    if len(text) > MAX_POSITION_LENGTH:
        raise NotationError(f"a position has at most {MAX_POSITION_LENGTH} characters")
    text, game = _bare(text), game and game.lower()
    if is_move_list(text):
        name = CONNECT.name if game is None else game
        if name not in RULE_SETS or not RULE_SETS[name].moves_are_columns:
            raise NotationError(f"a list of columns is Connect; for {game}, give a grid")
        return _play_columns(text, usual_game(name, connect, rows, cols), one_based)
    position = read_grid(text, game or (None if connect is None else CONNECT.name), connect)
    size = position.game.rows, position.game.cols
    if rows not in (None, size[0]) or cols not in (None, size[1]):
        which = f"the grid is {size[0]}x{size[1]}, which "
        raise NotationError(which, Setting("rows"), " or ", Setting("cols"), " contradicts")
    require_reachable(position)
    return position


def is_move_list(text: str) -> bool:
    return _MOVE_LIST.fullmatch(_bare(text)) is not None


def _bare(text: str) -> str:
    """Without the padding, quotes and empty cells that a spreadsheet puts around a value."""
    return text.strip().strip(_SEPARATORS + "\"'")


def read_grid(text: str, name: str | None, connect: int | None = None) -> Position:
    """The position that a grid spells, reachable or not."""
    rows = [row.strip() for row in text.upper().split("/")]
    if len(rows) == 1:
        raise NotationError(
            f"{quoted(text)} is neither a grid, such as .../.#./.O., nor columns, such as 0021"
        )
    if stray := re.search("[^.WXO#]", "".join(rows)):
        raise NotationError(f"{quoted(stray[0])} cannot be in a grid: use . W X O # and /")
    if len({len(row) for row in rows}) > 1:
        lengths = ", ".join(str(len(row)) for row in rows[:9])
        raise NotationError(f"the rows of a grid must be equally long, but these have {lengths}")
    rule_set = rule_set_named(name) if name else _guess_rules(rows)
    connect = rule_set.usual_connect if connect is None else connect
    game = new_game(rule_set.name, len(rows), len(rows[0]), connect)
    cells = dict.fromkeys(".WXO#", 0)
    for row, tokens in enumerate(rows):
        for col, token in enumerate(tokens):
            cells[token] |= game.bit(row, col)
    if cells["W"]:
        game = game.with_walls(cells["W"])
    if cells["#"] and "#" not in rule_set.tokens:
        raise NotationError(f"# is a Connect token; {rule_set.name} has X and O")
    first, second = rule_set.spellings
    return Position(game, cells[first], sum(map(cells.__getitem__, second)))


def _guess_rules(rows: list[str]) -> RuleSet:
    """Only the courses' own games are guessed. Any other must be named."""
    tokens, size = set("".join(rows)), (len(rows), len(rows[0]))
    if "#" in tokens or max(size) > WALLS.max_side:
        return CONNECT
    if "W" in tokens or (size == (5, 5) and ("X" in tokens or tokens == {"."})):
        return WALLS
    return TICTACTOE if "X" in tokens else CONNECT


def _play_columns(text: str, game: Game, one_based: bool) -> Position:
    labels = re.findall("[0-9]+", text) if not text.isdigit() else list(text)
    position = Position(game)
    for number, label in enumerate(labels, 1):
        column = int(label) - one_based
        try:
            position = position.play(column)
        except IllegalMoveError:
            cause = _why_not(position, column, one_based)
            raise IllegalMoveError(f"move {number}, column {label[:9]}: ", *cause) from None
    return position


def _why_not(position: Position, column: int, one_based: bool) -> tuple[object, ...]:
    """The parts of a message."""
    game = position.game
    if position.is_over:
        over = f"the game of {game.title} was already over"
        if game.connect < 4 and 4 in game.rule_set.variants:
            return over, "; for lines of four, add ", Retry(connect=4)
        return (over,)
    if 0 <= column < game.cols:
        return (f"the column is full on {game.rows}x{game.cols}",)
    if one_based:
        columns = f", {game.title} on this board has columns 1 to {game.cols}"
        return "with ", Setting("one_based"), columns
    return (
        f"{game.title} on {game.rows}x{game.cols} has columns 0 to {game.cols - 1}; ",
        *("to count from 1, add ", Retry(one_based=True)),
        *("; for another size, ", Setting("rows"), " and ", Setting("cols")),
    )


def other_readings(text: str, position: Position, one_based: bool) -> list[Retry]:
    """The settings under which the same text is another legal position."""
    game, readings = position.game, []
    if not is_move_list(text):
        for name in RULE_SETS:
            with suppress(InputError):
                if name != game.name and parse(text, name):
                    readings.append(Retry(game=name))
    elif position.ply and not one_based:
        # On the usual board of the longest line, that line is the likelier one.
        longest = usual_game(game.name, max(game.rule_set.variants))
        connect = longest.connect if longest[:2] == game[:2] else game.connect
        with suppress(InputError):
            parse(text, game.name, rows=game.rows, cols=game.cols, connect=connect, one_based=True)
            longer = {} if connect == game.connect else {"connect": connect}
            readings.append(Retry(**longer, one_based=True))
    return readings


def parse_move(text: str, game: Game) -> Move:
    """Read a column, or a row and a column."""
    if game.rule_set.moves_are_columns:
        if match := _COLUMN.fullmatch(text.strip()):
            return int(match[1])
        raise NotationError(f"{quoted(text)} is not a column number")
    if match := _CELL.fullmatch(text.strip()):
        return int(match[1]), int(match[2])
    raise NotationError(f"{quoted(text)} is not a row and a column, such as 1,2")


def format_move(move: Move, one_based: bool = False) -> str:
    return str(move + one_based) if isinstance(move, int) else f"{move[0]},{move[1]}"
