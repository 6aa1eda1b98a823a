"""The tables and books that an evaluator reads: finding them, and giving up a damaged one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from c3.solver.errors import C3Error, Notice, OnNotice, TableError
from c3.solver.evaluation.book import Book, board_of, book_path, shipped_book
from c3.solver.games import bits
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, usual_game
from c3.solver.games.position import Position
from c3.solver.games.proof import Proof, to_children
from c3.solver.tables.table import Folder, Table, table_path

MOST_CELLS_BUILT_ON_NEED = 9
KEPT_FILES = 16


class Stores:
    """A file that cannot be used is a TableError. With `on_notice`, it is a notice, once."""

    def __init__(self, db: Folder = None, on_notice: OnNotice | None = None) -> None:
        self._db, self._on_notice = db, on_notice
        self._given_up: set[tuple[str, Game]] = set()
        self._table = lru_cache(KEPT_FILES)(self._open_table)
        self._shipped_book = lru_cache(KEPT_FILES)(shipped_book)
        self._own_book_path = lru_cache(KEPT_FILES)(lambda game: book_path(game, db))
        self._own_book = lru_cache(KEPT_FILES)(lambda path, board, _version: Book(path, board))

    def table(self, game: Game) -> Table | None:
        with self.forgiving("table", game):
            return None if ("table", game) in self._given_up else self._table(game)
        return None

    def books(self, game: Game, empties: int) -> list[Book]:
        """Those that may hold a position with so many empty cells: c3's own, then the user's."""
        books = [self.own_book(game)]
        if game.book and empties >= game.book.least_empties:
            with self.forgiving("book", game):
                if ("book", board := board_of(game)) not in self._given_up:
                    books.insert(0, self._shipped_book(board))
        return [book for book in books if book]

    def own_book(self, game: Game) -> Book | None:
        """Opened again whenever it changes, since a proof may be under way."""
        version = file_version(path := self._own_book_path(game))
        if version and ("own book", board_of(game)) not in self._given_up:
            with self.forgiving("own book", game):
                return self._own_book(path, board_of(game), version)
        return None

    def from_table(self, position: Position) -> Proof | None:
        if table := self.table(position.game):
            with self.reading(table, position.game):
                merit, cell = table.entry(position)
                return Proof(merit, merit, cell)
        return None

    def from_books(self, position: Position) -> Proof:
        proof = Proof()
        for book in self.books(position.game, position.empties):
            with self.reading(book, position.game):
                proof = proof.joined(book.proof(position))
        return proof

    def after(self, position: Position, proof: Proof) -> dict[Bitboard, Proof]:
        """A head start for a search: what is known of the position after each cell, if anything."""
        if not self.own_book(position.game):  # c3's own books hold exact values only.
            return {}
        return {
            cell: known.joined(self.from_books(position.with_token(cell)))
            for cell, known in to_children(position, proof).items()
        }

    def check(self, game: Game) -> None:
        """Test every checksum now, since damage found in mid-game means searching on the clock."""
        if table := self.table(game):
            with self.reading(table, game):
                table.check()
                return
        for book in self.books(game, Position(game).empties):
            with self.reading(book, game):
                book.check()

    @contextmanager
    def reading(self, file: Table, game: Game) -> Iterator[None]:
        """Around each use of a file that this object gave."""
        is_own = file.path == self._own_book_path(game)
        with self.forgiving("own book" if is_own else file.kind, game):
            yield

    @contextmanager
    def forgiving(self, kind: str, game: Game) -> Iterator[None]:
        try:
            yield
        except TableError as error:
            if self._on_notice is None:
                raise
            self._given_up.add((kind, game if kind == "table" else board_of(game)))
            self._on_notice(Notice("searching instead, since ", error))

    def _open_table(self, game: Game) -> Table | None:
        with suppress(OSError, C3Error):  # With nowhere to keep it, search does as well.
            build_if_tiny(game, self._db)
        path = table_path(game, self._db)
        return Table(path, game) if path.exists() else None


class NoStores(Stores):
    """For an evaluator that searches everything."""

    def table(self, game: Game) -> None:
        return None

    def books(self, game: Game, empties: int) -> list[Book]:
        return []

    def own_book(self, game: Game) -> None:
        return None


class OneBook(NoStores):
    """For an evaluator that reads a book in the making, wherever that is."""

    def __init__(self, book: Book) -> None:
        super().__init__()
        self._book = book

    def books(self, game: Game, empties: int) -> list[Book]:
        return [self._book]


def file_version(path: Path) -> tuple[int, int, int] | None:
    """Something that changes whenever the file is replaced. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def build_if_tiny(game: Game, db: Folder) -> None:
    """The table of a usual board of 3x3 takes a moment, so nobody has to ask for it."""
    tiny = bits.count(game.cells) <= MOST_CELLS_BUILT_ON_NEED
    if tiny and game == usual_game(game.name, game.connect) and not table_path(game, db).exists():
        from c3.solver.tables.build import build_table  # Imported late: it loads NumPy.

        build_table(game, db, jobs=1)
