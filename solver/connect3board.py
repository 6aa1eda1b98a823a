"""A Connect 3 board in plain Python: the version to learn from, and to hold the fast one to."""

import copy
from collections.abc import Sequence

LINE_LENGTH = 3
# (rows down, columns right). The four opposite directions find the same lines from the other end.
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Connect3Board:
    """One game in progress. Row 0 is the top row."""

    TOKENS = ("O", "#")
    DRAW = "DRAW"

    def __init__(
        self,
        rows: int,
        cols: int,
        turn_number: int = 0,
        board: Sequence[Sequence[str | None]] | None = None,
    ) -> None:
        """`board` has the rows from the top, after `turn_number` tokens. It is copied."""
        if rows < LINE_LENGTH or cols < LINE_LENGTH:
            raise ValueError(f"a board has at least 3 rows and columns, not {rows}x{cols}")
        if board is None:
            board = [[None] * cols] * rows
        if [len(row) for row in board] != [cols] * rows:
            raise ValueError(f"board must have {rows} rows of {cols} cells")
        if any(cell not in (None, *self.TOKENS) for row in board for cell in row):
            raise ValueError('a cell of board must be None, "O" or "#"')
        self._rows = rows
        self._cols = cols
        self._board = [list(row) for row in board]
        self._turn_number = turn_number

    def get_rows(self) -> int:
        return self._rows

    def get_columns(self) -> int:
        return self._cols

    def get_turn_number(self) -> int:
        """How many tokens have been played."""
        return self._turn_number

    def get_whose_turn(self) -> str:
        return self.TOKENS[self._turn_number % 2]

    def can_add_token_to_column(self, column: int) -> bool:
        return 0 <= column < self._cols and self._board[0][column] is None

    def add_token(self, column: int) -> bool:
        """Drop the mover's token and pass the turn. If it does not fit, change nothing."""
        if not self.can_add_token_to_column(column):
            return False
        lowest_free = max(row for row in range(self._rows) if self._board[row][column] is None)
        self._board[lowest_free][column] = self.get_whose_turn()
        self._turn_number += 1
        return True

    def get_winner(self) -> str | None:
        """The token with a line, DRAW on a full board, or None while the game goes on."""
        for row in range(self._rows):
            for column in range(self._cols):
                token = self._board[row][column]
                if token is not None and self._starts_line(row, column, token):
                    return token
        return None if None in self._board[0] else self.DRAW

    def _starts_line(self, row: int, column: int, token: str) -> bool:
        return any(
            all(self._at(row + i * down, column + i * right) == token for i in range(LINE_LENGTH))
            for down, right in DIRECTIONS
        )

    def _at(self, row: int, column: int) -> str | None:
        on_board = 0 <= row < self._rows and 0 <= column < self._cols
        return self._board[row][column] if on_board else None

    def make_copy(self) -> "Connect3Board":
        twin = copy.copy(self)
        twin._board = [row[:] for row in self._board]
        return twin

    def __str__(self) -> str:
        numbers = " " + "".join(str(column) for column in range(self._cols))
        rows = ["|" + "".join(token or " " for token in row) + "|" for row in self._board]
        return "\n".join([numbers, *rows, "-" * (self._cols + 2), numbers])
