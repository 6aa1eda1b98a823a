"""What the input says of itself, in the captions around a board or the keys of an object.

Nothing is dropped unread. Each caption and key is understood, or says nothing of the game, or is
refused by name.
"""

import re
from collections.abc import Mapping, Sized
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

from c3.solver.errors import NotationError, quoted
from c3.solver.formats.marks import WORDS, as_mark, is_number
from c3.solver.formats.request import Facts
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, RULE_SETS, TICTACTOE

MAX_CAPTION_LENGTH = 300
MAX_KEYS = 200

_NUMBER_WORDS = {"three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}
_SWITCHES = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_N = r"([0-9]{1,2}|three|four|five|six|seven)"
_WHO = r"(?:player[ _]?)?[(\[\"']?([^\s:=,.!()\[\]\"']{1,24})[)\]\"']?"
_START = r"(?<![^\s(\[,:])"
_IS = r" ?(?:[:=]|is\b|->) ?"

_TURN = "(?:turn|move|go)"
_PLAY = "(?:move|play|go)"

# Each phrase, after the fact that it gives. "" is for those that say nothing of the game. A phrase
# is taken out of the caption once it is found, so the more particular ones come first.
_PHRASES = [
    (name, re.compile(pattern, re.IGNORECASE))
    for name, pattern in (
        ("", r"\(it also reads with.*|with best play:.*|best move:.*"),
        ("walls", r"^score: \S+ [0-9]+, \S+ [0-9]+$|^\W*+walls\b"),
        ("connect", rf"\bconnect[ _-]?{_N}\b"),
        ("tictactoe", r"\btic[ _-]?tac[ _-]?toe([3-7]\b)?|\bn[ao]ughts (?:and|&) crosses"),
        ("line", rf"\b{_N}[ _-]in[ _-]a[ _-](?:row|line)|\blines of {_N}\b|\b{_N} to win\b"),
        ("line", rf"\b(?:k|win(?:ning)?[ _]length|in ?a ?row|connect){_IS}{_N}\b"),
        ("sides", r"\b([0-9]{1,2}) ?(?:rows )?(?:[x\u00d7]|by) ?([0-9]{1,2})\b"),
        ("first", rf"\b(?:(?:first|starting) (?:player|mover?)|first|starter){_IS}{_WHO}"),
        ("first", rf"{_START}{_WHO} (?:goes|went|move[sd]|plays|played|is|was|to {_PLAY}) first"),
        ("first", rf"{_START}{_WHO} (?:starts|started|begins|began|to start|to begin)\b"),
        ("last_mover", rf"\b(?:last|previous) (?:mover?|player|turn)(?:{_IS}| by ){_WHO}"),
        ("last_mover", rf"{_START}{_WHO} (?:has )?(?:just (?:moved|played)|(?:moved|played) last)"),
        (
            "last_mover",
            rf"\bafter {_WHO}['\"]s {_TURN}|\b(?:plays|played|placed) {_WHO} (?:at|in)\b",
        ),
        ("mover", rf"{_START}{_WHO} has the {_TURN}|\bshould {_WHO} {_PLAY}|\bmove for {_WHO}"),
        ("mover", rf"\b(?:to {_PLAY}|turn|next(?: player| move| up)?|now playing){_IS}{_WHO}"),
        ("mover", rf"\b(?:current|active|next)[ _]?player(?:{_IS}| ){_WHO}"),
        ("mover", rf"\b(?:turn of|turn for|waiting for|your {_TURN},?) {_WHO}"),
        ("mover", rf"{_START}{_WHO}(?:['\"]s|,? (?:it['\"]?s |it is )?your) {_TURN}\b"),
        ("mover", rf"{_START}{_WHO} (?:(?:is )?to {_PLAY}|turn|is up|\w+s (?:next|now))\b"),
        ("mover", rf"^\W*+{_WHO} (?:moves|plays|next)\W*$|^\W*+player{_IS}{_WHO}\W*$"),
        ("mover", rf"^\W*+{_WHO}[,:] (?:please )?(?:enter|choose|pick|select|make|place)\b"),
        ("", rf"{_START}{_WHO} (?:wins|won|has won|loses|lost|cannot win|played|placed|chose)\b"),
        ("", rf"\b(?:winner|you are|you play|you['\"]re|playing as)(?:{_IS}| ){_WHO}"),
        ("", rf"\b(?:player ?[12]|you|computer|human|ai|cpu|bot){_IS}{_WHO}"),
        ("", r"\b[XO] ?[:=].*\b[XO] ?[:=].*"),  # Who plays which.
        ("", r"^\W*+(?:score|lines)\b.*|\b(?!player)\w{1,20} ?\(\S\)|(?<!\S)\S++ vs\.? \S+"),
    )
]
# Other games and other ways to lay out a board, which c3 would answer wrongly.
_OTHER_RULES = re.compile(
    r"mis[eè]re|pop ?(?:out|ten)|gomoku|gravity|\bwild\b|ultimate|revers|invert|upside|flip"
    r"|transpos|rotat|mirror|bottom|by col|column.major|\bwrap|torus|toroid|cylind|notakto|quantum"
    r"|\b3d\b|loses if|in a row|chess|othello|checkers",
    re.IGNORECASE,
)
_LONE_PLAYER = re.compile(r"(?<![^\s(\[:=])(?:[XO#]|(?i:red|yellow)|🔴|🟡|❌|⭕)(?![^\s)\].,!?:])")
_PROMPT = re.compile(r">>>|> *$|(In |Out)\[[0-9]+]:|\[[0-9]+ rows x ")
_OWN_LINE = re.compile(
    r"\s*+[0-9]{1,2}(,[0-9])?: .*(win|won|draw|proven)|Line [0-9]+: |.*\b[Bb]est\b"
)
_CELL = "[-._XO#RY012🔴🟡⚪]"
_RUN_OF_CELLS = re.compile(rf"(?<!\S)(?:{_CELL}[, ]{{0,3}}+){{2,11}}{_CELL}(?!\S)", re.IGNORECASE)


# Captions


def is_caption(line: str) -> bool:
    """Whether a line is words, as against a row of letters."""
    if _PROMPT.match(line):
        return True
    if line.count("|") > 1 or re.search(
        r"[\[(] *[\[(]|dtype=|^\s*+[\[({]", line[:MAX_CAPTION_LENGTH]
    ):
        return False
    text = re.sub(r":\w{1,30}:|col(umn)? ?[0-9]", "", line[:MAX_CAPTION_LENGTH].lower())
    words = set(re.findall("[a-z]{4,}", text)) - WORDS
    is_short_phrase = re.search(
        r"\btic.?tac|\b(won|tie|in a row|to go|s go|you|is up|to win)\b", text
    )
    return bool(is_short_phrase) or any(len(set(word) - set("xow")) > 2 for word in words)


def in_caption(caption: str) -> Facts:
    if len(caption) > MAX_CAPTION_LENGTH:
        raise NotationError(f"a caption has at most {MAX_CAPTION_LENGTH} characters")
    if _OWN_LINE.match(caption) and " to move." not in caption:
        return Facts()
    facts, rest = _phrases_in(" ".join(caption.split()))
    row = _RUN_OF_CELLS.search(re.sub(r": [0-9, ]++$", "", rest))  # But for a list of moves.
    if row and row[0].strip("-_ "):
        raise NotationError(f"{quoted(caption)} may be a row of the board; take the words away")
    if _OTHER_RULES.search(rest):
        raise NotationError(
            f"the caption {quoted(caption.strip())} is not understood; take it away"
        )
    names_player = _LONE_PLAYER.search(rest.lstrip("# "))  # A # may start a heading.
    return facts._replace(unclear=caption) if names_player else facts


def names_a_player(caption: str) -> bool:
    facts = _phrases_in(caption[:MAX_CAPTION_LENGTH].strip())[0]
    return bool(facts.mover or facts.last_mover or facts.first)


def _phrases_in(text: str) -> tuple[Facts, str]:
    """The facts in some words, and the words that are left."""
    facts = Facts()
    for name, phrase in _PHRASES:
        for match in phrase.finditer(text):
            facts = facts.merged(_fact(name, [group for group in match.groups() if group]))
        text = phrase.sub(" ", text)
    return facts, text


def _fact(name: str, groups: list[str]) -> Facts:
    if name in ("first", "mover", "last_mover"):
        mark = as_mark(groups[0])
        is_player = len(mark) == 1 or mark in WORDS or mark == "-1"  # And not "your", or a name.
        is_place = mark.isdigit() and (name != "mover" or mark not in "12")  # As in "Last move: 4".
        return Facts()._replace(**{name: groups[0]}) if is_player and not is_place else Facts()  # type: ignore[arg-type]
    if not name:
        return Facts()
    numbers = [_NUMBER_WORDS.get(group.lower()) or int(group) for group in groups]
    if name == "sides":
        return Facts(sides=(numbers[0], numbers[1]))
    line = numbers[0] if numbers else None
    if name == TICTACTOE.name:
        return Facts(title=name, connect=line)
    return Facts(game=None if name == "line" else name, connect=line)


def in_style(lines: list[str]) -> str | None:
    """c3 draws each game in its own way, which tells them apart even when the board is empty."""
    drawing = "\n".join(line.strip() for line in lines)
    if len(lines) > 3 and lines[-3].count("|") == 2:
        return CONNECT.name if re.search(r"\|\n-{5,}+\n[01] *[12] *[23][0-9 ]*$", drawing) else None
    is_empty = re.fullmatch(r"(0 1 2|1 2 3)(\n[0-3] \. \. \.){3}", drawing)
    return TICTACTOE.name if is_empty else None


# Keys. They are compared in small letters, without spaces or punctuation.


def _keys(words: str) -> list[str]:
    return words.split()


_BOARD_KEYS = _keys(
    "position board observation cells grid squares gameboard boardstate obs state moves"
)
_NESTED_KEYS = _keys("configuration config settings options rules game state gamestate meta info")
_GAME_KEYS = _keys("game variant rules ruleset gametype gamename")
_TITLE_KEYS = _keys("title name mode type env environment")  # They may name a game, or not.
_FIELDS = {
    key: field
    for field, keys in {
        "rows": "rows height nrows numrows rowcount",
        "cols": "cols columns width ncols numcols numcolumns colcount columncount",
        "sides": "size boardsize shape dimensions",
        "connect": "connect connectn inarow xinrow k winlength winninglength linelength towin",
        "one_based": "onebased oneindexed",
        "by_columns": "bycolumns columnmajor",
        "first": "first firstplayer starter startingplayer startplayer starts",
        "mover": "tomove turn next nextplayer nextturn currentplayer currentturn current player "
        "activeplayer toplay sidetomove playertomove playerturn whoseturn mover mark",
        "last_mover": "lastplayer lastmover previousplayer",
        "x_moves": "xisnext isxnext xturn isxturn",
        "gravity": "gravity",
        "moves": "moves history movehistory",
    }.items()
    for key in _keys(keys)
}
# A key with one of these words holds an answer, or someone's bookkeeping.
_SAYS_NOTHING = re.compile(
    r"(^|_)(ids?|index|idx|i|no|num|number|line|seed|steps?|ply|plies|count|depth|level|round|episode"
    r"|scores?|values?|eval|evaluation|rewards?|result|outcome|winner|won|draw|over|done|finished|status"
    r"|terminal|terminated|truncated|exact|best|pv|bounds?|expected|answer|solution|label|class|target"
    r"|move|moves|actions?|legal|valid|mask|policy|source|tokens|names?|players|notes?|comments?|tags?"
    r"|description|author|date|time|timeout|timestamp|ms|version|difficulty|weight|nodes|brief|lang"
    r"|error|warnings|path|visited|pruned|alpha|beta|returned|utm|ref)(_|$)"
)
_SPEAKS_OF_RULES = re.compile(
    r"mis[eè]re|popout|wrap|torus|flip|invert|revers|transpos|upside|bottomup|orientation|inarow"
    r"|towin|wincount|winlen|linelen"
)


def plain_key(key: object) -> str:
    return re.sub(r"[\W_]", "", str(key)[:100].lower())


def in_object(given: Mapping[Any, object], is_table_row: bool = False) -> tuple[object, Facts]:
    """The board that an object holds, and what its other keys say."""
    if len(given) > MAX_KEYS:
        raise NotationError(f"an object has at most {MAX_KEYS} keys")
    keys = {plain_key(key): key for key, value in given.items() if value is not None}
    name = next((name for name in _BOARD_KEYS if name in keys), None)
    if name is None:
        raise NotationError("an object needs the key position or board")
    others = {key: value for key, value in given.items() if key != keys[name]}
    return given[keys[name]], _in_keys(others, is_table_row)


def _in_keys(given: Mapping[Any, object], is_table_row: bool, is_nested: bool = False) -> Facts:
    facts = Facts()
    for key, value in given.items():
        may_nest = plain_key(key) in _NESTED_KEYS and not is_nested
        if may_nest and isinstance(value, Mapping) and len(value) <= MAX_KEYS:
            found: Facts | None = _in_keys(value, is_table_row, is_nested=True)
        else:
            found = _in_key(str(key)[:100], value, is_table_row)
        if found is None:
            what = "column" if is_table_row else "key"
            shown = f", with the value {quoted(text)}" if (text := _text_of(value)) else ""
            raise NotationError(f"the {what} {quoted(key)} is not understood{shown}; take it away")
        facts = facts.merged(found)
    return facts


def _text_of(value: object) -> str | None:
    """None for a list, or whatever else is not a single value."""
    if isinstance(value, Sized) and not isinstance(value, str) and getattr(value, "ndim", 1) != 0:
        return None
    is_huge = isinstance(value, int) and abs(value) >= 10**18
    return "" if value is None or is_huge else str(value).strip()[:MAX_CAPTION_LENGTH]


def _in_key(key: str, value: Any, is_table_row: bool) -> Facts | None:
    """None if the key may speak of the game, and is not understood."""
    name, text = plain_key(key), _text_of(value)
    mark = as_mark(text or "")
    if text is not None and mark in ("", "none", "null", "nan"):
        return Facts()
    if name in _GAME_KEYS or name in _TITLE_KEYS:
        return _in_game_name(text or "", must_name_one=name in _GAME_KEYS)
    if name == "mark" and is_number(mark):  # Kaggle's observer, who may not be the mover.
        return Facts()
    if name == "turn" and mark == "2":  # The second turn, or the second player's.
        return Facts(unclear=key)
    if name in _FIELDS:
        found = _in_list(_FIELDS[name], value) if text is None else _in_value(_FIELDS[name], text)
        return None if found is None or None in found.values() else Facts()._replace(**found)
    if _SPEAKS_OF_RULES.search(name):
        return Facts() if mark in ("0", "false") else None

    # A table's other columns are its owner's data.
    if is_table_row or _SAYS_NOTHING.search(re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", key).lower()):
        return Facts(unclear=key) if mark in ("X", "O") and "move" in name else Facts()
    if is_number(mark):
        return None if -1 <= int(mark) <= MAX_SIDE else Facts()
    if text is None or len(mark) == 1 or mark in (*WORDS, "true", "false"):
        return None
    return None if _phrases_in(text)[0] != Facts() or _OTHER_RULES.search(text) else Facts()


def _in_game_name(text: str, must_name_one: bool) -> Facts | None:
    word = plain_key(text)
    if word in RULE_SETS or word == "connectx":
        return Facts(game=CONNECT.name if word == "connectx" else word)
    facts, rest = _phrases_in(text.replace("_", " "))
    if _OTHER_RULES.search(rest):
        return None
    if facts.game or facts.title or facts.connect:
        return facts._replace(game=facts.game or facts.title, title=None)
    is_id = len(text) == 1 or not text.isalpha()  # Many files number their games.
    is_usual = word in ("standard", "classic", "normal", "default")
    return Facts() if is_id or is_usual or not must_name_one else None


def _in_value(field: str, text: str) -> dict[str, Any]:
    """The fields of `Facts` that a known key gives. One is None if its value makes no sense."""
    mark = as_mark(text)
    number = int(mark) if is_number(mark) else _NUMBER_WORDS.get(mark)
    switch = _SWITCHES.get(mark)
    match field:
        case "rows" | "cols" | "connect":
            return {field: number}
        case "one_based" | "by_columns":
            return {field: switch}
        case "x_moves":
            return {"mover": None if switch is None else "X" if switch else "O"}
        case "gravity":
            return {"title": None if switch is None else (CONNECT if switch else TICTACTOE).name}
        case "sides" if number is None:
            return {field: _phrases_in(text)[0].sides}
        case "sides" if number is not None and number < 9:  # From 9 on, it may count the cells.
            return {field: (number, number)}
        case "first" | "mover" | "last_mover" if number is None or number <= 2:
            return {field: re.sub(r"(?i)^player[ _]?(?=\S)", "", text)}
    return {}


def _in_list(field: str, items: Any) -> dict[str, Any] | None:
    if field == "moves":  # In c3's own answers, these are objects: the value of each move.
        is_history = any(not isinstance(move, Mapping) for move in islice(items, 1))
        return {"ply": len(items)} if is_history else {}
    sides = [_text_of(side) or "" for side in islice(items, 3)]
    return _in_value(field, "x".join(sides)) if field == "sides" and len(sides) == 2 else None


def in_address(query: str) -> tuple[object, Facts]:
    """The board in the part of an address after its ? or #."""
    fields = dict(parse_qsl(query, keep_blank_values=True))
    if "pos" in fields:
        columns = fields.pop("pos").partition("#")[0]
        if not re.fullmatch("[0-9]*", columns):
            raise NotationError("after pos=, an address holds columns from 1, such as pos=4453")
        usual = {"game": CONNECT.name, "connect": "4", "one_based": "1"}
        return columns, _in_keys(usual | fields, is_table_row=False)
    moves, at = fields.pop("moves", None), fields.pop("at", "")
    if "second" in fields:  # A link to the explorer, where these say how to show the game.
        for key in _keys("first second values paused panel depth best_first unproven"):
            fields.pop(key, None)
    if moves and at.isdecimal() and len(at) < 4:
        moves = " ".join(moves.split()[: int(at)])
    board, facts = in_object(fields)
    return board, facts._replace(later_moves=moves or None)
