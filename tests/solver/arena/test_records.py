import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c3.solver import InputError
from c3.solver.arena.records import format_record, parse_record
from c3.solver.arena.review import review_game
from c3.solver.search.clock import Deadline

FORK = {
    "format": 1,
    "game": "tictactoe",
    "start": ".../.../...",
    "first": "a",
    "second": "b",
    "moves": ["0,0", "1,1", "2,2", "0,2", "2,0", "1,0", "2,1"],
    "winner": "first",
    "ending": "played",
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("1,1"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"moves": ["0,0", "0,0"]}, "move 2: cell 0,0 is taken"),
        ({"moves": [*FORK["moves"], "0,1"]}, "move 8: the game is over"),
        ({"winner": "second"}, "the moves contradict"),
        ({"moves": []}, "the moves contradict"),
        ({"first": None}, 'it has no "first"'),
        ({"moves": "0,0"}, '"moves" must be a list of moves'),
        ({"ending": "resigned"}, "must be one of"),
    ],
)
def test_a_bad_record_names_its_fault(changes, cause):
    with pytest.raises(InputError, match=cause):
        parse_record(json.dumps(FORK | changes))


@given(
    st.dictionaries(
        st.sampled_from([*FORK, "ms", "connect", "unproven", "seed", "endings", "returned"]),
        JSON,
        max_size=2,
    ),
    st.integers(0, 400),
)
def test_any_text_is_a_record_or_a_clear_error(changes, cut):
    for text in (json.dumps(FORK | changes), json.dumps(FORK)[:cut], "[" * 10 * cut):
        try:
            written = format_record(parse_record(text))
        except InputError:
            continue
        assert format_record(parse_record(written)) == written  # What we write, we must read.


def test_a_record_that_went_through_a_data_tool():
    changes = {
        "format": 1.0,
        "seed": "7",
        "game": " TicTacToe",
        "winner": "First ",
        "connect": None,
        "unproven": float("nan"),
        "time_ms": "20.0",
        "ms": [1.0, "2"],
        "second": 2,
    }
    clean = {"seed": 7, "time_ms": 20, "ms": [1, 2], "second": "2"}
    assert parse_record(json.dumps(FORK | changes)) == parse_record(json.dumps(FORK | clean))


def test_review_finds_the_one_losing_move(evaluator):
    reviewed = review_game(parse_record(json.dumps(FORK)), evaluator, Deadline)
    assert [item.cost for item in reviewed] == [0, 0, 0, 1, 0, 0, 0]
    assert reviewed[3].best == [(0, 1), (1, 0), (1, 2), (2, 1)]


def test_a_missing_line_length_is_3_and_any_name_reads_back():
    start = "/".join(["......."] * 6)
    fields = FORK | {"game": "connect", "start": start, "moves": [3], "winner": None}
    record = parse_record(json.dumps(fields | {"first": "caf\udce9.py"}))
    assert record.start.game.connect == 3
    assert parse_record(format_record(record)) == record


def test_when_both_forfeit_each_has_its_own_fault():
    both = {"winner": None, "moves": [], "ending": "crash", "detail": "a: late\nb: died"}
    record = parse_record(json.dumps(FORK | both | {"endings": ["timeout", "crash"]}))
    assert [record.fault_of(side) for side in (0, 1)] == [("timeout", "late"), ("crash", "died")]
    assert parse_record(format_record(record)) == record
