"""What a request asks for, whichever way it came."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS
from c3.solver.formats.reader import read
from c3.solver.formats.request import Reading, Settings
from c3.solver.games.game import Game
from c3.solver.games.notation import parse_move, play_moves
from c3.solver.games.position import Position
from c3.solver.search.clock import Deadline

MAX_THINKING_MS = DEFAULT_TIME_MS


class Request(NamedTuple):
    fields: Mapping[str, str]
    body: str = ""
    has_left: Callable[[], bool] = lambda: False  # Whether the asker has gone.
    require_playable: Callable[[Game], None] = lambda _: None  # A site has only some boards.
    tell: Callable[[dict[str, int]], object] = lambda _: None  # Progress, between two parts.

    def reading(self) -> Reading:
        if "position" not in self.fields:
            raise InputError("give a position")
        reading = read(self.fields["position"], self.settings())
        self.require_playable(reading.position.game)
        return reading

    def position(self) -> Position:
        return self.reading().position

    def played_from(self, start: Position) -> list[Position]:
        """The start, and the position after each of `moves`."""
        moves = [parse_move(text, start.game) for text in self.fields.get("moves", "").split()]
        return list(play_moves(start, moves))

    def settings(self) -> Settings:
        chosen = self.fields.get("chosen")
        return Settings(
            game=self.fields.get("game"),
            rows=self.number("rows"),
            cols=self.number("cols"),
            connect=self.number("connect"),
            one_based=self.flag("one_based"),
            first=self.fields.get("first"),
            by_columns=self.flag("by_columns"),
            chosen=read(chosen, Settings()).position.game if chosen else None,
        )

    def tokens(self) -> tuple[str, str] | None:
        """The user's own, if the page shows any."""
        tokens = self.fields.get("tokens", "").split()
        return (tokens[0], tokens[1]) if len(tokens) == 2 else None

    def time_ms(self) -> int:
        asked = self.number("time")
        return MAX_THINKING_MS if asked is None else min(asked, MAX_THINKING_MS)

    def deadline(self) -> Deadline:
        return Deadline(self.time_ms(), self.has_left)

    def number(self, name: str) -> int | None:
        text = self.fields.get(name)
        if text is not None and not (text.isdecimal() and len(text) < 20):
            raise InputError(f"{name} must be a whole number, not {quoted(text)}")
        return None if text is None else int(text)

    def flag(self, name: str) -> bool:
        return self.fields.get(name, "0") not in ("0", "false")
