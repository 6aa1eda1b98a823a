"""A position given on the command line."""

import sys

from c3.cli.input.board_flags import BoardFlags
from c3.cli.output.advice import explain
from c3.cli.output.terminal import warn
from c3.solver.errors import InputError
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.games.reading.request import Reading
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
