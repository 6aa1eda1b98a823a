"""The search for the shortest game in which an agent gives a result away."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from c3.solver.arena.debugging.replies import Reply
from c3.solver.games.game import Move
from c3.solver.games.position import Position

OPENING_PLIES = 4

Games = dict[Position, list[Move]]  # Each position, with moves that lead to it.
# The replies to some positions. Those that are too hard to prove get none.
Ask = Callable[[list[Position]], Iterable[Reply]]


class Walk(NamedTuple):
    start: Position
    positions: int = 0  # How many the agent was asked about.
    depth: int = 0  # It makes no mistake in any game of so many moves.
    failure: Reply | None = None
    moves: list[Move] | None = None  # The game up to the failure, with its move if that is legal.
    is_own_game: bool = True  # False if the agent's earlier moves were chosen for it.


class Walker:
    """Plays the agent's own move at its turns and every reply at the others, as both sides."""

    def __init__(self, start: Position, ask: Ask, most_positions: int) -> None:
        """`most_positions` is for its own games, and as many again for other openings."""
        self._start, self._ask, self._most = start, ask, most_positions
        self._room = most_positions
        self._replies: dict[Position, Reply] = {}
        self._depth = 0

    def walk(self) -> Walk:
        own = self._own_games()
        # A match with random openings also brings positions that the agent would have avoided.
        found = own or self._openings()
        walk = Walk(self._start, len(self._replies), self._depth)
        if not found:
            return walk
        failure, moves = found
        last = [failure.choice.move] if failure.choice and not failure.forfeit else []
        return walk._replace(failure=failure, moves=moves + last, is_own_game=bool(own))

    def _own_games(self) -> tuple[Reply, list[Move]] | None:
        turns: Games = {self._start: []}  # The agent is to move.
        waits: Games = {self._start: []}  # Its opponent is.
        while turns or waits:
            if failure := self._first_failure(turns):
                return failure, turns[failure.position]
            if not turns.keys() <= self._replies.keys():
                return None
            self._depth += 1
            turns, waits = _after(waits, Position.moves), _after(turns, self._own_move)
        self._depth = self._start.empties
        return None

    def _openings(self) -> tuple[Reply, list[Move]] | None:
        games: Games = {self._start: []}
        self._room = self._most
        for _ in range(OPENING_PLIES):
            games = _after(games, Position.moves)
            if failure := self._first_failure(games):
                return failure, games[failure.position]
            if not games.keys() <= self._replies.keys():
                break
        return None

    def _own_move(self, position: Position) -> list[Move]:
        choice = self._replies[position].choice
        assert choice is not None
        return [choice.move]

    def _first_failure(self, games: Games) -> Reply | None:
        """Ask about the new ones among them, if there is room for them all."""
        new = [position for position in games if position not in self._replies]
        if not 0 < len(new) <= self._room:
            return None
        self._room -= len(new)
        for reply in self._ask(new):
            self._replies[reply.position] = reply
            if reply.forfeit or reply.is_mistake:
                return reply
        return None


def _after(games: Games, moves_in: Callable[[Position], list[Move]]) -> Games:
    """The games that go on after one more move."""
    later: Games = {}
    for position, moves in games.items():
        for move in moves_in(position):
            if not (child := position.play(move)).is_over:
                later.setdefault(child, [*moves, move])
    return later
