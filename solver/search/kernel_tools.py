"""What the search kernels share: reading a request, the meter, and picking moves."""

from collections.abc import Callable
from typing import Any

from c3.solver.games import prospects
from c3.solver.games.bits import Bitboard, Memory, count, lowest_index, nth_lowest
from c3.solver.games.game import Game
from c3.solver.games.rules import UNSETTLED, playable, settled_merit
from c3.solver.native.compiler import helper, share
from c3.solver.native.intrinsics import atomic_load, stack_words
from c3.solver.native.words import get, wide_zero, words_in
from c3.solver.search import calls
from c3.solver.search.calls import HEADER_WORDS, HIGH, LIMIT, LOW, NO_LIMIT, NODES, STOPPED, Shape
from c3.solver.search.engines import next_question

# A move to try is one word: its weight above, and its index among the node's moves below.
INDEX_BITS = 6
MAX_MOVES = 1 << INDEX_BITS
TRY_FIRST = 1 << 20

share(prospects)
helper(next_question)


def zero_word(wide: bool) -> Callable[[], Bitboard]:
    """A compiled function that gives an empty bitboard, of one word or of two."""
    return wide_zero if wide else _narrow_zero


@helper
def _narrow_zero() -> Bitboard:
    return 0


@helper
def read_task(
    request: Memory, at: int, shape: Shape, zero: Bitboard
) -> tuple[Game, Bitboard, Bitboard]:
    """The game, the mover's stones and the other side's. No kernel asks about walls."""
    size = words_in(zero)
    rows, cols = shape.rows or request[calls.ROWS], shape.cols or request[calls.COLS]
    bottom = zero
    for _ in range(cols):
        bottom = bottom << shape.stride | 1
    cells = (
        (bottom << rows) - bottom if shape.rows else get(request, (at + calls.CELLS) // size, zero)
    )
    gravity, counts_lines = request[calls.GRAVITY] != 0, request[calls.COUNTS_LINES] != 0
    game = Game(
        rows, cols, shape.connect or request[calls.LINE], gravity, counts_lines, zero, cells,
        request[calls.LINE_LOSES] != 0, shape.stride, bottom, 0,
    )  # fmt: skip
    mover = get(request, (at + calls.MOVER) // size, zero)
    return game, mover, get(request, (at + calls.OTHER) // size, zero)


def exact_entry(probe: Callable[..., int], weigh: Callable[..., int], shape: Shape) -> Any:
    """The entry point of an exact search, whose `probe` tells if a merit is at least beta.

    It raises each task's LOW and lowers its HIGH until they meet or cross, so a task from beta - 1
    to beta is one question. It returns how many tasks it finished before the meter ran out.
    """
    zero = zero_word(shape.wide)

    def solve(request: Memory, table: Memory, meter: Memory, table_words: int) -> int:
        order = stack_words(MAX_MOVES)
        for number in range(request[calls.TASK_COUNT]):
            at = HEADER_WORDS + number * calls.TASK_WORDS
            game, mover, other = read_task(request, at, shape, zero())
            low, high = request[at + LOW], request[at + HIGH]
            least, most = low, high

            # 1. Narrow the bounds.
            while low < high:
                beta = next_question(game, mover, other, low, high)
                bound = probe(game, mover, other, beta, table, table_words, meter)
                if bound == STOPPED:
                    if not request[calls.WITH_BEST]:  # Else step 2 needs the bounds as they were.
                        request[at + LOW], request[at + HIGH] = low, high
                    return number
                low, high = (bound, high) if bound >= beta else (low, bound)

            # 2. Find the first move that is worth so much. If all are as bad as was asked, any is.
            if request[calls.WITH_BEST]:
                cells, merit = playable(game, mover | other), min(low, most)
                for index in range(count(cells)):
                    weight = weigh(game, mover, other, nth_lowest(cells, index))
                    order[index] = weight << INDEX_BITS | index
                while True:
                    cell = nth_lowest(cells, take_heaviest(order, count(cells)))
                    reply = settled_merit(game, other, mover | cell)
                    if reply == UNSETTLED and merit > least:
                        reply = probe(
                            game, other, mover | cell, 1 - merit, table, table_words, meter
                        )
                    if reply == STOPPED:
                        return number
                    if -reply >= merit or merit == least:
                        break
                request[at + calls.BEST] = lowest_index(cell)
            request[at + LOW], request[at + HIGH] = low, high
        return int(request[calls.TASK_COUNT])

    return solve


@helper
def must_stop(meter: Memory) -> bool:
    meter[NODES] += 1
    return bool(meter[NODES] > atomic_load(meter, LIMIT))


@helper
def take_heaviest(candidates: Memory, length: int) -> int:
    """The index of the best move not yet taken. Most nodes need just one, so nothing is sorted."""
    heaviest = -NO_LIMIT
    for index in range(length):
        heaviest = max(heaviest, candidates[index])
    index = heaviest & MAX_MOVES - 1
    candidates[index] = -NO_LIMIT
    return index
