"""A walls position as the lines that can still be completed, and what they prove without search.

The lines are held as sets over those of the largest board, so positions with the same future are
one, even across layouts:

    fresh   three empty cells       in both `mine` and `theirs`
    half    one mark, two empty     in its owner's set only
    ripe    two like marks          in `ripe` only

Whoever takes a ripe line's last cell is a point better off than otherwise, so its owner need not
be kept: the owner is paid half a point when it ripens, and the taker gets the other half. Values
here are therefore in half points still to come. The final margin is whole, so they have the parity
of the number of ripe lines.

The bounds are Erdős and Selfridge's. Price a line at the chance that random play completes it.
Leave out the mover's unripe lines, and let the mover always take the cell that raises the sum of
prices most: no reply can lower it by more, so the final score is at least the sum now. For the
opponent the same holds after one move, which gives the upper bound.
"""

import numpy as np

from c3.solver.games.bits import Memory, count, each
from c3.solver.games.catalogue import WALLS
from c3.solver.games.game import new_game
from c3.solver.games.rules import directions
from c3.solver.native.compiler import helper

Lines = int  # A set of indices into LINES.
Cells = int  # A set of indices into THROUGH.
SET_BITS = 63  # A word, less its sign.

_LARGEST = new_game(WALLS.name, WALLS.max_side, WALLS.max_side)
GRID, _STEPS = _LARGEST.cells, directions(_LARGEST)
_TRIPLES = [cell | cell << step | cell << 2 * step for cell in each(GRID) for step in _STEPS]
LINES = np.array([triple for triple in _TRIPLES if triple & GRID == triple])
assert len(LINES) <= SET_BITS, "the lines of the largest walls board must fit in a word"
THROUGH = np.array(
    [sum(1 << index for index, line in enumerate(LINES) if line & cell) for cell in each(GRID)]
)
assert len(THROUGH) <= SET_BITS, "the cells of the largest walls board must fit in a word"

POINT = 2  # In half points. It is also the step from one possible value to the next.

# Prices are in eighths of a point, as each empty cell halves the chance of completing a line.
FRESH_PRICE, HALF_PRICE, RIPE_PRICE, FULL_PRICE = 1, 2, 4, 8


@helper
def lower_bound(fresh: Lines, their_half: Lines, ripe: Lines) -> int:
    prices = -HALF_PRICE * count(their_half) - FRESH_PRICE * count(fresh)
    return round_up(prices, count(ripe))


@helper
def upper_bound(fresh: Lines, my_half: Lines, ripe: Lines, best_rise: int) -> int:
    """`best_rise` is the most that the mover's next mark can add to the prices."""
    prices = HALF_PRICE * count(my_half) + FRESH_PRICE * count(fresh) + best_rise
    return round_down(prices, count(ripe))


@helper
def round_down(prices: int, ripe_count: int) -> int:
    """The largest possible value that is not above a sum of prices.

    With half a point more for each ripe line, a possible value is a whole number of points.
    """
    return POINT * ((prices + RIPE_PRICE * ripe_count) // FULL_PRICE) - ripe_count


@helper
def round_up(prices: int, ripe_count: int) -> int:
    """The smallest possible value that is not below a sum of prices."""
    return round_down(prices + FULL_PRICE - 1, ripe_count)


@helper
def is_dominated(
    through: Lines, tried: Memory, tried_count: int, unripe: Lines, ripe: Lines
) -> bool:
    """Whether some cell A of those tried is surely as good as cell B, with these lines through it.

    Take A, but play on as if you had taken B, with the two cells' names swapped. If you get both,
    the real game ends just as the imagined one. If not, they differ only in that you hold A and
    the opponent B, rather than the reverse. So in the real game:

        a ripe line through A           is a point better
        a ripe line through B           is a point worse
        an unripe line through A only   is no worse
        an unripe line through B only   is at most a point worse
        a line through both             is blocked, as in the imagined game

    A is therefore as good if it has a spare ripe line for each unripe line that only B has. And
    since A fell short of beta, so would B.
    """
    dominated = False
    for index in range(tried_count):
        spare = count(tried[index] & ripe) - count(through & ripe)
        dominated |= spare >= count(through & unripe & ~tried[index])
    return dominated
