"""Which Connect move to try first. The order changes how long a search takes, never its result.

Each weight is a pair: for the player who faces an even number of empty cells and so is left with
the odd rows, then for the other. They were fitted to node counts on random Connect 4 middle games.
These functions run interpreted or compiled, and `weigh_tactics` also on lanes.
"""

from c3.solver.games.bits import Bitboard, Memory, count, lowest, lowest_index, where
from c3.solver.games.game import Game
from c3.solver.games.rules import line_starts, playable, threats
from c3.solver.search.follow_up import above, across, upper_rows

FORCING = (680, 485)  # The opponent has one reply, so the move is cheap to try.
UNDERMINING = (-590, -560)  # It lets the opponent up to a threat of ours.
STACKED_THREATS = (390, 225)
PER_THREAT = (175, 70)  # One that no threat of the opponent lies just beneath.
PER_LOWEST_THREAT = (165, 150)  # More again, if none at all lies beneath it.
PER_OPEN_RIVAL_LINE = (-21, -8)
PER_OWN_ODD_LINE = (18, -4)  # A line that lacks only odd rows.
AT_THE_EDGE = (-420, -252)  # Nothing in the centre, and in proportion between.
PER_ROW_UP = (13, 18)
ON_UPPER_ROW = (27, 63)

# A cell's history is a running mean of how its moves fared: within this, either way.
HISTORY_RANGE = 1024
HISTORY_SHIFT = 4  # Each result moves it a sixteenth of the way.
HISTORY_WEIGHT_SHIFT = 3


def count_lines_across(game: Game, cells: Bitboard) -> int:
    lines = 0
    for step in across(game):
        lines += count(line_starts(game, cells, step))
    return lines


def for_side(weights: tuple[int, int], empty: Bitboard) -> int:
    return where(count(empty) & 1 == 0, weights[0], weights[1])


def weigh_tactics(
    game: Game, mover: Bitboard, filled: Bitboard, danger: Bitboard, cell: Bitboard, own: Bitboard
) -> int:
    """What a move does to threats and lines. `own` is the mover's threats once it is played."""
    empty, stones = game.cells ^ filled, mover | cell
    urgent = own & playable(game, filled | cell)
    usable = own & ~urgent & ~(danger << 1)
    undermines = (threats(game, mover) & empty) >> 1 & cell != 0
    with_odd_rows = stones | empty & ~upper_rows(game)
    return (
        where(urgent != 0, for_side(FORCING, empty), 0)
        + where(undermines, for_side(UNDERMINING, empty), 0)
        + where(usable & usable >> 1 != 0, for_side(STACKED_THREATS, empty), 0)
        + for_side(PER_THREAT, empty) * count(usable)
        + for_side(PER_LOWEST_THREAT, empty) * count(usable & ~above(game, usable | danger))
        + for_side(PER_OPEN_RIVAL_LINE, empty) * count_lines_across(game, game.cells ^ stones)
        + for_side(PER_OWN_ODD_LINE, empty) * count_lines_across(game, with_odd_rows)
    )


def weigh_place(game: Game, empty: Bitboard, index: int) -> int:
    """Where a cell lies, by the index of its bit."""
    col, height = index // game.stride, index % game.stride
    return (
        for_side(AT_THE_EDGE, empty) // game.cols * abs(2 * col + 1 - game.cols)
        + for_side(PER_ROW_UP, empty) * height
        + for_side(ON_UPPER_ROW, empty) * ((game.rows - height) & 1)
    )


def weigh_first_move(game: Game, mover: Bitboard, other: Bitboard, cell: Bitboard) -> int:
    """The kernel's order, for a move at the root. There is no history yet."""
    filled = mover | other
    danger, own = threats(game, other) & ~filled, threats(game, mover | cell) & ~(filled | cell)
    place = weigh_place(game, game.cells ^ filled, lowest_index(cell))
    return place + weigh_tactics(game, mover, filled, danger, cell, own)


def learn(table: Memory, history: int, refutation: Bitboard, failures: Bitboard) -> None:
    """Note a cell that reached beta after others had not."""
    cells = failures | refutation
    while cells:
        at = history + lowest_index(cells)
        goal = HISTORY_RANGE if lowest(cells) == refutation else -HISTORY_RANGE
        table[at] += (goal - table[at]) >> HISTORY_SHIFT
        cells &= cells - 1
