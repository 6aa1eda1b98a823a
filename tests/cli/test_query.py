import os
import shlex
import signal
import subprocess
import sys

import pytest

from c3.solver.search.clock import Deadline
from support import C3, heed_ctrl_c, needs_posix


def test_the_contracts_answer(c3):
    assert c3("query .../.../.O. --json").json == [
        {
            "game": "connect", "connect": 3, "rows": 3, "cols": 3, "position": ".../.../.O.",
            "to_move": "#", "score": 0, "plies": 8, "best": "1", "exact": True, "source": "table",
            "tokens": ["O", "#"],
            "moves": [
                {"move": "0", "score": 1, "plies": 8},
                {"move": "1", "score": 0, "plies": 8},
                {"move": "2", "score": 1, "plies": 8},
            ],
        }
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("XXX/OOX/OOX", {"score": 1, "plies": 0, "to_move": None, "best": None, "moves": []}),
        ("XXO/OX./O..", {"source": "rules", "plies": 1}),
        ("1 --no-table --brief", {"source": "search", "best": "1", "moves": "absent"}),
        ("2 --one-based", {"position": ".../.../.O.", "best": "2"}),
        ("...../...../...../...../..... --brief", {"source": "book", "score": 1, "best": "2,2"}),
        (
            "3 --connect 4 --no-table --time 5",
            {"score": None, "plies": None, "best": None, "exact": False},
        ),
        ("X../.../... --layout 3x3", {"game": "tictactoe"}),
    ],
)
def test_json_answers(c3, line, expected):
    [answer] = c3(f"query {line} --json").json
    assert {key: answer.get(key, "absent") for key in expected} == expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("020", "# wins in 5 moves"),
        ("020", "Connect 3, columns from 0"),
        ("4453 --rows 6 --cols 7", "--connect 4 --one-based"),
        (".../.../...", "--game tictactoe or --game walls"),
        ("....W/WW.../.W.../...../..W..", "X wins by 1"),
        ("XXX/OOX/OOX", "X has won"),
    ],
)
def test_text_answers(c3, line, words):
    outcome = c3(f"query {line}")
    assert words in outcome.out
    assert "\x1b" not in outcome.out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("query", "quote it"),
        ("query O.O/XXX/.O.", "already won"),
        ("query --file missing.txt", "missing.txt"),
        ("query 0 --time 0", "--time"),
        ("query W../.../... --layout .W./.../...", "differ from --layout"),
        ("build-db --rows 8 --cols 9", "up to 7x7"),
        ("build-db --layout WWW/WWW/WWW", "at least one cell"),
        ("play --x ~nobody-at-all/a.py", "does not exist"),
        ("build-db --layout 10", "--seed"),
        ("build-db --memory lots", "2GiB"),
        ("tree ...../...../...../...../..... --depth 9", "--depth 4 or less"),
        ("match first first --games 3", "must be even"),
        ("play --x nobody", "unknown agent"),
        ("grade first --section chess", "unknown section"),
    ],
)
def test_bad_input_is_status_2_with_the_cause(c3, line, cause):
    outcome = c3(line)
    assert outcome.status == 2
    assert cause in outcome.err


def test_a_file_goes_on_past_bad_count(c3, write):
    path = write(
        "in.txt", f'\ufeff.../.../.o.\r\n\r\n,,\r\nnonsense\r\n{"0" * 200_000}\r\n"0,2",\r\n'
    )
    outcome = c3("query --json --brief --file", path)
    assert outcome.status == 2
    answers = [answer.get("position") or answer["line"] for answer in outcome.json]
    assert answers == [".../.../.O.", 4, 5, ".../.../O.#"]


def test_a_connect_4_test_file_is_read_with_its_scores(c3, write):
    path = write("in.txt", "226744515337 7\n")
    [answer] = c3("query --json --brief --connect 4 --one-based --file", path).json
    assert (answer["score"], answer["plies"]) == (1, 17)


def test_a_file_with_scores_that_counts_from_1_is_not_answered_in_part(c3, write):
    outcome = c3("query --json --connect 4 --file", write("in.txt", "4453 -1\n226744515337 7\n"))
    assert (outcome.status, outcome.out) == (2, "")
    assert "counts its columns from 1" in outcome.err
    assert "--one-based" in outcome.err
    outcome = c3("query --json --connect 4 --file", write("in.txt", "0342 -1\n4457 7\n"))
    assert (outcome.status, outcome.out.count("to_move")) == (2, 1)


def test_a_stored_answer_loads_neither_numpy_nor_numba(c3):
    c3("build-db")
    for position in (".../.#./.O.", "...../...../...../...../....."):
        command = [sys.executable, "-X", "importtime", *C3[1:], "query", position]
        imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "zstandard" in imported
        assert "numpy" not in imported
        assert "numba" not in imported


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "many").write_text("0\n" * 100_000)
    with (tmp_path / "many").open() as many:
        process = subprocess.Popen(
            [*C3, "query", "--file", "-"],
            stdin=many,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    assert process.stdout.readline().rstrip() == b"Line 1: .../.../O.."
    process.stdout.close()
    assert process.stderr.read() == b""
    assert process.wait() == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = subprocess.run([*C3, "query", "0"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "c3: No space left on device\n")


@needs_posix
@pytest.mark.parametrize(
    "line", ["query 1 >&-", "play --ai <&-", "query --file - <&-", "--version"]
)
def test_closed_streams_are_no_trouble(line):
    result = subprocess.run(f"{shlex.join(C3)} {line}", shell=True, capture_output=True)
    assert (result.returncode, b"Traceback" in result.stderr) == (0, False)


@needs_posix
def test_ctrl_c_stops_a_search_quietly():
    command = [*C3, "query", "--file", "-", "--connect", "4", "--time", "600000", "--json"]
    command.append("--no-table")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, preexec_fn=heed_ctrl_c, **pipes) as process:
        process.stdin.write(b"115633404226\n3\n")
        assert b'"plies": 17' in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert process.stderr.read() == b""


# O has three in column 4, so each other move loses at once. No search proves the rest quickly.
FORCED = ["query", "40414", "--connect", "4", "--no-table"]


def assert_names_the_forced_move(out, cols=7):
    assert "Best move: 4 (no other move can be better)" in out
    assert out.count("O wins in 2 moves") == cols - 1


@pytest.mark.parametrize("cols", [7, pytest.param(9, marks=pytest.mark.slow)])
def test_out_of_time_it_names_the_only_move_that_does_not_lose_at_once(cols, c3):
    status, out, _ = c3("", *FORCED, "--rows", 6, "--cols", cols, "--time", 1)
    assert status == 0
    assert_names_the_forced_move(out, cols)
    assert "Not proven in time. c3 solve has no clock" in out


def test_ctrl_c_prints_what_is_proven(c3, monkeypatch):
    check, presses = Deadline.check, [signal.SIGINT]

    def check_and_press(deadline):
        check(deadline)
        if presses:
            signal.raise_signal(presses.pop())

    monkeypatch.setattr(Deadline, "check", check_and_press)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # It may be ignored here.
    try:
        status, out, _ = c3("", *FORCED, "--time", 600_000)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert status == 130
    assert_names_the_forced_move(out)


def test_with_nowhere_to_keep_a_table_search_answers(c3, write):
    [answer] = c3("query 1 --json --db", write("a-file", "") / "db").json
    assert (answer["source"], answer["best"]) == ("search", "1")


def test_the_line_of_best_play_starts_with_the_best_move_and_ends_the_game(c3):
    [answer] = c3("query 226744515337 --connect 4 --one-based --brief --pv --json").json
    assert (answer["pv"][0], len(answer["pv"])) == (answer["best"], answer["plies"])
    played = "226744515337" + "".join(answer["pv"])
    assert "O has won" in c3("query --connect 4 --one-based", played).out
    assert "Line of best play: 0 " in c3("query 020 --pv").out


def test_an_unproven_answer_gives_its_bounds(c3):
    [answer] = c3("query --connect 4 --no-table --time 5 --memory 16MiB --pv --json", "").json
    assert (answer["exact"], answer["bounds"], answer["pv"]) == (False, [-1, 1], [])
    assert "within this machine's" in c3("query 0 --memory 999TiB").err
