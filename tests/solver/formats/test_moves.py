"""Games as players write them."""

import random
from itertools import pairwise

import pytest

from c3.solver import InputError, new_game, parse
from c3.solver.formats.reader import read_moves
from c3.solver.formats.request import Settings
from support import random_game

FROM_1 = {"connect": 4, "one_based": True}


@pytest.mark.parametrize(
    "text",
    [
        "1. 4 4 2. 5 3",
        "1.4 4 2.5 3",
        "1. 4 4\r\n2. 5 3\r\n",
        "1. 4 4 3. 5 3",
        "1) 4, 2) 4, 3) 5, 4) 3",
        "(1) 4 (2) 4 (3) 5 (4) 3",
        "Move 1: 4\nMove 2: 4\nMove 3: 5\nMove 4: 3",
        "1.4 2.4 3.5 4.3 5.resign",
        "Game 7\n1. 4 4 2. 5 3",
        "d1 d2 e1 c1",
        "1. D1 d2 2. E1! c1?",
        "1. d d 2. e c",
        '["d1", "d2", "e1", "c1"]',
        "4.0 4.0 5.0 3.0",
    ],
)
def test_one_game_in_many_hands(text):
    assert parse(text, **FROM_1) == parse("connect4:3342")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.4 2.4 4.5", "number 4 stands where 3 is due"),
        ("2. 4 4", "number 2 stands where 1 is due"),
        ("1. 4 4 2. 5 3. 3 3", "number 2 has more or fewer moves"),
        ("1. 4 4 2 5 3", "number 1 needs a move or two"),
        ("1. 4 4 2. 5 3 3.", "number 3 needs a move or two"),
        ("1. 4 4 2. 5 3 1-0", "number 2 needs a move or two"),
        ("4 4 2. 5 3", "number them all"),
        ("1.0 2.0", "may be the number 1"),
        ("1. d1 4", "mix"),
        ("d1 d3", "move 2, d3: .* lands on d2"),
        ("d1 h1", "columns a to g"),
        ("a1 a2 a3 a4 a5 a6 a7", "full"),
    ],
)
def test_every_number_is_a_move_or_is_in_sequence(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, **FROM_1)


def test_letters_are_connect_4_unless_they_may_be_cells():
    assert parse("d1") == parse("connect4:3")
    with pytest.raises(InputError, match="may be cells; it reads with connect=4"):
        parse("a1 b1")
    with pytest.raises(InputError, match="row,col"):
        parse("a1 b1", "tictactoe")


@pytest.mark.parametrize(
    ("text", "settings", "written"),
    [
        ("1. 4 4 2. 5", FROM_1, ["4", "4", "5"]),
        ("d1 d2 e1", {}, ["d1", "d2", "e1"]),
        ("1. 0,0 1,1 2. 2,2", {}, ["0,0", "1,1", "2,2"]),
        ("[5, 1, 9]", {"game": "tictactoe", "one_based": True}, ["5", "1", "9"]),
    ],
)
def test_moves_are_given_back_as_they_were_written(text, settings, written):
    game = read_moves(text, Settings(**settings))
    position = game.start
    for move, name in zip(game.moves, written, strict=True):
        assert game.written(position, move) == name
        position = position.play(move)
    assert position == parse(text, **settings)


def test_a_board_has_no_moves():
    with pytest.raises(InputError, match="order of its moves"):
        read_moves("X../.O./...", Settings())


def test_a_numbered_game_with_one_word_lost_is_never_played_with_its_numbers():
    rng = random.Random(1)
    for _ in range(100):
        end = rng.choice(history := random_game(new_game("connect4"), rng)[:20])
        steps = pairwise(history[: end.ply + 1])
        columns = [str(one.move_into(one.filled ^ two.filled) + 1) for one, two in steps]
        step, words = rng.choice([1, 2]), []
        for at in range(0, len(columns), step):
            words += [f"{at // step + 1}.", *columns[at : at + step]]
        assert parse(" ".join(words), **FROM_1) == end
        if len(words) > 6:  # Only the last move may go unnoticed.
            del words[rng.randrange(len(words) - 2)]
            with pytest.raises(InputError):
                parse(" ".join(words), **FROM_1)
