"""Whether the ladder is one: each rung against the one below."""

from itertools import pairwise

from harness import c3

RUNGS = ["naive", "heuristic:2", "heuristic:4", "heuristic:6", "heuristic:8", "solution"]
GAMES = 200


def run(bench):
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
