"""The engine of games in which every line scores."""

from c3.solver.games.bits import Bitboard
from c3.solver.games.catalogue import WALLS
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.prospects import prospects
from c3.solver.games.rule_set import Goal
from c3.solver.games.rules import Merit
from c3.solver.search import walls_kernel
from c3.solver.search.engine import Engine


def new_engine(game: Game) -> Engine:
    rule_set, part = game.rule_set, "the walls engine"
    rule_set.require(rule_set.goal is Goal.MOST_LINES, part, Goal.MOST_LINES.value)
    rule_set.require(not rule_set.gravity, part, "any empty cell can be played")
    rule_set.require(game.connect == 3, part, "a line is 3 long")
    rule_set.require(rule_set.max_side <= WALLS.max_side, part, f"no side is over {WALLS.max_side}")
    words = walls_kernel.ENTRY_WORDS << walls_kernel.TABLE_BITS
    return Engine(walls_kernel.probe, words, _weigh, _questions)


def _weigh(position: Position, cell: Bitboard) -> int:
    mover, other = position.sides
    return prospects(position.game, mover | cell, other)


def _questions(position: Position) -> list[Merit]:
    """Guess the margin that coin tosses would give, and 1 more for having the move."""
    return [(prospects(position.game, *position.sides) >> position.game.connect) + 1]
