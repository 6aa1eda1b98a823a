"""The check `winner`: `get_winner` is right on all 25 sizes."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

from c3.solver.classroom.grading.connect3 import games
from c3.solver.classroom.grading.connect3.games import Played, smallness
from c3.solver.classroom.grading.connect3.runner import Runner
from c3.solver.classroom.grading.connect3.verdicts import Failed, Stopped
from c3.solver.classroom.grading.marks import Example

RANDOM_GAMES = 16  # On each size.
SMALL_RANDOM_GAMES = 120  # Where games reach every edge, and so show a line that wraps round one.
SHRUNK_GAMES = 8
SHORT_POSITIONS = 4000


class Question(NamedTuple):
    game: Played
    first_ply: int = 0  # Earlier positions are not asked about.


class WrongWinner(Failed):
    def __init__(self, game: Played, answer: str, sizes: int, module: str) -> None:
        super().__init__(
            f"get_winner is wrong on at least {sizes} of the {len(games.SIZES)} sizes. "
            f"Here the board has {game.size}.",
            _example(game, answer, module),
        )
        self.game = game


def check_winner(runner: Runner) -> None:
    runner.code.require("connect3board")
    wrong: dict[Played, str] = {}
    for size in games.SIZES:
        wrong |= _wrong_answers(runner, _questions(*size))
    if wrong:
        sizes = len({game[:2] for game in wrong})
        shrunk = [
            _shrink(runner, game, wrong) for game in sorted(wrong, key=smallness)[:SHRUNK_GAMES]
        ]
        wrong |= _wrong_answers(runner, _shorter_than(min(shrunk, key=smallness)))
        game = min(wrong, key=smallness)
        raise WrongWinner(game, wrong[game], sizes, runner.code.files["connect3board"].stem)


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


def _wrong_answers(runner: Runner, questions: list[Question]) -> dict[Played, str]:
    """The first of each game."""
    try:
        answers = runner.probe("winners", [[*game, first_ply] for game, first_ply in questions])
    except Stopped as stop:
        if stop.doing:
            game, module = Played(*stop.doing), runner.code.files["connect3board"].stem
            stop.example = _example(game, stop.got, module)
        raise
    wrong = {}
    for (game, first_ply), said in zip(questions, answers, strict=True):
        for ply, answer in enumerate(said, first_ply):
            if answer != repr(game.until(ply).winner):
                wrong[game.until(ply)] = answer
                break
    return wrong


def _shrink(runner: Runner, game: Played, wrong: dict[Played, str]) -> Played:
    """Take moves, rows and columns away while the answer stays wrong. It adds to `wrong`."""
    while True:
        smaller = [Question(other) for other in dict.fromkeys(_smaller(game)) if other.is_legal]
        if not (found := _wrong_answers(runner, smaller)):
            return game
        wrong |= found
        game = min(found, key=smallness)


def _shorter_than(game: Played) -> list[Question]:
    """Shrinking cannot find a different game, so the board's first positions are all tried."""
    first = islice(games.every_position(game.rows, game.cols), SHORT_POSITIONS)
    return [
        Question(other, len(other.moves)) for other in first if len(other.moves) < len(game.moves)
    ]


def _smaller(game: Played) -> Iterator[Played]:
    rows, cols, moves = game
    for count in (1, 2):
        for dropped in combinations(range(len(moves)), count):
            kept = (move for at, move in enumerate(moves) if at not in dropped)
            yield Played(rows, cols, "".join(kept))
    if rows > 3:
        yield Played(rows - 1, cols, moves)
    for gone in range(cols if cols > 3 else 0):
        if str(gone) not in moves:
            yield Played(rows, cols - 1, "".join(str(int(m) - (int(m) > gone)) for m in moves))


def _example(game: Played, got: str, module: str) -> Example:
    replay = (
        f"from {module} import Connect3Board\n"
        f"board = Connect3Board({game.rows}, {game.cols})\n"
        f"for column in {[int(move) for move in game.moves]}:\n"
        "    board.add_token(column)\n"
        "print(board.get_winner())"
    )
    return Example(game.position, game.moves, repr(game.winner), got, replay)
