"""What is true of a position, and what an agent said about it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from c3.solver.arena.agents.base import Choice, Forfeit
from c3.solver.games.game import Move
from c3.solver.games.position import Position, Value

Fault = Literal["forfeit", "mistake", "wrong_score"]


class Truth(NamedTuple):
    position: Position
    value: Value
    moves: dict[Move, Value]  # A move's plies include that move.

    @property
    def best(self) -> list[Move]:
        """The moves that keep the score. A slower win is among them."""
        return [move for move, value in self.moves.items() if value.score == self.value.score]


class Reply(NamedTuple):
    truth: Truth
    choice: Choice | None  # Kept even if its move is illegal.
    forfeit: Forfeit | None = None
    ms: float = 0
    is_hurried: bool = False  # It took most of its clock, which may have cut its search short.
    asked_with: Sequence[Position] = ()  # All that this run of the agent was asked, in order.
    calls_before: int = 0
    wrong_score: bool = False
    right_score: bool = False

    @property
    def position(self) -> Position:
        return self.truth.position

    @property
    def value(self) -> Value:
        return self.truth.value

    @property
    def side(self) -> int:
        """0 if the first player is to move."""
        return self.truth.position.ply & 1

    @property
    def score(self) -> float | None:
        return self.choice.score if self.choice else None

    @property
    def value_of_move(self) -> Value | None:
        return self.truth.moves[self.choice.move] if self.choice and not self.forfeit else None

    @property
    def is_mistake(self) -> bool:
        return (after := self.value_of_move) is not None and after.score != self.value.score

    @property
    def has_a_win(self) -> bool:
        """Whether the mover can win at once."""
        is_won = self.value == (-1 if self.side else 1, 1)
        return is_won and not self.position.game.rule_set.has_margin

    @property
    def skips_a_win(self) -> bool:
        return self.has_a_win and self.value_of_move not in (None, self.value)

    @property
    def faults(self) -> list[Fault]:
        found: dict[Fault, bool] = {
            "forfeit": self.forfeit is not None,
            "mistake": self.is_mistake,
            "wrong_score": self.wrong_score,
        }
        return [fault for fault, is_there in found.items() if is_there]

    @property
    def depth(self) -> int:
        """How many moves ahead an agent must look to avoid this failure."""
        after = self.value_of_move if self.is_mistake else None
        if after is None:
            return self.value.plies
        return min(value.plies for value in (self.value, after) if value.score)


def sign(number: float) -> int:
    return (number > 0) - (number < 0)
