import json

import pytest

from c3.solver import Position, new_game
from c3.solver.arena.agents.built_in import FirstAgent
from c3.solver.arena.agents.registry import BUILT_IN
from c3.solver.classroom.grading import sections
from c3.solver.system.stopwatch import Stopwatch
from support import wait_until

SOLVE = "def solve(board, player, time_limit_ms):\n"


@pytest.mark.slow
def test_a_match_plays_each_layout_with_both_colours(c3, tmp_path):
    flags = "--games 6 --layout 10 --seed 1 --time 60000 --out g.jsonl --json"
    [tally] = c3(f"match solution first {flags}").json
    games = [json.loads(line) for line in (tmp_path / "g.jsonl").read_text().splitlines()]
    assert [game["first"] for game in games] == ["solution", "first"] * 3
    assert [game["start"] for game in games[::2]] == [game["start"] for game in games[1::2]]
    assert len({game["start"] for game in games}) == 3
    assert {game["start"].count("W") for game in games} == {10}
    assert (tally["wins"], tally["draws"], tally["forfeits"]) == ([6, 0], 0, [0, 0])

    *reviewed, perfect, poor = c3("review g.jsonl --json").json
    assert (len(reviewed), perfect["agent"], perfect["share"]) == (6, "solution", 1)
    assert poor["mistakes"] == c3("review g.jsonl --all").out.count("best was") > 0


def test_a_match_goes_on_after_a_forfeit_and_shows_its_text_safely(c3, write):
    write("bad.py", SOLVE + "  raise SystemExit('\\x1b[2Jgone')")
    outcome = c3("match first bad.py --games 4 --json")
    assert outcome.json[0]["forfeits"] == [0, 4]
    assert "\\x1b[2Jgone" in outcome.err


def test_exceeding_the_clock_forfeits_a_built_in_agent_too(c3, monkeypatch):
    class Slow(FirstAgent):
        def choose(self, position, time_ms):
            watch = Stopwatch()  # The referee's kind of time, which a busy machine slows.
            wait_until(lambda: watch.seconds > 0.2)
            return super().choose(position, time_ms)

    monkeypatch.setitem(BUILT_IN, "slow", lambda _: Slow())
    assert c3("match slow slow --games 2 --time 1 --json").json[0]["forfeits"] == [1, 1]


def test_records_never_overwrite_an_agent(c3, write):
    agent = write("mine.py", SOLVE)
    assert (c3("match mine.py first --games 2 --out mine.py").status, agent.read_text()) == (
        2,
        SOLVE,
    )


def test_the_card_shows_forfeits_and_stops_for_an_agent_that_cannot_start(c3, write, monkeypatch):
    lenient = sections.Requirement(sections.TIC_TAC_TOE, "first", sections.X, 2)
    monkeypatch.setitem(sections.SECTIONS, "walls", [lenient])
    write("crashy.py", SOLVE + "  raise KeyError('why')")
    assert c3("grade crashy.py --json").json[0]["lines"][0]["forfeits"] == 2
    assert "KeyError: 'why'" in c3("grade crashy.py").out
    write("broken.py", "def solve(:")
    outcome = c3("grade broken.py --section tictactoe")
    assert (outcome.status, outcome.out.count("SyntaxError")) == (1, 1)


@pytest.mark.slow
def test_an_unsettled_move_is_left_out_of_the_share(c3, write):
    start = "/".join(["......."] * 7)
    record = {
        "format": 1,
        "game": "connect",
        "connect": 4,
        "start": start,
        "first": "a",
        "second": "b",
    }
    write("g.jsonl", "not json\n" + json.dumps(record | {"moves": ["3"]}))
    outcome = c3("review g.jsonl --time 5 --json")
    assert (outcome.status, outcome.json[0]["line"]) == (2, 1)
    assert outcome.json[2] == {
        "agent": "a",
        "moves": 1,
        "perfect": 0,
        "mistakes": 0,
        "unsettled": 1,
        "share": None,
    }


@pytest.mark.parametrize(
    "section",
    [
        "connect",
        *(pytest.param(s, marks=pytest.mark.slow) for s in sections.SECTIONS if s != "connect"),
    ],
)
def test_a_strong_agent_passes_every_section(c3, section):
    agent = "heuristic:6" if section == "connect4" else "solution"  # Its proofs take minutes.
    outcome = c3(f"grade {agent} --section {section} --time 20000 --json")
    assert [line for line in outcome.json[0]["lines"] if not line["passed"]] == []
    assert outcome.status == 0


def test_a_failed_requirement_shows_a_game_and_its_first_mistake(c3):
    outcome = c3("grade first --section tictactoe")
    assert outcome.status == 1
    assert "<- first mistake" in outcome.out
    assert outcome.out == c3("grade first --section tictactoe").out


def test_a_requirement_missed_without_a_mistake_says_so(c3, monkeypatch):
    unreachable = sections.Requirement(sections.TIC_TAC_TOE, "solution", sections.X, 1, 1)
    monkeypatch.setitem(sections.SECTIONS, "tictactoe", [unreachable])
    assert "No move lost value" in c3("grade solution --section tictactoe").out


@pytest.mark.slow
def test_time_scales_every_clock(c3):
    [card] = c3("grade first --time 3000 --json").json
    assert {line["time_ms"] for line in card["lines"]} == {3000, 9000}


def test_the_connect_section_meets_every_opponent(c3, tmp_path):
    def games_below(position, side):
        moves = position.moves()[: 1 if position.ply % 2 == side else None]
        return sum(games_below(position.play(move), side) for move in moves) or 1

    assert c3("grade first --section connect --out g.jsonl").status == 1
    games = [json.loads(line) for line in (tmp_path / "g.jsonl").read_text().splitlines()]
    distinct = {(game["first"], *game["moves"]) for game in games}
    assert len(games) == len(distinct) == sum(games_below(Position(new_game()), s) for s in (0, 1))
