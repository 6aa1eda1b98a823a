"""Late moves, and moves during which the referee stood still."""

import re
import subprocess
import sys
import time

import psutil
import pytest

from c3.solver import C3Error, choose_move, new_game, play_match
from support import wait_until

# On its first move it makes a file, and thinks on until the file has gone.
WAITER = """
    import os, time

    def solve(board, player, time_ms):
        if board.position().ply == 0:
            open("thinking", "w").close()
            while os.path.exists("thinking"):
                time.sleep(0.005)
            time.sleep({then})
        return board.moves()[0]
"""
AGENTS = {
    "file": "agent = 'waiter.py'",
    "function": "from waiter import solve as agent",
    "built-in": """if True:
        import waiter
        from c3.solver import Board
        from c3.solver.arena.agents.base import Choice
        from c3.solver.arena.agents.built_in import FirstAgent
        FirstAgent.choose = lambda _, position, ms: Choice(waiter.solve(Board(position), "", ms))
        agent = "first"
    """,
}
MATCH = """
from c3.solver import new_game, play_match
record = play_match(agent, "test", new_game("tictactoe"), time_ms=4000).records[0]
print(record.ending)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no Ctrl-Z")
@pytest.mark.parametrize(
    ("kind", "then", "ending"),
    [*((kind, 0, "played") for kind in AGENTS), ("file", 60, "timeout")],
)
def test_time_in_which_the_referee_was_stopped_is_not_charged(kind, then, ending, write, tmp_path):
    write("waiter.py", WAITER.format(then=then))
    script = write("match.py", AGENTS[kind] + "\n" + MATCH)
    referee = psutil.Popen([sys.executable, script], cwd=tmp_path, stdout=subprocess.PIPE)
    thinking = tmp_path / "thinking"
    wait_until(thinking.exists)
    referee.suspend()
    time.sleep(4.5)
    referee.resume()
    while referee.poll() is None:
        thinking.unlink(missing_ok=True)
        time.sleep(0.005)
    assert referee.communicate()[0].decode().strip() == ending


def dawdle(board, player, time_ms):
    time.sleep(0.3)
    return board.moves()[0]


@pytest.mark.parametrize("as_file", [False, True])
def test_a_timeout_says_how_late_the_move_was(as_file, write, monkeypatch):
    for module in ("function", "outside"):  # However busy the machine, the move is waited for.
        monkeypatch.setattr(f"c3.solver.arena.agents.{module}.OVERTIME_MS", 60_000)
    file = write("slow.py", "import time\ndef solve(*_): time.sleep(0.3); return 0")
    with pytest.raises(C3Error, match="timeout") as caught:
        choose_move(".../.../...", 20, file if as_file else dawdle)
    took, late = map(
        int, re.search(r"took (\d+), and was (\d+) ms late", str(caught.value)).groups()
    )
    assert took > 70
    assert took - late == pytest.approx(20, abs=1)


def test_a_function_that_holds_the_interpreter_is_charged_for_it():
    def hog(board, player, time_ms):
        started = time.process_time()
        while time.process_time() < started + 0.1:
            sum(range(10**7))  # One call, during which no other thread runs.
        return board.moves()[0]

    assert play_match(hog, "first", new_game(), time_ms=1).forfeits[0] == 2
