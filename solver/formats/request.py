"""What the reader is told, and what it answers."""

from typing import NamedTuple

from c3.solver.errors import Notice
from c3.solver.games.catalogue import RULE_SETS
from c3.solver.games.game import Game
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
    layout: Game | None = None  # The very board, with the walls that moves and arrays lack.

    @property
    def takes_cells(self) -> bool:
        """Whether a game is named whose moves are cells."""
        return self.game in RULE_SETS and not RULE_SETS[self.game].moves_are_columns

    @property
    def names_no_game(self) -> bool:
        return self.game is None and self.connect is None


class Reading(NamedTuple):
    position: Position
    tokens: Tokens  # The user's own, for answers in words.
    settings: Settings = Settings()  # The user's, and whatever the board said of itself.
    is_foreign: bool = False  # Not c3's own notation, so an answer must show the board as read.
    warnings: tuple[Notice, ...] = ()
    from_moves: bool = False

    @property
    def one_based(self) -> bool:
        return self.settings.one_based

    def to_move(self, position: Position) -> str | None:
        """`position.to_move` in the user's tokens, for this position or a later one."""
        return None if position.is_over else self.tokens[position.ply & 1]

    def grid(self, position: Position) -> str:
        """`str(position)` in the user's tokens."""
        gap = " " * (max(map(len, self.tokens)) > 1)
        return "/".join(map(gap.join, position.cells(self.tokens)))
