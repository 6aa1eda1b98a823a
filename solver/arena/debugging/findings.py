"""What an agent said about each position, and what its failures have in common."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from c3.solver.arena.agents.base import Choice, Forfeit
from c3.solver.evaluation.evaluator import Evaluation
from c3.solver.games import bits, rules
from c3.solver.games.game import Move
from c3.solver.games.position import Position, Value
from c3.solver.games.wording import counted

Fault = Literal["forfeit", "mistake", "wrong_score"]

# In the order of `rules.directions`.
COLUMN, FALLING, ROW, RISING = range(4)
DIRECTIONS = {
    "a column": {COLUMN},
    "a row": {ROW},
    "a diagonal that falls to the right (\\)": {FALLING},
    "a diagonal that rises to the right (/)": {RISING},
    "a diagonal": {FALLING, RISING},
}
LEAST_FOR_A_PATTERN = 6  # Fewer failures have something in common by chance.
NEARLY_ALL = 0.9


class Reply(NamedTuple):
    """The agent's answer about one position, beside the truth."""

    truth: Evaluation  # With every value proven.
    choice: Choice | None  # None after a forfeit.
    forfeit: Forfeit | None
    ms: float
    calls_before: int  # Since the agent started.
    asked_with: Sequence[Position]  # All that this run of the agent was asked, in order.
    wrong_score: bool = False
    right_score: bool = False

    @property
    def position(self) -> Position:
        return self.truth.position

    @property
    def value(self) -> Value:
        assert self.truth.value is not None
        return self.truth.value

    @property
    def value_of_move(self) -> Value | None:
        return self.truth.moves[self.choice.move] if self.choice else None

    @property
    def best(self) -> list[Move]:
        """The moves that keep the score. A slower win is among them."""
        values = self.truth.moves.items()
        return [move for move, value in values if value and value.score == self.value.score]

    @property
    def is_mistake(self) -> bool:
        return (after := self.value_of_move) is not None and after.score != self.value.score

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
        return min(self.value.plies, after.plies) if after else self.value.plies


def patterns(replies: Sequence[Reply]) -> list[str]:
    """A sentence for each thing that the failures have in common."""
    failures = [reply for reply in replies if reply.faults]
    found = [*_side(failures, replies)]
    if not any(reply.forfeit for reply in failures):  # The rest speak of moves and scores.
        found += [*_direction(failures), *_depth(failures, replies), *_score_and_move(failures)]
    return found


def _side(failures: list[Reply], replies: Sequence[Reply]) -> Iterator[str]:
    movers = {reply.position.to_move for reply in failures}
    if len(movers) == 1 and len(failures) >= LEAST_FOR_A_PATTERN:
        others = sum(reply.position.to_move not in movers for reply in replies)
        if others >= len(replies) / 4:
            yield (
                f"It fails only as {movers.pop()}. Look for a sign, or a choice between max and "
                "min, that suits only the other player."
            )


def _direction(failures: list[Reply]) -> Iterator[str]:
    """Only near failures tell: a line that is not seen spoils far values along every other line."""
    near = [found for reply in failures if (found := _lines_at_stake(reply))]
    if len(near) < LEAST_FOR_A_PATTERN:
        return
    for name, directions in DIRECTIONS.items():
        count = sum(bool(found & directions) for found in near)
        if count >= NEARLY_ALL * len(near):
            share = "only" if count == len(near) else "nearly only"
            yield (
                f"Where a line is one move from complete, it fails {share} along {name}: {count:,} "
                f"times of {len(near):,}. Look at how it finds such a line."
            )
            return


def _lines_at_stake(reply: Reply) -> set[int]:
    """The directions of the lines that the agent could make at once, or let its opponent make."""
    assert reply.choice is not None
    if reply.depth > 2:
        return set()
    found = set()
    for position in (reply.position, reply.position.play(reply.choice.move)):
        game, (mover, other) = position.game, position.sides
        for cell in bits.each(0 if position.is_over else rules.winning_cells(game, mover, other)):
            for direction, step in enumerate(rules.directions(game)):
                if cell & rules.line_cells(game, rules.line_starts(game, mover | cell, step), step):
                    found.add(direction)
    return found


def _depth(failures: list[Reply], replies: Sequence[Reply]) -> Iterator[str]:
    reach = min((reply.depth for reply in failures), default=1) - 1
    if reach and sum(reply.value.plies <= reach for reply in replies) >= LEAST_FOR_A_PATTERN:
        yield (
            f"It fails only beyond a depth of {reach}: it is right wherever it need look no more "
            f"than {counted(reach, 'move')} ahead. If it is meant to look further, check its "
            "depth limit, its pruning and any table of values."
        )


def _score_and_move(failures: list[Reply]) -> Iterator[str]:
    if failures and all(reply.right_score for reply in failures):
        yield (
            "Each mistake comes with the right score, so the search works but returns another "
            "move. With alpha-beta, a move that only ties the best so far may be far worse: its "
            "score is a bound."
        )
    elif failures and not any(reply.is_mistake for reply in failures):
        yield "Every move is right, and only scores are wrong. Look at the score that it returns."
