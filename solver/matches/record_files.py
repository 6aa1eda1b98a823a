"""Files of game records."""

import os

from c3.solver.errors import InputError
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.matches.records import Record, parse_record
from c3.solver.system.arguments import as_path, paths_as_input
from c3.solver.system.items import checked_item, numbered_items


def read_records(path: str | os.PathLike[str]) -> list[Record]:
    """Every game in a file that a match, a grade or a tournament wrote."""
    file, records = as_path("path", path), []
    with paths_as_input():
        for number, text in numbered_items(file, MAX_ITEM_LENGTH):
            try:
                records.append(parse_record(checked_item(text, MAX_ITEM_LENGTH)))
            except InputError as error:
                raise InputError(f"{file}, line {number}: ", error) from None
    return records
