"""Input files with one item a line."""

import sys
from collections.abc import Callable, Iterator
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

    def __iter__(self) -> Iterator[tuple[int, Item]]:
        source = sys.stdin.fileno() if str(self._path) == "-" else self._path
        for number, text in numbered_items(source, MAX_ITEM_LENGTH):
            self.item_count += 1
            try:
                yield number, self._parse(checked_item(text, MAX_ITEM_LENGTH))
            except InputError as error:
                self.bad_count += 1
                if self._as_json:
                    print_json({"line": number, "error": explain(error)})
                else:
                    warn(f"line {number}: {explain(error)}")
