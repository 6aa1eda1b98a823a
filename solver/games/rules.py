"""The rules of every game, as integer functions that run interpreted or compiled.

A *merit* is a position's value to the side about to move, so a position's merit is the largest
of its children's, negated. Where lines are counted it is the final margin. Elsewhere it is 0 for
a draw, and for a win 1 more than the cells left empty at the end: quicker wins are worth more.

The flags of `Game` get their meaning here.
"""

from typing import Any

from c3.solver.games.bits import Bitboard, count, lowest
from c3.solver.games.game import Game

Merit = int

MAX_MERIT = 120  # Above the cells of any board, and the lines of any walls board.
UNSETTLED = 127  # Not a merit: the rules alone cannot tell. It fits a table's signed byte.

# Finding an order of moves can take exponential time. A position has a value even if no order
# gives it, so after this many dead ends it is accepted.
MAX_DEAD_ENDS = 5000


def directions(game: Game) -> tuple[int, int, int, int]:
    """The shifts that step up a column, then along a diagonal, a row and the other diagonal."""
    return 1, game.stride - 1, game.stride, game.stride + 1


def playable(game: Game, filled: Bitboard) -> Bitboard:
    """The cells that the next token can take."""
    return game.cells & (filled + game.bottom if game.gravity else ~filled)


def removable(game: Game, filled: Bitboard) -> Bitboard:
    """The cells that the last token can have taken."""
    return filled & ~(filled >> 1) if game.gravity else filled


def floating(game: Game, filled: Bitboard) -> Bitboard:
    """The tokens that would fall."""
    return filled & ~(filled << 1 | game.bottom) if game.gravity else 0


def line_starts(game: Game, stones: Bitboard, step: int) -> Bitboard:
    """The first cell of each line within `stones` that runs in one direction.

    Runs of 2 overlap to make runs of 3 or 4, and runs of 4 to make the longer ones.
    """
    starts = stones & stones >> step
    starts &= starts >> step * min(game.connect - 2, 2)
    return starts & starts >> step * max(game.connect - 4, 0)


def line_cells(game: Game, starts: Bitboard, step: int) -> Bitboard:
    """All the cells of the lines that start at some cells."""
    cells = starts | starts << step
    cells |= cells << step * min(game.connect - 2, 2)
    return cells | cells << step * max(game.connect - 4, 0)


def has_line(game: Game, stones: Bitboard) -> bool:
    starts = 0
    for step in directions(game):
        starts |= line_starts(game, stones, step)
    return starts != 0


def count_lines(game: Game, stones: Bitboard) -> int:
    lines = 0
    for step in directions(game):
        lines += count(line_starts(game, stones, step))
    return lines


def threats(game: Game, stones: Bitboard) -> Bitboard:
    """The cells where one more stone would complete a line. Some of them may be taken."""
    cells = 0
    for step in directions(game):
        if game.connect > 4:
            cells |= gaps_in_long_lines(game, stones, step)
            continue
        behind, ahead = stones << step, stones >> step
        two_behind, two_ahead = behind & behind << step, ahead & ahead >> step
        if game.connect == 3:
            cells |= two_behind | two_ahead | behind & ahead
        else:
            cells |= two_behind & (ahead | stones << 3 * step)
            cells |= two_ahead & (behind | stones >> 3 * step)
    return cells & game.cells


def gaps_in_long_lines(game: Game, stones: Bitboard, step: int) -> Bitboard:
    """`threats` in one direction, for any length of line. The short cases above are quicker."""
    no_gap, one_gap, ahead, board = stones, game.cells, stones, game.cells
    for _ in range(1, game.connect):  # Both hold the starts of runs, a cell longer each time.
        ahead, board = ahead >> step, board >> step
        no_gap, one_gap = no_gap & ahead, one_gap & ahead | no_gap & board
    return line_cells(game, one_gap, step) & ~stones


def winning_cells(game: Game, mover: Bitboard, other: Bitboard) -> Bitboard:
    """Where the mover makes a line at once."""
    return threats(game, mover) & playable(game, mover | other)


def immediate_wins(game: Game, mover: Bitboard, other: Bitboard) -> Bitboard:
    """`winning_cells`, in the games that a line wins; none in the others."""
    return 0 if game.counts_lines or game.line_loses else winning_cells(game, mover, other)


def is_over(game: Game, mover: Bitboard, other: Bitboard) -> bool:
    return mover | other == game.cells or (not game.counts_lines and has_line(game, other))


def has_ended(game: Game, first: Bitboard, second: Bitboard) -> bool:
    """`is_over`, where nobody knows who moved last."""
    if first | second == game.cells:
        return True
    return not game.counts_lines and (has_line(game, first) or has_line(game, second))


def score(game: Game, first: Bitboard, second: Bitboard) -> int:
    """The score on the board as it stands, for the owner of `first`."""
    if game.counts_lines:
        return count_lines(game, first) - count_lines(game, second)
    lead = int(has_line(game, first)) - int(has_line(game, second))
    return -lead if game.line_loses else lead


def ended_merit(game: Game, empties: int) -> Merit:
    """The merit once a line has ended the game. No unfinished game is worth so much either way."""
    return 1 + empties if game.line_loses else -1 - empties


def settled_merit(game: Game, mover: Bitboard, other: Bitboard) -> Merit:
    """The merit of a finished game or of a win in one; otherwise UNSETTLED."""
    empties = count(game.cells ^ (mover | other))
    if game.counts_lines:
        return UNSETTLED if empties else score(game, mover, other)
    # Overwriting, rather than returning early, lets the compiler vectorise the callers' loops.
    merit = UNSETTLED if empties else 0
    if winning_cells(game, mover, other):
        merit = merit if game.line_loses else empties
    if has_line(game, other):
        merit = ended_merit(game, empties)
    return merit


def settled_cell(game: Game, mover: Bitboard, other: Bitboard) -> Bitboard:
    """The best cell where `settled_merit` knows the merit; none in a finished game."""
    return 0 if is_over(game, mover, other) else lowest(winning_cells(game, mover, other))


def score_and_plies(game: Game, merit: Any, ply: Any, empties: Any) -> tuple[Any, Any]:
    """What a merit means at a ply. No number is branched on, so all may be NumPy arrays."""
    lead = merit * (1 - 2 * (ply & 1))
    if game.counts_lines:
        return lead, empties
    return (lead > 0) * 1 - (lead < 0), empties - (merit != 0) * (abs(merit) - 1)


def can_unplay(game: Game, first: Bitboard, second: Bitboard, dead_ends: set[Bitboard]) -> bool:
    """Whether taking tokens back in turn can empty the board, with no game over on the way.

    The token counts must fit, and the mover must have no line. `dead_ends` is working memory.
    """
    filled = start = first | second
    taken = [0]
    tried = 0  # The cell just put back: lower ones at this depth have failed too.
    while filled and len(dead_ends) < MAX_DEAD_ENDS:
        last_player = first if count(filled) & 1 else second
        choices = removable(game, filled) & last_player & (-2 * tried if tried else -1)
        if choices:
            tried = lowest(choices)
            earlier = filled ^ tried
            ended_before = filled == start and has_line(game, last_player & earlier)
            if not ended_before and earlier not in dead_ends:
                taken.append(tried)
                filled, tried = earlier, 0
        elif filled == start:
            return False
        else:
            dead_ends.add(filled)
            tried = taken.pop()
            filled |= tried
    return True
