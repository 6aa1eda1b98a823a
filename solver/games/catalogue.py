"""The games. To add one, define it here: everything else reads its definition."""

from enum import Enum
from typing import NamedTuple

from c3.solver.errors import C3Error, InputError, quoted

MIN_SIDE = 3
LINE_LENGTHS = range(3, 8)
TOKEN_PAIRS = (("X", "O"), ("O", "#"))  # Those that grids, `Cell` and `Player` can spell.


class Goal(Enum):
    """What a line means. `rules` gives each its effect."""

    LINE_WINS = "the first line wins"
    LINE_LOSES = "the first line loses"
    MOST_LINES = "every line scores, until the board is full"


class BookPlan(NamedTuple):
    """Which solved openings ship in `c3.data`."""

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
    engine: str = "plain"  # A key of `ENGINES` in `search/engines.py`.
    usual_walls: int = 0  # Scattered at random over the usual board.
    max_table_cells: int | None = None  # A larger board is searched.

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
        """Whether records and JSON must say how long a line is."""
        return len(self.variants) > 1

    def label(self, connect: int) -> str:
        """One word for the rules. Like the title, it may leave out the usual length of a line."""
        is_unsaid = connect == self.usual_connect and "{connect}" not in self.title
        return self.name if is_unsaid else f"{self.name}{connect}"

    def require(self, fits: bool, part: str, assumption: str) -> None:
        """Refuse to run a part of c3 on rules that it was not written for."""
        if not fits:
            raise C3Error(f"{part} cannot serve {self.name}: it assumes that {assumption}")


RULE_SETS: dict[str, RuleSet] = {}
NUMBERS: dict[str, int] = {}  # A `Game` holds its rule set's number, as kernels take no text.
BY_NUMBER: dict[int, RuleSet] = {}


def define(rule_set: RuleSet) -> RuleSet:
    """Add a game."""
    name = rule_set.name
    assert rule_set.variants.keys() <= set(LINE_LENGTHS), "`rules` finds lines of 3 to 7 only"
    assert rule_set.tokens in TOKEN_PAIRS, f"the tokens must be one of {TOKEN_PAIRS}"
    assert name.isalpha() and name.islower(), "a name has small letters only"
    assert name not in RULE_SETS, f"{name} is defined twice"
    NUMBERS[name] = len(RULE_SETS)
    RULE_SETS[name] = BY_NUMBER[NUMBERS[name]] = rule_set
    return rule_set


def rules_named(word: object, connect: int | None = None) -> tuple[RuleSet, int | None]:
    """The rule set of a name or a label, and the length of a line, if either argument gives it."""
    label = word.strip().lower() if isinstance(word, str) else ""
    rule_set = RULE_SETS.get(name := label.rstrip("0123456789"))
    if rule_set is None or len(label) > len(name) + 2:
        raise InputError(
            f"unknown game {quoted(word)}; choose from {', '.join(RULE_SETS)}, "
            "with the length of a line if you like, as in connect4"
        )
    if name == label:
        return rule_set, connect
    if connect not in (None, length := int(label[len(name) :])):
        raise InputError(f"{label} has lines of {length}, not {connect}")
    return rule_set, length


def rule_set_named(word: object) -> RuleSet:
    return rules_named(word)[0]


_ENDS_AT_THREE = Cost(decay=0.0628, stored_share=0.1, disk_per_position=0.24, skew=2)
_ENDS_AT_FOUR = Cost(decay=0.0201, stored_share=0.5, disk_per_position=0.57, skew=0.2)
_FILLS_THE_BOARD = Cost(decay=0, stored_share=1, disk_per_position=2, skew=0.5)
_SELDOM_ENDS = _FILLS_THE_BOARD._replace(decay=0.005, disk_per_position=1)

# On a laptop, search settles 400,000 nodes in a fortieth of the usual clock.
_CONNECT_4_BOOK = BookPlan("connect4-book", least_empties=22, whole_plies=12, least_nodes=400_000)
_WALLS_BOOK = BookPlan("walls-book", least_empties=21)

CONNECT = define(
    RuleSet(
        name="connect",
        title="Connect {connect}",
        tokens=("O", "#"),
        goal=Goal.LINE_WINS,
        gravity=True,
        max_side=12,
        variants={
            3: Variant((3, 3), _ENDS_AT_THREE),
            4: Variant((6, 7), _ENDS_AT_FOUR, _CONNECT_4_BOOK),
            **{length: Variant((6, 7), _SELDOM_ENDS) for length in (5, 6, 7)},
        },
        engine="connect",
    )
)
TICTACTOE = define(
    RuleSet(
        name="tictactoe",
        title="Tic-tac-toe",
        tokens=("X", "O"),
        goal=Goal.LINE_WINS,
        gravity=False,
        max_side=7,
        variants={
            3: Variant((3, 3), _ENDS_AT_THREE),
            4: Variant((4, 4), _ENDS_AT_FOUR),
            **{length: Variant((length, length), _SELDOM_ENDS) for length in (5, 6, 7)},
        },
        engine="tictactoe",
        max_table_cells=20,
    )
)
WALLS = define(
    RuleSet(
        name="walls",
        title="Walls",
        tokens=("X", "O"),
        goal=Goal.MOST_LINES,
        gravity=False,
        max_side=5,
        variants={3: Variant((5, 5), _FILLS_THE_BOARD, _WALLS_BOOK)},
        engine="walls",
        usual_walls=5,
        max_table_cells=16,
    )
)

MAX_SIDE = max(rule_set.max_side for rule_set in RULE_SETS.values())
MAX_CELLS = MAX_SIDE**2
