"""What a program's words ask for. Boards say most of what is judged; this is the rest."""

import re

from c3.solver.classroom.grading.connect3.drawings import words_in

_PAUSE = re.compile(
    r"(?<!and )(?<!then )(?<!or )\b(press|hit|push|tap)\W+(the\W+)?(enter|return|any|a key)"
    r"(?!.*(for (\d|default)|after))|\b(enter|return)\W* to (continue|start|begin|play|go|see)",
    re.IGNORECASE,
)
_NAME = re.compile(r"\b(nick)?name\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\by(es)?\W*(/|or)\W*no?\b", re.IGNORECASE)
_BOTH_TOKENS = re.compile(r"\b[Oo0]\b.{0,30}#|#.{0,30}\b[Oo0]\b")
_SIDE = re.compile(r"\b(rows?|height|high|tall)\b|\b(col(?:umn)?s?|width|wide)\b", re.IGNORECASE)
_SIZE = re.compile(r"\b(rows|col(umn)?s|height|width|size)\b", re.IGNORECASE)
_RANGE = re.compile(r"\b([01])\s*(?:to|-|\u2013|and|\.\.+|, ?\d,? (?:or)?)\s*[2-7]\b")
_LABEL = re.compile(r"\b[012]\b|\b[ABab](?=[.):\]]| for | to |\s*[-=])")
_TOKEN = re.compile(r"\bO\b|#")
_MENU_OPTION = re.compile(r"\W*[ABQabq]\W*[.):\]-]")


def question_in(output: str) -> str:
    """The last line with words, and any bare prompt after it."""
    lines = words_in(output)
    last = max((at for at, line in enumerate(lines) if re.search(r"\w", line)), default=0)
    return " ".join(lines[last:])


def template_of(line: str) -> str:
    """The same for a line whichever player, number or result it names."""
    return re.sub(r"\b(O|None|DRAW|True|False)\b|#|\d+", "_", line)


def menu_options(output: str) -> set[str]:
    return {line for line in words_in(output) if _MENU_OPTION.match(line)}


def is_pause(question: str) -> bool:
    return bool(_PAUSE.search(question))


def asks_name(question: str) -> bool:
    return bool(_NAME.search(question))


def asks_yes_or_no(question: str) -> bool:
    return bool(_YES_OR_NO.search(question))


def asks_token(question: str) -> bool:
    return bool(_BOTH_TOKENS.search(question))


def replies_for_token(output: str, token: str) -> list[str]:
    """What may choose this token, likeliest first. The boards then show which reply did."""
    labels, tokens = (list(dict.fromkeys(kind.findall(output))) for kind in (_LABEL, _TOKEN))
    if len(labels) == len(tokens) == 2:
        return [labels[tokens.index(token)], token]
    question = question_in(output)
    if asks_token(question) and not asks_yes_or_no(question) and not re.search("[12]", question):
        return [token]
    return [token, *(("1", "y", "n") if token == "O" else ("2", "n", "y"))]


def asks_size(question: str) -> bool:
    return bool(_SIZE.search(question)) and not _RANGE.search(question)


def sides_named(question: str) -> list[str]:
    """`rows`, `columns` or both, in the question's order."""
    named = ("rows" if rows else "columns" for rows, _ in _SIDE.findall(question))
    return list(dict.fromkeys(named))


def first_column_offered(question: str) -> int | None:
    """0 or 1, from a range such as "0 to 4"."""
    return int(match[1]) if (match := _RANGE.search(question)) else None
