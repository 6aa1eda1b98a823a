"""The one place that values a position: by the rules, a table, the book, or search."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from c3.solver.errors import C3Error, TableError
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move, usual_game
from c3.solver.games.position import Position, Value
from c3.solver.games.rule_set import Book
from c3.solver.games.rules import UNSETTLED, Merit
from c3.solver.search.clock import Deadline, OutOfTime
from c3.solver.system.machine import usable_cores
from c3.solver.tables.table import Folder, Table, book_path, table_folder, table_path

if TYPE_CHECKING:
    from c3.solver.search.exact import Search

Source = Literal["rules", "table", "book", "search"]

DEFAULT_TIME_MS = 30_000
MOST_CELLS_BUILT_ON_NEED = 9
KEPT_SEARCHES = 4
KEPT_TABLES = 16


class Solution(NamedTuple):
    merit: Merit
    cell: Bitboard  # A best move; none in a finished game.
    source: Source


class Evaluation(NamedTuple):
    """What was proven about a position. None stands for what was not."""

    position: Position
    value: Value | None
    best: Move | None
    source: Source
    moves: dict[Move, Value | None]  # A move's plies include that move.


class Evaluator:
    """Answers exactly or not at all. It remembers its searches, so keep one for many calls.

    A table that cannot be used is a TableError. With `on_bad_table`, that is called with the
    error instead, and search takes over.
    """

    def __init__(
        self,
        db: Folder = None,
        *,
        tables: bool = True,
        jobs: int | None = None,
        on_bad_table: Callable[[TableError], None] | None = None,
    ) -> None:
        self._db, self._use_tables, self._on_bad_table = db, tables, on_bad_table
        self._jobs = jobs or usable_cores()
        self._loading = threading.Lock()
        self._table_of = lru_cache(KEPT_TABLES)(self._open_table)
        self._search_of = lru_cache(KEPT_SEARCHES)(self._new_search)
        self._given_up: set[Game | Book] = set()

    def evaluate(
        self, position: Position, time_ms: float | None = DEFAULT_TIME_MS, *, moves: bool = True
    ) -> Evaluation:
        """The value and a best move and, unless `moves` is off, the value of every move."""
        return self.evaluate_until(position, Deadline(time_ms), moves=moves)

    def evaluate_until(self, position: Position, deadline: Deadline, *, moves: bool) -> Evaluation:
        values: dict[Move, Value | None] = dict.fromkeys(position.moves() if moves else ())
        value, best = None, None
        source: Source = "search"
        with suppress(OutOfTime):
            merit, cell, source = self.solve(position, deadline)
            value = position.value_of(merit)
            best = position.move_into(cell) if cell else None
        for move in values:
            with suppress(OutOfTime):  # Even then, the rules or a table may know the next move.
                if move == best:
                    values[move] = value
                else:
                    values[move] = position.value_of(
                        -self.solve(position.play(move), deadline).merit
                    )
        return Evaluation(position, value, best, source, values)

    def solve(self, position: Position, deadline: Deadline) -> Solution:
        """Raises OutOfTime."""
        return self._known(position, deadline) or Solution(
            *self._search(position.game, deadline).solve(position, deadline), "search"
        )

    def best_moves(self, position: Position, deadline: Deadline) -> list[Move]:
        """All the moves that keep the position's value. Raises OutOfTime."""
        merit, best, _ = self.solve(position, deadline)

        def keeps_value(cell: Bitboard) -> bool:
            if known := self._known(position.with_token(cell), deadline):
                return -known.merit == merit
            return self._search(position.game, deadline).reaches(position, cell, merit, deadline)

        cells = bits.each(rules.playable(position.game, position.filled))
        return position.moves_into(sum(c for c in cells if c == best or keeps_value(c)))

    def prepare(self, game: Game) -> bool:
        """Load what this game will need, so that no clock pays for it. True if that is search."""
        with self._forgiving(game):
            if table := self._table(game):
                table.check()  # Damage found in mid-game would mean loading search on the clock.
                return False
        self._search(game, Deadline())
        return True

    def _known(self, position: Position, deadline: Deadline) -> Solution | None:
        game, sides = position.game, position.sides
        merit = rules.settled_merit(game, *sides)
        if merit != UNSETTLED:
            wins = 0 if position.is_over else rules.winning_cells(game, *sides)
            return Solution(merit, bits.lowest(wins), "rules")
        if entry := self._lookup(game, position, deadline):
            return Solution(*entry, "table")
        book = game.book
        in_range = book and position.empties >= book.least_empties
        if book and in_range and (entry := self._lookup(book, position, deadline)):
            return Solution(*entry, "book")
        return None

    def _lookup(
        self, of: Game | Book, position: Position, deadline: Deadline
    ) -> tuple[Merit, Bitboard] | None:
        """In the table of a game, or in a book."""
        with self._forgiving(of):
            with deadline.paused():
                table = self._table(of)
            if table:
                return table.entry(position) if table.about["complete"] else table.lookup(position)
        return None

    def _table(self, of: Game | Book) -> Table | None:
        return self._table_of(of) if self._use_tables and of not in self._given_up else None

    @contextmanager
    def _forgiving(self, of: Game | Book) -> Iterator[None]:
        try:
            yield
        except TableError as error:
            if self._on_bad_table is None:
                raise
            self._given_up.add(of)
            self._on_bad_table(error)

    def _open_table(self, of: Game | Book) -> Table | None:
        if isinstance(of, Book):
            path = book_path(of)
        else:
            with suppress(OSError, C3Error):  # With nowhere to keep it, search does as well.
                build_if_tiny(of, self._db)
            path = table_path(of, self._db)
        return Table(path, of) if path.exists() else None

    def _search(self, game: Game, deadline: Deadline) -> "Search":
        with deadline.paused(), self._loading:
            shared = game.rule_set.one_search
            return self._search_of(usual_game(game.name, game.connect) if shared else game)

    def _new_search(self, game: Game) -> "Search":
        from c3.solver.search.exact import Search  # Loads Numba.

        return Search(game, self._jobs)


def build_if_tiny(game: Game, db: Folder) -> None:
    """The table of a usual board of 3x3 takes a moment, so nobody has to ask for it."""
    tiny = bits.count(game.cells) <= MOST_CELLS_BUILT_ON_NEED
    if tiny and game == usual_game(game.name, game.connect) and not table_path(game, db).exists():
        from c3.solver.tables.build import build_table  # Loads NumPy.

        build_table(game, db, jobs=1)


def evaluate(
    position: Position, time_ms: float | None = DEFAULT_TIME_MS, *, moves: bool = True
) -> Evaluation:
    """`Evaluator.evaluate`, on one evaluator that the whole program shares."""
    return _shared_evaluator(table_folder()).evaluate(position, time_ms, moves=moves)


_shared_evaluator = lru_cache(1)(Evaluator)
