import json
import re
import shlex

import pytest

O_TO_MOVE = "X../.../..."


@pytest.mark.slow
def test_a_match_of_repeats_says_so_and_names_the_cure(c3):
    command = "match solution first --game tictactoe --games 20"
    text, as_json = c3(command).out, c3(command, "--json")
    for words in ("20 games, 2 distinct", "do not show", "add no evidence", "--openings"):
        assert words in text
    assert (as_json.json[0]["distinct"], as_json.json[0]["stronger"]) == (2, None)
    assert "--openings" in as_json.err
    varied = c3(command, "--games", 40, "--openings", 2, "--seed", 1).out
    assert "solution is stronger than first" in varied
    assert "--openings" not in varied


def test_review_filters_a_match_that_began_in_mid_game(c3):
    c3(f"match first solution --start {O_TO_MOVE} --games 2 --out g.jsonl")
    *games, summary = c3("review g.jsonl --agent FIRST --lost --decisive --json").json
    assert [[(m["number"], m["agent"]) for m in game["moves"]] for game in games] == [
        [(4, "first")],
        [(1, "first")],
    ]
    assert (summary["agent"], summary["mistakes"]) == ("first", 2)
    *games, summary = c3("review g.jsonl --agent solution --json").json
    assert {move["agent"] for game in games for move in game["moves"]} == {"solution"}
    assert summary["share"] == 1
    assert "Move 1, by first" in c3("review g.jsonl --lost --decisive").out
    assert "No move by solution lost value" in c3("review g.jsonl --agent solution").out

    unbeaten, absent = c3("review g.jsonl --agent solution --lost"), c3("review g.jsonl --agent x")
    assert (unbeaten.status, unbeaten.out, "lost no game" in unbeaten.err) == (0, "", True)
    assert (absent.status, "first, solution" in absent.err) == (2, True)


@pytest.mark.slow
def test_a_review_cut_short_does_not_pass_for_one_without_mistakes(c3, write):
    start = "/".join(["......."] * 7)
    record = {"format": 1, "game": "connect", "connect": 4, "start": start, "moves": ["3"]}
    write("g.jsonl", json.dumps(record | {"first": "a", "second": "b"}))
    assert c3("review g.jsonl --time 5 --decisive --json").json[0]["cut_short"]
    assert "not settled" in c3("review g.jsonl --time 5 --decisive").out


def test_play_repeats_a_game_of_a_match_from_its_start_and_seed(c3, tmp_path):
    c3("match random test --games 2 --openings 3 --seed 4 --out g.jsonl")
    record = json.loads((tmp_path / "g.jsonl").read_text().splitlines()[0])
    outcome = c3(
        "play --x random --o test --json --seed", record["seed"], "--start", record["start"]
    )
    assert outcome.json[0] | {"ms": 0} == record | {"ms": 0}
    flags = shlex.split(outcome.err.splitlines()[0].split(": ")[1])
    assert c3("play --x random --o test --json", *flags).json[0]["moves"] == record["moves"]


def test_no_move_before_the_start_can_be_taken_back(c3):
    outcome = c3("play --start 001 --json", typed="undo\n1\nundo\nundo\n0\n2\n")
    assert outcome.err.count("no turn to take back") == 2
    assert (outcome.json[0]["moves"], outcome.json[0]["winner"]) == (["0", "2"], "first")


def test_the_perfect_opponent_plays_from_a_start(c3):
    [record] = c3("play --ai --start 0011 --json", typed="#\n").json
    assert (record["first"], record["moves"]) == ("solution", ["2"])


@pytest.mark.parametrize("command", ["play", "match first first --games 2"])
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--start 01010", "--start is a finished game"),
        ("--start XW.../...../...../...../..... --layout 5", "5 random walls"),
        ("--first X", "--start, which is not given"),
    ],
)
def test_a_start_that_cannot_be_played_is_refused(command, flags, cause, c3):
    outcome = c3(f"{command} {flags}")
    assert (outcome.status, outcome.out, cause in outcome.err) == (2, "", True)


@pytest.mark.parametrize(
    "start", ["OO./XX./... --first O", "OO./XX./O.X --first O", "OO./XX./...", ".../X../XOO"]
)
def test_x_and_o_are_those_of_the_position_given(start, c3):
    game = "connect" if start.startswith(".") else "tictactoe"
    first = " --first X" * (game == "connect")
    outcome = c3(f"play --x solution --o naive --game {game} --start {start}{first}")
    assert set(re.findall(r"(\w+) \((.)\)", outcome.out)) <= {("solution", "X"), ("naive", "O")}
    assert ") wins" in outcome.out
    flags = shlex.split(outcome.out.splitlines()[0].split(": ")[1])
    again = c3("play --x solution --o naive", *flags)
    assert again.out.splitlines()[-1] == outcome.out.splitlines()[-1]


def test_a_review_leads_with_the_summary_and_shows_one_mistake_a_game(c3):
    c3("match random random --game tictactoe --games 6 --seed 1 --out g.jsonl")
    summary, *texts = c3("review g.jsonl").out.split("\nGame ")
    assert summary.startswith("agent ")
    for text, game in zip(texts, c3("review g.jsonl --json").json[:6], strict=True):
        decisive = [str(move["number"]) for move in game["moves"] if move["decisive"]]
        assert re.findall(r"^Move (\d+), by", text, re.MULTILINE) == decisive[-1:]
    assert "--all shows every one" in "".join(texts)
