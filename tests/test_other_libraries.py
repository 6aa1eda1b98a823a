"""The manual's code for other libraries, against the real ones where they are installed."""

import random
import re
from functools import partial

import numpy as np
import pytest

from c3.solver import Position, evaluate, evaluate_many, new_game
from support import ROOT

PAGE = (ROOT / "docs/library.md").read_text(encoding="utf-8")
CONNECT_4, TIC_TAC_TOE = new_game("connect", 6, 7, 4), new_game("tictactoe")
GAMES = 10
MOST_EMPTIES_SEARCHED = 28


@pytest.fixture
def section(capsys):
    """Run a library's example, check what it prints, and return the names that it defines."""

    def run(library):
        pytest.importorskip(library)
        capsys.readouterr()
        code, names = re.search(rf"```python\n(import {library}\n.*?)```", PAGE, re.DOTALL)[1], {}
        exec(code, names)
        assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", code)
        return names[library], names["position_of"], names["c3_action"]

    return run


def play_alongside(game, moves, read, c3_action, step, rng):
    """Play one game here and there. `moves` holds our move for each of their actions.

    It returns the first player's score. c3 takes one side, once searching is quick.
    """
    position, c3_side = Position(game), rng.randrange(2)
    while not position.is_over:
        assert read() == position
        if position.ply % 2 == c3_side and position.empties <= MOST_EMPTIES_SEARCHED:
            answer, action = evaluate(position), c3_action()
            assert answer.moves[moves[action]].score == answer.value.score
        else:
            action = moves.index(rng.choice(position.moves()))
        step(action)
        position = position.play(moves[action])
    assert read() == position
    return position.score


@pytest.mark.parametrize(
    ("name", "game", "moves"),
    [
        ("connect_four", CONNECT_4, range(7)),
        ("tictactoe", TIC_TAC_TOE, [(row, col) for col in range(3) for row in range(3)]),
    ],
)
def test_pettingzoo(section, name, game, moves):
    pettingzoo, position_of, c3_action = section("pettingzoo")
    env, rng = pettingzoo.make("aec", f"classic/{name}-v3"), random.Random(1)
    for _ in range(GAMES):
        env.reset()
        calls = partial(position_of, env), partial(c3_action, env), env.step
        assert play_alongside(game, moves, *calls, rng) == env.rewards[env.possible_agents[0]]
        assert all(env.terminations.values())


@pytest.mark.parametrize(
    ("name", "game", "moves"),
    [
        ("connect_four", CONNECT_4, range(7)),
        ("connect_four(rows=4,columns=5,x_in_row=3)", new_game("connect", 4, 5), range(5)),
        ("tic_tac_toe", TIC_TAC_TOE, [divmod(action, 3) for action in range(9)]),
    ],
)
def test_open_spiel(section, name, game, moves):
    pyspiel, position_of, c3_action = section("pyspiel")
    rng = random.Random(1)
    for _ in range(GAMES):
        state = pyspiel.load_game(name).new_initial_state()
        calls = partial(position_of, state), partial(c3_action, state), state.apply_action
        assert play_alongside(game, moves, *calls, rng) == state.returns()[0]
        assert state.is_terminal()


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("connect_four", CONNECT_4),
        ("connect_four(rows=4,columns=5,x_in_row=3)", new_game("connect", 4, 5)),
        ("tic_tac_toe", TIC_TAC_TOE),
    ],
)
def test_open_spiels_tensors_and_histories_are_labelled(name, game):
    theirs, rng, states = pytest.importorskip("pyspiel").load_game(name), random.Random(1), []
    for _ in range(GAMES):
        state = theirs.new_initial_state()
        while not state.is_terminal():
            state = state.child(rng.choice(state.legal_actions()))
            if game.rows * game.cols - state.move_number() <= MOST_EMPTIES_SEARCHED:
                states.append(state)
    expected = evaluate_many(game, [str(state) for state in states])
    assert [row.nonzero()[0].tolist() for row in expected.legal] == [
        s.legal_actions() for s in states
    ]
    flat = [state.observation_tensor(at % 2) for at, state in enumerate(states)]
    tensors = np.reshape(flat, (-1, *theirs.observation_tensor_shape()))
    for boards in (tensors, flat, [state.history() for state in states]):
        assert all(map(np.array_equal, evaluate_many(game, boards), expected))


@pytest.mark.parametrize("game", [CONNECT_4, new_game("connect", 5, 4)], ids=str)
def test_kaggle(section, game):
    kaggle, position_of, c3_action = section("kaggle_environments")
    env = kaggle.make("connectx", {"rows": game.rows, "columns": game.cols, "inarow": game.connect})
    rng = random.Random(1)
    calls = (
        lambda: position_of(env.state[0].observation, env.configuration),
        lambda: c3_action(env.state[0].observation, env.configuration),
        lambda action: env.step([action, action]),  # Only the mover's counts.
    )
    for _ in range(GAMES):
        env.reset()
        assert play_alongside(game, range(game.cols), *calls, rng) == env.state[0].reward
        assert env.done
