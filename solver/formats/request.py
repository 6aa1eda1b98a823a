"""What the reader is told, what it finds in the input, and what it answers."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from c3.solver.errors import NotationError, quoted
from c3.solver.games.game import Game
from c3.solver.games.position import Position

Tokens = tuple[str, str]  # The first player's, then the second's.
Size = tuple[int, int]  # Rows and columns.
Grid = list[list[str]]  # Rows of marks, from the top. `marks.py` says what a mark is.


class StrayLineError(NotationError):
    """A line of words that c3 cannot account for. The rest may read without it."""

    line: str = ""
    rest: str | None = None  # The input without that line, unless it is inside an object.

    @classmethod
    def of(cls, line: str) -> "StrayLineError":
        error = cls(f"the caption {quoted(line.strip())} is not understood; take it away")
        error.line = line.strip()
        return error


class Settings(NamedTuple):
    """What the user has said of a position. None leaves it to the reader."""

    game: str | None = None
    rows: int | None = None
    cols: int | None = None
    connect: int | None = None
    one_based: bool = False
    first: str | None = None  # Which of the user's tokens moved first.
    layout: Game | None = None  # The very board, with the walls that moves and arrays lack.
    by_columns: bool = False
    chosen: Game | None = None  # The game on the explorer's board. It only settles a doubt.
    column: str | None = None  # The column or the key that holds the board, in a file.

    @property
    def names_no_game(self) -> bool:
        return self.game is None and self.connect is None

    @property
    def names_a_board(self) -> bool:
        return not self.names_no_game or self.rows is not None or self.cols is not None

    def fits(self, size: Size) -> bool:
        return self.rows in (None, size[0]) and self.cols in (None, size[1])

    def changed(self, changes: dict[str, Any]) -> "Settings":
        return self._replace(**changes)


class Facts(NamedTuple):
    """What the input says of itself, in a caption, a key or an address. Settings come first."""

    game: str | None = None
    rows: int | None = None
    cols: int | None = None
    connect: int | None = None
    one_based: bool | None = None
    first: str | None = None
    by_columns: bool | None = None
    title: str | None = None  # A game's name, where it leaves the length of a line open.
    sides: Size | None = None  # In either order: people call the same board 6x7 and 7x6.
    mover: str | None = None
    last_mover: str | None = None
    unclear: str | None = None  # A key that may say whose turn it is.
    ply: int | None = None  # The length of a list of moves that stands beside the board.
    later_moves: str | None = None  # Those of a link to the explorer, which follow its board.

    def merged(self, other: "Facts") -> "Facts":
        for field, one, two in zip(self._fields, self, other, strict=True):
            if None not in (one, two) and str(one).lower() != str(two).lower():
                what = field.replace("_", " ")
                raise NotationError(f"it gives both {one} and {two} as its {what}")
        return facts_of(other.stated() | self.stated())

    def stated(self) -> dict[str, Any]:
        return {field: value for field, value in self._asdict().items() if value is not None}

    def added_to(self, settings: Settings) -> Settings:
        stated, game = self.stated(), self.game or self.title
        if game and settings.game and game != settings.game:
            stated.pop("connect", None)  # It is another game's line.
        unset = [field for field, value in settings._asdict().items() if value in (None, False)]
        return settings.changed({field: stated[field] for field in unset if field in stated})


def facts_of(fields: dict[str, Any]) -> Facts:
    return Facts(**fields)


class Cells(NamedTuple):
    """One way to cut the input into cells. `size_by` says how far its size can be trusted:

    text      The marks, the labels or a frame show it.
    guess     It is one of several ways, and is never preferred for having a usual size.
    spaces    Only blank space shows it, so it must be a usual size, or the one that was given.
    trimmed   Blank space may be missing, so the game's usual board or the settings give it.
    """

    rows: Grid  # A flat list of cells is a single row.
    style: Literal["own", "labelled", "planes", "other"] = "other"  # "own" is c3's notation.
    size_by: Literal["text", "guess", "spaces", "trimmed"] = "text"


class Content(NamedTuple):
    """All that the input may be. `0 1 2 0 0 0 0 0 0` is both cells and columns."""

    layouts: Sequence[Cells] = ()
    columns: str | None = None  # Moves in c3's notation, as they were typed.
    numbers: Sequence[int] | None = None  # Moves in a list: columns, or cells by number.
    pairs: Sequence[tuple[int, int]] | None = None  # Moves as row and column.
    lettered: Sequence[str] | None = None  # Moves in Connect, as d1.
    facts: Facts = Facts()

    @property
    def has_moves(self) -> bool:
        return bool(self.columns or self.numbers or self.pairs or self.lettered)

    def with_facts(self, facts: Facts) -> "Content":
        return self._replace(facts=self.facts.merged(facts))


class Reading(NamedTuple):
    position: Position
    tokens: Tokens  # The user's own, for answers in words.
    settings: Settings = Settings()  # The user's, and whatever the board said of itself.
    history: Sequence[Position] | None = None  # If it was given as moves: each earlier position.

    @property
    def one_based(self) -> bool:
        return self.settings.one_based

    def to_move(self, position: Position) -> str | None:
        """`position.to_move` in the user's tokens, for this position or a later one."""
        return None if position.is_over else self.tokens[position.ply & 1]

    def grid(self, position: Position) -> str:
        """`str(position)` in the user's tokens."""
        gap = " " if max(map(len, self.tokens)) > 1 else ""
        return "/".join(map(gap.join, position.cells(self.tokens)))
