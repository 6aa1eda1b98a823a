"""Exact search on nothing but `rules`: alpha-beta to the end of the game, with no table."""

from functools import partial

from c3.solver.games.bits import Bitboard, Memory, count
from c3.solver.games.game import Game
from c3.solver.games.prospects import prospects_after
from c3.solver.games.rules import Merit
from c3.solver.native.compiler import helper
from c3.solver.search.calls import STOPPED
from c3.solver.search.kernel_tools import exact_entry
from c3.solver.search.lookahead_kernel import per_merit, search


@helper
def probe(
    game: Game,
    mover: Bitboard,
    other: Bitboard,
    beta: Merit,
    table: Memory,
    table_words: int,
    meter: Memory,
) -> Merit:
    """A look ahead that reaches the end of every game has nothing left to guess."""
    empties, scale = count(game.cells ^ (mover | other)), per_merit(game)
    outlook = search(game, mover, other, empties, (beta - 1) * scale, beta * scale, meter)
    return outlook if outlook == STOPPED else outlook // scale


entry = partial(exact_entry, probe, prospects_after)
