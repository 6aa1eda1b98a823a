"""The whole game tree of a Connect 3 board, scored by minimax, with no tricks.

Nothing is merged or pruned, so the empty 3x3 board takes 3,278 nodes and 4x4 nearly 7 million.
"""

from c3.solver.connect3board import Connect3Board

MAX_PLAYER, MIN_PLAYER = Connect3Board.TOKENS
FINAL_SCORES = {MAX_PLAYER: 1, MIN_PLAYER: -1, Connect3Board.DRAW: 0}


class GameTree:
    """Every game that can follow from a board. O plays for +1, and # for -1."""

    class _Node:
        """A board, a child for each column (None where there is no move), and the score."""

        def __init__(self, board: Connect3Board) -> None:
            self._gameboard = board
            self._children: list[GameTree._Node | None] = [None] * board.get_columns()
            winner = board.get_winner()
            if winner is None:
                self._grow_children()
            self._score: int = self._minimax() if winner is None else FINAL_SCORES[winner]

        def _grow_children(self) -> None:
            for column in range(self._gameboard.get_columns()):
                board = self._gameboard.make_copy()
                if board.add_token(column):
                    self._children[column] = GameTree._Node(board)

        def _minimax(self) -> int:
            choose = max if self._gameboard.get_whose_turn() == MAX_PLAYER else min
            return choose(child._score for child in self._children if child is not None)

    class _Position:
        """A place in the tree, from which to walk down it."""

        def __init__(self, node: "GameTree._Node") -> None:
            self._node = node

        def get_gameboard(self) -> Connect3Board:
            return self._node._gameboard

        def get_child(self, column: int) -> "GameTree._Position | None":
            """The position after a move; None if the move cannot be played."""
            children = self._node._children
            child = children[column] if 0 <= column < len(children) else None
            return None if child is None else GameTree._Position(child)

        def get_children_scores(self) -> list[int | None]:
            return [None if child is None else child._score for child in self._node._children]

    def __init__(self, board: Connect3Board) -> None:
        self._root = GameTree._Node(board.make_copy())

    def get_root_position(self) -> "GameTree._Position":
        return GameTree._Position(self._root)
