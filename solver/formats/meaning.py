"""From cells or moves to positions.

Every notation ends here, so the same cells have one meaning. Nothing is chosen here: each likely
meaning is tried, and `reader` answers only if just one of them is legal.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from c3.solver.errors import IllegalPositionError, InputError, NotationError, Setting
from c3.solver.formats import grids, marks, moves
from c3.solver.formats.grids import CONNECT_4_SIZE, SIDES, USUAL_SIZES, MarkedGrid, size_of
from c3.solver.formats.request import Cells, Content, Grid, Reading, Settings, Size
from c3.solver.games import notation
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, RULE_SETS, TICTACTOE, WALLS, RuleSet
from c3.solver.games.game import Game, usual_game
from c3.solver.games.legality import obstacle, require_reachable
from c3.solver.games.position import Position

_OUTCOMES = {"win", "loss", "draw", "positive", "negative", "true", "false"}  # End a UCI row.
UNCLEAR_SIZE = "blank space does not show how large the board is"
UNCLEAR_GAME = "the board does not show what is played on it"
UNCLEAR_EMPTY = "it is unclear which mark is the empty cell; write a dot for it"


class Option(NamedTuple):
    """A legal meaning. One with a doubt is never answered, even if it is the only one."""

    reading: Reading
    doubt: str = ""


class Options:
    """The legal meanings of some content, and why the others are not."""

    def __init__(self, content: Content, settings: Settings) -> None:
        self.legal: list[Option] = []
        self.errors: list[InputError] = []
        self._facts, self._settings = content.facts, content.facts.added_to(settings)
        self._named = RULE_SETS.get(self._settings.game or self._facts.title or "")
        with self._trying():
            self._add_all(content)

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.append(error)

    def _add_all(self, content: Content) -> None:
        settings, named, pairs = self._settings, self._named, content.pairs
        as_numbers, as_pairs = content._replace(pairs=None), Content(pairs=pairs)
        has_numbers = content.columns is not None or content.numbers is not None
        takes_cells = named is not None and not named.moves_are_columns
        if settings.by_columns and not content.layouts:
            raise NotationError(Setting("by_columns"), " is for cells, but these are moves")
        if pairs and has_numbers and (named is CONNECT or (len(pairs) == 1 and not takes_cells)):
            pairs = None

        if content.lettered:
            is_open = set("".join(content.lettered)) <= set("abc123") and settings.names_no_game
            self._add_moves(named or CONNECT, content, "these may be cells" if is_open else "")
        elif pairs and has_numbers and not named and settings.connect:
            doubt = "these numbers may be columns, or pairs of row and column"
            self._add_moves(CONNECT, as_numbers, doubt)
            self._add_moves(TICTACTOE, as_pairs, doubt)
        elif pairs:
            self._add_moves(named or (CONNECT if settings.connect else TICTACTOE), as_pairs)
        elif settings.by_columns or not has_numbers:
            self._add_layouts(content.layouts)
        else:
            self._add_numbers(as_numbers, named or CONNECT)

    def _add_numbers(self, content: Content, rule_set: RuleSet) -> None:
        """A row of numbers is moves, or a whole board's cells, or may be either."""
        settings, columns = self._settings, content.columns
        numbers = content.layouts[0].rows[0] if content.layouts else []
        are_cells = self._look_like_cells(numbers, rule_set)
        if rule_set.moves_are_columns or not are_cells:
            self._add_moves(rule_set, content)
        if columns and self.legal and (settings.names_a_board or settings.one_based):
            return  # Bare digits are c3's own notation for columns.
        sizes = self._sizes_of(len(numbers))
        holds_a_line = any(min(size) >= (settings.connect or 0) for size in sizes)
        if are_cells or (self.legal and holds_a_line):  # Any legal board puts the moves in doubt.
            as_moves, self.errors = self.errors, []
            is_open = columns and len(columns) < 3 * MAX_SIDE and not self._named
            doubt = "these digits may be cells or columns" if is_open else ""
            self._add_layouts(content.layouts, doubt)
            self.errors = as_moves + self.errors if columns else self.errors + as_moves

    def _look_like_cells(self, numbers: list[str], rule_set: RuleSet) -> bool:
        """As against a list of moves with a mistake in it."""
        settings, sizes, kinds = self._settings, self._sizes_of(len(numbers)), set(numbers)
        if not rule_set.moves_are_columns:
            return bool(sizes) and (len(kinds) <= 3 or marks.unnumbered(numbers) != numbers)
        if (settings.rows, settings.cols) in sizes:
            return len(kinds) <= 3
        overflows = len(numbers) > len(kinds) * MAX_SIDE  # So they cannot be columns.
        has_usual_size = (settings.connect or 0) > 3 and not (settings.rows or settings.cols)
        has_size = CONNECT_4_SIZE in sizes if has_usual_size else bool(sizes)
        return has_size and (overflows or kinds <= marks.CELL_NUMBERS)

    def _keep(self, reading: Reading, doubt: str) -> None:
        """Keep a reading, if it agrees with all else that was said."""
        facts, layout, position = self._facts, self._settings.layout, reading.position
        if layout and position.game != layout:
            raise NotationError("the position's size or walls differ from ", Setting("layout"))
        if facts.ply not in (None, position.ply):
            raise NotationError(f"the board has {position.ply} tokens, but `moves` has {facts.ply}")
        said = facts.mover or facts.last_mover
        if said and self._settings.first is None and not position.is_over:
            order = marks.starting_with(said, reading.tokens)
            if order and (order[0] == reading.to_move(position)) != bool(facts.mover):
                claim = "is to move" if facts.mover else "moved last"
                raise IllegalPositionError(f"it says that {said} {claim}, but the counts do not")
        if facts.later_moves is not None:
            later = [notation.parse_move(text, position.game) for text in facts.later_moves.split()]
            *history, position = notation.play_moves(position, later)
            reading = reading._replace(position=position, history=history)
        self.legal.append(Option(reading, doubt))

    # Moves

    def _add_moves(self, rule_set: RuleSet, content: Content, doubt: str = "") -> None:
        settings = self._settings
        with self._trying():
            game = settings.layout or self._game_of_moves(rule_set, content)
            *history, position = moves.play(game, content, settings)
            tokens = marks.unseen_tokens(settings.first, game.tokens)
            self._keep(Reading(position, tokens, settings, history), doubt)

    def _game_of_moves(self, rule_set: RuleSet, content: Content) -> Game:
        settings, sides = self._settings, self._facts.sides
        rows, cols = settings.rows, settings.cols
        if sides and rows is None and cols is None:
            rows, cols = CONNECT_4_SIZE if set(sides) == set(CONNECT_4_SIZE) else sides
        line = 4 if content.lettered and settings.connect is None else settings.connect
        return usual_game(rule_set.name, line, rows, cols)

    # The size of a board

    def _add_layouts(self, layouts: Sequence[Cells], doubt: str = "") -> None:
        """The settings choose among layouts, then a usual size, and then the rules of the game."""
        shaped: list[Cells] = []
        for cells in chain.from_iterable(map(self._shaped, layouts)):
            if all(cells.rows != other.rows for other in shaped):
                shaped.append(cells)
        shaped = [cells for cells in shaped if self._fits(size_of(cells.rows))] or shaped
        if len(shaped) > 1:
            likely = *USUAL_SIZES, *self._usual_sizes()
            usual = [cells for cells in shaped if size_of(cells.rows) in likely]
            if len(usual) == 1 and usual[0].size_by != "guess":
                shaped = usual
            elif any(cells.size_by == "guess" for cells in shaped):
                sizes = dict.fromkeys("{}x{}".format(*size_of(cells.rows)) for cells in shaped)
                doubt = f"the board may be {' or '.join(sizes)}"
        for cells in shaped:
            with self._trying():
                self._add_cells(cells, doubt or self._doubt_of_size(cells))

    def _shaped(self, cells: Cells) -> Iterator[Cells]:
        """A grid as it is, or in each shape that a flat or a trimmed one may have."""
        by_columns = self._settings.by_columns
        if len(cells.rows) == 1:
            ways = list(self._folded(cells.rows[0]))
        elif cells.size_by == "trimmed":
            sizes = [] if by_columns else self._usual_sizes()
            ways = [way for size in sizes for way in grids.untrimmed(cells.rows, size)]
            if not ways:
                self.errors.append(NotationError(UNCLEAR_SIZE, "; put a dot in each empty cell"))
        else:
            ways = [grids.turned(cells.rows) if by_columns else cells.rows]
        return (cells._replace(rows=way) for way in ways)

    def _folded(self, flat: list[str]) -> Iterator[Grid]:
        has_outcome = bool(flat) and flat[-1] in _OUTCOMES and flat.count(flat[-1]) == 1
        flat = flat[:-1] if has_outcome else flat
        if not (sizes := self._sizes_of(len(flat))):
            given = " of the given size" if self._settings.rows or self._settings.cols else ""
            self.errors.append(NotationError(f"{len(flat)} cells make no board{given}"))
        for size in sizes:
            ways = [grids.folded(flat, size, self._settings.by_columns)]
            if size == CONNECT_4_SIZE and "B" in flat and set(flat) <= set("XOB"):
                as_uci = grids.folded(flat, size, by_columns=True)  # The marks of that data set.
                resting = [grid for grid in (as_uci, *ways) if grids.rests(grid, {"B"})]
                ways = resting if resting and not has_outcome else [as_uci]
            yield from ways

    def _sizes_of(self, count: int) -> list[Size]:
        """The boards of so many cells. Unless a side is given, 6x7 or a square hides the rest."""
        sizes = [(rows, count // rows) for rows in SIDES if count % rows == 0]
        sizes = [size for size in sizes if size[1] in SIDES and self._fits(size)]
        return [size for size in sizes if size == CONNECT_4_SIZE or size[0] == size[1]] or sizes

    def _fits(self, size: Size) -> bool:
        settings, sides = self._settings, self._facts.sides
        is_free = sides is None or settings.rows or settings.cols
        return settings.fits(size) and bool(is_free or sides in (size, size[::-1]))

    def _usual_sizes(self) -> list[Size]:
        """The size that was given, or else that of the game's usual board."""
        settings, sides, rule_set = self._settings, self._facts.sides, self._named or CONNECT
        sizes: Sequence[Size] = USUAL_SIZES
        if sides:
            sizes = [sides, sides[::-1]]
        elif settings.connect or rule_set is not CONNECT:
            sizes = [usual_game(rule_set.name, settings.connect)[:2]]
        sizes = [(settings.rows or rows, settings.cols or cols) for rows, cols in sizes]
        return [size for size in dict.fromkeys(sizes) if all(side in SIDES for side in size)]

    def _doubt_of_size(self, cells: Cells) -> str:
        """Blank space never sets a size."""
        if cells.size_by in ("text", "guess"):
            return ""
        is_named = self._named or self._settings.names_a_board or self._facts.sides
        is_usual = size_of(cells.rows) in self._usual_sizes()
        return "" if is_usual and (is_named or cells.size_by == "spaces") else UNCLEAR_SIZE

    # Its marks, its game, and who began

    def _add_cells(self, cells: Cells, doubt: str) -> None:
        settings, facts, size = self._settings, self._facts, grids.require_board(cells.rows)
        notation.require_size(size, settings.rows, settings.cols)
        if facts.sides and not self._fits(size):
            raise NotationError("the grid is {}x{}, but it says {}x{}".format(*size, *facts.sides))
        given = marks.unnumbered(list(chain(*cells.rows)))
        if not (legends := marks.legends(given)):
            raise marks.too_many(given)
        said = settings.first or facts.mover or facts.last_mover or ""
        if self._named is WALLS:
            legends = [one for one in legends if one.walls] or legends
        legends = [one for one in legends if one.empty != marks.as_mark(said)] or legends
        for legend in legends:
            # The rules choose among legends only if the game is known, as it is on 6x7.
            is_known = not settings.names_no_game or (size == CONNECT_4_SIZE and not legend.walls)
            is_player = said.isalpha() and said.upper() in (legend.empty, *legend.walls)
            is_unclear = legend.is_odd or is_player or (len(legends) > 1 and not is_known)
            grid = MarkedGrid(cells, legend, settings, facts)
            self._add_grid(cells, grid, UNCLEAR_EMPTY if is_unclear else doubt)

    def _add_grid(self, cells: Cells, grid: MarkedGrid, doubt: str) -> None:
        settings, likely = self._settings, grid.likely_games(self._named)
        if grid.tokens == ["O"] and len(likely) > 1:  # It may be tic-tac-toe, where O began.
            doubt = doubt or UNCLEAR_GAME
        is_as_given = settings.rows or settings.cols or settings.by_columns
        if likely[0][0] is CONNECT and not is_as_given and grid.may_be_columns():
            doubt = "these may be the 7 columns of a 6x7 board, or the rows of a 7x6 board"
            turned = Options(
                Content([cells], facts=self._facts), settings._replace(by_columns=True)
            )
            self.legal += (Option(option.reading, doubt) for option in turned.legal)
        for rule_set, line in likely:
            with self._trying():
                if cells.style == "own" and "#" in grid.tokens and "#" not in rule_set.tokens:
                    raise NotationError(f"# is a Connect token; {rule_set.name} has X and O")
                self._add_game(grid, _game(rule_set.name, line, grid.size), doubt)

    def _add_game(self, grid: MarkedGrid, game: Game, doubt: str) -> None:
        layout = self._settings.layout
        if walls := grid.bits(game, *grid.walls) or (layout.walls if layout else 0):
            game = game.with_walls(walls)
        if game.rule_set.moves_are_columns:
            grid.require_upright()
        for order in grid.likely_orders(game):
            stones = (grid.bits(game, token) if token in grid.tokens else 0 for token in order)
            position = Position(game, *stones)
            with self._trying():
                require_reachable(position, order)
                self._keep(Reading(position, order, self._settings), doubt)


def plain_array(board: Any, settings: Settings) -> Reading | None:
    """A shortcut for what programs ask most: a legal 6x7 array, where 1 began against 2 or -1."""
    is_plain = settings.game in (None, CONNECT.name) and settings.first in (None, "1")
    if getattr(board, "shape", None) != CONNECT_4_SIZE or not hasattr(board, "ravel"):
        return None
    if not (is_plain and settings.fits(CONNECT_4_SIZE)) or settings.by_columns or settings.layout:
        return None
    game = _game(CONNECT.name, 4 if settings.connect is None else settings.connect, CONNECT_4_SIZE)
    cells, stones = board.ravel().tolist(), {1: 0, 2: 0, -1: 0}
    bits = grids.bits_in_reading_order(CONNECT_4_SIZE, game.stride)
    try:
        for bit, cell in zip(bits, cells, strict=True):
            if cell != 0:
                stones[cell] |= bit
    except (KeyError, TypeError, ValueError):
        return None
    position = Position(game, stones[1], stones[2] or stones[-1])
    if (stones[2] and stones[-1]) or obstacle(*position, set()):
        return None
    return Reading(position, ("1", "-1" if stones[-1] else "2"), settings)


@lru_cache(maxsize=256)
def _game(name: str, line: int, size: Size) -> Game:
    return usual_game(name, line, *size)
