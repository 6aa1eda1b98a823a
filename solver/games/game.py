"""A game: its board and which rules apply."""

from functools import lru_cache
from typing import NamedTuple

from c3.solver.errors import InputError
from c3.solver.games import bits
from c3.solver.games.bits import Bitboard
from c3.solver.games.catalogue import (
    BY_NUMBER,
    MIN_SIDE,
    NUMBERS,
    BookPlan,
    Goal,
    RuleSet,
    Variant,
    rules_named,
)
from c3.solver.system.arguments import refusal, whole_number

Move = int | tuple[int, int]  # A column, or (row, col) from the top left.


class Game(NamedTuple):
    """Made by `new_game`. It holds only numbers, so that compiled kernels can take it whole.

    The three flags are for the rules and the kernels. Everything else asks `rule_set`.
    """

    rows: int
    cols: int
    connect: int  # The length of a line.
    gravity: bool
    counts_lines: bool  # Play goes on until the board is full, and every line scores.
    walls: Bitboard
    cells: Bitboard  # Where a token may ever stand.
    line_loses: bool
    stride: int  # The bits to a column.
    bottom: Bitboard  # The lowest bit of every column.
    number: int  # Of its rule set.

    @property
    def rule_set(self) -> RuleSet:
        return BY_NUMBER[self.number]

    @property
    def variant(self) -> Variant:
        return self.rule_set.variants[self.connect]

    @property
    def name(self) -> str:
        return self.rule_set.name

    @property
    def label(self) -> str:
        """One word for the rules: connect4, tictactoe, tictactoe4 or walls."""
        return self.rule_set.label(self.connect)

    @property
    def title(self) -> str:
        """It names the length of a line wherever the board leaves a choice."""
        title = self.rule_set.title
        has_choice = self.rule_set.has_variants and max(self[:3]) > MIN_SIDE
        if has_choice and "{connect}" not in title:
            title += " ({connect} in a row)"
        return title.format(connect=self.connect)

    @property
    def is_small(self) -> bool:
        """Up to 7x7. Only such a board can have a table."""
        return max(self.rows, self.cols) < bits.BYTE

    @property
    def is_wide(self) -> bool:
        """Whether a bitboard needs two words."""
        return self.stride * self.cols > bits.WORD_BITS

    @property
    def tokens(self) -> tuple[str, str]:
        """The first player's token, then the second's."""
        return self.rule_set.tokens

    @property
    def book(self) -> BookPlan | None:
        usual_size, _, book = self.variant
        return book if (self.rows, self.cols) == usual_size else None

    @property
    def implies_its_line(self) -> bool:
        """Whether a grid and the game's name leave no doubt about the length of a line."""
        lengths = (n for n, one in self.rule_set.variants.items() if one.usual_size == self[:2])
        return {self.connect, *lengths} == {self.rule_set.usual_connect}

    def bit(self, row: int, col: int) -> Bitboard:
        return 1 << (self.stride * col + self.rows - 1 - row)

    def with_walls(self, walls: Bitboard) -> "Game":
        if walls and not self.rule_set.allows_walls:
            raise InputError(f"a {self.name.capitalize()} board has no walls")
        if not (cells := (self.cells | self.walls) & ~walls):
            raise InputError("a board needs at least one cell without a wall")
        return self._replace(walls=walls, cells=cells)

    def __str__(self) -> str:
        walls = bits.count(self.walls)
        with_walls = f" with {walls} wall{'s' * (walls > 1)}" if walls else ""
        return f"{self.title}, {self.rows}x{self.cols}{with_walls}"


def new_game(
    name: str = "connect",
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    walls: Bitboard = 0,
) -> Game:
    """A game by its name or label. With lines of 3 it is 3x3, and otherwise of its usual size."""
    if rules_named(name, connect)[1] in (None, 3):
        rows, cols = (MIN_SIDE if side is None else side for side in (rows, cols))
    game = usual_game(name, connect, rows, cols)
    return game.with_walls(walls) if walls else game


def usual_game(
    name: str, connect: int | None = None, rows: int | None = None, cols: int | None = None
) -> Game:
    """A game without walls, by its name or label. Whatever is not given is as usual."""
    rule_set, line = rules_named(name, connect)
    line = rule_set.usual_connect if line is None else whole_number("connect", line)
    if line not in rule_set.variants:
        lengths = " to ".join(map(str, sorted({min(rule_set.variants), max(rule_set.variants)})))
        raise InputError(f"a line in {rule_set.name} is {lengths} long, not {line}")
    usual_rows, usual_cols = rule_set.variants[line].usual_size
    rows = usual_rows if rows is None else whole_number("rows", rows)
    cols = usual_cols if cols is None else whole_number("cols", cols)
    if not (MIN_SIDE <= rows <= rule_set.max_side and MIN_SIDE <= cols <= rule_set.max_side):
        sides = f"{MIN_SIDE} to {rule_set.max_side} rows and columns"
        raise InputError(f"a {rule_set.name} board has {sides}, not {rows}x{cols}")
    stride = bits.BYTE if max(rows, cols) < bits.BYTE else rows + 1
    if stride * cols > bits.MAX_BITS:
        most = bits.MAX_BITS // stride
        raise InputError(f"a board of {rows} rows has at most {most} columns, not {cols}")
    return Game(
        rows,
        cols,
        line,
        gravity=rule_set.gravity,
        counts_lines=rule_set.goal is Goal.MOST_LINES,
        walls=0,
        cells=bits.rectangle(rows, cols, stride),
        line_loses=rule_set.goal is Goal.LINE_LOSES,
        stride=stride,
        bottom=bits.bottom_row(cols, stride),
        number=NUMBERS[rule_set.name],
    )


def as_game(game: object) -> Game:
    """A public call's argument: a `Game`, or a name or label for its usual board."""
    if not isinstance(game, Game | str):
        raise refusal("game", "a Game or its name", game)
    return game if isinstance(game, Game) else usual_game(game)


def with_constants(game: Game, stride: int, connect: int) -> Game:
    """The same game. A kernel passes constants here, and the compiler folds them into its code."""
    return Game(
        game.rows, game.cols, connect, game.gravity, game.counts_lines, game.walls, game.cells,
        game.line_loses, stride, game.bottom, game.number,
    )  # fmt: skip


def with_cells(game: Game, cells: Bitboard) -> Game:
    """`Game.with_walls`, for a kernel."""
    walls = (game.cells | game.walls) ^ cells
    return Game(
        game.rows, game.cols, game.connect, game.gravity, game.counts_lines, walls, cells,
        game.line_loses, game.stride, game.bottom, game.number,
    )  # fmt: skip


@lru_cache(maxsize=256)
def move_targets(game: Game) -> dict[Move, Bitboard]:
    """Each move, in reading order, with the cells where it can put a token."""
    if game.rule_set.moves_are_columns:
        column = (1 << game.rows) - 1
        return {col: column << game.stride * col for col in range(game.cols)}
    return {(row, col): game.bit(row, col) for row in range(game.rows) for col in range(game.cols)}
