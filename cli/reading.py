"""A position given on the command line."""

import sys

from c3.cli.options import BoardFlags
from c3.solver.errors import InputError
from c3.solver.formats.reader import read
from c3.solver.formats.request import Reading
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.system.items import whole_text


def given_text(argument: str) -> str:
    """The argument, or for "-" all of standard input."""
    if argument != "-":
        return argument
    text = whole_text(sys.stdin.fileno(), MAX_ITEM_LENGTH).strip("\n")
    if not text.strip():
        raise InputError("standard input holds no position")
    return text


def read_start(
    text: str | None,
    flags: BoardFlags,
    first: str | None,
    one_based: bool,
    by_columns: bool = False,
) -> Reading | None:
    from c3.solver.arena.conditions import playable_start, refuse_notation  # Not for a query.

    if text is None:
        refuse_notation(first, one_based)
        if by_columns:
            raise InputError("--by-columns says how to read --start, which is not given")
        return None
    reading = read(given_text(text), flags.settings(first, one_based, by_columns))
    playable_start(reading.position, None if flags.layout is None else flags.setup())
    return reading
