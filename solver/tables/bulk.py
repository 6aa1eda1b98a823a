"""Look up many positions at once, as arrays of bitboards."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from c3.solver.games import bits, rules
from c3.solver.games.game import Game, move_targets
from c3.solver.games.position import Position
from c3.solver.games.rules import UNSETTLED
from c3.solver.games.symmetry import standard_form
from c3.solver.native.loader import when_worthwhile
from c3.solver.tables import bulk_kernels, keys
from c3.solver.tables.bulk_kernels import CELL, GROUP, MEMBER, MERIT, NO_CELL
from c3.solver.tables.table import Table
from c3.store import arrays
from c3.store.arrays import Array

COMPILE_FROM = 10_000  # Fewer positions are done before Numba has loaded.


class Values(NamedTuple):
    """Three arrays, with an item for each position."""

    score: Array
    plies: Array
    best: Array  # A column, or row * cols + col; -1 in a finished game.


def settled(game: Game, cells: Array, firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """The merit, or UNSETTLED, and the index of the best cell, as far as the rules tell them."""
    merits, best = np.empty(len(firsts), np.int8), np.empty(len(firsts), np.int8)
    compiled = len(firsts) >= COMPILE_FROM and not game.is_wide
    when_worthwhile(bulk_kernels.settle, compiled)(game, cells, firsts, seconds, merits, best)
    return merits, best


def stored(table: Table, game: Game, firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """`settled`, with what a table or a book adds. The positions are known to be reachable."""
    compiled, standard = len(firsts) >= COMPILE_FROM, standard_form(game)[0]
    found = _located(game, firsts, seconds)
    wanted = np.flatnonzero(found[MERIT] == UNSETTLED)
    wanted = wanted[np.lexsort((found[MEMBER, wanted], found[GROUP, wanted]))]
    values = np.empty((keys.VALUE_BYTES, len(wanted)), np.int8)
    with table.reading() as reader:
        present = arrays.get_sorted(reader, found[GROUP, wanted], found[MEMBER, wanted], values)
    if not present.all():
        if table.about["complete"]:
            index = wanted[present.argmin()]
            raise table.error(f"lacks {Position(game, int(firsts[index]), int(seconds[index]))}")
        wanted, values = wanted[present], np.ascontiguousarray(values[:, present])
    when_worthwhile(bulk_kernels.unpack, compiled)(standard, wanted, values, found)
    return found[MERIT].astype(np.int8), found[CELL]


def lookup_bitboards(table: Table, game: Game, firsts: Array, seconds: Array) -> Values:
    merits, cells = stored(table, game, firsts, seconds)
    ply = np.bitwise_count(firsts | seconds).astype(np.int8)
    score, plies = rules.score_and_plies(game, merits, ply, bits.count(game.cells) - ply)
    return Values(score.astype(np.int8), plies.astype(np.int8), move_numbers(game)[cells])


def entries_for(
    game: Game, firsts: Array, seconds: Array, merits: Array, cells: Array
) -> tuple[Array, Array, Array]:
    """The groups, members and values that store representatives, given their best cells."""
    found = _located(game, firsts, seconds)
    ranks = np.bitwise_count(rules.playable(game, firsts | seconds) & cells - 1)  # type: ignore[arg-type]
    return found[GROUP].copy(), found[MEMBER].copy(), np.array([merits, ranks], np.int8)


def _located(game: Game, firsts: Array, seconds: Array) -> Array:
    found = np.zeros((bulk_kernels.FOUND_ROWS, len(firsts)), np.int64)
    locate = when_worthwhile(bulk_kernels.locate, len(firsts) >= COMPILE_FROM)
    locate(game, *standard_form(game), firsts, seconds, found)
    return found


@lru_cache(maxsize=256)
def move_numbers(game: Game) -> Array:
    """By the index of a cell's bit, the place of its move among all the moves."""
    numbers = np.empty(bits.MAX_BITS + 1, np.int8)
    for number, target in enumerate(move_targets(game).values()):
        numbers[[bits.lowest_index(cell) for cell in bits.each(target)]] = number
    numbers[NO_CELL] = -1
    return numbers
