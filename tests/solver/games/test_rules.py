import csv
import itertools
import random

import pytest

from c3.solver import Board, Cell, IllegalMoveError, Player, Position, new_game, parse
from c3.solver.games import bits, symmetry
from c3.solver.games.symmetry import distinct_layouts, standard_form
from support import (
    GAMES,
    OUTSIDE_TRUTH,
    needs_outside_truth,
    plain_children,
    plain_score,
    random_game,
)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_random_games_follow_the_plain_rules(game):
    rng = random.Random(1)
    for prolong in [False, True] * (5 if game.is_small else 1):
        for position in random_game(game, rng, prolong):
            grid, board = str(position), Board(position)
            children = plain_children(game, grid)
            assert {move: str(position.play(move)) for move in position.moves()} == children
            assert position.score == board.score() == plain_score(game, grid)
            assert position.is_over == board.game_over() == (not children)
            assert eval(repr(position), {"parse": parse}) == position
            for move, child in children.items():
                board.apply_move(move, position.to_move)
                assert str(board) == child
                board.undo_move(move, position.to_move)
            assert board.position() == position


@needs_outside_truth
def test_all_finished_games_of_tic_tac_toe():
    with (OUTSIDE_TRUTH / "tic-tac-toe.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    assert len(rows) == 958
    for *cells, x_won in rows:
        position = parse("{}{}{}/{}{}{}/{}{}{}".format(*cells).replace("b", "."))
        assert position.is_over
        assert (position.score == 1) == (x_won == "true")


def test_overlapping_lines_all_count():
    assert parse("XXXXX/OO.OO/...../...../.....").score == 3
    assert parse("XXXX./OOO../...../...../.....").score == 1


@pytest.mark.parametrize("size", list(itertools.product((3, 4, 5), repeat=2)))
def test_symmetries_move_each_cell_as_named(size):
    game, turned = new_game("walls", *size), new_game("walls", *size[::-1])
    for row, col, turn in itertools.product(range(game.rows), range(game.cols), range(8)):
        r = game.rows - 1 - row if turn & symmetry.FLIP else row
        c = game.cols - 1 - col if turn & symmetry.MIRROR else col
        target, expected = game, game.bit(r, c)
        if turn & symmetry.TRANSPOSE:
            target, expected = turned, turned.bit(game.cols - 1 - c, game.rows - 1 - r)
        assert symmetry.transform(game, game.bit(row, col), turn) == expected
        assert symmetry.transform(target, expected, symmetry.inverse(turn)) == game.bit(row, col)


def test_layouts_up_to_symmetry():
    empty = new_game("walls", 5, 5)
    assert [len(list(distinct_layouts(empty, n))) for n in range(5)] == [1, 6, 49, 319, 1666]
    wide, tall = parse("W.../..../..W."), parse("..W/.../W../...")
    assert standard_form(wide.game)[0] == standard_form(tall.game)[0]


def test_squeeze_closes_up_bits():
    assert bits.squeeze(0b1010_0110, 0b1110_0011) == 0b101_10


def test_the_board_of_the_course():
    board = Board(parse("W../.../..."))
    twin = board.copy()
    board.apply_move((1, 1), Player.X)
    assert board.get_cells()[0][0] is Cell.WALL
    assert board.get_cells()[1][1] == Player.X == "X"
    assert twin.get_cells()[1][1] is Cell.EMPTY
    assert Player.X.other is Player.O
    assert len(board.moves()) == 7
    for move, cause in (((0, 0), "a wall"), ((1, 1), "taken"), ((3, 0), "no cell")):
        with pytest.raises(IllegalMoveError, match=cause):
            board.apply_move(move, Player.O)
    with pytest.raises(IllegalMoveError, match="no token"):
        board.undo_move((1, 1), Player.O)
    assert Board(Position(new_game())).first_player.other == "#"
