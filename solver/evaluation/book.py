"""A board's book: what is proven of the positions that were dear to settle.

Your own book is in the tables' folder, and two boards also have one that ships with c3. Both are
the same kind of file. Reading one needs neither NumPy nor Numba.
"""

import struct
from collections.abc import Collection, Container, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import c3.data
from c3.solver.errors import Call, TableError
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.proof import Proof
from c3.solver.games.symmetry import Symmetry, inverse, representative, standard_form, transform
from c3.solver.tables import keys
from c3.solver.tables.table import (
    SUFFIX,
    Folder,
    Table,
    describe_rules,
    table_folder,
    table_name,
)
from c3.store.format import Block, Key

BOOK_MARK = "-book"  # In its name, where a table has none.
NO_MOVE = -1
_VALUE = struct.Struct("bbb?")  # The bounds, the move's rank among the playable cells, and a flag.


Proven = tuple[Position, Proof]


class Entry(NamedTuple):
    proof: Proof
    is_covered: bool = False  # Each reply to its move is in the book, or is quick to search.


class Book(Table):
    """Checked on opening. A position that it lacks is no sign of damage."""

    kind = "book"

    def is_for(self, game: Game) -> bool:
        return not self.about["complete"] and self.about["rules"] == describe_rules(board_of(game))

    def remedy(self, game: Game) -> Call:
        if self.path.name != book_path(game).name:
            return Call("build_book", game=board_of(game), out=str(self.path), force=True)
        return _prove_call(game, self.path.parent)

    def error(self, predicate: str) -> TableError:
        return TableError(f"the book {self.path} {predicate}; mend it with: ", self._remedy)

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
        return turned(standard, unpack(standard, value).proof, inverse(turn)) if value else Proof()

    def entries(self, chosen: Container[int] | None = None) -> Iterator[Proven]:
        """Every entry, or those with the chosen numbers. Neighbours mostly share their moves."""
        numbers = count()
        with self.reading() as reader:
            for block in reader.blocks():
                for key, merit, rank in _rows_of(block):
                    if chosen is None or next(numbers) in chosen:
                        position = _from_key(self.game, *key)
                        cell = keys.cell_of(position.game, position.filled, rank, 0)
                        yield position, Proof(merit, merit, cell)
            pages = map(reader.read_page, range(reader.page_count))
            values = {position_of(self.game, k): value for p in pages for k, value in p.items()}
        proofs = {position: unpack(position, value).proof for position, value in values.items()}
        for position in _depth_first(proofs):
            if chosen is None or next(numbers) in chosen:
                yield position, proofs[position]


def _depth_first(positions: Collection[Position]) -> Iterator[Position]:
    waiting, seen = sorted(positions, key=lambda position: (-position.ply, position)), set()
    while waiting:
        if (position := waiting.pop()) not in seen:
            seen.add(position)
            yield position
            children = (position.with_token(cell).standard() for cell in position.next_cells())
            waiting += (child for child in children if child in positions)


def _rows_of(block: Block) -> Iterator[tuple[Key, int, int]]:
    from c3.store.arrays import decode  # Imported late: it loads NumPy.

    groups, members, values = (array.tolist() for array in decode(block))
    return zip(zip(groups, members, strict=True), *values, strict=True)


def _from_key(board: Game, group: int, member: int) -> Position:
    """The opposite of `keys.group_of` and `keys.member_of`."""

    def spread(packed: int, places: Bitboard) -> Bitboard:
        return sum(cell for index, cell in enumerate(bits.each(places)) if packed >> index & 1)

    group &= (1 << keys.PLY_SHIFT) - 1
    filled = spread(group, board.cells)
    first, walls = spread(member, filled), spread(group >> bits.count(board.cells), board.cells)
    return Position(board.with_walls(walls), first, filled ^ first)


def board_of(game: Game) -> Game:
    """One book serves every layout of walls, whichever way the board is turned."""
    return standard_form(game.with_walls(0))[0]


def book_path(game: Game, db: Folder = None) -> Path:
    return table_folder(db) / (table_name(board_of(game)) + BOOK_MARK + SUFFIX)


def missing_book(game: Game, db: Folder) -> TableError:
    folder = table_folder(db)
    return TableError(
        f"{folder} has no book of {game}; begin one with: ", _prove_call(game, folder)
    )


def _prove_call(game: Game, folder: Path) -> Call:
    elsewhere = {} if folder == table_folder() else {"db": str(folder)}
    return Call("prove", game=game, **elsewhere)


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


def pack(position: Position, entry: Entry) -> bytes:
    low, high, cell = entry.proof
    rank = keys.rank_of(position.game, position.filled, cell) if cell else NO_MOVE
    return _VALUE.pack(low, high, rank, entry.is_covered)


def unpack(position: Position, value: bytes) -> Entry:
    low, high, rank, is_covered = _VALUE.unpack(value)
    cells = rules.playable(position.game, position.filled)
    return Entry(
        Proof(low, high, 0 if rank == NO_MOVE else bits.nth_lowest(cells, rank)), is_covered
    )
