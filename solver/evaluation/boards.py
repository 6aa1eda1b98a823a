"""Many boards as arrays of bitboards, read from grids or as training code holds them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from c3.solver.errors import IllegalPositionError, InputError, NotationError, Setting, quoted
from c3.solver.formats.reader import as_position
from c3.solver.games import bits, rules
from c3.solver.games.game import Game, Move, move_targets
from c3.solver.games.legality import require_reachable
from c3.solver.games.notation import play_moves
from c3.solver.games.position import Position, plain_move
from c3.solver.games.symmetry import standard_form
from c3.solver.native.loader import when_worthwhile
from c3.solver.system.arguments import refusal
from c3.solver.tables import bulk_kernels
from c3.solver.tables.bulk import COMPILE_FROM
from c3.store.arrays import Array

VIEWS = {"first": "the first player", "second": "the second player", "mover": "the side to move"}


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


def read_boards(game: Game, boards: Any, view: str | None = None) -> Boards:
    """Refuses a board that no game reaches, with its index.

    `view` says whose tokens are 1 in an array. A caller that has no such argument gives None.
    """
    if view is not None and (not isinstance(view, str) or view not in VIEWS):
        raise refusal("view", "'first', 'second' or 'mover'", view)
    if isinstance(boards, str | Position) or not hasattr(boards, "__len__"):
        raise InputError(f"expected a list or an array of boards, not {quoted(boards)}")
    items = boards if hasattr(boards, "shape") and np.ndim(boards) > 1 else list(boards)
    if isinstance(items, list) and items and not _are_cells(game, items):
        if view not in (None, "first"):
            raise InputError(Setting("view"), " is for arrays of cells, and not for text or moves")
        if (signs := _signs_of_grids(game, items)) is None:
            return Boards.of(game, [_position(game, *item) for item in enumerate(items)])
        view = None
    else:
        signs = _signs_of_array(game, items)
    firsts, seconds = _bitboards(game, signs == 1), _bitboards(game, signs == -1)
    if view is not None:
        firsts, seconds = _from_the_first_players_side(firsts, seconds, view)
    result = Boards(game, np.full(len(firsts), game.cells, firsts.dtype), firsts, seconds)
    compiled = result.size >= COMPILE_FROM and not game.is_wide
    first_unreachable = when_worthwhile(bulk_kernels.first_unreachable, compiled)
    if (at := first_unreachable(game, firsts, seconds)) >= 0:
        try:
            require_reachable(result.position(at))
        except IllegalPositionError as error:
            raise IllegalPositionError(f"position {at} is ", error) from None
    return result


def _are_cells(game: Game, items: list[Any]) -> bool:
    """As against text, positions or lists of moves."""
    if isinstance(items[0], str | Position) or not all(hasattr(one, "__len__") for one in items):
        return not isinstance(items[0], str | Position)
    sample: Any = next((item for item in items if len(item)), [])
    if len(sample) and hasattr(sample[0], "__len__"):
        return len(sample[0]) != 2 or np.ndim(sample[0]) > 1  # A move may be a row and a column.
    # Flat boards, or the rows of a single board, which is refused for its shape.
    lengths, count = set(map(len, items)), game.rows * game.cols
    is_board_shaped = lengths in ({count}, {3 * count}) or (len(items), *lengths) == game[:2]
    return is_board_shaped and all(cell in (-1, 0, 1, 2) for cell in sample)


def _word_type(game: Game) -> Any:
    return object if game.is_wide else np.int64


def _position(game: Game, index: int, board: Any) -> Position:
    """A list of moves, or any text that `parse` reads. It may have other walls than the game's."""
    is_moves = isinstance(board, list | tuple | np.ndarray) and not isinstance(board, Position)
    try:
        if is_moves:
            return play_moves(Position(game), [_move(game, move) for move in board])[-1]
        position = as_position(
            board, game.name, rows=game.rows, cols=game.cols, connect=game.connect
        )
        if position.game.with_walls(0) != game.with_walls(0):
            raise NotationError(f"it is {position.game}")
        if game.walls and not position.game.walls:
            raise NotationError("it has no walls")
    except InputError as error:
        kind = "a list of moves in" if is_moves else "a grid of"
        raise type(error)(
            f"position {index}, {quoted(board)}, is not {kind} {game}: ", error
        ) from None
    return position


def _move(game: Game, given: Any) -> Move:
    """A move as `Labels.best` numbers it, or as a row and a column."""
    move: Move = plain_move(given)
    if isinstance(move, int):
        return move if game.rule_set.moves_are_columns else divmod(move, game.cols)
    if not (isinstance(move, tuple) and [type(part) for part in move] == [int, int]):
        raise NotationError(f"{quoted(given)} is not a move")
    return move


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
    size, count = (game.rows, game.cols), game.rows * game.cols
    try:
        cells = np.asarray(boards) if len(boards) else np.zeros((0, *size), np.int8)
    except ValueError:
        lengths = [len(one) if hasattr(one, "__len__") else 0 for one in boards]
        odd = (f"position {at}" for at, length in enumerate(lengths) if length != lengths[0])
        raise InputError(f"{next(odd, 'a board')} has another shape") from None
    if cells.dtype.kind not in "biuf":
        raise InputError(f"the cells must be numbers, not {cells.dtype}")
    if cells.shape[1:] == (*size, 2):
        cells = np.moveaxis(cells, 3, 1)
    if cells.shape[1:] in ((2, *size), (3, *size), (3 * count,)):
        return _signs_of_planes(game, cells.reshape(len(cells), -1, *size))
    if cells.shape[1:] not in (size, (count,)):
        shapes = (
            "(n, {0}, {1}), or planes as (n, 2, {0}, {1}), (n, {0}, {1}, 2) or (n, 3, {0}, {1})"
        )
        raise InputError(f"expected the shape {shapes.format(*size)}; not {cells.shape}")
    cells = cells.reshape(-1, *size)
    twos, others = cells == 2, cells == -1  # The second side is 2 on Kaggle.
    mark, others = (2, twos) if np.count_nonzero(twos) > np.count_nonzero(others) else (-1, others)
    ones = cells == 1
    _refuse_any(~(ones | others | (cells == 0)), f"has a cell that is not 1, {mark} or 0")
    return np.asarray(ones.view(np.int8) - others.view(np.int8))


def _signs_of_planes(game: Game, planes: Array) -> Array:
    """Two planes are the two sides. Three are an observation tensor of OpenSpiel."""
    _refuse_any((planes != 0) & (planes != 1), "has a plane with other cells than 0 and 1")
    planes = planes.astype(np.int8)
    _refuse_any(planes.sum(axis=1) > 1, "has a cell that is set in two planes")
    if planes.shape[1] == 2:
        return np.asarray(planes[:, 0] - planes[:, 1])
    _refuse_any(planes.sum(axis=1) == 0, "has a cell that is set in none of OpenSpiel's planes")
    if game.rule_set.gravity:  # There they are x, o and empty, with the bottom row first.
        return np.asarray(planes[:, 0, ::-1] - planes[:, 1, ::-1])
    return np.asarray(planes[:, 2] - planes[:, 1])  # Here empty, o and x, with the top row first.


def _refuse_any(faults: Array, fault: str) -> None:
    if faults.any():
        raise InputError(f"position {faults.reshape(len(faults), -1).any(axis=1).argmax()} {fault}")


def _from_the_first_players_side(ones: Array, others: Array, view: str) -> tuple[Array, Array]:
    """Counts cannot tell the views apart, but they can show that a view is wrong."""
    lead = bit_counts(ones) - bit_counts(others)
    if (is_wrong := lead == (-1 if view == "first" else 1)).any():
        fewer, whose = "fewer" if view == "first" else "more", VIEWS[view]
        raise IllegalPositionError(
            f"position {is_wrong.argmax()} has {fewer} tokens of 1 than of the other side, so 1 is "
            f"not {whose}; say whose it is with ",
            Setting("view"),
            ": 'first', 'second' or 'mover'",
        )
    swap = (lead == -1) | (view == "second")
    return np.where(swap, others, ones), np.where(swap, ones, others)


def _bitboards(game: Game, marked: Array) -> Array:
    if game.is_small:  # A byte for each column makes the word at once.
        columns = np.zeros((len(marked), bits.BYTE), np.uint8)
        for row in range(game.rows):
            columns[:, : game.cols] |= marked[:, row].view(np.uint8) << (game.rows - 1 - row)
        return columns.view("<i8").ravel()
    columns = (marked * (1 << np.arange(game.rows)[::-1, None])).sum(axis=1)
    places = np.array([1 << game.stride * col for col in range(game.cols)], _word_type(game))
    return np.asarray((columns.astype(places.dtype) * places).sum(axis=1))
