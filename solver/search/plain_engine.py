"""The engine for a new game to start with: alpha-beta to the end, on nothing but `rules`.

It suits any game, but it remembers nothing, so it is slow beyond a dozen or so empty cells.
"""

from c3.solver.games.bits import Bitboard, count
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.prospects import prospects
from c3.solver.games.rules import Merit
from c3.solver.search.engine import Engine
from c3.solver.search.kernel_tools import STOPPED
from c3.solver.search.lookahead_kernel import outlook, per_merit
from c3.store.arrays import Array


def new_engine(game: Game) -> Engine:
    return Engine(_probe, 0, _weigh, lambda position: [1])


def _probe(
    game: Game, mover: Bitboard, other: Bitboard, beta: Merit, table: Array, meter: Array
) -> Merit:
    """A look ahead that reaches the end of every game has nothing left to guess."""
    empties = count(game.cells ^ (mover | other))
    result = outlook(game, mover, other, empties, beta * per_merit(game), meter)
    return result if result == STOPPED else result // per_merit(game)


def _weigh(position: Position, cell: Bitboard) -> int:
    mover, other = position.sides
    return prospects(position.game, mover | cell, other)
