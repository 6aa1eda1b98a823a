"""Proofs that are kept: `solve`, `verify` and `build-book`, each from an empty book."""

import csv
import random
import shutil
import subprocess
import sys
import time
from itertools import pairwise

from bench_boards import DIGITS, connect_wide, in_c
from harness import C3, HERE, apart, c3, timed

# Who wins, as John Tromp and Christophe Steininger found.
FOUR_BOARDS = {(7, 7): 0, (8, 6): -1, (4, 10): -1, (5, 9): 1}
SUM_OF_14 = {(3, 11): 0, (11, 3): 0, (10, 4): 0, (9, 5): 0, **FOUR_BOARDS, (6, 8): -1}
PLAYED_BOARDS = {(4, 9): -1, (5, 8): 1, (8, 6): -1}
GAMES = 200
SAMPLE = 30

WHO_WINS_BEFORE = """
import sys, time
from c3.solver import Evaluator, Position, new_game
from c3.solver.search.clock import Deadline
game = new_game("connect", int(sys.argv[1]), int(sys.argv[2]), 4)
evaluator = Evaluator(tables=False, jobs=2)
evaluator.prepare(game)
start = time.perf_counter()
evaluator.evaluate_until(Position(game), Deadline(), moves=False, plies=False)
print(time.perf_counter() - start)
"""


def flags(size):
    return "--rows {} --cols {} --connect 4".format(*size)


def solve(bench, size, options, score):
    """The whole process, with its code compiled beforehand. Returns the run and its folder."""
    folder = bench.folder / "proofs"
    apart(load_code, size)
    shutil.rmtree(folder, ignore_errors=True)
    run = c3(f"solve {flags(size)} {options} --db", folder)
    assert run.json[0]["score"] == score
    nodes = run.json[0]["nodes"] / 1e6
    print(f"|  {size[0]}x{size[1]} {options} | {run.seconds:.3g} s, {nodes:,.0f} M nodes | | |")
    return run, folder


def load_code(size):
    from c3.solver import new_game
    from c3.solver.search.exact import Search
    from c3.solver.search.pieces import Seat

    game = new_game("connect", *size, 4)
    Seat(game, Search(game, 1, memory=0), 0)


def all_four(bench, options):
    runs = (
        solve(bench, size, f"--outcome {options}", score) for size, score in FOUR_BOARDS.items()
    )
    return sum(run.seconds for run, _ in runs)


def run(bench):
    work = "Who wins the empty 7x7, 8x6, 4x10 and 5x9"
    two = all_four(bench, "--jobs 2")
    if bench.before:
        command = [bench.before, "-c", WHO_WINS_BEFORE]
        before = sum(float(timed([*command, *size]).output) for size in FOUR_BOARDS)
        bench.ratio(f"{work}, on two threads, against c3 2.0", two, before, 0.6)
    bench.ratio(f"{work}: two threads, against one", two, all_four(bench, "--jobs 1"), 0.6)
    try:
        import distributed  # noqa: F401
    except ImportError:
        return
    sys.path.append(str(HERE.parent))
    from cluster import dask_cluster

    with dask_cluster(bench.folder) as (address, _):
        on_dask = all_four(bench, f"--scheduler {address}")
    bench.ratio(f"{work}: two Dask workers, against two threads", on_dask, two, 1.5)


def with_plies(bench):
    size = 8, 6
    solved, folder = solve(bench, size, "--jobs 2", -1)
    [value], theirs = in_c(bench, [connect_wide(bench, size)], [""])
    assert value == (solved.json[0]["score"], solved.json[0]["plies"])
    work = "The empty 8x6 with its plies, on two threads, against `connect_wide`"
    bench.ratio(work, solved.seconds, theirs, 0.25)
    verified = c3(f"verify {flags(size)} --jobs 2 --db", folder)
    bench.ratio("`verify` of that book, against `solve`", verified.seconds, solved.seconds, 3)
    check_a_sample(bench, size, folder)

    # What `kill -9` would lose at any moment: the time since the book last gained an entry.
    shutil.rmtree(folder)
    path, changes = folder / "connect4-8x6-book.lmdb", {}
    command = [C3, "solve", *flags(size).split(), "--outcome", "--db", folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        while running.poll() is None:
            if path.exists():
                changes.setdefault(path.stat().st_mtime_ns, time.perf_counter())
            time.sleep(0.05)
    times = sorted(changes.values())
    longest = max(later - earlier for earlier, later in pairwise(times[1:]))
    work = "The longest search that `kill -9` could lose, between two saves of that proof"
    bench.report(work, f"{longest:.2f} s", "under 2 s", longest < 2)


def check_a_sample(bench, size, folder):
    """Of the deeper entries, as the yardstick needs minutes for an early one."""
    c3(f"export --book {flags(size)} --force --db {folder} --out", bench.folder / "book.csv")
    with (bench.folder / "book.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: -len(row["played"].split()))
    rows = rows[: len(rows) // 2]
    rows = random.Random(bench.seed).sample(rows, min(SAMPLE, len(rows)))
    lines = ["".join(DIGITS[int(move)] for move in row["played"].split()) for row in rows]
    values, _ = in_c(bench, [connect_wide(bench, size)], lines)
    wrong = 0
    for row, line, (score, plies) in zip(rows, lines, values, strict=True):
        merit = score * (-1) ** len(line) * (size[0] * size[1] - len(line) + 1 - plies)
        wrong += not int(row["low"] or -120) <= merit <= int(row["high"] or 120)
    work = "A sample of the {}x{} book's entries, against `connect_wide`".format(*size)
    bench.report(work, f"{wrong} of {len(rows)} differ", "none", not wrong)


def books(bench):
    for size, score in PLAYED_BOARDS.items():
        folder = bench.folder / "books"
        built = c3(f"build-book {flags(size)} --db", folder)
        guesses, below, slowest = apart(play, size, score, folder, bench.seed)
        measured = (
            f"{guesses} guesses, {below} results below the board's value; slowest move "
            f"{slowest:.0f} ms; {built.json[0]['entries']:,} entries in {built.seconds:.0f} s"
        )
        work = "After `build-book` on {}x{}: {} varied games on one thread".format(*size, GAMES)
        bench.report(work, measured, "none", guesses == below == 0)
        check_a_sample(bench, size, folder)


def play(size, score, folder, seed, games=GAMES):
    """Against a player who looks 6 plies ahead, and makes one move in four at random."""
    from c3.solver import Evaluator, Position, choose_move, new_game
    from c3.solver.arena.agents.built_in import SolutionAgent

    game, rng = new_game("connect", *size, 4), random.Random(seed)
    evaluator, guesses, below, slowest = Evaluator(folder, jobs=1), 0, 0, 0
    for number in range(games):
        agent, position = SolutionAgent(evaluator), Position(game)
        agent.start(game, str(number))
        while not position.is_over:
            if position.ply % 2 == (score < 0):
                start = time.perf_counter()
                choice = agent.choose(position, 2000)
                move, guesses = choice.move, guesses + choice.unproven
                slowest = max(slowest, 1000 * (time.perf_counter() - start))
            elif position.ply < 2 or rng.random() < 0.25:
                move = rng.choice(position.moves())
            else:
                move = choose_move(position, agent="heuristic:6")
            position = position.play(move)
        below += position.score != score
    return guesses, below, slowest


def largest(bench):
    for size, score in SUM_OF_14.items():
        solved, _ = solve(bench, size, "--outcome --memory 4GiB", score)
        work = "Who wins the empty {}x{}, within 4 GiB".format(*size)
        measured = f"{solved.seconds:.3g} s, {solved.peak_mib:,.0f} MiB"
        bench.report(work, measured, "under an hour", solved.seconds < 3600)
