"""The reader's rules, on inputs that would otherwise be answered as another question."""

import json
import random
import re

import changed_lines
import numpy as np
import pytest
from printed_boards import random_position, random_printed, trial

from c3.solver import InputError, Position, new_game, parse
from c3.solver.formats.captions import HARMLESS
from c3.solver.formats.reader import read
from c3.solver.formats.request import Settings, StrayLineError

TTT = {"game": "tictactoe"}
TOP = "......./" * 4
FOUR = TOP + "...#.../..OO..."
COLUMNS = [[0] * 6, [0] * 6, [1, 0, 0, 0, 0, 0], [1, 2, 0, 0, 0, 0], *[[0] * 6] * 3]
LEVEL = "X X .\nO O .\n. . ."
O_TO_MOVE = "tictactoe:OO./XX./..."
BOTH = [6, 6, 6, 0, 6, 1, 0, 1, 6, 0, 0, 1, 0, 0, 1, 1]  # A 4x4 board, and a game on 6x7.
AS_MOVES = "connect4:#....../O#....O/OO....O/##....O/O#....#/##....O"
BARRED = "\n".join(
    f"|{'|'.join(row)}|" for row in [*[" " * 7] * 3, "   R   ", "   B   ", "  BRR  "]
)


def labelled(board, **settings):
    return parse(board, **settings).labelled


@pytest.mark.parametrize(
    ("board", "settings", "meaning"),
    [
        (TOP + "......#/OO....#", {}, f"connect4:{TOP}......#/OO....#"),
        (TOP + "......#/OO....#", {"game": "connect"}, f"connect4:{TOP}......#/OO....#"),
        (TOP + "......#/OO....#", {"connect": 3}, f"connect3:{TOP}......#/OO....#"),
        (TOP + "..oo.../..xxxo.", {}, f"connect4:{TOP}..##.../..OOO#."),
        (".../.../XO.", {"game": "connect"}, "connect3:.../.../O#."),
        (".../.../XO.", {"game": "connect", "first": "O"}, "connect3:.../.../#O."),
        ("0", {"rows": 6, "cols": 7}, f"connect3:{TOP}......./O......"),
        ("0,0 1,1", {}, "tictactoe:X../.O./..."),
        ("0,0 1,1", {"game": "connect"}, "connect3:.../##./OO."),
        ("1,1 2,2", {"one_based": True}, "tictactoe:X../.O./..."),
        ([1, 5, 9], TTT | {"one_based": True}, "tictactoe:X../.O./..X"),
        ("", TTT, "tictactoe:.../.../..."),
        (BARRED, {"first": "R"}, "connect4:......./......./......./...O.../...#.../..#OO.."),
        ("XO../.XO./O..X/X..O", {"connect": 4}, "tictactoe4:XO../.XO./O..X/X..O"),
        ("XO../.XO./O..X/X..O", TTT, "tictactoe:XO../.XO./O..X/X..O"),
        ("X X X 4 O O O 8 9 10 11 12 13 14 15 16", {}, "tictactoe4:XXX./OOO./..../...."),
        ("X\t \t \t\n \tO\t \t\n \t \tX\t", {}, "tictactoe:X../.O./..X"),
        ("0 1 2\nX O O\nX O X\nX X O", TTT, "tictactoe:XOO/XOX/XXO"),
        ("0 O X   O\n1       X\n2 O   O X\n3 X X    ", TTT | {"connect": 4},
         "tictactoe4:OX.O/...X/O.OX/XX.."),
        ("       X      XO", TTT | {"rows": 4, "cols": 4}, "tictactoe:..../...X/..../..XO"),
        ("X    \n  O  \n     ", {}, "tictactoe:X../.O./..."),
        ("  0 1 2\n0 2|0|0\n1 1|2|1\n2 1|0|2", TTT, "tictactoe:O../XOX/X.O"),
        ("|   | X\n  | O |\n  |   |", {}, "tictactoe:..X/.O./..."),
        ("100\n0-10\n000", TTT, "tictactoe:X../.O./..."),
        ("     \n  X  \n  O  ", {}, "tictactoe:.../.X./.O."),
        ("**X**\n*****\n**O**", TTT, "tictactoe:..X../...../..O.."),
        (COLUMNS, {"by_columns": True}, f"connect4:{FOUR}"),
        (np.ravel(COLUMNS), {"by_columns": True}, f"connect4:{FOUR}"),
        ("." * 12 + "X.....XO" + "." * 22, {"by_columns": True}, f"connect4:{FOUR}"),
        ("10,11", {"rows": 3, "cols": 12}, "connect3:............/............/..........O#"),
        ("10,", {"rows": 3, "cols": 11}, "connect3:.........../.........../..........O"),
        ("10", {"rows": 3, "cols": 10}, "connect3:........../........../#O........"),
        ("X # O\n# X #\n# # #", {}, "tictactoe:X.O/.X./..."),
        ("kkk\nk7k\nkqk\n7 to move", TTT, "tictactoe:.../.X./.O."),
        ("    \n    \n    \nRW  ", {"connect": 3, "first": "W", "rows": 4, "cols": 4},
         "connect3:..../..../..../#O.."),
        (" ,  ,  , X\n" + " ,  ,  ,  \n" * 3, TTT, "tictactoe:...X/..../..../...."),
        ("  1234567\n1\n2\n3\n4\n5    O\n6   XX", {}, f"connect4:{FOUR}"),
        (BOTH, {"game": "connect4", "rows": 4, "cols": 4}, "connect4:...O/.#O#/.OO#/OO##"),
        (BOTH, {"connect": 4, "rows": 6}, AS_MOVES),
        ({"moves": BOTH}, {"connect": 4}, AS_MOVES),
        ("".join(map(str, BOTH)), {"connect": 4}, AS_MOVES),
        ([3, 3, 3, 3, 2, 2, 4, 4, 2], {"connect": 4},
         "connect4:......./......./...#.../..OO.../..###../..OOO.."),
        ("21W/12W/121", {"game": "walls"}, "walls:OXW/XOW/XOX"),
        ("XOX\nO5O\nXOX", {}, "tictactoe:XOX/O.O/XOX"),
        ("   O\n  XX", {"connect": 4}, f"connect4:{FOUR}"),
        ("  O\n\nX   X", TTT, "tictactoe:.O./.../X.X"),
        ("connect4:332", {}, f"connect4:{FOUR}"),
        (f'"Connect5:{FOUR}",', {}, f"connect5:{FOUR}"),
        ("localhost:8033/#game=connect&connect=3&position=.../.../...&moves=0+1+2&at=2"
         "&first=person&second=solution&values=1", {}, "connect3:.../.../O#."),
    ],
    ids=lambda value: str(value)[:24],
)  # fmt: skip
def test_a_board_has_one_meaning(board, settings, meaning):
    assert labelled(board, **settings) == meaning


@pytest.mark.parametrize(
    "caption",
    [
        "Player to move: O",
        "Player O turn",
        "Next move: O",
        "O goes first",
        "It's O's turn!",
        "Turn: O",
        "O, your move",
        "Waiting for O",
        "X just moved",
        "Last move: X",
        "Next player is (O)",
        "Board after X's move:",
        "What should O play?",
        "**Round 3 - Ann (O) to move**",
    ],
)
def test_a_caption_says_who_moves(caption):
    assert labelled(f"{LEVEL}\n{caption}") == labelled(f"{caption}\n\n{LEVEL}") == O_TO_MOVE


@pytest.mark.parametrize(
    "caption",
    [
        "Current board:",
        "Enter your move (1-9):",
        "You are O",
        "Alice's turn",
        "Turn: 5",
        "Legal moves: [2, 5]",
        "== Puzzle 12 ==",
        "Last move: 2",
        "X to move. O wins by at least 2. c3 solve has no clock, and can settle it.",
        "Searched 1,200 nodes. db/book has 3 positions.",
    ],
)
def test_a_caption_may_say_nothing(caption):
    assert labelled(f"{caption}\n{LEVEL}") == "tictactoe:XX./OO./..."


@pytest.mark.parametrize(("example", "phrase"), HARMLESS.items())
def test_each_harmless_phrase_is_in_its_example(example, phrase):
    assert re.search(phrase, example, re.IGNORECASE)


@pytest.mark.parametrize(
    ("caption", "line"), [("Connect Three", 3), ("Connect 5", 5), ("== 6 in a row ==", 6)]
)
def test_a_caption_says_how_long_a_line_is(caption, line):
    assert labelled(f"{caption}\n" + FOUR.replace("/", "\n")) == f"connect{line}:{FOUR}"


@pytest.mark.parametrize(
    ("fields", "meaning"),
    [
        ({"position": "332", "connect": 4.0}, f"connect4:{FOUR}"),
        ({"position": "332", "game": "connect4"}, f"connect4:{FOUR}"),
        ({"position": "443", "game": "Connect Four", "one_based": True}, f"connect4:{FOUR}"),
        ({"moves": [3, 3, 2], "winLength": 4, "id": 3, "note": "hard"}, f"connect4:{FOUR}"),
        ({"board": LEVEL, "currentPlayer": "O"}, O_TO_MOVE),
        ({"squares": LEVEL, "xIsNext": False}, O_TO_MOVE),
        (
            {
                "observation": {"board": [0] * 19 + [1], "mark": 1, "remainingOverageTime": 60},
                "configuration": {"rows": 4, "columns": 5, "inarow": 4, "actTimeout": 2},
            },
            "connect4:...../...../...../....O",
        ),
    ],
)
def test_keys_are_honoured(fields, meaning):
    assert labelled(fields) == labelled(json.dumps(fields)) == labelled(repr(fields)) == meaning


@pytest.mark.parametrize("said", [{"first": "O"}, {"to_move": "O"}])
def test_a_setting_comes_before_what_the_board_says(said):
    assert labelled({"board": LEVEL} | said) == O_TO_MOVE
    assert labelled({"board": LEVEL} | said, first="X") == "tictactoe:XX./OO./..."


@pytest.mark.parametrize(
    ("board", "named"),
    [
        (f"Misere rules\n{LEVEL}", "Misere rules"),
        (f"{LEVEL}\nOver to O now", "Over to O now"),
        (f"{LEVEL}\nYellow to move", "Yellow"),
        (f"{LEVEL}\nX to move\nTurn: O", "both"),
        (f"Board 4x4\n{LEVEL}", "4x4"),
        ({"board": LEVEL, "misere": True}, "misere"),
        ({"board": LEVEL, "need": 4}, "need"),
        ({"board": LEVEL, "game": "gomoku"}, "gomoku"),
        ({"board": LEVEL, "connect": "many"}, "connect"),
        ({"board": LEVEL, "moves": [2]}, "moves"),
        ("connect9:0", "9"),
    ],
)
def test_nothing_is_dropped_unread(board, named):
    with pytest.raises(InputError, match=named):
        parse(board)


@pytest.mark.parametrize(
    ("board", "settings", "remedies"),
    [
        ("000221211", {}, [{"game": "connect"}, TTT]),
        ("XO../.XO./O..X/X..O", {}, [{"connect": 3}, {"connect": 4}]),
        ("X . . . .\n" + ". . . . .\n" * 4, {}, [{"game": "walls"}, {"connect": 4}]),
        ("X X X/O O O/. . .", {}, []),
        (TOP + "......./...O..X\nO to move\nX to move", {}, []),
        ("X....../" + TOP + "...O...", {}, []),
        (COLUMNS, {}, [{"by_columns": True}]),
        (TOP + "......./...o.xo", {}, [{"first": "O"}]),
        ("X   O O X", {}, [TTT]),
        ("/       /      Y/ R    Y/ Y    R/YR R RY", {}, []),
        ("110", {"rows": 3, "cols": 12}, []),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refusal_offers_the_likely_readings_and_no_other(board, settings, remedies):
    with pytest.raises(InputError) as refusal:
        parse(board, **settings)
    assert [remedy.settings for remedy in refusal.value.remedies] == remedies


@pytest.mark.parametrize(
    ("board", "chosen", "meaning"),
    [
        (FOUR, "connect3", f"connect4:{FOUR}"),
        (FOUR, "connect5", f"connect5:{FOUR}"),
        ("332", "connect4", f"connect4:{FOUR}"),
        (".../.../XO.", "connect3", "tictactoe:.../.../XO."),
        (".../.../...", "tictactoe", "tictactoe:.../.../..."),
        ("XO../.XO./O..X/X..O", "tictactoe4", "tictactoe4:XO../.XO./O..X/X..O"),
        ("000221211", "tictactoe", "tictactoe:.../OOX/OXX"),
        ("000221211", "connect3", "connect3:OOO/##O/O##"),
        ("connect3:0", "connect4", "connect3:.../.../O.."),
    ],
)
def test_a_chosen_game_settles_a_doubt_and_no_more(board, chosen, meaning):
    assert read(board, Settings(chosen=new_game(chosen))).position.labelled == meaning


@pytest.mark.parametrize(
    ("board", "size"),
    [
        ("  X X/O    /  X O", (3, 5)),  # Or 3x3, with gaps between its cells.
        ("  |   | X |   | \n  |   |   |   | \n  |   |   |   | ", (3, 4)),  # Or 3x3 in a frame.
        ("  |   | X |   |\n---------------\n  |   |   |   |\n  |   |   |   |", (3, 4)),
        ("| 0 | 1 | 2 |\n|:-:|:-:|:-:|\n| X | X | O |\n| - | - | - |\n| O | O | X |", None),
    ],
)
def test_no_cell_is_lost_to_a_reading_that_looks_more_usual(board, size):
    with pytest.raises(InputError):
        parse(board, "tictactoe")
    assert not size or parse(board, "tictactoe", rows=size[0], cols=size[1]).game[:2] == size


@pytest.mark.parametrize(
    "caption",
    [
        *changed_lines.OTHER_RULES,
        "Free",
        "O moves twice",
        "Board: . . .",
        "Next: X . .",
        "Rows are columns",
        "X to move after O",
    ],
)
def test_a_refused_line_is_named_and_can_be_left_out(caption):
    with pytest.raises(StrayLineError, match=caption) as refusal:
        parse(f"O to move\r\n {caption}\r\n{LEVEL}")
    assert refusal.value.line == caption
    assert labelled(refusal.value.rest) == O_TO_MOVE


@pytest.mark.parametrize(
    ("board", "settings", "cause"),
    [
        ("Current\n" + FOUR.replace("/", "\n"), {}, "two kinds of token"),  # It fits the block.
        ("X\n O\n  X", TTT, "may have lost spaces"),
        (" X\nO", TTT, "which cell is where"),
        ("XO O/ OX /X XO/", TTT, "cells make no board"),
        ("X..\n.O.\n...\n-----\n...\n...\n..X", TTT, "where the rows are"),
        ("aab/bbc/cca", TTT, "which mark is the empty cell"),
        ("XXX/XOk/XXX", TTT, "which mark is the empty cell"),
        ("XO\nOXX\nXOO\n012", {"connect": 3}, "equally long"),
        (". . .\n. . .\n. . O", {}, "what is played on it"),
        ("0\t1\t2\t3\nX\tX\t \tO\n \t \tX\tO\nX\tO\t \tO", TTT, "how large"),
        ("B W B\nB W W\nW W B", TTT, "which mark is the empty cell"),
        ("0oe/eeo/eo0", TTT, "which mark is the empty cell"),
        ("WWW\n2WW\nWEW\nE to move", TTT, "which mark is the empty cell"),
        ("www/www/w20\nPlayer 0 turn", {}, "which mark is the empty cell"),
        ("s K K\nK s s", {"game": "connect3", "first": "K"}, "put a dot"),
        ("oW0/WW0/oWo", {}, "which mark is the empty cell"),
        (BOTH, {"connect": 4}, "cells or columns.*cols=4"),
        ("2WW/1W1/WWW\n2 to move", TTT, "which mark is the empty cell"),
        ("21W/WWW/WWW", TTT, "which mark is the empty cell"),
        ("WWX/EWE/WEE\nW to move", TTT, "which mark is the empty cell"),
        ("332 20", {"connect": 4}, "no column '332'"),
        ({"board": LEVEL, "rules": "no diagonals"}, {}, "rules"),
        ({"board": LEVEL, "hint": "each player moves twice"}, {}, "hint"),
    ],
)
def test_nothing_is_guessed(board, settings, cause):
    with pytest.raises(InputError, match=cause):
        parse(board, **settings)


COUNTS = [150, pytest.param(2500, marks=pytest.mark.slow)]


@pytest.mark.parametrize("count", COUNTS)
def test_generated_boards_are_read_as_printed(count):
    outcomes, misread = trial(count, seed=count)
    assert misread == []
    assert outcomes["visible", "read"] >= 10 * outcomes["visible", "refused"]


@pytest.mark.parametrize("count", COUNTS)
def test_a_changed_line_is_answered_for_or_refused(count):
    outcomes, wrong = changed_lines.trial(count, seed=count)
    assert wrong == []
    assert outcomes["read"] > count / 10


def test_all_advice_can_be_followed():
    rng, followed = random.Random(2), 0
    for _ in range(80):
        text = random_printed(rng).text
        try:
            parse(text)
        except InputError as error:
            for remedy in error.remedies:
                assert parse(text, **remedy.settings).ply
                followed += 1
    assert followed > 20


def test_the_same_cells_mean_the_same_in_every_notation():
    rng = random.Random(3)
    for _ in range(40):
        position = random_position(rng)
        rows = position.cells(rng.choice(["XO", position.game.tokens]))
        own = "/".join(map("".join, rows))
        meanings = []
        for board in (own, own.replace("/", "\n"), "\n".join(map(" ".join, rows)), rows):
            try:
                meanings.append(parse(board))
            except InputError:
                meanings.append(None)
        assert meanings[0] == meanings[1]
        assert len(set(meanings) - {None}) <= 1, own


def test_every_game_and_size_reads_back_as_c3_writes_it():
    rng = random.Random(4)
    for _ in range(60):
        position = random_position(rng)
        for one in (position, Position(position.game)):
            assert parse(one.labelled) == parse(repr(one)) == eval(repr(one)) == one
            assert parse(one.to_array(), one.game, first=1) == one


def test_an_array_means_what_its_lists_do():
    rng = np.random.default_rng(5)
    for _ in range(50):
        heights = rng.integers(0, 3, 7)
        cells = rng.choice([1, rng.choice([2, -1])], (6, 7)) * (
            np.arange(6, 0, -1)[:, None] <= heights
        )
        meanings = []
        for board in (cells, cells.tolist()):
            try:
                meanings.append(read(board, Settings()).position)
            except InputError as error:
                meanings.append(str(error))
        assert meanings[0] == meanings[1]


@pytest.mark.parametrize(
    "wrong", [{"rows": "6"}, {"connect": 4.5}, {"game": 4}, {"one_based": "no"}, {"first": [1]}]
)
def test_parse_checks_its_arguments(wrong):
    with pytest.raises(InputError, match=f"`{next(iter(wrong))}` must be"):
        parse("0", **wrong)


def test_blank_space_in_braces_is_no_board():
    with pytest.raises(InputError):
        parse("{" + " " * 3000 + "}")
