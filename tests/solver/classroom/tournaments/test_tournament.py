import subprocess
import sys

import pytest
from repositories import stop_after

from c3.solver import InputError, read_records, run_tournament
from c3.solver.errors import Retry


@pytest.fixture
def roster(write):
    return write("roster.csv", "team,agent\na,first\nb,naive\nc,random\n")


def test_the_call_writes_what_the_command_writes(roster, c3, tmp_path):
    rows = c3("tournament roster.csv --out command --game tictactoe --seed 1 --json").json
    steps = []
    standings = run_tournament(roster, "call", "tictactoe", seed=1, progress=steps.append)
    assert [row._asdict() for row in standings] == rows
    for name in ("standings.csv", "index.html", "site/a.html", "site/board.js"):
        assert (tmp_path / "call" / name).read_text() == (tmp_path / "command" / name).read_text()
    assert [step[:3] for step in steps] == [
        (stage, done, total)
        for stage, total in (("building", 3), ("playing", 6), ("reviewing", 6))
        for done in range(total + 1)
    ]


def test_a_run_stopped_from_its_callback_resumes(roster, tmp_path):
    out, notices = tmp_path / "run", []
    with pytest.raises(KeyboardInterrupt):
        run_tournament(roster, out, "connect", progress=stop_after(2))
    with pytest.raises(InputError, match="another `time_ms`") as refusal:
        run_tournament(roster, out, "connect", time_ms=5)
    assert refusal.value.remedies == [Retry(fresh=True)]
    run_tournament(roster, out, "connect", on_notice=notices.append)
    assert str(notices[-1]).endswith("with 2 games played")
    assert [record.number for record in read_records(out / "games.jsonl")] == list(range(6))


@pytest.mark.slow
def test_a_script_needs_no_main_guard(roster, write, tmp_path):
    write(
        "script.py",
        """
        from c3.solver import run_tournament
        print("once")
        print(len(run_tournament("roster.csv", "run", "connect", jobs=2, review=False)))
        """,
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"once", b"3"], b"")


@pytest.mark.parametrize(
    "change",
    [
        {"jobs": 0},
        {"games": 1},
        {"time_ms": -1},
        {"roster": "missing.csv"},
        {"out": None},
        {"fresh": True, "resume": True},
        {"repo": 1},
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_written(change, roster, tmp_path):
    with pytest.raises(InputError):
        run_tournament(**{"roster": roster, "out": tmp_path / "run"} | change)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_by_default_a_small_class_plays_many_layouts(write, tmp_path):
    roster = write("roster.csv", "team,agent,reference\na,test\nb,random,yes\n")
    a, b = run_tournament(roster, tmp_path / "run", seed=1, review=False)
    assert len({record.start for record in read_records(tmp_path / "run/games.jsonl")}) == 24
    assert (a.above, a.rank_settled, a.place, b.place) == (["b"], True, 1, None)
