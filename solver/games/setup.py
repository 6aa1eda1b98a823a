"""From the board flags to what is played."""

import re

from c3.solver.errors import InputError, quoted
from c3.solver.games.game import new_game
from c3.solver.games.layouts import MAX_RANDOM_WALLS, Setup
from c3.solver.games.notation import MAX_POSITION_LENGTH, connect_game, read_grid

RINGED_3X3 = "WWWWW/W...W/W...W/W...W/WWWWW"
USUAL_WALLS = 5


def choose_setup(
    game: str | None = None,
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    layout: str | None = None,
    *,
    default: str = "connect",
) -> Setup:
    """Resolve the flags; `default` is the game when none at all is given."""
    if all(flag is None for flag in (game, rows, cols, connect, layout)):
        game = default
    if layout is None and game in (None, "connect"):
        return Setup(connect_game(rows, cols, connect))
    if game == "connect":
        raise InputError("--layout is for walls and tictactoe; Connect takes --rows and --cols")
    if layout is not None:
        layout = layout.strip().lower()
    elif game == "walls" and rows is None and cols is None:
        layout = str(USUAL_WALLS)
    if layout == "3x3":
        game, layout = game or "tictactoe", RINGED_3X3 if game == "walls" else ".../.../..."
    name, line = game or "walls", 3 if connect is None else connect

    if layout is not None and "/" in layout and len(layout) <= MAX_POSITION_LENGTH:
        start = read_grid(layout, name, line)
        if start.filled:
            raise InputError("a layout holds only . and W")
        if rows not in (None, start.game.rows) or cols not in (None, start.game.cols):
            raise InputError("--rows and --cols contradict the size of --layout")
        return Setup(start.game)

    side = 3 if name == "tictactoe" and layout is None else 5
    board = new_game(name, side if rows is None else rows, side if cols is None else cols, line)
    most = min(MAX_RANDOM_WALLS, board.rows * board.cols - 1)
    if layout is not None and not (re.fullmatch("[0-9]{1,2}", layout) and int(layout) <= most):
        raise InputError(
            f"--layout is 0 to {most} random walls, 3x3, or a grid such as W..W/..../..../W..W; "
            f"not {quoted(layout)}"
        )
    return Setup(board, int(layout or 0))
