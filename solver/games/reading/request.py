"""What the reader is told, and what it answers."""

from typing import NamedTuple

from c3.solver.errors import Notice, Retry
from c3.solver.games.position import Position

Tokens = tuple[str, str]  # The first player's, then the second's.


class Settings(NamedTuple):
    """What the user has said of a position. None leaves it to the reader."""

    game: str | None = None
    rows: int | None = None
    cols: int | None = None
    connect: int | None = None
    one_based: bool = False
    first: str | None = None  # Which of the user's tokens moved first.


class Reading(NamedTuple):
    position: Position
    tokens: Tokens  # The user's own, for answers in words.
    one_based: bool = False  # As asked, or because the form itself counts columns from 1.
    is_foreign: bool = False  # Not c3's own notation, so an answer must show the board as read.
    warnings: tuple[Notice, ...] = ()
    others: tuple[Retry, ...] = ()  # Under these, the same text is another legal position.

    def to_move(self, position: Position) -> str | None:
        """`position.to_move` in the user's tokens, for this position or a later one."""
        return None if position.is_over else self.tokens[position.ply & 1]

    def grid(self, position: Position) -> str:
        """`str(position)` in the user's tokens."""
        gap = " " * (max(map(len, self.tokens)) > 1)
        return "/".join(map(gap.join, position.cells(self.tokens)))
