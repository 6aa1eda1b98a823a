"""A position, and its value."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

from c3.solver.errors import IllegalMoveError, quoted
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move, move_targets
from c3.solver.games.rules import Merit
from c3.solver.games.symmetry import representative, standard_form

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Value(NamedTuple):
    """The end of the game under best play."""

    score: int  # The first player's: +1, 0 or -1, or the final margin in walls.
    plies: int  # The moves left. None only from `prove`, if that is asked just who wins.


class Bounds(NamedTuple):
    """The least and the most that the first player's score can be, as far as is proven."""

    low: int
    high: int


class Position(NamedTuple):
    """Immutable and hashable. `Position(game)` is the empty board; `str` gives the grid."""

    game: Game
    first: Bitboard = 0
    second: Bitboard = 0

    @property
    def filled(self) -> Bitboard:
        return self.first | self.second

    @property
    def ply(self) -> int:
        return (self.first | self.second).bit_count()

    @property
    def empties(self) -> int:
        return self.game.cells.bit_count() - self.ply

    @property
    def sides(self) -> tuple[Bitboard, Bitboard]:
        """The stones of the side to move, then the other side's."""
        return (self.second, self.first) if self.ply & 1 else (self.first, self.second)

    @property
    def is_over(self) -> bool:
        return rules.is_over(self.game, *self.sides)

    @property
    def to_move(self) -> str | None:
        """The token to move; None once the game is over."""
        return None if self.is_over else self.game.tokens[self.ply & 1]

    @property
    def score(self) -> int:
        """The first player's score on the board as it stands."""
        return rules.score(self.game, self.first, self.second)

    def moves(self) -> list[Move]:
        """The legal moves, in reading order."""
        return [] if self.is_over else self.moves_into(rules.playable(self.game, self.filled))

    def next_cells(self) -> list[Bitboard]:
        """The cells that the legal moves fill."""
        return [] if self.is_over else list(bits.each(rules.playable(self.game, self.filled)))

    def moves_into(self, cells: Bitboard) -> list[Move]:
        return [move for move, target in move_targets(self.game).items() if target & cells]

    def move_into(self, cell: Bitboard) -> Move:
        row, col = coordinates(self.game, cell)
        return col if self.game.rule_set.moves_are_columns else (row, col)

    def play(self, move: Move) -> "Position":
        """The position after a move, or IllegalMoveError with the reason."""
        if self.is_over:
            raise IllegalMoveError("the game is over")
        return self.with_token(landing_cell(self.game, self.filled, move))

    def with_token(self, cell: Bitboard) -> "Position":
        if self.ply & 1:
            return Position(self.game, self.first, self.second | cell)
        return Position(self.game, self.first | cell, self.second)

    def standard(self) -> "Position":
        """The position that stands for this one and all its reflections and rotations."""
        game, ways = standard_form(self.game)
        filled, first, _ = representative(self.game, self.filled, self.first, ways)
        return Position(game, first, filled ^ first)

    def value_of(self, merit: Merit) -> Value:
        """What a merit means in this position."""
        return Value(*rules.score_and_plies(self.game, merit, self.ply, self.empties))

    def merit_of(self, value: Value) -> Merit:
        """The opposite of `value_of`."""
        lead = -value.score if self.ply & 1 else value.score
        return lead if self.game.rule_set.has_margin else lead * (self.empties + 1 - value.plies)

    def bounds_of(self, low: Merit, high: Merit) -> Bounds:
        """What bounds on the merit say of the score."""
        lines = rules.count_lines(self.game, self.game.cells)
        scores = (self.value_of(merit).score for merit in (low, high))
        return Bounds(*sorted(max(-lines, min(score, lines)) for score in scores))

    def cells(self, tokens: Sequence[str] | None = None) -> list[list[str]]:
        """The rows from the top, as marks: a dot, W, or one of two tokens."""
        game, (first, second) = self.game, tokens or self.game.tokens

        def mark_on(cell: Bitboard) -> str:
            if cell & self.first:
                return first
            return second if cell & self.second else "W" if cell & game.walls else "."

        rows, cols = range(game.rows), range(game.cols)
        return [[mark_on(game.bit(row, col)) for col in cols] for row in rows]

    def to_array(self) -> "NDArray[np.int8]":
        """The rows from the top: 1 for the first player, -1 for the second, and 0 for the rest."""
        import numpy as np

        signs = dict(zip(self.game.tokens, (1, -1), strict=True))
        return np.array([[signs.get(mark, 0) for mark in row] for row in self.cells()], np.int8)

    def __str__(self) -> str:
        return "/".join(map("".join, self.cells()))

    @property
    def labelled(self) -> str:
        """The grid after its game's label, which reads back as the same game with no flag."""
        return f"{self.game.label}:{self}"

    def __repr__(self) -> str:
        return f"parse({self.labelled!r})"

    def to_svg(self, highlight: Bitboard = 0, tokens: Sequence[str] | None = None) -> str:
        from c3.solver.svg import draw_grid  # Slow to load, for a query.

        game, tokens = self.game, tokens or self.game.tokens
        places = [coordinates(game, cell) for cell in bits.each(highlight)]
        number_rows = not game.rule_set.moves_are_columns
        return draw_grid(self.cells(tokens), places, tokens, number_rows=number_rows)

    def _repr_svg_(self) -> str:
        """For notebooks."""
        return self.to_svg()


def plain_move(move: Any) -> Any:
    """A move of NumPy's integers, or in a list or an array, as Python's own. Else as it came."""
    if type(move) is int:
        return move
    with suppress(TypeError):
        return index(move)
    with suppress(TypeError, ValueError):
        row, col = move
        return index(row), index(col)
    return tuple(move) if isinstance(move, list) else move


def landing_cell(game: Game, filled: Bitboard, move: Move) -> Bitboard:
    """The cell that a move fills, or IllegalMoveError with the reason."""
    move = plain_move(move)
    target = move_targets(game).get(move) if isinstance(move, Hashable) else None
    if target is None:
        place = "column" if game.rule_set.moves_are_columns else "cell"
        raise IllegalMoveError(f"there is no {place} {quoted(move)}")
    if cell := target & rules.playable(game, filled):
        return cell
    if isinstance(move, int):
        raise IllegalMoveError(f"column {move} is full")
    state = "a wall" if target & game.walls else "taken"
    raise IllegalMoveError(f"cell {move[0]},{move[1]} is {state}")


def coordinates(game: Game, cells: Bitboard) -> tuple[int, int]:
    """The row and column of the lowest of some cells."""
    col, height = divmod(bits.lowest_index(cells), game.stride)
    return game.rows - 1 - height, col
