import random

import pytest

from c3.solver import Position, new_game, parse
from c3.solver.arena.agents.registry import BUILT_IN
from c3.solver.arena.referee import play_game
from support import GAMES, minimax, plain_children, plain_score, random_game, slow_if

UNHURRIED = 60_000


def started(name, game, evaluator):
    agent = BUILT_IN[name](evaluator)
    agent.start(game, "seed")
    return agent


@pytest.mark.parametrize("name", ["connect", "tictactoe"])
@pytest.mark.parametrize("side", [0, 1])
def test_solution_is_perfect_against_every_opponent(name, side, evaluator):
    game = new_game(name)
    agent, level, endings = started("solution", game, evaluator), {Position(game)}, set()
    while level:
        endings |= {position.score for position in level if position.is_over}
        following = set()
        for position in (position for position in level if not position.is_over):
            moves = position.moves()
            if position.ply % 2 == side:
                moves = [agent.choose(position, UNHURRIED).move]
                score, plies = minimax(game, str(position))
                assert minimax(game, str(position.play(moves[0]))) == (score, plies - 1)
            following.update(map(position.play, moves))
        level = following
    assert endings == {0, -1 if side else 1}


def test_solution_sets_traps(evaluator):
    game = new_game("tictactoe")
    agent = started("solution", game, evaluator)

    def win_rate(position):
        if position.is_over:
            return position.score == -1
        moves = [agent.choose(position, UNHURRIED).move] if position.ply % 2 else position.moves()
        return sum(win_rate(position.play(move)) for move in moves) / len(moves)

    assert round(win_rate(Position(game)), 3) == 0.916


@pytest.mark.parametrize("game", [GAMES[1], GAMES[6], GAMES[9]], ids=str)
@pytest.mark.parametrize(("name", "depth"), [("test", 1), ("naive", 4)])
def test_fixed_depth_agents_choose_as_plain_minimax_does(game, name, depth, evaluator):
    def value(grid, plies, sign):
        children = plain_children(game, grid).values() if plies else ()
        own = sign * plain_score(game, grid)
        return max((-value(child, plies - 1, -sign) for child in children), default=own)

    for position in random_game(game, random.Random(8), prolong=True)[:-1]:
        children, sign = plain_children(game, str(position)), (-1) ** position.ply
        expected = max(children, key=lambda move: -value(children[move], depth - 1, -sign))
        assert started(name, game, evaluator).choose(position, 1).move == expected


@pytest.mark.parametrize("game", [slow_if(game.connect > 3, game) for game in GAMES], ids=str)
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_move_is_legal_however_short_the_time(game, name, evaluator):
    agent = started(name, game, evaluator)
    for position in random_game(game, random.Random(9))[:-1:3]:
        assert agent.choose(position, 1).move in position.moves()


@pytest.mark.parametrize("game", [GAMES[0], GAMES[6], GAMES[9]], ids=str)
def test_given_time_the_heuristic_sees_to_the_end(game, evaluator):
    agent, rng = started("heuristic", game, evaluator), random.Random(10)
    for position in (p for _ in range(5) for p in random_game(game, rng)[:-1] if p.empties < 10):
        after = position.play(agent.choose(position, UNHURRIED).move)
        assert minimax(game, str(after))[0] == minimax(game, str(position))[0]


@pytest.mark.slow
def test_a_guess_is_marked_unproven(evaluator):
    position = parse("", rows=7, cols=7, connect=4)
    assert started("solution", position.game, evaluator).choose(position, 60).unproven


def test_a_seed_replays_a_game(evaluator):
    def moves(seed):
        agents = BUILT_IN["random"](evaluator), BUILT_IN["solution"](evaluator)
        return play_game(GAMES[6], ("a", "b"), agents, UNHURRIED, seed).moves

    assert moves(1) == moves(1) != moves(2)
