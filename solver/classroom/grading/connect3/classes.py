"""The checks that call a student's classes: `winner`, `tree` and `scores`."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import combinations, islice
from typing import Annotated, NamedTuple

import msgspec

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
    Line,
    NotJudged,
    Runner,
    Stopped,
    wrong_shape,
)
from c3.solver.classroom.grading.connect3.screen import grids_in, without_colour
from c3.solver.classroom.grading.marks import Example
from c3.solver.games.wording import counted

RANDOM_GAMES = 16  # On each size.
SMALL_RANDOM_GAMES = 120  # Where games reach every edge, and so show a line that wraps round one.
NEAR_MISS_EVERY = 8  # Of the games that a line wins.
SHRUNK_GAMES = 8
SHORT_POSITIONS = 4000


class Question(NamedTuple):
    game: MoveList
    first_ply: int = 0  # Earlier positions are not asked about.


@lru_cache(1 << 13)  # Every student gets the same questions.
def _right_answers(question: Question) -> list[str]:
    game, first_ply = question
    return [repr(game.until(ply).winner) for ply in range(first_ply, len(game.moves) + 1)]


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
    *finished, spare = games.random_games(rows, cols, count + 1)
    whole = [*finished, games.drawn_game(rows, cols), *games.won_on_the_last_cell(rows, cols)]
    lines = list(games.line_games(rows, cols))
    # Some games are unfinished, or the questions themselves would give the answers away.
    whole.append(spare.until(-1))
    for game in lines[::NEAR_MISS_EVERY]:
        lines += [other for other in game.until(-1).children() if not other.winner][:1]
    questions = [*map(Question, whole), *(Question(game, len(game.moves) - 1) for game in lines)]
    return sorted(questions, key=lambda question: smallness(question.game))


def _wrong_answers(runner: Runner, questions: list[Question]) -> dict[MoveList, str]:
    """The first of each game."""
    try:
        items = [[*game, first_ply] for game, first_ply in questions]
        answers = runner.probe("winners", items, list[Line])
    except Stopped as stop:
        asked = {game.until(ply) for game, _ in questions for ply in range(len(game.moves) + 1)}
        if stop.doing and stop.doing in asked:
            stop.example = _winner_example(MoveList(*stop.doing), stop.got, runner.code)
        raise
    wrong = {}
    for question, said in zip(questions, answers, strict=True):
        right = _right_answers(question)
        if len(said) != len(right):
            raise wrong_shape()
        for at, answer in enumerate(said):
            if answer != right[at]:
                wrong[question.game.until(question.first_ply + at)] = answer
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


class StudentNode(msgspec.Struct):
    drawing: Line
    score: Line  # As Python spells it.
    children: Annotated[list[int], msgspec.Meta(max_length=1000)]  # The columns that have one.

    @property
    def grid(self) -> str | None:
        return _grid(self.drawing)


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
                example = self._example(game, game.grid, node.grid, f"{_node(game)}._gameboard")
                raise Failed(f"{_name(game)} holds the wrong board.", example)
            if sorted(node.children) != columns:
                expected = _listed(columns) if columns else "no children, since the game is over"
                children = f"{_node(game)}._children"
                example = self._example(game, expected, _listed(node.children), children)
                raise Failed(f"{_name(game)} has the wrong children.", example)
        if self._fault_of_positions:
            raise self._fault_of_positions
        if any(node.grid is None for node in nodes.values()):
            raise NotJudged("The tree has the right shape, but a node's _gameboard cannot be read.")

    def check_scores(self) -> None:
        """The scores that the AI gets count. Those may be worked out on demand."""
        stored = self._nodes()
        nodes = stored if self._fault_of_positions else self._with_scores_asked(stored)
        wrong = _wrongly_scored(nodes)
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
            shown = f"{_node(game)}._score"
            if nodes[game].score != stored[game].score:
                shown = f"{_position(game.until(-1))}.get_children_scores()"
            score = str(minimax(game.position))
            raise Failed(summary, self._example(game, score, nodes[game].score, shown))
        if wrong or len(nodes) < len(_right_tree()):
            raise NotJudged("The scores cannot be judged until the tree has the right nodes.")

    @cached_property
    def _fault_of_positions(self) -> Failed | None:
        """`get_root_position` and `get_child` must lead to the nodes that the tree has."""
        nodes = self._nodes()
        try:
            drawings = self._runner.probe("positions", [game.moves for game in nodes], Line | None)
        except Failed as failure:
            return failure
        for (game, node), drawing in zip(nodes.items(), drawings, strict=True):
            if drawing is None or _grid(drawing) not in (node.grid, None):
                got = "no position" if drawing is None else f"the position of {_grid(drawing)}"
                method = "get_child" if game.moves else "get_root_position"
                example = self._example(game, "the position of this board", got, _position(game))
                return Failed(f"{method} does not lead to the right node.", example)
        return None

    def _with_scores_asked(self, stored: Tree) -> Tree:
        """The same tree with the scores from `get_children_scores`, if it has positions."""
        parents = [game for game in stored if _children_in(stored, game)]
        answers = self._runner.probe("scores", [game.moves for game in parents], list[Line] | None)
        asked: dict[MoveList, str] = {}
        for parent, scores in zip(parents, answers, strict=True):
            if scores is not None:
                children = _children_in(stored, parent)
                if len(scores) >= 3:  # A shorter list leaves out the full columns.
                    scores = [scores[int(child.moves[-1])] for child in children]
                asked |= dict(zip(children, [*scores, *["None"] * 3], strict=False))
        if all(stored[game].score == score for game, score in asked.items()):
            return stored
        asked[EMPTY_3X3] = str(minimax(EMPTY_3X3.position))  # Nothing asks for the root's.
        return {
            game: StudentNode(node.drawing, asked.get(game, "None"), node.children)
            for game, node in stored.items()
        }

    def _nodes(self) -> Tree:
        if isinstance(self._outcome, Finding):
            raise self._outcome
        return self._outcome

    @cached_property
    def _outcome(self) -> Tree | Finding:
        try:
            self._runner.code.require("connect3board", "gametree")
            paths = [game.moves for game in _right_tree()]
            answers = self._runner.probe("nodes", paths, StudentNode | None)
        except Finding as finding:
            if isinstance(finding, Stopped):
                finding.example = self._example(EMPTY_3X3, "a tree", finding.got, "tree._root")
            return finding
        nodes = {game: node for game, node in zip(_right_tree(), answers, strict=True) if node}
        if EMPTY_3X3 not in nodes:
            example = self._example(EMPTY_3X3, "a node", "None", "tree._root")
            return Failed("The tree has no root.", example)
        for game in _right_tree()[1:]:
            parent = nodes.get(game.until(-1))
            if (game in nodes) != (parent is not None and int(game.moves[-1]) in parent.children):
                return wrong_shape()
        return nodes

    def _example(self, game: MoveList, expected: str, got: str, shown: str) -> Example:
        """The replay prints `shown`."""
        replay = self._runner.code.replay(
            "from connect3board import Connect3Board",
            "from gametree import GameTree",
            "tree = GameTree(Connect3Board(3, 3))",
            f"print({shown})",
            modules=("connect3board", "gametree"),
        )
        return Example(game.grid, game.moves, expected, got, replay)


def _node(game: MoveList) -> str:
    return "tree._root" + "".join(f"._children[{move}]" for move in game.moves)


def _position(game: MoveList) -> str:
    return "tree.get_root_position()" + "".join(f".get_child({move})" for move in game.moves)


def _children_in(nodes: Tree, game: MoveList) -> list[MoveList]:
    return [child for child in map(game.then, range(3)) if child in nodes]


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


@lru_cache(1 << 12)
def _grid(drawing: str) -> str | None:
    return next(iter(grids_in(without_colour(drawing))), None)


def _name(game: MoveList) -> str:
    return f"The node after the moves {game.moves}" if game.moves else "The root"


def _listed(columns: Sequence[object]) -> str:
    return f"children for columns {', '.join(map(str, columns))}" if columns else "no children"
