"""Many boards as arrays of bitboards, read from grids or as training code holds them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from c3.solver.errors import IllegalPositionError, InputError, NotationError, quoted
from c3.solver.formats.reader import as_position
from c3.solver.games import bits, rules
from c3.solver.games.game import Game, move_targets
from c3.solver.games.legality import require_reachable
from c3.solver.games.position import Position
from c3.solver.games.symmetry import standard_form
from c3.solver.native.loader import when_worthwhile
from c3.solver.tables import bulk_kernels
from c3.solver.tables.bulk import COMPILE_FROM
from c3.store.arrays import Array


class Boards(NamedTuple):
    """Positions of one game, each with its own walls. A wide bitboard is a Python integer."""

    game: Game
    cells: Array
    firsts: Array
    seconds: Array

    @classmethod
    def of(cls, game: Game, positions: Sequence[Position]) -> "Boards":
        rows = [(position.game.cells, position.first, position.second) for position in positions]
        return cls(game, *np.array(rows, _word_type(game)).reshape(-1, 3).T.copy())

    @property
    def size(self) -> int:
        return len(self.cells)

    @property
    def plies(self) -> Array:
        return bit_counts(self.firsts | self.seconds)

    @property
    def sides(self) -> tuple[Array, Array]:
        """The stones of the side to move, then the other side's."""
        swap = self.plies & 1 == 1
        return np.where(swap, self.seconds, self.firsts), np.where(swap, self.firsts, self.seconds)

    def take(self, which: Any) -> "Boards":
        return Boards(self.game, self.cells[which], self.firsts[which], self.seconds[which])

    def position(self, index: int) -> Position:
        game = self.game.with_walls((self.game.cells | self.game.walls) ^ int(self.cells[index]))
        return Position(game, int(self.firsts[index]), int(self.seconds[index]))

    def playable(self) -> Array:
        """A row for each board, and in it the cell that each move fills, or 0 if it is illegal."""
        # The rules are written for integers, and serve arrays of them as they are.
        filled, other, own_cells = cast(
            Any, (self.firsts | self.seconds, self.sides[1], self.cells)
        )
        arrays = self.game._replace(cells=own_cells)
        cells: Any = rules.playable(arrays, filled)
        if not self.game.rule_set.has_margin:
            cells = np.where(rules.has_line(self.game, other), 0, cells)
        targets = np.array(list(move_targets(self.game).values()), self.cells.dtype)
        return np.asarray(cells[:, None] & targets)

    def children(self, playable: Array) -> "Boards":
        """The position after each legal move, row by row."""
        legal = playable != 0
        parents, cells = self.take(legal.nonzero()[0]), playable[legal]
        to_first = np.where(parents.plies & 1 == 0, cells, 0)
        firsts, seconds = parents.firsts | to_first, parents.seconds | cells ^ to_first
        return Boards(self.game, parents.cells, firsts, seconds)

    def distinct(self) -> tuple["Boards", Array, Array]:
        """One image of each position, in order of first appearance.

        Also gives, for each board, the index of its image and the symmetry that leads to it.
        """
        game, images = self.game, self.take(np.arange(self.size))
        # The symmetries that keep the board's shape, which are those of the board with no walls.
        ways = standard_form(standard_form(game.with_walls(0))[0])[1]
        turns = np.zeros(self.size, np.int8)
        compiled = self.size >= COMPILE_FROM and not game.is_wide
        when_worthwhile(bulk_kernels.turn_to_images, compiled)(game, ways, *images[1:], turns)
        order = np.lexsort(images[1:])  # It keeps equal boards in their order.
        is_new = np.zeros(self.size, bool)
        is_new[:1] = True
        for column in images[1:]:
            is_new[1:] |= np.diff(column[order]) != 0
        earliest = order[is_new]
        kept, which = np.sort(earliest), np.empty(self.size, np.int64)
        which[order] = kept.searchsorted(earliest)[is_new.cumsum() - 1]
        return images.take(kept), which, turns


def bit_counts(boards: Array) -> Array:
    return np.asarray(np.bitwise_count(boards), np.int8)


def read_boards(game: Game, boards: Any, *, any_view: bool) -> Boards:
    """Refuses a board that no game reaches, with its index.

    With `any_view`, 1 in an array may stand for the side to move, and not the first player.
    """
    if isinstance(boards, str | Position) or not hasattr(boards, "__len__"):
        raise InputError(f"expected a list or an array of boards, not {quoted(boards)}")
    items = boards if hasattr(boards, "shape") and np.ndim(boards) > 1 else list(boards)
    if isinstance(items, list) and (not items or isinstance(items[0], str | Position)):
        if (signs := _signs_of_grids(game, items)) is None:
            return Boards.of(game, [_position(game, *item) for item in enumerate(items)])
        any_view = False
    else:
        signs = _signs_of_array(game, items)
    firsts, seconds = _bitboards(game, signs == 1), _bitboards(game, signs == -1)
    if any_view:
        firsts, seconds = _from_the_first_players_side(firsts, seconds)
    result = Boards(game, np.full(len(firsts), game.cells, firsts.dtype), firsts, seconds)
    compiled = result.size >= COMPILE_FROM and not game.is_wide
    if (
        at := when_worthwhile(bulk_kernels.first_unreachable, compiled)(game, firsts, seconds)
    ) >= 0:
        try:
            require_reachable(result.position(at))
        except IllegalPositionError as error:
            raise IllegalPositionError(f"position {at} is ", error) from None
    return result


def _word_type(game: Game) -> Any:
    return object if game.is_wide else np.int64


def _position(game: Game, index: int, board: object) -> Position:
    """Any text that `parse` reads. It may have other walls than the game's."""
    try:
        position = as_position(
            board, game.name, rows=game.rows, cols=game.cols, connect=game.connect
        )
        if position.game.with_walls(0) != game.with_walls(0):
            raise NotationError(f"it is {position.game}")
        if game.walls and not position.game.walls:
            raise NotationError("it has no walls")
    except InputError as error:
        raise type(error)(
            f"position {index}, {quoted(board)}, is not a grid of {game}: ", error
        ) from None
    return position


def _signs_of_grids(game: Game, grids: list[Any]) -> Array | None:
    """The cells of grids that differ from the empty board's only by tokens; else None."""
    first, second = (spelling.encode() for spelling in game.rule_set.spellings)
    try:
        text = "\n".join([*grids, ""]).encode(errors="replace").upper()
    except TypeError:
        return None
    erase = bytes.maketrans(first + second, b"." * len(first + second))
    is_foreign = b"X" in second and b"X" in text  # X may have begun: only the reader can tell.
    if is_foreign or text.translate(erase) != f"{Position(game)}\n".encode() * len(grids):
        return None
    signs = bytes.maketrans(b".W" + first + second, b"\0\0\1" + b"\xff" * len(second))
    return np.frombuffer(text.translate(signs, b"/\n"), np.int8).reshape(-1, game.rows, game.cols)


def _signs_of_array(game: Game, boards: Any) -> Array:
    """1 for one side, -1 for the other and 0 for the rest, in the shape (n, rows, cols)."""
    size = game.rows, game.cols
    try:
        cells = np.asarray(boards)
    except ValueError:
        at = next((at for at, board in enumerate(boards) if len(board) != len(boards[0])), None)
        raise InputError(
            f"{'a board' if at is None else f'position {at}'} has another shape"
        ) from None
    if cells.dtype.kind not in "biuf":
        raise InputError(f"the cells must be numbers, not {cells.dtype}")
    if cells.shape[1:] == (*size, 2):
        cells = np.moveaxis(cells, 3, 1)
    if cells.shape[1:] == (2, *size):
        _refuse_any((cells != 0) & (cells != 1), "has a plane with other cells than 0 and 1")
        _refuse_any((cells == 1).all(axis=1), "has a cell that is set in both planes")
        return np.asarray(cells[:, 0].astype(np.int8) - cells[:, 1].astype(np.int8))
    if cells.shape[1:] not in (size, (game.rows * game.cols,)):
        shapes = "(n, {0}, {1}), or two planes as (n, 2, {0}, {1}) or (n, {0}, {1}, 2)".format(
            *size
        )
        raise InputError(f"expected the shape {shapes}; not {cells.shape}")
    cells = cells.reshape(-1, *size)
    if cells.size and cells.min() >= 0:  # Unless it has no second side, that is 2, as on Kaggle.
        cells = np.where(cells == 2, np.int8(-1), cells.astype(np.result_type(cells, np.int8)))
    _refuse_any((cells != 0) & (cells != 1) & (cells != -1), "has a cell that is not 1, -1 or 0")
    return cells


def _refuse_any(faults: Array, fault: str) -> None:
    if faults.any():
        raise InputError(f"position {faults.reshape(len(faults), -1).any(axis=1).argmax()} {fault}")


def _from_the_first_players_side(ones: Array, others: Array) -> tuple[Array, Array]:
    """The side to move never has more tokens, and the first player never has fewer.

    So the counts tell the two views apart wherever they differ. A batch must keep to one view.
    """
    lead = bit_counts(ones) - bit_counts(others)
    behind, ahead = lead == -1, lead == 1
    if behind.any() and ahead.any():
        rare, usual = (ahead, behind) if ahead.sum() < behind.sum() else (behind, ahead)
        raise IllegalPositionError(
            f"position {rare.argmax()} is impossible beside position {usual.argmax()}: in all "
            "boards, 1 must be the first player, or in all of them the side to move"
        )
    return np.where(behind, others, ones), np.where(behind, ones, others)


def _bitboards(game: Game, marked: Array) -> Array:
    if game.is_small:  # A byte for each column makes the word at once.
        columns = np.zeros((len(marked), bits.BYTE), np.uint8)
        for row in range(game.rows):
            columns[:, : game.cols] |= marked[:, row].view(np.uint8) << (game.rows - 1 - row)
        return columns.view("<i8").ravel()
    columns = (marked * (1 << np.arange(game.rows)[::-1, None])).sum(axis=1)
    places = np.array([1 << game.stride * col for col in range(game.cols)], _word_type(game))
    return np.asarray((columns.astype(places.dtype) * places).sum(axis=1))
