"""Search to a fixed depth and judge what is there: a guess, for any of the games."""

from c3.solver.games.bits import Bitboard, Memory, count, lowest, raw
from c3.solver.games.game import Game
from c3.solver.games.prospects import prospects, side_prospects
from c3.solver.games.rules import UNSETTLED, playable, settled_merit
from c3.solver.native.compiler import GAME, fix_types, helper, kernel
from c3.solver.native.intrinsics import WORD, WORDS, stack_words
from c3.solver.search.kernel_tools import INDEX_BITS, STOPPED, must_stop, take_heaviest
from c3.store.arrays import Array

PER_LINE = 8  # What `prospects` gives a finished line of three.
PER_WIN = 10_000  # More than any prospects.
INFINITY = STOPPED - 1

helper(prospects)
helper(side_prospects)


@kernel
def search(
    game: Game, mover: Bitboard, other: Bitboard, depth: int, alpha: int, beta: int, meter: Memory
) -> int:
    """The mover's outlook: exact between alpha and beta, and a bound outside them."""
    merit = settled_merit(game, mover, other)
    if merit != UNSETTLED:
        return merit * (PER_LINE if game.counts_lines else PER_WIN)
    if depth == 0:
        return prospects(game, mover, other)
    if must_stop(meter):
        return STOPPED

    candidates, cells = stack_words(), stack_words()
    moves = playable(game, mover | other)
    move_count = count(moves)
    for index in range(move_count):
        cells[index] = lowest(moves)
        moves ^= cells[index]
        candidates[index] = prospects(game, mover | cells[index], other) << INDEX_BITS | index

    best = -INFINITY
    for _ in range(move_count):
        cell = cells[take_heaviest(candidates, move_count)]
        reply = search(game, other, mover | cell, depth - 1, -beta, -max(alpha, best), meter)
        if reply == STOPPED:
            return STOPPED
        best = max(best, -reply)
        if best >= beta:
            break
    return best


fix_types(search, GAME, WORD, WORD, WORD, WORD, WORD, WORDS)


@kernel
def outlook(
    game: Game, mover: Bitboard, other: Bitboard, depth: int, beta: int, meter: Array
) -> int:
    return search(game, mover, other, depth, -INFINITY, beta, raw(meter))
