"""How far into a game the positions of a sample are."""

import re

from c3.solver.errors import InputError, Setting, quoted
from c3.solver.games import bits
from c3.solver.games.setup import Setup

# With lines of 4, each pair of empty cells beyond these makes a search several times slower.
MOST_EMPTIES_UNASKED = 34

_PLIES = Setting("plies")
_RANGE = re.compile(r"\s*([0-9]{1,9})(?:\s*(?:[-\N{EN DASH}]|\.\.)\s*([0-9]{1,9}))?\s*")


def chosen_plies(setup: Setup, text: str | None) -> range:
    """The plies that `4-14` or `8` names, as far as a game on this board can be unfinished."""
    cells = bits.count(setup.game.cells) - setup.random_walls
    if text is None:
        return range(max(cells - MOST_EMPTIES_UNASKED, 0) if setup.game.connect > 3 else 0, cells)
    match = _RANGE.fullmatch(text)
    if not match:
        raise InputError(_PLIES, f" is a number or a range such as 4-14, not {quoted(text)}")
    first, last = int(match[1]), int(match[2] or match[1])
    if first > last:
        raise InputError(_PLIES, f" takes the smaller number first: {last}-{first}")
    if first >= cells:
        raise InputError(_PLIES, f" must start below {cells}, when the board is full ({setup})")
    return range(first, min(last + 1, cells))
