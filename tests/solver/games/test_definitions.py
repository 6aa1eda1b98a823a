import pickle
import re

import pytest

from c3.solver import InputError, new_game
from c3.solver.games.catalogue import LINE_LENGTHS, RULE_SETS, WALLS
from c3.solver.games.game import usual_game
from c3.solver.games.rules import MAX_MERIT
from c3.solver.search.lookahead import PER_WIN
from support import GAMES, ROOT, lines_of


def test_only_rules_and_kernels_read_the_flags_of_a_game():
    readers = {
        path.stem
        for top in ("cli", "solver")
        for path in (ROOT / top).rglob("*.py")
        if re.search(r"game\.(gravity|counts_lines|line_loses)", path.read_text("utf-8"))
    }
    assert {name for name in readers if "kernel" not in name} == {
        "rules",
        "legality",
        "symmetry",
        "prospects",
        "proof",
        "faulty_minimax",
        "game",
        "calls",
        "engines",
    }


def test_every_definition_and_length_of_line_is_among_the_tested_games():
    assert {game.name for game in GAMES} == set(RULE_SETS)
    assert {game.connect for game in GAMES} == set(LINE_LENGTHS)


def test_merits_and_outlooks_have_room_on_the_largest_boards():
    assert 11 * 10 < MAX_MERIT > len(lines_of(WALLS.max_side, WALLS.max_side, 3))
    assert all(len(lines_of(11, 10, n)) << n < PER_WIN for n in LINE_LENGTHS)


@pytest.mark.parametrize(
    ("word", "label", "words"),
    [
        ("connect", "connect3", "Connect 3, 3x3"),
        ("Connect4", "connect4", "Connect 4, 6x7"),
        ("tictactoe3", "tictactoe", "Tic-tac-toe, 3x3"),
        ("tictactoe5", "tictactoe5", "Tic-tac-toe (5 in a row), 5x5"),
    ],
)
def test_a_label_names_a_game(word, label, words):
    assert (new_game(word).label, str(new_game(word))) == (label, words)
    assert new_game(label) == new_game(word)


def test_a_title_names_the_line_wherever_there_is_a_choice():
    assert new_game("tictactoe", 4, 4).title == "Tic-tac-toe (3 in a row)"
    assert new_game(connect=4) == new_game("connect", 6, 7, 4)
    with pytest.raises(InputError, match="connect4 has lines of 4, not 5"):
        new_game("connect4", connect=5)


def test_a_book_is_for_the_usual_size_with_any_walls():
    assert usual_game("walls").with_walls(1).book.name == "walls-book"
    assert new_game("walls", 5, 4).book is None
    assert new_game("tictactoe", 5, 5).book is None


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_game_is_plain_numbers(game):
    assert all(isinstance(field, int) for field in game)
    assert game == pickle.loads(pickle.dumps(game))
