"""Input files with one item a line."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from c3.cli.output.advice import explain
from c3.cli.output.terminal import print_json, warn
from c3.solver.errors import InputError
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.system.items import checked_item, numbered_items

Item = TypeVar("Item")


class ItemFile(Generic[Item]):
    """Streams a file, or standard input for "-". A bad line is reported, and the rest go on."""

    def __init__(self, path: Path, parse: Callable[[str], Item], as_json: bool) -> None:
        self.item_count = self.bad_count = 0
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
            if self._as_json:
                print_json({"line": number, "error": explain(error)})
            else:
                warn(f"line {number}: {explain(error)}")
