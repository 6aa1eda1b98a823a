"""Exact search: the top ply, shared among threads, over a kernel that answers yes or no."""

from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager

from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.proof import EXACT, Proof, Reach
from c3.solver.games.rules import UNSETTLED, Merit
from c3.solver.games.symmetry import smallest_image, standard_form
from c3.solver.search import clock
from c3.solver.search.calls import (
    HEADER_WORDS,
    HIGH,
    LIMIT,
    LOW,
    NODES,
    STOPPED,
    WORD_BYTES,
    Kernel,
    Words,
    new_meter,
    new_request,
    task,
)
from c3.solver.search.clock import Deadline, OutOfTime, Unfinished
from c3.solver.search.engines import engine_for, next_question

Bound = Callable[[Bitboard, Words], Merit]  # Searches a move, under a meter.
Known = Mapping[Bitboard, Proof]  # What is already proven of the position after some cells.
NOTHING: Known = {}

# A smaller search is not worth handing to a thread: it takes a millisecond or two.
INLINE_NODES = 10_000
TEAM_INLINE_NODES = 1_000  # A team waits until then.
SLICE_NODES = 100_000  # Between looks at the deadline, where there are no threads.
LATE_NODES = 200  # After the deadline: enough to see what the table knows, and a quick end.


class Search:
    """Searches one game, and keeps what it learns. Threads may share it.

    `memory` is the bytes of its transposition table, where the engine can use any number.
    `inline_nodes` is how far the calling thread searches without looking at the deadline.
    """

    def __init__(
        self, game: Game, jobs: int, memory: int | None = None, inline_nodes: int | None = None
    ) -> None:
        self.nodes = 0  # With one job, a signature of the search.
        self._jobs = jobs
        self._engine = engine = engine_for(game)
        usual_inline = TEAM_INLINE_NODES if engine.teamwork and jobs > 1 else INLINE_NODES
        self._inline_nodes = usual_inline if inline_nodes is None else inline_nodes
        words = engine.table_words
        if memory is not None and engine.least_table_words:
            words = max(memory // WORD_BYTES, engine.least_table_words)
        self.kernel = Kernel(engine.module, game, words, engine.one_board)

    def forget(self) -> None:
        """Start afresh, so that `nodes` depends on the next position alone."""
        self.nodes = 0
        self.kernel.forget()

    def solve(
        self, position: Position, deadline: Deadline, reach: Reach = EXACT, known: Known = NOTHING
    ) -> tuple[Merit, Bitboard]:
        """The merit of an unfinished position, and its first best cell. Raises Unfinished."""
        *_, (merit, _, cell) = self.narrowing(position, deadline, Proof(-reach, reach), known)
        return min(merit, reach), cell or self.ordered_cells(position)[0]

    def merit(
        self, position: Position, deadline: Deadline, reach: Reach = EXACT, known: Known = NOTHING
    ) -> Merit:
        """`solve` without the best cell. An easy position then takes one call to the kernel."""
        nodes = self._inline_nodes if deadline.seconds_left() > 0 else LATE_NODES
        proof = Proof(*self.narrow(position, -reach, reach, new_meter(nodes)))
        if proof.low < proof.high:
            *_, proof = self.narrowing(position, deadline, proof, known)
        return min(proof.low, reach)

    def reaches(self, position: Position, cell: Bitboard, merit: Merit, deadline: Deadline) -> bool:
        """Whether a move is worth at least `merit`: far cheaper than its exact value."""
        with ThreadPoolExecutor(self._jobs) as pool:
            [(_, bound)] = self._bounds(position, [cell], merit, deadline, pool)
        return bound >= merit

    def run(self, request: Words, meter: Words) -> int:
        """Solve a request's tasks on this thread, and say how many of them the meter allowed."""
        finished = self.kernel.run(request, meter)
        self.nodes += meter[NODES]
        return finished

    def ordered_cells(self, position: Position) -> list[Bitboard]:
        """The moves worth searching. Of several best moves, the first here is the one named."""
        cells = _distinct_cells(position)
        return sorted(
            cells, key=lambda cell: -self._engine.weigh(position.game, *position.sides, cell)
        )

    def narrowing(
        self, position: Position, deadline: Deadline, window: Proof, known: Known = NOTHING
    ) -> Iterator[Proof]:
        """Ever closer bounds within a window, until they meet. Raises Unfinished."""
        cells, stand_ins = self.ordered_cells(position), _stand_ins(position)
        low, best, ceilings = window.low, 0, dict.fromkeys(cells, window.high)
        for cell, child in known.items():
            ceilings[stand_ins[cell]] = min(ceilings[stand_ins[cell]], -child.low)
            if -child.high > low:
                low, best = -child.high, cell
        try:
            with ThreadPoolExecutor(self._jobs) as pool:  # Its threads start only if needed.
                while low < (high := max(ceilings.values())):
                    yield Proof(low, high, best)
                    beta = next_question(position.game, *position.sides, low, high)
                    hopeful = [cell for cell in cells if ceilings[cell] >= beta]
                    with closing(self._bounds(position, hopeful, beta, deadline, pool)) as bounds:
                        for cell, bound in bounds:
                            if bound >= beta:
                                low, best = bound, cell
                                break
                            ceilings[cell] = bound
        except OutOfTime:
            children = {cell: Proof(low=-ceilings[other]) for cell, other in stand_ins.items()}
            if best:
                children[best] = children[best]._replace(high=-low)
            raise Unfinished(children, floor=low) from None
        yield Proof(low, high, best)

    def narrow(
        self, position: Position, low: Merit, high: Merit, meter: Words
    ) -> tuple[Merit, Merit]:
        """One call to the kernel. The bounds meet or cross, unless the meter runs out first."""
        request = new_request(position.game, task(position.game, *position.sides, low, high))
        self.run(request, meter)
        return request[HEADER_WORDS + LOW], request[HEADER_WORDS + HIGH]

    def _bounds(
        self,
        position: Position,
        cells: list[Bitboard],
        beta: Merit,
        deadline: Deadline,
        pool: Executor,
    ) -> Generator[tuple[Bitboard, Merit], None, None]:
        """Each move in order, with a bound on its merit that says which side of beta it is."""

        def bound(cell: Bitboard, meter: Words) -> Merit:
            child = position.with_token(cell)
            if (merit := rules.settled_merit(child.game, *child.sides)) != UNSETTLED:
                return -merit
            low, high = self.narrow(child, -beta, 1 - beta, meter)
            return STOPPED if low < high else -low if low > -beta else -high

        waiting = list(cells)
        while waiting:
            deadline.check()
            merit = bound(waiting[0], new_meter(self._inline_nodes))
            nodes = SLICE_NODES
            while merit == STOPPED and not clock.HAS_THREADS:
                deadline.check()
                merit = bound(waiting[0], new_meter(nodes))
                nodes += SLICE_NODES // 10  # The table keeps most of a slice's work, but not all.
            if merit == STOPPED and not self._engine.teamwork:
                yield from _apart(bound, waiting, deadline, pool)
                return
            if merit == STOPPED:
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
    bound: Bound, tasks: list[tuple[Bitboard, Words]], pool: Executor
) -> Iterator[list["Future[Merit]"]]:
    """On leaving, for any reason, the searches that are left stop at their next node."""
    try:
        yield [pool.submit(bound, *task) for task in tasks]
    finally:
        for _, meter in tasks:
            meter[LIMIT] = 0


def _stand_ins(position: Position) -> dict[Bitboard, Bitboard]:
    """For each playable cell, the one that is searched: itself, or its symmetric image."""
    game = position.game
    ways = smallest_image(game, position.filled, standard_form(game)[1])[1]
    ways = smallest_image(game, position.first, ways)[1]
    cells = list(bits.each(rules.playable(game, position.filled)))
    if not bits.several(ways):
        return dict(zip(cells, cells, strict=True))
    images = [smallest_image(game, cell, ways)[0] for cell in cells]
    searched = dict(zip(images, cells, strict=True))
    return {cell: searched[image] for cell, image in zip(cells, images, strict=True)}


def _distinct_cells(position: Position) -> list[Bitboard]:
    return list(dict.fromkeys(_stand_ins(position).values()))
