import enum
import importlib.util
import json
import random
import textwrap
from pathlib import Path

import numpy as np
import pytest
from student_agents import CS50

from c3.solver import C3Error, Position, choose_move, new_game, play_match
from c3.solver.arena.agents.answers import kaggle_remark
from c3.solver.arena.agents.base import OVERAGE_MS
from c3.solver.arena.agents.kaggle import KaggleSolve
from c3.solver.arena.agents.python_host import ask
from support import GAMES, random_game

START = Position(new_game("connect", 4, 5))
needs_kaggle = pytest.mark.skipif(
    not importlib.util.find_spec("kaggle_environments"), reason="needs kaggle-environments"
)


def shown(position, time_ms=2000, overage_ms=0):
    """What a Kaggle agent is given."""
    seen = []
    ask(KaggleSolve(lambda *both: seen.extend(both)), position, time_ms, overage_ms)
    return seen


def test_an_agent_sees_the_board_from_the_top_and_its_own_mark():
    observation, configuration = shown(START.play(1).play(1).play(4), 1500)
    assert observation.board == observation["board"] == [*[0] * 10, 0, 2, 0, 0, 0, 0, 1, 0, 0, 1]
    assert (observation.mark, observation.step, observation.remainingOverageTime) == (2, 3, 0)
    assert (configuration.rows, configuration["columns"], configuration.get("inarow")) == (4, 5, 3)
    assert configuration.actTimeout == configuration.timeout == 1.5
    assert json.loads(json.dumps(observation)) == observation


@pytest.mark.parametrize(
    "source",
    [
        "def helper(obs, config): return 0\ndef my_agent(obs, config): return config.columns - 1",
        "def act(observation): return observation['mark'] + 3\nDEPTH = 3",
        "def agent(state, settings=None): return settings.rows",
        "def agent(): return 4",
        "def agent(board, config): return len(board.board) // config.columns",
        "def minimax(grid, depth=2): return 0\ndef my_agent(board): return board.mark + 3",
        "import copy\ndef f(obs): o = copy.deepcopy(obs); o.mark += 3; return o['mark']",
        "import pickle\ndef f(obs, conf): return pickle.loads(pickle.dumps(conf)).rows",
        "agent = lambda o, c: 4\nif __name__ == '__main__': raise SystemExit",
        "class Bot:\n def __call__(self, obs, config): return 4\nbot = Bot()",
        "def agent(obs, config):\n import numpy as np\n return np.argmax([0, 0, 0, 0, 1])",
        "def agent(obs, config):\n from beside import COLUMN\n return COLUMN",
        "def solve(grid, mark): return 4\ndef agent(obs, config): return solve(obs.board, 1)",
        "def solve(grid, mark, config): return config.rows\ndef f(obs, c): return solve(0, 1, c)",
        "def solve(board, player, time_ms): return 4\ndef agent(obs, config): return 0",
        "\ufeffdef agent(obs, config):\r\n\tprint('caf\u00e9')\r\n\treturn 4\r\n",
    ],
)
def test_the_right_function_of_a_file_plays(source, write):
    write("beside.py", "COLUMN = 4")
    assert choose_move(START, 10_000, write("submission.py", source)) == 4


def test_an_import_inside_the_agent_is_off_the_clock(write):
    write("heavy.py", "")
    source = """
        import sys

        def agent(obs, config):
            is_loaded = "heavy" in sys.modules
            import heavy
            return 2 if is_loaded else 0
    """
    assert choose_move(START, 60_000, write("submission.py", source)) == 2


@pytest.mark.parametrize("source", ["def pick(board, player): pass", "def main(): pass", "x = 1"])
def test_a_file_of_neither_kind_is_told_of_both(source, write):
    with pytest.raises(C3Error, match=r"defines no solve.* Kaggle"):
        choose_move(START, agent=write("agent.py", source))


def leftmost(observation, configuration):
    return observation.board.index(0)


@pytest.mark.parametrize("as_file", [False, True])
def test_it_plays_connect_and_says_so_elsewhere(as_file, write):
    file = write("submission.py", "def agent(obs, config): return obs.board.index(0)")
    agent = file if as_file else leftmost
    games = [play_match(a, "test", START.game, time_ms=10_000).records for a in (agent, "first")]
    assert [record.moves for record in games[0]] == [record.moves for record in games[1]]
    with pytest.raises(C3Error, match="Kaggle ConnectX agent, which plays only Connect, not Tic"):
        choose_move(Position(new_game("tictactoe")), agent=agent)


@needs_kaggle
@pytest.mark.parametrize("game", [game for game in GAMES if game.name == "connect"], ids=str)
def test_kaggle_shows_an_agent_the_same(game):
    from kaggle_environments import make

    history, seen = random_game(game, random.Random(5)), []

    def replay(observation, configuration):
        seen.append((observation, configuration))
        before, after = history[len(seen) - 1 : len(seen) + 1]
        return next(move for move in before.moves() if before.play(move) == after)

    size = {"rows": game.rows, "columns": game.cols, "inarow": game.connect}
    make("connectx", size).run([replay, replay])
    for position, (observation, configuration) in zip(history[:-1], seen, strict=True):
        theirs = [observation, {**configuration, "__raw_path__": ""}]
        assert shown(position, 2000, OVERAGE_MS) == theirs


@needs_kaggle
def test_kaggles_own_negamax_plays(write):
    package = Path(importlib.util.find_spec("kaggle_environments").origin).parent
    source = (package / "envs/connectx/connectx.py").read_text(encoding="utf-8")
    file = write("negamax.py", source.partition("\nagents = ")[0])
    match = play_match(file, "first", new_game("connect", 4, 5, 4), time_ms=20_000)
    assert [record.ending for record in match.records] == ["played", "played"]
    assert choose_move(START.play(0).play(4).play(0).play(4), 20_000, file) == 0


@pytest.mark.parametrize("as_file", [False, True])
def test_it_has_kaggles_board_and_clock_unless_they_are_chosen(as_file, write, monkeypatch):
    source = """if True:
        import time
        def agent(obs, config):
            if obs.step < 2:
                time.sleep(0.15)
                return 0 if obs.remainingOverageTime == 60 else 1
            return 0 if 0 < obs.remainingOverageTime < 59.9 and not obs.board[0] else 1
    """
    exec(source, names := {})
    agent = write("submission.py", source) if as_file else names["agent"]
    monkeypatch.setattr("c3.solver.arena.referee.DEFAULT_CLOCK_MS", 20)
    match = play_match(agent, lambda obs, _: 6 - obs.step // 2 % 2)
    assert (match.rows, match.cols, match.connect) == (6, 7, 4)
    assert (match.records[0].moves[::2], match.forfeits[0]) == ([0] * 4, 0)
    assert play_match(agent, "first", time_ms=20).forfeits == [2, 0]
    assert choose_move(START, 10_000, agent) == 1


@needs_kaggle
@pytest.mark.parametrize("column", ["1", "True", "np.int64(1)", "Column.B"])
def test_the_remark_is_for_the_moves_that_kaggle_refuses(column):
    from kaggle_environments import make

    names = {"np": np, "Column": enum.IntEnum("Column", "A B", start=0)}
    agent = eval(f"lambda obs, config: {column}", names)
    environment = make("connectx")
    environment.step([agent(0, 0), None])
    remark = kaggle_remark([ask(KaggleSolve(agent), START, 1).returned])
    assert bool(remark) == (environment.state[0].status == "INVALID")


def test_a_cs50_agent_plays_tic_tac_toe_unchanged(write):
    match = play_match(file := write("tictactoe.py", CS50), "solution")
    assert (match.game, match.draws) == ("tictactoe", 2)
    exec(CS50, names := {})
    assert choose_move("XX./OO./...", agent=names["minimax"]) == (0, 2)
    with pytest.raises(C3Error, match="plays only tic-tac-toe"):
        choose_move(START, agent=file)


@pytest.mark.parametrize(
    "loop",
    [
        "input('Your move: ')",
        "while True:\n  try: int(input())\n  except: pass",
        pytest.param("while True: pass", marks=pytest.mark.slow),
        "exit()",
    ],
)
def test_a_game_loop_that_runs_on_import_is_named(loop, write, monkeypatch):
    monkeypatch.setattr(
        "c3.solver.arena.agents.outside.START_SECONDS", 10 if "True: pass" in loop else 60
    )
    body = textwrap.indent(loop, " ")
    file = write("game.py", f"def solve(*_): return 0\ndef main():\n{body}\nmain()")
    line = 4 + loop.count("\n")
    with pytest.raises(C3Error, match=f'line {line} .* if __name__ == "__main__"'):
        choose_move(START, agent=file)
