"""Longer lines and larger boards, against the C yardsticks and published values."""

import csv
import random
import shutil
import subprocess

import pytest

from c3.solver import Evaluator, InputError, Position, new_game, parse
from c3.solver.arena.agents.built_in import SolutionAgent
from c3.solver.games import rules
from c3.solver.games.proof import Proof
from c3.solver.search import clock, exact
from c3.solver.search.clock import Deadline, Unfinished
from c3.solver.search.exact import Search
from support import OUTSIDE_TRUTH, TESTS, needs_outside_truth, needs_posix, random_game, searched

slow = pytest.mark.slow
needs_c = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


def yardstick(name, folder, *options):
    source = TESTS / "benchmark/yardsticks" / f"{name}.c"
    subprocess.run(["cc", "-O2", *options, source, "-o", folder / name], check=True)

    def values(lines, *arguments):
        command, text = [folder / name, *arguments], "\n".join(lines)
        output = subprocess.run(command, input=text, capture_output=True, text=True).stdout
        return [tuple(map(int, row.split()[1:3])) for row in output.splitlines()]

    return values


@pytest.fixture(scope="module")
def mnk_search(tmp_path_factory):
    return yardstick("mnk_search", tmp_path_factory.mktemp("c"))


def after(game, plies, rng):
    """A position in which neither side could have made a line, and the moves to it."""
    while True:
        position, moves = Position(game), []
        for _ in range(plies):
            quiet = [
                move
                for move in rng.sample(position.moves(), min(4, len(position.moves())))
                if rules.settled_merit(game, *position.play(move).sides) == rules.UNSETTLED
            ]
            if not quiet:
                break
            position, moves = position.play(quiet[0]), [*moves, quiet[0]]
        else:
            return position, moves


@slow
@needs_c
@needs_posix
@pytest.mark.parametrize(
    ("size", "plies"),
    [((4, 4, 4), 2), ((5, 5, 4), 4), ((5, 6, 4), 7), ((6, 5, 4), 10), ((6, 7, 4), 20),
     ((7, 7, 3), 2), ((6, 7, 5), 10), ((7, 7, 5), 20), ((7, 7, 6), 8), ((7, 7, 7), 3)],
    ids=str,
)  # fmt: skip
def test_tic_tac_toe_agrees_with_the_yardstick(size, plies, mnk_search, searcher):
    game, rng = new_game("tictactoe", *size), random.Random(plies)
    positions = [after(game, plies + number % 3 * (size[2] > 3), rng)[0] for number in range(24)]
    answers = [searcher.evaluate(position, moves=False) for position in positions]
    assert [a.value for a in answers] == mnk_search(map(str, positions), str(game.connect), "16")
    for position, (_, (score, left), best, *_) in zip(positions, answers, strict=True):
        assert searcher.evaluate(position.play(best), moves=False).value == (score, left - 1)


@slow
@needs_c
@needs_posix
@pytest.mark.parametrize(
    ("size", "plies"),
    [((7, 8, 4), 34), ((6, 7, 5), 18), ((6, 10, 4), 40), ((5, 9, 4), 22)],
    ids=str,
)
def test_connect_agrees_with_the_yardstick(size, plies, searcher, tmp_path):
    game, rng = new_game("connect", *size), random.Random(plies)
    options = map("-D{}={}".format, ("ROWS", "COLS", "LINE"), size)
    positions, moves = zip(*(after(game, plies + n % 2, rng) for n in range(20)), strict=True)
    expected = yardstick("connect_wide", tmp_path, *options)("".join(map(str, m)) for m in moves)
    assert [searcher.evaluate(position, moves=False).value for position in positions] == expected


@slow
@needs_outside_truth
@pytest.mark.parametrize(
    "name", ["5x9_endgame_L1", "5x9_midgame_L2", "6x10_endgame_L1", "6x10_midgame_L1"]
)
def test_steiningers_positions(name, searcher):
    rows, cols = map(int, name.split("_")[0].split("x"))
    for line in (OUTSIDE_TRUTH / "steininger" / f"{name}.txt").read_text().splitlines():
        moves, expected = line.split()
        position = parse(list(map(int, moves)), rows=rows, cols=cols, connect=4)
        score, plies = searcher.evaluate(position, moves=False).value
        size = (rows * cols + 2 - position.ply - plies) // 2
        assert score * (-1) ** position.ply * size == int(expected)


@slow
@needs_outside_truth
def test_published_empty_boards(searcher):
    """Those that take moments. The benchmark solves the larger ones."""
    with (OUTSIDE_TRUTH / "empty_boards.csv").open() as file:
        for row in csv.DictReader(file):
            game = new_game(row["game"], *(int(row[key]) for key in ("rows", "cols", "line")))
            is_quick = game.rows * game.cols <= (30 if game.gravity else 42)
            if is_quick and game.is_small:
                value = searcher.evaluate(Position(game), moves=False).value
                assert value == (int(row["score"]), int(row["plies"])), game


def test_a_board_must_fit_two_words():
    assert new_game("connect", 10, 10, 7).is_wide and not new_game("connect", 7, 8).is_wide
    with pytest.raises(InputError, match="11 rows has at most 10 columns"):
        new_game("connect", 11, 11)


@slow
def test_threads_share_a_wide_table():
    game, rng = new_game("connect", 6, 10, 4), random.Random(3)
    alone, team = Search(game, 1, memory=0), Search(game, 3, memory=0, inline_nodes=0)
    for _ in range(8):
        position, _ = after(game, 30, rng)
        assert team.solve(position, Deadline()) == alone.solve(position, Deadline())


def test_the_best_line_keeps_the_value_to_the_end(searcher):
    position = parse("226744515337", connect=4, one_based=True)
    line = searcher.best_line(position, Deadline())
    for move in line:
        position = position.play(move)
    assert (position.score, len(line)) == (1, 17)


@pytest.mark.parametrize(
    "game",
    searched([new_game("connect", 5, 5, 4), new_game("tictactoe", 5, 6, 4)]),
    ids=str,
)
def test_what_an_unfinished_search_has_proven_is_true(game, searcher, monkeypatch):
    """In slices of a few nodes, with the deadline after each number of them in turn."""
    rng, words, losing_moves_beside_a_win = random.Random(5), set(), 0
    positions = [random_game(game, rng, prolong=True)[5] for _ in range(8)]
    truths = [searcher.evaluate(position, None) for position in positions]
    monkeypatch.setattr(clock, "HAS_THREADS", False)
    monkeypatch.setattr(exact, "SLICE_NODES", 100)
    monkeypatch.setattr(exact, "INLINE_NODES", 1)
    evaluator = Evaluator(tables=False, jobs=1, memory=1)
    for position, truth in zip(positions, truths, strict=True):
        mover = -1 if position.ply & 1 else 1
        for patience in (int(1.3**n) for n in range(20)):
            evaluator.searches.of(game, Deadline()).forget()
            asked = iter(range(patience))
            deadline = Deadline(None, lambda asked=asked: next(asked, None) is None)
            answer = evaluator.evaluate_until(position, deadline, moves=True)
            assert answer.best is None or truth.moves[answer.best] == truth.value
            for move, (low, high) in answer.move_bounds.items():
                assert low <= truth.moves[move].score <= high
                is_won = answer.bounds == (mover, mover)
                losing_moves_beside_a_win += is_won and truth.moves[move].score != mover
            if answer.value:
                assert answer.value == truth.value
                break
            assert answer.bounds.low <= truth.value.score <= answer.bounds.high
            words.add(answer.describe().lstrip("XO# "))
    assert {"not proven in time", "wins, but how soon is not proven"} <= words
    assert losing_moves_beside_a_win


@pytest.mark.parametrize(
    ("low", "ceilings", "move", "unproven"),
    [(3, [9, 9, 9], 0, False), (0, [9, 9, 9], 0, True), (-9, [-1, -1, 5], 2, True)],
)
def test_solution_keeps_what_is_proven(low, ceilings, move, unproven, monkeypatch):
    position, evaluator = Position(new_game("connect", 7, 3)), Evaluator()
    cells = [position.game.bit(6, col) for col in range(3)]

    def run_out(*_):
        children = {cell: Proof(low=-high) for cell, high in zip(cells, ceilings, strict=True)}
        raise Unfinished(children | {cells[0]: children[cells[0]]._replace(high=-low)})

    monkeypatch.setattr(evaluator, "solve", run_out)
    assert SolutionAgent(evaluator).choose(position, 100)[:2] == (move, unproven)
