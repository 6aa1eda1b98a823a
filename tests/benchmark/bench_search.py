"""Live search."""

import csv
import importlib.util
import itertools
import random
import statistics
import sys
import time

from harness import HERE, apart, c3, medians, timed

SEARCH = "query --brief --no-table"
BITBULLY = """
import sys
from bitbully.bitbully_core import BitBullyCore, BoardCore
solver = BitBullyCore()
for line in sys.stdin:
    board = BoardCore()
    board.setBoard([int(column) for column in line.strip()])
    solver.mtdf(board, 0)
"""


def run(bench):
    c3(f"{SEARCH} 0 --rows 7 --cols 7")  # Compiles.
    [start] = medians(5, lambda: timed([sys.executable, "-c", START_AI]))
    times = apart(ai_move_ms, bench.seed)
    nearly_all, worst = statistics.quantiles(times, n=100)[-1], max(times)
    bench.report(
        f"An AI move by live search, {len(times):,} moves on all 25 Connect 3 boards",
        f"99% under {nearly_all:.1f} ms, worst {worst:.0f} ms, start-up {start.seconds:.2f} s",
        "50 ms, 500 ms, 1.5 s",
        nearly_all < 50 and worst < 500 and start.seconds < 1.5,
    )
    walls_layouts(bench)
    if bench.pons:
        pons(bench)


START_AI = """
import io, sys
from c3.cli.main import run
sys.stdin = io.StringIO("#")
sys.exit(run("play --ai --rows 7 --cols 7".split()))
"""


def ai_move_ms(seed):
    """After random openings, the AI plays on against itself or against random moves."""
    from c3.solver import Evaluator, Position, new_game, parse
    from c3.solver.arena.agents.built_in import SolutionAgent

    rng, times = random.Random(seed), []
    starts = [parse("313305", rows=7, cols=7)]  # The slowest known.
    for size, _ in itertools.product(itertools.product(range(3, 8), repeat=2), range(40)):
        position = Position(new_game("connect", *size))
        for _ in range(rng.randrange(9)):
            position = position.play(rng.choice(position.moves())) if position.moves() else position
        starts.append(position)
    for position in starts:
        agent, blunders = SolutionAgent(Evaluator(tables=False)), rng.choice((0, 0.5))
        agent.start(position.game, "")
        while moves := position.moves():
            start = time.perf_counter()
            move, unproven, *_ = agent.choose(position, 2000)
            times.append(1000 * (time.perf_counter() - start))
            assert not unproven
            position = position.play(rng.choice(moves) if rng.random() < blunders else move)
    return times


def walls_layouts(bench):
    with (HERE.parent / "truth" / "walls_layouts.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["walls"]) >= 3]
    layouts = bench.write("layouts.txt", (row["position"] for row in rows))
    c3(f"{SEARCH} W../.../...")  # Compiles.
    in_c = timed([bench.yardstick("walls_search")], stdin=layouts)
    reported = sum(float(line.split()[3]) for line in in_c.output.splitlines())
    for flags, limit in (("", 0.5), (" --jobs 1", 0.8)):
        [ours] = medians(3, lambda flags=flags: c3(f"{SEARCH}{flags} --file", layouts))
        assert [answer["score"] for answer in ours.json] == [int(row["score"]) for row in rows]
        work = f"`query{flags}` of {len(rows)} walls layouts, against `walls_search`"
        bench.ratio(work, ours.seconds, reported, limit)


def pons(bench):
    played = [line.split()[0] for line in bench.pons.read_text().splitlines()]
    zero_based = bench.write(
        "pons.txt", ("".join(str(int(c) - 1) for c in line) for line in played)
    )
    peers = {"`connect_search 6 7 4`": ([bench.yardstick("connect_search"), 6, 7, 4], 0.8)}
    if importlib.util.find_spec("bitbully"):
        peers["`bitbully` without its book"] = [sys.executable, "-c", BITBULLY], 1.0
    ours, *theirs = medians(
        3,
        lambda: c3(f"{SEARCH} --jobs 1 --connect 4 --file", zero_based),
        *(
            lambda command=command: timed(command, stdin=zero_based)
            for command, _ in peers.values()
        ),
    )
    assert all(answer["exact"] for answer in ours.json)
    for (name, (_, limit)), peer in zip(peers.items(), theirs, strict=True):
        work = f"`query --jobs 1` of Pons' `{bench.pons.name}`, against {name}"
        bench.ratio(work, ours.seconds, peer.seconds, limit)
