"""Writing to a terminal or a pipe."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from c3.cli.advice import explain
from c3.solver.errors import C3Error

if TYPE_CHECKING:
    from tqdm import tqdm

WIDTH = 80
# Control characters but the newline, and the marks that turn the direction of text around.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Someone else's text, made unable to steer the terminal."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def wrapped(text: str) -> str:
    """A paragraph, made `plain`. Text of several lines, such as a traceback, keeps them."""
    import textwrap  # A query has no need of it.

    if "\n" in text:
        return plain(text)
    return textwrap.fill(plain(text), WIDTH, break_on_hyphens=False, break_long_words=False)


def warn(message: str) -> None:
    print(f"c3: {plain(message)}", file=sys.stderr)


def tell(notice: C3Error) -> None:
    warn(explain(notice))


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)


def is_terminal() -> bool:
    """Whether standard output can show styles, such as underlining."""
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def in_colour() -> bool:
    return is_terminal() and not os.environ.get("NO_COLOR")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers go to the right, with separators. No cell is ever cut to fit the window."""
    rows = list(rows)
    numeric = [any(isinstance(row[at], int) for row in rows) for at in range(len(header))]
    lines = [
        [f"{cell:,}" if isinstance(cell, int) else plain(str(cell)) for cell in row]
        for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        print("  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in cells).rstrip())


def progress_bar(unit: str, total: float | None = None, **options: Any) -> "tqdm[Any]":
    from tqdm import tqdm  # Too slow to load for a query.

    # A log file gets a line now and then, and none for a short job.
    pace: dict[str, Any] = (
        {} if sys.stderr.isatty() else {"mininterval": 10, "maxinterval": 60, "delay": 2}
    )
    return tqdm(total=total, unit=f" {unit}", leave=False, **(pace | options))
