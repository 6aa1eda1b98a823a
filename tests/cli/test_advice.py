import pickle
import sys

import pytest

from c3.cli.advice import explain, shell_word
from c3.solver import InputError, new_game
from c3.solver.errors import Call, Retry, Setting


@pytest.mark.parametrize(
    ("term", "in_python", "as_flags"),
    [
        (Setting("time_ms"), "`time_ms`", "--time"),
        (Retry(connect=4, one_based=True), "connect=4, one_based=True", "--connect 4 --one-based"),
        (
            Retry(out="my run"),
            "out='my run'",
            '--out "my run"' if sys.platform == "win32" else "--out 'my run'",
        ),
        (Call("evaluate"), "evaluate()", "c3 query"),
        (
            Call("build_table", game=new_game("connect", 3, 4), force=True),
            f"build_table(game=<{new_game('connect', 3, 4)}>, force=True)",
            "c3 build-db --game connect --rows 3 --cols 4 --force",
        ),
    ],
)
def test_a_term_is_spelled_for_whoever_reads_it(term, in_python, as_flags):
    error = InputError("try ", term)
    assert error.args == (f"try {in_python}",)
    assert explain(error) == f"try {as_flags}"


@pytest.mark.parametrize(
    ("word", "on_linux", "on_windows"),
    [
        ("runs/1", "runs/1", "runs/1"),
        ("my run", "'my run'", '"my run"'),
        ("a&b", "'a&b'", '"a&b"'),
        (r"C:\db", r"'C:\db'", r"C:\db"),
    ],
)
def test_a_word_is_quoted_as_the_systems_shell_needs(word, on_linux, on_windows):
    assert (shell_word(word, "linux"), shell_word(word, "win32")) == (on_linux, on_windows)


def test_advice_survives_wrapping_and_a_trip_to_another_process():
    inner = InputError(Setting("rows"), " is {odd}; add ", Retry(first="X"))
    error = pickle.loads(pickle.dumps(InputError("move 3: ", inner)))
    assert error.remedies == [Retry(first="X")]
    assert explain(error) == "move 3: --rows is {odd}; add --first X"
