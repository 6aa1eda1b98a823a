"""Game records: one JSON object a line, the files that hold them, and their results in words."""

import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple, get_args

from c3.solver.arena.agents.answers import describe_reading
from c3.solver.arena.agents.base import Ending
from c3.solver.errors import InputError, quoted
from c3.solver.games.game import Move
from c3.solver.games.notation import MAX_ITEM_LENGTH, format_move, parse, parse_move
from c3.solver.games.position import Position
from c3.solver.system.arguments import as_path, paths_as_input
from c3.solver.system.items import checked_item, numbered_items

RECORD_FORMAT = 1
SIDES = ("first", "second")
LAST_WORDS = "; its output ended:\n"  # In a forfeit's detail, between the cause and that output.


class Record(NamedTuple):
    start: Position
    names: tuple[str, str]  # The first player's, then the second's.
    moves: list[Move]
    ms: list[int]
    time_ms: int | None
    seed: int | None
    winner: int | None  # An index into `names`.
    ending: Ending = "played"
    detail: str = ""  # Explains a forfeit.
    unproven: tuple[int, ...] = ()  # Indices of the moves that `solution` had to guess.
    number: int | None = None  # Its place in a tournament's schedule.
    returned: tuple[str, ...] = ()  # For each move, the Python value that it was read from, or "".
    endings: tuple[Ending, ...] = ()  # Each side's own, if both forfeit.

    def positions(self) -> Iterator[Position]:
        """The start, then the position after each move."""
        yield (position := self.start)
        for move in self.moves:
            yield (position := position.play(move))

    @property
    def end(self) -> Position:
        return list(self.positions())[-1]

    def side_of(self, index: int) -> int:
        """Who made a move, as an index into `names`. In mid-game either side may begin."""
        return (self.start.ply + index) & 1

    def reading(self, index: int) -> str:
        """What a Python agent returned for a move, and how that was read; else nothing."""
        returned = self.returned[index] if index < len(self.returned) else ""
        return returned and describe_reading(returned, self.moves[index])

    def result_for(self, side: int) -> int:
        """1 for a win, 0 for a draw, -1 for a loss."""
        if self.winner is None:
            return -self.forfeited_by(side)
        return 1 if self.winner == side else -1

    def forfeited_by(self, side: int) -> bool:
        """True of both sides in a tournament's game that neither could play."""
        return self.ending != "played" and self.winner != side

    def fault_of(self, side: int) -> tuple[Ending, str] | None:
        """How and why a side forfeits, in one line, if it does."""
        if not self.forfeited_by(side):
            return None
        ending = self.endings[side] if self.endings else self.ending
        label = f"{self.names[side]}: " if self.winner is None else ""
        own = (line for line in self.detail.splitlines() if line.startswith(label))
        return ending, next(own, "").removeprefix(label).removesuffix(LAST_WORDS.strip())


def leader(position: Position) -> int | None:
    """The side that is ahead on the board."""
    return None if position.score == 0 else int(position.score < 0)


def record_of(start: Position, moves: list[Move], names: tuple[str, str] = SIDES) -> Record:
    """A game that was played elsewhere. Its moves must be legal."""
    record = Record(start, names, moves, [], None, None, None)
    return record._replace(winner=leader(record.end)) if record.end.is_over else record


def format_record(record: Record) -> str:
    return json.dumps(record_fields(record))


def record_fields(record: Record) -> dict[str, Any]:
    game = record.start.game
    return {
        "format": RECORD_FORMAT,
        "game": game.name,
        **({"connect": game.connect} if game.rule_set.has_variants else {}),
        "start": str(record.start),
        **dict(zip(SIDES, record.names, strict=True)),
        "moves": [format_move(move) for move in record.moves],
        "ms": record.ms,
        "time_ms": record.time_ms,
        "seed": record.seed,
        "score": record.end.score,
        "winner": None if record.winner is None else SIDES[record.winner],
        "ending": record.ending,
        "detail": record.detail,
        **({"unproven": record.unproven} if record.unproven else {}),
        **({} if record.number is None else {"number": record.number}),
        **({"returned": record.returned} if record.returned else {}),
        **({"endings": record.endings} if record.endings else {}),
    }


REQUIRED_KEYS = ("format", "game", "start", "first", "second", "moves")


def _number(value: Any) -> int:
    """Data tools turn 7 into 7.0 or "7"."""
    if isinstance(value, bool) or not float(value).is_integer():
        raise ValueError
    return value if isinstance(value, int) else int(Decimal(value))


def _text(value: Any) -> str:
    """Data tools turn a name such as "2" into a number."""
    return value if isinstance(value, str) else str(_number(value))


def _list_of(read: Callable[[Any], object]) -> Callable[[Any], tuple[object, ...]]:
    def read_list(value: Any) -> tuple[object, ...]:
        if not isinstance(value, list):
            raise TypeError
        return tuple(map(read, value))

    return read_list


def _move_text(value: Any) -> str:
    return ",".join(map(_text, value)) if isinstance(value, list) else _text(value)


def _two_endings(value: Any) -> tuple[object, ...]:
    if len(endings := _list_of(_text)(value)) != 2 or not set(endings) <= set(get_args(Ending)):
        raise ValueError
    return endings


# The keys that are read, each with what it must be and how it is read.
_KEYS: dict[str, tuple[str, Callable[[Any], object]]] = {
    **dict.fromkeys(("format", "connect", "time_ms", "seed", "number"), ("a number", _number)),
    **dict.fromkeys(("game", "start", *SIDES, "winner", "ending", "detail"), ("text", _text)),
    "moves": ("a list of moves", _list_of(_move_text)),
    "ms": ("a list of numbers", _list_of(float)),
    "unproven": ("a list of numbers", _list_of(_number)),
    "returned": ("a list of texts", _list_of(_text)),
    "endings": ("a list of two endings", _two_endings),
}


def parse_record(text: str) -> Record:
    """Read a record, and replay it to be sure that it is a game."""
    fields, names_a_winner = _stored_fields(text)
    start = end = parse(fields["start"], fields["game"], connect=fields.get("connect"))
    moves = []
    for number, move in enumerate(fields["moves"], 1):
        try:
            moves.append(parse_move(move, start.game))
            end = end.play(moves[-1])
        except InputError as error:
            raise InputError(f"move {number}: ", error) from None

    ending: Ending = _one_of("ending", fields.get("ending", ""), get_args(Ending)) or "played"
    named_winner = _one_of("winner", fields.get("winner", ""), SIDES)
    winner = None if named_winner is None else SIDES.index(named_winner)
    if ending == "played":
        result = leader(end) if end.is_over else None
        if names_a_winner and winner != result:
            raise InputError(
                f"the winner is {json.dumps(named_winner)}, which the moves contradict"
            )
        winner = result
    return Record(
        start,
        (fields["first"], fields["second"]),
        moves,
        [round(ms) for ms in fields.get("ms", []) if abs(ms) < math.inf],
        fields.get("time_ms"),
        fields.get("seed"),
        winner,
        ending,
        fields.get("detail", ""),
        fields.get("unproven", ()),
        fields.get("number"),
        fields.get("returned", ()),
        fields.get("endings", ()),
    )


def _stored_fields(text: str) -> tuple[dict[str, Any], bool]:
    """The checked keys, and whether "winner" is among them, even as null."""
    if len(text) > MAX_ITEM_LENGTH:
        raise InputError(f"a game record has at most {MAX_ITEM_LENGTH:,} characters")
    try:
        stored = json.loads(text, parse_constant=lambda _: None)  # A data tool's NaN is a null.
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a JSON game record on one line ({error})") from None
    if not isinstance(stored, dict):
        raise InputError("a game record is a JSON object")
    filled = {
        key: value.strip() if isinstance(value, str) else value
        for key, value in stored.items()
        if value is not None
    }
    fields = {}
    for key, (kind, read) in _KEYS.items():
        if key in filled:
            try:
                fields[key] = read(filled[key])
            except (TypeError, ValueError, ArithmeticError):
                raise InputError(f'"{key}" must be {kind}, not {quoted(filled[key])}') from None
        elif key in REQUIRED_KEYS:
            raise InputError(f'not a game record: it has no "{key}"')
        if (version := fields["format"]) != RECORD_FORMAT:
            raise InputError(f"the record has format {version}, but this c3 reads {RECORD_FORMAT}")
    return fields, "winner" in stored


def _one_of(name: str, value: str, choices: tuple[str, ...]) -> Any:
    if value and value.lower() not in choices:
        raise InputError(f'"{name}" must be one of {", ".join(choices)}, not {quoted(value)}')
    return value.lower() or None


def read_records(path: str | os.PathLike[str]) -> list[Record]:
    """Every game in a file that a match, a grade or a tournament wrote."""
    file, records = as_path("path", path), []
    with paths_as_input():
        for number, text in numbered_items(file, MAX_ITEM_LENGTH):
            try:
                records.append(parse_record(checked_item(text, MAX_ITEM_LENGTH)))
            except InputError as error:
                raise InputError(f"{file}, line {number}: ", error) from None
    return records


def holds_records(path: Path) -> bool:
    """Whether a file starts as one of game records does."""
    with suppress(InputError), closing(numbered_items(path, MAX_ITEM_LENGTH)) as items:
        return bool(parse_record(next(items, (0, ""))[1]))
    return False


def describe_players(record: Record, tokens: tuple[str, str] | None = None) -> str:
    first, second = zip(record.names, tokens or record.start.game.tokens, strict=True)
    return "{} ({}) against {} ({})".format(*first, *second)


def describe_result(record: Record, tokens: tuple[str, str] | None = None) -> str:
    end = record.end
    if record.winner is None and record.ending != "played":
        endings = ", ".join(dict.fromkeys(record.endings or [record.ending]))
        return f"both forfeit ({endings}): {record.detail}"
    if record.winner is None:
        return "a draw" if end.is_over else "unfinished"
    winner, loser = (
        f"{record.names[side]} ({(tokens or end.game.tokens)[side]})"
        for side in (record.winner, 1 - record.winner)
    )
    if record.ending != "played":
        return f"{winner} wins, since {loser} forfeits ({record.ending}): {record.detail}"
    margin = f" by {abs(end.score)}" if end.game.rule_set.has_margin else ""
    return f"{winner} wins{margin}"
