"""A stored table: where it lives, and looking one position up. Needs neither NumPy nor Numba."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from c3.solver.errors import Call, InputError, TableError
from c3.solver.games import bits
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, new_game
from c3.solver.games.position import Position
from c3.solver.games.rules import Merit
from c3.solver.games.symmetry import representative, standard_form
from c3.solver.system.arguments import as_path
from c3.solver.tables import keys
from c3.store.format import StoreError, UnreachableError
from c3.store.reader import Reader, Records

Folder = str | os.PathLike[str] | None

SUFFIX = ".lmdb"


def table_folder(db: Folder = None) -> Path:
    if chosen := db or os.environ.get("C3_DB"):
        return as_path("db", chosen).absolute()
    import platformdirs  # Slow to load, for a query that has no need of it.

    return platformdirs.user_data_path("c3")


def table_name(game: Game) -> str:
    """The same for all of a layout's reflections and rotations."""
    game = standard_form(game)[0]
    walls = f"-{bits.squeeze(game.walls, game.walls | game.cells):07x}" if game.walls else ""
    return f"{game.label}-{game.rows}x{game.cols}{walls}"


def table_path(game: Game, db: Folder = None) -> Path:
    return table_folder(db) / (table_name(game) + SUFFIX)


def build_call(game: Game, folder: Path, **more: object) -> Call:
    """The call that puts a game's table in that folder."""
    elsewhere = {} if folder == table_folder() else {"db": str(folder)}
    return Call("build_table", game=game, **more, **elsewhere)


def missing_table(game: Game, folder: Path) -> TableError:
    """It advises a build only if that would be accepted."""
    from c3.solver.tables.estimate import require_room  # Loads NumPy.

    try:
        require_room(game, folder, None, quiet=True)
    except InputError as refusal:
        return TableError(refusal)
    return TableError(f"{folder} has no table of {game}; make it with: ", build_call(game, folder))


def describe_rules(game: Game) -> dict[str, Any]:
    """A game as a table's metadata holds it."""
    rows, cols, connect = game[:3]
    return {"name": game.name, "rows": rows, "cols": cols, "connect": connect, "walls": game.walls}


def stored_game(path: Path) -> Game:
    """The game that a table file says it holds."""
    try:
        return new_game(**Reader(path).about["rules"])
    except UnreachableError as error:
        raise TableError(f"{path} {error}") from None
    except StoreError as error:
        raise TableError(f"{path} {error}; delete it, and build its board again") from None


class Table:
    """The table of a game, checked on opening."""

    kind = "table"

    def __init__(self, path: Path, game: Game, records: Records | None = None) -> None:
        self.path = path
        self._checked = False
        self._remedy = self.remedy(game)
        try:
            self._reader = Reader(path, records)
        except StoreError as error:
            raise self._reported(error) from None
        self.about = self._reader.about
        if not self.is_for(game):
            raise self.error(f"holds another game ({self._reader.name!r})")
        self.game = new_game(**self.about["rules"])

    def is_for(self, game: Game) -> bool:
        return self._reader.name == table_name(game)

    def remedy(self, game: Game) -> Call:
        return build_call(game, self.path.parent, force=True)

    @classmethod
    def require(cls, game: Game, db: Folder = None) -> "Table":
        path = table_path(game, db)
        if not path.exists():
            raise missing_table(game, path.parent)
        return cls(path, game)

    def lookup(self, position: Position) -> tuple[Merit, Bitboard] | None:
        """The merit and best cell of a position that the rules do not settle, if it is here."""
        game, ways = standard_form(position.game)
        filled, first, turn = representative(position.game, position.filled, position.first, ways)
        with self.reading() as reader:
            value = reader.get((keys.group_of(game, filled), keys.member_of(filled, first)))
        if value is None:
            return None
        return int.from_bytes(value[:1], signed=True), keys.cell_of(game, filled, value[1], turn)

    def entry(self, position: Position) -> tuple[Merit, Bitboard]:
        """`lookup`, where a miss can only mean damage."""
        if entry := self.lookup(position):
            return entry
        raise self.error(f"lacks {position}")

    def check(self) -> None:
        """Test every checksum, once."""
        if not self._checked:
            with self.reading() as reader:
                deque(reader.blocks(), maxlen=0)
                deque(map(reader.read_page, range(reader.page_count)), maxlen=0)
            self._checked = True

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """The file, with its faults reported as this table's."""
        try:
            yield self._reader
        except StoreError as error:
            raise self._reported(error) from None

    def error(self, predicate: str) -> TableError:
        return TableError(f"the table {self.path} {predicate}; rebuild it with: ", self._remedy)

    def _reported(self, error: StoreError) -> TableError:
        if isinstance(error, UnreachableError):  # Building it again would not help.
            return TableError(f"the {self.kind} {self.path} {error}")
        return self.error(str(error))
