"""Game records: one JSON object a line, the files that hold them, and their results in words."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, Required, TypedDict, get_args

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


class _StoredRecord(TypedDict, total=False):
    """The keys that are read. Data tools turn a name such as "2" into a number."""

    format: Required[int]
    game: Required[str]
    connect: int
    start: Required[str]
    first: Required[str | int]
    second: Required[str | int]
    moves: Required[list[str | int | list[int]]]
    ms: list[int | float]
    time_ms: int
    seed: int
    winner: str
    ending: str
    detail: str
    unproven: tuple[int, ...]
    number: int
    returned: tuple[str, ...]
    endings: tuple[Ending, Ending]


def parse_record(text: str) -> Record:
    """Read a record, and replay it to be sure that it is a game."""
    fields, names_a_winner = _stored_fields(text)
    start = end = parse(fields["start"], fields["game"], connect=fields.get("connect"))
    moves = []
    for number, move in enumerate(fields["moves"], 1):
        try:
            moves.append(parse_move(str(move), start.game))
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
        (str(fields["first"]), str(fields["second"])),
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


def _stored_fields(text: str) -> tuple[_StoredRecord, bool]:
    """The checked keys, and whether "winner" is among them, even as null."""
    import msgspec  # Slow to load, and only reading needs it.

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
    try:
        # Not strictly, since data tools turn 7 into 7.0 or "7".
        version = msgspec.convert(filled.get("format", RECORD_FORMAT), int, strict=False)
        if version == RECORD_FORMAT:
            return msgspec.convert(filled, _StoredRecord, strict=False), "winner" in stored
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"not a valid game record: {error}") from None
    raise InputError(f"the record has format {version}, but this c3 reads {RECORD_FORMAT}")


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


def describe_players(record: Record) -> str:
    first, second = zip(record.names, record.start.game.tokens, strict=True)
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
    return f"{winner} wins" + f" by {abs(end.score)}" * end.game.rule_set.has_margin
