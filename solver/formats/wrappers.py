"""Things that hold a board and say something of it: an object, an address, or a `repr`."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from c3.solver.errors import NotationError
from c3.solver.formats.brackets import nested
from c3.solver.formats.request import Settings
from c3.solver.games.catalogue import CONNECT, RULE_SETS
from c3.solver.games.notation import MAX_POSITION_LENGTH

MAX_BOARD_LENGTH = 10_000  # With its rules, brackets, or the answer around it.
BOARD_KEYS = ("position", "board", "observation")

_ADDRESS = re.compile(r"<?\S*?[?#]((\S*&)?pos(ition)?=[^\s>]*)>?")
_REPR = re.compile(r"(?:Board\()?parse\('([^']*)', game='(\w+)'(?:, connect=([0-9]))?\)\)?")


class Facts(NamedTuple):
    """What a board says of itself. The user's settings come before it."""

    game: str | None = None
    rows: int | None = None
    cols: int | None = None
    connect: int | None = None
    one_based: bool = False
    first: str | None = None
    mover: str | None = None

    def added_to(self, settings: Settings) -> Settings:
        same_game = settings.game in (None, self.game or settings.game)
        return settings._replace(
            game=settings.game or self.game,
            rows=settings.rows or self.rows,
            cols=settings.cols or self.cols,
            connect=settings.connect or (self.connect if same_game else None),
            one_based=settings.one_based or self.one_based,
            first=settings.first or self.first,
        )


def unwrap(board: object) -> tuple[object, Facts] | None:
    if isinstance(board, Mapping):
        return _from_fields(board)
    if not isinstance(board, str):
        return None
    if len(board) > (MAX_BOARD_LENGTH if re.search(r"[\n\[{]", board) else MAX_POSITION_LENGTH):
        raise NotationError(
            f"a position has at most {MAX_POSITION_LENGTH} characters, "
            f"or {MAX_BOARD_LENGTH} with brackets or on several lines"
        )
    text = board.strip()
    if re.match(r"\{\s*[\"']?[\w -]+[\"']?\s*:", text):
        return _from_fields(_as_fields(text))
    if match := _REPR.fullmatch(text):
        connect = int(match[3]) if match[3] else None
        return match[1], Facts(match[2] if match[2] in RULE_SETS else None, connect=connect)
    if match := _ADDRESS.fullmatch(text.strip("\"'")):
        return _from_address(match[1])
    return None


def _as_fields(text: str) -> Mapping[Any, object]:
    with suppress(ValueError, RecursionError):
        return dict(json.loads(text))
    fields = nested(text)  # As Python prints it.
    if not isinstance(fields, Mapping):
        raise NotationError("there is more here than one object")
    return fields


def _from_address(query: str) -> tuple[object, Facts]:
    fields = dict(parse_qsl(query, keep_blank_values=True))
    if "pos" not in fields:
        if fields.get("moves"):
            raise NotationError("this address also holds moves; give the board that they lead to")
        board, facts = _from_fields(fields)
        return board, facts._replace(one_based=fields.get("one_based") == "1")
    columns = fields["pos"].partition("#")[0]
    if not re.fullmatch("[0-9]*", columns):
        raise NotationError("after pos=, an address holds columns from 1, such as pos=4453")
    return columns, Facts(CONNECT.name, connect=4, one_based=True)


def _from_fields(given: Mapping[Any, object]) -> tuple[object, Facts]:
    fields = {str(key).strip().lower(): value for key, value in given.items()}
    key = next((key for key in BOARD_KEYS if fields.get(key) is not None), None)
    if key is None:
        raise NotationError("an object needs the key position or board")
    board = fields[key]
    if isinstance(board, Mapping) and any(isinstance(one, Mapping) for one in board.values()):
        raise NotationError(f"the {key} is buried too deeply")

    def word(*names: str) -> str | None:
        values = (fields.get(name) for name in names)
        words = (str(value).strip() for value in values if isinstance(value, str | int))
        return next(filter(None, words), None)

    def side(*names: str) -> int | None:
        match = re.fullmatch(r"([0-9]{1,2})(\.0*)?", word(*names) or "")
        return int(match[1]) if match else None

    game = (word("game") or "").lower()  # Elsewhere it is often the number of a game.
    return board, Facts(
        game if game in RULE_SETS else None,
        side("rows"),
        side("cols", "columns"),
        side("connect", "inarow"),
        first=word("first"),
        mover=word("to_move", "to move", "turn", "next_player", "current_player"),
    )
