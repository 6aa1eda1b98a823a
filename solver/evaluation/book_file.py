"""A book's file while it is made. It is a sound book at every step, and says how far it came."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from c3.solver.errors import InputError
from c3.solver.evaluation.book import plan_of
from c3.solver.games import bits
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rules import Merit
from c3.solver.tables import keys
from c3.solver.tables.table import SUFFIX, describe_rules
from c3.store import arrays, writer
from c3.store.format import Key, StoreError, UnreachableError
from c3.store.reader import Reader


class Entry(NamedTuple):
    merit: Merit
    cell: Bitboard


class BookFile:
    """Entries by position, in standard form. `searched` counts the searches that they cover."""

    def __init__(self, path: Path, game: Game, afresh: bool) -> None:
        self.searched = 0
        self.finished = False
        self._path, self._game = path, game
        self._values: dict[Key, tuple[Merit, int]] = {}
        if (reader := self._open()) and not afresh:
            self._resume(reader)

    def __len__(self) -> int:
        return len(self._values)

    def get(self, position: Position) -> Entry | None:
        if (value := self._values.get(_key_of(position))) is None:
            return None
        return Entry(value[0], keys.cell_of(position.game, position.filled, value[1], 0))

    def put(self, position: Position, entry: Entry) -> None:
        assert bits.count(entry.cell) == 1
        rank = keys.rank_of(position.game, position.filled, entry.cell)
        self._values[_key_of(position)] = entry.merit, rank

    def save(self) -> None:
        about = {"rules": describe_rules(self._game), "complete": False, "entries": len(self)}
        if not self.finished:
            about["searched"] = self.searched
        rows = sorted(key + value for key, value in self._values.items())
        columns = np.array(rows, np.int64).reshape(-1, 4).T
        blocks = arrays.encode(columns[0], columns[1], columns[2:].astype(np.int8)) if rows else ()
        draft = self._path.with_name(self._path.name + ".draft")
        writer.write(self._path, draft, plan_of(self._game).name, about, blocks)

    def _open(self) -> Reader | None:
        """The book that is there; None for none, or a damaged one. Other files are not ours."""
        if not self._path.exists() or not self._path.stat().st_size:
            return None
        try:
            reader = Reader(self._path)
        except UnreachableError as error:
            raise InputError(f"{self._path} {error}") from None
        except StoreError:
            if self._path.suffix == SUFFIX and self._path.is_file():
                return None
        else:
            if reader.name == plan_of(self._game).name:
                return reader
        raise InputError(f"{self._path} is not a book of {self._game}; name another file")

    def _resume(self, reader: Reader) -> None:
        try:
            blocks = [arrays.decode(block) for block in reader.blocks()]
        except StoreError:
            return
        for groups, members, values in blocks:
            held = zip(groups.tolist(), members.tolist(), strict=True)
            self._values.update(zip(held, zip(*values.tolist(), strict=True), strict=True))
        self.searched = reader.about.get("searched", 0)
        self.finished = "searched" not in reader.about


def _key_of(position: Position) -> Key:
    game, first, filled = position.game, position.first, position.filled
    return keys.group_of(game, filled), keys.member_of(filled, first)
