import random

import pytest

from c3.cli.answers import draw
from c3.solver import Position, new_game
from c3.solver.connect3board import Connect3Board
from c3.solver.gametree import GameTree


@pytest.mark.parametrize("rows", range(3, 8))
@pytest.mark.parametrize("cols", range(3, 8))
def test_the_fast_rules_agree_with_the_teaching_board(rows, cols):
    rng = random.Random(10 * rows + cols)
    for _ in range(20):
        board, position = Connect3Board(rows, cols), Position(new_game("connect", rows, cols))
        while board.get_winner() is None:
            assert position.to_move == board.get_whose_turn()
            assert position.moves() == list(filter(board.can_add_token_to_column, range(-1, 8)))
            column = rng.choice(position.moves())
            assert board.add_token(column)
            position = position.play(column)
        assert position.is_over
        assert board.get_winner() == {1: "O", -1: "#", 0: board.DRAW}[position.score]
        assert str(board) == draw(position, compact=True)


def test_a_full_column_keeps_the_turn_and_a_copy_is_apart():
    board = Connect3Board(3, 4)
    twin = board.make_copy()
    assert [board.add_token(0) for _ in range(4)] == [True, True, True, False]
    assert (board.get_turn_number(), board.get_whose_turn()) == (3, "#")
    assert (twin.get_rows(), twin.get_columns(), twin.get_turn_number()) == (3, 4, 0)
    assert str(board) == " 0123\n|O   |\n|#   |\n|O   |\n------\n 0123"
    assert "O" not in str(twin)


def test_a_board_can_be_made_as_the_starter_makes_its_copies():
    cells = [[None] * 3, ["O", None, None], ["O", "#", "#"]]
    board = Connect3Board(3, 3, 4, cells)
    assert board.add_token(0)
    assert (board.get_winner(), board.get_turn_number(), cells[0][0]) == ("O", 5, None)
    with pytest.raises(ValueError, match="3 rows of 4 cells"):
        Connect3Board(3, 4, turn_number=4, board=cells)


def test_table_and_search_agree_with_the_whole_game_tree(evaluator, searcher):
    def nodes_below(node, position):
        for source in (evaluator, searcher):
            values = source.evaluate(position).moves
            scores = [values[column].score if column in values else None for column in range(3)]
            assert scores == node.get_children_scores()
        assert str(node.get_gameboard()) == draw(position)
        return 1 + sum(nodes_below(node.get_child(c), position.play(c)) for c in position.moves())

    root = GameTree(Connect3Board(3, 3)).get_root_position()
    assert nodes_below(root, Position(new_game())) == 3278
    assert root.get_child(-1) is None
