"""What a report card asks: the course's tests, and every sequence of replies on the 3x3 boards."""

from typing import NamedTuple

from c3.solver.arena.agents.base import CS50, KAGGLE
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.errors import InputError, quoted
from c3.solver.games.setup import choose_setup
from c3.solver.system.arguments import refusal

EVERY_OPPONENT = "every opponent"
DEFAULT_SECTION = "walls"


class TimedBoard(NamedTuple):
    """A board and its clock."""

    label: str
    game: str
    layout: str | None
    clock_ms: int = DEFAULT_CLOCK_MS


class Requirement(NamedTuple):
    """One test. With no side, colours alternate and wins must outnumber losses."""

    board: TimedBoard
    opponent: str
    side: int | None
    games: int = 0
    wins: int = 0
    no_loss: bool = False
    keeps_wins: bool = False  # It must win each game in which it had a won position.
    stops_at_loss: bool = False  # Where the other games would take minutes, and change nothing.

    @property
    def token(self) -> str:
        game = choose_setup(self.board.game, layout=self.board.layout).game
        return "both" if self.side is None else game.tokens[self.side]

    @property
    def title(self) -> str:
        return f"{self.board.label} against {self.opponent} as {self.token}"

    @property
    def demand(self) -> str:
        if self.opponent == EVERY_OPPONENT:
            return "no loss, no win let go" if self.keeps_wins else "no loss"
        if self.side is None:
            return f"win more than lose in {self.games}"
        if not self.wins:
            return f"no loss in {self.games}"
        return f"win {self.wins} of {self.games}" + (", no loss" if self.no_loss else "")


TIC_TAC_TOE = TimedBoard("tic-tac-toe", "tictactoe", "3x3", 1000)
RINGED = TimedBoard("ringed 3x3", "walls", "3x3")
FIVE_WALLS = TimedBoard("5 walls", "walls", "5")
NO_WALLS = TimedBoard("no walls", "walls", "0", 6000)
CONNECT = TimedBoard("Connect 3", "connect", None)
CONNECT_4 = TimedBoard("Connect 4", "connect4", None)
X, O = BOTH = (0, 1)  # noqa: E741

SECTIONS = {
    "tictactoe": [
        *(
            Requirement(TIC_TAC_TOE, name, side, 3, 3)
            for name in ("first", "test")
            for side in BOTH
        ),
        Requirement(TIC_TAC_TOE, "random", X, 10, 9, no_loss=True),
        Requirement(TIC_TAC_TOE, "random", O, 100, 50, no_loss=True),
        *(
            Requirement(TIC_TAC_TOE, EVERY_OPPONENT, side, no_loss=True, stops_at_loss=True)
            for side in BOTH
        ),
    ],
    "walls": [
        Requirement(RINGED, "first", X, 3, 3),
        Requirement(RINGED, "first", O, 3, no_loss=True),
        Requirement(RINGED, "random", X, 10, 5, no_loss=True),
        Requirement(RINGED, "random", O, 50, no_loss=True),
        Requirement(RINGED, "test", X, 10, 5, no_loss=True),
        Requirement(RINGED, "test", O, 10, no_loss=True),
        *(Requirement(FIVE_WALLS, "first", side, 20, 10) for side in BOTH),
        *(
            Requirement(FIVE_WALLS, name, side, 10, 5)
            for name in ("random", "test")
            for side in BOTH
        ),
        Requirement(FIVE_WALLS, "naive", None, 20),
        *(Requirement(NO_WALLS, "first", side, 3, 3) for side in BOTH),
    ],
    "connect": [
        Requirement(CONNECT, EVERY_OPPONENT, side, no_loss=True, keeps_wins=True) for side in BOTH
    ],
    "connect4": [
        *(Requirement(CONNECT_4, "first", side, 1, 1) for side in BOTH),
        *(Requirement(CONNECT_4, "random", side, 5, 4) for side in BOTH),
        Requirement(CONNECT_4, "naive", None, 2),
    ],
}
# The sections that an agent written for one game can play. The first is its default.
SECTIONS_OF_KIND = {KAGGLE: ("connect4", "connect"), CS50: ("tictactoe",)}


def chosen_section(name: object) -> str:
    if not isinstance(name, str | None):
        raise refusal("section", "a section's name", name)
    section = DEFAULT_SECTION if name is None else name.lower()
    if section not in SECTIONS:
        raise InputError(f"unknown section {quoted(section)}; choose from {', '.join(SECTIONS)}")
    return section
