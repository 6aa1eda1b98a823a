"""The one place that values a position: by the rules, a table, a book, or search."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from c3.solver.errors import C3Error, Notice, OnNotice, TableError
from c3.solver.evaluation.book import Books, shipped_book
from c3.solver.formats.reader import PositionSpec, as_position
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move, usual_game
from c3.solver.games.notation import format_move
from c3.solver.games.position import Bounds, Position, Value, landing_cell
from c3.solver.games.rules import MAX_MERIT, UNSETTLED, Merit
from c3.solver.games.wording import describe_bounds, describe_value
from c3.solver.search.clock import Deadline, OutOfTime, Unfinished
from c3.solver.system.arguments import job_count, milliseconds, refusal, whole_number
from c3.solver.system.machine import format_bytes, usable_memory
from c3.solver.tables.table import Folder, Table, table_folder, table_path
from c3.store.locks import fork_safe_lock

if TYPE_CHECKING:
    from c3.solver.search.exact import Search

Source = Literal["rules", "table", "book", "search"]
SOURCES: tuple[Source, ...] = get_args(Source)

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
    bounds: Bounds | None = None  # What was proven of the score, where `value` is None.
    move_bounds: Mapping[Move, Bounds] = {}  # The same for each move.

    def describe(self, move: Move | None = None, tokens: tuple[str, str] | None = None) -> str:
        """In words, all that was proven of the position, or of one of its moves."""
        value = self.value if move is None else self.moves[move]
        bounds = self.bounds if move is None else self.move_bounds.get(move)
        if value is None and bounds:
            return describe_bounds(self.position.game, bounds, tokens)
        return describe_value(self.position.game, value, tokens)

    def _repr_html_(self) -> str:
        """For notebooks: the board with its best moves marked, beside the value of each move."""
        position, game, moves = self.position, self.position.game, self.moves
        best = {move for move in moves if self.value and moves[move] == self.value} | {self.best}
        cells = (landing_cell(game, position.filled, move) for move in best if move is not None)
        turn = "The game is over" if position.is_over else f"{position.to_move} to move"
        lines = [f"<b>{game}. {turn}: {self.describe()}.</b>"]
        lines += (
            f"{format_move(move)}: {self.describe(move)}" + " (best)" * (move in best)
            for move in moves
        )
        style = "display: flex; gap: 1em; align-items: flex-start"
        picture = position.to_svg(sum(cells))
        return f'<div style="{style}">{picture}<div>{"<br>".join(lines)}</div></div>'


class Evaluator:
    """Answers exactly or not at all. It remembers its searches, so keep one for many calls.

    A table or book that cannot be used is a TableError. With `on_notice`, that is told of
    it instead, and search takes over. `memory` is the bytes of a search's transposition table,
    and `books` opens the book of a game.
    """

    def __init__(
        self,
        db: Folder = None,
        *,
        tables: bool = True,
        jobs: int | None = None,
        memory: int | None = None,
        on_notice: OnNotice | None = None,
        books: Books = shipped_book,
    ) -> None:
        self.db, self._use_tables, self._on_notice = db and table_folder(db), tables, on_notice
        self.jobs = job_count(jobs)
        self._memory = None if memory is None else whole_number("memory", memory, least=1)
        if self._memory and self._memory > (most := usable_memory()):
            raise refusal(
                "memory", f"within this machine's {format_bytes(most)}", format_bytes(self._memory)
            )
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

    def evaluate_until(
        self, position: Position, deadline: Deadline, *, moves: bool, plies: bool = True
    ) -> Evaluation:
        """Without `plies` it searches only for who wins, and each value's plies mean nothing."""
        reach = MAX_MERIT if plies else 1
        value = best = bounds = None
        source: Source = "search"
        known: dict[Move, tuple[Merit, Merit]] = {}  # The least and the most that a move is worth.
        try:
            merit, cell, source = self.solve(position, deadline, reach)
            value, best = position.value_of(merit), position.move_into(cell) if cell else None
            known = dict.fromkeys(position.moves(), (-MAX_MERIT, merit if plies else MAX_MERIT))
        except Unfinished as proven:
            bounds = position.bounds_of(proven.low, proven.high)
            for cell, high in proven.ceilings.items():
                low = proven.low if cell == proven.best else -MAX_MERIT
                known[position.move_into(cell)] = low, high
        values: dict[Move, Value | None] = dict.fromkeys(position.moves() if moves else ())
        move_bounds = {}
        for move in values:
            try:  # Even after the deadline, the rules or a table may know the next position.
                is_best = move == best
                merit = 0 if is_best else -self.merit(position.play(move), deadline, reach)
                values[move] = value if is_best else position.value_of(merit)
            except Unfinished as proven:
                low, high = known[move]
                move_bounds[move] = position.bounds_of(
                    max(low, -proven.high), min(high, -proven.low)
                )
        return Evaluation(position, value, best, source, values, bounds, move_bounds)

    def solve(self, position: Position, deadline: Deadline, reach: Merit = MAX_MERIT) -> Solution:
        """Raises Unfinished. A search does not tell merits beyond `reach` apart."""
        return self._known(position, deadline) or Solution(
            *self._search(position.game, deadline).solve(position, deadline, reach), "search"
        )

    def merit(self, position: Position, deadline: Deadline, reach: Merit = MAX_MERIT) -> Merit:
        """`solve`, which is quicker when it needs no best move."""
        if known := self._known(position, deadline):
            return known.merit
        return self._search(position.game, deadline).merit(position, deadline, reach)

    def best_line(self, position: Position, deadline: Deadline) -> list[Move]:
        """The moves of best play to the end of the game, or as far as they are proven in time."""
        line = []
        with suppress(OutOfTime):
            while not position.is_over:
                line.append(position.move_into(self.solve(position, deadline).cell))
                position = position.play(line[-1])
        return line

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
        for source, table in self.stores(game, Position(game).empties):
            with self.forgiving(source, game):
                table.check()  # Damage found in mid-game would mean searching on the clock.
                if table.about["complete"]:
                    return False
        self.search_for(game)
        return True

    def stores(self, game: Game, empties: int) -> Iterator[tuple[Source, Table]]:
        """The table, then the book, that may hold a position with so many empty cells."""
        in_book = game.book and empties >= game.book.least_empties
        sources: tuple[Source, ...] = ("table", "book") if in_book else ("table",)
        for source in sources if self._use_tables else ():
            table, stored = None, _stored_under(source, game)
            if (source, stored) not in self._given_up:
                with self.forgiving(source, game):
                    table = self._openers[source](stored)
            if table:
                yield source, table

    def search_for(self, game: Game) -> "Search":
        from c3.solver.search.engines import engine_for  # A query from a table has no need of it.

        with _loading:
            shared = engine_for(game).any_board
            return self._search_of(usual_game(game.name, game.connect) if shared else game)

    def _known(self, position: Position, deadline: Deadline) -> Solution | None:
        game, sides = position.game, position.sides
        merit = rules.settled_merit(game, *sides)
        if merit != UNSETTLED:
            return Solution(merit, rules.settled_cell(game, *sides), "rules")
        with deadline.paused():
            stores = list(self.stores(game, position.empties))
        for source, table in stores:
            with self.forgiving(source, game):
                if table.about["complete"]:
                    return Solution(*table.entry(position), source)
                if entry := table.lookup(position):
                    return Solution(*entry, source)
        return None

    @contextmanager
    def forgiving(self, source: Source, game: Game) -> Iterator[None]:
        """Around each use of a store: with `on_notice`, a bad one is given up."""
        try:
            yield
        except TableError as error:
            if self._on_notice is None:
                raise
            self._given_up.add((source, _stored_under(source, game)))
            self._on_notice(Notice("searching instead, since ", error))

    def _open_table(self, game: Game) -> Table | None:
        with suppress(OSError, C3Error):  # With nowhere to keep it, search does as well.
            build_if_tiny(game, self.db)
        path = table_path(game, self.db)
        return Table(path, game) if path.exists() else None

    def _search(self, game: Game, deadline: Deadline) -> "Search":
        with deadline.paused():
            return self.search_for(game)

    def _new_search(self, game: Game) -> "Search":
        from c3.solver.search.exact import Search  # Nor has it of this.

        return Search(game, self.jobs, self._memory)


def _stored_under(source: Source, game: Game) -> Game:
    """One book serves every layout."""
    return usual_game(game.name, game.connect) if source == "book" else game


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
        return {move: position.value_of(-evaluator.merit(position.play(move), deadline))}
    merit, cell, _ = evaluator.solve(position, deadline)
    best = [position.move_into(cell)] if cell else []  # It is worth what the position is.
    return dict.fromkeys([None, *best], position.value_of(merit))
