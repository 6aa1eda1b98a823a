"""Exact search of Connect: is this position worth at least beta?"""

from c3.solver.games.bits import BOTTOM_ROW, Bitboard, Memory, count, lowest_index, raw, where
from c3.solver.games.game import Game
from c3.solver.games.rules import MAX_MERIT, Merit, threats
from c3.solver.native.compiler import fix_types, helper, kernel
from c3.solver.native.intrinsics import WORD, WORDS, atomic_load, atomic_store
from c3.solver.native.lanes import WIDTH, Lanes, flagged, in_lane, lane_numbers, largest
from c3.solver.search import connect_team as team
from c3.solver.search import follow_up
from c3.solver.search.connect_order import learn, weigh_history, weigh_moves
from c3.solver.search.connect_survey import Children, safe_moves, survey
from c3.solver.search.connect_table import (
    bounds_in,
    entry_for,
    hash_of,
    history_of,
    opening_bits_in,
    slot_of,
    tier_of,
)
from c3.solver.search.kernel_tools import NO_LIMIT, SEAT, STOPPED, must_stop
from c3.store.arrays import Array

# A move's turn is its weight above its lane. The largest goes first.
NO_TURN = -NO_LIMIT
PUT_OFF = 1 << 32  # More than any two turns differ by.


@helper
def connect_game(cells: Bitboard, connect: int) -> Game:
    """The game again, from the two numbers that the recursion carries.

    Where it pays, callers branch on `connect` and pass a constant: each length gets its own code.
    """
    return Game(
        count(cells & 0xFF), count(cells & BOTTOM_ROW), connect, True, False, 0, cells, False
    )


@kernel
def follow_up_ceiling(
    cells: Bitboard, connect: int, mover: Bitboard, filled: Bitboard, danger: Bitboard
) -> Merit:
    return follow_up.ceiling(connect_game(cells, connect), mover, filled, danger)


@helper
def best_floor(
    cells: Bitboard,
    connect: int,
    mover: Bitboard,
    filled: Bitboard,
    children: Children,
    beta: Merit,
) -> Merit:
    """The most that some move is known to be worth. It stops looking at beta."""
    best, promising = largest(children.floor), children.promising
    while promising and best < beta:
        lane = lowest_index(promising)
        promising &= promising - 1
        after, danger = filled | in_lane(children.cell, lane), in_lane(children.danger, lane)
        best = max(best, -follow_up_ceiling(cells, connect, mover ^ filled, after, danger))
    return int(best)


@helper
def weights_of(
    cells: Bitboard,
    connect: int,
    mover: Bitboard,
    filled: Bitboard,
    danger: Bitboard,
    moves: Children,
) -> Lanes:
    if connect == 4:
        return weigh_moves(connect_game(cells, 4), mover, filled, danger, moves.cell, moves.danger)
    return weigh_moves(connect_game(cells, 3), mover, filled, danger, moves.cell, moves.danger)


@helper
def remember(table: Memory, slot: int, hashed: int, merit: Merit, beta: Merit) -> Merit:
    """Store the bound that a search found, beside the opposite one if that is known."""
    lower, upper = bounds_in(atomic_load(table, slot), hashed)
    entry = entry_for(hashed, merit, upper) if merit >= beta else entry_for(hashed, lower, merit)
    atomic_store(table, slot, entry)
    return merit


@kernel
def search(
    cells: Bitboard,
    connect: int,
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
    empties, seat = count(cells ^ filled), meter[SEAT]
    slot = slot_of(hashed, tier_of(empties, seat, opening_bits))

    # 1. Bound every move without searching it. That settles most nodes.
    tier = tier_of(empties - 1, seat, opening_bits)
    if connect == 4:
        children = survey(connect_game(cells, 4), mover, filled, moves, beta, table, tier)
    else:
        children = survey(connect_game(cells, 3), mover, filled, moves, beta, table, tier)
    best = best_floor(cells, connect, mover, filled, children, beta)
    if best >= beta:
        return remember(table, slot, hashed, best, beta)

    # 2. Give a turn to each move that may still reach beta.
    hopeful, history = children.ceiling >= beta, history_of(empties, seat)
    best = largest(where(hopeful, -MAX_MERIT, children.ceiling))
    weights = weights_of(cells, connect, mover, filled, danger, children)
    weights += weigh_history(table, history, children.cell)
    turns = where(hopeful, weights * WIDTH + lane_numbers(), NO_TURN)

    # 3. Search them until one does.
    shared = team.enter(table, meter, hashed, slot, empties, beta)
    tried = reply = 0
    while best < beta and flagged(turns != NO_TURN):
        turn = largest(turns)
        lane = turn & WIDTH - 1
        cell, child = in_lane(children.cell, lane), in_lane(children.hashed, lane)
        if shared and tried and turn > -PUT_OFF // 2 and team.is_taken(table, child):
            turns = where(turns == turn, turn - PUT_OFF, turns)
            continue
        turns = where(turns == turn, NO_TURN, turns)
        reply = STOPPED if shared and team.overtaken(table, meter, empties) else search(
            cells, connect, mover ^ filled, filled | cell, in_lane(children.danger, lane),
            in_lane(children.replies, lane), child, 1 - beta, table, opening_bits, meter,
        )  # fmt: skip
        if reply == STOPPED:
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


fix_types(search, WORD, WORD, WORD, WORD, WORD, WORD, WORD, WORD, WORDS, WORD, WORDS)


@kernel
def probe(
    game: Game, mover: Bitboard, other: Bitboard, beta: Merit, table: Array, meter: Array
) -> Merit:
    """`search`, from a position that the rules do not settle."""
    filled = mover | other
    empties, danger = count(game.cells ^ filled), threats(game, other) & ~filled
    moves = safe_moves(game, filled, danger)
    if not moves:
        return 1 - empties
    if empties <= 2:
        return 0
    hashed, opening_bits = hash_of(game, mover, filled), opening_bits_in(len(table))
    slot = slot_of(hashed, tier_of(empties, meter[SEAT], opening_bits))
    lower, upper = bounds_in(atomic_load(raw(table), slot), hashed)
    if lower >= beta:
        return lower
    if upper < beta:
        return upper
    return search(
        game.cells, game.connect, mover, filled, danger, moves, hashed, beta,
        raw(table), opening_bits, raw(meter),
    )  # fmt: skip
