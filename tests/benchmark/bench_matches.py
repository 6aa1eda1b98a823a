"""Whether the ladder is one, each rung against the one below; and the cost of a single move."""

import random
import time
from itertools import pairwise

from harness import apart, c3

RUNGS = ["naive", "heuristic:2", "heuristic:4", "heuristic:6", "heuristic:8", "solution"]
GAMES = 200


def run(bench):
    time_choose_move(bench)
    for title, board, rungs in (
        ("5 walls", "--layout 5", RUNGS),
        ("Connect 4 after 4 random moves", "--connect 4 --openings 4", RUNGS[:-1]),
    ):
        shares = []
        for lower, higher in pairwise(rungs):
            line = f"match {higher} {lower} {board} --games {GAMES} --seed {bench.seed} --jobs 2"
            shares.append(c3(line).json[0]["points"])
        bench.report(
            f"{', '.join(f'`{rung}`' for rung in rungs)}: each one's points against the one "
            f"before, {title}, {GAMES} games",
            ", ".join(f"{share:.1%}" for share in shares),
            "each above 50%",
            min(shares) > 0.5,
        )


def time_choose_move(bench):
    for title, ms in apart(_choose_move_ms, bench.seed).items():
        work = f"`choose_move` with `heuristic:1`, {title}"
        bench.report(work, f"{ms:.2f} ms a call", "under 1 ms", ms < 1)


def _choose_move_ms(seed):
    from c3.solver import Position, choose_move
    from c3.solver.games.setup import choose_setup

    rng, times = random.Random(seed), {}
    for setup in (choose_setup("connect4"), choose_setup(layout="5")):
        positions = []
        for _ in range(50):
            position = Position(setup.draw(rng))
            while moves := position.moves():
                positions.append(position)
                position = position.play(rng.choice(moves))
        choose_move(positions[0], agent="heuristic:1")
        start = time.perf_counter()
        for position in positions:
            choose_move(position, agent="heuristic:1")
        times[str(setup)] = 1000 * (time.perf_counter() - start) / len(positions)
    return times
