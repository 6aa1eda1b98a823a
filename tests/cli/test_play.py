import io
import json
import re
import shlex

import pytest

from c3.cli import playgame
from c3.solver.arena.agents.base import Choice
from c3.solver.arena.records import parse_record

MENU = "Welcome to Connect 3 by c3\nA. Two-player mode\nB. Play against AI\nQ. Quit\n>>> "
REFUSAL = "That column is not available. Please choose again.\n"


def picture(grid):
    rows = grid.replace(".", " ").split("/")
    numbers = " " + "0123456"[: len(rows[0])]
    return "\n".join(
        [numbers, *(f"|{row}|" for row in rows), "-" * (len(rows[0]) + 2), numbers, ""]
    )


def test_the_assignments_two_player_game(c3):
    o, hash_ = (f"Player {token}'s turn. Choose column (0 to 4): " for token in "O#")
    expected = [
        (
            MENU + "How many rows? (3 to 7) How many columns? (3 to 7) ",
            "...../...../...../...../.....",
        ),
        (o, "...../...../...../...../..O.."),
        (hash_, "...../...../...../...../.#O.."),
        (o, "...../...../...../..O../.#O.."),
        (hash_, "...../...../..#../..O../.#O.."),
        (o, "...../..O../..#../..O../.#O.."),
        (hash_, "..#../..O../..#../..O../.#O.."),
        (o + REFUSAL + o, "..#../..O../..#../.OO../.#O.."),
        (hash_, "..#../..O../..#../.OO../##O.."),
        (o, "..#../..O../..#../OOO../##O.."),
    ]
    shown = c3("play", typed="\n".join("A552122222100")).out
    assert shown == "".join(text + picture(grid) for text, grid in expected) + "Player O wins!\n"


def test_the_assignments_game_against_the_ai(c3):
    grids = """.../.../O.. .../.../O.# .../O../O.# #../O../O.#
               #../O.O/O.# #.#/O.O/O.# #.#/O.O/OO# #.#/O#O/OO#"""
    turns = ["Your turn. Choose column (0 to 2): ", "AI's turn\n"] * 4
    game = "".join(turn + picture(grid) for turn, grid in zip(turns, grids.split(), strict=True))
    opening = MENU + "Will you play as O or #? " + picture(".../.../...")
    assert c3("play", typed="\n".join("BO0021")).out == opening + game + "Player # wins!\n"


def test_slips_are_asked_again_and_the_end_of_input_leaves_quietly(c3):
    slips = ["", "9", "-1", "abc", "1.5", "²", "9" * 5000, "\x00"]
    outcome = c3("play", typed="\n".join(["z", "a", "8", "x", "3", "3", *slips, ""]))
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.count(REFUSAL) == len(slips)
    assert outcome.out.count("How many rows?") == 3


def test_hint_undo_and_quit(c3):
    shown = c3("play --ai", typed="#\nundo\nhint\n0\nUNDO\nq\n1\n").out
    boards = re.findall(r" 012\n\|.*?-\n", shown, re.DOTALL)
    assert "There is no turn to take back." in shown
    assert re.search(r"  \d: a draw in 8 moves  \(best\)", shown)
    assert len(boards) == 5
    assert boards[4] == boards[1]


def test_the_modes_are_functions(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join("3301010" + "O0021")))
    playgame.run_two_player_mode()
    playgame.run_ai_mode()
    assert re.findall("Player . wins!", capsys.readouterr().out) == [
        "Player O wins!",
        "Player # wins!",
    ]


def test_a_person_at_walls(c3):
    shown = c3("play --x manual --o first --layout W../.../...", typed="0 0\n1 1\nhint\nq\n").out
    assert "cell 0,0 is a wall" in shown
    assert "  0 1 2\n0 W O .\n1 . X .\n2 . . .\nScore: X 0, O 0" in shown
    assert "Will you play as X or O?" in c3("play --ai --game walls").out


def test_play_shows_what_an_agent_prints(c3, write):
    write("talk.py", "def solve(board, *_):\n  print('pondering')\n  return board.moves()[0]")
    assert "> pondering" in c3("play --x talk.py --o first").err


def test_the_printed_flags_replay_a_game(c3):
    first = c3("play --x solution --o random --layout 7 --json")
    flags = first.err.splitlines()[0].split(": ")[1]
    again = c3(f"play --x solution --o random --json {flags}")
    assert again.json[0]["moves"] == first.json[0]["moves"]


@pytest.mark.parametrize(
    ("flags", "game", "first"), [("", "tictactoe", "test"), ("--game connect", "connect", "first")]
)
def test_x_and_o_name_tokens_not_turns(c3, flags, game, first):
    [record] = c3(f"play --x test --o first --json {flags}").json
    assert (record["game"], record["first"]) == (game, first)


def test_outside_the_menu_the_ai_names_its_column_and_the_winning_line_is_told(c3):
    shown = c3("play --ai", typed="\n".join("O0021")).out
    assert re.findall("AI's turn: it plays column (.)", shown) == list("2021")
    assert (
        "The winning line, as row,col: 0,0 1,1 2,2\nPlayer # wins!\nMoves: 0 2 0 0 2 2 1 1" in shown
    )


def test_a_terminal_marks_the_last_move_and_the_winning_line(c3, monkeypatch):
    monkeypatch.setattr("c3.cli.answers.is_terminal", lambda: True)
    *_, before, end, _ = c3("play --x first --o first").out.split("\n\n")
    assert before.endswith("0 X O X\n1 O X \x1b[4mO\x1b[0m\n2 . . .")
    assert re.findall(r"\x1b\[(.*?)mX", end) == ["7", "7", "4;7"]


def test_wide_boards_are_spaced_but_not_in_the_menu(c3):
    assert "|O      |\n---------\n 0123456" in c3("play", typed="\n".join("A370")).out
    assert "|O . . . . . .|" in c3("play --x manual --o manual --connect 4", typed="0").out
    shown = c3("play --x manual --o first --game connect4 --rows 4 --cols 12", typed="11").out
    assert "first (O) plays column 0" in shown
    assert "| O  .  .  .  .  .  .  .  .  .  .  #|" in shown
    assert "  0  1  2  3  4  5  6  7  8  9 10 11" in shown


@pytest.mark.parametrize("line", ["play --ai --connect 4", "play --connect 4"])
def test_a_guess_is_called_a_guess(c3, line, monkeypatch):
    monkeypatch.setattr(playgame.SolutionAgent, "start", lambda *_: None)
    monkeypatch.setattr(playgame.SolutionAgent, "choose", lambda *_: Choice(3, unproven=True))
    assert "so this one is a guess" in c3(line, typed="B\n#\n").out


@pytest.mark.slow
@pytest.mark.parametrize(
    "board",
    ["--game tictactoe --rows 7 --cols 7 --connect 5", "--game connect7 --rows 9 --cols 12"],
)
def test_the_largest_boards_are_played_recorded_and_reviewed(c3, board, write):
    played = c3(f"play --x first --o first {board} --json")
    record = parse_record(played.out)
    assert (record.start.game.connect, record.end.is_over) == (5 if "tic" in board else 7, True)
    by_label = played.json[0] | {"game": record.start.game.label, "connect": None}
    assert parse_record(json.dumps(by_label)) == record
    late = {"start": str(list(record.positions())[-2]), "moves": by_label["moves"][-1:]}
    [game, *_] = c3("review --json", write("g.jsonl", json.dumps(by_label | late))).json
    assert (game["connect"], game["moves"][0]["verdict"]) == (record.start.game.connect, "perfect")


@pytest.mark.parametrize(
    "flags",
    [
        "--game connect",
        "--game connect --one-based",
        "--game tictactoe",
        "--layout WW.WW/W...W/W...W/W...W/WWWWW --one-based",
        "--start X../.O./...",
        "--start .../.../.R. --game connect --first R",
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_the_printed_command_reviews_the_game(c3, flags, seed):
    played = c3(f"play --x random --o random --json --seed {seed} {flags}")
    command = shlex.split(played.err.splitlines()[-1].partition(": c3 ")[2])
    [game, *_] = c3("", *command, "--json").json
    assert game["moves"][0]["position"] == played.json[0]["start"]
    assert f"Moves: {' '.join(move['move'] for move in game['moves'])}\n" in played.err
    assert len(game["moves"]) == len(played.json[0]["moves"])


def test_a_difficulty_chooses_the_opponent(c3):
    typed = "\n".join("O" + "012" * 9)
    [record] = c3("play --difficulty Easy --seed 1 --json", typed=typed).json
    assert record["second"] == "heuristic:1+random:0.5"
    assert "one of easy, medium" in c3("play --difficulty brutal").err
