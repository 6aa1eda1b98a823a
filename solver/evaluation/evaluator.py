"""The one place that values a position: by the rules, a table, a book, or search."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple

from c3.solver.errors import C3Error, Notice, OnNotice, TableError
from c3.solver.evaluation.book import Books, shipped_book
from c3.solver.formats.reader import PositionSpec, as_position
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move, usual_game
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position, Value, landing_cell
from c3.solver.games.rules import UNSETTLED, Merit
from c3.solver.games.wording import describe_value
from c3.solver.search.clock import Deadline, OutOfTime
from c3.solver.system.arguments import job_count, milliseconds
from c3.solver.tables.table import Folder, Table, table_folder, table_path
from c3.store.locks import fork_safe_lock

if TYPE_CHECKING:
    from c3.solver.search.exact import Search

Source = Literal["rules", "table", "book", "search"]

DEFAULT_TIME_MS = 30_000
MOST_CELLS_BUILT_ON_NEED = 9
KEPT_SEARCHES = 4
KEPT_TABLES = 16
KEPT_EVALUATORS = 2

_loading = fork_safe_lock()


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

    def _repr_html_(self) -> str:
        """For notebooks: the board with its best moves marked, beside the value of each move."""
        position, game, moves = self.position, self.position.game, self.moves
        best = {move for move in moves if self.value and moves[move] == self.value} | {self.best}
        cells = (landing_cell(game, position.filled, move) for move in best if move is not None)
        turn = "The game is over" if position.is_over else f"{position.to_move} to move"
        lines = [f"<b>{game}. {turn}: {describe_value(game, self.value)}.</b>"]
        lines += (
            f"{format_move(move)}: {describe_value(game, after)}" + " (best)" * (move in best)
            for move, after in moves.items()
        )
        style, picture = (
            "display: flex; gap: 1em; align-items: flex-start",
            position.to_svg(sum(cells)),
        )
        return f'<div style="{style}">{picture}<div>{"<br>".join(lines)}</div></div>'


class Evaluator:
    """Answers exactly or not at all. It remembers its searches, so keep one for many calls.

    A table or book that cannot be used is a TableError. With `on_notice`, that is told of
    it instead, and search takes over. `books` opens the book of a game.
    """

    def __init__(
        self,
        db: Folder = None,
        *,
        tables: bool = True,
        jobs: int | None = None,
        on_notice: OnNotice | None = None,
        books: Books = shipped_book,
    ) -> None:
        self.db, self._use_tables, self._on_notice = db and table_folder(db), tables, on_notice
        self._jobs = job_count(jobs)
        self._openers: dict[Source, Callable[[Game], Table | None]] = {
            "table": lru_cache(KEPT_TABLES)(self._open_table),
            "book": lru_cache(KEPT_TABLES)(books),
        }
        self._search_of = lru_cache(KEPT_SEARCHES)(self._new_search)
        self._given_up: set[tuple[Source, Game]] = set()

    def evaluate(
        self, position: PositionSpec, time_ms: float | None = DEFAULT_TIME_MS, *, moves: bool = True
    ) -> Evaluation:
        """The value and a best move and, unless `moves` is off, the value of every move."""
        deadline = Deadline(None if time_ms is None else milliseconds(time_ms))
        return self.evaluate_until(as_position(position), deadline, moves=moves)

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
        for source, stored in _stores_of(Position(game)):
            with self._forgiving(source, stored):
                if table := self._open(source, stored):
                    table.check()  # Damage found in mid-game would mean searching on the clock.
                    if table.about["complete"]:
                        return False
        self._search(game, Deadline())
        return True

    def _known(self, position: Position, deadline: Deadline) -> Solution | None:
        game, sides = position.game, position.sides
        merit = rules.settled_merit(game, *sides)
        if merit != UNSETTLED:
            return Solution(merit, rules.settled_cell(game, *sides), "rules")
        for source, stored in _stores_of(position):
            with self._forgiving(source, stored):
                with deadline.paused():
                    table = self._open(source, stored)
                if table and table.about["complete"]:
                    return Solution(*table.entry(position), source)
                if table and (entry := table.lookup(position)):
                    return Solution(*entry, source)
        return None

    def _open(self, source: Source, game: Game) -> Table | None:
        usable = self._use_tables and (source, game) not in self._given_up
        return self._openers[source](game) if usable else None

    @contextmanager
    def _forgiving(self, source: Source, game: Game) -> Iterator[None]:
        try:
            yield
        except TableError as error:
            if self._on_notice is None:
                raise
            self._given_up.add((source, game))
            self._on_notice(Notice("searching instead, since ", error))

    def _open_table(self, game: Game) -> Table | None:
        with suppress(OSError, C3Error):  # With nowhere to keep it, search does as well.
            build_if_tiny(game, self.db)
        path = table_path(game, self.db)
        return Table(path, game) if path.exists() else None

    def _search(self, game: Game, deadline: Deadline) -> "Search":
        with deadline.paused(), _loading:
            shared = game.rule_set.one_search
            return self._search_of(usual_game(game.name, game.connect) if shared else game)

    def _new_search(self, game: Game) -> "Search":
        from c3.solver.search.exact import Search  # Loads Numba.

        return Search(game, self._jobs)


def _stores_of(position: Position) -> Iterator[tuple[Source, Game]]:
    """Where a position may be stored, and under which game: one book serves every layout."""
    game = position.game
    yield "table", game
    if game.book and position.empties >= game.book.least_empties:
        yield "book", usual_game(game.name, game.connect)


def build_if_tiny(game: Game, db: Folder) -> None:
    """The table of a usual board of 3x3 takes a moment, so nobody has to ask for it."""
    tiny = bits.count(game.cells) <= MOST_CELLS_BUILT_ON_NEED
    if tiny and game == usual_game(game.name, game.connect) and not table_path(game, db).exists():
        from c3.solver.tables.build import build_table  # Loads NumPy.

        build_table(game, db, jobs=1)


def shared_evaluator(
    db: Folder = None, jobs: int | None = None, on_notice: OnNotice | None = None
) -> Evaluator:
    """The same `Evaluator` for the same arguments, so that calls gain from earlier searches."""
    return _evaluator_of(table_folder(db), jobs=jobs, on_notice=on_notice)


def forget_shared_evaluators() -> None:
    """Free the memory of their searches."""
    _evaluator_of.cache_clear()


def evaluate(
    position: PositionSpec, time_ms: float | None = DEFAULT_TIME_MS, *, moves: bool = True
) -> Evaluation:
    """`Evaluator.evaluate`, on one evaluator that the whole program shares."""
    return shared_evaluator().evaluate(position, time_ms, moves=moves)


_evaluator_of = lru_cache(KEPT_EVALUATORS)(Evaluator)


# Every open question gets a turn of each length, so that a hard one holds up no easy one. The
# search keeps what an unfinished turn proved.
TURNS_MS = (10, 100, 500, inf)


def values_as_proven(
    evaluator: Evaluator, position: Position, time_ms: float, abandoned: Callable[[], bool]
) -> Iterator[tuple[Move | None, Value]]:
    """Each move with its value, whose plies count that move. None stands for the position."""
    waiting: list[Move | None] = [None, *position.moves()]
    for turn_ms in TURNS_MS:
        for move in list(waiting):
            if move not in waiting:
                continue
            allowed_ms = min(turn_ms, time_ms)
            turn = Deadline(allowed_ms, abandoned)
            proven: dict[Move | None, Value] = {}
            with suppress(OutOfTime):
                proven = _prove(evaluator, position, move, turn)
            time_ms -= allowed_ms - 1000 * turn.seconds_left()  # Loading code is off the clock.
            yield from ((known, value) for known, value in proven.items() if known in waiting)
            waiting = [other for other in waiting if other not in proven]


def _prove(
    evaluator: Evaluator, position: Position, move: Move | None, deadline: Deadline
) -> dict[Move | None, Value]:
    if move is not None:
        return {move: position.value_of(-evaluator.solve(position.play(move), deadline).merit)}
    merit, cell, _ = evaluator.solve(position, deadline)
    best = [position.move_into(cell)] if cell else []  # It is worth what the position is.
    return dict.fromkeys([None, *best], position.value_of(merit))
