"""Read what a student's program prints: its boards and its questions."""

import re
from functools import lru_cache
from itertools import groupby

# Boards. They settle most of what is judged.

_COLOUR = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|c)")
_ROW = re.compile(r"\s*\d?\s*\|([O# ._|]+)\|\s*\d?\s*")
_NUMBERS = re.compile(r"\s*[01]( *\d)+\s*")
_PART_OF_A_BOARD = re.compile(rf"{_ROW.pattern}|{_NUMBERS.pattern}|[-+=]{{3,}}")


def without_colour(output: str) -> str:
    return _COLOUR.sub("", output)


def grids_in(output: str) -> list[str]:
    """Each board that is drawn, in order, in c3's notation."""
    grids, above = [], ""
    for is_row, run in groupby(output.splitlines(), lambda line: bool(_ROW.fullmatch(line))):
        lines = list(run)
        if is_row:
            rows = [_cells(line, above) for line in lines]
            if len(rows) > 1 and len(set(map(len, rows))) == 1:
                grids.append(re.sub("[ _]", ".", "/".join(rows)))
        above = lines[-1]
    return grids


def _cells(line: str, above: str) -> str:
    """The starter draws `|O #|`. Some put a bar, or a space, between the cells."""
    inside = line[line.index("|") + 1 : line.rindex("|")]
    if "|" in inside:
        return "".join(cell.strip() or " " for cell in inside.split("|"))
    places = [at for at, mark in enumerate(above) if mark.isdigit()]
    if _NUMBERS.fullmatch(above) and " " in above.strip() and len(inside) >= 2 * len(places) - 1:
        return "".join(line[at : at + 1] for at in places)
    return inside


def size_of(grid: str) -> tuple[int, int]:
    rows = grid.split("/")
    return len(rows), len(rows[0])


def first_column_number(output: str) -> int | None:
    """0 or 1, as the columns are numbered over the last board."""
    numbered = [line.strip() for line in output.splitlines() if _NUMBERS.fullmatch(line)]
    return next((int(line[0]) for line in reversed(numbered) if len(line) > 2), None)


@lru_cache(8)  # Each screen is asked about several times.
def text_lines(output: str) -> tuple[str, ...]:
    """The lines that are no part of a board."""
    lines = (line.strip() for line in output.splitlines())
    return tuple(line for line in lines if line and not _PART_OF_A_BOARD.fullmatch(line))


# Questions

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
_BARE_TOKEN = re.compile(r"\bO\b|#")
_MENU_OPTION = re.compile(r"\W*[ABQabq]\W*[.):\]-]")
_MENU_KEY = re.compile(
    r"""(?<![\w'-])(?<!connect )(\w)['"]?(?:[.):\]]|\s+[-=:]|\s+(?:for|to)\b)""", re.IGNORECASE
)
_MODES = {  # "One player against the computer" is B, so that is looked for first.
    "B": re.compile(
        r"\b(ai|computer|cpu|bot|machine|single|solo|(one|1)[ -]?player)\b", re.IGNORECASE
    ),
    "A": re.compile(
        r"\b((two|2)[ -]?(p|players?|people)|multi\w*|friend|pvp|human|player v)", re.IGNORECASE
    ),
    "Q": re.compile(r"\b(quit|exit)\b", re.IGNORECASE),
}


def question_in(output: str) -> str:
    """The last line with words, and any bare prompt after it."""
    lines = text_lines(output)
    last = max((at for at, line in enumerate(lines) if re.search(r"\w", line)), default=0)
    return " ".join(lines[last:])


def template_of(line: str) -> str:
    """The same for a line whichever player, number or result it names."""
    return re.sub(r"\b(O|None|DRAW|True|False)\b|#|\d+", "_", line)


@lru_cache(8)
def menu_options(output: str) -> set[str]:
    """The lines that offer a choice of the main menu."""
    return {
        line
        for line in text_lines(output)
        if _MENU_OPTION.match(line) or {"A", "B"} & set(_modes_in(line).values())
    }


def menu_key(output: str, mode: str) -> str | None:
    """What to type for the starter's A, B or Q, if the menu shows it."""
    modes = {key: one for line in text_lines(output) for key, one in _modes_in(line).items()}
    for key in (mode, mode.lower()):
        if key in modes and modes[key] in (mode, None):
            return key
    return next((key for key in modes if modes[key] == mode), None)


def _modes_in(line: str) -> dict[str, str | None]:
    """Each key that a line offers, with the mode that its words describe."""
    _, *parts = _MENU_KEY.split(line.replace("A.I.", "AI"))
    return {
        key: next((mode for mode, words in _MODES.items() if words.search(label)), None)
        for key, label in zip(parts[::2], parts[1::2], strict=True)
    }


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
    labels, tokens = (list(dict.fromkeys(kind.findall(output))) for kind in (_LABEL, _BARE_TOKEN))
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
