"""A book that is being written.

Each save replaces the whole file, so readers and copies always see a sound book, and `kill -9`
loses only what came since. A save first takes in whatever another run has added meanwhile.
"""

import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock

from c3.solver.errors import InputError, Notice, OnNotice, TableError, ignore
from c3.solver.evaluation.book import BOOK_MARK, Entry, board_of, key_of, pack, position_of, unpack
from c3.solver.evaluation.stores import file_version
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.proof import Proof
from c3.solver.system.files import has_content, naming
from c3.solver.tables.table import SUFFIX, describe_rules, table_name
from c3.store import writer
from c3.store.format import (
    PAGES,
    Block,
    NewerFormatError,
    Page,
    StoreError,
    UnreachableError,
    page_of,
)
from c3.store.reader import Reader

SAVE_SECONDS = 0.5
WORK_PER_SAVE = 10  # A large book is saved less often, so that saving stays a tenth of the time.


class OpenBook:
    """Its positions are in standard form. With no path, it is kept in memory alone."""

    def __init__(self, game: Game, path: Path | None = None, on_notice: OnNotice = ignore) -> None:
        self.board, self._on_notice = board_of(game), on_notice
        self.path = path and Path(os.path.realpath(path))  # A link stays, and its target grows.
        if self.path and self.path.exists() and not self.path.is_file():
            raise InputError(f"{path} is not a file, so it cannot hold a book")
        self.blocks: list[Block] = []  # Every position of the first plies, in a planned book.
        self.block_entries = 0
        self.notes: dict[str, Any] = {}  # What `build_book` adds to the metadata.
        self._pages: list[Page] = [{} for _ in range(PAGES)]
        self._least_empties = Position(self.board).empties
        self._version: object = None  # Of the file, when we last read or wrote it.
        self._is_changed, self._save_at = True, 0.0
        self.save()  # A folder that cannot be written to should not show only after an hour.

    @property
    def entries(self) -> int:
        return self.block_entries + sum(map(len, self._pages))

    def entry(self, position: Position) -> Entry:
        key = key_of(position)
        value = self._pages[page_of(key)].get(key)
        return unpack(position, value) if value else Entry(Proof())

    def proof(self, position: Position) -> Proof:
        return self.entry(position).proof

    def add(self, position: Position, proof: Proof, *, is_covered: bool = False) -> None:
        """Join a proof to what is known. Replies stay covered only while the move stays."""
        old, key = self.entry(position), key_of(position)
        joined = old.proof.joined(proof)
        if joined.low > joined.high:
            raise TableError(f"two proofs of {position} disagree, so one of them is not saved")
        if not joined.has_floor:  # The move being tried is the latest.
            joined = joined._replace(cell=proof.cell)
        is_covered = is_covered and joined.cell == proof.cell
        is_covered |= old.is_covered and joined.cell == old.proof.cell
        if (new := Entry(joined, is_covered)) != old:
            self._pages[page_of(key)][key] = pack(position, new)
            self._least_empties = min(self._least_empties, position.empties)
            self._is_changed = True

    def set_blocks(self, blocks: Iterable[Block], entries: int, least_empties: int) -> None:
        self.blocks, self.block_entries = list(blocks), entries
        self._least_empties, self._is_changed = min(self._least_empties, least_empties), True

    def note(self, **notes: Any) -> None:
        self._is_changed |= self.notes != self.notes | notes
        self.notes |= notes

    def save_if_due(self) -> None:
        if time.monotonic() >= self._save_at:
            try:
                self.save()
            except PermissionError as error:  # Windows replaces no file while someone reads it.
                if not getattr(error, "winerror", None):
                    raise

    def save(self) -> None:
        if self.path is None:
            return
        start, name = time.monotonic(), self.path.name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with naming(self.path), FileLock(self.path.with_name(f".{name}.lock")):
            if file_version(self.path) != self._version and has_content(self.path):
                self._take_in_own_file(self.path)
            if self._is_changed:
                self._write(self.path, self.path.with_name(f".{name}.draft"))
            self._version, self._is_changed = file_version(self.path), False
        now = time.monotonic()
        self._save_at = now + max(SAVE_SECONDS, WORK_PER_SAVE * (now - start))

    def take_in(self, path: Path) -> None:
        """Add another book of this board. From a damaged one it takes all that is sound first."""
        reader = Reader(path)
        about = reader.about
        if about["complete"] or about["rules"] != describe_rules(self.board):
            raise InputError(f"{path} is not a book of {self.board}")
        faults = []
        for number in range(reader.page_count):
            try:
                self._take_in_page(number, reader.read_page(number))
            except StoreError as fault:
                faults.append(fault)
        # Blocks are made in a fixed order, so the longer run of them holds the shorter.
        if (entries := about.get("block_entries", about["entries"])) > self.block_entries:
            planned = self.board.book.least_empties if self.board.book else 0
            self.set_blocks(reader.blocks(), entries, about.get("least_empties", planned))
        if faults:
            raise faults[0]
        self.note(**_notes_in(about))

    def _take_in_page(self, number: int, page: Page) -> None:
        for key, value in page.items() - self._pages[number].items():
            position = position_of(self.board, key)
            proof, is_covered = unpack(position, value)
            self.add(position, proof, is_covered=is_covered)

    def _take_in_own_file(self, path: Path) -> None:
        is_first = self._version is None
        try:
            self.take_in(path)
        except (UnreachableError, NewerFormatError) as error:
            raise TableError(f"the book {path} {error}") from None
        except StoreError as error:
            if path.suffix != SUFFIX:
                raise InputError(f"{path} is not a book of {self.board}") from None
            kept = shutil.copy(path, path.with_name(path.name + ".damaged"))
            cause = f"the book {path} {error}; its sound part is kept, and the old file is {kept}"
            self._on_notice(Notice(cause))
            self._uncover()
        else:
            if is_first:  # All that we hold is in the file already.
                self._is_changed = False

    def _uncover(self) -> None:
        """A reply that was lost with its page would pass for a quick one."""
        for page in self._pages:
            for key, value in page.items():
                position = position_of(self.board, key)
                page[key] = pack(position, Entry(unpack(position, value).proof))
        self._is_changed = True

    def _write(self, path: Path, draft: Path) -> None:
        about = {"rules": describe_rules(self.board), "complete": False, "entries": self.entries}
        about |= {"block_entries": self.block_entries, "least_empties": self._least_empties}
        pages = [dict(sorted(page.items())) for page in self._pages]
        name = table_name(self.board) + BOOK_MARK
        writer.write(path, draft, name, about | self.notes, self.blocks, pages)


def _notes_in(about: dict[str, Any]) -> dict[str, Any]:
    """Format 1 marked a book that was not finished, by a count of its searches."""
    if about.get("for_play"):
        return {"for_play": True}
    is_finished = about.get("finished", "block_entries" not in about and "searched" not in about)
    return {"finished": True, "whole_plies": about.get("whole_plies", 0)} if is_finished else {}
