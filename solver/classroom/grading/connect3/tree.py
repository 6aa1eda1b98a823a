"""The checks `tree` and `scores`, which look at the same 3x3 tree."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from c3.solver.classroom.grading.connect3.drawings import grids_in, without_colour
from c3.solver.classroom.grading.connect3.games import EMPTY_3X3, Played, every_game, minimax
from c3.solver.classroom.grading.connect3.runner import Runner
from c3.solver.classroom.grading.connect3.verdicts import Failed, Stopped, Unjudged, Verdict
from c3.solver.classroom.grading.marks import Example
from c3.solver.games.wording import counted


class Node(NamedTuple):
    grid: str | None
    score: str  # As Python spells it.
    children: list[int]  # The columns that have one.


class TreeChecks:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def check_tree(self) -> None:
        nodes = self._nodes()
        for game in _right_tree():
            node, columns = nodes[game], game.position.moves()
            if node.grid not in (game.grid, None):
                summary = f"{_name(game)} holds the wrong board."
                raise Failed(summary, self._example(game, game.grid, node.grid, "_gameboard"))
            if sorted(node.children) != columns:
                expected = _listed(columns) + ", since the game is over" * (not columns)
                example = self._example(game, expected, _listed(node.children), "_children")
                raise Failed(f"{_name(game)} has the wrong children.", example)
        if any(node.grid is None for node in nodes.values()):
            raise Unjudged("The tree has the right shape, but a node's _gameboard cannot be read.")

    def check_scores(self) -> None:
        nodes = self._nodes()
        wrong = {game for game, node in nodes.items() if node.score != str(minimax(game.position))}
        # A score is to blame if it does not follow from the node's own board and children.
        blamed = [game for game in nodes if game in wrong and _is_to_blame(game, nodes)]
        if blamed:
            sources = [game for game in blamed if not any(c in wrong for c in game.children())]
            game = (sources or blamed)[0]
            below = ", ".join(nodes[child].score for child in game.children() if child in nodes)
            summary = f"The score is wrong at {len(wrong):,} of {counted(len(nodes), 'node')}. " + (
                f"Here {game.position.to_move} is to move, and the children's are {below}."
                if below
                else "This one has no children."
            )
            score = str(minimax(game.position))
            raise Failed(summary, self._example(game, score, nodes[game].score, "_score"))
        if wrong or len(nodes) < len(_right_tree()):
            raise Unjudged("The scores cannot be judged until the tree has the right nodes.")

    def _nodes(self) -> dict[Played, Node]:
        if isinstance(self._outcome, Verdict):
            raise self._outcome
        return self._outcome

    @cached_property
    def _outcome(self) -> dict[Played, Node] | Verdict:
        try:
            self._runner.code.require("connect3board", "gametree")
            found = self._runner.probe("nodes", [game.moves for game in _right_tree()])
        except Verdict as verdict:
            if isinstance(verdict, Stopped):
                verdict.example = self._example(EMPTY_3X3, "a tree", verdict.got, "_score")
            return verdict
        if not found:
            return Failed("The tree has no root.", self._example(EMPTY_3X3, "a node", "None", ""))
        return {
            Played(3, 3, moves): Node(_grid(node["drawing"]), node["score"], node["children"])
            for moves, node in found.items()
        }

    def _example(self, game: Played, expected: str, got: str, attribute: str) -> Example:
        files = self._runner.code.files
        steps = "".join(f"._children[{move}]" for move in game.moves)
        replay = (
            f"from {files['connect3board'].stem} import Connect3Board\n"
            f"from {files['gametree'].stem} import GameTree\n"
            f"node = GameTree(Connect3Board(3, 3))._root{steps}\n"
            f"print(node{'.' * bool(attribute)}{attribute})"
        )
        return Example(game.position, game.moves, expected, got, replay)


@cache
def _right_tree() -> list[Played]:
    return list(every_game())


def _is_to_blame(game: Played, nodes: dict[Played, Node]) -> bool:
    """Whether a wrong score is the scoring's fault, and not only that of a wrong tree."""
    node = nodes[game]
    if node.score not in ("-1", "0", "1"):
        return True
    if node.grid not in (game.grid, None) or sorted(node.children) != game.position.moves():
        return False
    below = [nodes[child].score for child in game.children()]
    if not below:
        return True
    choose = max if game.position.to_move == "O" else min
    return set(below) <= {"-1", "0", "1"} and node.score != choose(below, key=int)


def _grid(drawing: str | None) -> str | None:
    return next(iter(grids_in(without_colour(drawing or ""))), None)


def _name(game: Played) -> str:
    return f"The node after the moves {game.moves}" if game.moves else "The root"


def _listed(columns: Sequence[object]) -> str:
    return f"children for columns {', '.join(map(str, columns))}" if columns else "no children"
