"""From cells or moves to positions.

Every notation ends here, so the same cells have one meaning. Nothing is chosen here: each likely
meaning is tried, and `reader` answers only if just one of them is legal.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from c3.solver.errors import (
    IllegalPositionError,
    InputError,
    NotationError,
    Setting,
)
from c3.solver.formats import grids, marks, moves
from c3.solver.formats.grids import CONNECT_4_SIZE, SIDES, MarkedGrid, Rules, size_of
from c3.solver.formats.request import Cells, Content, Reading, Settings, Size
from c3.solver.games import notation
from c3.solver.games.catalogue import CONNECT, RULE_SETS, TICTACTOE, RuleSet
from c3.solver.games.game import Game, usual_game
from c3.solver.games.legality import obstacle, require_reachable
from c3.solver.games.position import Position

_OUTCOMES = {"win", "loss", "draw", "positive", "negative", "true", "false"}  # End a UCI row.


class Option(NamedTuple):
    """A legal meaning. One that is not sure is never answered, even if it is the only one."""

    reading: Reading
    is_sure: bool = True


class Options:
    """The legal meanings of some content, and why the others are not."""

    def __init__(self, content: Content, settings: Settings) -> None:
        self.legal: list[Option] = []
        self.errors: list[InputError] = []
        self._facts, self._settings = content.facts, content.facts.added_to(settings)
        with self._trying():
            self._add_all(content)

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.append(error)

    def _add_all(self, content: Content) -> None:
        settings = self._settings
        named = RULE_SETS.get(settings.game or self._facts.title or "")
        takes_cells = named is not None and not named.moves_are_columns
        columns, pairs = content.columns, content.pairs
        if settings.by_columns and not content.layouts:
            raise NotationError(Setting("by_columns"), " is for cells, but these are moves")
        has_columns = columns or content.numbers
        if pairs and has_columns and (named is CONNECT or (len(pairs) == 1 and not takes_cells)):
            pairs = None

        if content.lettered:
            self._add_moves(named or CONNECT, content)
        elif pairs and has_columns and not named and settings.connect:
            self._add_moves(CONNECT, content._replace(pairs=None), is_sure=False)
            self._add_moves(TICTACTOE, Content(pairs=pairs), is_sure=False)
        elif pairs:
            rule_set = named or (CONNECT if settings.connect else TICTACTOE)
            self._add_moves(rule_set, Content(pairs=pairs))
        elif settings.by_columns or (columns is None and content.numbers is None):
            self._add_layouts(content.layouts)
        else:
            self._add_numbers(content, named or CONNECT)

    def _add_numbers(self, content: Content, rule_set: RuleSet) -> None:
        """A row of numbers is moves, or a whole board's cells, or may be either."""
        settings, columns = self._settings, content.columns
        layouts = [
            cells for cells in content.layouts if self._may_be_cells(cells.rows[0], rule_set)
        ]
        if rule_set.moves_are_columns or not layouts:
            self._add_moves(rule_set, content._replace(pairs=None))
        # Digits are c3's own notation for columns, so any hint of Connect settles it.
        is_chosen = settings.chosen and settings.chosen.rule_set is rule_set
        is_settled = (
            columns and self.legal and (settings.names_a_board or settings.one_based or is_chosen)
        )
        if layouts and not is_settled:
            as_moves, self.errors = self.errors, []
            self._add_layouts(layouts)
            self.errors = as_moves + self.errors if columns else self.errors + as_moves

    def _may_be_cells(self, numbers: list[str], rule_set: RuleSet) -> bool:
        settings, sizes = self._settings, self._sizes_of(len(numbers))
        if not marks.CELL_NUMBERS.issuperset(numbers):
            return (
                not rule_set.moves_are_columns and marks.is_numbered(numbers) and len(numbers) == 9
            )
        has_usual_size = (settings.connect or 0) > 3 and not (settings.rows or settings.cols)
        return CONNECT_4_SIZE in sizes if has_usual_size and rule_set is CONNECT else bool(sizes)

    def _keep(self, reading: Reading, is_sure: bool) -> None:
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
        self.legal.append(Option(reading, is_sure))

    # Moves

    def _add_moves(self, rule_set: RuleSet, content: Content, is_sure: bool = True) -> None:
        settings, mover = self._settings, marks.as_mark(self._facts.mover or "")
        with self._trying():
            is_empty = not (content.columns or content.numbers or content.pairs or content.lettered)
            game = self._game_of_moves(rule_set, is_empty)
            if content.lettered and not settings.names_a_board:
                game = usual_game(rule_set.name, 4)
            *history, position = moves.play(game, content, settings)
            first = settings.first
            if first is None and (mover == "X" or (mover == "O" and "X" in game.tokens)):
                first = "XO"[(mover == "O") ^ (position.ply & 1)]  # Moves show no tokens.
            tokens = marks.unseen_tokens(first, game.tokens)
            self._keep(Reading(position, tokens, settings, history), is_sure)

    def _game_of_moves(self, rule_set: RuleSet, is_empty: bool) -> Game:
        settings, sides, chosen = self._settings, self._facts.sides, self._settings.chosen
        if settings.layout:
            return settings.layout
        is_open = not (settings.names_a_board or sides or self._facts.title)
        if chosen and is_open:
            has_such_moves = chosen.rule_set.moves_are_columns == rule_set.moves_are_columns
            if has_such_moves or is_empty:
                return chosen
        rows, cols = settings.rows, settings.cols
        if sides and rows is None and cols is None:
            rows, cols = CONNECT_4_SIZE if set(sides) == set(CONNECT_4_SIZE) else sides
        return usual_game(rule_set.name, settings.connect, rows, cols)

    # Cells

    def _add_layouts(self, layouts: Sequence[Cells]) -> None:
        shaped = self._likeliest([one for cells in layouts for one in self._shaped(cells)])
        if len(shaped) > 1:
            shaped = list(filter(self._is_playable, shaped)) or shaped
        for cells in shaped:
            with self._trying():
                self._add_grid(cells, is_sure=len(shaped) == 1)

    def _shaped(self, cells: Cells) -> Iterator[Cells]:
        """A grid as it is, or a flat list in each shape that it may have."""
        by_columns = self._settings.by_columns
        if len(cells.rows) != 1:
            yield cells._replace(rows=grids.turned(cells.rows)) if by_columns else cells
            return
        [flat] = cells.rows
        has_outcome = bool(flat) and flat[-1] in _OUTCOMES and flat.count(flat[-1]) == 1
        flat = flat[:-1] if has_outcome else flat
        if not (sizes := self._sizes_of(len(flat))):
            given = " of the given size" * bool(self._settings.rows or self._settings.cols)
            self.errors.append(NotationError(f"{len(flat)} cells make no board{given}"))
        for size in sizes:
            ways = [grids.folded(flat, size, by_columns)]
            if size == CONNECT_4_SIZE and "B" in flat and set(flat) <= set("XOB"):
                as_uci = grids.folded(flat, size, by_columns=True)  # The marks of that data set.
                resting = [grid for grid in (as_uci, *ways) if grids.rests(grid, {"B"})]
                ways = resting if resting and not has_outcome else [as_uci]
            yield from (cells._replace(rows=grid) for grid in ways)

    def _sizes_of(self, count: int) -> list[Size]:
        """The boards of so many cells. Unless a side is given, 6x7 or a square hides the rest."""
        sizes = [(rows, count // rows) for rows in SIDES if count % rows == 0]
        sizes = [size for size in sizes if size[1] in SIDES and self._fits(size)]
        return [size for size in sizes if _likelihood(size)] or sizes

    def _fits(self, size: Size) -> bool:
        settings, sides = self._settings, self._facts.sides
        is_free = sides is None or settings.rows or settings.cols
        return settings.fits(size) and bool(is_free or sides in (size, size[::-1]))

    def _likeliest(self, shaped: list[Cells]) -> list[Cells]:
        """One layout stands alone if it takes the text as it is, and has the likeliest size."""
        distinct: list[Cells] = []
        for cells in shaped:
            if all(cells.rows != other.rows for other in distinct):
                distinct.append(cells)
        fitting = [cells for cells in distinct if self._fits(size_of(cells.rows))] or distinct
        ranks = [_likelihood(size_of(cells.rows)) for cells in fitting]
        best = [cells for cells, rank in zip(fitting, ranks, strict=True) if rank == max(ranks)]
        return best if len(best) == 1 and best[0].is_literal else fitting

    def _is_playable(self, cells: Cells) -> bool:
        """Whether a layout is a position of some likely game, whoever began."""
        firsts = [self._settings.first]
        with suppress(InputError):
            firsts += marks.tokens_among(marks.unnumbered(list(chain(*cells.rows))))
        return any(self._options_of(cells, first=first) for first in firsts)

    def _options_of(self, cells: Cells, **changes: object) -> list[Option]:
        """Those of one shaped layout, under other settings."""
        settings = self._settings.changed({"by_columns": False} | changes)
        return Options(Content([cells], facts=self._facts), settings).legal

    def _add_grid(self, cells: Cells, is_sure: bool) -> None:
        settings, size = self._settings, grids.require_board(cells.rows)
        notation.require_size(size, settings.rows, settings.cols)
        if self._facts.sides and not self._fits(size):
            raise NotationError(
                "the grid is {}x{}, but it says {}x{}".format(*size, *self._facts.sides)
            )
        grid = MarkedGrid(cells, settings, self._facts)
        candidates, shows_game = grid.likely_games()
        if settled := self._chosen_game(cells, grid, candidates) or grid.default_game():
            candidates, shows_game = [settled], True
        is_as_given = settings.rows or settings.cols or settings.by_columns
        may_be_columns = candidates[0][0] is CONNECT and not is_as_given and grid.may_be_columns()

        for rule_set, line in candidates:
            with self._trying():
                if cells.style == "own" and "#" in grid.tokens and "#" not in rule_set.tokens:
                    raise NotationError(f"# is a Connect token; {rule_set.name} has X and O")
                game = _game(rule_set.name, line, size)
                self._add_game(grid, game, is_sure and shows_game and not may_be_columns)
        if may_be_columns:
            as_columns = self._options_of(cells, by_columns=True)
            self.legal += (option._replace(is_sure=False) for option in as_columns)

    def _chosen_game(self, cells: Cells, grid: MarkedGrid, likely: list[Rules]) -> Rules | None:
        """The explorer's game, if it is a likely one. On its very size, its line is likely too."""
        chosen = self._settings.chosen
        if chosen is None or not self._settings.names_no_game:
            return None
        rules = chosen.rule_set, chosen.connect
        suits = not grid.tokens or any(rule_set is chosen.rule_set for rule_set, _ in likely)
        if rules not in likely and not (suits and chosen[:2] == grid.size):
            return None
        return rules if self._options_of(cells, game=chosen.name, connect=chosen.connect) else None

    def _add_game(self, grid: MarkedGrid, game: Game, is_sure: bool) -> None:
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
                self._keep(Reading(position, order, self._settings), is_sure)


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


def _likelihood(size: Size) -> int:
    return 2 if size in grids.USUAL_SIZES else int(size[0] == size[1])
