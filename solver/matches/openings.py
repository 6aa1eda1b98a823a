"""Random first moves, which make agents that always choose alike play different games."""

import random

from c3.solver.errors import InputError, Setting
from c3.solver.games.position import Position

MOST_WALKS = 2000  # In search of one opening that leaves a game to play.
MOST_REDRAWS = 50  # In search of one that is new.
MOST_REMEMBERED = 10_000


class Openings:
    """A seeded supply of openings of one length, which avoids repeats while it can."""

    def __init__(self, length: int, seed: int) -> None:
        self._length = length
        self._rng = random.Random(f"{seed} openings")  # Apart, so that layouts stay as they are.
        self._used: set[Position] = set()

    def after(self, start: Position) -> Position:
        """An unfinished position, that many random moves on."""
        if not self._length:
            return start
        for _ in range(MOST_REDRAWS):
            if (opening := self._draw(start)) not in self._used:
                break
        if opening in self._used or len(self._used) == MOST_REMEMBERED:
            self._used.clear()
        self._used.add(opening)
        return opening

    def _draw(self, start: Position) -> Position:
        for _ in range(MOST_WALKS):
            if opening := self._walk(start):
                return opening
        raise InputError(
            Setting("openings"), f" is too many: {self._length} random moves keep ending the game"
        )

    def _walk(self, position: Position) -> Position | None:
        """None if it comes to where every move ends the game."""
        for _ in range(self._length):
            moves = position.moves()
            self._rng.shuffle(moves)
            going_on = next((p for p in map(position.play, moves) if not p.is_over), None)
            if going_on is None:
                return None
            position = going_on
        return position
