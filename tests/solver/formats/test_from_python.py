import random
from xml.etree import ElementTree

import numpy as np
import pytest

from c3.solver import (
    Board,
    Evaluator,
    IllegalMoveError,
    InputError,
    Position,
    build_table,
    lookup_many,
    new_game,
    parse,
    verify_table,
)
from c3.solver.connect3board import Connect3Board
from c3.solver.svg import draw_grid
from support import GAMES, random_game

CELLS = [[1, 0, 0], [1, 0, -1], [0, -1, 0]]
PLANES = np.stack([np.equal(CELLS, 1), np.equal(CELLS, -1)])


@pytest.mark.parametrize(
    "board",
    [
        CELLS,
        tuple(map(tuple, CELLS)),
        np.array(CELLS, np.float32),
        np.ravel(CELLS),
        [np.array(row, np.int8) for row in CELLS],
        np.array([CELLS]),
        PLANES,
        {"observation": PLANES.transpose(1, 2, 0).astype(np.int8), "action_mask": np.ones(9)},
        [(0, 0), (1, 2), (1, 0), (2, 1)],
        np.array([[0, 0], [1, 2], [1, 0], [2, 1]], np.uint8),
        [["X", None, float("nan")], ["x", "", "o"], [" ", "O", "."]],
        Board(parse("X../X.O/.O.")).get_cells(),
        repr(Board(parse("X../X.O/.O.")).get_cells()),
        Board(parse("X../X.O/.O.")),
    ],
)
def test_lists_and_arrays(board):
    assert parse(board, "tictactoe") == parse("X../X.O/.O.")


def test_the_counts_say_whose_plane_is_whose():
    seen_by_o = np.zeros((3, 3, 2), np.int8)
    seen_by_o[1, 1, 1] = 1
    assert str(parse(seen_by_o, "tictactoe")) == ".../.X./..."


def test_a_board_that_prints_itself():
    board = Connect3Board(3, 4)
    board.add_token(1)
    assert parse(board) == parse([1], cols=4)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_an_array_and_a_repr_read_back(game, recwarn):
    for position in random_game(game, random.Random(0)):
        assert parse(position.to_array(), game, first=1) == position
        assert parse(position) == eval(repr(position)) == position
    assert not recwarn


def test_lookup_many_takes_the_array():
    build_table(game := new_game())
    assert lookup_many(game, [parse("020").to_array()]).score.tolist() == [-1]


@pytest.mark.parametrize(
    "board", [None, 4453, b"0", object(), {1, 2}, [[0, 0], 1], np.zeros((3, 3, 3)), np.zeros(10**6)]
)
def test_what_is_no_board(board):
    with pytest.raises(InputError):
        parse(board)


@pytest.mark.slow
@pytest.mark.parametrize("number", [np.int8, np.uint8, np.int64])
def test_numpy_integers(number, tmp_path):
    game = new_game("connect", number(6), number(7), number(4))
    assert game == new_game("connect", 6, 7, 4)
    assert {type(field) for field in game} <= {int, bool}
    position = parse([number(6)] * 6, rows=number(6), cols=number(7), connect=number(4))
    with pytest.raises(IllegalMoveError, match="column 6 is full"):
        position.play(number(6))

    board = Board(start := Position(new_game("tictactoe")))
    board.apply_move(cell := np.array([1, 2], number), "X")
    assert board.position() == start.play(cell) == start.play((1, 2))
    board.undo_move(tuple(cell), "X")
    assert board.position() == start

    small = new_game()
    limits = {"jobs": number(2), "memory": np.int32(2**30)}
    assert build_table(small, tmp_path, **limits) == verify_table(small, tmp_path, **limits)
    searcher = Evaluator(tables=False, jobs=number(2))
    assert searcher.evaluate(parse("020"), np.int16(30_000)).value == (-1, 5)


def texts_in(svg):
    return [node.text for node in ElementTree.fromstring(svg) if node.tag.endswith("text")]


def test_a_position_draws_itself():
    assert texts_in(parse("020")._repr_svg_()) == [*"012", *"OO#"]


def test_an_evaluation_draws_itself(evaluator):
    page = evaluator.evaluate(parse("020"))._repr_html_()
    assert "0: # wins in 5 moves (best)<br>1: O wins in 2 moves<br>" in page
    assert page.count("#ffe58a") == 1
    assert "X has won" in evaluator.evaluate(parse("XXX/OO./..."))._repr_html_()


def test_a_grid_is_drawn_as_text_whatever_it_holds():
    svg = draw_grid([["<b>", "."], ['"&']], highlight=[(0, 1)])
    assert texts_in(svg) == ["0", "1", "<b>", '"&']
    assert svg.count("#ffe58a") == 1
