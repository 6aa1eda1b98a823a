"""How threads share one Connect search.

All search the same tree through one table. Each marks the nodes that it is in, and puts off a
later move that a teammate has taken, so they fan out just where every move must be searched. A
thread whose question a teammate has answered drops it. Marks only steer: results come from the
table alone.
"""

from c3.solver.games.bits import Memory, top_word
from c3.solver.games.rules import MAX_MERIT, Merit
from c3.solver.native.compiler import helper
from c3.solver.native.intrinsics import atomic_load, atomic_store
from c3.solver.native.words import get, get_whole, put, words_in
from c3.solver.search.calls import METER_WORDS, STOPPED, TEAM
from c3.solver.search.connect_table import ENDGAME_EMPTIES, MARK_BITS, bounds_in, top_bits

LEAST_SHARED_EMPTIES = 20  # A smaller tree is searched sooner than it is shared out.
assert LEAST_SHARED_EMPTIES > ENDGAME_EMPTIES, "teammates must see each other's entries"

# In a thread's meter: the node that a teammate has settled, by its empty cells, with its merit;
# and the path from the root, as the hash, slot and beta of the node with so many empty cells.
OVERTAKEN_AT, OVERTAKEN_MERIT, _, PATH = range(TEAM + 1, TEAM + 5)
HASH, _, SLOT, BETA, STEP_WORDS = range(5)  # A wide hash takes two words.
assert PATH % 2 == 0, "a wide word starts at an even place"
assert PATH + STEP_WORDS * (MAX_MERIT - LEAST_SHARED_EMPTIES) <= METER_WORDS


@helper
def step_of(empties: int) -> int:
    return PATH + STEP_WORDS * (empties - LEAST_SHARED_EMPTIES)


@helper
def enter(table: Memory, meter: Memory, hashed: int, slot: int, empties: int, beta: Merit) -> bool:
    """Mark a node and add it to the path, if it is one that the team shares."""
    if meter[TEAM] == 1 or empties < LEAST_SHARED_EMPTIES:
        return False
    step = step_of(empties)
    put(meter, (step + HASH) // words_in(hashed), hashed)
    meter[step + SLOT], meter[step + BETA] = slot, beta
    atomic_store(table, top_bits(hashed, MARK_BITS), top_word(hashed))
    return True


@helper
def leave(table: Memory, hashed: int) -> None:
    atomic_store(table, top_bits(hashed, MARK_BITS), 0)


@helper
def is_taken(table: Memory, hashed: int) -> bool:
    return bool(atomic_load(table, top_bits(hashed, MARK_BITS)) == top_word(hashed))


@helper
def overtaken(table: Memory, meter: Memory, hashed: int, empties: int) -> bool:
    """Whether the table now settles a node of the path. The highest is noted in the meter."""
    step = step_of(empties)
    while meter[step + SLOT]:
        hashed = get(meter, (step + HASH) // words_in(hashed), hashed)
        lower, upper = bounds_in(get_whole(table, meter[step + SLOT], hashed), hashed)
        beta = meter[step + BETA]
        if lower >= beta or upper < beta:
            meter[OVERTAKEN_AT] = empties
            meter[OVERTAKEN_MERIT] = lower if lower >= beta else upper
        step, empties = step + STEP_WORDS, empties + 1
    return bool(meter[OVERTAKEN_AT])


@helper
def teammates_answer(meter: Memory, empties: int) -> Merit:
    """For a node that has been stopped: its merit if it is the overtaken one, or else STOPPED."""
    if meter[OVERTAKEN_AT] != empties:
        return STOPPED
    meter[OVERTAKEN_AT] = 0
    return int(meter[OVERTAKEN_MERIT])
