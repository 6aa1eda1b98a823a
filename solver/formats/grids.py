"""What a grid of marks shows: its tokens, which games it may be of, and who may have begun."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, pairwise

from c3.solver.errors import IllegalPositionError, NotationError, Setting, quoted
from c3.solver.formats import marks
from c3.solver.formats.marks import COLOURS, Legend, kind_of
from c3.solver.formats.request import Cells, Facts, Grid, Settings, Size, Tokens
from c3.solver.games import rules
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, MIN_SIDE, TICTACTOE, WALLS, RuleSet
from c3.solver.games.game import Game

SIDES = range(MIN_SIDE, MAX_SIDE + 1)
CONNECT_4_SIZE = CONNECT.variants[4].usual_size
USUAL_SIZES = (3, 3), CONNECT_4_SIZE
WALLS_SIZE = WALLS.variants[3].usual_size
ASSIGNMENT_MAX_SIDE = 7  # Of the Connect 3 assignment, whose tokens are O and #.

GameKind = tuple[RuleSet, int]  # With the length of a line.


class MarkedGrid:
    """A grid whose marks have been told apart, with all that was said of it."""

    def __init__(self, cells: Cells, legend: Legend, settings: Settings, facts: Facts) -> None:
        self.size, self.tokens, self.walls = size_of(cells.rows), legend.tokens, legend.walls
        self._rows, self._style = cells.rows, cells.style
        self._settings, self._facts = settings, facts
        self._marks = list(chain(*cells.rows))
        self._empty = set(self._marks).difference(self.tokens, self.walls)
        self._rests = rests(cells.rows, self._empty)
        self._kinds = set(map(kind_of, self.tokens))
        is_numbered = marks.unnumbered(self._marks) != self._marks  # Only tic-tac-toe is drawn so.
        if is_numbered or kind_of(marks.as_mark(facts.mover or "")) == "X":
            self._kinds.add("X")

    def bits(self, game: Game, *wanted: str) -> int:
        is_wanted = (mark in wanted for mark in self._marks)
        return sum(compress(bits_in_reading_order(self.size, game.stride), is_wanted))

    # Which way up

    def may_be_columns(self) -> bool:
        """Many programs keep a Connect 4 board as seven lists of six."""
        return self.size == CONNECT_4_SIZE[::-1] and self._style == "other" and self._lies()

    def require_upright(self) -> None:
        if self._rests:
            return
        if self.size == CONNECT_4_SIZE[::-1] and self._lies():
            raise IllegalPositionError("tokens float: these may be columns, and not rows")
        if rests(self._rows[::-1], self._empty):
            raise IllegalPositionError("tokens float: if it is upside down, give the top row first")
        refolded = folded(list(chain(*self._rows)), self.size, by_columns=True)
        if self.size == CONNECT_4_SIZE and rests(refolded, self._empty):
            raise IllegalPositionError("tokens float: these cells seem to go by column")

    def _lies(self) -> bool:
        """Whether the tokens rest against the left side or the right."""
        upright = turned(self._rows)
        return rests(upright, self._empty) or rests(upright[::-1], self._empty)

    # Which game

    def likely_games(self, named: RuleSet | None) -> list[GameKind]:
        """The games that it may be of. A small board in c3's notation is of a course's."""
        kinds, is_open = self._kinds, not (named or self._settings.connect or self.walls)
        if self._style == "own" and is_open and max(self.size) <= WALLS.max_side:
            if self.size == WALLS_SIZE and kinds != {"O"} and "#" not in kinds:
                return [(WALLS, WALLS.usual_connect)]
            if "X" not in kinds and (self._rests or self._settings.first is None):
                return [(CONNECT, CONNECT.usual_connect)]
        rule_sets = [named] if named else self._likely_rule_sets()
        return [(one, line) for one in rule_sets for line in self._likely_lines(one)]

    def _likely_rule_sets(self) -> list[RuleSet]:
        size, kinds, line = self.size, self._kinds, self._settings.connect
        may_be_walls = line in (None, WALLS.usual_connect) and max(size) <= WALLS.max_side
        has_crosses = "X" in kinds or ("O" in kinds and not self._rests)
        is_coloured = kinds & COLOURS and kinds <= {*COLOURS, "B"}
        if self.walls and "#" not in kinds:
            return [WALLS if may_be_walls else TICTACTOE]
        if "#" in kinds or is_coloured or max(size) > TICTACTOE.max_side:
            return [CONNECT]
        if max(size) > WALLS.max_side:
            is_connect = self._lies() or rests(self._rows[::-1], self._empty) or self._rests
            is_placed = line and has_crosses and set(size) != set(CONNECT_4_SIZE)
            return [TICTACTOE if is_placed and not is_connect else CONNECT]
        if line and self._rests and not (has_crosses and size[0] == size[1]):
            return [CONNECT]
        if not line and has_crosses and size == (3, 3):
            return [TICTACTOE]
        placed = [WALLS, TICTACTOE] if size == WALLS_SIZE and may_be_walls else [TICTACTOE]
        return [CONNECT, *placed] if self._rests else placed

    def _likely_lines(self, rule_set: RuleSet) -> Sequence[int]:
        settings, size = self._settings, self.size
        if settings.connect is not None:
            return [settings.connect]
        if rule_set is CONNECT and size == CONNECT_4_SIZE:
            return [4]
        if settings.game or min(size) < 4 or not rule_set.has_variants:
            return [rule_set.usual_connect]
        if rule_set is CONNECT:
            is_assignment = self._kinds <= {"O", "#"} and max(size) <= ASSIGNMENT_MAX_SIDE
            return [3] if is_assignment else [3, 4]
        if min(size) == 4:
            return [3, 4]
        if self._facts.title:
            return [3, 4, 5]
        return [4] if size == WALLS_SIZE else [4, 5]

    # Who began

    def likely_orders(self, game: Game) -> list[Tokens]:
        """Each pair of tokens that it may have, with the first player's first."""
        tokens, first, facts = self.tokens, self._settings.first, self._facts
        said = facts.mover or facts.last_mover
        if not tokens:
            mover = facts.mover if facts.mover and marks.is_like_token(facts.mover) else None
            return [marks.unseen_tokens(mover if first is None else first, game.tokens)]
        one, two = tokens if len(tokens) == 2 else marks.with_rival(tokens[0], game.tokens)
        if said and len(said) == len(tokens) == 1 and not marks.starting_with(said, (one, two)):
            two = marks.as_mark(said)  # The caption names the player who has no token yet.
        usual = marks.usual_order((one, two))
        stated = marks.starting_with(first or said or "", (one, two))
        if first is not None:
            if stated is None:
                has = f" is {quoted(first)}, but the tokens are {one} and {two}"
                raise NotationError(Setting("first"), has)
            return [stated]
        lead = self._marks.count(one) - (self._marks.count(two) if two in tokens else 0)
        if lead:  # Planes have no tokens of their own, so only their counts can tell.
            is_by_counts = stated or self._style == "planes"
            return [usual if usual and not is_by_counts else (one, two) if lead > 0 else (two, one)]
        if stated:
            # Many programs still call the winner the mover, once the game is over.
            stones = self.bits(game, stated[0])
            has_won = not game.rule_set.has_margin and rules.has_line(game, stones)
            return [stated if facts.mover and not has_won else (stated[1], stated[0])]
        if facts.unclear:
            raise NotationError(f"the key {quoted(facts.unclear)} may say whose turn it is")
        if said and marks.is_like_token(said):
            raise NotationError(f"it names {quoted(said)}, but the tokens are {one} and {two}")
        return [usual] if usual else [(one, two), (two, one)]


@lru_cache(maxsize=128)
def bits_in_reading_order(size: Size, stride: int) -> list[int]:
    rows, cols = size
    return [1 << stride * col + row for row in reversed(range(rows)) for col in range(cols)]


def size_of(grid: Grid) -> Size:
    return len(grid), len(grid[0]) if grid else 0


def is_board(grid: Grid) -> bool:
    return len(set(map(len, grid))) == 1 and all(side in SIDES for side in size_of(grid))


def require_board(grid: Grid) -> Size:
    if len(set(map(len, grid))) > 1:
        lengths = ", ".join(str(len(row)) for row in grid[:MAX_SIDE])
        raise NotationError(f"the rows of a grid must be equally long, but these have {lengths}")
    if not is_board(grid):
        size = "{}x{}".format(*size_of(grid))
        raise NotationError(f"a board has {MIN_SIDE} to {MAX_SIDE} rows and columns, not {size}")
    return size_of(grid)


def without_blank_ends(grid: Grid) -> Grid:
    inked = [at for at, row in enumerate(grid) if any(row)]
    return grid[inked[0] : inked[-1] + 1] if inked else []


def untrimmed(grid: Grid, size: Size) -> list[Grid]:
    """Each board of a size that trimming its blank space may have left as this grid."""
    (rows, cols), grid = size, without_blank_ends(grid)
    if not grid or len(grid) > rows or any(any(row[cols:]) for row in grid):
        return []
    padded = [[*row, *[""] * cols][:cols] for row in grid]
    if padded[0][0] and not padded[0][-1]:
        raise NotationError("the first row may have lost spaces; put a dot in each empty cell")
    spare, blank = rows - len(grid), [[""] * cols]
    if spare and all(chain(*padded)):
        return []  # With no blank cell in sight, the missing rows may have had any marks.
    return [blank * above + padded + blank * (spare - above) for above in range(spare, -1, -1)]


def folded(cells: list[str], size: Size, by_columns: bool) -> Grid:
    """The rows of flat cells."""
    rows, cols = size
    if by_columns:
        return [cells[height::rows] for height in reversed(range(rows))]
    return [cells[start : start + cols] for start in range(0, len(cells), cols)]


def turned(columns: Grid) -> Grid:
    """The rows of a board that was given as columns, each from the bottom."""
    return folded(list(chain(*columns)), require_board(columns)[::-1], by_columns=True)


def rests(grid: Grid, empty: set[str]) -> bool:
    """Whether no token is above an empty cell."""
    return not any(
        upper not in empty and lower in empty
        for row, below in pairwise(grid)
        for upper, lower in zip(row, below, strict=True)
    )
