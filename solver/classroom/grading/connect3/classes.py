"""The checks that call a student's classes: `winner`, `tree` and `scores`."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, islice
from typing import NamedTuple

from c3.solver.classroom.grading.connect3 import games
from c3.solver.classroom.grading.connect3.games import (
    EMPTY_3X3,
    MoveList,
    every_game,
    minimax,
    smallness,
)
from c3.solver.classroom.grading.connect3.runner import (
    Code,
    Failed,
    Finding,
    NotJudged,
    Runner,
    Stopped,
)
from c3.solver.classroom.grading.connect3.screen import grids_in, without_colour
from c3.solver.classroom.grading.marks import Example
from c3.solver.games.wording import counted

RANDOM_GAMES = 16  # On each size.
SMALL_RANDOM_GAMES = 120  # Where games reach every edge, and so show a line that wraps round one.
SHRUNK_GAMES = 8
SHORT_POSITIONS = 4000


class Question(NamedTuple):
    game: MoveList
    first_ply: int = 0  # Earlier positions are not asked about.


class WrongWinner(Failed):
    def __init__(self, game: MoveList, wrong: dict[MoveList, str], sizes: int, code: Code) -> None:
        super().__init__(
            f"get_winner is wrong on at least {sizes} of the {len(games.SIZES)} sizes. "
            f"Here the board has {game.size}.",
            _winner_example(game, wrong[game], code),
        )
        self.game = game
        self.on_3x3 = any(other[:2] == (3, 3) for other in wrong)


def check_winner(runner: Runner) -> None:
    runner.code.require("connect3board")
    wrong: dict[MoveList, str] = {}
    for size in games.SIZES:
        wrong |= _wrong_answers(runner, _questions(*size))
    if wrong:
        sizes = len({game[:2] for game in wrong})
        shrunk = [
            _shrink(runner, game, wrong) for game in sorted(wrong, key=smallness)[:SHRUNK_GAMES]
        ]
        wrong |= _wrong_answers(runner, _shorter_than(min(shrunk, key=smallness)))
        game = min(wrong, key=smallness)
        raise WrongWinner(game, wrong, sizes, runner.code)


@cache
def _questions(rows: int, cols: int) -> list[Question]:
    if (rows, cols) == (3, 3):
        return [Question(game, len(game.moves)) for game in games.every_position(3, 3)]
    count = SMALL_RANDOM_GAMES if rows * cols <= 16 else RANDOM_GAMES
    whole = [
        *games.random_games(rows, cols, count),
        games.drawn_game(rows, cols),
        *games.won_on_the_last_cell(rows, cols),
    ]
    lines = (Question(game, len(game.moves) - 1) for game in games.line_games(rows, cols))
    return sorted([*map(Question, whole), *lines], key=lambda question: smallness(question.game))


def _wrong_answers(runner: Runner, questions: list[Question]) -> dict[MoveList, str]:
    """The first of each game."""
    try:
        answers = runner.probe("winners", [[*game, first_ply] for game, first_ply in questions])
    except Stopped as stop:
        if stop.doing:
            stop.example = _winner_example(MoveList(*stop.doing), stop.got, runner.code)
        raise
    wrong = {}
    for (game, first_ply), said in zip(questions, answers, strict=True):
        for ply, answer in enumerate(said, first_ply):
            if answer != repr(game.until(ply).winner):
                wrong[game.until(ply)] = answer
                break
    return wrong


def _shrink(runner: Runner, game: MoveList, wrong: dict[MoveList, str]) -> MoveList:
    """Take moves, rows and columns away while the answer stays wrong. It adds to `wrong`."""
    while True:
        smaller = [Question(other) for other in dict.fromkeys(_smaller(game)) if other.is_legal]
        if not (found := _wrong_answers(runner, smaller)):
            return game
        wrong |= found
        game = min(found, key=smallness)


def _shorter_than(game: MoveList) -> list[Question]:
    """Shrinking cannot find a different game, so the board's first positions are all tried."""
    first = islice(games.every_position(game.rows, game.cols), SHORT_POSITIONS)
    return [
        Question(other, len(other.moves)) for other in first if len(other.moves) < len(game.moves)
    ]


def _smaller(game: MoveList) -> Iterator[MoveList]:
    rows, cols, moves = game
    for count in (1, 2):
        for dropped in combinations(range(len(moves)), count):
            kept = (move for at, move in enumerate(moves) if at not in dropped)
            yield MoveList(rows, cols, "".join(kept))
    if rows > 3:
        yield MoveList(rows - 1, cols, moves)
    for gone in range(cols if cols > 3 else 0):
        if str(gone) not in moves:
            yield MoveList(rows, cols - 1, "".join(str(int(m) - (int(m) > gone)) for m in moves))


def _winner_example(game: MoveList, got: str, code: Code) -> Example:
    replay = code.replay(
        "from connect3board import Connect3Board",
        f"board = Connect3Board({game.rows}, {game.cols})",
        f"for column in {[int(move) for move in game.moves]}:",
        "    board.add_token(column)",
        "print(board.get_winner())",
        modules=("connect3board",),
    )
    return Example(game.grid, game.moves, repr(game.winner), got, replay)


class StudentNode(NamedTuple):
    grid: str | None
    score: str  # As Python spells it.
    children: list[int]  # The columns that have one.


Tree = dict[MoveList, StudentNode]


class TreeChecks:
    """`tree` and `scores`, which look at the same 3x3 tree."""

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
            raise NotJudged("The tree has the right shape, but a node's _gameboard cannot be read.")

    def check_scores(self) -> None:
        attribute: str | None = "_score"
        nodes = self._nodes()
        if _wrongly_scored(nodes) and (asked := self._with_scores_on_demand(nodes)):
            nodes, attribute = asked, None
        wrong = _wrongly_scored(nodes)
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
            raise Failed(summary, self._example(game, score, nodes[game].score, attribute))
        if wrong or len(nodes) < len(_right_tree()):
            raise NotJudged("The scores cannot be judged until the tree has the right nodes.")

    def _with_scores_on_demand(self, nodes: Tree) -> Tree | None:
        """The tree with the scores from `get_children_scores`, if those are not the stored ones."""
        try:
            asked = self._runner.probe("scores", [game.moves for game in nodes])
        except Stopped:
            if len({node.score for node in nodes.values()}) > 1:
                return None  # The stored scores are the ones to mend.
            raise
        if all(nodes[MoveList(3, 3, moves)].score == score for moves, score in asked.items()):
            return None
        asked[""] = str(minimax(EMPTY_3X3.position))  # Nothing asks for the root's.
        return {
            game: node._replace(score=asked.get(game.moves, "None")) for game, node in nodes.items()
        }

    def _nodes(self) -> Tree:
        if isinstance(self._outcome, Finding):
            raise self._outcome
        return self._outcome

    @cached_property
    def _outcome(self) -> Tree | Finding:
        try:
            self._runner.code.require("connect3board", "gametree")
            found = self._runner.probe("nodes", [game.moves for game in _right_tree()])
        except Finding as finding:
            if isinstance(finding, Stopped):
                finding.example = self._example(EMPTY_3X3, "a tree", finding.got, "_score")
            return finding
        if not found:
            return Failed("The tree has no root.", self._example(EMPTY_3X3, "a node", "None", ""))
        return {
            MoveList(3, 3, moves): StudentNode(
                _grid(node["drawing"]), node["score"], node["children"]
            )
            for moves, node in found.items()
        }

    def _example(self, game: MoveList, expected: str, got: str, attribute: str | None) -> Example:
        """With no attribute, the replay asks for the score."""
        if attribute is None:
            steps = "".join(f".get_child({move})" for move in game.moves[:-1])
            lines = (
                f"parent = tree.get_root_position(){steps}",
                "print(parent.get_children_scores())",
            )
        else:
            steps = "".join(f"._children[{move}]" for move in game.moves)
            lines = f"node = tree._root{steps}", f"print(node{'.' * bool(attribute)}{attribute})"
        replay = self._runner.code.replay(
            "from connect3board import Connect3Board",
            "from gametree import GameTree",
            "tree = GameTree(Connect3Board(3, 3))",
            *lines,
            modules=("connect3board", "gametree"),
        )
        return Example(game.grid, game.moves, expected, got, replay)


def _wrongly_scored(nodes: Tree) -> set[MoveList]:
    return {game for game, node in nodes.items() if node.score != str(minimax(game.position))}


@cache
def _right_tree() -> list[MoveList]:
    return list(every_game())


def _is_to_blame(game: MoveList, nodes: Tree) -> bool:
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


def _name(game: MoveList) -> str:
    return f"The node after the moves {game.moves}" if game.moves else "The root"


def _listed(columns: Sequence[object]) -> str:
    return f"children for columns {', '.join(map(str, columns))}" if columns else "no children"
