"""Positions and moves as text."""

import re
from contextlib import suppress

from c3.solver.errors import IllegalMoveError, InputError, NotationError, quoted
from c3.solver.games.catalogue import RULE_SETS, WALLS
from c3.solver.games.game import Game, Move, new_game
from c3.solver.games.legality import require_reachable
from c3.solver.games.position import Position

MAX_POSITION_LENGTH = 1000
MAX_LINE_LENGTH = 1 << 16  # Of a file of positions or game records.
CONNECT_4_SIZE = (6, 7)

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
        if game not in (None, "connect"):
            raise NotationError(f"a list of columns is Connect; for {game}, give a grid")
        return _play_columns(text, connect_game(rows, cols, connect), one_based)
    position = read_grid(text, game or (None if connect is None else "connect"), connect)
    size = position.game.rows, position.game.cols
    if rows not in (None, size[0]) or cols not in (None, size[1]):
        raise NotationError(f"the grid is {size[0]}x{size[1]}, which --rows or --cols contradicts")
    require_reachable(position)
    return position


def connect_game(rows: int | None, cols: int | None, connect: int | None) -> Game:
    """A Connect board, of the usual size for its line where a side is not given."""
    usual_rows, usual_cols = CONNECT_4_SIZE if connect == 4 else (3, 3)
    return new_game(
        "connect",
        usual_rows if rows is None else rows,
        usual_cols if cols is None else cols,
        3 if connect is None else connect,
    )


def is_move_list(text: str) -> bool:
    return _MOVE_LIST.fullmatch(_bare(text)) is not None


def _bare(text: str) -> str:
    """Without the padding, quotes and empty cells that a spreadsheet puts around a value."""
    return text.strip().strip(_SEPARATORS + "\"'")


def read_grid(text: str, name: str | None, connect: int | None = None) -> Position:
    """The position that a grid spells, reachable or not."""
    lines = [line.strip() for line in text.upper().split("/")]
    if len(lines) == 1:
        raise NotationError(
            f"{quoted(text)} is neither a grid, such as .../.#./.O., nor columns, such as 0021"
        )
    if stray := re.search("[^.WXO#]", "".join(lines)):
        raise NotationError(f"{quoted(stray[0])} cannot be in a grid: use . W X O # and /")
    if len({len(line) for line in lines}) > 1:
        lengths = ", ".join(str(len(line)) for line in lines[:9])
        raise NotationError(f"the rows of a grid must be equally long, but these have {lengths}")
    name = name or _guess_game(lines)
    game = new_game(name, len(lines), len(lines[0]), 3 if connect is None else connect)
    cells = dict.fromkeys(".WXO#", 0)
    for row, line in enumerate(lines):
        for col, token in enumerate(line):
            cells[token] |= game.bit(row, col)
    game = game.with_walls(cells["W"])
    if game.gravity:
        return Position(game, cells["O"], cells["#"] | cells["X"])
    if cells["#"]:
        raise NotationError(f"# is a Connect token; {name} has X and O")
    return Position(game, cells["X"], cells["O"])


def _guess_game(lines: list[str]) -> str:
    tokens, size = set("".join(lines)), (len(lines), len(lines[0]))
    if "#" in tokens or max(size) > WALLS.max_side:
        return "connect"
    if "W" in tokens or (size == (5, 5) and ("X" in tokens or tokens == {"."})):
        return "walls"
    return "tictactoe" if "X" in tokens else "connect"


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
        other_line = "; for lines of four, add --connect 4" if game.connect == 3 else ""
        return f"the game of {game.title} was already over{other_line}"
    if 0 <= column < game.cols:
        return f"the column is full on {game.rows}x{game.cols}"
    if one_based:
        return f"with --one-based, {game.title} on this board has columns 1 to {game.cols}"
    return (
        f"{game.title} on {game.rows}x{game.cols} has columns 0 to {game.cols - 1}; "
        "to count from 1, add --one-based; for another size, --rows and --cols"
    )


def other_readings(text: str, position: Position, one_based: bool) -> list[str]:
    """The flags under which the same text is another legal position."""
    game, readings = position.game, []
    if not is_move_list(text):
        for name in RULE_SETS:
            with suppress(InputError):
                if name != game.name and parse(text, name):
                    readings.append(f"--game {name}")
    elif position.ply and not one_based:
        connect = 4 if (game.rows, game.cols) == CONNECT_4_SIZE else game.connect
        with suppress(InputError):
            parse(text, rows=game.rows, cols=game.cols, connect=connect, one_based=True)
            readings.append("--connect 4 " * (connect != game.connect) + "--one-based")
    return readings


def parse_move(text: str, game: Game) -> Move:
    """Read a column, or a row and a column."""
    if game.gravity:
        if match := _COLUMN.fullmatch(text.strip()):
            return int(match[1])
        raise NotationError(f"{quoted(text)} is not a column number")
    if match := _CELL.fullmatch(text.strip()):
        return int(match[1]), int(match[2])
    raise NotationError(f"{quoted(text)} is not a row and a column, such as 1,2")


def format_move(move: Move, one_based: bool = False) -> str:
    return str(move + one_based) if isinstance(move, int) else f"{move[0]},{move[1]}"


def game_flags(game: Game) -> str:
    """The flags that make a printed grid read back as this game."""
    return f"--game {game.name}" + " --connect 4" * (game.connect == 4)


def board_flags(game: Game) -> str:
    """The flags that name this game and its board."""
    if game.walls:
        return f"{game_flags(game)} --layout {Position(game)}"
    return f"{game_flags(game)} --rows {game.rows} --cols {game.cols}"
