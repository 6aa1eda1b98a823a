from types import SimpleNamespace

import pytest

from c3.solver import grade
from c3.solver.classroom.grading import sections
from c3.solver.classroom.grading.card import games_to_blame
from support import minimax


@pytest.mark.parametrize("side", [0, 1])
def test_an_agent_that_never_loses_fails_for_a_win_let_go(side):
    def solve(board, player, _):
        """Perfect, except that on one side it takes a draw whenever it can."""
        position = board.position()
        scores = {m: minimax(position.game, str(position.play(m)))[0] for m in position.moves()}
        if position.ply % 2 == side and 0 in scores.values():
            return next(move for move, score in scores.items() if score == 0)
        return (min if position.ply % 2 else max)(scores, key=scores.get)

    [card] = grade(solve, section="connect", time_ms=60_000)
    assert [(line.losses, line.passed) for line in card.lines] == [(0, side == 1), (0, side == 0)]
    assert card.lines[side].failing_game["winner"] is None
    assert card.lines[side].example.got.endswith("(a draw)")


def test_a_tic_tac_toe_agent_that_can_ever_lose_fails(evaluator, monkeypatch):
    def solve(board, *_):
        position = board.position()
        return (0, 2) if str(position) == "X../.O./..X" else centre_first(position)

    def centre_first(position):
        return (1, 1) if str(position) == "X../.../..." else evaluator.evaluate(position).best

    monkeypatch.setitem(sections.SECTIONS, "tictactoe", sections.SECTIONS["tictactoe"][-2:])
    [card] = grade(solve, section="tictactoe", time_ms=60_000)
    assert [(line.passed, line.losses) for line in card.lines] == [(True, 0), (False, 1)]
    assert (card.lines[1].example.position, card.lines[1].first_mistake) == ("X../.O./..X", 4)


@pytest.mark.parametrize(
    ("side", "wins", "no_loss", "results", "blamed"),
    [
        (0, 2, False, "WWL", ""),
        (0, 2, False, "WDL", "LD"),
        (1, 1, True, "WDL", "L"),
        (1, 0, True, "DD", ""),
        (None, 0, False, "WL", "L"),
        (None, 0, False, "WWLD", ""),
    ],
)
def test_each_threshold_is_exact(side, wins, no_loss, results, blamed):
    requirement = sections.Requirement(sections.TIC_TAC_TOE, "first", side, 9, wins, no_loss)
    games = [SimpleNamespace(result="LDW".index(one) - 1, letter=one) for one in results]
    assert "".join(game.letter for game in games_to_blame(requirement, games, None)) == blamed


def test_a_tie_is_not_more_wins_than_losses(c3, monkeypatch):
    tied = sections.Requirement(sections.TIC_TAC_TOE, "solution", None, 2)
    monkeypatch.setitem(sections.SECTIONS, "walls", [tied])
    [line] = c3("grade solution --time 60000 --json").json[0]["lines"]
    assert (line["wins"], line["losses"], line["passed"]) == (0, 0, False)


@pytest.mark.parametrize(("source", "passed"), [("import nobodys_package", None), ("1 / 0", False)])
def test_an_agent_that_lacks_a_package_is_not_judged(source, passed, write):
    [card] = grade(write("agent.py", source), section="connect")
    assert {line.passed for line in card.checks} == {passed}
