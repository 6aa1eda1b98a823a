"""Search to a fixed depth and judge what is there: a guess, for any of the games."""

from typing import Any

from c3.solver.games.bits import Bitboard, Memory, count, lowest
from c3.solver.games.game import Game
from c3.solver.games.prospects import prospects
from c3.solver.games.rules import UNSETTLED, playable, settled_merit
from c3.solver.native.compiler import helper, kernel
from c3.solver.native.intrinsics import stack_words
from c3.solver.native.words import get, put
from c3.solver.search.calls import HEADER_WORDS, HIGH, LOW, STOPPED, Shape
from c3.solver.search.kernel_tools import (
    INDEX_BITS,
    MAX_MOVES,
    must_stop,
    read_task,
    take_heaviest,
    zero_word,
)
from c3.solver.search.lookahead import INFINITY, PER_WIN


@helper
def per_merit(game: Game) -> int:
    """A merit of 1 as an outlook. For a line that scores, it is what `prospects` gives it."""
    return 1 << game.connect if game.counts_lines else PER_WIN


@kernel
def search(
    game: Game, mover: Bitboard, other: Bitboard, depth: int, alpha: int, beta: int, meter: Memory
) -> int:
    """The mover's outlook: exact between alpha and beta, and a bound outside them."""
    merit = settled_merit(game, mover, other)
    if merit != UNSETTLED:
        return merit * per_merit(game)
    if depth == 0:
        return prospects(game, mover, other)
    if must_stop(meter):
        return STOPPED

    candidates, cells = stack_words(MAX_MOVES), stack_words(MAX_MOVES)
    moves = playable(game, mover | other)
    move_count = count(moves)
    for index in range(move_count):
        cell = lowest(moves)
        moves ^= cell
        put(cells, index, cell)
        candidates[index] = prospects(game, mover | cell, other) << INDEX_BITS | index

    best = -INFINITY
    for _ in range(move_count):
        cell = get(cells, take_heaviest(candidates, move_count), mover)
        reply = search(game, other, mover | cell, depth - 1, -beta, -max(alpha, best), meter)
        if reply == STOPPED:
            return STOPPED
        best = max(best, -reply)
        if best >= beta:
            break
    return best


def entry(shape: Shape) -> Any:
    zero = zero_word(shape.wide)

    def outlook(request: Memory, table: Memory, meter: Memory, table_words: int) -> int:
        """`search` of one task, whose LOW is the depth and whose HIGH is beta."""
        game, mover, other = read_task(request, HEADER_WORDS, shape, zero())
        depth, beta = request[HEADER_WORDS + LOW], request[HEADER_WORDS + HIGH]
        return search(game, mover, other, depth, int(-INFINITY), beta, meter)

    return outlook
