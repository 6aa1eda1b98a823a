"""Checks on what a program passes to the library.

An agent's process loads this for every game, so `pathlib`, which is slow to load, waits for a path.
"""

import operator
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, SupportsFloat, SupportsIndex

from c3.solver.errors import InputError, Setting, ignore, quoted

if TYPE_CHECKING:
    from pathlib import Path

MAX_TIME_MS = 24 * 3600 * 1000
WRONG_PATH = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)


def refusal(name: str, expected: str, value: object) -> InputError:
    return InputError(Setting(name), f" must be {expected}, not {quoted(value)}")


def whole_number(name: str, value: object, least: int | None = None) -> int:
    """NumPy's integers count too."""
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise refusal(name, "a whole number", value)
    if least is not None and operator.index(value) < least:
        raise refusal(name, f"{least} or more", value)
    return operator.index(value)


def milliseconds(time_ms: Any) -> int:
    """A fraction is dropped, since a share of a clock is rarely whole."""
    is_number = isinstance(time_ms, SupportsFloat) and not isinstance(time_ms, bool)
    if not (is_number and 1 <= time_ms <= MAX_TIME_MS):
        raise refusal("time_ms", f"from 1 to {MAX_TIME_MS:,} milliseconds", time_ms)
    return int(time_ms)


def as_path(name: str, value: object) -> "Path":
    from pathlib import Path

    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise refusal(name, "a path", value)
    return Path(os.path.expanduser(value))  # noqa: PTH111 (never raises)


def callback(name: str, value: object) -> Callable[[Any], object]:
    """The function, or for None one that does nothing."""
    if value is None:
        return ignore
    if not callable(value):
        raise refusal(name, "a function", value)
    return value


@contextmanager
def paths_as_input() -> Iterator[None]:
    """A path that names nothing, or the wrong kind of thing, is the caller's fault."""
    try:
        yield
    except WRONG_PATH as error:
        place = f"{error.filename}: " if error.filename else ""
        raise InputError(f"{place}{error.strerror or error}") from None
    except PermissionError as error:
        refused_by_open = getattr(error, "winerror", 0) is None  # All Windows says of a folder.
        if refused_by_open and error.filename and os.path.isdir(error.filename):  # noqa: PTH112
            raise InputError(f"{error.filename}: Is a directory") from None
        raise


def job_count(jobs: object) -> int:
    """None stands for every core."""
    from c3.solver.system.machine import usable_cores

    return usable_cores() if jobs is None else whole_number("jobs", jobs, least=1)
