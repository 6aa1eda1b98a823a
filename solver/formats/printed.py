"""Text as programs print it: the styling of terminals and chats, and lists in any language."""

import json
import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from c3.solver.errors import NotationError

MAX_DEPTH = 8

_COLOURS = "red|yellow|blue|large_blue|green|orange|purple|white|black"
_DIGITS = "zero|one|two|three|four|five|six|seven|eight|nine"
_DISCS = zip(_COLOURS.split("|"), "🔴🟡🔵🔵🟢🟠🟣⚪⚫", strict=True)
_SHORTCODES = {
    **{f"{colour}_circle": disc for colour, disc in _DISCS},
    **{word: str(number) for number, word in enumerate(_DIGITS.split("|"))},
    "x": "❌",
    "o": "⭕",
    "o2": "🅾",
    "heavy_multiplication_x": "✖",
    "bricks": "🧱",
    "red_square": "🟥",
    "yellow_square": "🟨",
    "blue_square": "🟦",
    "white_large_square": "⬜",
    "black_large_square": "⬛",
    "white_square_button": "🔳",
    "black_square_button": "🔲",
}
_LOOKALIKES = str.maketrans(
    dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+")
    | dict.fromkeys("│┃║┆┊╎¦", "|")
    | dict.fromkeys("─━═┄┈╌", "=")
    | dict.fromkeys("\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u201c\u201d", '"')
    | {"\u2573": "X", "⏎": "\n"}
)
# Colour codes, Markdown's fences and bold, and what only styles an emoji.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*+m|```(\w{0,20}\n)?|`|[\ufeff\ufe0e\ufe0f\u20e3\u200b]")

_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_DECORATIONS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"<\w++\.\w++: ('[^']{0,30}'|-?[0-9]++)>", r"\1"),  # A member of an enum.
        (r",\s*+(dtype|device|shape)=(\([^()]*+\)|'[^']*+'|[\w.<]++)", ""),
        (r"(?<![\w.])[A-Za-z_][\w.]++(?=\()|\bvec!|\b\w++::", ""),  # array(, Some(, Cell::
    )
]
_PIECE = re.compile(r"""'[^'\n]*+'|"[^"\n]*+"|:\w++:|[][(){},;:]|\s++|[^][(){},;:\s]++""")


def cleaned(text: str) -> str:
    if len(text) <= 2 and text.isalnum() and text.isascii():
        return text
    text = re.sub(r"(?:\\u[0-9a-f]{4})++", lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_LOOKALIKES)
    text = re.sub(r"\r\n?|(\\r)?\\n", "\n", text)
    if "*" not in (without_bold := re.sub(r"\*\*(\w)\*\*", r"\1", text)):  # Or * is a cell.
        text = without_bold
    return re.sub(r":(\w++):", lambda match: _SHORTCODES.get(match[1], match[0]), text)


class _Value(NamedTuple):
    """A finished group, as against the text and punctuation around it."""

    value: object


_Piece = str | _Value


def nested(text: str) -> object:
    """Lists of lists of strings; a dictionary where there are keys. Several make one list."""
    for decoration, plain in _DECORATIONS:
        text = decoration.sub(plain, text)
    closers: list[str] = []
    groups: list[list[_Piece]] = [[]]
    for piece in _PIECE.findall(text.strip().rstrip(";")):
        if piece in _CLOSERS:
            if len(closers) == MAX_DEPTH:
                raise NotationError("the brackets are nested too deeply for a board")
            closers.append(_CLOSERS[piece])
            groups.append([])
        elif piece in _CLOSERS.values():
            if not closers or closers.pop() != piece:
                raise NotationError("the brackets do not match")
            group = _assembled(groups.pop())
            groups[-1].append(_Value(_lone(group) if piece == ")" else group))
        else:
            groups[-1].append(piece)
    if closers:
        raise NotationError("the brackets do not match")
    return _lone(_assembled(groups[0]))


def _lone(group: object) -> object:
    return group[0] if isinstance(group, list) and len(group) == 1 else group


def _assembled(pieces: list[_Piece]) -> object:
    if ";" in pieces:  # Ends a row in MATLAB.
        return [_assembled(row) for row in _split(pieces, ";") if _values(row)]
    fields = _split(pieces, ",")
    if ":" in pieces:
        entries = [entry for one in fields if (entry := _values([p for p in one if p != ":"]))]
        if any(len(entry) != 2 or isinstance(entry[0], list | dict) for entry in entries):
            raise NotationError("each entry of an object is a key, a colon and a value")
        return {entry[0]: entry[1] for entry in entries}
    if len(fields) == 1:
        return _values(pieces)
    if not _values(fields[-1]) and fields[-1] != ["  "]:  # Two spaces are a blank cell in Java.
        fields.pop()
    return [value for field in fields for value in _values(field) or [""]]


def _split(pieces: list[_Piece], separator: str) -> list[list[_Piece]]:
    ends = [-1, *(at for at, piece in enumerate(pieces) if piece == separator), len(pieces)]
    return [pieces[start + 1 : end] for start, end in pairwise(ends)]


def _values(pieces: list[_Piece]) -> list[object]:
    return [
        piece.value if isinstance(piece, _Value) else piece.strip("'\"")
        for piece in pieces
        if isinstance(piece, _Value) or not piece.isspace()
    ]
