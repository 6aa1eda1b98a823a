"""The engine of games in which any empty cell can be played, and the first line wins."""

from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rule_set import Goal
from c3.solver.search import line_kernel
from c3.solver.search.engine import Engine, quick_ends_first


def new_engine(game: Game) -> Engine:
    rule_set, part = game.rule_set, "the line engine"
    rule_set.require(rule_set.goal is Goal.LINE_WINS, part, Goal.LINE_WINS.value)
    rule_set.require(not rule_set.gravity, part, "any empty cell can be played")

    def weigh(position: Position, cell: Bitboard) -> int:
        return line_kernel.move_weight(position.game, position.sides[0], position.filled, cell)

    return Engine(line_kernel.probe, 1 << line_kernel.TABLE_BITS, weigh, quick_ends_first)
