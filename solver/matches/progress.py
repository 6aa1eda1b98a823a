"""What a long job tells its caller as it goes."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from c3.solver.errors import Notice
from c3.solver.matches.records import Record


class Progress(NamedTuple):
    stage: Literal["building", "playing", "reviewing"]
    done: int  # Teams while building, and otherwise games.
    total: int | None  # None if it is not known beforehand.
    record: Record | None = None  # The game that has just been played.


OnProgress = Callable[[Progress], object]
OnNotice = Callable[[Notice], object]
