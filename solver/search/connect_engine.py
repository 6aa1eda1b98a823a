"""The engine of games in which tokens fall, and the first line wins."""

from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rule_set import Goal
from c3.solver.search import connect_kernel, connect_table
from c3.solver.search.engine import Engine, quick_ends_first

# The opening tier is large only where a game can be long and hard.
SMALL_OPENING_BITS, LARGE_OPENING_BITS = 18, 22
LARGE_BOARD_CELLS = 36

# The order at the root decides which of several best moves is named, so it must stay as it is.
PER_THREAT = 64
PER_COLUMN_OFF_CENTRE = 2  # For each half column.
FORCING = 30  # A threat that is blocked at once is spent.
UNDERMINING = 100  # So is one that the opponent is let up to.


def new_engine(game: Game) -> Engine:
    rule_set, part = game.rule_set, "the Connect engine"
    rule_set.require(rule_set.goal is Goal.LINE_WINS, part, Goal.LINE_WINS.value)
    rule_set.require(rule_set.gravity, part, "tokens fall")
    large = game.connect == 4 and bits.count(game.cells) >= LARGE_BOARD_CELLS
    opening_bits = LARGE_OPENING_BITS if large else SMALL_OPENING_BITS
    return Engine(
        connect_kernel.probe,
        connect_table.OPENING_START + (1 << opening_bits),
        _weigh,
        quick_ends_first,
        teamwork=True,
        least_table_words=connect_table.OPENING_START + (1 << SMALL_OPENING_BITS),
    )


def _weigh(position: Position, cell: Bitboard) -> int:
    game, (mover, other), filled = position.game, position.sides, position.filled
    danger = rules.threats(game, other) & ~filled
    own = rules.threats(game, mover | cell) & ~(filled | cell)
    return (
        PER_THREAT * bits.count(own & ~(danger << 1))
        - PER_COLUMN_OFF_CENTRE * abs(2 * (bits.lowest_index(cell) // bits.STRIDE) + 1 - game.cols)
        - FORCING * (own & rules.playable(game, filled | cell) != 0)
        - UNDERMINING * (rules.threats(game, mover) >> 1 & cell != 0)
    )
