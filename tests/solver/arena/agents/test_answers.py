import numpy as np
import pytest

from c3.solver import Position, choose_move, new_game, play_match
from c3.solver.arena.agents.registry import as_entrant
from c3.solver.arena.referee import first_move_fault

CONNECT = Position(new_game())
CELLS = Position(new_game("tictactoe")).play((1, 1))


@pytest.mark.parametrize(
    ("position", "value", "move"),
    [
        (CONNECT, np.int64(2), 2),
        (CONNECT, np.array(1), 1),
        (CELLS, np.unravel_index(5, (3, 3)), (1, 2)),
        (CELLS, np.array([2, 0], np.uint8), (2, 0)),
        (CELLS, (7, (0, 2)), (0, 2)),
        (CELLS, ([0, 2], -1.5), (0, 2)),
        (CELLS, (None, np.array([0, 2])), (0, 2)),
        (CELLS, (float("inf"), np.int8(0), 1), (0, 1)),
    ],
)
def test_numpys_integers_are_moves(position, value, move):
    chosen = choose_move(position, 10_000, lambda *_: value)
    assert repr(chosen) == repr(move)


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize(
    ("position", "value", "words"),
    [
        (CONNECT, (0, 5), "(0, 5), which was read as column 5, counting from 0; the order is"),
        (CONNECT, (0, 1, 2), "(0, 1, 2), which is not a column number: expected one integer"),
        (CONNECT, 1.0, "returned 1.0, which is not a column number"),
        (CONNECT, 3, "returned 3, which was read as column 3, counting from 0"),
        (CELLS, [0, 1, 1], "taken; it returned [0, 1, 1], which was read as row 1, column 1; the"),
        (CELLS, (0, 2, 0.5), "returned (0, 2, 0.5), which is not a row and a column: expected"),
        (CELLS, (7, (0,)), "returned (7, (0,)), which is not a row and a column"),
        (CELLS, 4, "returned 4, which is not a row and a column"),
        (CELLS, "\x1b\nmove 0,0\n" * 99, "returned '\\x1b\\nmove 0,0"),
        (CELLS, (10**200, 0), "returned (1000"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_forfeit_shows_what_was_returned(position, value, words, as_file, write):
    agent = write("agent.py", f"def solve(*_): return {value!r}") if as_file else lambda *_: value
    forfeit = first_move_fault(as_entrant("agent", agent).make(None), position, 10_000, "")
    assert forfeit.ending == "illegal"
    assert words in str(forfeit)


def test_a_legal_move_in_another_order_can_be_explained_afterwards():
    def score_last(board, player, time_ms):
        return [*board.moves()[-1], 0]

    record = play_match(score_last, "first", CELLS.game, time_ms=10_000).records[0]
    assert record.reading(0).startswith("it returned [2, 2, 0], which was read as row 2, column 0")
    assert record.reading(1) == ""
