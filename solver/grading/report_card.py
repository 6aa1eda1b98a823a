"""An agent's report card: the course's tests, and a proof on 3x3 Connect 3."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from c3.solver.agents.base import Agent, Choice
from c3.solver.agents.registry import BUILT_IN
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.position import Position
from c3.solver.games.setup import choose_setup
from c3.solver.matches.match import SEED_RANGE, Entrant, Round, play_round, rounds
from c3.solver.matches.records import Record
from c3.solver.matches.referee import DEFAULT_CLOCK_MS

DEFAULT_SEED = 1
EVERY_OPPONENT = "every opponent"

Played = tuple[Record, int]  # A game, and the graded agent's side in it.


class Board(NamedTuple):
    label: str
    game: str
    layout: str | None
    clock_ms: int = DEFAULT_CLOCK_MS


class Line(NamedTuple):
    """One test. With no side, colours alternate and wins must outnumber losses."""

    board: Board
    opponent: str
    side: int | None
    games: int = 0
    wins: int = 0
    no_loss: bool = False

    @property
    def demand(self) -> str:
        if self.opponent == EVERY_OPPONENT:
            return "no loss, no win let go"
        if self.side is None:
            return f"win more than lose in {self.games}"
        if not self.wins:
            return f"no loss in {self.games}"
        return f"win {self.wins} of {self.games}" + ", no loss" * self.no_loss


class Result(NamedTuple):
    line: Line
    played: list[Played]
    failing: list[Played]  # The games to blame, losses first; none if the line passed.

    @property
    def forfeits(self) -> list[Record]:
        return [record for record, side in self.played if record.forfeited_by(side)]

    def count(self, result: int) -> int:
        return sum(record.result_for(side) == result for record, side in self.played)


TIC_TAC_TOE = Board("tic-tac-toe", "tictactoe", "3x3", 1000)
RINGED = Board("ringed 3x3", "walls", "3x3")
FIVE_WALLS = Board("5 walls", "walls", "5")
NO_WALLS = Board("no walls", "walls", "0", 6000)
CONNECT = Board("Connect 3", "connect", None)
X, O = BOTH = (0, 1)  # noqa: E741

SECTIONS = {
    "tictactoe": [
        *(Line(TIC_TAC_TOE, name, side, 3, 3) for name in ("first", "test") for side in BOTH),
        Line(TIC_TAC_TOE, "random", X, 10, 9, no_loss=True),
        Line(TIC_TAC_TOE, "random", O, 100, 50, no_loss=True),
        *(Line(TIC_TAC_TOE, "solution", side, 3, no_loss=True) for side in BOTH),
    ],
    "walls": [
        Line(RINGED, "first", X, 3, 3),
        Line(RINGED, "first", O, 3, no_loss=True),
        Line(RINGED, "random", X, 10, 5, no_loss=True),
        Line(RINGED, "random", O, 50, no_loss=True),
        Line(RINGED, "test", X, 10, 5, no_loss=True),
        Line(RINGED, "test", O, 10, no_loss=True),
        *(Line(FIVE_WALLS, "first", side, 20, 10) for side in BOTH),
        *(Line(FIVE_WALLS, name, side, 10, 5) for name in ("random", "test") for side in BOTH),
        Line(FIVE_WALLS, "naive", None, 20),
        *(Line(NO_WALLS, "first", side, 3, 3) for side in BOTH),
    ],
    "connect": [Line(CONNECT, EVERY_OPPONENT, side, no_loss=True) for side in BOTH],
}


def run_line(
    line: Line,
    agent: Entrant,
    evaluator: Evaluator,
    seed: int = DEFAULT_SEED,
    time_ms: int = DEFAULT_CLOCK_MS,
    on_game: Callable[[Record], object] = lambda _: None,
) -> Result:
    """Play one line. `time_ms` stands for the usual clock, and scales the others with it."""
    clock_ms = max(1, line.board.clock_ms * time_ms // DEFAULT_CLOCK_MS)
    played = []
    for opponent, round_ in _schedule(line, seed):
        record = play_round(agent, opponent, round_, clock_ms, evaluator)
        on_game(record)
        played.append((record, round_.side))

    result = Result(line, played, [])
    lost, drawn = ([game for game in played if game[0].result_for(game[1]) == r] for r in (-1, 0))
    wins = result.count(1)
    if wins < line.wins or (line.side is None and wins <= len(lost)):
        return result._replace(failing=lost + drawn)
    if line.opponent == EVERY_OPPONENT:
        return result._replace(failing=lost + [g for g in drawn if _had_a_win(*g, evaluator)])
    return result._replace(failing=lost if line.no_loss else [])


def _schedule(line: Line, seed: int) -> Iterator[tuple[Entrant, Round]]:
    setup = choose_setup(line.board.game, layout=line.board.layout)
    if line.opponent == EVERY_OPPONENT:
        yield from (
            (opponent, Round(setup.game, seed, line.side or 0)) for opponent in every_opponent()
        )
        return
    own_seed = random.Random(f"{seed} {line.board.label} {line.opponent}").randrange(SEED_RANGE)
    for round_ in rounds(setup, line.games * (1 if line.side is None else 2), own_seed):
        if line.side in (None, round_.side):
            yield Entrant(line.opponent, BUILT_IN[line.opponent]), round_


def every_opponent() -> Iterator[Entrant]:
    """One opponent for each way to reply. Each must play its game before the next is drawn."""
    scripts: list[list[int]] = [[]]
    while scripts:
        scripted = _Scripted(scripts.pop(), scripts)
        yield Entrant("opponent", lambda _, agent=scripted: agent)  # type: ignore[misc]


class _Scripted(Agent):
    """Follows a script of choices. Past its end it takes the first, and notes the others."""

    def __init__(self, script: list[int], untried: list[list[int]]) -> None:
        self._script, self._untried = script, untried

    def choose(self, position: Position, time_ms: int) -> Choice:
        moves, turn = position.moves(), position.ply // 2
        if turn == len(self._script):
            self._untried.extend([*self._script, other] for other in range(1, len(moves)))
            self._script.append(0)
        return Choice(moves[self._script[turn] % len(moves)])  # A random agent may have strayed.


def _had_a_win(record: Record, side: int, evaluator: Evaluator) -> bool:
    values = (
        evaluator.evaluate(position, None, moves=False).value for position in record.positions()
    )
    return any(v and v.score == 1 - 2 * side for v in values)
