"""What the definition of a game holds. The definitions themselves are in `catalogue`."""

from enum import Enum
from typing import NamedTuple

from c3.solver.errors import C3Error

MIN_SIDE = 3
TOKEN_PAIRS = (("X", "O"), ("O", "#"))  # Those that grids, `Cell` and `Player` can spell.


class Goal(Enum):
    """What a line means. `rules` gives each its effect."""

    LINE_WINS = "the first line wins"
    LINE_LOSES = "the first line loses"
    MOST_LINES = "every line scores, until the board is full"


class BookPlan(NamedTuple):
    """Which solved openings ship in `c3.data`: the turns that a perfect player can meet."""

    name: str
    least_empties: int  # It holds no position with fewer.
    whole_plies: int = 0  # It holds every position up to here, whoever played.
    least_nodes: int = 0  # Deeper, a game leaves the book once search needs fewer nodes.


class Cost(NamedTuple):
    """Measured traits of a game's tables, from which a build is estimated."""

    decay: float  # How fast lines thin out the positions.
    stored_share: float  # Of the classes.
    disk_per_position: float  # Bytes, at the peak of a build of 100 million.
    skew: float  # The heaviest group, against the mean one of the worst ply.


class Variant(NamedTuple):
    """What depends on the length of a line."""

    usual_size: tuple[int, int]
    cost: Cost
    book: BookPlan | None = None  # For the usual size only.


class RuleSet(NamedTuple):
    """All that c3 knows of one kind of game."""

    name: str  # Small letters only: it goes into file names and the agents' protocol.
    title: str  # May mention {connect}, the length of a line.
    tokens: tuple[str, str]  # The first player's, then the second's.
    goal: Goal
    gravity: bool
    max_side: int
    variants: dict[int, Variant]  # By the length of a line; the first is the default.
    engine: str = "plain_engine"  # A module of `c3.solver.search`, by name: it loads Numba.
    one_search: bool = False  # What the engine learns on one board holds on all the others.
    usual_walls: int = 0  # Scattered at random over the usual board.
    max_table_cells: int | None = None  # Beyond it, search is as quick as a table.

    @property
    def moves_are_columns(self) -> bool:
        """The notation: a move is a column number, or else a row and a column."""
        return self.gravity

    @property
    def spellings(self) -> tuple[str, str]:
        """What may stand for each side in a grid. Where nobody plays X, it is the second side."""
        first, second = self.tokens
        return first, second if first == "X" else second + "X"

    @property
    def usual_connect(self) -> int:
        return next(iter(self.variants))

    @property
    def allows_walls(self) -> bool:
        return not self.gravity

    @property
    def has_margin(self) -> bool:
        """The wording: a game is won by so many lines, or else in so many moves."""
        return self.goal is Goal.MOST_LINES

    @property
    def has_variants(self) -> bool:
        """Whether names, records and JSON must say how long a line is."""
        return len(self.variants) > 1

    @property
    def max_cells(self) -> int:
        return self.max_side**2

    @property
    def max_moves(self) -> int:
        return self.max_side if self.gravity else self.max_cells

    @property
    def max_lines(self) -> int:
        """On the largest board: those along the rows and columns, then the diagonal ones."""
        places = self.max_side + 1 - min(self.variants)
        return 2 * self.max_side * places + 2 * places**2

    def require(self, fits: bool, part: str, assumption: str) -> None:
        """Refuse to run a part of c3 on rules that it was not written for."""
        if not fits:
            raise C3Error(f"{part} cannot serve {self.name}: it assumes that {assumption}")
