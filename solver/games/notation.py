"""c3's own notation for positions and moves."""

import re

from c3.solver.errors import IllegalMoveError, NotationError, Setting, quoted
from c3.solver.games.catalogue import (
    CONNECT,
    RULE_SETS,
    TICTACTOE,
    WALLS,
    RuleSet,
    rule_set_named,
    rules_named,
)
from c3.solver.games.game import Game, Move, new_game, usual_game
from c3.solver.games.legality import require_reachable
from c3.solver.games.position import Position

MAX_POSITION_LENGTH = 1000
MAX_ITEM_LENGTH = 1 << 16  # One position or game record in a file.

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
    """Read c3's own notation, as c3 stores and sends it. What users bring goes to `reading`."""
    if len(text) > MAX_POSITION_LENGTH:
        raise NotationError(f"a position has at most {MAX_POSITION_LENGTH} characters")
    label, _, text = bare(text).rpartition(":")
    for word in filter(None, (game, label)):
        rule_set, connect = rules_named(word, connect)
        if game and rule_set is not rule_set_named(game):
            raise NotationError(f"the position is {label}, which ", Setting("game"), " contradicts")
        game = rule_set.name
    if is_move_list(text):
        name = CONNECT.name if game is None else game
        if name not in RULE_SETS or not RULE_SETS[name].moves_are_columns:
            raise NotationError(f"a list of columns is Connect; for {game}, give a grid")
        return _play_columns(text, usual_game(name, connect, rows, cols), one_based)
    position = sized_grid(text, game, rows, cols, connect)
    require_reachable(position)
    return position


def sized_grid(
    text: str, name: str | None, rows: int | None, cols: int | None, connect: int | None
) -> Position:
    position = read_grid(bare(text), name or (None if connect is None else CONNECT.name), connect)
    require_size((position.game.rows, position.game.cols), rows, cols)
    return position


def require_size(size: tuple[int, int], rows: int | None, cols: int | None) -> None:
    if rows not in (None, size[0]) or cols not in (None, size[1]):
        which = f"the grid is {size[0]}x{size[1]}, which "
        raise NotationError(which, Setting("rows"), " or ", Setting("cols"), " contradicts")


def is_move_list(text: str) -> bool:
    return _MOVE_LIST.fullmatch(bare(text)) is not None


def bare(text: str) -> str:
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
            raise IllegalMoveError(f"move {number}, column {label[:9]}: {cause}") from None
    return position


def _why_not(position: Position, column: int, one_based: bool) -> str:
    game = position.game
    if position.is_over:
        return f"the game of {game.title} was already over"
    if 0 <= column < game.cols:
        return f"the column is full on {game.rows}x{game.cols}"
    last = game.cols - 1 + one_based
    return f"{game.title} on {game.rows}x{game.cols} has columns {one_based:d} to {last}"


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
    return f"{move[0]},{move[1]}" if isinstance(move, tuple | list) else str(move + one_based)
