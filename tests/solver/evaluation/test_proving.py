"""Proofs that are kept: their values, their book, and every way of stopping."""

import csv
import io
import random
import shutil
import signal
import subprocess
import sys
import threading
import zlib
from itertools import islice

import lmdb
import msgpack
import pytest
from cluster import dask_cluster

from c3.solver import Evaluator, Position, TableError, Value, evaluate_many, new_game, parse, prove
from c3.solver.evaluation import book_writing, proving
from c3.solver.evaluation.book import Book, book_path, key_of, shipped_book, shipped_path
from c3.solver.evaluation.book_checking import verify_book
from c3.solver.evaluation.book_writing import OpenBook
from c3.solver.evaluation.crews import Crew
from c3.solver.games.proof import Proof, by_the_rules
from c3.solver.games.rules import MAX_MERIT
from c3.solver.search.clock import Deadline
from c3.store.reader import Reader
from support import (
    C3,
    OUTSIDE_TRUTH,
    heed_ctrl_c,
    minimax,
    needs_outside_truth,
    needs_posix,
    random_game,
    slow_cases,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("small_pieces")
slow = pytest.mark.slow

GAME = new_game("connect", 4, 6, 4)  # The second player wins, on the last move.
FLAGS = "--rows 4 --cols 6 --connect 4"
LONG = ["--rows", "6", "--cols", "8", "--connect", "4", "--memory", "256MiB"]


def entries(db, game=GAME):
    return dict(Book(book_path(game, db), game).entries())


@pytest.fixture
def solved(tmp_path):
    assert prove(Position(GAME), db=tmp_path, jobs=1).value == (-1, 24)
    return book_path(GAME, tmp_path)


@pytest.mark.parametrize("jobs", [pytest.param(1, marks=slow), 3])
@pytest.mark.parametrize(
    ("game", "empties"),
    [
        pytest.param(new_game("connect", 5, 5, 4), 13, marks=slow),
        (parse("....W/WW.../.W.../...../..W..").game, 9),
        pytest.param(parse("W..W/.W../..../..W./....", "tictactoe").game, 9, marks=slow),
        pytest.param(new_game("connect", 6, 10, 4), 11, marks=slow),
        pytest.param(new_game("tictactoe", 4, 4, 4), 9, marks=slow),
    ],
    ids=str,
)
def test_values_and_every_entry_agree_with_plain_minimax(
    game, empties, jobs, tmp_path, monkeypatch
):
    start = Crew.start
    monkeypatch.setattr(Crew, "start", lambda *given: start(*given[:3], share=1 / 64))
    rng = random.Random(jobs)
    late = (p for _ in range(999) for p in random_game(game, rng, True) if p.empties == empties)
    for position in list(islice((p for p in late if not by_the_rules(p)), 6)):
        answer = prove(position, db=tmp_path, jobs=jobs)
        score, plies = minimax(game, str(position))
        assert answer.value == (score, plies)
        assert minimax(game, str(position.play(answer.best))) == (score, plies - 1)
    found = entries(tmp_path, game)
    assert len(found) > 3
    for position, (low, high, cell) in found.items():
        assert low <= plain_merit(position) <= high
        assert low == -MAX_MERIT or -plain_merit(position.with_token(cell)) >= low


def plain_merit(position):
    return position.merit_of(Value(*minimax(position.game, str(position))))


@needs_outside_truth
@slow
def test_published_empty_boards(tmp_path):
    with (OUTSIDE_TRUTH / "empty_boards.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["game"] == "connect"]
    games = {new_game("connect", *(int(r[k]) for k in ("rows", "cols", "line"))): r for r in rows}
    quick = [game for game in games if game.is_small and game.rows * game.cols <= 30]
    assert len(quick) > 8
    for game in quick:
        value = prove(Position(game), db=tmp_path, jobs=2).value
        assert value == (int(games[game]["score"]), int(games[game]["plies"]))


def test_who_wins_comes_first_and_is_not_searched_again(c3, tmp_path):
    [first] = c3(f"solve {FLAGS} --outcome --db db --json").json
    assert (first["score"], first["plies"], first["exact"]) == (-1, None, True)
    assert first["nodes"] > 0 and first["entries"] == len(entries(tmp_path / "db"))
    [again] = c3(f"solve {FLAGS} --outcome --db db --json").json
    assert again == first | {"nodes": 0, "source": "book"}
    assert "With best play: # wins.\n" in c3(f"solve {FLAGS} --outcome --db db").out
    [whole] = c3(f"solve {FLAGS} --db db --json").json
    [query] = c3(f"query {FLAGS} --db db --brief --json", "").json
    assert (query["plies"], query["source"]) == (24, "book")
    assert {key: whole[key] for key in query} == query | {"source": "search"}
    assert c3("stats --all --db db").status == 0


def test_the_move_named_in_a_lost_position_does_not_lose_at_once(tmp_path):
    position = parse("05241", GAME)
    assert prove(position, plies=False, db=tmp_path).best == 3
    assert evaluate_many(GAME, [str(position)], moves=False, plies=False, db=tmp_path).best == [3]


@slow
def test_each_stop_keeps_its_work(tmp_path, monkeypatch):
    monkeypatch.setattr(proving, "REPORT_SECONDS", 0)
    reports = []
    prove(Position(GAME), db=tmp_path / "whole", jobs=1, progress=reports.append)
    steps, runs = len(reports) // 4, 0

    def stop_in_time(report):
        reports.append(report)
        if len(reports) == steps:
            raise KeyboardInterrupt

    while (runs := runs + 1) < 20:
        reports.clear()
        try:
            answer = prove(Position(GAME), db=tmp_path, jobs=runs % 2 + 1, progress=stop_in_time)
            break
        except KeyboardInterrupt:
            assert len(entries(tmp_path)) == reports[-1].entries
    assert 2 < runs < 20 and answer.value == (-1, 24)
    verify_book(Book(book_path(GAME, tmp_path), GAME))


@slow
@needs_posix
@pytest.mark.parametrize("number", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_a_killed_run_leaves_a_sound_book(number, tmp_path):
    game = new_game("connect", 6, 8, 4)
    path, command = book_path(game, tmp_path), [*C3, "solve", *LONG, "--db", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as run:
        try:
            wait_until(lambda: path.exists() and Reader(path).about["entries"] > 30, 300)
        finally:
            run.send_signal(number)
        said = run.stderr.read()
    assert number != signal.SIGINT or (run.returncode, b"goes on" in said) == (130, True)
    assert verify_book(Book(path, game), sample=10, seed=1, memory=256 << 20) == 10


def test_two_runs_on_one_book_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(book_writing, "SAVE_SECONDS", 0)
    starts = [Position(GAME).play(move) for move in range(3)]
    runs = [threading.Thread(target=prove, args=[p], kwargs={"db": tmp_path}) for p in starts]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    reader = Evaluator(tmp_path)
    assert [reader.solve(start, Deadline(0)).source for start in starts] == ["book"] * 3


def test_everything_reads_a_copy_of_the_book(solved, tmp_path, searcher):
    reader, start = Evaluator(tmp_path / "copy"), Position(GAME)
    assert reader.look_up(start, Deadline())[0] == Proof()
    (tmp_path / "copy").mkdir()
    shutil.copy(solved, tmp_path / "copy")
    assert reader.evaluate(start, moves=False).source == "book"
    some = random.Random(1).sample(sorted(entries(tmp_path)), 60)
    mirrored = [parse("/".join(row[::-1] for row in str(p).split("/")), GAME) for p in some]
    for position in mirrored:
        ours, theirs = reader.evaluate(position), searcher.evaluate(position)
        assert (ours.value, ours.moves) == (theirs.value, theirs.moves)
        assert ours.moves[ours.best] == ours.value
    for plies in (True, False):
        grids = list(map(str, [start, *mirrored]))
        ours, theirs = (evaluate_many(GAME, grids, plies=plies, db=db) for db in (tmp_path, None))
        assert (ours.score == theirs.score).all() and (ours.move_scores == theirs.move_scores).all()


def test_a_lookup_in_your_own_book_loads_neither_numpy_nor_numba(solved):
    arguments = ["query", "", *FLAGS.split(), "--brief", "--db", str(solved.parent)]
    program = (
        f"import sys; from c3.cli.main import run; assert run({arguments}) == 0;"
        "assert not {'numpy', 'numba', 'llvmlite'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True)
    assert "# wins in 24 moves" in done.stdout and "from the book" in done.stdout, done.stderr
    assert done.returncode == 0


def test_a_damaged_book_gives_no_wrong_answer_and_is_mended(solved, tmp_path, c3):
    sound, truth, rng, refusals = solved.read_bytes(), entries(tmp_path), random.Random(2), 0
    for _ in range(40):
        damaged = bytearray(sound)
        damaged[rng.randrange(len(sound))] ^= 1 << rng.randrange(8)
        solved.write_bytes(damaged[: rng.choice([len(sound), len(sound), len(sound) // 2])])
        try:
            assert entries(tmp_path).items() <= truth.items()
        except TableError:
            refusals += 1
    assert refusals > 10

    at = sound.rindex(key_of(max(truth)))
    solved.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
    refusal = c3(f"verify {FLAGS} --db", tmp_path)
    assert refusal.status == 1 and "is damaged" in refusal.err
    mended = c3(refusal.err.split("mend it with: c3 ")[1])
    assert "# wins in 24" in mended.out and "its sound part is kept" in mended.err
    assert len(entries(tmp_path)) > 0.9 * len(truth)
    assert c3(f"verify {FLAGS} --db", tmp_path).status == 0


def test_a_missing_shipped_book_is_named(monkeypatch, tmp_path):
    game = new_game("connect", 6, 7, 4)
    name = shipped_path(game).name
    monkeypatch.setattr("c3.data.__file__", str(tmp_path / "__init__.py"))
    with pytest.raises(TableError, match=f"comes with c3, .*{name}, is missing"):
        Evaluator().evaluate(Position(game))


@pytest.mark.parametrize("fault", [*slow_cases("low", "high"), "move"])
def test_verify_finds_a_wrong_entry(fault, solved, tmp_path, searcher):
    assert verify_book(Book(solved, GAME), jobs=2) == len(entries(tmp_path))
    rng = random.Random(3)
    for position in rng.sample(sorted(p for p in entries(tmp_path) if p.ply > 5), 12):
        merit, best, _ = searcher.solve(position, Deadline())
        merits = {
            c: -searcher.merit(position.with_token(c), Deadline()) for c in position.next_cells()
        }
        worst = min(merits, key=merits.get)
        if fault == "move" and merits[worst] == merit:
            continue
        wrong = {"low": Proof(merit + 1, cell=best), "high": Proof(high=merit - 1)}
        book = OpenBook(GAME, path := tmp_path / f"{rng.random()}.lmdb")
        book.add(position, wrong.get(fault, Proof(merit, merit, worst)))
        book.save()
        with pytest.raises(TableError, match=f"wrong entry for {position}"):
            verify_book(Book(path, GAME), jobs=1)
    assert len(list(tmp_path.glob("0.*.lmdb"))) > 2


@slow
@pytest.mark.parametrize("flags", ["--connect 4", "--game walls"])
def test_a_sample_of_a_shipped_book_is_verified(flags, c3):
    [result] = c3(f"verify {flags} --sample 3 --seed 1 --memory 200MiB --json").json
    assert (result["ok"], result["positions"]) == (True, 3)


def test_the_entries_of_blocks_are_listed_as_they_are_looked_up():
    book = shipped_book(new_game("walls", 5, 5))
    listed = dict(book.entries(range(0, 11_585, 50)))
    assert len(listed) == 232 and all(book.proof(p) == proof for p, proof in listed.items())


def test_an_export_has_what_another_solver_needs(solved, c3, searcher):
    rows = list(csv.DictReader(io.StringIO(export(c3, solved))))
    assert len(rows) == len(entries(solved.parent))
    assert (rows[0]["score"], rows[0]["plies"], rows[0]["played"]) == ("-1", "24", "")
    for row in rows[1::7]:
        position = parse(list(map(int, row["played"].split())), GAME)
        merit, value = searcher.merit(position, Deadline()), searcher.evaluate(position).value
        assert str(position) == row["position"]
        assert int(row["low"] or -99) <= merit <= int(row["high"] or 99)
        assert row["score"] in ("", str(value.score)) and row["plies"] in ("", str(value.plies))
    assert "has no book" in c3("export --book --rows 8 --cols 8 --out b.csv").err


def export(c3, path):
    assert c3(f"export --book {FLAGS} --out book.csv --db", path.parent).status == 0
    return (path.parent / "book.csv").read_text()


@slow
@needs_posix
def test_a_cluster_goes_on_when_a_worker_dies(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(proving, "REPORT_SECONDS", 0)
    with dask_cluster(tmp_path) as (address, workers):

        def kill_one(report):
            if report.entries > 10:
                workers[0].kill()

        answer = prove(Position(GAME), db=tmp_path, scheduler=address, progress=kill_one)
        assert workers[0].wait(60) and answer.value == (-1, 24)
    verify_book(Book(book_path(GAME, tmp_path), GAME))


def test_the_book_reads_as_the_manual_says(solved):
    """Without c3's own reader."""
    with lmdb.open(str(solved), subdir=False, readonly=True, lock=False) as db, db.begin() as file:
        meta = msgpack.unpackb(file.get(b"meta")[4:])
        key = bytes(2 * 6)  # Two empty bitboards, of a byte to each column.
        page_key = b"p" + bytes([zlib.crc32(key) % meta["pages"]])
        record = file.get(page_key)
    assert record[:4] == zlib.crc32(meta["name"].encode() + page_key + record[4:]).to_bytes(4)
    assert (meta["format"], msgpack.unpackb(record[4:])[key][:2]) == (2, b"\xff\xff")
