"""Exact search: the top ply, shared among threads, over a kernel that answers yes or no."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager

from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.layouts import standard_form
from c3.solver.games.position import Position
from c3.solver.games.rules import MAX_MERIT, UNSETTLED, Merit
from c3.solver.games.symmetry import smallest_image
from c3.solver.search.clock import Deadline
from c3.solver.search.engine import Engine, engine_for
from c3.solver.search.kernel_tools import LIMIT, NODES, STOPPED, new_meter, new_table
from c3.store.arrays import Array

Bound = Callable[[Bitboard, Array], Merit]  # Searches a move, under a meter.

# A smaller search is not worth handing to a thread: it takes about a millisecond.
INLINE_NODES = 30_000
TEAM_INLINE_NODES = 1_000  # A team waits until then.


class Search:
    """Searches one game, or any walls layout, and keeps what it learns. Threads may share it.

    `table_words` is for an engine with `least_table_words`, in place of its usual size.
    `inline_nodes` is how far the calling thread searches, deaf to the deadline and to Ctrl-C.
    """

    def __init__(
        self, game: Game, jobs: int, table_words: int | None = None, inline_nodes: int | None = None
    ) -> None:
        self.nodes = 0  # With one job, a signature of the search.
        self._jobs = jobs
        self._engine = engine_for(game)
        usual_inline = TEAM_INLINE_NODES if self._engine.teamwork and jobs > 1 else INLINE_NODES
        self._inline_nodes = usual_inline if inline_nodes is None else inline_nodes
        self._table = new_table(table_words or self._engine.table_words)
        self._engine.probe(game, 0, 0, 0, self._table, new_meter(0))  # Loads the machine code.

    def forget(self) -> None:
        """Start afresh, so that `nodes` depends on the next position alone."""
        self.nodes = 0
        self._table.fill(0)

    def solve(self, position: Position, deadline: Deadline) -> tuple[Merit, Bitboard]:
        """The merit of an unfinished position, and its first best cell in the engine's order."""
        cells = ordered_cells(self._engine, position)
        ceilings = dict.fromkeys(cells, MAX_MERIT)
        questions = self._engine.questions(position)
        low, best = -MAX_MERIT, cells[0]
        with ThreadPoolExecutor(self._jobs) as pool:  # Its threads start only if needed.
            while low < (high := max(ceilings.values())):
                open_questions = (merit for merit in questions if low < merit <= high)
                beta = next(open_questions, min(max(questions[-1], low + 1), high))
                hopeful = [cell for cell in cells if ceilings[cell] >= beta]
                with closing(self._bounds(position, hopeful, beta, deadline, pool)) as bounds:
                    for cell, bound in bounds:
                        if bound >= beta:
                            low, best = bound, cell
                            break
                        ceilings[cell] = bound
        return low, best

    def reaches(self, position: Position, cell: Bitboard, merit: Merit, deadline: Deadline) -> bool:
        """Whether a move is worth at least `merit`: far cheaper than its exact value."""
        with ThreadPoolExecutor(self._jobs) as pool:
            [(_, bound)] = self._bounds(position, [cell], merit, deadline, pool)
        return bound >= merit

    def _bounds(
        self,
        position: Position,
        cells: list[Bitboard],
        beta: Merit,
        deadline: Deadline,
        pool: Executor,
    ) -> Generator[tuple[Bitboard, Merit], None, None]:
        """Each move in order, with a bound on its merit that says which side of beta it is."""
        game, (mover, other) = position.game, position.sides

        def bound(cell: Bitboard, meter: Array) -> Merit:
            merit = rules.settled_merit(game, other, mover | cell)
            if merit == UNSETTLED:
                merit = self._engine.probe(game, other, mover | cell, 1 - beta, self._table, meter)
                self.nodes += int(meter[NODES])
            return -merit

        teamwork = self._engine.teamwork
        waiting = list(cells)
        while waiting:
            deadline.check()
            merit = bound(waiting[0], new_meter(self._inline_nodes))
            if merit == -STOPPED and not teamwork:
                yield from _apart(bound, waiting, deadline, pool)
                return
            if merit == -STOPPED:
                merit = _together(bound, waiting[0], deadline, pool, self._jobs)
            yield waiting.pop(0), merit


def _apart(
    bound: Bound, cells: list[Bitboard], deadline: Deadline, pool: Executor
) -> Iterator[tuple[Bitboard, Merit]]:
    """Each thread takes a move of its own."""
    with _running(bound, [(cell, new_meter()) for cell in cells], pool) as futures:
        yield from zip(cells, map(deadline.await_result, futures), strict=True)


def _together(bound: Bound, cell: Bitboard, deadline: Deadline, pool: Executor, team: int) -> Merit:
    """All threads take one move. Whichever settles it, the first seat soon sees that."""
    tasks = [(cell, new_meter(seat=seat, team=team)) for seat in range(team)]
    with _running(bound, tasks, pool) as futures:
        return deadline.await_result(futures[0])


@contextmanager
def _running(
    bound: Bound, tasks: list[tuple[Bitboard, Array]], pool: Executor
) -> Iterator[list["Future[Merit]"]]:
    """On leaving, for any reason, the searches that are left stop at their next node."""
    try:
        yield [pool.submit(bound, *task) for task in tasks]
    finally:
        for _, meter in tasks:
            meter[LIMIT] = 0


def ordered_cells(engine: Engine, position: Position) -> list[Bitboard]:
    """The moves worth searching. Of several best moves, the first here is the one named."""
    return sorted(_distinct_cells(position), key=lambda cell: -engine.weigh(position, cell))


def _distinct_cells(position: Position) -> list[Bitboard]:
    """The playable cells, less those that mirror another in a symmetric position."""
    game = position.game
    ways = smallest_image(game, position.filled, standard_form(game)[1])[1]
    ways = smallest_image(game, position.first, ways)[1]
    cells = bits.each(rules.playable(game, position.filled))
    if not bits.several(ways):
        return list(cells)
    return list({smallest_image(game, cell, ways)[0]: cell for cell in cells}.values())
