"""A position given on the command line."""

import sys

from c3.cli.advice import explain
from c3.cli.options import BoardFlags
from c3.cli.terminal import warn
from c3.solver.errors import InputError
from c3.solver.formats.request import Reading
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.system.items import whole_text


def given_text(argument: str) -> str:
    if argument != "-":
        return argument
    text = whole_text(sys.stdin.fileno(), MAX_ITEM_LENGTH).strip("\n")
    if not text.strip():
        raise InputError("standard input holds no position")
    return text


def read_position(
    text: str, flags: BoardFlags, first: str | None = None, one_based: bool = False
) -> Reading:
    """Read an argument, or all of standard input for "-", and print any warning."""
    reading = flags.reading(given_text(text), first, one_based)
    for warning in reading.warnings:
        warn(explain(warning))
    return reading


def read_start(
    text: str | None, flags: BoardFlags, first: str | None, one_based: bool
) -> Reading | None:
    from c3.solver.arena.conditions import playable_start, refuse_notation  # Not for a query.

    if text is None:
        refuse_notation(first, one_based)
        return None
    reading = read_position(text, flags, first, one_based)
    playable_start(reading.position, None if flags.layout is None else flags.setup())
    return reading
