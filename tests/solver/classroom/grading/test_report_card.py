import pytest

from c3.solver.classroom.grading import sections
from c3.solver.classroom.grading.report_card import grade_agent
from support import minimax


@pytest.mark.parametrize("side", [0, 1])
def test_an_agent_that_never_loses_fails_for_a_win_let_go(side, evaluator):
    def solve(board, player, _):
        """Perfect, except that on one side it takes a draw whenever it can."""
        position = board.position()
        scores = {m: minimax(position.game, str(position.play(m)))[0] for m in position.moves()}
        if position.ply % 2 == side and 0 in scores.values():
            return next(move for move, score in scores.items() if score == 0)
        return (min if position.ply % 2 else max)(scores, key=scores.get)

    card = grade_agent(solve, "connect", evaluator, time_ms=60_000)
    assert [result.count(-1) for result in card.results] == [0, 0]
    assert (card.passed, card.results[1 - side].failure) == (False, None)
    record, mistake = card.results[side].failure
    assert (record.winner, mistake.before.score, mistake.after.score) == (None, 1 - 2 * side, 0)


def test_a_tie_is_not_more_wins_than_losses(c3, monkeypatch):
    tied = sections.Requirement(sections.TIC_TAC_TOE, "solution", None, 2)
    monkeypatch.setitem(sections.SECTIONS, "walls", [tied])
    [line] = c3("grade solution --time 60000 --json").json[0]["lines"]
    assert (line["wins"], line["losses"], line["passed"]) == (0, 0, False)
