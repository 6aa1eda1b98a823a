"""Bounds on a Connect position without a move, after Victor Allis (1988).

Each shows what the mover can get at most, if the opponent just *follows up*: pairs the empty
cells in advance, and answers a move in one cell of a pair with the other. They hold on any board
and for any length of line. In the diagrams M is the mover, F the follower, and a line is 4 long.

These functions run interpreted or compiled, and those without loops also on lanes.
"""

from typing import NamedTuple

from c3.solver.games.bits import Bitboard, count, lowest, several, where
from c3.solver.games.game import Game
from c3.solver.games.rules import (
    MAX_MERIT,
    Merit,
    directions,
    has_line,
    line_cells,
    line_starts,
    playable,
)

EVEN_ROWS = 0xAAA  # Of one column, counted from 1 at the bottom.
NO_BOUND = MAX_MERIT


class Plan(NamedTuple):
    """How following up shares the board out."""

    sure: Bitboard  # The follower's stones, and the cells that it is sure to get.
    possible: Bitboard  # The mover's stones, and every cell that it may get.
    loose: Bitboard  # Playable cells that are paired with each other, in any way.
    awaited: Bitboard  # Threats of the follower, one to a column, that it waits for.


def across(game: Game) -> tuple[int, int, int]:
    """The directions but up a column. A follower gets every other cell, so never such a line."""
    return game.stride - 1, game.stride, game.stride + 1


def above(game: Game, cells: Bitboard) -> Bitboard:
    """In each column, all that is higher than the lowest of some cells."""
    cells |= game.bottom << game.stride - 1  # The spare bits, so that every column has one.
    return game.cells & ~(cells ^ (cells - game.bottom))


def columns_of(game: Game, cells: Bitboard) -> Bitboard:
    """Adding to a full column carries into the bit above it."""
    used = (cells + game.cells) >> game.rows & game.bottom
    return (used << game.rows) - used


def upper_rows(game: Game) -> Bitboard:
    """The top row, and every other one below it: the even rows, on a board of even height."""
    column = where(game.rows & 1 == 0, EVEN_ROWS, ~EVEN_ROWS) & (1 << game.rows) - 1
    return game.bottom * column


def plan_of(game: Game, mover: Bitboard, filled: Bitboard, danger: Bitboard) -> Plan:
    """Even rows and odd threats. `danger` is the empty cells where the follower would win.

        f   f   #   f       Nobody plays beneath a threat (!) and lives, so it ends its column
        m   m   #   m       there. Pair what is left of each column from the top down. The
        f   f   #   f       mover must take a pair's lower cell (m) first, and the follower
        m   m   !   m       then takes the upper (f). A column may have one playable cell over
        f   ?   m   f       (?). If these are even in number they pair with each other, so the
        m   F   ?   m       follower always has its answer, and the mover runs out of moves.

    They are even just when the mover faces an even number of cells, less those cut off. A threat
    on an upper row cuts off an even number, and an *odd threat*, on any other row, an odd number:
    it changes who runs out, and who gets which rows beneath it. So where the count is wrong the
    follower ignores one odd threat. If it has none, it is sure of nothing.
    """
    empty, ready = game.cells ^ filled, playable(game, filled)
    upper, later = upper_rows(game), danger & ~ready
    odd = later & ~upper
    odd &= ~above(game, odd)
    miscounted = (count(odd) + count(empty)) & 1 != 0
    follows = where(miscounted & (odd == 0), 0, game.cells)
    odd = where(miscounted, odd & (odd - 1), odd)

    flipped = columns_of(game, odd)
    even = later & upper & ~flipped & follows
    awaited = odd | even & ~above(game, even)
    cut_off = awaited | above(game, awaited)
    claimed = (upper ^ flipped) & empty & ~cut_off & follows
    sure = mover ^ filled | claimed & ~ready
    return Plan(sure, game.cells & ~sure & ~cut_off, claimed & ready, awaited)


def idle_cells(game: Game, cells: Bitboard) -> int:
    """The pairs that end in some cells, one to a column, and all that is above them."""
    return 2 * count(cells) + count(above(game, cells))


def ceiling_given(idle: int) -> Merit:
    """The merit of a mover who gets no line, and loses on entering any of so many idle cells.

    The mover enters them, the follower wins, and the other idle cells are still empty.
    """
    return where(idle == 0, 0, 1 - idle)


def count_rival_lines(game: Game, plan: Plan) -> tuple[int, Bitboard]:
    """How many lines the mover may get, and where the follower's sure lines start.

    A line that lies right above a sure line is left out, as the plainest case of `too_late`.
    """
    rivals, sure_starts = count(line_starts(game, plan.possible, 1)), 0
    for step in across(game):
        starts = line_starts(game, plan.sure, step)
        rivals += count(line_starts(game, plan.possible, step) & ~above(game, starts))
        sure_starts |= starts
    return rivals, sure_starts


def too_late(game: Game, plan: Plan, filled: Bitboard, line: Bitboard) -> bool:
    """Whether the follower has won before the mover can finish a line.

    .   .   .   m       The mover's line needs a cell in the third column and one in the
    .   .   m   .       fourth. By then every cell beneath them is filled, each sure one
    F   M   f   f       (f) by the follower. If those and its stones make a line, that
    M   F   .   .       line came first.
    """
    tops = line & ~(line >> 1)
    beneath = tops - (columns_of(game, tops) & game.bottom)
    return has_line(game, plan.sure & (filled | beneath))


def stops_every_line(game: Game, plan: Plan, filled: Bitboard) -> bool:
    """Whether each line of the mover comes too late, or needs both cells of one pair.

    M   ?   ?   M       The follower pairs the loose cells as it likes. If two of them lie
    F   M   F   F       in all the lines, it pairs those, and so gets one of them.
    """
    in_all = game.cells
    for step in directions(game):
        starts = line_starts(game, plan.possible, step)
        while starts:
            line = line_cells(game, lowest(starts), step)
            starts &= starts - 1
            if not too_late(game, plan, filled, line):
                in_all &= line
                if not several(in_all & plan.loose):
                    return False
    return True


def most_idle_cells(game: Game, plan: Plan, filled: Bitboard) -> int:
    """The cells that stay empty until the mover gives in: what makes a loss a quick one.

    :   :   :   :       Until a sure line is finished, it lacks one of its cells (f). That
    F   f   f   F       cell's pair is empty, with all above it (:). The mover chooses which,
    M   m   m   M       so count the highest. Lines in different columns add up.
    """
    idle, spent = idle_cells(game, plan.awaited), columns_of(game, plan.awaited)
    for step in across(game):
        starts = line_starts(game, plan.sure, step)
        while starts:
            lacking = line_cells(game, lowest(starts), step) & ~filled
            starts &= starts - 1
            if not lacking & spent:
                spent |= columns_of(game, lacking)
                fewest = 2 * game.stride
                while lacking:
                    fewest = min(fewest, idle_cells(game, lowest(lacking)))
                    lacking &= lacking - 1
                idle += fewest
    return idle


def ceiling(game: Game, mover: Bitboard, filled: Bitboard, danger: Bitboard) -> Merit:
    """The most that an unfinished position is worth to the mover, or NO_BOUND."""
    plan = plan_of(game, mover, filled, danger)
    if not stops_every_line(game, plan, filled):
        return NO_BOUND
    return ceiling_given(most_idle_cells(game, plan, filled))
