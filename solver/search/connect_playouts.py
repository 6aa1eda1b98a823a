"""Monte Carlo tree search for Connect: which move most easily reaches beta?

A playout picks among the moves that may still reach beta, by the exact search's own weights and
some noise, and ends as soon as following up settles the question. A win that left the loser few
choices gains more than one that left many, since its proof would be smaller.
"""

import math
from typing import Any

from c3.solver.games.bits import Bitboard, Memory, count, lowest_index
from c3.solver.games.game import Game
from c3.solver.games.rules import MAX_MERIT, Merit, threats
from c3.solver.native.compiler import helper, kernel
from c3.solver.native.intrinsics import stack_words
from c3.solver.native.words import deal, flagged, get, put, words_in
from c3.solver.search import calls
from c3.solver.search.calls import GOLDEN_RATIO, NO_LIMIT, Shape
from c3.solver.search.connect_kernel import (
    MOVE_WORDS,
    as_connect,
    follow_up_ceiling,
    safe_moves,
    survey,
)
from c3.solver.search.connect_order import weigh_place, weigh_tactics
from c3.solver.search.connect_table import opening_bits_in, tier_of
from c3.solver.search.kernel_tools import read_task, zero_word
from c3.solver.search.playouts import TREE_AT, TREE_END, VISITS_AT

# These were fitted to the nodes of whole proofs.
NOISE = 600  # The most that chance adds to a move's weight.
PRIOR_WEIGHT = 400  # A move that weighs this much less than the best gets a quarter of its prior.
EXPLORATION = 0.25

# A node of the tree. Its children lie side by side, and its gain is that of the side that moved.
BIT, FIRST_CHILD, CHILDREN, VISITS, GAIN, PRIOR, NODE_WORDS = range(7)
ROOT = TREE_AT
ONE = 1024  # Gains and priors are in parts of this.
WON = -1


@kernel
def list_moves(
    game: Game,
    mover: Bitboard,
    filled: Bitboard,
    beta: Merit,
    table: Memory,
    opening_bits: int,
    seat: int,
    bits: Memory,
    weights: Memory,
) -> int:
    """Note the moves that may reach beta, and count them. WON if one is sure to."""
    other, empty = mover ^ filled, game.cells ^ filled
    danger = threats(game, other) & ~filled
    moves = safe_moves(game, filled, danger)
    if not moves or count(empty) <= 2:
        return WON if (0 if moves else 1 - count(empty)) >= beta else 0
    cells, dangers, tactics = (
        stack_words(MOVE_WORDS),
        stack_words(MOVE_WORDS),
        stack_words(MOVE_WORDS),
    )
    listed, tier = 0, tier_of(count(empty) - 1, seat, opening_bits)
    while moves:
        some, moves = deal(moves)
        children = survey(game, mover, filled, some, beta, table, tier)
        if flagged(children.floor >= beta):
            return WON
        put(cells, 0, some)
        put(dangers, 0, children.danger)
        put(tactics, 0, weigh_tactics(game, mover, filled, danger, some, children.danger))
        hopeful = flagged(children.ceiling >= beta)
        while hopeful:
            lane = lowest_index(hopeful)
            hopeful &= hopeful - 1
            cell, own = get(cells, lane, mover), get(dangers, lane, mover)
            is_promising = children.promising >> lane & 1
            if is_promising and -follow_up_ceiling(game, other, filled | cell, own) >= beta:
                return WON
            bits[listed] = lowest_index(cell)
            weights[listed] = tactics[lane] + weigh_place(game, empty, bits[listed])
            listed += 1
    return listed


@helper
def most_urgent_child(tree: Memory, node: int) -> int:
    """The mean gain, and a bonus for a likely move with few visits, as in PUCT."""
    usual_gain = -tree[node + GAIN] / tree[node + VISITS]  # Counts as a first visit to each.
    bonus = EXPLORATION * math.sqrt(tree[node + VISITS])
    chosen, most = 0, -math.inf
    for index in range(tree[node + CHILDREN]):
        child = tree[node + FIRST_CHILD] + index * NODE_WORDS
        urgency = tree[child + GAIN] + usual_gain + bonus * tree[child + PRIOR]
        urgency /= tree[child + VISITS] + 1
        if urgency > most:
            chosen, most = child, urgency
    return chosen


@helper
def add_children(
    tree: Memory, node: int, at: int, moves: int, bits: Memory, weights: Memory
) -> None:
    tree[node + FIRST_CHILD], tree[node + CHILDREN] = at, moves
    heaviest, total = -NO_LIMIT, 0
    for index in range(moves):
        heaviest = max(heaviest, weights[index])
    for index in range(moves):
        child = at + index * NODE_WORDS
        share = ONE * PRIOR_WEIGHT // (PRIOR_WEIGHT + heaviest - weights[index])
        tree[child + BIT], tree[child + PRIOR] = bits[index], share * share
        tree[child + CHILDREN] = tree[child + VISITS] = tree[child + GAIN] = 0
        total += share * share
    for index in range(moves):
        prior = at + index * NODE_WORDS + PRIOR
        tree[prior] = ONE * tree[prior] // total


@helper
def noisy_choice(moves: int, weights: Memory, seed: int) -> int:
    chosen, most = 0, -NO_LIMIT
    for index in range(moves):
        seed = (seed ^ seed >> 29) * GOLDEN_RATIO + 1
        weight = weights[index] + (seed >> 40 & ONE - 1) * NOISE // ONE
        if weight > most:
            chosen, most = index, weight
    return chosen


@helper
def breadth(moves: int) -> int:
    """About the logarithm of how much a turn with so many moves multiplies a proof."""
    return min(moves - 1, 2 + moves // 3)


def entry(shape: Shape) -> Any:
    """It plays as many rounds as the meter's limit, and notes the visits to each move."""
    zero = zero_word(shape.wide)

    def play(request: Memory, table: Memory, meter: Memory, table_words: int) -> int:
        game, first_mover, other = read_task(request, calls.HEADER_WORDS, shape, zero())
        game, one = as_connect(game), zero() | 1
        tree, seat, tiers = meter, meter[calls.SEAT], opening_bits_in(table_words // words_in(one))
        bits, weights = stack_words(MOVE_WORDS), stack_words(MOVE_WORDS)
        path, choices = stack_words(MAX_MERIT), stack_words(2)
        tree[ROOT + CHILDREN] = tree[ROOT + VISITS] = tree[ROOT + GAIN] = 0
        path[0], free, seed = ROOT, ROOT + NODE_WORDS, 0
        for _ in range(meter[calls.LIMIT]):
            mover, filled = first_mover, first_mover | other
            beta, depth = request[calls.HEADER_WORDS + calls.HIGH], 0
            choices[0] = choices[1] = 0

            # 1. Go down the tree.
            while tree[path[depth] + CHILDREN]:
                choices[depth & 1] += breadth(tree[path[depth] + CHILDREN])
                path[depth + 1] = most_urgent_child(tree, path[depth])
                depth += 1
                mover, filled = mover ^ filled, filled | one << tree[path[depth] + BIT]
                beta = 1 - beta

            # 2. Give its leaf children, and play on from there.
            ply = depth
            moves = list_moves(game, mover, filled, beta, table, tiers, seat, bits, weights)
            if moves > 0 and free + moves * NODE_WORDS <= TREE_END:
                add_children(tree, path[depth], free, moves, bits, weights)
                free += moves * NODE_WORDS
            while moves > 0:
                choices[ply & 1] += breadth(moves)
                ply, seed = ply + 1, seed + GOLDEN_RATIO
                mover, filled = (
                    mover ^ filled,
                    filled | one << bits[noisy_choice(moves, weights, seed)],
                )
                beta = 1 - beta
                moves = list_moves(game, mover, filled, beta, table, tiers, seat, bits, weights)

            # 3. Credit the winner's moves, and debit the loser's.
            loser = (ply + (moves == WON)) & 1
            gain = ONE // (1 + choices[loser])
            for step in range(depth + 1):
                tree[path[step] + VISITS] += 1
                tree[path[step] + GAIN] += gain if step & 1 == loser else -gain

        for index in range(tree[ROOT + CHILDREN]):
            child = tree[ROOT + FIRST_CHILD] + index * NODE_WORDS
            meter[VISITS_AT + tree[child + BIT]] = tree[child + VISITS]
        return 0

    return play
