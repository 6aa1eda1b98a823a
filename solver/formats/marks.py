"""What people put in a cell. A mark is a cell's text in one spelling: X, red, -1, or ""."""

import re
import unicodedata

from c3.solver.errors import NotationError, Setting, quoted
from c3.solver.formats.request import Tokens

Grid = list[list[str]]  # Rows of marks, from the top.

MAX_MARK_LENGTH = 24

BLANKS = {"", *"._-·•∙□▢◻◽▫⬜🔲🔳\u2796", "none", "null", "nil", "nan", "<na>", "empty", "blank"}
# Empty on some boards and a player on others; the likeliest first.
MAYBE_BLANKS = [*"0EB*+~⬛◼▪⚪⚫○◯🟦🔵"]
EMPTIES = {*BLANKS, *MAYBE_BLANKS}
WALLS = {"W", "wall", "🧱"}

_SPELLINGS = {
    "X": {*"X❌❎✖✕✗✘\u00d7\u0425", "cross"},
    "O": {*"O0⭕🅾○◯\u041e", "nought"},
    "R": {*"R🔴🟥", "red"},
    "Y": {*"Y🟡🟨", "yellow"},
    "B": {*"🔵🟦", "blue"},
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
COLOURS = {"R", "Y"}
WORDS = {word for word in (*BLANKS, *WALLS, *_KINDS, "black", "white") if len(word) > 1}

_PAIRS = ["XO", "12", "RY", "🔴🟡", "🟥🟨", "❌⭕", "⚫⚪", "●○", "AB", ("red", "yellow")]
_RIVALS = {"#": "O", "-1": "1"} | {a: b for one, two in _PAIRS for a, b in ((one, two), (two, one))}

_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,9})(\.0*(e\+00)?)?")


def as_mark(text: str) -> str:
    text = text.replace("\ufe0f", "").strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return str(int(number[1]))
    return text.upper() if len(text) == 1 else text.lower()


def is_number(mark: str) -> bool:
    return _WHOLE_NUMBER.fullmatch(mark) is not None


def kind_of(mark: str) -> str:
    """One name for all the ways to write a cross, a nought or a colour."""
    return _KINDS.get(mark, mark)


def can_be_token(mark: str) -> bool:
    if len(mark) == 1:
        return mark.isalnum() or mark in "#@*+$%&\u00d7" or unicodedata.category(mark) == "So"
    is_name = re.fullmatch(r"-?[^\W_]\w*( \w+)?|:\w+:", mark) is not None
    return is_name and mark.lstrip("-") != "inf" and len(mark) <= MAX_MARK_LENGTH


def with_rival(token: str) -> Tokens:
    """A pair for a board that shows one player at most."""
    return token, _RIVALS.get(token) or ("X" if kind_of(token) == "O" else "O")


def named_first(first: str, tokens: Tokens | None = None) -> Tokens:
    """The pair in the order that the user gave. Without one, any token will do."""
    mark = as_mark(first)
    if tokens is None:
        if mark in BLANKS | WALLS or not can_be_token(mark):
            raise NotationError(Setting("first"), f" must be a token, not {quoted(first)}")
        return with_rival(mark)
    for spelled in (str, kind_of):
        for pair in (tokens, tokens[::-1]):
            if spelled(pair[0]) == spelled(mark):
                return pair
    has = f" is {quoted(first)}, but the tokens are {tokens[0]} and {tokens[1]}"
    raise NotationError(Setting("first"), has)
