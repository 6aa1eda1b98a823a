"""A game: its board and which rules apply."""

import operator
from functools import lru_cache
from typing import NamedTuple

from c3.solver.errors import InputError
from c3.solver.games import bits
from c3.solver.games.bits import Bitboard
from c3.solver.games.catalogue import BY_RULES, rule_numbers, rule_set_named
from c3.solver.games.rule_set import MIN_SIDE, BookPlan, RuleSet, Variant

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
    line_loses: bool = False

    @property
    def rule_set(self) -> RuleSet:
        return BY_RULES[self.connect, self.gravity, self.counts_lines, self.line_loses]

    @property
    def variant(self) -> Variant:
        return self.rule_set.variants[self.connect]

    @property
    def name(self) -> str:
        return self.rule_set.name

    @property
    def label(self) -> str:
        """The name, with the length of a line where there is a choice: connect4, or walls."""
        return f"{self.name}{self.connect}" if self.rule_set.has_variants else self.name

    @property
    def title(self) -> str:
        return self.rule_set.title.format(connect=self.connect)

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
    """A game of the catalogue, refused if the board is outside its limits."""
    rows, cols, connect = map(operator.index, (rows, cols, connect))  # NumPy's would overflow.
    rule_set = rule_set_named(name)
    longest = rule_set.max_side
    if not (MIN_SIDE <= rows <= longest and MIN_SIDE <= cols <= longest):
        raise InputError(
            f"a {name} board has {MIN_SIDE} to {longest} rows and columns, not {rows}x{cols}"
        )
    if connect not in rule_set.variants:
        lengths = " or ".join(map(str, rule_set.variants))
        raise InputError(f"a line in {name} is {lengths} long, not {connect}")
    if walls and not rule_set.allows_walls:
        raise InputError(f"a {name.capitalize()} board has no walls")
    cells = bits.rectangle(rows, cols) & ~walls
    if not cells:
        raise InputError("a board needs at least one cell without a wall")
    _, gravity, counts_lines, line_loses = rule_numbers(rule_set, connect)
    return Game(rows, cols, connect, gravity, counts_lines, walls, cells, line_loses)


def usual_game(
    name: str, connect: int | None = None, rows: int | None = None, cols: int | None = None
) -> Game:
    """A game without walls, in which whatever is not given is as usual."""
    rule_set = rule_set_named(name)
    connect = rule_set.usual_connect if connect is None else connect
    # For a length that the game lacks, any size will do: `new_game` refuses it.
    variant = rule_set.variants.get(connect) or rule_set.variants[rule_set.usual_connect]
    usual_rows, usual_cols = variant.usual_size
    return new_game(
        name, usual_rows if rows is None else rows, usual_cols if cols is None else cols, connect
    )


@lru_cache(maxsize=256)
def move_targets(game: Game) -> dict[Move, Bitboard]:
    """Each move, in reading order, with the cells where it can put a token."""
    if game.rule_set.moves_are_columns:
        column = bits.rectangle(game.rows, 1)
        return {col: column << bits.STRIDE * col for col in range(game.cols)}
    return {(row, col): game.bit(row, col) for row in range(game.rows) for col in range(game.cols)}
