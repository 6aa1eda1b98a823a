"""The idea of c3: look a position up in what was solved offline, and search only for the rest.

`look_up` asks the rules, then the board's table, then its books. `solve` hands what they leave
open to the search. Everything that needs a position's value comes through those two.
"""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from c3.solver.errors import OnNotice
from c3.solver.evaluation.evaluation import Evaluation, Source, evaluation_of
from c3.solver.evaluation.stores import NoStores, Stores
from c3.solver.formats.reader import PositionSpec, as_position
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position
from c3.solver.games.proof import EXACT, WHO_WINS, Proof, Reach, by_the_rules, to_children
from c3.solver.games.rules import Merit
from c3.solver.search.clock import Deadline, OutOfTime, Unfinished
from c3.solver.search.searches import Searches
from c3.solver.system.arguments import job_count, milliseconds
from c3.solver.tables.table import Folder, table_folder

DEFAULT_TIME_MS = 30_000
KEPT_EVALUATORS = 2


class Solution(NamedTuple):
    merit: Merit
    cell: Bitboard  # A best move; none in a finished game.
    source: Source


class Evaluator:
    """Answers exactly or not at all. It remembers its searches, so keep one for many calls.

    A table or book that cannot be used is a TableError. With `on_notice`, that is told of
    it instead, and search takes over. `memory` is the bytes of a search's transposition table.
    """

    def __init__(
        self,
        db: Folder = None,
        *,
        tables: bool = True,
        jobs: int | None = None,
        memory: int | None = None,
        on_notice: OnNotice | None = None,
    ) -> None:
        self.db, self.jobs = db and table_folder(db), job_count(jobs)
        self.stores = Stores(self.db, on_notice) if tables else NoStores()
        self.searches = Searches(self.jobs, memory)

    def look_up(self, position: Position, deadline: Deadline) -> tuple[Proof, Source]:
        """All that is known without search. A book may know only bounds, or nothing."""
        if proof := by_the_rules(position):
            return proof, "rules"
        with deadline.paused():  # Opening a file is not thinking.
            if proof := self.stores.from_table(position):
                return proof, "table"
            return self.stores.from_books(position), "book"

    def solve(self, position: Position, deadline: Deadline, reach: Reach = EXACT) -> Solution:
        """The merit and a best move. Raises Unfinished, with what was proven in the time."""
        proof, source = self.look_up(position, deadline)
        if proof.settles(reach) and (proof.cell or position.is_over):
            return Solution(proof.within(reach).low, proof.cell, source)
        search = self.searches.of(position.game, deadline)
        merit, cell = search.solve(position, deadline, reach, self.stores.after(position, proof))
        return Solution(merit, cell, source if proof.settles(reach) else "search")

    def merit(self, position: Position, deadline: Deadline, reach: Reach = EXACT) -> Merit:
        """`solve`, which is quicker when it needs no best move."""
        proof, _ = self.look_up(position, deadline)
        if proof.settles(reach):
            return proof.within(reach).low
        search = self.searches.of(position.game, deadline)
        return search.merit(position, deadline, reach, self.stores.after(position, proof))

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
        reach = EXACT if plies else WHO_WINS
        try:
            merit, cell, source = self.solve(position, deadline, reach)
            proof = Proof(merit, merit, cell)
            children = to_children(position, proof) if moves else {}
        except Unfinished as proven:
            proof, children, source = Proof(), proven.children, "search"
        for cell, known in children.items() if moves else ():
            if not known.settles(reach):  # Even after the deadline, a table or book may know it.
                child = position.with_token(cell)
                children[cell] = known.joined(self._bounds(child, deadline, reach))
        return evaluation_of(position, source, proof, children, reach, moves=moves)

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
            child, _ = self.look_up(position.with_token(cell), deadline)
            if (opponent_gains := child.answer(1 - merit)) is not None:
                return not opponent_gains
            search = self.searches.of(position.game, deadline)
            return search.reaches(position, cell, merit, deadline)

        cells = (cell for cell in position.next_cells() if cell == best or keeps_value(cell))
        return position.moves_into(sum(cells))

    def prepare(self, game: Game) -> bool:
        """Load what this game will need, so that no clock pays for it. True if that is search."""
        self.stores.check(game)
        return not self.stores.table(game) and bool(self.searches.of(game, Deadline()))

    def _bounds(self, position: Position, deadline: Deadline, reach: Reach) -> Proof:
        try:
            merit = self.merit(position, deadline, reach)
        except Unfinished as proven:
            return Proof(proven.low, proven.high)
        return Proof(merit, merit)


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
