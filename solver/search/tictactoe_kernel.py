"""Exact search of tic-tac-toe: any empty cell can be played, and the first line wins.

Every question becomes this one: can the *attacker* make a line within so many moves of its own,
whatever the *defender* does? A node holds the lines still open to each. An extra stone never hurts
its owner, and three ideas follow from that.

*Blocking alone.* If a defender who has no lines of its own can stop the attacker, so can the real
one. That simpler game is searched first. In it, two things settle most positions without a move:
a pairing, which gives each line two cells of which the defender takes one, and Erdős and
Selfridge's potential.

*Domination.* A cell is no better than another that lies on all of its lines.

*Relevancy zones,* after Thomsen, and Wu and Lin. A proof that the attacker wins also says where
more stones of the defender could upset it. So once one defence has failed, only those in its zone
need to be tried.
"""

from functools import partial
from typing import NamedTuple

from c3.solver.games.bits import WORD_BITS, Bitboard, Memory, count, lowest, lowest_index, several
from c3.solver.games.game import Game
from c3.solver.games.prospects import prospects_after
from c3.solver.games.rules import Merit, directions, line_cells, line_starts
from c3.solver.native.compiler import helper, kernel
from c3.solver.native.intrinsics import atomic_load, atomic_store, compare_and_swap, stack_words
from c3.solver.search.calls import GOLDEN_RATIO, STOPPED
from c3.solver.search.kernel_tools import exact_entry, must_stop

# A list of lines is its length, and then each line's cells. 7x7 has 120 lines of 3.
LIST_WORDS = 121
NEVER = 63  # More moves than any game has.
CERTAIN = 256  # A line's price is this, halved for each cell that it lacks.
PER_PAIRED_LINE = 3  # In choosing a pair, against 1 for a line that it takes a cell from.
PER_ATTACKING_LINE = 3  # In the move order, against 1 for a line of the defender.

# An entry is one cache line, and holds the whole key. A writer makes VERSION odd while it works,
# and a reader trusts only what it read under one even version, so an entry is never seen torn.
VERSION, ATTACKING, DEFENDING, FAILS_IN, WINS_IN, NEAR, MIDDLE, FAR, ENTRY_WORDS = range(9)
WRITING = 1
HAS_LINES = 1 << 62  # In DEFENDING: the defender can do more than block.


class Proof(NamedTuple):
    """The attacker wins in so many moves. That still holds if the defender is given more stones:
    one outside `near`, a second outside `middle`, and any number outside `far`.
    """

    moves: int  # Or NEVER, for no win in time; or STOPPED.
    near: Bitboard
    middle: Bitboard
    far: Bitboard


class OpenLines(NamedTuple):
    """The cells that one side's open lines lack."""

    winning: Bitboard  # Of the lines that lack one.
    near: Bitboard  # Of those that lack up to two,
    middle: Bitboard  # up to three,
    far: Bitboard  # and any number.


@helper
def no_proof(reason: int) -> Proof:
    return Proof(reason, 0, 0, 0)


@helper
def with_cells(proof: Proof, moves: int, cells: Bitboard) -> Proof:
    return Proof(moves, proof.near | cells, proof.middle | cells, proof.far | cells)


@helper
def list_lines(game: Game, other: Bitboard, lines: Memory) -> None:
    """Those that the other side has not blocked."""
    lines[0] = 0
    for step in directions(game):
        starts = line_starts(game, game.cells & ~other, step)
        while starts:
            lines[0] += 1
            lines[lines[0]] = line_cells(game, lowest(starts), step)
            starts &= starts - 1


@helper
def keep_open(
    lines: Memory, kept: Memory, own: Bitboard, blocked: Bitboard, most_lacking: int
) -> OpenLines:
    """Copy the lines that are not blocked, and that can be finished in time."""
    length = winning = near = middle = far = 0
    for index in range(1, lines[0] + 1):
        line = lines[index]
        lacking = count(line & ~own)
        is_open = (line & blocked == 0) & (lacking <= most_lacking)
        kept[length + 1] = line  # Always written, and kept only if the list grows: no branch.
        length += is_open
        cells = line & ~own if is_open else 0
        winning |= cells if lacking == 1 else 0
        near |= cells if lacking <= 2 else 0
        middle |= cells if lacking <= 3 else 0
        far |= cells
    kept[0] = length
    return OpenLines(winning, near, middle, far)


@helper
def price_cells(
    lines: Memory, own: Bitboard, most_lacking: int, scale: int, prices: Memory, shared: Memory
) -> tuple[int, Bitboard]:
    """Add each line's price to its empty cells, and keep in `shared` the cells on all their lines.

    Returns the sum of the prices, and the cells that were priced.
    """
    total = priced = 0
    for index in range(1, lines[0] + 1):
        lacks = cells = lines[index] & ~own
        if count(lacks) <= most_lacking:
            price = scale * CERTAIN >> count(lacks)
            total, priced = total + price, priced | lacks
            while cells:
                prices[lowest_index(cells)] += price
                shared[lowest_index(cells)] &= lacks
                cells &= cells - 1
    return total, priced


@helper
def reset_cells(cells: Bitboard, prices: Memory, shared: Memory) -> None:
    while cells:
        prices[lowest_index(cells)], shared[lowest_index(cells)] = 0, -1
        cells &= cells - 1


@helper
def paired_cells(cells: Bitboard, shared: Memory) -> Bitboard:
    """Cells that lie on just the same lines as another. The defender gets one of any two."""
    paired = 0
    while cells:
        cell = lowest(cells)
        cells ^= cell
        partners = shared[lowest_index(cell)] & cells
        while partners:
            paired |= cell if shared[lowest_index(partners)] & cell else 0
            partners &= partners - 1
    return paired


@helper
def has_pairing(lines: Memory, own: Bitboard, cells: Bitboard, through: Memory) -> bool:
    """Whether a greedy choice finds pairs of cells, all apart, so that each line holds a pair.

    `through` is working memory: for each cell, a bit for each line on it.
    """
    if lines[0] >= WORD_BITS:
        return False
    free = cells
    while cells:
        through[lowest_index(cells)] = 0
        cells &= cells - 1
    for index in range(1, lines[0] + 1):
        cells = lines[index] & ~own
        while cells:
            through[lowest_index(cells)] |= 1 << index - 1
            cells &= cells - 1
    waiting = (1 << lines[0]) - 1
    while waiting:
        # The line with the fewest free cells gets the pair that helps most lines and harms fewest.
        tightest, others = lines[lowest_index(waiting) + 1] & free, waiting
        while others:
            cells = lines[lowest_index(others) + 1] & free
            tightest = cells if count(cells) < count(tightest) else tightest
            others &= others - 1
        if not several(tightest):
            return False
        best, pair, stopped = -CERTAIN, 0, 0
        while tightest:
            first, seconds = lowest(tightest), tightest & tightest - 1
            tightest = seconds
            while seconds:
                one, two = (
                    through[lowest_index(first)] & waiting,
                    through[lowest_index(seconds)] & waiting,
                )
                gain = PER_PAIRED_LINE * count(one & two) - count(one ^ two)
                if gain > best:
                    best, pair, stopped = gain, first | lowest(seconds), one & two
                seconds &= seconds - 1
        waiting, free = waiting ^ stopped, free ^ pair
    return True


@helper
def undominated(cells: Bitboard, shared: Memory) -> Bitboard:
    waiting = cells
    while waiting:
        cell = lowest(waiting)
        waiting ^= cell
        cells ^= cell if shared[lowest_index(cell)] & cells != cell else 0
    return cells


@helper
def dearest(cells: Bitboard, prices: Memory) -> int:
    """The index of the cell with the highest price."""
    best = 0
    while cells:
        best = max(best, prices[lowest_index(cells)] * WORD_BITS + lowest_index(cells))
        cells &= cells - 1
    return best & WORD_BITS - 1


@helper
def cells_of(lines: Memory) -> Bitboard:
    cells = 0
    for index in range(1, lines[0] + 1):
        cells |= lines[index]
    return cells


@helper
def entry_of(attacking: int, defending: int, table_words: int) -> int:
    hashed = (attacking * GOLDEN_RATIO + defending) * GOLDEN_RATIO
    hashed = (hashed ^ hashed >> 29) * GOLDEN_RATIO
    return ENTRY_WORDS * ((hashed >> 32 & 0xFFFF_FFFF) * (table_words // ENTRY_WORDS) >> 32)


@helper
def recall(table: Memory, at: int, attacking: int, defending: int) -> tuple[int, Proof]:
    """The most moves that are known to be too few, and the quickest win that is known."""
    version = atomic_load(table, at + VERSION)
    key = atomic_load(table, at + ATTACKING), atomic_load(table, at + DEFENDING)
    fails_in, wins_in = atomic_load(table, at + FAILS_IN), atomic_load(table, at + WINS_IN)
    near, middle = atomic_load(table, at + NEAR), atomic_load(table, at + MIDDLE)
    proof = Proof(wins_in, near, middle, atomic_load(table, at + FAR))
    if key == (attacking, defending) and atomic_load(table, at + VERSION) == version & ~WRITING:
        return fails_in, proof
    return 0, no_proof(NEVER)


@helper
def remember(
    table: Memory, at: int, attacking: int, defending: int, fails_in: int, proof: Proof
) -> None:
    version = atomic_load(table, at + VERSION) & ~WRITING
    if compare_and_swap(table, at + VERSION, version, version + WRITING):
        fields = attacking, defending, fails_in, proof.moves, proof.near, proof.middle, proof.far
        for index in range(len(fields)):
            atomic_store(table, at + ATTACKING + index, fields[index])
        atomic_store(table, at + VERSION, version + 2 * WRITING)


@kernel
def search(
    attacks: bool,
    left: int,
    attacker: Bitboard,
    defender: Bitboard,
    earlier_attacking: Memory,
    earlier_defending: Memory,
    table: Memory,
    table_words: int,
    meter: Memory,
) -> Proof:
    """Whether the attacker wins within `left` moves of its own. If it `attacks`, it moves next."""
    # 1. Find the open lines, and what they force.
    attacking, defending = stack_words(LIST_WORDS), stack_words(LIST_WORDS)
    attack = keep_open(earlier_attacking, attacking, attacker, defender, left)
    if not attack.far:
        return no_proof(NEVER)
    if attacks and attack.winning:
        return with_cells(no_proof(NEVER), 1, lowest(attack.winning))
    defence = keep_open(earlier_defending, defending, defender, attacker, NEVER)
    if several(defence.winning) or (defence.winning and not attacks):
        return no_proof(NEVER)
    proof = with_cells(Proof(1, defence.near, defence.middle, defence.far), 1, attack.winning)
    if several(attack.winning):
        return proof
    if must_stop(meter):
        return no_proof(STOPPED)
    forced = defence.winning | attack.winning

    # 2. Price the cells. Against a defender who only blocks, drop the lines that pairs stop. If
    # the rest are worth less than one finished line, taking the dearest cell each time stops them.
    prices, shared = stack_words(WORD_BITS), stack_words(WORD_BITS)
    moves = forced
    while not forced:
        reset_cells(attack.far | defence.far, prices, shared)
        total, moves = price_cells(attacking, attacker, left, PER_ATTACKING_LINE, prices, shared)
        if defence.far:
            moves |= price_cells(defending, defender, left - attacks, 1, prices, shared)[1]
            break
        rise = prices[dearest(moves, prices)] if attacks else 0
        if total + rise < PER_ATTACKING_LINE * CERTAIN:
            return no_proof(NEVER)
        paired = paired_cells(moves, shared)
        if not paired:
            break
        attack = keep_open(attacking, attacking, attacker, paired, left)
        if not attack.far:
            return no_proof(NEVER)

    # 3. The defender must find one move that holds. It tries blocking alone first.
    if not attacks:
        if defence.far and not forced:
            no_lines = stack_words(1)
            no_lines[0] = 0
            blocking = search(
                attacks, left, attacker, defender, attacking, no_lines, table, table_words, meter
            )
            if blocking.moves > left:
                return blocking
            moves |= defence.far
        while moves:
            cell = forced or 1 << dearest(moves, prices)
            reply = search(
                not attacks, left, attacker, defender | cell, attacking, defending,
                table, table_words, meter,
            )  # fmt: skip
            if reply.moves > left:
                return reply
            # A move that is skipped counts as one more stone, so the zones grow by a step.
            skipped, moves = moves & ~cell & ~reply.near, moves & ~cell & reply.near
            near = reply.middle if skipped & reply.middle else reply.near
            middle = reply.far if skipped & reply.far else reply.middle
            slowest = max(proof.moves, reply.moves)
            proof = Proof(slowest, proof.near | near, proof.middle | middle, proof.far | reply.far)
        return proof

    # 4. Recall what is known. The key is the open lines, so stones on none of them do not count.
    live = attack.far | defence.far
    left = min(left, (count(live) + 1) >> 1)
    attacking_key = cells_of(attacking) | live
    defending_key = cells_of(defending) | live | (HAS_LINES if defence.far else 0)
    at = entry_of(attacking_key, defending_key, table_words)
    fails_in, proof = recall(table, at, attacking_key, defending_key)
    if proof.moves <= left:
        return proof
    if fails_in >= left:
        return no_proof(NEVER)

    only_blocks, through = not (forced or defence.far), stack_words(WORD_BITS)
    if only_blocks and has_pairing(attacking, attacker, moves, through):
        remember(table, at, attacking_key, defending_key, left, proof)
        return no_proof(NEVER)

    # 5. The attacker must find one move that wins.
    moves = forced or undominated(moves, shared)
    while moves:
        cell = forced or 1 << dearest(moves, prices)
        moves ^= cell
        reply = search(
            not attacks, left - 1, attacker | cell, defender, attacking, defending,
            table, table_words, meter,
        )  # fmt: skip
        if reply.moves == STOPPED:
            return reply
        if reply.moves < left:
            proof = with_cells(reply, reply.moves + 1, cell)
            remember(table, at, attacking_key, defending_key, fails_in, proof)
            return proof
    remember(table, at, attacking_key, defending_key, left, proof)
    return no_proof(NEVER)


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
    """A lower bound on the merit that is at least `beta`, or else an upper bound below it."""
    attacks = beta > 0
    attacker, defender = (mover, other) if attacks else (other, mover)
    attacking, defending = stack_words(LIST_WORDS), stack_words(LIST_WORDS)
    list_lines(game, defender, attacking)
    list_lines(game, attacker, defending)
    # The attacker's win on its n-th move from here is worth `base - 2 * n` to it.
    base = count(game.cells ^ (mover | other)) + 1 + attacks
    left = (base - (beta if attacks else 1 - beta)) >> 1
    moves = search(
        attacks, left, attacker, defender, attacking, defending, table, table_words, meter
    ).moves
    if moves == STOPPED:
        return STOPPED
    gain = base - 2 * moves if moves <= left else max(base - 2 * (left + 1), 0)
    return gain if attacks else -gain


entry = partial(exact_entry, probe, prospects_after)
