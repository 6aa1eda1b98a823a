import random
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c3.solver import InputError, Position, new_game
from c3.solver.arena.agents import outside, protocol, rust
from c3.solver.arena.agents.registry import resolve
from c3.solver.arena.referee import play_game, ready_alone
from c3.solver.system.children import LOG_BYTES
from support import FIXTURES, GAMES, gone, random_game, wait_until

TIC_TAC_TOE = new_game("tictactoe")
SLEEP = [sys.executable, "-c", "import time; time.sleep(60)"]
SOLVE = "def solve(board, player, time_limit_ms):\n"


def against_first(spec, game=TIC_TAC_TOE, time_ms=10_000, **where):
    agents = resolve(str(spec), **where)(None), resolve("first")(None)
    return play_game(game, ("guest", "first"), agents, time_ms, 0)


def program(script, folder):
    (folder / "program.py").write_text(f"import os, subprocess, sys, time\n{script}")
    return f'cmd:"{sys.executable}" -u "{folder / "program.py"}"'


@pytest.mark.parametrize("game", [GAMES[1], TIC_TAC_TOE, new_game("walls", 5, 5)], ids=str)
def test_a_python_agent_may_print_import_and_change_its_board(game, write):
    write("team/solver.py", "def pick(board): return board.moves()[0]")
    path = write(
        "team/agent.py",
        """
        import os, sys
        from solver import pick
        print("ready\\nmove 9,9")

        def solve(board, player, time_limit_ms):
            assert time_limit_ms == 10000 and player.other != player == board.first_player
            assert sys.stdin.read() == ""
            print("move 9,9\\n" * 20000, end="unfinished")
            os.system("echo move 8,8")
            move = pick(board)
            board.apply_move(move, player)
            return (0, *move) if isinstance(move, tuple) else move
        """,
    )
    record = against_first(path, game)
    assert (record.ending, record.moves) == ("played", against_first("first", game).moves)


def test_a_python_agent_may_spawn_processes_and_use_lists_for_moves(write):
    path = write(
        "agent.py",
        """
        import multiprocessing

        def pick(moves):
            return list(moves[0])

        def solve(board, player, time_limit_ms):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                move = pool.apply(pick, [board.moves()])
            board.apply_move(move, player)
            board.undo_move(move, player)
            return move
        """,
    )
    assert against_first(path).ending == "played"


def test_a_command_gets_the_protocols_lines(tmp_path):
    script = r"""
print("hello\nready")
for move in (b"1,1", b"0,2", b"2,0"):
    with open("turns", "a") as turns:
        print(input(), file=turns)
    os.write(1, b"move ordering\nmove %s\r\n" % move)
"""
    record = against_first(program(script, tmp_path), folder=tmp_path)
    assert (record.ending, record.winner) == ("played", 0)
    assert (tmp_path / "turns").read_text().splitlines()[1] == "tictactoe O../.X./... X 10000"


@pytest.mark.parametrize(
    ("source", "ending", "words"),
    [
        (SOLVE + "  return 0, 0", "illegal", "0,0 is taken"),
        (SOLVE + "  return 7, -1", "illegal", "no cell"),
        (SOLVE + "  pass", "illegal", "returned None, which is not a row and a column"),
        (SOLVE + "  return 1.5, 'a b'", "illegal", "(1.5,"),
        (SOLVE + "  raise KeyError('oops')", "crash", "KeyError: 'oops'"),
        (SOLVE + "  import os; os.kill(os.getpid(), 9)", "crash", " 9"),
        (SOLVE + "  while True: print('x' * 10**6)", "crash", "flooded"),
        (SOLVE + "  print('talk\\n' * 999); raise KeyError('late')", "crash", "KeyError: 'late'"),
        ("def solve(:", "crash", "SyntaxError"),
        ("x = 1", "crash", "defines no solve"),
    ],
)
def test_a_faulty_python_agent_forfeits_with_the_reason(source, ending, words, write, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    record = against_first(write("agent.py", source))
    assert (record.ending, record.winner) == (ending, 1)
    assert words in record.detail
    assert "python_host" not in record.detail
    assert len(record.detail) < 2 * LOG_BYTES


@pytest.mark.parametrize(
    ("script", "ending", "words"),
    [
        pytest.param(
            "os.write(2, b'stuck'); input()",
            "timeout",
            "not ready after 10 s; its output ended:\nstuck",
            marks=pytest.mark.slow,
        ),
        ("print('ready'); time.sleep(60)", "timeout", "200 ms (it was over 1000 ms late)"),
        ("print('ready'); os.close(1); os.close(2); time.sleep(60)", "timeout", "no move"),
        pytest.param(
            "input('ready\\n'); print('move banana'); time.sleep(60)",
            "illegal",
            "banana",
            marks=pytest.mark.slow,
        ),
        (f"subprocess.Popen({SLEEP}); print('ready'); os._exit(3)", "crash", "status 3"),
        ("while True: print('y\\n' * 999)", "crash", "flooded"),
        ("while True: os.write(1, bytes(9999))", "crash", "flooded"),
    ],
)
def test_a_faulty_command_forfeits_with_the_reason(script, ending, words, monkeypatch, tmp_path):
    monkeypatch.setattr(outside, "START_SECONDS", 10 if "stuck" in script else 60)
    monkeypatch.setattr(outside, "FLOOD_MIB", 1)
    time_ms = {"timeout": 200, "illegal": 5000, "crash": 60_000}[ending]
    record = against_first(program(script, tmp_path), time_ms=time_ms)
    assert (record.ending, record.winner) == (ending, 1)
    assert words in record.detail


@pytest.mark.slow
def test_no_process_is_left_not_even_a_detached_one(write, tmp_path):
    path = write(
        "agent.py",
        f"""
        import os, subprocess
        pids = [subprocess.Popen({SLEEP}, start_new_session=new).pid for new in (0, 1)]
        with open({str(tmp_path / "pids")!r}, "w") as file:
            print(os.getpid(), *pids, file=file)
        def solve(*_):
            while True: pass
        """,
    )
    assert against_first(path, time_ms=50).ending == "timeout"

    wait_until(lambda: all(map(gone, (tmp_path / "pids").read_text().split())), 10)


@pytest.mark.parametrize("spec", ["nobody", "missing.py", "cmd:", "cmd:./missing", "cmd:'open"])
def test_an_agent_that_cannot_exist_is_bad_input(spec):
    with pytest.raises(InputError):
        resolve(spec)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_turns_survive_the_protocol(game):
    for position in random_game(game, random.Random(11))[:-1]:
        assert protocol.parse_turn(protocol.format_turn(position, 5)) == (position, 5)


@pytest.mark.slow
@given(
    st.lists(st.sampled_from(["walls", "connect3", "connect", ".../.../...", "X", "5"]) | st.text())
)
def test_any_line_is_a_turn_or_a_clear_error(words):
    with suppress(InputError):
        assert protocol.parse_turn(" ".join(words))[1] >= 0


@given(st.binary(), st.integers(1, 40))
def test_an_answer_is_found_after_any_noise_however_it_is_cut(noise, size):
    stream = noise.replace(b"move", b"") + b"x" * 300 + b"move 0,0\nmove 1,2\n"

    class Replayed:
        bytes_read = 0
        chunks = iter([stream[at : at + size] for at in range(0, len(stream), size)])
        note = send = staticmethod(len)
        read_waiting = check_disk = pause = resume = bytes

        def read(self, seconds):
            return next(self.chunks)

    agent = outside.OutsideAgent([sys.executable], None, None)
    agent._program = Replayed()
    assert agent.choose(random_game(TIC_TAC_TOE, random.Random())[0], 10_000).move == (1, 2)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_an_unchanged_rust_agent_plays(tmp_path):
    crate = shutil.copytree(FIXTURES / "rust", tmp_path / "repo") / "tic_tac_toe_5x5"
    for _ in range(2):
        rust.add_adapter(crate)
    assert tomllib.loads((crate / "Cargo.toml").read_text())["package"]["default-run"] == "main"
    subprocess.run(rust.BUILD_COMMAND.split(), cwd=crate, check=True)
    for game in (TIC_TAC_TOE, new_game("walls", 5, 5)):
        record = against_first(rust.AGENT_SPEC, game, folder=crate)
        assert (record.ending, record.moves) == ("played", against_first("first", game).moves)
    agent = resolve(rust.AGENT_SPEC, crate)(None)
    with ready_alone(agent, TIC_TAC_TOE, ""):
        assert agent.choose(Position(TIC_TAC_TOE), 60_000).score == 0
    assert "plays only 3x3" in against_first(rust.AGENT_SPEC, GAMES[0], folder=crate).detail
    with pytest.raises(InputError, match="workspace"):
        rust.add_adapter(crate.parent)
