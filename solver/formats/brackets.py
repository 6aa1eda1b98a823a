"""Lists as programs print them: Python, NumPy, JSON, Java, Rust and the like."""

import re
from typing import NamedTuple

from c3.solver.errors import NotationError

MAX_DEPTH = 8

_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_DECORATIONS = [
    (r"<\w+\.\w+: ('[^']*'|-?[0-9]+)>", r"\1"),  # A member of an enum.
    (r",\s*(dtype|device|shape)=(\([^)]*\)|'[^']*'|[\w.<]+)", ""),
    (r"(?<![\w.])[A-Za-z_][\w.]++(?=\()|\bvec!|\b\w+::", ""),  # array(, np.int64(, Some(, Cell::
]
_PIECE = re.compile(r"""'[^'\n]*'|"[^"\n]*"|:\w+:|[][(){},;:]|\s+|[^][(){},;:\s]+""")


class _Value(NamedTuple):
    """A finished group, as against the text and punctuation around it."""

    value: object


_Piece = str | _Value


def nested(text: str) -> object:
    """Lists of lists of strings; a dictionary where there are keys. Several make one list."""
    for decoration, plain in _DECORATIONS:
        text = re.sub(decoration, plain, text)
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
        entries = [_values([piece for piece in field if piece != ":"]) for field in fields]
        return {str(entry[0]): entry[1] for entry in entries if len(entry) == 2}
    if len(fields) == 1:
        return _values(pieces)
    if not _values(fields[-1]) and fields[-1] != ["  "]:  # Two spaces are a blank cell in Java.
        fields.pop()
    return [value for field in fields for value in _values(field) or [""]]


def _split(pieces: list[_Piece], separator: str) -> list[list[_Piece]]:
    parts: list[list[_Piece]] = [[]]
    for piece in pieces:
        if piece == separator:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def _values(pieces: list[_Piece]) -> list[object]:
    return [
        piece.value if isinstance(piece, _Value) else piece.strip("'\"")
        for piece in pieces
        if isinstance(piece, _Value) or not piece.isspace()
    ]
