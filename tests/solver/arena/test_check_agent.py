"""The walk from the empty board, skipped wins, and networks."""

import subprocess
import sys

import numpy as np
import pytest
from student_agents import ALPHA_BETA, CORRECT, checked

from c3.solver import Board, InputError, Position, check_agent, evaluate_many, new_game, parse
from c3.solver.arena.debugging.network import plan_for
from c3.solver.games.setup import Setup
from c3.solver.search.clock import Deadline
from support import GAMES, all_positions, minimax

TIC_TAC_TOE = new_game("tictactoe")


def perfect_but_for(evaluator, position, blunder):
    def solve(board, player, time_limit_ms):
        here = board.position()
        return (
            blunder if here == position else here.move_into(evaluator.solve(here, Deadline()).cell)
        )

    return solve


@pytest.mark.parametrize(
    ("opening", "blunder"),
    [
        ("", 0),
        ("30", 0),
        pytest.param("001", 6, marks=pytest.mark.slow),
        pytest.param("0616", 0, marks=pytest.mark.slow),
    ],
)
def test_one_blunder_in_the_opening_is_found(evaluator, opening, blunder, monkeypatch):
    monkeypatch.setattr("c3.solver.arena.debugging.positions.USUAL_SAMPLE", 5)
    position = parse(opening, "connect4")
    report = check_agent(perfect_but_for(evaluator, position, blunder), "connect4")
    assert (report.passed, report.mistakes, report.cause) == (False, 1, None)
    assert parse(report.beaten_by, "connect4") == position.play(blunder)
    assert report.examples[0].position == position


def test_a_pass_says_how_deep_it_looked(c3):
    outcome = c3("check solution --connect 4 --positions 20")
    assert "nothing away in the first 3 moves" in " ".join(outcome.out.split())
    [report] = c3("check solution --connect 4 --positions 20 --json").json
    assert (report["positions"], report["walk_depth"], report["beaten_by"]) == (20, 3, None)


def test_the_game_that_beats_an_agent_is_its_own_and_is_the_shortest(c3):
    [report] = c3("check first --game connect --json").json
    position, scores = Position(new_game()), []
    for move in [*map(int, report["beaten_by"]), None]:
        scores.append(minimax(position.game, str(position))[0])
        position = position if move is None else position.play(move)

    def plies_to_a_mistake(position, side):
        moves = position.moves()[: 1 if position.ply % 2 == side else None]
        before, later = minimax(position.game, str(position))[0], []
        for child in map(position.play, moves):
            errs = position.ply % 2 == side and minimax(child.game, str(child))[0] != before
            later.append(1 if errs else 1 + plies_to_a_mistake(child, side))
        return min(later, default=99)

    assert scores[-2] != scores[-1]
    assert len(scores) - 1 == min(plies_to_a_mistake(Position(new_game()), s) for s in (0, 1))


def test_wins_that_are_passed_over_are_counted_but_pass():
    exec(ALPHA_BETA, names := {})
    report, skipped = checked(ALPHA_BETA), 0
    for position in all_positions(new_game()):
        if position.moves() and any(position.play(move).score for move in position.moves()):
            board = Board(position)
            player = board.first_player.other if position.ply % 2 else board.first_player
            skipped += not position.play(names["solve"](board, player, 1)[1]).score
    assert (report.passed, report.skipped_wins, skipped > 0) == (True, skipped, True)
    assert "100 - depth" in report.sections[-1].lines[0]
    assert checked(CORRECT["ten less the depth"]).skipped_wins == 0


def test_a_function_is_checked_with_nothing_that_a_browser_lacks():
    code = f"""
import sys, threading
sys.modules.update(dict.fromkeys(["numpy", "numba", "psutil", "msgspec", "typer", "tqdm"]))
threading.Thread.start = None
from c3.solver import check_agent, review
exec({ALPHA_BETA!r})
print(check_agent(solve, "connect").verdict, len(review("0011")))
"""
    checked(ALPHA_BETA)  # It leaves the table, whose making needs NumPy.
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.endswith("forfeits in 505 positions. 4\n"), result.stderr


def test_a_function_may_be_given_positions():
    report = check_agent(lambda board, player, ms: board.moves()[-1], positions=["XX./OO./..."])
    assert (report.positions, report.mistakes, report.examples[0].move) == (1, 1, (2, 2))


def first_legal(boards):
    return (boards[:, 0] == 0).argmax(axis=1)


def test_a_batch_is_judged_as_its_boards_are_one_by_one():
    positions = [one for one in all_positions(new_game()) if not one.is_over]
    counts = ("positions", "mistakes", "forfeits", "skipped_wins")
    expected = check_agent("first", "connect")
    arrays = np.array([one.to_array() for one in positions])
    for given in (None, positions, arrays):
        report = check_agent(first_legal, "connect", batched=True, positions=given)
        assert [getattr(report, key) for key in counts] == [
            getattr(expected, key) for key in counts
        ]
        assert report.examples[0].position.empties == expected.examples[0].position.empties


@pytest.mark.parametrize("form", ["numbers", "grid", "cell", "pair"])
def test_a_network_sees_the_mover_as_1_and_may_answer_in_any_form(form):
    def network(boards):
        labels = evaluate_many(TIC_TAC_TOE, boards, view="mover")
        mine = np.where((boards != 0).sum(axis=(1, 2)) % 2, -1, 1)[:, None]
        numbers = np.where(
            labels.legal, mine * labels.move_scores, 9.0
        )  # Illegal ones are ignored.
        pairs = np.stack(np.divmod(labels.best, 3), axis=1)
        return {"numbers": numbers, "grid": numbers.reshape(-1, 3, 3), "cell": labels.best}.get(
            form, pairs
        )

    assert check_agent(network, TIC_TAC_TOE, batched=True, positions=150).passed


def test_a_large_sample_is_asked_in_batches_and_then_walked():
    sizes = []

    def leftmost(boards):
        sizes.append(len(boards))
        return np.zeros(len(boards), int)

    report = check_agent(leftmost, "connect4", batched=True, positions=500)
    assert (report.positions, sizes, report.beaten_by) == (500, [500, 1], [0])
    assert report.forfeits > 0
    assert "column 0 is full" in report.examples[0].forfeit


@pytest.mark.parametrize("game", [GAMES[at] for at in (1, 5, 7, 11, 14)], ids=str)
def test_a_large_sample_holds_distinct_unfinished_positions(game):
    boards = plan_for(Setup(game), 300, "first", 1)[1]
    positions = list(map(boards.position, range(boards.size)))
    assert len(set(positions)) == 300
    assert all(parse(one.labelled) == one and not one.is_over for one in positions[::8])


@pytest.mark.parametrize(
    ("agent", "options", "cause"),
    [
        (lambda boards: boards, {}, r"a number for each move as \(505, 3\)"),
        (lambda boards: np.full(len(boards), 0.5), {}, "whole numbers"),
        (lambda boards: np.full((len(boards), 3), np.nan), {}, "nan for a legal move"),
        ("first", {}, "a function of an array"),
        (first_legal, {"positions": 0}, "from 1 to 100,000"),
        (first_legal, {"positions": []}, "no unfinished position"),
        (first_legal, {"game": "walls"}, "no place for walls"),
    ],
)
def test_a_bad_network_or_argument_is_named(agent, options, cause):
    with pytest.raises(InputError, match=cause):
        check_agent(agent, batched=True, **({"game": "connect"} | options))
