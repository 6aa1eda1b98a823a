"""Look up many positions at once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from c3.solver.errors import IllegalPositionError, InputError, NotationError, quoted
from c3.solver.games import bits, rules
from c3.solver.games.catalogue import MAX_CELLS
from c3.solver.games.game import Game, move_targets
from c3.solver.games.layouts import standard_form
from c3.solver.games.legality import require_reachable
from c3.solver.games.position import Position
from c3.solver.games.rules import UNSETTLED
from c3.solver.native.loader import when_worthwhile
from c3.solver.tables import bulk_kernels, keys
from c3.solver.tables.bulk_kernels import CELL, GROUP, MEMBER, MERIT, NO_CELL
from c3.solver.tables.table import Folder, Table
from c3.store import arrays
from c3.store.arrays import Array

COMPILE_FROM = 10_000  # Fewer positions are done before Numba has loaded.
assert MAX_CELLS < 1 << 7, "`Values` holds plies and moves in signed bytes"


class Values(NamedTuple):
    """Three arrays, with an item for each position."""

    score: Array
    plies: Array
    best: Array  # A column, or row * cols + col; -1 in a finished game.


def lookup_many(game: Game, positions: Sequence[str] | Array, db: Folder = None) -> Values:
    """Look up grids, or an array of shape (n, rows, cols): 1 first player, -1 second, else 0."""
    table = Table.require(game, db)
    as_text = len(positions) == 0 or isinstance(positions[0], str)
    cells = _read_grids(game, list(positions)) if as_text else np.asarray(positions)
    if cells.shape[1:] != (game.rows, game.cols):
        raise InputError(f"expected the shape (n, {game.rows}, {game.cols}), not {cells.shape}")
    first, second = cells == 1, cells == -1
    if not (first | second | (cells == 0)).all():
        raise InputError("a cell must be 1, -1 or 0")
    firsts, seconds = _bitboards(game, first), _bitboards(game, second)

    check = when_worthwhile(bulk_kernels.first_unreachable, len(firsts) >= COMPILE_FROM)
    if (index := check(game, firsts, seconds)) >= 0:
        if (firsts[index] | seconds[index]) & game.walls:
            raise IllegalPositionError(f"position {index} has a token on a wall")
        try:
            require_reachable(Position(game, int(firsts[index]), int(seconds[index])))
        except IllegalPositionError as error:
            raise IllegalPositionError(f"position {index} is ", error) from None
    return lookup_bitboards(table, game, firsts, seconds)


def lookup_bitboards(table: Table, game: Game, firsts: Array, seconds: Array) -> Values:
    """Look up positions that are known to be reachable."""
    compiled = len(firsts) >= COMPILE_FROM
    standard, ways = standard_form(game)
    found = np.zeros((bulk_kernels.FOUND_ROWS, len(firsts)), np.int64)
    when_worthwhile(bulk_kernels.locate, compiled)(game, standard, ways, firsts, seconds, found)

    wanted = np.flatnonzero(found[MERIT] == UNSETTLED)
    wanted = wanted[np.lexsort((found[MEMBER, wanted], found[GROUP, wanted]))]
    values = np.empty((keys.VALUE_BYTES, len(wanted)), np.int8)
    with table.reading() as reader:
        present = arrays.get_sorted(reader, found[GROUP, wanted], found[MEMBER, wanted], values)
    if not present.all():
        index = wanted[present.argmin()]
        raise table.error(f"lacks {Position(game, int(firsts[index]), int(seconds[index]))}")
    when_worthwhile(bulk_kernels.unpack, compiled)(standard, wanted, values, found)

    ply = np.bitwise_count(firsts | seconds).astype(np.int8)
    score, plies = rules.score_and_plies(game, found[MERIT].astype(np.int8), ply)
    return Values(score.astype(np.int8), plies.astype(np.int8), _move_numbers(game)[found[CELL]])


@lru_cache(maxsize=256)
def _move_numbers(game: Game) -> Array:
    """By the index of a cell's bit, the place of its move among all the moves."""
    numbers = np.empty(bits.STRIDE**2, np.int8)
    for number, target in enumerate(move_targets(game).values()):
        numbers[[bits.lowest_index(cell) for cell in bits.each(target)]] = number
    numbers[NO_CELL] = -1
    return numbers


def _read_grids(game: Game, grids: list[str]) -> Array:
    """The cells of grids, which must differ from the empty board's only by tokens."""
    first, second = (spelling.encode() for spelling in game.rule_set.spellings)
    erase = bytes.maketrans(first + second, b"." * len(first + second))
    empty = f"{Position(game)}\n".encode()

    def encode(texts: list[str]) -> bytes:
        return "\n".join([*texts, ""]).encode(errors="replace").upper()

    text = encode(grids)
    if text.translate(erase) != empty * len(grids):
        at = next(at for at, grid in enumerate(grids) if encode([grid]).translate(erase) != empty)
        raise NotationError(f"position {at}, {quoted(grids[at])}, is not a grid of {game}")
    signs = bytes.maketrans(b".W" + first + second, b"\0\0\1" + b"\xff" * len(second))
    return np.frombuffer(text.translate(signs, b"/\n"), np.int8).reshape(-1, game.rows, game.cols)


def _bitboards(game: Game, marked: Array) -> Array:
    columns = np.zeros((len(marked), bits.STRIDE), np.uint8)
    for row in range(game.rows):
        columns[:, : game.cols] |= marked[:, row].view(np.uint8) << (game.rows - 1 - row)
    return columns.view("<i8").ravel()
