"""What is played on, and how the settings of a board choose it."""

import re
from typing import TYPE_CHECKING, NamedTuple

from c3.solver.errors import InputError, Setting, quoted
from c3.solver.games.catalogue import (
    CONNECT,
    TICTACTOE,
    WALLS,
    RuleSet,
    rule_set_named,
    rules_named,
)
from c3.solver.games.game import Game, move_targets, usual_game
from c3.solver.games.notation import MAX_POSITION_LENGTH, read_grid
from c3.solver.games.wording import counted

if TYPE_CHECKING:
    from random import Random

MAX_RANDOM_WALLS = 10
RINGED_3X3 = "WWWWW/W...W/W...W/W...W/WWWWW"

_ROWS, _COLS, _LAYOUT = Setting("rows"), Setting("cols"), Setting("layout")


class Setup(NamedTuple):
    """What to play on: a game, and how many walls to scatter over it each time."""

    game: Game
    random_walls: int = 0

    def draw(self, rng: "Random") -> Game:
        if not self.random_walls:
            return self.game
        cells = list(move_targets(self.game).values())
        return self.game.with_walls(sum(rng.sample(cells, self.random_walls)))

    def __str__(self) -> str:
        walls = self.random_walls
        return f"{self.game} with {counted(walls, 'random wall')}" if walls else str(self.game)


def choose_setup(
    game: str | None = None,
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    layout: str | None = None,
    *,
    default: str = "connect",
) -> Setup:
    """Resolve the settings; `default` is the game when none at all is given."""
    if all(setting is None for setting in (game, rows, cols, connect, layout)):
        game = default
    if game is not None:
        named, connect = rules_named(game, connect)
        game = named.name
    if layout is None:
        board = usual_game(CONNECT.name if game is None else game, connect, rows, cols)
        return Setup(board, board.rule_set.usual_walls if rows is None and cols is None else 0)

    layout = layout.strip().lower()
    rule_set = rule_set_named(game) if game else TICTACTOE if layout == "3x3" else WALLS
    if not rule_set.allows_walls:
        takes = f" is for walls and tictactoe; {rule_set.name.capitalize()} takes "
        raise InputError(_LAYOUT, takes, _ROWS, " and ", _COLS)
    if layout == "3x3":
        layout = RINGED_3X3 if rule_set is WALLS else ".../.../..."
    if "/" in layout and len(layout) <= MAX_POSITION_LENGTH:
        return _drawn(rule_set, rows, cols, connect, layout)
    return _scattered(rule_set, rows, cols, connect, layout)


def _drawn(
    rule_set: RuleSet, rows: int | None, cols: int | None, connect: int | None, grid: str
) -> Setup:
    start = read_grid(grid, rule_set.name, connect)
    if start.filled:
        raise InputError("a layout holds only . and W")
    if rows not in (None, start.game.rows) or cols not in (None, start.game.cols):
        raise InputError(_ROWS, " and ", _COLS, " contradict the size of ", _LAYOUT)
    return Setup(start.game)


def _scattered(
    rule_set: RuleSet, rows: int | None, cols: int | None, connect: int | None, walls: str
) -> Setup:
    """Random walls go on the board of the walls game, unless a side is given."""
    rows, cols = (WALLS.max_side if side is None else side for side in (rows, cols))
    board = usual_game(rule_set.name, connect, rows, cols)
    most = min(MAX_RANDOM_WALLS, rows * cols - 1)
    if not (re.fullmatch("[0-9]{1,2}", walls) and int(walls) <= most):
        raise InputError(
            _LAYOUT,
            f" is 0 to {most} random walls, 3x3, or a grid such as W..W/..../..../W..W; "
            f"not {quoted(walls)}",
        )
    return Setup(board, int(walls))
