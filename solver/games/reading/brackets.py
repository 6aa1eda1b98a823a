"""Lists as programs print them: Python, NumPy, JSON, Java, Rust and the like."""

import re

from c3.solver.errors import NotationError

MAX_DEPTH = 8

_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_DECORATIONS = [
    (r"<\w+\.\w+: ('[^']*'|-?[0-9]+)>", r"\1"),  # A member of an enum.
    (r",\s*(dtype|device|shape)=(\([^)]*\)|'[^']*'|[\w.<]+)", ""),
    (r"\b[A-Za-z_][\w.]*(?=\()|\bvec!|\b\w+::", ""),  # array(, np.int64(, Some(, Cell::
]
_PIECE = re.compile(r"""'[^'\n]*'|"[^"\n]*"|:\w+:|[][(){},;:]|\s+|[^][(){},;:\s]+""")


def nested(text: str) -> object:
    """Lists of lists of strings; a dictionary where there are keys. Several make one list."""
    for decoration, plain in _DECORATIONS:
        text = re.sub(decoration, plain, text)
    openers: list[str] = []
    groups: list[list[object]] = [[]]
    for piece in _PIECE.findall(text.strip().rstrip(";")):
        if piece in _CLOSERS:
            if len(openers) == MAX_DEPTH:
                raise NotationError("the brackets are nested too deeply for a board")
            openers.append(piece)
            groups.append([])
        elif piece in _CLOSERS.values():
            if not openers or _CLOSERS[opener := openers.pop()] != piece:
                raise NotationError("the brackets do not match")
            group = _assembled(groups.pop())
            is_call = opener == "(" and isinstance(group, list) and len(group) == 1
            groups[-1].append(_Value(group[0] if is_call else group))  # type: ignore[index]
        else:
            groups[-1].append(piece)
    if openers:
        raise NotationError("the brackets do not match")
    whole = _assembled(groups[0])
    return whole[0] if isinstance(whole, list) and len(whole) == 1 else whole


class _Value:
    """A finished group, as against the punctuation around it."""

    def __init__(self, value: object) -> None:
        self.value = value


def _assembled(pieces: list[object]) -> list[object] | dict[str, object]:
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


def _split(pieces: list[object], separator: str) -> list[list[object]]:
    parts: list[list[object]] = [[]]
    for piece in pieces:
        if piece == separator:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def _values(pieces: list[object]) -> list[object]:
    return [
        piece.value if isinstance(piece, _Value) else str(piece).strip("'\"")
        for piece in pieces
        if not (isinstance(piece, str) and piece.isspace())
    ]
