"""Search to a fixed depth and judge what is there: a guess, for any of the games."""

from c3.solver.games.bits import Bitboard, Memory, count, lowest, raw
from c3.solver.games.catalogue import MAX_MOVES, most
from c3.solver.games.game import Game
from c3.solver.games.prospects import prospects, side_prospects
from c3.solver.games.rules import MAX_MERIT, UNSETTLED, playable, settled_merit
from c3.solver.native.compiler import GAME, fix_types, helper, kernel
from c3.solver.native.intrinsics import STACK_WORDS, WORD, WORDS, stack_words
from c3.solver.search.kernel_tools import INDEX_BITS, STOPPED, must_stop, take_heaviest
from c3.store.arrays import Array

PER_WIN = 10_000
INFINITY = STOPPED - 1
assert most(lambda r: r.max_lines << max(r.variants)) < PER_WIN, "a win must beat any prospects"
assert MAX_MERIT * PER_WIN < INFINITY, "an outlook must not pass for STOPPED"
assert min(STACK_WORDS, 1 << INDEX_BITS) >= MAX_MOVES, "a node lists all of its moves"

helper(prospects)
helper(side_prospects)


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
