"""What the search kernels share: a meter that stops them, memory, and move picking."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from c3.solver.games.bits import Memory
from c3.solver.native.compiler import helper
from c3.solver.native.intrinsics import STACK_WORDS, atomic_load
from c3.store.arrays import Array

# A meter counts the nodes that a kernel visits. Another thread stops it by lowering the limit.
# Threads that search one position together each have a SEAT, from 0, in a TEAM of that size.
NODES, LIMIT, SEAT, TEAM = range(4)
METER_WORDS = 128  # The rest is the kernel's own, and keeps two threads off one cache line.
NO_LIMIT = 1 << 62
STOPPED = 1 << 30  # Returned all the way up in place of a result, with nothing stored.

GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15 - (1 << 64)  # Odd, so multiplying by it loses no bit.
HUGE_PAGE_WORDS = 1 << 18

# A move to try is one word: its weight above, and its index among the node's moves below.
INDEX_BITS = 5
assert STACK_WORDS <= 1 << INDEX_BITS, "an index must tell all of a node's moves apart"
TRY_FIRST = 1 << 20


def new_meter(limit: int = NO_LIMIT, seat: int = 0, team: int = 1) -> Array:
    meter = np.zeros(METER_WORDS, np.int64)
    meter[LIMIT], meter[SEAT], meter[TEAM] = limit, seat, team
    return meter


@contextmanager
def background(threads: int, meters: list[Array]) -> Iterator[ThreadPoolExecutor]:
    """Threads for kernels. On leaving, for any reason, those still running are stopped."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        for meter in meters:
            meter[LIMIT] = 0
        pool.shutdown(cancel_futures=True)


def new_table(words: int) -> Array:
    """Zeroed memory, paged in now so that no clock pays for it.

    It starts on a huge page, since NumPy asks for those and a lookup in one is much quicker.
    """
    memory = np.empty(words + 2 * HUGE_PAGE_WORDS, np.int64)
    skip = -(memory.ctypes.data // 8) % HUGE_PAGE_WORDS
    table = memory[skip : skip + words]
    table.fill(0)
    return table


@helper
def must_stop(meter: Memory) -> bool:
    meter[NODES] += 1
    return bool(meter[NODES] > atomic_load(meter, LIMIT))


@helper
def take_heaviest(candidates: Memory, count: int) -> int:
    """The index of the best move not yet taken. Most nodes need just one, so nothing is sorted."""
    heaviest = -NO_LIMIT
    for index in range(count):
        heaviest = max(heaviest, candidates[index])
    index = heaviest & ((1 << INDEX_BITS) - 1)
    candidates[index] = -NO_LIMIT
    return index
