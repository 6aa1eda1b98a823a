import itertools
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c3.solver import IllegalPositionError, InputError, new_game, parse
from c3.solver.games import notation
from c3.solver.games.notation import parse_move
from c3.solver.games.setup import choose_setup
from support import all_positions


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (".../.#./.O.", "connect"),
        ("....../....../..O...", "connect"),
        ("w../.../...", "walls"),
        ("...../...../...../...../.....", "walls"),
        ("...../...../..x../...../.....", "walls"),
        ("...../...../...../...../..O..", "connect"),
        ("X../.O./..X", "tictactoe"),
        (".../.../...", "connect"),
        ("XXX/OOX/OOX", "tictactoe"),
    ],
)
def test_the_game_is_guessed(text, name):
    assert parse(text).game.name == name


@pytest.mark.parametrize("text", ["0021", "0,0,2,1", "0 0 2 1", '"0, 0, 2, 1",,', "0;0;2;1\r"])
def test_columns_however_they_are_separated(text):
    assert str(parse(text)) == ".../#../O#O"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("O.O/XXX/.O.", {}, "X had already won"),
        ("OX./.O./...", {}, "X moves first"),
        (".../.O./...", {}, "Connect 3: the token at 1,1"),
        (".../O../#..", {}, "no order of moves gives it, since O moves first"),
        ("XXX/OOO/...", {}, "both players"),
        ("XXX../OO.OO/XXX../O..../.....", {"game": "tictactoe"}, "X having already won"),
        ("447", {"rows": 6, "cols": 7}, "move 3, column 7.*one_based=True"),
        ("0000", {}, "move 4, column 0: the column is full"),
        ("010101", {}, "move 6.*already over"),
        ("0", {"one_based": True}, "columns 1 to 3"),
        ("0", {"rows": 8, "cols": 13}, "3 to 12 rows and columns"),
        ("0", {"game": "walls"}, "give a grid"),
        (".../../...", {}, "equally long"),
        (".../.?./...", {}, "'\\?' cannot be in a grid"),
        ("W../.../#.O", {}, "no walls"),
        (".../.../...", {"rows": 4}, "contradicts"),
        ("." * 2000, {}, "at most 1000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(text, options, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, **options)


@pytest.mark.parametrize("name", ["connect", "tictactoe", "walls"])
def test_exactly_the_reachable_grids_are_accepted(name):
    game, accepted = new_game(name), set()
    for cells in itertools.product([".", *game.tokens], repeat=9):
        with suppress(IllegalPositionError):
            accepted.add(notation.parse("{}{}{}/{}{}{}/{}{}{}".format(*cells), name))
    assert accepted == set(all_positions(game))


@given(st.text() | st.text("./XO#Wxo ,0127", max_size=30), st.booleans())
def test_any_text_is_a_position_or_a_clear_error(text, one_based):
    with suppress(InputError):
        position = parse(text, one_based=one_based)
        assert parse(str(position), position.game.name) == position
    with suppress(InputError):
        assert len(parse_move(text, new_game("walls"))) == 2


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({}, "Connect 3, 3x3"),
        ({"default": "walls"}, "Walls, 5x5 with 5 random walls"),
        ({"default": "walls", "rows": 4}, "Connect 3, 4x3"),
        ({"connect": 4}, "Connect 4, 6x7"),
        ({"game": "tictactoe"}, "Tic-tac-toe, 3x3"),
        ({"game": "tictactoe", "layout": "2"}, "Tic-tac-toe (3 in a row), 5x5 with 2 random walls"),
        ({"layout": "3x3"}, "Tic-tac-toe, 3x3"),
        ({"layout": "3X3", "game": "walls"}, "Walls, 5x5 with 16 walls"),
        ({"layout": "0"}, "Walls, 5x5"),
        ({"layout": "w..w/..../..../W..W"}, "Walls, 4x4 with 4 walls"),
        ({"game": "walls", "rows": 4, "cols": 3}, "Walls, 4x3"),
    ],
)
def test_board_flags(flags, expected):
    assert str(choose_setup(**flags)) == expected


@pytest.mark.parametrize("layout", ["11", "-1", "4x4", "X../.../...", ""])
def test_bad_layouts(layout):
    with pytest.raises(InputError, match="layout"):
        choose_setup(layout=layout)
