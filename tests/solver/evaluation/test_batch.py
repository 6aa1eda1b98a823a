"""`evaluate_many`, against plain minimax, known answers, and one position at a time."""

import json
import random
import threading

import numpy as np
import pytest

from c3.solver import (
    Evaluator,
    IllegalPositionError,
    InputError,
    Position,
    build_table,
    evaluate_many,
    new_game,
    parse,
)
from c3.solver.evaluation import batch, boards
from c3.solver.games.game import move_targets
from c3.solver.games.setup import choose_setup
from c3.solver.search.exact import Search
from c3.solver.tables import bulk
from support import (
    GAMES,
    OUTSIDE_TRUTH,
    minimax,
    needs_outside_truth,
    plain_children,
    random_game,
    searched,
    truth,
)

CONNECT_4 = new_game(connect=4)


def played(game, games, most_empties):
    rng = random.Random(1)
    history = (p for _ in range(games) for p in random_game(game, rng, prolong=True))
    return [position for position in history if position.empties <= most_empties]


def arrays_of(positions):
    return np.array([position.to_array() for position in positions])


def rows_of(game, labels):
    """Each board's value, its best move and its moves' values."""
    names = list(move_targets(game))
    for at, best in enumerate(labels.best):
        values = zip(labels.move_scores[at].tolist(), labels.move_plies[at].tolist(), strict=True)
        moves = {n: v for n, v, ok in zip(names, values, labels.legal[at], strict=True) if ok}
        yield (labels.score[at], labels.plies[at]), None if best < 0 else names[best], moves


def assert_same(one, other):
    assert all(np.array_equal(mine, theirs) for mine, theirs in zip(one, other, strict=True))


@pytest.mark.parametrize("game", searched(g for g in GAMES if Position(g).empties < 26), ids=str)
def test_labels_agree_with_plain_minimax(game):
    positions = played(game, 20, 6)
    labels = evaluate_many(game, arrays_of(positions))
    assert positions and labels.exact.all()
    for position, (value, best, moves) in zip(positions, rows_of(game, labels), strict=True):
        after = {
            m: minimax(game, child) for m, child in plain_children(game, str(position)).items()
        }
        assert value == minimax(game, str(position))
        assert moves == {move: (score, plies + 1) for move, (score, plies) in after.items()}
        assert moves[best] == value if moves else best is None


@pytest.mark.parametrize("game", searched(GAMES), ids=str)
def test_every_way_of_asking_agrees_with_one_position_at_a_time(game, searcher):
    rng = random.Random(2)
    positions = [p for _ in range(3) for p in random_game(game, rng, prolong=True)[-7:]]
    positions += [p.standard() for p in positions if p.standard().game == game]
    grids, names = list(map(str, positions)), list(move_targets(game))
    brief = evaluate_many(game, grids, moves=False)
    winners = [evaluate_many(game, grids, moves=moves, plies=False) for moves in (False, True)]
    assert (brief.legal, winners[1].plies, winners[1].move_plies) == (None, None, None)
    for at, (value, best, moves) in enumerate(rows_of(game, evaluate_many(game, grids))):
        answer = searcher.evaluate(positions[at])
        assert (value, moves) == (answer.value, answer.moves)
        assert (brief.score[at], brief.plies[at]) == value
        signs = {move: np.sign(score) for move, (score, _) in moves.items()}
        assert signs == {move: winners[1].move_scores[at, names.index(move)] for move in moves}
        assert {each.score[at] for each in winners} == {np.sign(value[0])}
        if moves:
            assert moves[best] == moves[names[brief.best[at]]] == value
            assert {signs[names[each.best[at]]] for each in winners} == {np.sign(value[0])}


@pytest.mark.slow
def test_compiled_steps_and_small_slabs_change_nothing(monkeypatch):
    game = new_game("tictactoe", 3, 4)
    cells = arrays_of(played(game, 20, 9))
    expected = evaluate_many(game, cells, jobs=1)
    for module in (boards, bulk):
        monkeypatch.setattr(module, "COMPILE_FROM", 0)
    monkeypatch.setattr(batch, "SLAB", 7)
    assert_same(evaluate_many(game, cells, jobs=3), expected)


@pytest.mark.slow
def test_a_table_and_the_books_spare_the_search(tmp_path, monkeypatch, evaluator):
    game = new_game("connect", 4, 4)
    cells = arrays_of(played(game, 10, 16))
    searched = evaluate_many(game, cells)
    build_table(game, tmp_path)
    monkeypatch.setattr(Search, "run", None)
    stored = evaluate_many(game, cells, db=tmp_path)
    assert_same(stored._replace(best=0), searched._replace(best=0))
    for start in (Position(CONNECT_4), parse("walls:...../...../...../...../.....")):
        [(value, _, moves)] = rows_of(start.game, evaluate_many(start.game, [start]))
        answer = evaluator.evaluate(start)
        assert (value, moves) == (answer.value, answer.moves)


@pytest.mark.parametrize("name", [pytest.param("tictactoe", marks=pytest.mark.slow), "walls"])
def test_each_board_may_have_its_own_walls(name):
    setup, rng = choose_setup(name, layout="10"), random.Random(1)
    positions = [Position(setup.draw(rng)) for _ in range(12)]
    labels = evaluate_many(setup.game, list(map(str, positions)))
    for position, (value, _, moves) in zip(positions, rows_of(setup.game, labels), strict=True):
        answer = Evaluator(tables=False).evaluate(position)
        assert (value, moves) == (answer.value, answer.moves)


@pytest.mark.slow
def test_labels_agree_with_the_walls_yardstick():
    known = [row for row in truth("walls_positions") if row["position"].count(".") <= 17]
    labels = evaluate_many("walls", [row["position"] for row in known])
    for row, (_, _, moves) in zip(known, rows_of(new_game("walls", 5, 5), labels), strict=True):
        assert " ".join(f"{r},{c}:{score}" for (r, c), (score, _) in moves.items()) == row["moves"]


@pytest.mark.slow
@needs_outside_truth
def test_kaggles_boards():
    rows = list(map(json.loads, (OUTSIDE_TRUTH / "kaggle_100.jsonl").read_text().splitlines()))
    labels = evaluate_many(CONNECT_4, [row["board"] for row in rows], plies=False)
    for row, scores, legal in zip(rows, labels.move_scores, labels.legal, strict=True):
        for_mover = scores[legal] * (-1) ** np.count_nonzero(row["board"])
        assert for_mover.tolist() == [np.sign(s) for s in row["move score"] if s != -99]


def test_boards_as_training_code_holds_them():
    positions = played(CONNECT_4, 4, 20)
    cells = arrays_of(positions)
    expected = evaluate_many(CONNECT_4, cells)
    movers = cells * np.array([(-1) ** position.ply for position in positions])[:, None, None]
    planes = np.stack([movers == 1, movers == -1], axis=1)
    for view, held in (
        ("mover", movers),
        ("mover", movers.astype(np.float32).reshape(-1, 42)),
        ("first", (cells % 3).astype(np.uint8)),
        ("first", cells.tolist()),
        ("first", cells.reshape(-1, 42).tolist()),
        ("second", -cells),
        ("mover", planes),
        ("mover", np.moveaxis(planes, 1, 3).astype(np.int8)),
        ("first", np.stack([cells == 1, cells == -1, cells == 0], axis=1)[:, :, ::-1]),
        ("first", [position.labelled for position in positions]),
    ):
        assert_same(evaluate_many("connect4", held, view=view), expected)
    assert evaluate_many(CONNECT_4, cells[:0]).move_scores.shape == (0, 7)


@pytest.mark.parametrize(
    ("game", "moves", "texts"),
    [
        ("connect4", [[3, 3, 2], [3, 3, 4, 4]], ["332", "3344"]),
        ("connect4", [[], np.array([3, 3, 2])], ["", "332"]),
        ("tictactoe", [[0, 1], [4, 0]], ["XO./.../...", "O../.X./..."]),
        ("tictactoe", [[(0, 1)], [[1, 1], [0, 0]]], [".X./.../...", "O../.X./..."]),
        ("tictactoe", [[0, 1, 2, 4, 3, 5, 7, 6, 8]], ["XOX/XOO/OXX"]),
    ],
)
def test_lists_of_moves(game, moves, texts):
    assert_same(evaluate_many(game, moves), evaluate_many(game, texts))


@pytest.mark.parametrize(
    ("boards", "complaint"),
    [
        ([[0], [4, 4]], "position 1, .* list of moves .* move 2"),
        ([[0], [9]], "position 1, .* list of moves"),
        ([[0.5]], "0.5 is not a move"),
        ([[0, 1, 2], [2, 1, 0], [1, 0, 2]], "expected the shape"),  # One board, or three games.
        (np.array([[0, 1], [4, 0]]), "expected the shape"),
        (np.ones((1, 3, 3, 3)), "set in two planes"),
        (np.zeros((1, 3, 3, 3)), "none of OpenSpiel's planes"),
    ],
)
def test_what_is_neither_boards_nor_moves(boards, complaint):
    with pytest.raises(InputError, match=complaint):
        evaluate_many("tictactoe", boards)


@pytest.mark.parametrize(
    ("cell", "mark", "complaint"),
    [((0, 0), -1, "floats"), ((5, 0), 7, "not 1, -1 or 0"), ((5, 0), 1, "turns alternate")],
)
def test_a_bad_board_is_named_by_its_index(cell, mark, complaint):
    cells = arrays_of([parse("3", connect=4)] * 5)
    cells[(3, *cell)] = mark
    with pytest.raises(InputError, match=f"position 3 .*{complaint}"):
        evaluate_many(CONNECT_4, cells)


def test_a_stray_mark_is_blamed_on_its_own_board():
    for usual, stray in ((2, -1), (-1, 2)):
        cells = arrays_of([parse("33", connect=4)] * 5)
        cells[:, 4, 3] = usual
        cells[3, 4, 3] = stray
        with pytest.raises(InputError, match=f"position 3 .* not 1, {usual} or 0"):
            evaluate_many(CONNECT_4, cells)


def test_the_view_is_stated_and_never_inferred():
    second_is_1 = [[[-1, 0, 0], [0, 0, 0], [0, 0, 0]], [[-1, -1, 0], [1, 1, 0], [0, 0, 0]]]
    with pytest.raises(IllegalPositionError, match=r"position 0 .*`view`"):
        evaluate_many("tictactoe", second_is_1)
    assert evaluate_many("tictactoe", second_is_1, view="second").best[1] == 2
    assert evaluate_many("tictactoe", second_is_1, view="mover").best[1] == 5
    for given, view in (
        (np.negative(second_is_1), "second"),
        (np.negative(second_is_1), "mover"),
        (["X../.../..."], "mover"),
        (second_is_1, "2"),
    ):
        with pytest.raises(InputError, match="`view`"):
            evaluate_many("tictactoe", given, view=view)


def test_repeats_and_mirror_images_are_searched_once(monkeypatch):
    position, sizes, run = played(CONNECT_4, 1, 24)[0], [], batch._run_tasks
    monkeypatch.setattr(batch, "_run_tasks", lambda *a: sizes.append(len(a[2])) or run(*a))
    cells, steps = position.to_array(), []
    labels = evaluate_many(CONNECT_4, [cells, cells[:, ::-1]] * 50, progress=steps.append)
    assert 0 < sum(sizes) <= 7
    assert labels.move_plies[0].tolist() == labels.move_plies[99, ::-1].tolist()
    assert steps[-1] == (100, 100) and steps == sorted(steps)


@pytest.mark.slow
def test_a_hard_board_holds_up_no_easy_one():
    game = new_game("connect", 6, 10, 4)
    easy = played(game, 3, 30)[-2]
    labels = evaluate_many(game, [Position(game), easy], time_ms=50)
    assert labels.exact.tolist() == [False, True]
    assert (labels.score[0], labels.plies[0], labels.best[0]) == (0, -1, -1)


@pytest.mark.slow
def test_an_interrupt_stops_every_thread():
    game, threads = new_game("connect", 6, 10, 4), threading.active_count()

    def interrupt(step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate_many(game, [Position(game)], progress=interrupt)
    assert threading.active_count() <= threads
