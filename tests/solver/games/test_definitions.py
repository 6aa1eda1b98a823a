import pickle
import re

import pytest

from c3.solver import Game, new_game
from c3.solver.games.catalogue import RULE_SETS
from c3.solver.games.game import usual_game
from support import GAMES, ROOT, lines_of


def test_only_rules_and_kernels_read_the_flags_of_a_game():
    readers = {
        path.stem
        for top in ("cli", "solver")
        for path in (ROOT / top).rglob("*.py")
        if re.search(r"game\.(gravity|counts_lines|line_loses)", path.read_text())
    }
    assert {name for name in readers if "kernel" not in name} == {
        "rules",
        "reachability",
        "symmetry",
        "prospects",
    }


def test_every_definition_is_among_the_tested_games():
    tested = {(game.name, game.connect) for game in GAMES}
    assert tested == {(r.name, length) for r in RULE_SETS.values() for length in r.variants}


@pytest.mark.parametrize("rule_set", RULE_SETS.values(), ids=RULE_SETS)
def test_the_limit_on_lines_is_that_of_the_largest_board(rule_set):
    side = rule_set.max_side
    assert rule_set.max_lines == max(len(lines_of(side, side, n)) for n in rule_set.variants)


def test_a_book_is_for_the_usual_size_with_any_walls():
    assert usual_game("walls").with_walls(1).book.name == "walls-book"
    assert new_game("walls", 5, 4).book is None
    assert new_game("tictactoe", 5, 5).book is None


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_game_is_plain_numbers_and_needs_only_its_first_seven(game):
    assert all(isinstance(field, int) for field in game)
    assert {game} == {pickle.loads(pickle.dumps(game)), Game(*game[:7])}
