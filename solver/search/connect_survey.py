"""All that can be said of a Connect position's moves without searching them, a column to a lane."""

from typing import NamedTuple

from c3.solver.games.bits import STRIDE, Bitboard, Memory, count, several, where
from c3.solver.games.catalogue import CONNECT
from c3.solver.games.game import Game
from c3.solver.games.rules import MAX_MERIT, Merit, playable, threats
from c3.solver.native.compiler import helper, share
from c3.solver.native.lanes import WIDTH, Lanes, flagged, gather, lane_numbers
from c3.solver.search import connect_table, follow_up
from c3.solver.search.connect_table import Tier, bounds_in, hash_of, slot_of

assert CONNECT.max_side <= WIDTH, "each column needs a lane"

# The full follow-up bound has loops. It pays only above a large tree, and where it nearly holds.
CAREFUL_EMPTIES = 16
CAREFUL_RIVALS = 2
LEAST_IDLE = 2  # A sure line leaves at least its last pair empty.

share(connect_table)
share(follow_up)


class Children(NamedTuple):
    """What each move leads to. Merits are those of the player who makes it."""

    cell: Lanes  # 0 in a lane with no move.
    danger: Lanes  # The threats that the opponent then faces.
    replies: Lanes  # Those that do not lose at once.
    hashed: Lanes
    floor: Lanes
    ceiling: Lanes
    promising: int  # A bit for each lane whose floor the full follow-up bound may raise.


@helper
def safe_moves(game: Game, filled: Bitboard, danger: Bitboard) -> Bitboard:
    """The moves after which the opponent cannot win at once."""
    ready = playable(game, filled)
    forced = ready & danger
    return where(several(forced), 0, where(forced != 0, forced, ready) & ~(danger >> 1))


@helper
def survey(
    game: Game,
    mover: Bitboard,
    filled: Bitboard,
    moves: Bitboard,
    beta: Merit,
    table: Memory,
    tier: Tier,
) -> Children:
    """Of some safe moves, with at least 3 cells empty. `tier` is that of the children."""
    other, empties = mover ^ filled, count(game.cells ^ filled)
    cell = moves & 0xFF << STRIDE * lane_numbers()
    after, is_move = filled | cell, cell != 0

    # 1. What the table knows. It is asked first, as memory answers while the rest is worked out.
    hashed = hash_of(game, other, after)
    lower, upper = bounds_in(gather(table, where(is_move, slot_of(hashed, tier), 0)), hashed)

    # 2. What following up is sure of, where it plainly leaves the opponent no line.
    danger = threats(game, mover | cell) & ~after
    plan = follow_up.plan_of(game, other, after, danger)
    rivals, sure_starts = follow_up.count_rival_lines(game, plan)
    idle = follow_up.idle_cells(game, plan.awaited)
    followed = -follow_up.ceiling_given(where((idle == 0) & (sure_starts != 0), LEAST_IDLE, idle))
    near = is_move & (rivals <= (CAREFUL_RIVALS if empties >= CAREFUL_EMPTIES else 0))
    promising = near & ((sure_starts != 0) | several(plan.loose) & (followed >= beta))

    # 3. What the rules say. With no safe reply the move wins on the third ply. Otherwise it
    # cannot win before the fifth, and being safe it cannot lose before the fourth.
    replies = safe_moves(game, after, danger)
    floor = where(rivals == 0, followed, min(3 - empties, 0))
    floor = where(replies == 0, empties - 2, where(-upper > floor, -upper, floor))
    ceiling = max(empties - 4, 0)
    ceiling = where(replies == 0, floor, where(-lower < ceiling, -lower, ceiling))
    return Children(
        cell,
        danger,
        replies,
        hashed,
        where(is_move, floor, -MAX_MERIT),
        where(is_move, ceiling, -MAX_MERIT),
        flagged(promising),
    )
