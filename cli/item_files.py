"""Input files of positions or of game records."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from c3.cli.advice import explain
from c3.cli.terminal import print_json, warn
from c3.solver.errors import InputError, ignore
from c3.solver.formats.files import boards_in
from c3.solver.formats.reader import read
from c3.solver.formats.request import Reading, Settings
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.system.items import checked_item, numbered_items, opened

Item = TypeVar("Item")


class ItemFile(Generic[Item]):
    """Streams a file, or standard input for "-". A bad line is reported, and the rest go on."""

    def __init__(self, path: Path, parse: Callable[[str], Item], as_json: bool) -> None:
        self.item_count = self.bad_count = 0
        self.before_error: Callable[[], object] = ignore
        self._path, self._parse, self._as_json = path, parse, as_json

    @property
    def source(self) -> Path | int:
        return sys.stdin.fileno() if str(self._path) == "-" else self._path

    def __iter__(self) -> Iterator[tuple[int, Item]]:
        for number, text in numbered_items(self.source, MAX_ITEM_LENGTH):
            with self.reporting(number):
                yield number, self._parse(checked_item(text, MAX_ITEM_LENGTH))

    @contextmanager
    def reporting(self, number: int) -> Iterator[None]:
        """Count an item, and report it if it is bad."""
        self.item_count += 1
        try:
            yield
        except InputError as error:
            self.bad_count += 1
            self.before_error()
            if self._as_json:
                print_json({"line": number, "error": explain(error)})
            else:
                warn(f"line {number}: {explain(error)}")


class PositionFile(ItemFile[tuple[object, Reading]]):
    """Yields each board with its reading."""

    def __init__(
        self, path: Path, settings: Settings, as_json: bool, column: str | None = None
    ) -> None:
        super().__init__(path, self._read, as_json)
        self._settings = settings._replace(column=column)

    def __iter__(self) -> Iterator[tuple[int, tuple[object, Reading]]]:
        with opened(self.source) as (head, file):
            for number, board in boards_in(head, file, self._settings):
                with self.reporting(number):
                    yield number, self._read(board)

    def _read(self, board: object) -> tuple[object, Reading]:
        if isinstance(board, InputError):
            raise board
        if isinstance(board, str):
            checked_item(board, MAX_ITEM_LENGTH)
        return board, read(board, self._settings)
