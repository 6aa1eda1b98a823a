import random

import pytest

from c3.solver import InputError, Position, choose_move, new_game, play_match
from c3.solver.games.prospects import prospects
from c3.solver.games.rules import UNSETTLED, settled_merit
from c3.solver.search.lookahead_kernel import PER_WIN
from support import random_game

CONNECT_4 = new_game("connect", 6, 7, 4)


def plain_outlook(position, plies):
    merit = settled_merit(position.game, *position.sides)
    if merit != UNSETTLED:
        return merit * PER_WIN
    if plies == 0:
        return prospects(position.game, *position.sides)
    return max(-plain_outlook(position.play(move), plies - 1) for move in position.moves())


@pytest.mark.slow
@pytest.mark.parametrize("plies", [1, 2, 3, 5])
def test_a_rung_searches_its_number_of_plies(plies):
    for position in random_game(new_game("connect", 5, 4, 4), random.Random(plies))[:-1]:
        worth = {move: -plain_outlook(position.play(move), plies - 1) for move in position.moves()}
        assert worth[choose_move(position, agent=f"heuristic:{plies}")] == max(worth.values())


def test_the_clock_changes_no_move_and_costs_no_game():
    hurried, calm = (
        play_match("heuristic:7", "first", layout=3, seed=1, time_ms=ms) for ms in (1, 60_000)
    )
    assert [r.moves for r in hurried.records] == [r.moves for r in calm.records]
    assert hurried.forfeits[0] == 0


@pytest.mark.parametrize(
    ("higher", "lower", "games"),
    [("heuristic:1", "naive", 20), ("heuristic:4", "heuristic:1", 40),
     ("heuristic:8", "heuristic:4", 40)],
)  # fmt: skip
@pytest.mark.slow
def test_a_higher_rung_is_shown_stronger(higher, lower, games):
    result = play_match(higher, lower, CONNECT_4, games, seed=1, openings=4, time_ms=60_000)
    assert result.stronger == "a"


@pytest.mark.parametrize("depth", ["0", "13", "-1", "", "two", "2.5"])
def test_a_rung_that_is_not_there_is_refused_with_the_limit(depth):
    with pytest.raises(InputError, match="from 1 to 12"):
        choose_move(Position(CONNECT_4), agent=f"heuristic:{depth}")


@pytest.mark.parametrize("chance", [0, 0.3, 1])
def test_a_chance_of_a_random_move_is_seeded_and_the_same_in_a_name(chance):
    start, seeds = Position(new_game("connect", 3, 7)), range(400)
    moves = [choose_move(start, agent="first", random_chance=chance, seed=seed) for seed in seeds]
    assert moves == [choose_move(start, agent=f"First+random:{chance}", seed=s) for s in seeds]
    assert 1 - moves.count(0) / len(moves) == pytest.approx(chance * 6 / 7, abs=0.05 * bool(chance))


@pytest.mark.parametrize("chance", [-0.1, 1.5, float("nan"), "half", ""])
def test_a_chance_is_from_0_to_1(chance):
    for settings in ({"random_chance": chance}, {"agent": f"heuristic:1+random:{chance}"}):
        with pytest.raises(InputError, match="from 0 to 1"):
            choose_move("0", **settings)
