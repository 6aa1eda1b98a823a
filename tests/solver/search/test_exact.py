import random
import threading

import pytest

from c3.solver import Evaluator, Position, new_game, parse
from c3.solver.games.notation import format_move
from c3.solver.search import exact
from c3.solver.search.clock import Deadline, OutOfTime
from support import (
    GAMES,
    OUTSIDE_TRUTH,
    assert_matches_minimax,
    needs_outside_truth,
    random_game,
    searched,
    slow_cases,
    truth,
)

slow = pytest.mark.slow


@pytest.mark.parametrize(
    "game", searched(g for g in GAMES if g.rows * g.cols < 49 or g.connect > 6), ids=str
)
def test_search_agrees_with_plain_minimax(game, searcher):
    rng, is_large = random.Random(2), game.rows * game.cols > 42 or game.connect > 4
    games, empties = (4, 7) if not game.gravity else (12, 9) if is_large else (30, 12)
    endgames = [
        position
        for _ in range(games)
        for position in random_game(game, rng, prolong=True)
        if position.empties <= empties
    ]
    assert endgames
    for position in endgames:
        assert_matches_minimax(searcher.evaluate(position))


def test_known_connect_3_positions(searcher):
    for row in truth("connect3_positions"):
        position = parse(row["played"], rows=int(row["rows"]), cols=int(row["cols"]))
        evaluation = searcher.evaluate(position)
        assert str(position) == row["position"]
        assert evaluation.value == (int(row["score"]), int(row["plies"]))
        moves = (f"{move}:{score}/{plies}" for move, (score, plies) in evaluation.moves.items())
        assert " ".join(moves) == row["moves"]


@pytest.mark.parametrize(
    "inline_nodes", [exact.INLINE_NODES, *slow_cases(0)], ids=["inline", "threads"]
)
def test_known_walls_positions(inline_nodes, monkeypatch):
    monkeypatch.setattr(exact, "INLINE_NODES", inline_nodes)
    searcher = Evaluator(tables=False, jobs=4)
    for row in truth("walls_positions"):
        evaluation = searcher.evaluate(parse(row["position"], "walls"))
        assert evaluation.value.score == int(row["score"])
        moves = (f"{format_move(move)}:{value.score}" for move, value in evaluation.moves.items())
        assert " ".join(moves) == row["moves"]


@slow
def test_known_walls_layouts(searcher, evaluator):
    for row in truth("walls_layouts"):
        for source in (searcher, evaluator):
            evaluation = source.evaluate(parse(row["position"]), moves=False)
            assert evaluation.value.score == int(row["score"])


@slow
@needs_outside_truth
@pytest.mark.parametrize("name", ["Test_L1_R1", "Test_L2_R1", "Test_L2_R2", "Test_L3_R1"])
def test_pons_connect_4(name, searcher):
    for line in (OUTSIDE_TRUTH / "pons" / name).read_text().splitlines():
        played, expected = line.split()
        position = parse(played, connect=4, one_based=True)
        score, plies = searcher.evaluate(position, moves=False).value
        size = 22 - (position.ply + plies + 1) // 2
        assert score * (-1) ** position.ply * size == int(expected)


@pytest.mark.parametrize(
    "game",
    searched(new_game("connect", *board) for board in ((6, 7, 4), (5, 7, 4), (7, 6, 4), (7, 7, 3))),
    ids=str,
)
def test_threads_change_no_value_and_no_best_move(game):
    rng = random.Random(4)
    alone, team = exact.Search(game, jobs=1), exact.Search(game, jobs=3, inline_nodes=0)
    for _ in range(15):
        history = random_game(game, rng, prolong=True)
        position = history[min(3 if game.connect == 3 else 14, len(history) - 2)]
        assert team.solve(position, Deadline()) == alone.solve(position, Deadline())


@slow
def test_fhourstones_positions(searcher):
    for played, for_mover in (("45461667", 1), ("35333571", -1)):
        position = parse(played, connect=4, one_based=True)
        assert searcher.evaluate(position, None, moves=False).value.score == for_mover


@pytest.mark.parametrize(
    ("position", "value", "best"),
    [
        (parse("XXO/OX./O.."), (1, 1), [(2, 1), (2, 2)]),
        (parse("X../.O./..X"), (0, 6), [(0, 1), (1, 0), (1, 2), (2, 1)]),
        (parse("226744515337", connect=4, one_based=True), (1, 17), [3]),
        (parse("....W/WW.../.W.../...../..W.."), (1, 20), [(2, 3)]),
    ],
    ids=str,
)
def test_cases_that_other_solvers_got_wrong(position, value, best, searcher, evaluator):
    for source in (searcher, evaluator):
        assert source.evaluate(position).value == value
        assert source.best_moves(position, Deadline()) == best


def test_what_is_not_proven_is_none_and_leaves_no_thread(searcher):
    threads = threading.active_count()
    evaluation = searcher.evaluate(parse("", connect=4), time_ms=20)
    assert (evaluation.value, evaluation.best) == (None, None)
    assert evaluation.moves == dict.fromkeys(range(7))
    assert threading.active_count() == threads


@pytest.mark.parametrize(
    ("position", "value"),
    [
        (parse("226744515337", connect=4, one_based=True), (1, 17)),
        (parse("313305", rows=7, cols=7), (1, 31)),
        (parse("...../...../...../...../....."), (1, 25)),
        pytest.param(Position(new_game("tictactoe", 5, 6, 4)), (1, 11), marks=slow),
    ],
    ids=str,
)
def test_stopped_searches_store_nothing_false(position, value):
    search, stops = exact.Search(position.game, jobs=2), 0
    for nodes in range(1, 3000, 37):
        search._inline_nodes, patience = nodes, iter(range(nodes % 40))
        try:
            search.solve(position, Deadline(None, lambda p=patience: next(p, None) is None))
        except OutOfTime:
            stops += 1
    assert stops > 10
    assert position.value_of(search.solve(position, Deadline())[0]) == value


@pytest.mark.parametrize(
    ("position", "nodes"),
    [
        (parse("313305", rows=7, cols=7), 5_723),
        (parse("45461667", connect=4, one_based=True), 2_425),
        (Position(new_game("walls", 5, 5)), 139_668),
        pytest.param(Position(new_game("tictactoe", 5, 6, 4)), 6_303, marks=slow),
    ],
    ids=str,
)
def test_node_counts_show_any_change_to_the_search(position, nodes):
    search = exact.Search(position.game, jobs=1, inline_nodes=1 << 60)
    search.solve(position, Deadline())
    assert search.nodes == nodes
