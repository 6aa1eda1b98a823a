import json
import pickle
import random
import subprocess
from itertools import pairwise

import pytest

from c3.solver import InputError, Position, new_game, parse, review
from support import C3, minimax, random_game

SMALL = {"rows": 3, "columns": 4, "inarow": 3}


def episode(columns, configuration=SMALL, last_status=None):
    """As Kaggle saves one: the idle side's action is 0, and only the first side has the board."""
    size = (configuration[key] for key in ("rows", "columns", "inarow"))
    position, steps = Position(new_game("connect", *size)), []
    for ply, column in enumerate([0, *columns], -1):
        step = [{"action": 0, "status": "INACTIVE", "observation": {}} for _ in range(2)]
        step[ply & 1]["action"], step[1 - ply & 1]["status"] = column, "ACTIVE"
        if last_status and ply == len(columns) - 1:
            step[ply & 1]["status"] = last_status
        elif ply >= 0:
            position = position.play(column)
        step[0]["observation"]["board"] = [".O#".index(c) for c in str(position).replace("/", "")]
        steps.append(step)
    return {"configuration": configuration, "info": {"TeamNames": ["Ann", "<b>"]}, "steps": steps}


def mistakes_in(game):
    return [move["number"] for move in game["moves"] if move["verdict"] == "mistake"]


@pytest.mark.parametrize(
    ("moves", "flags", "words"),
    [
        ("3322445", "--connect 4", "# played 2; best was 1 or 4."),
        ("4433556", "--connect 4 --one-based", "# played 3; best was 2 or 5."),
        ("1. 4 4 2. 3 3 3. 5 5 4. 6", "--connect 4 --one-based", " 1 2 3 4 5 6 7\n"),
        ("d1 d2 c1 c2 e1 e2 f1", "", " a b c d e f g\n# played c2; best was b1 or e1."),
    ],
)
def test_a_list_of_moves_is_reviewed_in_its_own_numbering(c3, moves, flags, words):
    assert mistakes_in(c3(f"review --json {flags}", moves).json[0]) == [3, 4]
    shown = c3(f"review {flags}", moves).out
    assert (shown.count("Best play from there"), words in shown) == (2, True)


@pytest.mark.parametrize("seed", range(10))
def test_mistakes_and_their_punishment_agree_with_plain_minimax(c3, seed):
    history = random_game(new_game("tictactoe"), random.Random(seed))
    scores = [minimax(one.game, str(one))[0] for one in history]
    moves = " ".join(
        "{},{}".format(*a.move_into(a.filled ^ b.filled)) for a, b in pairwise(history)
    )
    changes = [ply for ply in range(1, len(history)) if scores[ply] != scores[ply - 1]]
    assert mistakes_in(c3("review --game tictactoe --json", moves).json[0]) == changes
    lines = c3("review --game tictactoe", moves).out.split(" first: ")[1:]
    for ply, line in zip(changes, lines, strict=True):
        position = history[ply]
        for move in line.partition(".")[0].split():
            position = position.play(tuple(map(int, move.split(","))))
        assert (position.is_over, position.score) == (True, scores[ply])


@pytest.mark.parametrize(
    "save",
    [
        json.dumps,
        lambda one: json.dumps(one, indent=2).replace("\n", "\r\n"),
        lambda one: "\ufeff" + json.dumps([one], indent=1),
    ],
)
def test_an_episode_is_its_game_on_its_own_board(c3, write, save):
    [game, *tallies] = c3("review --json", write("e.json", save(episode([0, 0, 1, 1, 2])))).json
    [plain, *_] = c3("review 00112 --rows 3 --cols 4 --json").json
    assert (game["rows"], game["cols"], mistakes_in(game)) == (3, 4, mistakes_in(plain))
    assert [move["move"] for move in game["moves"]] == list("00112")
    assert [tally["agent"] for tally in tallies] == ["Ann", "<b>"]


@pytest.mark.parametrize(("status", "action"), [("INVALID", 9), ("TIMEOUT", None), ("ERROR", 0)])
def test_an_episode_may_end_in_a_forfeit(c3, write, status, action):
    write("e.json", json.dumps(episode([1, action], last_status=status)))
    assert "Ann (O) wins, since <b> (#) forfeits" in c3("review e.json").out
    assert len(c3("review e.json --json").json[0]["moves"]) == 1


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (json.dumps(episode([0, 1]), indent=1)[:-99], "", "not a whole Kaggle episode"),
        (json.dumps(episode([0, 1]) | {"name": "halite"}), "", "an episode of 'halite'"),
        (json.dumps(episode([0, 1]) | {"steps": [[1, 2]]}), "", "an object for each side"),
        (json.dumps(episode([2, 1])).replace('"action": 2', '"action": 3'), "", "another board"),
        (json.dumps(episode([2, 1])).replace('"action": 2', '"action": 7'), "", "no column 7"),
        (json.dumps(episode([0, 1])), "--connect 4", "which --connect contradicts"),
        ("XO./.../...", "", "does not show the order"),
        ("\n", "", "holds no game"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(c3, write, text, flags, cause):
    outcome = c3(f"review {flags}", write("g.json", text))
    assert (outcome.status, cause in outcome.err, outcome.err.count("\n")) == (2, True, 1)


def test_a_missing_file_is_not_taken_for_moves(c3):
    assert "No such file" in c3("review games.jsonl").err


def test_a_file_or_a_pipe_may_hold_many_games(c3, write):
    text = "0011\n\n0000\n1,1,2\n"
    outcome = c3("review --rows 3 --cols 4 --json", write("games.txt", text))
    found = [(game["line"], len(game.get("moves", []))) for game in outcome.json[:3]]
    assert (outcome.status, found) == (2, [(1, 4), (3, 0), (4, 3)])
    command = [*C3, *["review", "-", "--rows", "3", "--cols", "4", "--json"]]
    assert subprocess.run(command, input=text, capture_output=True, text=True).stdout == outcome.out


def test_the_library_takes_the_same(write):
    given = episode([0, 0, 1, 1, 2])
    expected = review("00112", rows=3, cols=4)
    assert [item.position for item in expected][-1] == parse("0011", rows=3, cols=4)
    assert review([1, 1, 2, 2, 3], game=new_game("connect", 3, 4), one_based=True) == expected
    assert review(given) == review(write("e.json", json.dumps(given))) == expected
    assert pickle.loads(pickle.dumps(expected)) == expected
    with pytest.raises(InputError, match="must hold one game"):
        review(str(write("two.txt", "00\n11\n")))


def test_a_review_draws_its_mistakes_in_a_notebook():
    page = review("4433556", connect=4, one_based=True)._repr_html_()
    assert (page.count("<svg"), ">7</text>" in page, ">0</text>" in page) == (2, True, False)
    assert "<b>Move 4.</b> # played 3; best was 2 or 5." in page
    assert "&lt;b&gt; (#)" in review(episode([0, 0, 1, 1, 2]))._repr_html_()
