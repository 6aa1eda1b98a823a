"""Exact search of Connect: is this position worth at least beta?

One algorithm serves every board and line. It is compiled for bitboards of one word or of two.
"""

from functools import partial
from typing import NamedTuple

from c3.solver.games.bits import Bitboard, Memory, count, lowest_index, several, where
from c3.solver.games.game import Game
from c3.solver.games.rules import MAX_MERIT, Merit, playable, threats
from c3.solver.native.compiler import helper, kernel, share
from c3.solver.native.intrinsics import stack_words
from c3.solver.native.words import (
    Lanes,
    deal,
    flagged,
    get,
    get_whole,
    lanes_for,
    largest,
    put,
    put_whole,
    words_in,
)
from c3.solver.search import connect_order, connect_table, follow_up
from c3.solver.search import connect_team as team
from c3.solver.search.calls import NO_LIMIT, SEAT, STOPPED, STOPPED_IN
from c3.solver.search.connect_order import (
    HISTORY_WEIGHT_SHIFT,
    learn,
    weigh_first_move,
    weigh_place,
    weigh_tactics,
)
from c3.solver.search.connect_table import (
    Tier,
    bounds_in,
    entry_for,
    hash_of,
    history_of,
    opening_bits_in,
    slot_of,
    tier_of,
)
from c3.solver.search.kernel_tools import INDEX_BITS, exact_entry, must_stop

MOVE_WORDS = 24  # For 12 columns of wide words, or of narrow ones in two sets of 8 lanes.

# The full follow-up bound has loops. It pays only above a large tree, and where it nearly holds.
CAREFUL_EMPTIES = 16
CAREFUL_RIVALS = 2
LEAST_IDLE = 2  # A sure line leaves at least its last pair empty.

for _module in (connect_order, connect_table, follow_up):
    share(_module)


class Children(NamedTuple):
    """What some moves lead to, a move to a lane. Merits are those of the player who makes it."""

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
    cell: Lanes,
    beta: Merit,
    table: Memory,
    tier: Tier,
) -> Children:
    """All that can be said of some safe moves without searching them. 3 or more cells are empty."""
    other, empties = mover ^ filled, count(game.cells ^ filled)
    after, is_move = filled | cell, cell != 0

    # 1. What the table knows. It is asked first, as memory answers while the rest is worked out.
    hashed = hash_of(game, other, after, count(filled) + 1)
    entry = get_whole(table, where(is_move, slot_of(hashed, tier), 0), hashed)
    lower, upper = bounds_in(entry, hashed)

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
    floor, ceiling = where(is_move, floor, -MAX_MERIT), where(is_move, ceiling, -MAX_MERIT)
    return Children(danger, replies, hashed, floor, ceiling, flagged(promising))


@kernel
def follow_up_ceiling(game: Game, mover: Bitboard, filled: Bitboard, danger: Bitboard) -> Merit:
    return follow_up.ceiling(game, mover, filled, danger)


@helper
def remember(table: Memory, slot: int, hashed: int, merit: Merit, beta: Merit) -> Merit:
    """Store the bound that a search found, beside the opposite one if that is known."""
    lower, upper = bounds_in(get_whole(table, slot, hashed), hashed)
    entry = entry_for(hashed, merit, upper) if merit >= beta else entry_for(hashed, lower, merit)
    put_whole(table, slot, entry)
    return merit


@kernel
def search(
    game: Game,
    mover: Bitboard,
    filled: Bitboard,
    danger: Bitboard,
    moves: Bitboard,
    hashed: int,
    beta: Merit,
    table: Memory,
    opening_bits: int,
    meter: Memory,
) -> Merit:
    """A lower bound on the merit that is at least `beta`, or else an upper bound below it.

    The mover cannot win at once, and has some safe `moves`. `danger` is the opponent's threats.
    """
    if must_stop(meter):
        return STOPPED
    other, empty, seat = mover ^ filled, game.cells ^ filled, meter[SEAT]
    empties, lanes = count(empty), lanes_for(moves)
    slot = slot_of(hashed, tier_of(empties, seat, opening_bits))
    cells, dangers = stack_words(MOVE_WORDS), stack_words(MOVE_WORDS)
    replies, hashes = stack_words(MOVE_WORDS), stack_words(MOVE_WORDS)
    floors = stack_words(MOVE_WORDS)

    # 1. Bound every move without searching it, several at once. That settles most nodes.
    #    The first move that reaches beta ends the node, so the number of lanes changes nothing.
    tier = tier_of(empties - 1, seat, opening_bits)
    best, hopeful, promising, surveyed = -MAX_MERIT, 0, 0, 0
    while moves:
        some, moves = deal(moves)
        children = survey(game, mover, filled, some, beta, table, tier)
        enough = flagged(children.floor >= beta)
        if enough:
            put(floors, 0, children.floor)
            return remember(table, slot, hashed, floors[lowest_index(enough)], beta)
        put(cells, surveyed, some)
        put(dangers, surveyed, children.danger)
        put(replies, surveyed, children.replies)
        put(hashes, surveyed, children.hashed)
        best = max(best, largest(where(children.ceiling < beta, children.ceiling, -MAX_MERIT)))
        hopeful |= flagged(children.ceiling >= beta) << surveyed
        promising |= children.promising << surveyed
        surveyed += lanes
    while promising:
        index = lowest_index(promising)
        promising &= promising - 1
        after = filled | get(cells, index, mover)
        floor = -follow_up_ceiling(game, other, after, get(dangers, index, mover))
        if floor >= beta:
            return remember(table, slot, hashed, floor, beta)

    # 2. Weigh the moves that may still reach beta.
    history, weights = history_of(empties, seat), stack_words(MOVE_WORDS)
    if several(hopeful):
        like = deal(moves)[0]
        for start in range(0, surveyed, lanes):
            some, own = get(cells, start, like), get(dangers, start, like)
            put(weights, start, weigh_tactics(game, mover, filled, danger, some, own))

    # 3. Search them until one does.
    shared = team.enter(table, meter, hashed, slot, empties, beta)
    tried, reply, put_off = moves, 0, 0
    while best < beta and hopeful:
        index = heaviest_move(
            game, empty, hopeful & ~put_off or hopeful, cells, weights, table, history
        )
        cell, child = get(cells, index, mover), get(hashes, index, mover)
        if shared and tried and not put_off >> index & 1 and team.is_taken(table, child):
            put_off |= 1 << index
            continue
        hopeful ^= 1 << index
        reply = STOPPED if shared and team.overtaken(table, meter, hashed, empties) else search(
            game, other, filled | cell, get(dangers, index, mover), get(replies, index, mover),
            child, 1 - beta, table, opening_bits, meter,
        )  # fmt: skip
        if reply == STOPPED:
            meter[STOPPED_IN] = lowest_index(cell)
            break
        best = max(best, -reply)
        if best >= beta and tried:
            learn(table, history, cell, tried)
        tried |= cell
    if shared:
        team.leave(table, hashed)
    if reply == STOPPED:
        return team.teammates_answer(meter, empties)
    return remember(table, slot, hashed, best, beta)


@helper
def heaviest_move(
    game: Game,
    empty: Bitboard,
    among: int,
    cells: Memory,
    weights: Memory,
    table: Memory,
    history: int,
) -> int:
    """The index of the move to try next. `among` has a bit for each index to choose from."""
    if not several(among):
        return lowest_index(among)
    heaviest = -NO_LIMIT
    while among:
        index = lowest_index(among)
        among &= among - 1
        bit = lowest_index(get(cells, index, empty))
        weight = weights[index] + weigh_place(game, empty, bit)
        weight += table[history + bit] >> HISTORY_WEIGHT_SHIFT
        heaviest = max(heaviest, weight << INDEX_BITS | index)
    return heaviest & (1 << INDEX_BITS) - 1


@helper
def as_connect(game: Game) -> Game:
    """The same game with constant flags, which the compiler folds into the code."""
    return Game(
        game.rows, game.cols, game.connect, True, False, game.walls, game.cells, False,
        game.stride, game.bottom, 0,
    )  # fmt: skip


@helper
def probe(
    game: Game,
    mover: Bitboard,
    other: Bitboard,
    beta: Merit,
    table: Memory,
    table_words: int,
    meter: Memory,
) -> Merit:
    """`search`, from a position that the rules do not settle."""
    game = as_connect(game)
    filled = mover | other
    empties, danger = count(game.cells ^ filled), threats(game, other) & ~filled
    moves = safe_moves(game, filled, danger)
    if not moves:
        return 1 - empties
    if empties <= 2:
        return 0
    hashed = hash_of(game, mover, filled, count(filled))
    opening_bits = opening_bits_in(table_words // words_in(mover))
    slot = slot_of(hashed, tier_of(empties, meter[SEAT], opening_bits))
    lower, upper = bounds_in(get_whole(table, slot, hashed), hashed)
    if lower >= beta:
        return lower
    if upper < beta:
        return upper
    return search(game, mover, filled, danger, moves, hashed, beta, table, opening_bits, meter)


entry = partial(exact_entry, probe, weigh_first_move)
