from itertools import permutations

import pytest
from repositories import PLAYER

from c3.solver import InputError, Position, read_records, review, run_tournament
from c3.solver.system.machine import usable_cores
from support import needs_posix


@pytest.fixture
def hold(write, tmp_path):
    def hold_tournament(rows, **options):
        roster = write("roster.csv", "\n".join(["team,agent,reference", *rows]))
        options = {"game": "tictactoe", "seed": 1, "review": False} | options
        standings = run_tournament(roster, tmp_path / "run", **options)
        return {row.team: row for row in standings}, read_records(tmp_path / "run/games.jsonl")

    return hold_tournament


SHORT_WAIT = """
from c3.solver.arena.agents import outside

def await_ready(agent, usual=outside.OutsideAgent.await_ready):
    agent._await(b"started\\n", outside.Stopwatch(), 120_000)
    usual(agent)

patch(outside.OutsideAgent, "await_ready", await_ready)
patch(outside, "START_SECONDS", 0.1)
"""


@pytest.fixture
def short_wait(write, monkeypatch):
    """A program has a moment to get ready, counted from when it prints "started"."""
    exec(SHORT_WAIT, {"patch": monkeypatch.setattr})
    for_workers = write("site/sitecustomize.py", f"patch = setattr{SHORT_WAIT}")
    monkeypatch.setenv("PYTHONPATH", str(for_workers.parent))


@pytest.mark.slow
def test_the_order_of_the_roster_decides_nothing(hold):
    results = set()
    for rows in permutations(["b,random,yes", "C,random,yes", "a,test"]):
        standings, records = hold(rows, games=6)
        results.add(repr([standings, [(record.names, record.moves) for record in records]]))
    assert len(results) == 1


@pytest.mark.slow
def test_teams_that_never_move_win_nothing(hold, write):
    write("unready.py", "import missing")
    write("crashes.py", "def solve(*_): 1 / 0")
    write("illegal.py", "def solve(*_): return 9, 9")
    write("plays.py", PLAYER.format(0))
    standings, records = hold(
        f"{name},{name}.py" for name in ["unready", "crashes", "illegal", "plays"]
    )
    assert standings.pop("plays")[:6] == (1, "plays", 6, 0, 0, 0)
    assert {(row.rank, *row[2:7]) for row in standings.values()} == {(2, 0, 0, 6, 6, -6)}
    [both, _] = [record for record in records if {*record.names} == {"crashes", "unready"}]
    assert both.winner is None
    assert "ZeroDivisionError" in both.detail
    assert "ModuleNotFoundError" in both.detail
    for record in records:
        for side, name in enumerate(record.names):
            if name != "plays":
                ending, cause = record.fault_of(side)
                assert ending == ("illegal" if name == "illegal" else "crash")
                assert ("9" if name == "illegal" else f"in {name}.py") in cause


@needs_posix
@pytest.mark.parametrize("jobs", sorted({1, min(2, usable_cores())}))
@pytest.mark.slow
def test_an_agent_that_never_gets_ready_is_waited_for_twice(
    jobs, short_wait, hold, write, tmp_path
):
    write("stuck.sh", "echo >> starts; echo started; sleep 99")
    rows = ["stuck,cmd:sh stuck.sh", "a,first", "b,random"]
    standings, records = hold(rows, games=4, jobs=jobs, unconfined=True)  # To see its count.
    assert (tmp_path / "starts").read_text() == "\n" * 2
    assert (standings["stuck"].forfeits, standings["a"].forfeits) == (8, 0)
    assert {record.detail for record in records} == {"", "not ready after 0.1 s"}


@needs_posix
def test_one_slow_start_is_forgiven_and_two_in_mid_run_are_not(short_wait, hold, write, tmp_path):
    write(
        "fickle.sh",
        """
        echo >> starts
        case $(($(wc -l < starts))) in 2|3) ;; *) echo started; sleep 99;; esac
        printf 'started\\nready\\n'; read turn; echo move 9,9
        """,
    )
    _, records = hold(["fickle,cmd:sh fickle.sh", "other,first"], games=8, unconfined=True)
    assert [record.ending for record in records] == ["illegal"] + ["timeout"] * 7
    assert (tmp_path / "starts").read_text() == "\n" * 5


@pytest.mark.slow
def test_openings_vary_and_perfect_credits_the_mover(hold):
    rows = ["top,solution", "dice,random", "edge,first"]
    standings, records = hold(rows, games=6, openings=3, review=True)
    assert len(starts := {record.start for record in records}) == 9
    assert {start.ply for start in starts} == {3}
    assert len({(record.start, record.names) for record in records}) == 18
    assert standings["top"].perfect == 1
    verdicts = [
        item.verdict
        for record in records
        for item in review(record)
        if record.names["XO".index(item.position.to_move)] == "dice"
    ]
    assert standings["dice"].perfect == verdicts.count("perfect") / len(verdicts) < 1

    standings, records = hold(rows)
    assert (standings["top"].perfect, records[0].start) == (None, Position(records[0].start.game))
    with pytest.raises(InputError, match="`openings` must be from 0 to 8"):
        hold(rows, openings=9)
