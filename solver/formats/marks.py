"""What people put in a cell, and which of it is empty, a wall or a player.

A *mark* is a cell's text in one spelling: X, red, -1, or "".
"""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from c3.solver.errors import NotationError, Setting, quoted
from c3.solver.formats.request import Tokens
from c3.solver.games.catalogue import MIN_SIDE

MAX_MARK_LENGTH = 24

BLANKS = {"", *"._-·•∙□▢◻◽▫⬜🔲🔳\u2796", "none", "null", "nil", "nan", "<na>", "empty", "blank"}
# Empty on some boards and a player on others; the likeliest first.
MAYBE_BLANKS = [*"0EB*+~⬛◼▪⚪⚫○◯🟦🔵"]
EMPTIES = {*BLANKS, *MAYBE_BLANKS}
WALLS = {"W", "wall", "🧱"}
CELL_NUMBERS = {"0", "1", "2", "-1"}

_SPELLINGS = {
    "X": {*"X❌❎✖✕✗✘\u00d7\u0425", "cross", "crosses"},
    "O": {*"O0⭕🅾○◯\u041e", "nought", "noughts"},
    "R": {*"R🔴🟥", "red"},
    "Y": {*"Y🟡🟨", "yellow"},
    "B": {*"🔵🟦", "blue"},
    "black": {"⚫", "●", "black"},
    "white": {"⚪", "white"},
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
COLOURS = {"R", "Y"}
WORDS = {word for word in (*BLANKS, *WALLS, *_KINDS) if len(word) > 1}

_PAIRS = ["XO", "12", "RY", "🔴🟡", "🟥🟨", "❌⭕", "⚫⚪", "●○", "AB", ("red", "yellow")]
_RIVALS = {"#": "O", "-1": "1"} | {a: b for one, two in _PAIRS for a, b in ((one, two), (two, one))}
_USUAL_ORDERS = {("X", "O"), ("O", "#"), ("1", "2"), ("1", "-1")}


@lru_cache(maxsize=1024)
def as_mark(text: str) -> str:
    text = text.replace("\ufe0f", "").strip()
    if len(text) <= 1:
        return text.upper()
    number = re.fullmatch(r"([+-]?[0-9]{1,9})(\.0*(e\+00)?)?", text)
    return str(int(number[1])) if number else text.lower()


def side_by_side(rows: list[str]) -> list[list[str]]:
    """The marks of rows with no gaps: a character each, unless they are 0, 1 and -1."""
    is_signed = re.fullmatch(r"(?:-?1|0)*+", text := "".join(rows)) and "0" in text
    return [list(map(as_mark, re.findall("-?." if is_signed else ".", row))) for row in rows]


def is_number(mark: str) -> bool:
    return mark.isascii() and mark.removeprefix("-").isdigit() and len(mark) <= 10


def kind_of(mark: str) -> str:
    """One name for all the ways to write a cross, a nought or a colour."""
    return _KINDS.get(mark, mark)


def can_be_token(mark: str) -> bool:
    if len(mark) != 1:
        is_short = len(mark) <= MAX_MARK_LENGTH and mark.lstrip("-") != "inf"
        return is_short and re.fullmatch(r"-?[^\W_]\w*( \w+)?|:\w+:", mark) is not None
    if mark.isalnum() or mark in "#@*+$%&\u00d7":
        return True
    from unicodedata import category  # Not for a query in c3's own notation.

    return category(mark) == "So"


def is_like_token(name: str) -> bool:
    """As against a person's name, the number of a turn, or the 0 or 1 of whoever began."""
    mark = as_mark(name)
    if is_number(mark):
        return mark in ("2", "-1")
    return can_be_token(mark) and (len(mark) == 1 or mark in WORDS - BLANKS)


def is_numbered(marks: list[str]) -> bool:
    """Whether each empty cell shows its own number: from 0, from 1, or as on a keypad."""
    if marks.count("0") > 1 or not BLANKS.isdisjoint(marks):
        return False
    if not (numbers := {at: int(mark) for at, mark in enumerate(marks) if is_number(mark)}):
        return False
    orders = [range(len(marks)), range(1, len(marks) + 1)]
    keypad = [[7, 8, 9, 4, 5, 6, 1, 2, 3]] * (len(marks) == 9)
    return any(all(order[at] == n for at, n in numbers.items()) for order in (*orders, *keypad))


def unnumbered(marks: list[str]) -> list[str]:
    return ["" if is_number(mark) else mark for mark in marks] if is_numbered(marks) else marks


def walls_among(marks: Collection[str]) -> set[str]:
    is_white = "B" in marks and "X" not in marks and "O" not in marks
    return set() if is_white else WALLS.intersection(marks)


def shows_empties(marks: list[str]) -> bool:
    """Whether empty cells have a mark of their own, so that blank space is only space."""
    inked = [mark for mark in marks if mark]
    has_numbers = len(inked) >= MIN_SIDE**2 and is_numbered(inked)
    return bool(BLANKS.intersection(inked) or has_numbers or _empty_marks(inked))


def tokens_among(marks: list[str]) -> list[str]:
    """The players' marks: two at most."""
    present = dict.fromkeys(marks)
    walls = walls_among(present)
    tokens = [mark for mark in present if mark not in BLANKS and mark not in walls]
    for mark in tokens:
        if mark not in MAYBE_BLANKS and not can_be_token(mark):
            raise NotationError(f"{quoted(mark)} cannot be in a grid")
    if BLANKS.isdisjoint(present) and (empties := _empty_marks(marks)):
        if {"⚪", "⚫"} <= set(empties):
            raise NotationError("either ⚪ or ⚫ may be the empty cell; write a dot for it")
        tokens.remove(empties[0])
    if len(tokens) > 2:
        listed = ", ".join(map(quoted, tokens[:6]))
        raise NotationError(f"a board has two kinds of token, but this has {listed}")
    return tokens


def _empty_marks(marks: list[str]) -> list[str]:
    """On a board with no plain blank, what may stand for one, the likeliest first."""
    if "0" in marks and (CELL_NUMBERS.issuperset(marks) or all(map(is_number, marks))):
        return ["0"]
    walls = walls_among(marks)
    counts = Counter(mark for mark in marks if mark not in walls)

    def leaves_turns(empty: str) -> bool:
        rest = [count for mark, count in counts.items() if mark != empty]
        return len(rest) <= 2 and abs(sum(rest[:1]) - sum(rest[1:])) <= 1

    if leaves_turns(""):  # A full board.
        return []
    present = [mark for mark in MAYBE_BLANKS if mark in counts]
    if set(map(kind_of, counts)) == {"O", *COLOURS} and "O" in counts:  # A hole in the rack.
        present.append("O")
    commonest = sorted(present, key=counts.__getitem__)[-1:]
    return [mark for mark in present if leaves_turns(mark)] or commonest


def usual_order(pair: Tokens) -> Tokens | None:
    """X begins against O, O against #, and 1 against 2 or -1."""
    one, two = kind_of(pair[0]), kind_of(pair[1])
    if (one, two) in _USUAL_ORDERS:
        return pair
    return (pair[1], pair[0]) if (two, one) in _USUAL_ORDERS else None


def with_rival(token: str, usual: Tokens) -> Tokens:
    """A pair for a board that shows one player at most. `usual` is the game's own."""
    if token == usual[0]:
        return usual
    return token, _RIVALS.get(token) or ("X" if kind_of(token) == "O" else "O")


def starting_with(name: str, pair: Tokens) -> Tokens | None:
    """The pair with the named player first, if the name is one of theirs."""
    mark = as_mark(name)
    initial = mark[0].upper() if mark in WORDS else mark  # Black plays B.
    for spelled, wanted in ((str, mark), (kind_of, kind_of(mark)), (str, initial)):
        for order in (pair, (pair[1], pair[0])):
            if spelled(order[0]) == wanted:
                return order
    if mark == "X" and set(pair) == {"O", "#"}:  # In Connect, X is another name for #.
        return "#", "O"
    return None


def named_first(first: str, pair: Tokens) -> Tokens:
    if order := starting_with(first, pair):
        return order
    has = f" is {quoted(first)}, but the tokens are {pair[0]} and {pair[1]}"
    raise NotationError(Setting("first"), has)


def unseen_tokens(first: str | None, usual: Tokens) -> Tokens:
    """Moves and empty boards show no token, so `first` only names the sides."""
    if first is None:
        return usual
    mark = as_mark(first)
    if mark in BLANKS | WALLS or not can_be_token(mark):
        raise NotationError(Setting("first"), f" must be a token, not {quoted(first)}")
    return with_rival(mark, usual)
