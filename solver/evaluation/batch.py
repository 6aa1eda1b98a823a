"""The values of many positions at once: by the rules, a table, a book, or search on every core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache, partial
from itertools import groupby
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from c3.solver.errors import NotationError, ignore
from c3.solver.evaluation.boards import Boards, bit_counts, read_boards
from c3.solver.evaluation.book import Book
from c3.solver.evaluation.evaluation import SOURCES, Evaluation
from c3.solver.evaluation.evaluator import Evaluator, shared_evaluator
from c3.solver.games import bits, rules
from c3.solver.games.game import Game, as_game, move_targets
from c3.solver.games.position import Position
from c3.solver.games.proof import EXACT, WHO_WINS, Reach, sensible_cell
from c3.solver.games.rules import MAX_MERIT, UNSETTLED
from c3.solver.games.symmetry import inverse, transform
from c3.solver.search import calls
from c3.solver.search.clock import Deadline
from c3.solver.system.arguments import callback, milliseconds
from c3.solver.tables import bulk
from c3.solver.tables.bulk_kernels import NO_CELL
from c3.solver.tables.table import Folder, Table
from c3.store.arrays import Array

SLAB = 4096  # Positions whose moves are in memory together.
MOST_TASKS_A_CALL = 16
POLL_SECONDS = 0.2
# Under a clock, a position that needs more nodes than this is put off, and then gets every core.
EASY_NODES, EASY_NODES_A_MS = 1_000_000, 200


class Labels(NamedTuple):
    """Arrays with an item, or a row of moves, for each board. Scores are the first player's.

    What is illegal or not proven has a score of 0, and -1 for its plies and its best move.
    """

    score: Array
    plies: Array | None  # None if only the winner was asked for.
    best: Array  # A column, or row * cols + col; -1 in a finished game.
    exact: Array
    legal: Array | None = None  # These three are None if the moves were not asked for.
    move_scores: Array | None = None
    move_plies: Array | None = None


class BoardsDone(NamedTuple):
    done: int
    total: int


class Solved(NamedTuple):
    """Merits are the mover's, or UNSETTLED. A move is its place among all the game's moves."""

    merit: Array
    best: Array  # Or -1.
    source: Array  # An index into SOURCES.
    legal: Array
    move_merits: Array


def evaluate_many(
    game: Game | str,
    boards: Any,
    *,
    view: str = "first",
    moves: bool = True,
    plies: bool = True,
    jobs: int | None = None,
    time_ms: float | None = None,
    progress: Callable[[BoardsDone], object] | None = None,
    db: Folder = None,
) -> Labels:
    """Label grids, lists of moves, or an array of boards or planes. `time_ms` is for each board.

    `view` says whose tokens are 1, or the first plane: "first", "second" or "mover".
    """
    report, evaluator = callback("progress", progress), shared_evaluator(db, jobs)
    limit = None if time_ms is None else milliseconds(time_ms)
    given = read_boards(as_game(game), boards, view)
    distinct, which, turns = given.distinct()
    done_by = np.append(0, np.bincount(which).cumsum())  # The boards behind so many distinct ones.
    slabs = []
    for start in range(0, distinct.size or 1, SLAB):
        slab = distinct.take(slice(start, start + SLAB))

        def report_share(share: float, start: int = start, size: int = slab.size) -> None:
            report(BoardsDone(int(done_by[start + int(share * size)]), given.size))

        slabs.append(solve_many(evaluator, slab, moves, plies, limit, report_share))
    solved = Solved(*(np.concatenate(field)[which] for field in zip(*slabs, strict=True)))
    return _labels(given, _turned_back(given.game, solved, turns), moves, plies)


def lookup_many(game: Game | str, positions: Any, db: Folder = None) -> bulk.Values:
    """Look up grids, or an array of shape (n, rows, cols): 1 first player, -1 second, else 0."""
    table = Table.require(game := as_game(game), db)
    boards = read_boards(game, positions)
    if (others := boards.cells != game.cells).any():
        raise NotationError(f"position {others.argmax()} has other walls than {Position(game)}")
    return bulk.lookup_bitboards(table, game, boards.firsts, boards.seconds)


def evaluate_all(
    evaluator: Evaluator,
    positions: Sequence[Position],
    time_ms: int | None,
    *,
    moves: bool,
    one_by_one: Callable[[Position], Evaluation] | None = None,
) -> Iterator[Evaluation]:
    """`Evaluator.evaluate` for each position, of any games, with the easy ones solved together.

    The others go to `one_by_one`, in their turn.
    """
    evaluate = one_by_one or partial(evaluator.evaluate, time_ms=time_ms, moves=moves)
    for game, run in groupby(positions, lambda position: position.game.with_walls(0)):
        if len(alike := list(run)) == 1:
            yield evaluate(alike[0])
            continue
        nodes = None if time_ms is None else _easy_nodes(time_ms)
        solved = _solve_easy(evaluator, Boards.of(game, alike), moves, True, nodes, ignore)
        names = list(move_targets(game))
        for position, *row in zip(alike, *(field.tolist() for field in solved), strict=True):
            merit, best, source, legal, merits = row
            if merit == UNSETTLED or UNSETTLED in merits:
                yield evaluate(position)
                continue
            values = {names[at]: position.value_of(merits[at]) for at, ok in enumerate(legal) if ok}
            move = None if best < 0 else names[best]
            yield Evaluation(position, position.value_of(merit), move, SOURCES[source], values)


def solve_many(
    evaluator: Evaluator,
    boards: Boards,
    moves: bool,
    plies: bool = True,
    time_ms: int | None = None,
    report: Callable[[float], object] = ignore,
) -> Solved:
    """Without `plies`, a merit is only its sign. `report` is told the share that is done."""
    nodes = None if time_ms is None else _easy_nodes(time_ms)
    solved = _solve_easy(evaluator, boards, moves, plies, nodes, report)
    names = list(move_targets(boards.game))
    for at in np.flatnonzero(_is_open(solved)).tolist():
        position = boards.position(at)
        answer = evaluator.evaluate_until(position, Deadline(time_ms), moves=moves, plies=plies)
        if answer.value is not None and answer.best is not None:
            solved.merit[at], solved.best[at] = (
                position.merit_of(answer.value),
                names.index(answer.best),
            )
        for move, value in answer.moves.items():
            if value is not None:
                solved.move_merits[at, names.index(move)] = position.merit_of(value)
    report(1)
    return solved


def _easy_nodes(time_ms: int) -> int:
    return min(EASY_NODES, EASY_NODES_A_MS * time_ms)


def _is_open(solved: Solved) -> Array:
    return np.asarray((solved.merit == UNSETTLED) | (solved.move_merits == UNSETTLED).any(axis=1))


def _solve_easy(
    evaluator: Evaluator,
    boards: Boards,
    moves: bool,
    plies: bool,
    nodes: int | None,
    report: Callable[[float], object],
) -> Solved:
    """All that is stored, or can be searched within so many nodes."""
    reach = EXACT if plies else WHO_WINS
    merit, cell, source = _look_up(evaluator, boards, reach)
    if not moves:
        _search(evaluator, boards, merit, cell, reach, nodes, report)
        no_moves = np.zeros((boards.size, 0), np.int8)
        return Solved(merit, bulk.move_numbers(boards.game)[cell], source, no_moves != 0, no_moves)

    playable = boards.playable()
    children, which, _ = boards.children(playable).distinct()
    replies = _look_up(evaluator, children, reach)[0]
    _search(evaluator, children, replies, None, reach, nodes, report)
    legal, move_merits = playable != 0, np.full(playable.shape, -MAX_MERIT, np.int8)
    move_merits[legal] = np.where(replies == UNSETTLED, replies, -replies)[which]
    # A position is worth what its best move is. UNSETTLED is above every merit, so it spreads.
    is_known, best_merit = merit != UNSETTLED, move_merits.max(axis=1)
    best = np.where(best_merit == UNSETTLED, -1, move_merits.argmax(axis=1))
    best = np.where(is_known, bulk.move_numbers(boards.game)[cell], best).astype(np.int8)
    return Solved(np.where(is_known, merit, best_merit), best, source, legal, move_merits)


def _look_up(evaluator: Evaluator, boards: Boards, reach: Reach) -> tuple[Array, Array, Array]:
    """The merit, the best cell's index and the source, as far as they are known without search."""
    game, size = boards.game, boards.size
    merit, cell = bulk.settled(game, *boards[1:])
    source = np.where(merit == UNSETTLED, SOURCES.index("search"), SOURCES.index("rules"))
    empties = bit_counts(boards.cells) - boards.plies
    stores, one_layout = evaluator.stores, size and (boards.cells == boards.cells[0]).all()
    if one_layout and (merit == UNSETTLED).any():  # A table is for one layout.
        layout = boards.position(0).game
        if table := stores.table(layout):
            with stores.reading(table, layout):
                found = bulk.stored(table, layout, *boards[2:])
                source[merit == UNSETTLED] = SOURCES.index("table")
                return *found, source
    for book in stores.books(game, int(empties.max(initial=0))):
        wanted = np.flatnonzero((merit == UNSETTLED) & (empties >= book.least_empties))
        with stores.reading(book, game):
            merit[wanted], cell[wanted] = _in_book(book, boards.take(wanted), reach)
            source[wanted[merit[wanted] != UNSETTLED]] = SOURCES.index("book")
    return merit, cell, source


def _in_book(book: Book, boards: Boards, reach: Reach) -> tuple[Array, Array]:
    """The merit and the best cell's index, where the book settles them."""
    merit, cell = np.full((2, boards.size), [[UNSETTLED], [NO_CELL]], np.int8)
    for layout in np.unique(boards.cells) if book.has_blocks else ():
        at = np.flatnonzero(boards.cells == layout)
        game = boards.position(int(at[0])).game
        merit[at], cell[at] = bulk.stored(book, game, *boards.take(at)[2:])
    for index in np.flatnonzero(merit == UNSETTLED).tolist() if book.has_pages else ():
        position = boards.position(index)
        if (proof := book.proof(position)).settles(reach):
            merit[index] = proof.within(reach).low
            cell[index] = bits.lowest_index(
                proof.cell if proof.has_floor else sensible_cell(position)
            )
    return merit, cell


def _search(
    evaluator: Evaluator,
    boards: Boards,
    merit: Array,
    cell: Array | None,
    reach: Reach,
    nodes: int | None,
    report: Callable[[float], object],
) -> None:
    """Fill in the merits that are UNSETTLED, and their best cells if there is an array for them."""
    wanted = np.flatnonzero(merit == UNSETTLED)
    if not len(wanted):
        return
    game, boards = boards.game, boards.take(wanted)
    tasks = np.zeros((len(wanted), calls.TASK_WORDS), np.int64)
    for at, words in zip(
        (calls.CELLS, calls.MOVER, calls.OTHER), (boards.cells, *boards.sides), strict=True
    ):
        tasks[:, at] = (
            (words & (1 << bits.WORD_BITS) - 1).astype(np.uint64) if game.is_wide else words
        )
        tasks[:, at + 1] = words >> bits.WORD_BITS if game.is_wide else 0
    tasks[:, calls.LOW], tasks[:, calls.HIGH], tasks[:, calls.BEST] = -reach, reach, NO_CELL
    done = _run_tasks(evaluator, game, tasks, cell is not None, nodes, report)
    merit[wanted[done]] = tasks[done, calls.LOW].clip(-reach, reach)
    if cell is not None:
        cell[wanted[done]] = tasks[done, calls.BEST]


def _run_tasks(
    evaluator: Evaluator,
    game: Game,
    tasks: Array,
    with_best: bool,
    nodes: int | None,
    report: Callable[[float], object],
) -> Array:
    """Share the tasks out among threads, a few to a call. Returns which of them were finished."""
    search, jobs = evaluator.searches.of(game, Deadline()), evaluator.jobs
    done, stopped = np.zeros(len(tasks), bool), False
    meters = [calls.new_meter(seat=seat) for seat in range(jobs)]
    free: SimpleQueue[calls.Words] = SimpleQueue()
    for meter in meters:
        free.put(meter)

    def run(start: int, end: int) -> None:
        meter = free.get()
        while start < end:
            meter[calls.NODES], meter[calls.LIMIT] = 0, nodes or calls.NO_LIMIT
            if stopped:  # Looked at after the limit is raised, so that no stop is missed.
                break
            request = calls.new_request(game, tasks[start:end].tobytes(), with_best)
            finished = search.run(request, meter)
            tasks[start:end].flat[:] = np.frombuffer(request, np.int64)[calls.HEADER_WORDS :]
            done[start : start + finished] = True
            start += finished or 1  # A task that takes all of a call's nodes is not an easy one.
        free.put(meter)

    step = min(MOST_TASKS_A_CALL, 1 + len(tasks) // (16 * jobs))
    pool = ThreadPoolExecutor(jobs)
    try:
        starts = range(0, len(tasks), step)
        futures = [pool.submit(run, start, min(start + step, len(tasks))) for start in starts]
        while wait(futures, POLL_SECONDS).not_done:  # Unlike compiled code, this hears Ctrl-C.
            report(done.mean())
        for future in futures:
            future.result()
    finally:
        stopped = True
        for meter in meters:
            meter[calls.LIMIT] = 0
        pool.shutdown(cancel_futures=True)
    return done


def _turned_back(game: Game, solved: Solved, turns: Array) -> Solved:
    """What was found for each board's image, as it applies to the board."""
    for turn in np.unique(turns[turns != 0]).tolist():
        rows = turns == turn
        solved.best[rows] = _moves_turned(game, inverse(turn))[solved.best[rows]]
        if solved.legal.shape[1]:
            for field in (solved.legal, solved.move_merits):
                field[rows] = field[rows][:, _moves_turned(game, turn)[:-1]]
    return solved


@lru_cache(maxsize=64)
def _moves_turned(game: Game, symmetry: int) -> Array:
    """The move that each move becomes, and then -1, which stays as it is."""
    targets = list(move_targets(game).values())
    return np.array([*(targets.index(transform(game, cells, symmetry)) for cells in targets), -1])


def _labels(boards: Boards, solved: Solved, moves: bool, plies: bool) -> Labels:
    game, ply = boards.game, boards.plies[:, None].astype(np.int16)
    empties = bit_counts(boards.cells)[:, None] - ply

    def values(merit: Array, known: Array) -> tuple[Array, Array | None]:
        score, left = rules.score_and_plies(game, merit if plies else np.sign(merit), ply, empties)
        left = np.where(known, left, -1).astype(np.int8) if plies else None
        return np.where(known, score, 0).astype(np.int8), left

    merit = solved.merit[:, None]
    score, left = values(merit, merit != UNSETTLED)
    labels = Labels(
        score[:, 0], None if left is None else left[:, 0], solved.best, ~_is_open(solved)
    )
    if not moves:
        return labels
    scores, lefts = values(solved.move_merits, solved.legal & (solved.move_merits != UNSETTLED))
    # The first of the best moves, whichever image of the board was solved and by what.
    best = np.where(
        labels.exact & (solved.best >= 0), solved.move_merits.argmax(axis=1), solved.best
    )
    return labels._replace(
        best=best.astype(np.int8), legal=solved.legal, move_scores=scores, move_plies=lefts
    )
