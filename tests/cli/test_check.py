import random
import subprocess
import sys

import pytest
from student_agents import (
    ALPHA_BETA,
    BUGGY,
    CORRECT,
    CS50,
    NEGAMAX,
    SHALLOW,
    changed,
    checked,
    smallest_mistake,
)

from c3.solver import new_game, parse
from c3.solver.arena.debugging.positions import every_position, sample
from c3.solver.arena.debugging.scores import Claim, judge
from c3.solver.games.position import Value
from c3.solver.games.setup import Setup, choose_setup
from support import GAMES, minimax

CONNECT = every_position(Setup(new_game()))


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_agent_is_not_faulted(name, evaluator):
    report = checked(CORRECT[name], evaluator, CONNECT)
    assert report[:6] == (len(CONNECT), 0, 0, 0, [], [])


@pytest.mark.parametrize("name", BUGGY)
def test_a_bug_is_caught_in_a_smallest_position(name, evaluator):
    source, pattern = BUGGY[name]
    report = checked(source, evaluator, CONNECT)
    sizes = [example.reply.position.empties for example in report.examples]
    assert not report.passed
    assert sizes == sorted(sizes)
    assert sizes[0] <= smallest_mistake(source, CONNECT)
    assert pattern in " ".join(report.patterns)
    assert not (report.forfeits and report.patterns)
    if "earlier calls" not in pattern:  # What is left from a call may follow any pattern.
        for words in ("only as", "along", "earlier calls"):
            assert (words in pattern) == (words in " ".join(report.patterns))


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
@pytest.mark.parametrize("win", ["-WIN", "-1000", "depth - 100", "(depth - 10) / 10"])
def test_an_estimate_beyond_the_horizon_is_not_a_wrong_score(depth, win, evaluator):
    source = changed(NEGAMAX, "= 1, 9", f"= 1, {depth}", "return -WIN", f"return {win}")
    report = checked(source, evaluator, CONNECT)
    assert (report.wrong_scores, "passed as estimates" in report.notes[1]) == (0, True)


def test_a_last_look_for_a_win_does_not_make_a_guess_wrong(evaluator):
    look = "if any(has_won(c, me) for _, c in children(cells, me, drops)): return WIN"
    source = changed(NEGAMAX, "= 1, 9", "= 1, 2", "== DEPTH:\n", f"== DEPTH:\n        {look}\n")
    assert checked(source, evaluator, CONNECT).wrong_scores == 0


def test_a_shallow_agent_still_answers_for_what_it_can_see(evaluator):
    source = changed(BUGGY["misses one diagonal"][0], "= 1, 9", "= 1, 3")
    assert checked(source, evaluator, CONNECT).wrong_scores


@pytest.mark.parametrize("board", [{"game": "connect4"}, {"layout": "5"}], ids=str)
def test_a_shallow_agent_on_a_large_board_has_mistakes_but_no_wrong_score(board, evaluator):
    report = checked(SHALLOW, evaluator, sample(choose_setup(**board), 100, 1))
    assert (report.mistakes > 0, report.wrong_scores) == (True, 0)
    assert "only beyond a depth of" in report.patterns[-1]


def test_a_margin_is_checked_as_far_as_the_agent_sees():
    positions = sample(choose_setup(layout="5"), 120, 1)
    truths = [Value(random.Random(str(one)).randint(-3, 3), one.empties) for one in positions]

    def wrong(error):
        pairs = zip(positions, truths, strict=True)
        claims = [Claim(one, truth, 10 * (truth.score + error(one))) for one, truth in pairs]
        return {claim.position.empties for claim in judge(claims).wrong}

    assert wrong(lambda position: 0) == wrong(lambda position: position.empties > 4) == set()
    assert wrong(lambda position: position.empties == 3) == {3}


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_sample_is_seeded_distinct_and_late_first(game):
    positions = sample(Setup(game), 10, 1)
    assert positions == sample(Setup(game), 10, 1) != sample(Setup(game), 10, 2)
    assert len(set(positions)) == 10
    assert positions == sorted(positions, key=lambda position: position.empties)
    assert all(parse(one.labelled) == one and not one.is_over for one in positions)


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
    write("boards.txt", "XOX/OXO/OX.\nXX./OO./...\nXXX/OO./...\nXX./OO./...\n")
    [report] = c3("check --file boards.txt --json", f'cmd:"{sys.executable}" agent.py').json
    assert (report["positions"], report["mistakes"], report["wrong_scores"]) == (2, 0, 1)
    assert printed_by(report["examples"][0]["python"]).startswith("move ")


def test_forfeits_end_the_check_early_and_show_the_cause(c3, write, monkeypatch):
    monkeypatch.setattr("c3.solver.arena.debugging.check.MOST_FORFEITS", 1)
    outcome = c3("check --game connect", write("crash.py", "def solve(*_): return 1 / 0"))
    assert "ZeroDivisionError" in outcome.out
    assert "and 1 empty cell" in outcome.out
    assert (outcome.status, "stopped early" in outcome.out) == (1, True)
    assert "does not start" in c3("check --game connect", write("bad.py", "def (")).out


def test_lateness_is_a_fault_only_under_a_chosen_clock(c3, write, monkeypatch):
    monkeypatch.setattr("c3.solver.arena.debugging.check.DEFAULT_CLOCK_MS", 10)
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
