import subprocess
import sys

import pytest
from student_agents import ALPHA_BETA, BUGGY, CS50, changed

from c3.solver import parse
from c3.solver.arena.debugging.positions import sample
from c3.solver.games.setup import Setup
from support import GAMES, minimax


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_sample_is_seeded_distinct_and_late_first(game):
    positions = sample(Setup(game), 10, 1)
    assert positions == sample(Setup(game), 10, 1) != sample(Setup(game), 10, 2)
    assert len(set(positions)) == 10
    assert positions == sorted(positions, key=lambda position: position.empties)
    assert all(parse(one.labelled) == one and not one.is_over for one in positions)


@pytest.mark.slow
def test_all_of_tic_tac_toe_is_asked_of_a_cs50_agent(c3, write):
    outcome = c3("check --json", write("tictactoe.py", CS50))
    [report] = outcome.json
    counts = [report[key] for key in ("positions", "mistakes", "wrong_scores", "forfeits")]
    assert (outcome.status, counts, report["examples"]) == (0, [4520, 0, 0, 0], [])


def printed_by(code):
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    return result.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("bug", "name"),
    [("misses one diagonal", "mine.py"), ("misses a column", "a/b (1).py")],
)
def test_an_example_is_true_and_its_code_repeats_it(bug, name, c3, write):
    write(name, BUGGY[bug][0])
    outcome = c3("check --game connect --json", name)
    example = outcome.json[0]["examples"][0]
    position = parse(example["position"], "connect3")
    assert (example["score"], example["plies"]) == minimax(position.game, str(position))
    for move in example["line"]:
        position = position.play(int(move))
    assert (outcome.status, position.is_over) == (1, True)
    assert printed_by(example["python"]) == example["returned"]


PROGRAM = """
import sys
print("ready", flush=True)
for turn in sys.stdin:
    cells = turn.split()[1].replace("/", "")
    print("move 0,0 score 7\\ninfo score {}".format(cells.count("O") - 3))
    print("move {},{}".format(*divmod(cells.index("."), 3)), flush=True)
"""


def test_a_program_may_claim_a_score_and_a_file_may_give_the_positions(c3, write):
    write("agent.py", PROGRAM)
    write("boards.txt", "XOX/OXO/OX.\nXX./OO./...\nXXX/OO./...\nXX./OO./...\n.../XX./OO.\n")
    [report] = c3("check --file boards.txt --json", f'cmd:"{sys.executable}" agent.py').json
    assert (report["positions"], report["mistakes"], report["wrong_scores"]) == (3, 1, 1)
    assert printed_by(report["examples"][0]["python"]).startswith("move ")


def test_forfeits_end_the_check_early_and_show_the_cause(c3, write, monkeypatch):
    monkeypatch.setattr("c3.solver.arena.debugging.interview.MOST_RESTARTS", 1)
    outcome = c3("check --game connect", write("crash.py", "def solve(*_): return 1 / 0"))
    assert "ZeroDivisionError" in outcome.out
    assert "and 1 empty cell" in outcome.out
    assert (outcome.status, "stopped early" in outcome.out) == (1, True)
    assert "does not start" in c3("check --game connect", write("bad.py", "def (")).out


def test_lateness_is_a_fault_only_under_a_chosen_clock(c3, write, monkeypatch):
    monkeypatch.setattr("c3.solver.arena.debugging.interview.DEFAULT_CLOCK_MS", 10)
    slow = changed(
        ALPHA_BETA, "    score, move =", "    __import__('time').sleep(0.2)\n    score, move ="
    )
    write("slow.py", slow)
    lenient = c3("check slow.py --positions 1")
    assert (lenient.status, "In a game, one over 10 forfeits" in lenient.out) == (0, True)
    assert c3("check slow.py --positions 1 --time 10 --json").json[0]["forfeits"] == 1


def test_a_kaggle_agent_is_checked_at_connect_4_and_told_what_kaggle_refuses(c3, write):
    write("kaggle.py", "def agent(obs, config): return True if obs.board[1] == 0 else 0")
    write("boards.txt", "connect4:......./......./......./.O...../.O#..../.O##...\n")
    assert "Connect 4, 6x7: a sample" in c3("check kaggle.py --positions 1").out
    assert "True, which Kaggle would refuse" in c3("check kaggle.py --file boards.txt").out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("nobody", "unknown agent"),
        ("first --positions 3 --file over.txt", "not both"),
        ("first --file over.txt", "no unfinished position"),
        ("first --file bad.txt", "1 bad line"),
        ("first --one-based", "how to read --file"),
    ],
)
def test_bad_input_is_named(flags, cause, c3, write):
    write("over.txt", "XXX/OO./...\n")
    write("bad.txt", "XO./.../...\nXXX/XX./...\n")
    outcome = c3(f"check {flags}")
    assert (outcome.status, cause in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "source", "advice"),
    [
        ("gametree.py", "class GameTree: pass", "run c3 grade on its folder"),
        ("agent.rs", "", "Run c3 adapt"),
    ],
)
@pytest.mark.parametrize("command", ["check", "play --x", "match first --games 2"])
def test_work_for_another_command_is_sent_there(name, source, advice, command, c3, write):
    outcome = c3(command, write(name, source))
    assert (outcome.status, advice in outcome.err) == (2, True)


def test_the_solve_that_a_refusal_prints_makes_the_agent_play(c3, write):
    source = "def best_move(board):\n    return board[0].index(0)\n"
    shown = c3("check --game connect", write("mine.py", source)).out
    glued = write("mine.py", source + shown[shown.index("def solve") :])
    [report] = c3("check --game connect --json", glued).json
    assert (report["positions"], report["forfeits"]) == (505, 0)
