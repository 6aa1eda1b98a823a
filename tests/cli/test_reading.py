"""Other people's boards and files on the command line."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from c3.cli.item_files import PositionFile
from c3.solver import InputError
from c3.solver.formats.request import Settings
from support import C3, OUTSIDE_TRUTH, needs_outside_truth

X_FIRST = "......./......./......./..ox.../..ox.../..ox..."
X_WINS = "X wins in 1 move.\nBest move: 3"
DRAWN = "......./......./..#..../..#.O../.O#.O../#OO.#.."
RULED = "X |   |  \n--+---+--\nX |   | O\n--+---+--\n  | O |  \n"


@pytest.fixture
def found(write, capsys):
    """The position of each board in a file, or the message that refuses it. Nothing is solved."""

    def read_file(content, column=None, **settings):
        items, results = PositionFile(write("f", content), Settings(**settings), True, column), []
        for _, (_, reading) in items:
            results += [json.loads(line)["error"] for line in capsys.readouterr().out.splitlines()]
            results.append(reading.position.labelled)
        return results + [
            json.loads(line)["error"] for line in capsys.readouterr().out.splitlines()
        ]

    return read_file


def slow(value):
    return pytest.param(value, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (X_FIRST, "Connect 4"),
        (X_FIRST, X_WINS),
        (f"{X_FIRST} --first O", "O wins in 1 move.\nBest move: 2"),
        (f"{DRAWN} --connect 3", "is over"),
        ("000221211 --game connect", "is over"),
        ("000221211 --game tictactoe", "With best play: 1 wins in 1"),
        ("XO./.X./... --one-based", "row,col from 1, on 3x3\n  1 2 3\n1 X O ."),
        ("XX./OO./... --one-based", "Best move: 1,3"),
        ("O........ --by-columns --game connect", "|   |\n|O  |"),
        ("0,10,0,10,0 --rows 3 --cols 12", "  9 10 11\n| O  ."),
    ],
)
def test_an_answer_has_no_warning_beside_it(c3, line, words):
    outcome = c3(f"query --brief {line}")
    assert outcome[::2] == (0, "")
    assert words in outcome.out


@pytest.mark.parametrize(
    ("board", "flags", "words"),
    [
        ("eeeeeee\neeeReee\neeeYeee\neeYReee\neeRYYee\neeYRRee", "--first R", "a draw.*move: 2"),
        ("eeeeeee\n" * 5 + "YeRReeY", "--first R", "R wins in 3 .*move: 4"),
        ("1. 4 4 2. 5 3", "--connect 4 --one-based", "# wins in 36"),
        ("1.4 2.4 3.5 4.3", "--connect 4 --one-based", "# wins in 36"),
        ("1. 3 2. 4 3. 3 4. 4 5. 3", "--connect 4 --one-based", "O wins in 32"),
        ("\n     O\n     O\n    OX\n O XXO\nXXXOOX", "--connect 4", "6x7.*O wins in 28"),
        ("1. d1 d2 2. c1 c2", "", "O wins in 3 "),
        ("e1 d1 e2 d2 e3", "", "O wins in 32"),
        ("[[0,0,1],[0,-1,0],[1,0,0]]", "", "Tic-tac-toe.*a draw"),
    ],
)
def test_boards_and_games_as_people_bring_them(c3, board, flags, words):
    assert re.search(words, c3(f"query --brief {flags}", board).out, re.DOTALL)


def test_play_counts_from_one_if_asked(c3):
    outcome = c3("play --game tictactoe --o first --one-based", typed="0 0\n3 3\nq\n")
    assert "has cells 1,1 to 3,3" in outcome.out
    assert "plays 1,1" in outcome.out
    assert "3 . . X" in outcome.out
    assert "column (1 to 3)" in c3("play --ai --one-based", typed="o\nq\n").out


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
        "[[0,0,0],[0,0,0],[1,2,0]]",
        "X   O O X",
        "a1 b1",
        "1. 4 4 2. 5 3",
        "[[2,0,0],[0,0,0],[0,0,0]]",
        slow("[[0,0],[4,4]]"),
        "......./......./......./......./......./...o.xo",
        "000221211",
        slow("XO../.XO./O..X/X..O"),
        slow("0 1 2\n0 0 0\n0 1 0\n0 0 2"),
        slow("[0,0,0,0,0,0,0,0,0,0,1,2]"),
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
        slow("0 --rows 6 --cols 7"),
        slow("3344 --connect 4 --rows 4 --cols 5"),
        ".../.../... --game tictactoe",
        "O.X/.X./.O. --first O",
        ".../.../RY. --first Y",
        "⚪⚪⚪/⚪⚪⚪/🔴🟡⚪ --first 🟡",
        "[[0,0,0],[0,0,0],[1,-1,0]] --game connect",
        ".../.../OX. --game connect",
        slow("X../.O./... --game walls"),
        slow("W../.X./... --game tictactoe"),
        slow("XO../.XO./O..X/X..O --connect 4 --one-based"),
        slow("0 --rows 7 --cols 6"),
        slow("10,10,11,11 --rows 3 --cols 12"),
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


@pytest.mark.parametrize("source", ["-", slow("--file -")])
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
        f"{RULED}  \nX..\n...\n...\n",
        '[{"id": 1, "cells": ["X","E","E","X","E","O","E","O","E"]}, {"board": "X........"}]',
        json.dumps([{"cells": list("X..X.O.O.")}, {"cells": list("X........")}], indent=2),
        "```json\n" + json.dumps([list("X..X.O.O."), list("X........")], indent=1) + "\n```",
        json.dumps([list("X..X.O.O."), list("X........")]),
        json.dumps({"boards": ["X../X.O/.O.", "X../.../..."]}, indent=1),
        json.dumps({"board": "X../X.O/.O."}, indent=1)
        + "\n"
        + json.dumps({"board": [[0, 0]]}, indent=1),
    ],
)
def test_kinds_of_file(found, content):
    assert found(content) == ["tictactoe:X../X.O/.O.", "tictactoe:X../.../..."]


@pytest.mark.parametrize(
    "names",
    [
        [f"cell_{at:02}" for at in range(1, 43)],
        [f"c{at}" for at in range(42)],
        [f"Row {row} Col {col}" for row in range(6) for col in range(7)],
        [str(at) for at in range(42)],
        [col + row for row in "654321" for col in "abcdefg"],
    ],
    ids=lambda names: names[0],
)
@pytest.mark.parametrize("marks", [("0", "1", "-1"), ("", "x", "o"), ("0.0", "1.0", "2.0")])
def test_a_column_for_each_cell(found, names, marks):
    cells = [marks[".O#".index(cell)] for cell in DRAWN.replace("/", "")]
    # Sorted as text, c10 comes before c2.
    header, row = zip(*sorted([*zip(names, cells, strict=True), ("winner", "0")]), strict=True)
    content = f"Games of May\n{';'.join(header)}\n{';'.join(row)}\n{';'.join(row[:-5])}\n"
    board, short = found(content)
    assert (board, short[:14]) == (f"connect4:{DRAWN}", "the row has no")


@pytest.mark.parametrize(
    "content",
    [
        "position,Final State,board\n7,X../X.O/.O.,X../.../...\n",
        '{"position": 7, "finalState": "X../X.O/.O.", "board": "X../.../..."}\n',
        json.dumps([{"id": 1, "final_state": [list("X.."), list("X.O"), list(".O.")]}], indent=1),
    ],
)
def test_a_named_column_or_key(found, content):
    assert found(content, "final state") == ["tictactoe:X../X.O/.O."]


def test_a_named_column_that_is_missing(found):
    with pytest.raises(InputError, match="no column 'state'"):
        found("id,board\n1,X../.../...\n", "state")
    assert found('{"board": "0"}\n020\n', "state") == [
        "an object needs the key state",
        "this is no object, so it has no key 'state'",
    ]


@pytest.mark.parametrize(
    ("content", "results"),
    [
        ("1. d1 d2\n2. c1\n", ["connect4:"]),
        ("1. d1 d2 2. c1\n1. d1\nd1 d2\n", ["connect4:"] * 3),
        ("1. d1 d2\n2. c1\n\n1. d1 d2\n2. d3\n", ["connect4:"] * 2),
        ("1. d1 d2\n4. c1\n", ["the move number 4"]),
        ("eeeeeee\n" * 5 + "YeRReee\n", ["connect4:"]),
        ("No diagonals\nX..\n.O.\n...\n", ["the caption 'No diagonals'"]),
        ("No diagonals\n" + "0000000\n" * 6, ["the caption 'No diagonals'"]),
        ("No diagonals\n\nX..\n.O.\n...\n\nX..\n...\n...\n", ["the caption 'No diagonals'"] * 2),
        ("X..\n.O.\n...\n\nX..\n...\n...\n\nNo diagonals\n", ["tic", "tic", "no board follows"]),
        ("Move 1\n" + "0000000\n" * 6 + "Move 2\n" + "0000000\n" * 6, ["connect4:"] * 2),
        ("Connect 4\n012\n011\n", ["connect4:"] * 2),
        ("Game 1\n1. d1 d2\n2. c1\n", ["connect4:"]),
        ("XX./OO./...\nO to move\n", ["tictactoe:OO./XX./..."]),
        ("Week 3 (first try): where X loses\nboard\nX../.../...\n", ["tictactoe:"]),
        ("Homework 3, by Zoë\nboard\nX../.../...\n", ["tictactoe:"]),
    ],
)
def test_every_line_of_a_file_is_accounted_for(found, content, results):
    assert [
        one[: len(start)] for one, start in zip(found(content), results, strict=True)
    ] == results


def test_a_large_json_file_is_answered_by_its_objects(c3, write):
    boards = [{"id": at, "cells": [1, 2, *[0] * 7], "note": "x" * 700} for at in range(100)]
    boards[1]["cells"] = [1] * 9
    path = write("a.json", json.dumps(boards, indent=1))
    answers = c3("query --json --brief --game tictactoe --file", path).json
    assert answers.pop(1)["line"] == 17
    assert [answer["position"] for answer in answers] == ["XO./.../..."] * 99


def test_the_lines_of_other_brackets_are_not_taken_for_moves(c3, write):
    outcome = c3("query --file", write("a.txt", "boards:\n" + json.dumps([[1] * 9] * 20, indent=1)))
    assert (outcome.status, outcome.out) == (2, "")


def test_broken_json_gets_one_message(c3, write):
    outcome = c3("query --file", write("a.json", '[\n {"position": "0"},\n {"position": 1 2}\n]'))
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "line 3" in outcome.err


@pytest.mark.parametrize(("title", "lines"), [("", [2, 3]), ("My boards,\n,\n", [4, 5])])
def test_a_bad_row_of_a_table_is_reported_by_its_line(c3, write, title, lines):
    outcome = c3("query --json --file", write("a.csv", f"{title}id,position\n1,0,2\n2,\n3,1\n"))
    assert [answer.get("line") for answer in outcome.json] == [*lines, None]


def test_a_title_speaks_for_the_boards_below_it(found):
    for content in ("Connect 5\nposition\n0\n", "Connect 5\n\n" + "0 0 0 0 0 0 0\n" * 6):
        assert [position[:9] for position in found(content)] == ["connect5:"]
    with pytest.raises(InputError, match="Misère games"):
        found("Misère games\nposition\n0\n")


def test_words_between_two_boards_are_not_given_to_the_wrong_one(c3, write):
    level = "X X .\nO O .\n. . .\n"
    outcome = c3("query --json --file", write("a.txt", f"{level}\nO to move\n\n{level}"))
    assert [answer.get("line") for answer in outcome.json] == [None, 5, None]


def test_lines_that_are_columns_and_also_a_board_need_the_game(c3, write):
    path = write("a.txt", "100\n102\n020\n")
    assert "--game connect or --game tictactoe" in c3("query --file", path).err
    assert len(c3("query --json --game connect --file", path).json) == 3
    assert c3("query --json --game tictactoe --file", path).json[0]["position"] == "X../X.O/.O."


@pytest.mark.parametrize(
    "board", ["", slow("--game tictactoe"), slow("--game walls --rows 3 --cols 3")]
)
def test_an_export_is_answered_row_by_row(c3, tmp_path, board):
    c3(f"build-db {board}")
    c3(f"export {board} --out all.csv")
    rows = (tmp_path / "all.csv").read_text().splitlines()
    rows = rows[:2] + rows[2::29]
    (tmp_path / "some.csv").write_text("\n".join(rows))
    outcome = c3("query --json --brief --file some.csv")
    assert outcome[::2] == (0, "")
    keys = ("position", "to_move", "score", "plies")
    answers = [["" if a[key] is None else str(a[key]) for key in keys] for a in outcome.json]
    assert answers == [row.split(",")[:4] for row in rows[1:]]


@pytest.mark.parametrize(
    ("row", "flags", "game"),
    [
        (".../.../O..,#,-1,5,1", "", "connect"),
        ('.../.../...,X,0,9,"0,0"', "", None),
        ('XX./OO./...,X,1,5,"0,2"', "", None),
        ('XX./OO./...,X,1,5,"0,2"', "--game walls", "walls"),
        (f"{DRAWN},,1,0,", "", None),
        (f"{DRAWN},,1,0,", "--game connect", None),
        (f"{DRAWN},,1,0,", "--rows 6 --cols 7", "connect"),
    ],
)
def test_an_export_that_does_not_name_its_game_is_read_by_the_flags(c3, write, row, flags, game):
    path = write("a.csv", f"position,to_move,score,plies,best\n{row}\n")
    [answer] = c3(f"query --json --brief {flags} --file", path).json
    assert (answer.get("game"), answer.get("connect", 3)) == (game, 3)
    assert game or "--game and --connect" in answer["error"]


def test_short_lines_with_a_score_among_others(found):
    def plies(content, **settings):
        return [sum(map(grid.count, "O#")) for grid in found(content, connect=4, **settings)]

    assert plies("5 1\n 1\n226744515337 7\n1 -2\n", one_based=True) == [1, 0, 12, 1]
    assert plies("5 1\n5 2\n", one_based=True) == [2, 2]
    assert plies("334455 20\n3344 2\n", rows=5, cols=9) == [6, 4]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_file_as_windows_saves_it(c3, tmp_path, encoding):
    (tmp_path / "a.csv").write_text("name;board\r\nZoë;X··/·O·/···\r\n", encoding=encoding)
    [answer] = c3("query --json --brief --file a.csv").json
    assert answer["position"] == "X../.O./..."


@pytest.mark.parametrize("content", ["0\n1\n2\n".encode("utf-16-le"), bytes(range(256)) * 3])
def test_what_is_not_text_gets_one_message(c3, tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    outcome = c3("query --json --file a.txt")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "UTF-8" in outcome.err


def test_c3s_own_notation_does_not_load_the_general_reader():
    for position in (".../.#./.O.", "020"):
        command = [sys.executable, "-X", "importtime", *C3[1:], "query", position]
        imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "formats.reader" in imported
        assert not re.search(r"formats\.(cells|captions|keys|drawings)", imported)


@pytest.mark.slow
@needs_outside_truth
def test_the_uci_tic_tac_toe_set(c3):
    path = OUTSIDE_TRUTH / "tic-tac-toe.csv"
    answers = c3("query --json --brief --file", path).json
    x_won = [line.endswith("true") for line in path.read_text().splitlines()[1:]]
    assert [answer["score"] == 1 for answer in answers] == x_won
