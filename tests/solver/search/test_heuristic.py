"""The guess that is played when time is short, against plain counting on a grid's text."""

import random

import pytest

from c3.solver import Position, new_game
from c3.solver.games.prospects import prospects
from c3.solver.games.rules import UNSETTLED, settled_merit
from c3.solver.search import lookahead
from c3.solver.search.calls import new_meter
from c3.solver.search.clock import Deadline
from c3.solver.search.lookahead import INFINITY, PER_WIN, outlook
from support import GAMES, lines_of, random_game, slow_if


def plain_prospects(position):
    game, grid = position.game, str(position)
    lines = ["".join(grid[at] for at in line) for line in lines_of(*game[:3])]
    first, second = (
        sum(2 ** line.count(token) for line in lines if set(line) <= {token, "."})
        for token in game.tokens
    )
    return second - first if position.ply % 2 else first - second


def plain_outlook(position, depth):
    merit = settled_merit(position.game, *position.sides)
    if merit != UNSETTLED:
        return merit * (8 if position.game.counts_lines else PER_WIN)
    if depth == 0:
        return plain_prospects(position)
    return max(-plain_outlook(position.play(move), depth - 1) for move in position.moves())


def after_answers(answers):
    """Time that runs out after so many of the kernel's answers, however long they take."""
    left = iter(range(answers))
    return Deadline(None, lambda: next(left, None) is None)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_prospects_are_the_movers_lead_in_open_lines(game):
    for position in random_game(game, random.Random(4), prolong=True):
        assert prospects(game, *position.sides) == plain_prospects(position)


@pytest.mark.parametrize("game", [slow_if(game.connect > 3, game) for game in GAMES], ids=str)
def test_the_outlook_is_minimax_over_prospects(game):
    for position in random_game(game, random.Random(5), prolong=True)[::3]:
        for depth in range(3 if position.empties < 30 else 2):
            found = outlook(position, depth, INFINITY, new_meter())
            assert found == plain_outlook(position, depth)


@pytest.mark.parametrize("rounds", [0, 1, 2])
@pytest.mark.parametrize("name", ["tictactoe", "walls"])
def test_a_hurried_first_move_takes_the_centre(name, rounds):
    game = new_game(name, 5, 5)
    assert lookahead.best_guess(Position(game), after_answers(25 * rounds)) == game.bit(2, 2)
