"""A bug is named when it is there, and only then."""

import classic_agents
import pytest
from student_agents import BUGGY, CORRECT, NEGAMAX, SHALLOW, changed, checked, smallest_mistake

from c3.solver import new_game
from c3.solver.arena.debugging.positions import every_position
from c3.solver.games.setup import Setup

CONNECT = every_position(Setup(new_game()))
SMALL_SAMPLE = {"tictactoe": 400, "walls": 150, "connect4": 150}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_agent_is_not_faulted(name):
    report = checked(CORRECT[name])
    assert (report.passed, report.positions, report.cause) == (True, len(CONNECT), None)
    assert (report.examples, report.patterns, report.beaten_by) == ([], [], None)


SLOW_BUGS = BUGGY.keys() - {
    "forgets to negate",
    "misses a column",
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.slow) if name in SLOW_BUGS else name for name in BUGGY],
)
def test_a_bug_is_caught_in_a_smallest_position(name):
    source, expected = BUGGY[name]
    # In Connect 3 on 3x3, one has no rows to swap, and the other goes wrong too seldom.
    needs_cells = name in ("swaps rows and columns", "a table that ignores bounds")
    report = checked(source, "tictactoe", positions=1200) if needs_cells else checked(source)
    sizes = [example.position.empties for example in report.examples]
    assert (report.passed, sizes) == (False, sorted(sizes))
    assert needs_cells or sizes[0] <= smallest_mistake(source, CONNECT)
    assert expected == report.cause or expected in " ".join(report.patterns)


QUICK = ("tutorial: the best score starts at 0", "harvard: only a full board is terminal")


@pytest.mark.parametrize(
    "name",
    [
        name if name in QUICK else pytest.param(name, marks=pytest.mark.slow)
        for name in classic_agents.BUGGY
    ],
)
def test_a_classic_bug_is_named_or_is_among_those_that_answer_alike(name):
    source, game, cause = classic_agents.BUGGY[name]
    report = checked(source, game, positions=SMALL_SAMPLE[game])
    if name == "kaggle: the opponent drops the agent's mark":
        assert (report.cause, "move twice in a row" in report.patterns[0]) == (None, True)
    else:
        assert report.cause == cause


@pytest.mark.slow
@pytest.mark.parametrize("name", classic_agents.CORRECT)
def test_a_classic_agent_with_no_bug_is_not_blamed(name):
    source, game = classic_agents.CORRECT[name]
    report = checked(source, game, positions=SMALL_SAMPLE[game])
    assert (report.cause in (None, "depth_limit"), report.wrong_scores) == (True, 0)


@pytest.mark.parametrize("depth", [1, 2, 4])
@pytest.mark.parametrize("win", ["-WIN", "depth - 100", "(depth - 10) / 10"])
def test_a_depth_limit_is_named_and_its_estimates_are_not_wrong_scores(depth, win):
    report = checked(changed(NEGAMAX, "= 1, 9", f"= 1, {depth}", "return -WIN", f"return {win}"))
    assert (report.wrong_scores, report.cause) == (0, "depth_limit")
    assert f"looks only {depth} move" in report.patterns[0]


def test_a_score_that_starts_at_0_is_told_from_a_search_of_one_move(c3, write):
    """Their answers are the same, but only one of them recurses."""
    starts_at_0 = changed(
        NEGAMAX,
        "max(-negamax(c, you, me, drops, depth + 1) for _, c in children(cells, me, drops))",
        "max(0, *(-negamax(c, you, me, drops, depth + 1) for _, c in children(cells, me, drops)))",
    )
    shallow = changed(NEGAMAX, "= 1, 9", "= 1, 2", "return 0.3", "return 0  # 0.3")
    for source, cause in ((starts_at_0, "starts_at_zero"), (shallow, "depth_limit")):
        [report] = c3("check --game connect --positions 150 --json", write("a.py", source)).json
        assert (report["cause"], report["wrong_scores"] > 0) == (cause, source is starts_at_0)


def test_an_estimate_on_a_full_board_does_not_hide_the_depth():
    source = changed(NEGAMAX, "= 1, 9", "= 100, 3", "        return 0\n", "        return 67.5\n")
    report = checked(source)
    assert (report.cause, report.wrong_scores, "67.5" in report.notes[0]) == (
        "depth_limit",
        0,
        False,
    )


def test_a_last_look_for_a_win_is_one_move_more():
    look = "if any(has_won(c, me) for _, c in children(cells, me, drops)): return WIN"
    report = checked(
        changed(NEGAMAX, "= 1, 9", "= 1, 2", "== DEPTH:\n", f"== DEPTH:\n        {look}\n")
    )
    assert (report.wrong_scores, "looks only 3 moves" in report.patterns[0]) == (0, True)


def test_a_shallow_agent_still_answers_for_what_it_can_see():
    report = checked(changed(BUGGY["misses one diagonal"][0], "= 1, 9", "= 1, 3"))
    assert (report.cause, report.wrong_scores > 0) == ("missed_line", True)


@pytest.mark.parametrize("negated", [False, True])
def test_estimates_that_favour_the_wrong_player_are_a_fault(negated):
    source = classic_agents.WALLS.replace("MAX_DEPTH = 3", "MAX_DEPTH = 2")
    source = source.replace("return heuristic", "return -heuristic") if negated else source
    report = checked(source, "walls", positions=60)
    assert (report.cause == "backward_estimates", report.wrong_scores > 0) == (negated, negated)


@pytest.mark.slow
def test_a_shallow_agent_on_a_large_board_has_mistakes_but_no_wrong_score():
    report = checked(SHALLOW, "connect4", positions=100)
    assert (report.mistakes > 0, report.wrong_scores, report.cause) == (True, 0, "depth_limit")


def test_an_agent_that_errs_at_random_gets_no_cause():
    slip = "__import__('random').Random(cells).random() < 0.1"
    report = checked(changed(NEGAMAX, "max(options)", f"(min if {slip} else max)(options)"))
    assert (report.passed, report.cause) == (False, None)


def test_a_move_given_as_the_score_is_a_fault_though_each_move_is_right():
    report = checked(changed(NEGAMAX, "(score, at % 3) if", "(at % 3, at % 3) if"))
    assert (report.passed, report.mistakes, report.cause) == (False, 0, "move_as_score")
