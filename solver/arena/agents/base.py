"""What every player has in common."""

from typing import Final, Literal, NamedTuple

from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position

Ending = Literal["played", "timeout", "illegal", "crash"]

# A Python agent that was written for Kaggle's ConnectX or for Harvard's CS50 AI course, and so for
# one game. Any other agent's kind is "".
Kind = Literal["", "kaggle", "cs50"]
KAGGLE: Final = "kaggle"
CS50: Final = "cs50"
USUAL_GAMES: dict[Kind, str] = {KAGGLE: "connect4", CS50: "tictactoe"}
OVERAGE_MS = 60_000  # What Kaggle lends an agent in a game, for the moves that overrun its clock.

OVERTIME_MS = 1000  # How long a late move is waited for, only to say how late it was.
NOT_READY = "not ready"  # The first words of each forfeit that comes before the game.


class Forfeit(Exception):
    """The agent loses this game by its own fault."""

    def __init__(self, ending: Ending, detail: str) -> None:
        super().__init__(detail)
        self.ending = ending


class NotReady(Forfeit):
    """It failed before it was asked for a move."""


def too_late(time_ms: float, took_ms: float | None) -> Forfeit:
    """`took_ms` is None if the move did not come in overtime either."""
    if took_ms is None:
        lateness = f"it was over {OVERTIME_MS} ms late"
    else:
        lateness = f"it took {took_ms:.0f}, and was {took_ms - time_ms:.0f} ms late"
    return Forfeit("timeout", f"no move after {time_ms:.0f} ms ({lateness})")


def require_its_game(kind: Kind, game: Game) -> None:
    if kind == KAGGLE and game.name != "connect":
        cause = f"it is a Kaggle ConnectX agent, which plays only Connect, not {game.title}"
    elif kind == CS50 and (game.name != "tictactoe" or game.walls):
        cause = f"it is a CS50 minimax(board), which plays only tic-tac-toe, not {game}"
    else:
        return
    raise NotReady("crash", f"{NOT_READY}: {cause}")


class TakeBack(Exception):
    """A person asks for an earlier position."""

    def __init__(self, plies: int) -> None:
        self.plies = plies


class Choice(NamedTuple):
    move: Move
    unproven: bool = False  # An agent that aims to be perfect had to guess.
    returned: str = ""  # The Python value that the move was read from.
    score: float | None = None  # What it claims that the position is worth.


class Agent:
    """One side of one game. The referee calls these in the order that they stand here."""

    grace_ms: float = 50  # Allowed beyond the clock.
    overage_ms: float = 0  # Also allowed, but used up as the game goes on.
    kind: Kind = ""  # Known once it is ready.
    recurses_deeply: bool | None = None  # None unless its calls were watched.

    def start(self, game: Game, seed: str) -> None:
        """Get ready, off the clock. Any randomness must come from the seed."""

    def await_ready(self) -> None:
        """Finish what `start` left running."""

    def choose(self, position: Position, time_ms: int) -> Choice:
        raise NotImplementedError

    def dismiss(self) -> None:
        """The game is over, however it ended."""

    def close(self) -> None:
        """Leave nothing running."""

    def take_output(self) -> str:
        """The end of what it printed since the last call, at any time."""
        return ""
