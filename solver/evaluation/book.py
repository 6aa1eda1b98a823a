"""A board's book: what is proven of the positions that were dear to settle.

Your own book is in the tables' folder, and two boards also have one that ships with c3. Both are
the same kind of file. Reading one needs neither NumPy nor Numba.
"""

import struct
from collections.abc import Iterator
from pathlib import Path

import c3.data
from c3.solver.errors import Call, TableError
from c3.solver.games import bits, rules
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.proof import Proof
from c3.solver.games.symmetry import Symmetry, inverse, representative, standard_form, transform
from c3.solver.tables.table import (
    SUFFIX,
    Folder,
    Table,
    describe_rules,
    table_folder,
    table_name,
)

BOOK_SUFFIX = "-book" + SUFFIX
NO_MOVE = -1
_VALUE = struct.Struct("bbb")  # The two bounds, then the move's rank among the playable cells.


class Book(Table):
    """Checked on opening. A position that it lacks is no sign of damage."""

    kind = "book"

    def is_for(self, game: Game) -> bool:
        return not self.about["complete"] and self.about["rules"] == describe_rules(board_of(game))

    def remedy(self, game: Game) -> Call:
        board, folder = board_of(game), self.path.parent
        if self.path.name != book_path(game).name:
            return Call("build_book", game=board, out=str(self.path))
        elsewhere = {} if folder == table_folder() else {"db": str(folder)}
        return Call("prove", game=board, **elsewhere)

    def error(self, predicate: str) -> TableError:
        advice = "; to keep its sound part and prove the rest again, run: "
        return TableError(f"the book {self.path} {predicate}{advice}", self._remedy)

    @property
    def has_blocks(self) -> bool:
        return self._reader.has_blocks

    @property
    def has_pages(self) -> bool:
        return self._reader.page_count > 0

    @property
    def least_empties(self) -> int:
        """It holds no position with fewer empty cells. Format 1 leaves that to the game's plan."""
        plan = self.game.book
        return int(self.about.get("least_empties", plan.least_empties if plan else 0))

    def proof(self, position: Position) -> Proof:
        """What the book says of a position that the rules do not settle."""
        if position.empties < self.least_empties:
            return Proof()
        if self.has_blocks and (entry := self.lookup(position)):
            merit, cell = entry
            return Proof(merit, merit, cell)
        if not self.has_pages:
            return Proof()
        standard, turn = standardise(position)
        with self.reading() as reader:
            value = reader.get_from_page(key_of(standard))
        return turned(standard, unpack(standard, value), inverse(turn)) if value else Proof()

    def page_entries(self) -> Iterator[tuple[Position, Proof]]:
        with self.reading() as reader:
            for page in map(reader.read_page, range(reader.page_count)):
                for key, value in page.items():
                    position = position_of(self.game, key)
                    yield position, unpack(position, value)


def board_of(game: Game) -> Game:
    """One book serves every layout of walls, whichever way the board is turned."""
    return standard_form(game.with_walls(0))[0]


def book_path(game: Game, db: Folder = None) -> Path:
    return table_folder(db) / (table_name(board_of(game)) + BOOK_SUFFIX)


def shipped_path(game: Game) -> Path | None:
    return Path(c3.data.__file__).with_name(game.book.name + SUFFIX) if game.book else None


def shipped_book(game: Game) -> Book | None:
    path = shipped_path(game)
    if path and not path.exists():
        remedy = Call("build_book", game=board_of(game), out=str(path))
        cause = f"the book that comes with c3, {path}, is missing; install c3 again, or run: "
        raise TableError(cause, remedy)
    return Book(path, game) if path else None


# How an entry is spelled in a page. Its position is in standard form.


def standardise(position: Position) -> tuple[Position, Symmetry]:
    """`Position.standard`, and the symmetry that leads there."""
    game, ways = standard_form(position.game)
    filled, first, turn = representative(position.game, position.filled, position.first, ways)
    return Position(game, first, filled ^ first), turn


def turned(position: Position, proof: Proof, symmetry: Symmetry) -> Proof:
    """The proof of a position, for its image."""
    return Proof(proof.low, proof.high, transform(position.game, proof.cell, symmetry))


def key_of(position: Position) -> bytes:
    """Three bitboards of equal length. Without walls, the last is left out."""
    game = position.game
    size = -(-game.stride * game.cols // bits.BYTE)
    boards = (position.first, position.second, *([game.walls] if game.walls else []))
    return b"".join(board.to_bytes(size, "little") for board in boards)


def position_of(board: Game, key: bytes) -> Position:
    size = -(-board.stride * board.cols // bits.BYTE)
    first, second, walls = (int.from_bytes(key[n * size :][:size], "little") for n in range(3))
    return Position(board.with_walls(walls), first, second)


def pack(position: Position, proof: Proof) -> bytes:
    lower_cells = rules.playable(position.game, position.filled) & (proof.cell - 1)
    return _VALUE.pack(proof.low, proof.high, bits.count(lower_cells) if proof.cell else NO_MOVE)


def unpack(position: Position, value: bytes) -> Proof:
    low, high, rank = _VALUE.unpack(value)
    cells = rules.playable(position.game, position.filled)
    return Proof(low, high, 0 if rank == NO_MOVE else bits.nth_lowest(cells, rank))
