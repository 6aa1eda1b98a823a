"""Other people's boards and files on the command line."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from support import C3, OUTSIDE_TRUTH, needs_outside_truth

X_FIRST = "......./......./......./..ox.../..ox.../..ox..."
X_WINS = "X wins in 1 move.\nBest move: 3"
DRAWN = "......./......./..#..../..#.O../.O#.O../#OO.#.."
LEVEL = "......./......./......./......./...o.../..ox.x."
RULED = "X |   |  \n--+---+--\nX |   | O\n--+---+--\n  | O |  \n"
PONS = "query --json --brief --time 1 --connect 4 --one-based --file"


@pytest.mark.parametrize(
    ("text", "flags", "as_ever", "advice", "then"),
    [
        (X_FIRST, "--connect 4", "O wins in 1 move.\nBest move: 2", "--first X", X_WINS),
        (X_FIRST.replace("x", "#"), "", None, "--connect 4", "O wins in 1"),
        (DRAWN, "--time 1", "is over", "--connect 4", "Connect 4"),
        (LEVEL, "--time 1", "O to move", "--connect 4 --first X", "X to move"),
        ("000221211", "", "is over", "--game tictactoe", "With best play: 1 wins in 1"),
        ("0,0 1,1", "", "Connect 3", "--game tictactoe", "X to move. With best play: a draw"),
    ],
)
def test_one_warning_names_the_flag_for_the_likelier_reading(
    c3, text, flags, as_ever, advice, then
):
    before = c3(f"query --brief {flags}", text)
    assert as_ever in before.out if as_ever else before.status == 2
    assert before.err.endswith(f" {advice}\n")
    assert before.err.count("\n") == 1
    assert c3(f"query --json --brief {flags}", text).err == before.err
    after = c3(f"query --brief {flags} {advice}", text)
    assert (after.status, after.err) == (0, "")
    assert then in after.out


@pytest.mark.parametrize(
    "line",
    [
        ".../.#./.O.",
        "O.X/.X./.O.",
        "0,0,1,1",
        "000221211 --game connect",
        f"{X_FIRST} --connect 4 --first O",
        f"{DRAWN} --connect 3",
    ],
)
def test_what_is_settled_gets_no_warning(c3, line):
    assert c3(f"query --brief {line}")[::2] == (0, "")


def test_words_use_the_users_tokens_and_json_keeps_c3s(c3):
    assert "O wins in 1 move.\nBest move: 2,0" not in c3("query O.X/.X./.O.").out
    words = c3("query O.X/.X./.O. --first o").out
    assert "0 O . X" in words
    assert re.search(r"O to move. With best play: O wins.*\nBest move: 2,0", words)
    [answer] = c3("query O.X/.X./.O. --first O --json").json
    fields = [answer[key] for key in ("position", "to_move", "score", "tokens")]
    assert fields == ["X.O/.O./.X.", "X", 1, ["O", "X"]]


@pytest.mark.parametrize(
    "text",
    [
        "[3,3,2]",
        "447",
        "000000000",
        "O../.../...",
        "OX./.O./...",
        ".../.../RY.",
        "[[1,0,0],[0,2,0],[0,0,0]]",
        "[[2,0,0],[0,0,0],[0,0,0]]",
        "[[0,0],[4,4]]",
        "......./......./......./......./......./...x...",
        "0 1 2\n0 0 0\n0 1 0\n0 0 2",
        "[0,0,0,0,0,0,0,0,0,0,1,2]",
        "226744515337 7",
        "A . .\n. B .\n. . .",
    ],
)
def test_all_the_advice_in_a_refusal_works(c3, text):
    refusal = c3("query", text)
    assert refusal.status == 2
    for flags in refusal.err.partition("; it reads with ")[2].split(" or "):
        assert flags
        assert c3("query --brief --time 1", text, *shlex.split(flags))[::2] == (0, "")


@pytest.mark.parametrize(
    "line",
    [
        "020",
        "2 --one-based",
        "0 --rows 6 --cols 7",
        "3344 --connect 4 --rows 4 --cols 5",
        ".../.../... --game tictactoe",
        "O.X/.X./.O. --first O",
        ".../.../RY. --first Y",
        "⚪⚪⚪/⚪⚪⚪/🔴🟡⚪ --first 🟡",
        "[[0,0,0],[0,0,0],[1,-1,0]] --game connect",
        ".../.../OX. --game connect",
        "X../.O./... --game walls",
        "W../.X./... --game tictactoe",
    ],
)
@pytest.mark.parametrize("style", ["", "--json"])
def test_c3s_own_answer_reads_back(c3, write, line, style):
    def position(outcome):
        [answer] = outcome.json
        return [answer.get(key) for key in ("game", "connect", "position")]

    expected = position(c3(f"query --json --time 1 {line}"))
    pasted = c3(f"query --time 1 {style} {line}").out
    for again in (pasted,), ("--file", write("pasted.txt", pasted)):
        outcome = c3("query --json --time 1", *again)
        assert (position(outcome), outcome.err) == (expected, "")


@pytest.mark.parametrize("source", ["-", "--file -"])
def test_a_board_on_several_lines_of_standard_input(source):
    command = [*C3, "query", "--json", *source.split()]
    answer = json.loads(subprocess.run(command, input=RULED.encode(), capture_output=True).stdout)
    assert (answer["position"], answer["best"]) == ("X../X.O/.O.", "2,0")


@pytest.mark.parametrize(
    "content",
    [
        "X../X.O/.O.\nX../.../...\n",
        "```csv\nposition\nX../X.O/.O.\nX../.../...\n```\n",
        '\ufeffBoards;;\r\n;;\r\nId; Position ;N\r\n1;X../X.O/.O.;"a;b"\r\n\r\n2;x........;\r\n',
        'id\tboard\n1\t"X . .\nX . O\n. O ."\n2\t[[0,0]]\n',
        '{"position": "X../X.O/.O."}\n\n{"game": "tictactoe", "board": [1,0,0,0,0,0,0,0,0]}\n',
        f"Two boards\n\n{RULED}\nX..\n...\n...\n",
        "X  X O O \nX        \n",
    ],
)
def test_kinds_of_file(c3, write, content):
    outcome = c3("query --json --brief --file", write("boards", content))
    assert [answer["position"] for answer in outcome.json] == ["X../X.O/.O.", "X../.../..."]
    assert outcome[::2] == (0, "")


def test_a_json_array_gets_one_message(c3, write):
    outcome = c3("query --file", write("a.json", '[\n {"position": "0"},\n {"position": "1"}\n]'))
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert "a line of its own" in outcome.err


def test_a_bad_row_of_a_table_is_reported_by_its_line(c3, write):
    outcome = c3("query --json --file", write("a.csv", "id,position\n1,0,2\n2,\n3,1\n"))
    assert [answer.get("line") for answer in outcome.json] == [2, 3, None]


def test_lines_that_are_positions_stay_so_though_they_make_a_board(c3, write):
    outcome = c3("query --json --file", write("a.txt", "100\n102\n020\n"))
    assert (len(outcome.json), outcome.err.count("\n")) == (3, 1)
    assert "join them with /" in outcome.err


@pytest.mark.parametrize("board", ["", "--game tictactoe"])
def test_an_export_is_answered_row_by_row(c3, tmp_path, board):
    c3(f"build-db {board}")
    c3(f"export {board} --out all.csv")
    rows = (tmp_path / "all.csv").read_text().splitlines()
    rows = rows[:2] + rows[2::7]
    (tmp_path / "some.csv").write_text("\n".join(rows))
    outcome = c3("query --json --brief --file some.csv")
    assert outcome[::2] == (0, "")
    keys = ("position", "to_move", "score", "plies")
    answers = [["" if a[key] is None else str(a[key]) for key in keys] for a in outcome.json]
    assert answers == [row.split(",")[:4] for row in rows[1:]]


def test_an_export_of_another_game_is_noticed(c3, write):
    path = write("a.csv", "position,score,plies\n" + "XX./OO./...,1,5\n" * 2)
    assert c3("query --file", path).err.count("--game or --connect") == 1
    assert c3("query --game walls --file", path).err == ""


def test_a_file_gets_each_warning_once(c3, write):
    outcome = c3("query --json --brief --connect 4 --file", write("a.txt", f"{X_FIRST}\n" * 3))
    assert (len(outcome.json), outcome.err.count("--first X")) == (3, 1)


def test_short_pons_lines_among_others(c3, write):
    def plies(outcome):
        return [42 - answer["position"].count(".") for answer in outcome.json]

    among = c3(PONS, write("a.txt", "5 1\n 1\n226744515337 7\n1 -2\n"))
    assert (plies(among), among.err) == ([1, 0, 12, 1], "")
    alone = c3(PONS, write("b.txt", "5 1\n5 2\n"))
    assert (plies(alone), alone.err.count("\n")) == ([2, 2], 1)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_gets_one_message(c3, tmp_path, encoding):
    (tmp_path / "a.txt").write_text("0\r\n1\r\n2\r\n", encoding=encoding)
    outcome = c3("query --json --file a.txt")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "-Encoding utf8" in outcome.err


def test_c3s_own_notation_does_not_load_the_general_reader():
    for position in (".../.#./.O.", "020"):
        command = [sys.executable, "-X", "importtime", *C3[1:], "query", position]
        imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "reading.reader" in imported
        assert not re.search(r"reading\.(general|marks)", imported)


@needs_outside_truth
def test_the_uci_tic_tac_toe_set(c3):
    path = OUTSIDE_TRUTH / "tic-tac-toe.csv"
    _, *answers = c3("query --json --brief --file", path).json
    x_won = [line.endswith("true") for line in path.read_text().splitlines()[1:]]
    assert [answer["score"] == 1 for answer in answers] == x_won
