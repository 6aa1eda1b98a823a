"""The engine of games that the first line wins."""

from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rule_set import Goal
from c3.solver.games.rules import Merit
from c3.solver.search import line_kernel
from c3.solver.search.engine import Engine

LARGE_TABLE_BITS = 22
LARGE_BOARD_CELLS = 30


def new_engine(game: Game) -> Engine:
    rule_set = game.rule_set
    rule_set.require(rule_set.goal is Goal.LINE_WINS, "the line engine", Goal.LINE_WINS.value)
    large = game.connect == 4 and bits.count(game.cells) >= LARGE_BOARD_CELLS
    words = 1 << (LARGE_TABLE_BITS if large else line_kernel.LEAST_TABLE_BITS)
    return Engine(line_kernel.probe, words, _weigh, _questions)


def _weigh(position: Position, cell: Bitboard) -> int:
    game, (mover, other) = position.game, position.sides
    danger = rules.threats(game, other) & ~position.filled
    return line_kernel.move_weight(game, mover, position.filled, cell, danger)


def _questions(position: Position) -> list[Merit]:
    """A quick end is cheap to prove or rule out, so ask about those before who wins at all."""
    empties = position.empties
    horizons = range(3, empties, 2) if position.game.connect == 3 else range(7, empties - 16, 4)
    quick_ends = ((empties + 1 - plies, plies + 1 - empties) for plies in horizons)
    return [*(merit for pair in quick_ends for merit in pair), 1]
