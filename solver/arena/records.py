"""Game records: one JSON object a line, the files that hold them, and their results in words."""

import json
import os
import re
from collections.abc import Iterator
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


def leader(position: Position) -> int | None:
    """The side that is ahead on the board."""
    return None if position.score == 0 else int(position.score < 0)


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
    }


def parse_record(text: str) -> Record:
    """Read a record, and replay it to be sure that it is a game."""
    if len(text) > MAX_ITEM_LENGTH:
        raise InputError(f"a game record has at most {MAX_ITEM_LENGTH:,} characters")
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a JSON game record on one line ({error})") from None
    if not isinstance(fields, dict):
        raise InputError("a game record is a JSON object")
    if (version := _field(fields, "format", int)) != RECORD_FORMAT:
        raise InputError(f"the record has format {version}, but this c3 reads {RECORD_FORMAT}")
    name, connect = _field(fields, "game", str).lower(), _field(fields, "connect", int, None)
    start = end = parse(_field(fields, "start", str), name, connect=connect)
    moves = []
    for number, move in enumerate(_field(fields, "moves", list), 1):
        try:
            moves.append(parse_move(str(move), start.game))
            end = end.play(moves[-1])
        except InputError as error:
            raise InputError(f"move {number}: ", error) from None

    ending: Ending = _one_of(fields, "ending", get_args(Ending)) or "played"
    named_winner = _one_of(fields, "winner", SIDES)
    winner = None if named_winner is None else SIDES.index(named_winner)
    if ending == "played":
        result = leader(end) if end.is_over else None
        if "winner" in fields and winner != result:
            raise InputError(
                f"the winner is {json.dumps(named_winner)}, which the moves contradict"
            )
        winner = result
    return Record(
        start,
        (_field(fields, "first", str), _field(fields, "second", str)),
        moves,
        _field(fields, "ms", list, []),
        _field(fields, "time_ms", int, None),
        _field(fields, "seed", int, None),
        winner,
        ending,
        _field(fields, "detail", str, ""),
        tuple(_field(fields, "unproven", list, [])),
        _field(fields, "number", int, None),
        tuple(map(str, _field(fields, "returned", list, []))),
    )


def _field(fields: dict[str, Any], name: str, kind: type, *default: Any) -> Any:
    value = fields.get(name)
    if value is None:
        if default:
            return default[0]
        raise InputError(f'the record has no "{name}"')
    if kind is int and (whole := re.fullmatch(r"(-?[0-9]{1,30})(\.0*)?", str(value).strip())):
        return int(whole[1])  # Data tools turn 7 into 7.0 or "7".
    if type(value) is not kind:
        expected = {int: "a whole number", str: "text", list: "a list"}[kind]
        raise InputError(f'"{name}" must be {expected}, not {quoted(value)}')
    return value.strip() if isinstance(value, str) else value


def _one_of(fields: dict[str, Any], name: str, choices: tuple[str, ...]) -> Any:
    value = _field(fields, name, str, "").lower()
    if value and value not in choices:
        raise InputError(f'"{name}" must be one of {", ".join(choices)}, not {quoted(value)}')
    return value or None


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


def describe_players(record: Record) -> str:
    first, second = zip(record.names, record.start.game.tokens, strict=True)
    return "{} ({}) against {} ({})".format(*first, *second)


def describe_result(record: Record, tokens: tuple[str, str] | None = None) -> str:
    end = record.end
    if record.winner is None and record.ending != "played":
        return f"both forfeit ({record.ending}): {record.detail}"
    if record.winner is None:
        return "a draw" if end.is_over else "unfinished"
    winner, loser = (
        f"{record.names[side]} ({(tokens or end.game.tokens)[side]})"
        for side in (record.winner, 1 - record.winner)
    )
    if record.ending != "played":
        return f"{winner} wins, since {loser} forfeits ({record.ending}): {record.detail}"
    return f"{winner} wins" + f" by {abs(end.score)}" * end.game.rule_set.has_margin
