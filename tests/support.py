"""Known answers, random positions, and a minimax that shares no code with the solver."""

import csv
import signal
import sys
import time
from functools import cache
from pathlib import Path

import psutil
import pytest

from c3.solver import Position, new_game, parse
from c3.solver.search.engines import HARD_CELLS
from c3.solver.system.sandbox.systems import missing_sandbox

TESTS = Path(__file__).parent
ROOT = TESTS.parent
FIXTURES = TESTS / "fixtures"
OUTSIDE_TRUTH = ROOT.parent / "shared" / "truth"
C3 = [sys.executable, "-P", "-m", "c3.cli"]

needs_outside_truth = pytest.mark.skipif(
    not OUTSIDE_TRUTH.exists(), reason="other people's test files are not shipped"
)

# A new game is tested by being listed here.
GAMES = [
    new_game("connect", 3, 3),
    new_game("connect", 4, 5),
    new_game("connect", 7, 3),
    new_game("connect", 7, 7),
    new_game("connect", 4, 4, 4),
    new_game("connect", 6, 7, 4),
    new_game("tictactoe", 3, 3),
    new_game("tictactoe", 5, 4),
    parse("W..W./.W.../..W.W/W..W./..W..", "tictactoe").game,
    new_game("walls", 4, 3),
    new_game("walls", 5, 5),
    parse("....W/WW.../.W.../...../..W..").game,
    new_game("connect", 6, 7, 5),
    new_game("connect", 5, 9, 4),
    new_game("connect", 6, 10, 4),
    new_game("connect", 9, 12, 7),
    new_game("tictactoe", 4, 4, 4),
    new_game("tictactoe", 7, 6, 6),
]


def needs_own_kernel(game):
    """Whether a search of this game compiles code that the quick tests do without."""
    if game.connect == 4 and game.gravity:
        return not game.is_small or (game.rows * game.cols >= HARD_CELLS and game[:2] != (6, 7))
    return not game.is_small or game.connect > 3


def slow_if(is_slow, *values):
    """One case of a parametrized test."""
    return pytest.param(*values, marks=[pytest.mark.slow] if is_slow else [])


def slow_cases(*cases):
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


def searched(games):
    """The cases of a test that searches. Each kernel takes many seconds to compile."""
    return [slow_if(needs_own_kernel(game), game) for game in games]


needs_posix = pytest.mark.skipif(
    sys.platform == "win32", reason="uses the shell, signals or files of POSIX"
)
needs_sandbox = pytest.mark.skipif(bool(missing_sandbox()), reason="this system cannot confine")


def truth(name):
    with (TESTS / "truth" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def random_game(game, rng, prolong=False):
    """Every position of one random game. With `prolong`, nobody wins while they can help it."""
    history = [Position(game)]
    while moves := history[-1].moves():
        children = [history[-1].play(move) for move in moves]
        going_on = [child for child in children if prolong and not child.is_over]
        history.append(rng.choice(going_on or children))
    return history


def all_positions(game):
    level = {Position(game)}
    while level:
        yield from sorted(level)
        level = {position.play(move) for position in level for move in position.moves()}


def wait_until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "waited too long"
        time.sleep(0.005)


def heed_ctrl_c():
    """For a child: a test run in the background or by `nohup` would pass on ignoring these."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@cache
def lines_of(rows, cols, length):
    """Each line, as indices into a grid's text."""
    return [
        [(row + i * down) * (cols + 1) + col + i * right for i in range(length)]
        for row in range(rows)
        for col in range(cols)
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        if row + (length - 1) * down < rows and 0 <= col + (length - 1) * right < cols
    ]


def plain_score(game, grid):
    lines = ["".join(grid[at] for at in line) for line in lines_of(*game[:3])]
    lead = lines.count(game.tokens[0] * game.connect) - lines.count(game.tokens[1] * game.connect)
    winner = (lead > 0) - (lead < 0)
    return {"walls": lead, "misere": -winner}.get(game.name, winner)


def plain_children(game, grid):
    if game.name != "walls" and plain_score(game, grid):
        return {}
    first, second = game.tokens
    token = first if grid.count(first) == grid.count(second) else second
    children = {}
    for at in (at for at, cell in enumerate(grid) if cell == "."):
        row, col = divmod(at, game.cols + 1)  # In Connect, a lower cell replaces a higher one.
        children[col if game.name == "connect" else (row, col)] = grid[:at] + token + grid[at + 1 :]
    return dict(sorted(children.items()))


@cache
def minimax(game, grid):
    """(score, plies): the best score, then the quickest win or the slowest loss."""
    values = [minimax(game, child) for child in plain_children(game, grid).values()]
    if not values:
        return plain_score(game, grid), 0
    sign = 1 if grid.count(game.tokens[0]) == grid.count(game.tokens[1]) else -1
    score, plies = max(values, key=lambda v: (sign * v[0], -sign * v[0] * v[1]))
    return score, plies + 1


def assert_matches_minimax(evaluation):
    game, grid = evaluation.position.game, str(evaluation.position)
    after = {move: minimax(game, child) for move, child in plain_children(game, grid).items()}
    assert evaluation.value == minimax(game, grid)
    assert evaluation.moves == {move: (score, plies + 1) for move, (score, plies) in after.items()}
    if after:
        score, plies = after[evaluation.best]
        assert (score, plies + 1) == evaluation.value
