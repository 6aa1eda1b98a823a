"""Which Connect move to try first. The order changes how long a search takes, never its result.

Each weight is a pair: for the player who faces an even number of empty cells and so is left with
the odd rows, then for the other. They were fitted to node counts on random Connect 4 middle games.
"""

from c3.solver.games.bits import STRIDE, Bitboard, Memory, count, lowest, where
from c3.solver.games.game import Game
from c3.solver.games.rules import line_starts, playable, threats
from c3.solver.native.compiler import helper
from c3.solver.native.lanes import Lanes, gather, lane_numbers
from c3.solver.search.follow_up import ACROSS, above, upper_rows

FORCING = (680, 485)  # The opponent has one reply, so the move is cheap to try.
UNDERMINING = (-590, -560)  # It lets the opponent up to a threat of ours.
STACKED_THREATS = (390, 225)
PER_THREAT = (175, 70)  # One that no threat of the opponent lies just beneath.
PER_LOWEST_THREAT = (165, 150)  # More again, if none at all lies beneath it.
PER_OPEN_RIVAL_LINE = (-21, -8)
PER_OWN_ODD_LINE = (18, -4)  # A line that lacks only odd rows.
PER_HALF_COLUMN_OFF_CENTRE = (-60, -36)
PER_ROW_UP = (13, 18)
ON_UPPER_ROW = (27, 63)

# A cell's history is a running mean of how its moves fared: within this, either way.
HISTORY_RANGE = 1024
HISTORY_SHIFT = 4  # Each result moves it a sixteenth of the way.
HISTORY_WEIGHT_SHIFT = 3


@helper
def count_lines_across(game: Game, cells: Lanes) -> Lanes:
    lines = 0
    for step in ACROSS:
        lines += count(line_starts(game, cells, step))
    return lines


@helper
def for_side(weights: tuple[int, int], empty: Bitboard) -> int:
    return where(count(empty) & 1 == 0, weights[0], weights[1])


@helper
def weigh_moves(
    game: Game, mover: Bitboard, filled: Bitboard, danger: Bitboard, cell: Lanes, own: Lanes
) -> Lanes:
    """How promising each cell is. `own` is the mover's threats once it is played."""
    empty, stones = game.cells ^ filled, mover | cell
    urgent = own & playable(game, filled | cell)
    usable = own & ~urgent & ~(danger << 1)
    undermines = (threats(game, mover) & empty) >> 1 & cell != 0
    with_odd_rows = stones | empty & ~upper_rows(game)
    off_centre = 2 * lane_numbers() + 1 - game.cols
    return (
        where(urgent != 0, for_side(FORCING, empty), 0)
        + where(undermines, for_side(UNDERMINING, empty), 0)
        + where(usable & usable >> 1 != 0, for_side(STACKED_THREATS, empty), 0)
        + for_side(PER_THREAT, empty) * count(usable)
        + for_side(PER_LOWEST_THREAT, empty) * count(usable & ~above(game, usable | danger))
        + for_side(PER_OPEN_RIVAL_LINE, empty) * count_lines_across(game, game.cells ^ stones)
        + for_side(PER_OWN_ODD_LINE, empty) * count_lines_across(game, with_odd_rows)
        + for_side(PER_HALF_COLUMN_OFF_CENTRE, empty)
        * where(off_centre < 0, -off_centre, off_centre)
        + for_side(PER_ROW_UP, empty) * (count(cell - 1) & STRIDE - 1)
        + where(cell & upper_rows(game) != 0, for_side(ON_UPPER_ROW, empty), 0)
    )


@helper
def weigh_history(table: Memory, history: int, cell: Lanes) -> Lanes:
    means = gather(table, history + (count(cell - 1) & 63))
    return (means + HISTORY_RANGE) >> HISTORY_WEIGHT_SHIFT


@helper
def learn(table: Memory, history: int, refutation: Bitboard, failures: Bitboard) -> None:
    """Note a cell that reached beta after others had not."""
    cells = failures | refutation
    while cells:
        at = history + count(lowest(cells) - 1)
        goal = HISTORY_RANGE if lowest(cells) == refutation else -HISTORY_RANGE
        table[at] += (goal - table[at]) >> HISTORY_SHIFT
        cells &= cells - 1
