"""What an object's keys, a table's columns and an address say of a board.

Each key is understood, or is known to say nothing of the game, or is refused by name. Keys are
compared in small letters, without spaces or punctuation.
"""

import re
from collections.abc import Mapping, Sized
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

from c3.solver.errors import NotationError, quoted
from c3.solver.formats import captions
from c3.solver.formats.captions import MAX_CAPTION_LENGTH, NUMBER_WORDS, OTHER_RULES
from c3.solver.formats.marks import WORDS, as_mark, is_number
from c3.solver.formats.request import Facts, facts_of
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, RULE_SETS, TICTACTOE

MAX_KEYS = 200

_SWITCHES = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_BOARD_KEYS = "position board observation cells grid squares gameboard boardstate obs state moves"
_NESTED_KEYS = "configuration config settings options rules game state gamestate meta info"
_FIELDS = {
    key: field
    for field, keys in {
        "game": "game variant rules ruleset gametype gamename",
        "title": "title name mode type env environment",  # They may name a game, or not.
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
        "ply": "moves history movehistory",
    }.items()
    for key in keys.split()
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
    rf"{OTHER_RULES.pattern}|diagonal|orientation|inarow|towin|win(count|len)"
)


def plain_key(key: object) -> str:
    return re.sub(r"[\W_]", "", str(key)[:100].lower())


def in_object(given: Mapping[Any, object], column: str | None = None) -> tuple[object, Facts]:
    """The board that an object holds, under `column` or a usual key, and what its others say."""
    if len(given) > MAX_KEYS:
        raise NotationError(f"an object has at most {MAX_KEYS} keys")
    keys = {plain_key(key): key for key, value in given.items() if value is not None}
    wanted = _BOARD_KEYS.split() if column is None else [plain_key(column)]
    if (name := next((name for name in wanted if name in keys), None)) is None:
        raise NotationError(f"an object needs the key {column or 'position or board'}")
    # With `column`, any other board in it is its owner's data.
    unused = [one for one in keys if column and one.endswith(tuple(_BOARD_KEYS.split()))]
    others = {key: given[key] for one, key in keys.items() if one not in (name, *unused)}
    return given[keys[name]], in_keys(others)


def in_keys(
    given: Mapping[Any, object], is_table_row: bool = False, is_nested: bool = False
) -> Facts:
    facts = Facts()
    for key, value in given.items():
        may_nest = plain_key(key) in _NESTED_KEYS.split() and not is_nested
        if may_nest and isinstance(value, Mapping) and len(value) <= MAX_KEYS:
            found: Facts | None = in_keys(value, is_table_row, is_nested=True)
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
    if is_number(mark) and (name == "mark" or (name.endswith("turn") and int(mark) > 1)):
        # Kaggle's mark is the observer's. Turn 2 is the second turn, or the second player's.
        return Facts(unclear=key) if name != "mark" and mark == "2" else Facts()
    if name in _FIELDS:
        fields = _in_value(_FIELDS[name], value, text)
        return None if None in fields.values() else facts_of(fields)
    if _SPEAKS_OF_RULES.search(name):
        return Facts() if mark in ("0", "false") and "diagonal" not in name else None

    # A table's other columns are its owner's data.
    if is_table_row or _SAYS_NOTHING.search(re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", key).lower()):
        return Facts(unclear=key) if mark in ("X", "O") and "move" in name else Facts()
    if is_number(mark):
        return None if -1 <= int(mark) <= MAX_SIDE else Facts()
    if text is None or len(mark) == 1 or mark in (*WORDS, "true", "false"):
        return None
    if " " in text:
        return captions.in_caption(text)
    return None if OTHER_RULES.search(text) or captions.phrases_in(text)[0] != Facts() else Facts()


def _in_value(field: str, value: Any, text: str | None) -> dict[str, Any]:
    """The fields of `Facts` that a known key gives. One is None if its value makes no sense."""
    if text is None and field == "ply":  # In c3's own answers, `moves` has each move's value.
        is_history = not any(isinstance(one, Mapping) for one in islice(value, 1))
        return {field: len(value)} if is_history else {}
    if text is None and field == "sides":
        text = "x".join(_text_of(side) or "" for side in islice(value, 3))
    if text is None:
        return {} if field == "title" else {field: None}
    mark = as_mark(text)
    number, switch = int(mark) if is_number(mark) else NUMBER_WORDS.get(mark), _SWITCHES.get(mark)
    match field:
        case "game" | "title":
            return _in_game_name(text, is_title=field == "title")
        case "rows" | "cols" | "connect":
            return {field: number}
        case "one_based" | "by_columns":
            return {field: switch}
        case "x_moves":
            return {"mover": None if switch is None else "X" if switch else "O"}
        case "gravity":
            return {"title": None if switch is None else (CONNECT if switch else TICTACTOE).name}
        case "sides" if number is None:
            return {field: captions.phrases_in(text)[0].sides}
        case "sides" if number is not None and number < 9:  # From 9 on, it may count the cells.
            return {field: (number, number)}
        case "first" | "mover" | "last_mover":
            return {field: re.sub(r"(?i)^player[ _]?(?=\S)", "", text)}
    return {}


def _in_game_name(text: str, is_title: bool) -> dict[str, Any]:
    if (word := plain_key(text).replace("connectx", CONNECT.name)) in RULE_SETS:
        return {"game": word}
    name = re.sub(r"[ -]v[0-9]$", "", text.replace("_", " "))  # As in connect_four_v3.
    is_id = re.fullmatch(r"\S|\S*[0-9]\S*|normal|default", text)  # Many files number their games.
    facts = captions.phrases_in(name)[0] if is_title or is_id else captions.in_caption(name)
    if facts is None or OTHER_RULES.search(name):
        return {"game": None}
    return facts._replace(game=facts.game or facts.title, title=None).stated()


def in_address(query: str) -> tuple[object, Facts]:
    """The board in the part of an address after its ? or #."""
    fields = dict(parse_qsl(query, keep_blank_values=True))
    if "pos" in fields:
        columns = fields.pop("pos").partition("#")[0]
        if not re.fullmatch("[0-9]*", columns):
            raise NotationError("after pos=, an address holds columns from 1, such as pos=4453")
        usual = {"game": CONNECT.name, "connect": "4", "one_based": "1"}
        return columns, in_keys(usual | fields)
    moves, at = fields.pop("moves", None), fields.pop("at", "")
    if "second" in fields:  # A link to the explorer, where these say how to show the game.
        shown = "first|second|values|paused|panel|depth|best_first|unproven"
        fields = {key: value for key, value in fields.items() if not re.fullmatch(shown, key)}
    if moves and at.isdecimal() and len(at) < 4:
        moves = " ".join(moves.split()[: int(at)])
    board, facts = in_object(fields)
    return board, facts._replace(later_moves=moves or None)
