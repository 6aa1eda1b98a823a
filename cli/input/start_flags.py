"""The flags with which a game begins in the middle."""

from typing import Annotated

from typer import Option

from c3.cli.input.board_flags import BoardFlags
from c3.cli.input.positions import read_position
from c3.solver.games.reading.request import Reading
from c3.solver.matches.starts import playable_start, refuse_notation

Start = Annotated[
    str | None, Option("--start", metavar="POSITION", help="Begin here, in mid-game.")
]
OneBased = Annotated[bool, Option("--one-based", help="The columns in --start count from 1.")]


def read_start(
    text: str | None, flags: BoardFlags, first: str | None, one_based: bool
) -> Reading | None:
    if text is None:
        refuse_notation(first, one_based)
        return None
    reading = read_position(text, flags, first, one_based)
    playable_start(reading.position, None if flags.layout is None else flags.setup())
    return reading
