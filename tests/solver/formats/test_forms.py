"""Boards as people bring them, each with the position that it is."""

import pytest

from c3.solver import InputError
from c3.solver.formats.reader import read
from c3.solver.formats.request import Settings

TTT = {"game": "tictactoe"}
FOUR = "......./......./......./......./...#.../..OO..."  # The second player is to move.


def four(empty, first, second, gap="", end="\n"):
    marks = {".": empty, "O": first, "#": second}
    return end.join(gap.join(map(marks.get, row)) for row in FOUR.split("/"))


@pytest.mark.parametrize(
    "text",
    [
        "X . .\nX . O\n. O .",
        "Row 0: X . .\nRow 1: X . O\nRow 2: . O .",
        "Tic Tac Toe\n===========\n\nX . .\nX . O\n. O .\n> ",
        "Out[3]:\n   a  b  c\n0  X  .  .\n1  X  .  O\n2  .  O  .\n\n[3 rows x 3 columns]",
        "X |   |  \n--+---+--\nX |   | O\n--+---+--\n  | O |  ",
        "X |   |\n--+---+--\nX |   | O\n--+---+--\n  | O |",
        "X__/X_O/_O_",
        "X--/X-O/-O-",
        "X..X.O.O.",
        "x..\r\nx.o\r\n.o.\r\n",
        r"'x..\nx.o\n.o.'",
        "X.. X.O .O.",
        "X..|X.O|.O.",
        "X..,X.O,.O.",
        "X../X.O/.O./",
        "X  /X O/ O ",
        "X . . X . O . O .",
        "X,,,X,,O,,O,",
        "x,b,b,x,b,o,b,o,b,positive",
        "X23X5O7O9",
        '["X",1,2,"X",4,"O",6,"O",8]',
        "['X', ' ', ' ', 'X', ' ', 'O', ' ', 'O', ' ']",
        '["X", null, null, "X", null, "O", null, "O", null]',
        '["X..", "X.O", ".O."]',
        "board = [['X', None, None], ['X', None, 'O'], [None, 'O', None]]",
        "['X', '', '']\n['X', '', 'O']\n['', 'O', '']",
        "[['X' ' ' ' ']\n ['X' ' ' 'O']\n [' ' 'O' ' ']]",
        "array([['X', '', ''],\n       ['X', '', 'O'],\n       ['', 'O', '']], dtype='<U1')",
        "[[X,  ,  ], [X,  , O], [ , O,  ]]",
        "{{'X','-','-'},{'X','-','O'},{'-','O','-'}};",
        "[[X, Empty, Empty], [X, Empty, O], [Empty, O, Empty]]",
        "[X][ ][ ]\n[X][ ][O]\n[ ][O][ ]",
        "X|-|-\n-----\nX|-|O\n-----\n-|O|-",
        "X| | |\nX| |O|\n |O| |",
        "X |   |   | \nX |   | O | \n  | O |   | ",
        "X    \nX   O\n  O  ",
        "X\t\t\nX\t\tO\n\tO\t",
        "X;;\nX;;O\n;O;",
        "X . .\n\nX . 0\n\n. 0 .",
        "_X_|___|___\n_X_|___|_O_\n   | O |   ",
        "   |   |\n X |   |\n___|___|___\n   |   |\n X |   | O\n___|___|___\n   |   |\n   | O |",
        "---------\n| X     |\n| X   O |\n|   O   |\n---------",
        " X | 2 | 3\n-----------\n X | 5 | O\n-----------\n 7 | O | 9",
        "X|8|9\nX|5|O\n1|O|3",
        "┌───┬───┬───┐\n│ X │   │   │\n├───┼───┼───┤\n│ X │   │ O │\n├───┼───┼───┤\n"
        "│   │ O │   │\n└───┴───┴───┘",
        "| X |   |   |\n|---|---|---|\n| X |   | O |\n|   | O |   |",
        "|   |   |   |\n|:-:|:-:|:-:|\n| X |   |   |\n| X |   | O |\n|   | O |   |",
        "|    | 0   | 1   | 2   |\n|---:|:----|:----|:----|\n|  0 | X   |     |     |\n"
        "|  1 | X   |     | O   |\n|  2 |     | O   |     |",
        "   0  1  2\n0  X      \n1  X     O\n2     O   ",
        "     0    1    2\n0    X  NaN  NaN\n1    X  NaN    O\n2  NaN    O  NaN",
        "  a b c\n3 X . .\n2 X . O\n1 . O .",
        "   1   2   3\nA  X |   |  \n  ---+---+---\nB  X |   | O\n  ---+---+---\nC    | O |  ",
        "```text\nX..\nX.O\n.O.\n```",
        "Current board:\nX - -\nX - O\n- O -\nPlayer X's turn\nEnter your move (1-9): ",
        "\x1b[31mX\x1b[0m . .\n\x1b[31mX\x1b[0m . O\n. O .",
        "❌⬜⬜\n❌⬜⭕\n⬜⭕⬜",
        ":x::two::three:\n:x::five::o:\n:seven::o::nine:",
        "❌2\ufe0f\u20e33\ufe0f\u20e3\n❌5\ufe0f\u20e3⭕\n7\ufe0f\u20e3⭕9\ufe0f\u20e3",
        "[[0,0],[1,2],[1,0],[2,1]]",
        "(0, 0) (1, 2) (1, 0) (2, 1)",
        '["0,0", "1,2", "1,0", "2,1"]',
        "0,0\n1,2\n1,0\n2,1",
        '{"board": "X..X.O.O.", "id": 7}',
        "parse('tictactoe:X../X.O/.O.')",
        "http://127.0.0.1:8000/api/query?position=X..%2FX.O%2F.O.&brief=1",
    ],
)
def test_tic_tac_toe_with_no_setting(text):
    reading = read(text, Settings())
    assert (str(reading.position), reading.position.game.name) == ("X../X.O/.O.", "tictactoe")


@pytest.mark.parametrize(
    "text",
    [
        "[[1,0,0],[1,0,2],[0,2,0]]",
        "[[1 0 0]\n [1 0 2]\n [0 2 0]]",
        "[[ 1  0  0]\n [ 1  0 -1]\n [ 0 -1  0]]",
        "tensor([[[ 1.,  0., -0.],\n [ 1.,  0., -1.],\n [ 0., -1.,  0.]]], device='cuda:0')",
        "[np.int64(1), np.int64(0), 0, 1, 0, 2, 0, 2, 0]",
        "[1 0 0; 1 0 2; 0 2 0]",
        "100/102/020",
        "1 0 0 1 0 -1 0 -1 0",
        "1 0 0\n1 0 2\n0 2 0",
        "   0  1  2\n0  1  0  0\n1  1  0  2\n2  0  2  0",
        ",0,1,2\n0,1,0,0\n1,1,0,2\n2,0,2,0",
        "[[[1 0]\n [0 0]\n [0 0]]\n\n [[1 0]\n [0 0]\n [0 1]]\n\n [[0 0]\n [0 1]\n [0 0]]]",
    ],
)
def test_numbers_that_float_are_tic_tac_toe(text):
    assert read(text, Settings()).position.labelled == "tictactoe:X../X.O/.O."


@pytest.mark.parametrize("text", ["100102020", "[0, 5, 3, 7]", "X  X O O "])
def test_what_needs_the_game(text):
    assert str(read(text, Settings(**TTT)).position) == "X../X.O/.O."
    with pytest.raises(InputError, match="game='tictactoe'"):
        read(text, Settings())


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (four(".", "x", "o"), "XO"),
        (f"[{four('0', '1', '2', ',', ',')}]", "12"),
        (four("0", "1", "2", "", ""), "12"),
        (four("0", "1", "-1", " "), ("1", "-1")),
        (f'{{"board": [{four("0", "1", "2", ", ", ", ")}], "mark": 2, "score": -2}}', "12"),
        (f"{{'step': 3, 'board': [{four('0', '1', '2', ', ', ', ')}], 'mark': 2}}", "12"),
        ("| " + four("0", "1", "2", " | ", " |\n+---+---+\n| ") + " |", "12"),
        (four(".", "Y", "R", "", "/"), "YR"),
        (four("-", "R", "Y"), "RY"),
        (four("_", "R", "B", " "), "RB"),
        (four("O", "R", "Y", " "), "RY"),
        (four("empty", "red", "yellow", ","), ("red", "yellow")),
        (four("⚪", "🔴", "🟡"), "🔴🟡"),
        (four("🔵", "🟡", "🔴"), "🟡🔴"),
        (four("⚫", "🔵", "🔴"), "🔵🔴"),
        (four("·", "●", "○", " "), "●○"),
        (four(":white_circle:", ":red_circle:", ":yellow_circle:", " "), "🔴🟡"),
        (four("⚪", "🔴", "🟡") + "\n" + "".join(f"{n}\ufe0f\u20e3" for n in range(1, 8)), "🔴🟡"),
        (" 1 2 3 4 5 6 7\n|" + four(" ", "X", "O", "|", "|\n|") + "|\n---------------", "XO"),
        (" 0123456\n|" + four(" ", "O", "#", "", "|\n|") + "|\n---------\n 0123456", "O#"),
        (",".join("b" * 12 + "xbbbbb" + "xobbbb" + "b" * 18) + ",win", "XO"),
        ("https://connect4.gamesolver.org/en/?pos=443", "O#"),
        ("example.org/solve?lang=en&pos=443#top", "O#"),
    ],
)
def test_six_by_seven_is_connect_4(text, tokens):
    reading = read(text, Settings())
    assert (str(reading.position), reading.position.game.connect) == (FOUR, 4)
    assert reading.tokens == tuple(tokens)


@pytest.mark.parametrize(
    ("text", "settings", "grid"),
    [
        ("X . .\n. O .\n. . .", {}, "X../.O./..."),
        ("[[0,0],[1,1]]", {}, "X../.O./..."),
        ("[[1,1]]", {}, ".../.X./..."),
        ("0,0 1,2 1,0 2,1", TTT, "X../X.O/.O."),
        ("1,1", TTT, ".../.X./..."),
        ("[3,3,2]", {"connect": 4}, FOUR),
        ("[4 4 3]", {"connect": 4, "one_based": True}, FOUR),
        ("3\n3\n2", {"connect": 4}, FOUR),
        ("[]", {}, ".../.../..."),
        ("---\n-X-\n---", {}, ".../.X./..."),
        ("---\n---\n---", TTT, ".../.../..."),
        ("XOX\n---\n--O", {}, "XOX/.../..O"),
        ("XOX\n---\nOXO\n---\nOXX", {}, "XOX/OXO/OXX"),
        ("  |   |  \n--+---+--\n  | X |  \n--+---+--\n  |   |  ", {}, ".../.X./..."),
        ("1|2|3\n4|5|6\n7|8|9", {}, ".../.../..."),
        ("0 1 2\n3 X 5\n6 7 8", {}, ".../.X./..."),
        ("0 1 2\n0 0 0\n0 0 0", TTT, ".XO/.../..."),
        ("O . X\n. X .\n. O .\nO to move", {}, "X.O/.O./.X."),
        ('{"position": "O.X/.X./.O.", "to_move": "O"}', {}, "X.O/.O./.X."),
        (".../.../RY.", {"first": "y"}, ".../.../#O."),
        ("⚪⚪⚪/⚪⚪⚪/🔴🟡⚪", {"first": "red"}, ".../.../O#."),
        ("W . . .\n. X . .\n. . . W", {}, "W.../.X../...W"),
        ("[0,0,0,0,0,0,0,0,0,0,1,2]", {"game": "connect", "rows": 3}, "..../..../..O#"),
    ],
)
def test_other_boards(text, settings, grid):
    assert str(read(text, Settings(**settings)).position) == grid


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        (".../.../RY.", {}, "first='R' or first='Y'"),
        ("[3,3,2]", {}, "connect=4 or one_based=True"),
        ("O . .\n. X .\n. . O", {}, "X moves first.*first='O'"),
        ("X../.O./...", {"first": "R"}, "the tokens are X and O"),
        ("X..\n.O.\n..Z", {}, "two kinds of token"),
        ("X . .\n. O\n. . .", {}, "equally long"),
        ("X..\n.O.\n...\n\nX..\n.O.\n..X", {}, "one board at a time"),
        ("X . . .  <- here\n. O . .\n. . . .\n. . . .", {}, "equally long"),
        ("0 1 2\n0 0 0\n0 1 0\n0 0 2", TTT, "rows=3 or rows=4"),
        ("....\n....\n....\nXO..", {}, "game='connect'.* or game='tictactoe'"),
        ("\n".join(reversed(four("0", "1", "2", " ").split("\n"))), {}, "upside down"),
        (str([[0] * 6] * 6 + [[1, 0, 0, 0, 0, 0]]), {"connect": 4}, "7 columns"),
        (str([0] * 18 + [1, 2] + [0] * 22), {}, "by column"),
        ("[0,0,0,2,2,1,2,1,1]", {"game": "connect"}, "cells or columns"),
        ("[0, 1]", TTT, "one cell or two moves"),
        ("[[0,0],[1,1]]", {"connect": 4}, "a move in Connect is a column"),
        ("[[0,0],[0,0]]", {}, "move 2.*taken"),
        ("[[1,0,0],[0,0,0]", {}, "brackets do not match"),
        ('{"score": 1}', {}, "position or board"),
        ("o(0,0) x(1,1)", {}, "mixes"),
        ("nonsense", {}, "neither a grid"),
        ("[" * 5000, {}, "too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_ambiguous_or_wrong_is_refused(text, settings, cause):
    with pytest.raises(InputError, match=cause):
        read(text, Settings(**settings))
