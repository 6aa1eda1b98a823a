"""Exact search: the top ply, shared among threads, over a kernel that answers yes or no."""

from collections.abc import Generator
from contextlib import closing

from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.layouts import standard_form
from c3.solver.games.position import Position
from c3.solver.games.rules import MAX_MERIT, UNSETTLED, Merit
from c3.solver.games.symmetry import smallest_image
from c3.solver.search.clock import Deadline
from c3.solver.search.engine import engine_for
from c3.solver.search.kernel_tools import NODES, STOPPED, background, new_meter, new_table
from c3.store.arrays import Array

INLINE_NODES = 30_000  # About a millisecond: a smaller search is not worth handing to a thread.


class Search:
    """Searches one game, or any walls layout, and keeps what it learns. Threads may share it."""

    def __init__(self, game: Game, jobs: int) -> None:
        self.nodes = 0  # With one job, a signature of the search.
        self._jobs = jobs
        self._engine = engine_for(game)
        self._table = new_table(self._engine.table_words)
        self._engine.probe(game, 0, 0, 0, self._table, new_meter(0))  # Loads the machine code.

    def solve(self, position: Position, deadline: Deadline) -> tuple[Merit, Bitboard]:
        """The merit of an unfinished position, and its first best cell in the engine's order."""
        cells = sorted(_distinct_cells(position), key=lambda c: -self._engine.weigh(position, c))
        ceilings = dict.fromkeys(cells, MAX_MERIT)
        questions = self._engine.questions(position)
        low, best = -MAX_MERIT, cells[0]
        while low < (high := max(ceilings.values())):
            open_questions = (merit for merit in questions if low < merit <= high)
            beta = next(open_questions, min(max(questions[-1], low + 1), high))
            hopeful = [cell for cell in cells if ceilings[cell] >= beta]
            with closing(self._bounds(position, hopeful, beta, deadline)) as bounds:
                for cell, bound in bounds:
                    if bound >= beta:
                        low, best = bound, cell
                        break
                    ceilings[cell] = bound
        return low, best

    def reaches(self, position: Position, cell: Bitboard, merit: Merit, deadline: Deadline) -> bool:
        """Whether a move is worth at least `merit`: far cheaper than its exact value."""
        [(_, bound)] = self._bounds(position, [cell], merit, deadline)
        return bound >= merit

    def _bounds(
        self, position: Position, cells: list[Bitboard], beta: Merit, deadline: Deadline
    ) -> Generator[tuple[Bitboard, Merit], None, None]:
        """Each move in order, with a bound on its merit that says which side of beta it is."""
        game, (mover, other) = position.game, position.sides

        def bound(cell: Bitboard, meter: Array) -> Merit:
            merit = rules.settled_merit(game, other, mover | cell)
            if merit == UNSETTLED:
                merit = self._engine.probe(game, other, mover | cell, 1 - beta, self._table, meter)
                self.nodes += int(meter[NODES])
            return -merit

        waiting = list(cells)
        while waiting:
            deadline.check()
            quick = bound(waiting[0], new_meter(INLINE_NODES))
            if quick == -STOPPED:
                break
            yield waiting.pop(0), quick
        else:
            return
        meters = [new_meter() for _ in waiting]
        with background(self._jobs, meters) as pool:
            futures = [pool.submit(bound, *task) for task in zip(waiting, meters, strict=True)]
            for cell, future in zip(waiting, futures, strict=True):
                yield cell, deadline.await_result(future)


def _distinct_cells(position: Position) -> list[Bitboard]:
    """The playable cells, less those that mirror another in a symmetric position."""
    game = position.game
    ways = smallest_image(game, position.filled, standard_form(game)[1])[1]
    ways = smallest_image(game, position.first, ways)[1]
    cells = bits.each(rules.playable(game, position.filled))
    if not bits.several(ways):
        return list(cells)
    return list({smallest_image(game, cell, ways)[0]: cell for cell in cells}.values())
