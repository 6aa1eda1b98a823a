"""The board that agents are given: it changes in place, as in the tic-tac-toe course."""

from enum import StrEnum

from c3.solver.errors import IllegalMoveError, quoted
from c3.solver.games import rules
from c3.solver.games.game import Move, move_targets
from c3.solver.games.position import Position, landing_cell, plain_move


class Cell(StrEnum):
    EMPTY = "."
    WALL = "W"
    X = "X"
    O = "O"  # noqa: E741
    HASH = "#"


class Player(StrEnum):
    """A side in tic-tac-toe and walls, where X moves first."""

    X = "X"
    O = "O"  # noqa: E741

    @property
    def other(self) -> "Player":
        return Player.O if self is Player.X else Player.X


class ConnectPlayer(StrEnum):
    """A side in Connect, where O moves first."""

    O = "O"  # noqa: E741
    HASH = "#"

    @property
    def other(self) -> "ConnectPlayer":
        return ConnectPlayer.HASH if self is ConnectPlayer.O else ConnectPlayer.O


_FIRST_PLAYERS: dict[str, Player | ConnectPlayer] = {"X": Player.X, "O": ConnectPlayer.O}


class Board:
    """Turns are not enforced, so an agent may try either side's token anywhere."""

    def __init__(self, position: Position) -> None:
        self._game = position.game
        self._stones = [position.first, position.second]
        self._tokens = position.game.tokens
        self.first_player = _FIRST_PLAYERS[self._tokens[0]]

    def position(self) -> Position:
        return Position(self._game, *self._stones)

    def copy(self) -> "Board":
        return Board(self.position())

    def moves(self) -> list[Move]:
        """The columns with room, or the empty cells row by row."""
        playable = rules.playable(self._game, sum(self._stones))
        return [move for move, target in move_targets(self._game).items() if target & playable]

    def game_over(self) -> bool:
        first, second = self._stones
        return rules.has_ended(self._game, first, second)

    def score(self) -> int:
        """The first player's score as the board stands."""
        return rules.score(self._game, *self._stones)

    def get_cells(self) -> list[list[Cell]]:
        """The rows, from the top."""
        return [[Cell(token) for token in row] for row in str(self).split("/")]

    def apply_move(self, move: Move, player: str) -> None:
        self._stones[self._side(player)] |= landing_cell(self._game, sum(self._stones), move)

    def undo_move(self, move: Move, player: str) -> None:
        side = self._side(player)
        on_top = rules.removable(self._game, sum(self._stones))
        cell = move_targets(self._game).get(plain_move(move), 0) & on_top & self._stones[side]
        if not cell:
            raise IllegalMoveError(f"{player} has no token to take back at {quoted(move)}")
        self._stones[side] ^= cell

    def _side(self, player: str) -> int:
        if player not in ("X", *self._tokens):  # In Connect, X stands for #.
            raise IllegalMoveError(f"{quoted(player)} does not play {self._game.title}")
        return int(player != self.first_player)

    def __str__(self) -> str:
        return str(self.position())

    def __repr__(self) -> str:
        return f"Board({self.position()!r})"
