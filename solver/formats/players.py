"""Which marks are empty, which are the players, and who began."""

from collections import Counter

from c3.solver.errors import NotationError, Setting, quoted
from c3.solver.formats.marks import (
    BLANKS,
    COLOURS,
    MAYBE_BLANKS,
    WALLS,
    can_be_token,
    is_number,
    kind_of,
    named_first,
    with_rival,
)
from c3.solver.formats.request import Tokens

# By their kinds, the pairs whose order goes without saying.
_USUAL_ORDERS = [("X", "O"), ("O", "#"), ("1", "2"), ("1", "-1")]


def walls_among(marks: list[str]) -> set[str]:
    is_white = "B" in marks and not {"X", "O"} & set(marks)
    return set() if is_white else WALLS.intersection(marks)


def tokens_among(marks: list[str]) -> list[str]:
    """The players' marks: two at most."""
    walls = walls_among(marks)
    counts = Counter(mark for mark in marks if mark not in BLANKS and mark not in walls)
    for mark in counts:
        if not can_be_token(mark) and mark not in MAYBE_BLANKS:
            raise NotationError(f"{quoted(mark)} cannot be in a grid")
    if not BLANKS.intersection(marks):
        counts.pop(_blank_among(counts), None)
    if len(counts) > 2:
        listed = ", ".join(map(quoted, list(counts)[:6]))
        raise NotationError(f"a board has two kinds of token, but this has {listed}")
    return list(counts)


def _blank_among(counts: Counter[str]) -> str:
    """The mark without which the others look like turns taken; "" on a full board."""
    if all(map(is_number, counts)):
        return "0"

    def leaves_turns(blank: str) -> bool:
        rest = [count for mark, count in counts.items() if mark != blank]
        return len(rest) <= 2 and abs(sum(rest[:1]) - sum(rest[1:])) <= 1

    present = [mark for mark in MAYBE_BLANKS if mark in counts]
    if set(map(kind_of, counts)) == {"O", *COLOURS}:  # A hole in the rack.
        present.append("O")
    likely = [mark for mark in (*present, "") if leaves_turns(mark)]
    if {"⚪", "⚫"} <= set(likely):
        raise NotationError("either ⚪ or ⚫ may be the empty cell; write a dot for it")
    return likely[0] if likely else max(present, key=counts.__getitem__, default="")


def in_order(
    tokens: list[str], marks: list[str], first: str | None, usual: Tokens, by_counts: bool
) -> Tokens:
    """The pair, first player first. `usual` is the game's own."""
    if not tokens:
        return usual if first is None or first.upper() == usual[0] else named_first(first)
    if len(tokens) == 2:
        pair = tokens[0], tokens[1]
    else:
        pair = usual if tokens[0] == usual[0] else with_rival(tokens[0])
    if first is not None:
        return named_first(first, pair)
    lead = marks.count(pair[0]) - (marks.count(pair[1]) if len(tokens) == 2 else 0)
    for one, two in (pair, pair[::-1]):
        if (kind_of(one), kind_of(two)) in _USUAL_ORDERS and not (by_counts and lead):
            return one, two
    if not lead:
        level = f"{pair[0]} and {pair[1]} have as many tokens each, so the board needs "
        raise NotationError(level, Setting("first"))
    return pair if lead > 0 else pair[::-1]
