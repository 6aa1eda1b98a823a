"""A game: its board and which rules apply."""

from functools import lru_cache
from typing import NamedTuple

from c3.solver.errors import InputError, quoted
from c3.solver.games import bits
from c3.solver.games.bits import Bitboard

Move = int | tuple[int, int]  # A column, or (row, col) from the top left.

GAME_NAMES = ("connect", "tictactoe", "walls")
MIN_SIDE = 3
MAX_CONNECT_SIDE = 7
MAX_PLACEMENT_SIDE = 5


class Game(NamedTuple):
    """Made by `new_game`. It holds only numbers, so that compiled kernels can take it whole."""

    rows: int
    cols: int
    connect: int  # The length of a line.
    gravity: bool
    counts_lines: bool  # Play goes on until the board is full, and every line scores.
    walls: Bitboard
    cells: Bitboard  # Where a token may ever stand.

    @property
    def name(self) -> str:
        return "connect" if self.gravity else "walls" if self.counts_lines else "tictactoe"

    @property
    def title(self) -> str:
        if self.gravity:
            return f"Connect {self.connect}"
        return "Walls" if self.counts_lines else "Tic-tac-toe"

    @property
    def tokens(self) -> tuple[str, str]:
        """The first player's token, then the second's."""
        return ("O", "#") if self.gravity else ("X", "O")

    def bit(self, row: int, col: int) -> Bitboard:
        return 1 << (bits.STRIDE * col + self.rows - 1 - row)

    def with_walls(self, walls: Bitboard) -> "Game":
        return new_game(self.name, self.rows, self.cols, self.connect, walls)

    def __str__(self) -> str:
        walls = bits.count(self.walls)
        with_walls = f" with {walls} wall{'s' * (walls > 1)}" if walls else ""
        return f"{self.title}, {self.rows}x{self.cols}{with_walls}"


def new_game(
    name: str = "connect", rows: int = 3, cols: int = 3, connect: int = 3, walls: Bitboard = 0
) -> Game:
    """A game of `GAME_NAMES`, refused if the board is outside its limits."""
    if name not in GAME_NAMES:
        raise InputError(f"unknown game {quoted(name)}; choose from {', '.join(GAME_NAMES)}")
    gravity = name == "connect"
    longest = MAX_CONNECT_SIDE if gravity else MAX_PLACEMENT_SIDE
    if not (MIN_SIDE <= rows <= longest and MIN_SIDE <= cols <= longest):
        raise InputError(
            f"a {name} board has {MIN_SIDE} to {longest} rows and columns, not {rows}x{cols}"
        )
    if connect not in ((3, 4) if gravity else (3,)):
        raise InputError(f"a line in {name} is {'3 or 4' if gravity else 3} long, not {connect}")
    if walls and gravity:
        raise InputError("a Connect board has no walls")
    cells = bits.rectangle(rows, cols) & ~walls
    if not cells:
        raise InputError("a board needs at least one cell without a wall")
    return Game(rows, cols, connect, gravity, name == "walls", walls, cells)


@lru_cache(maxsize=256)
def move_targets(game: Game) -> dict[Move, Bitboard]:
    """Each move, in reading order, with the cells where it can put a token."""
    if game.gravity:
        column = bits.rectangle(game.rows, 1)
        return {col: column << bits.STRIDE * col for col in range(game.cols)}
    return {(row, col): game.bit(row, col) for row in range(game.rows) for col in range(game.cols)}
