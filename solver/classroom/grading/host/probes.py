"""Call a student's classes, and report what they hold as plain data."""

from collections.abc import Callable
from importlib import import_module
from numbers import Real
from typing import Any

BeginStep = Callable[[object], None]  # Restarts the limits, and notes what a crash was about.

_MISSING: Any = object()


class Unreadable(Exception):
    """The classes are too unlike the starter's to be looked into."""


def winners(games: list[Any], begin_step: BeginStep) -> list[list[str]]:
    """For each game, `get_winner` as Python spells it, after `first_ply` moves and every later."""
    board_class = import_module("connect3board").Connect3Board
    draw = getattr(board_class, "DRAW", "DRAW")
    answers = []
    for rows, cols, moves, first_ply in games:
        begin_step([rows, cols, ""])
        board, said = board_class(rows, cols), []
        for ply in range(len(moves) + 1):
            if ply:
                begin_step([rows, cols, moves[:ply]])
                board.add_token(int(moves[ply - 1]))
            if ply >= first_ply:
                winner = board.get_winner()
                said.append(repr("DRAW" if winner and winner == draw else winner)[:60])
        answers.append(said)
    return answers


def nodes(paths: list[str], begin_step: BeginStep) -> dict[str, Any]:
    """The node at each path of columns, if there is one. A path comes after its parent's."""
    board = import_module("connect3board").Connect3Board(3, 3)
    tree = import_module("gametree").GameTree(board)
    found, described = {"": _root_of(tree)}, {}
    for path in paths:
        begin_step(None)
        if (node := found.get(path)) is not None:
            children = _children_of(node)
            found.update({path + str(column): child for column, child in children.items()})
            described[path] = {
                "drawing": _drawing_of(_part(node, "gameboard", "game_board", "board")),
                "score": _score_of(node),
                "children": list(children),
            }
    return described


def _part(owner: object, *names: str) -> Any:
    """An attribute under the starter's name, or one much like it."""
    for spelling in (spelling for name in names for spelling in (f"_{name}", name)):
        if (value := getattr(owner, spelling, _MISSING)) is not _MISSING:
            return value
    return _MISSING


def _root_of(tree: Any) -> object:
    root = _part(tree, "root", "root_node")
    if root is _MISSING and hasattr(tree, "get_root_position"):
        root = _part(tree.get_root_position(), "node")
    if root is _MISSING and not object.__getstate__(tree):
        return None  # A stub, which holds nothing at all.
    if root is _MISSING:
        raise Unreadable("a GameTree has no _root")
    return root


def _children_of(node: object) -> dict[int, object]:
    children = _part(node, "children")
    if children is _MISSING or children is None:
        return {}
    if not isinstance(children, list | tuple | dict):
        raise Unreadable("a node's _children is not a list")
    pairs = children.items() if isinstance(children, dict) else enumerate(children)
    return {int(column): child for column, child in pairs if child is not None}


def _drawing_of(board: object) -> str | None:
    """From the cells if they are the starter's, so that a fault of `__str__` costs nothing here."""
    if board is _MISSING:
        return None
    cells = _part(board, "board")
    if isinstance(cells, list) and all(
        isinstance(row, list) and all(cell in (None, "O", "#") for cell in row) for row in cells
    ):
        return "\n".join("|" + "".join(cell or " " for cell in row) + "|" for row in cells)
    return str(board)[:1000]


def _score_of(node: object) -> str:
    score = _part(node, "score", "value")
    if isinstance(score, Real) and score in (-1, 0, 1):
        return str(round(score))
    return "no score" if score is _MISSING else repr(score)[:60]
