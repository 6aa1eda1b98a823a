"""What a Python child of c3 does before it runs other code. It must be quick to import."""

import os
import sys
from typing import BinaryIO

CONFINED_VARIABLE = "C3_CONFINED"
SOLVER_IS_CLOSED = (
    "code that is graded or ranked cannot use c3's search, books, tables or teaching classes; "
    "Board, Cell and Player are there for it"
)
# The modules and packages of c3.solver that confined code may read. None of them finds a move.
OPEN_MODULES = (
    *("errors", "games", "formats", "svg", "system"),
    *(f"arena.agents.{name}" for name in ("answers", "base", "kaggle", "protocol", "python_host")),
    "classroom.grading.connect3.host",
)


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep input and output for the caller. Other code reads nothing, and prints to stderr."""
    heard, said = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # Flushed at each newline, so nothing is lost or late in a crash.
    return heard, said


def explain_closed_imports() -> None:
    """The sandbox keeps the rest of c3 unreadable. This only gives the failure a clear reason."""
    if os.environ.get(CONFINED_VARIABLE):
        sys.meta_path.insert(0, _ClosedModules())


class _ClosedModules:
    def find_spec(self, name: str, *_: object) -> None:
        wanted, opened = f"{name}.", [f"c3.solver.{module}." for module in OPEN_MODULES]
        is_open = any(wanted.startswith(one) or one.startswith(wanted) for one in opened)
        if name.startswith("c3.") and not is_open:
            raise ImportError(SOLVER_IS_CLOSED, name=name)
