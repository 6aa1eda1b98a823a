"""What people put in a cell, and which of it is empty, a wall or a player.

A *mark* is a cell's text in one spelling: X, red, -1, or "".
"""

import re
from collections import Counter
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

from c3.solver.errors import NotationError, Setting, quoted
from c3.solver.formats.request import Tokens
from c3.solver.games.catalogue import MIN_SIDE

MAX_MARK_LENGTH = 24

BLANKS = {"", *"._-·•∙□▢◻◽▫⬜🔲🔳\u2796", "none", "null", "nil", "nan", "<na>", "empty", "blank"}
EMPTIES = {*BLANKS, *"0EB*+~⬛◼▪⚪⚫○◯🟦🔵"}  # These are a player on some boards.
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
_USUAL_PAIRS = {*_USUAL_ORDERS, ("R", "Y"), ("A", "B"), ("black", "white")}


class Legend(NamedTuple):
    """What the marks of a board stand for. Any other mark is an empty cell."""

    tokens: list[str]
    walls: set[str]
    empty: str | None  # A mark that is empty on this board, and no plain blank.
    takes_turns: bool  # Neither player has two tokens more than the other.

    @property
    def is_customary(self) -> bool:
        if self.walls == {"W"} and self.empty == "B":  # They may be black and white.
            return False
        pairs = _USUAL_ORDERS if self.walls else _USUAL_PAIRS
        return _are_of_a_pair(self.tokens, pairs) and (self.empty or "") in EMPTIES

    @property
    def is_odd(self) -> bool:
        """Whether it goes against custom, as when X is the empty cell beside O."""
        if self.is_customary or set(self.tokens) == {"X", "O"}:
            return False
        if self.walls == {"W"} and len(self.tokens) < 2:  # W may be the other player.
            return True
        rivals = [_are_of_a_pair([self.empty or "", one], _USUAL_PAIRS) for one in self.tokens]
        return any(rivals) or not self.tokens


@lru_cache(maxsize=1024)
def as_mark(text: str) -> str:
    text = text.replace("\ufe0f", "").strip()
    if len(text) <= 1:
        return text.upper()
    number = re.fullmatch(r"([+-]?[0-9]{1,9})(\.0*)?([eE]\+00)?", text)
    return str(int(number[1])) if number else text.lower()


def side_by_side(rows: list[str]) -> list[list[str]]:
    """The marks of rows with no gaps: a character each, unless they are 0, 1 and -1."""
    is_signed = re.fullmatch(r"(?:-?1|0)*+", text := "".join(rows)) and "0" in text
    return [list(map(as_mark, re.findall("-?." if is_signed else ".", row))) for row in rows]


def is_number(mark: str) -> bool:
    return mark.isascii() and mark.removeprefix("-").isdigit() and len(mark) <= 10


def is_cell(mark: str) -> bool:
    """As against a row."""
    return len(mark) < MIN_SIDE or mark in WORDS


def kind_of(mark: str) -> str:
    """One name for all the ways to write a cross, a nought or a colour."""
    return _KINDS.get(mark, mark)


def can_be_token(mark: str) -> bool:
    if len(mark) != 1:
        is_short = len(mark) <= MAX_MARK_LENGTH and mark.lstrip("-") != "inf"
        return is_short and re.fullmatch(r"-?[^\W_]\w*( \w+)?|:\w+:", mark) is not None
    if mark.isalnum() or mark in "#@*+$%&\u00d7":
        return True
    from unicodedata import category  # Imported late: c3's own notation needs none.

    return category(mark) == "So"


def is_like_token(name: str) -> bool:
    """As against a person's name, the number of a turn, or the 0 or 1 of whoever began."""
    mark = as_mark(name)
    return mark in ("2", "-1", *WORDS - BLANKS) or (len(mark) == 1 and not is_number(mark))


def unnumbered(marks: list[str]) -> list[str]:
    """On a square, an empty cell may show its own number: from 0, from 1, or as on a keypad."""
    if marks.count("0") > 1 or isqrt(len(marks)) ** 2 != len(marks) or BLANKS.intersection(marks):
        return marks
    numbers = {at: int(mark) for at, mark in enumerate(marks) if is_number(mark)}
    if len(numbers) < 2 or max(Counter(marks).values()) > (len(marks) - len(numbers)) // 2 + 1:
        return marks  # One number is like any other mark, and so common a mark is no player's.
    keypad = [7, 8, 9, 4, 5, 6, 1, 2, 3] if len(marks) == 9 else range(len(marks))
    for order in (range(len(marks)), range(1, len(marks) + 1), keypad):
        if all(order[at] == number for at, number in numbers.items()):
            return ["" if at in numbers else mark for at, mark in enumerate(marks)]
    return marks


def shows_empties(marks: list[str]) -> bool:
    """Whether empty cells have a mark of their own, so that blank space is only space."""
    inked = [mark for mark in marks if mark]
    if BLANKS.intersection(inked) or (len(inked) >= MIN_SIDE**2 and unnumbered(inked) != inked):
        return True
    are_tokens = any(one.takes_turns and not one.empty for one in _all_legends(inked))
    return not (are_tokens or set(inked) <= set("XO#W"))


def legends(marks: list[str]) -> list[Legend]:
    """What the marks may stand for. There is none if they are too many for two players.

    With no plain blank, any mark may be the empty one. Custom decides where it can, as for X, O and
    E, but not if W may be a wall or empty. Otherwise, the players must have taken turns.
    """
    found = _all_legends(marks)
    has_doubtful_w = any(one.empty == "W" and one.takes_turns for one in found)
    usual = [] if has_doubtful_w else [one for one in found if one.is_customary]
    if any(len(one.tokens) == 2 or one.empty == "0" or one.takes_turns for one in usual):
        found = usual
    return [one for one in found if one.takes_turns] or found[:1]


def _all_legends(marks: list[str]) -> list[Legend]:
    counts, found = Counter(marks), []
    inked = [mark for mark in counts if mark not in BLANKS]
    walls = WALLS.intersection(inked)
    may_be_white = walls == {"W"} and not set(inked) <= set("XO#W")
    for not_tokens in (walls, set()) if may_be_white else (walls,):
        rest = [mark for mark in inked if mark not in not_tokens][:4]
        for empty in [None, *rest] if len(inked) == len(counts) else [None]:
            tokens = [mark for mark in rest if mark != empty]
            if len(tokens) <= 2 and all(map(can_be_token, tokens)) and empty != "/":
                one, two, *_ = [*map(counts.__getitem__, tokens), 0, 0]
                found.append(Legend(tokens, not_tokens, empty, abs(one - two) <= 1))
    return found


def _are_of_a_pair(marks: list[str], pairs: set[Tokens]) -> bool:
    kinds = set(map(kind_of, marks))
    return len(kinds) == len(marks) and any(kinds <= set(pair) for pair in pairs)


def too_many(marks: list[str]) -> NotationError:
    """Why some marks have no legend."""
    tokens = [mark for mark in dict.fromkeys(marks) if mark not in BLANKS | WALLS]
    if bad := [mark for mark in tokens if mark not in EMPTIES and not can_be_token(mark)]:
        return NotationError(f"{quoted(bad[0])} cannot be in a grid")
    listed = ", ".join(map(quoted, tokens[:6]))
    return NotationError(f"a board has two kinds of token, but this has {listed}")


def usual_order(pair: Tokens) -> Tokens | None:
    """X begins against O, O against #, and 1 against 2 or -1."""
    orders = (pair, (pair[1], pair[0]))
    return next((one for one in orders if tuple(map(kind_of, one)) in _USUAL_ORDERS), None)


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


def unseen_tokens(first: str | None, usual: Tokens) -> Tokens:
    """Moves and empty boards show no token, so `first` only names the sides."""
    if first is None:
        return usual
    mark = as_mark(first)
    if mark in BLANKS | WALLS or not can_be_token(mark):
        raise NotationError(Setting("first"), f" must be a token, not {quoted(first)}")
    return with_rival(mark, usual)
