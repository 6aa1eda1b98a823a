"""Measure c3 beside the C yardsticks, and print each figure with its target.

Run it on an idle machine, with c3 installed from a wheel: an editable install slows bare Python,
and so flatters the start-up ratios.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import bench_arena
import bench_connect4
import bench_grading
import bench_labels
import bench_matches
import bench_play
import bench_scale
import bench_search
import bench_site
import bench_tables
import bench_tournaments
from harness import Bench

SECTIONS = {
    "tables": bench_tables.run,
    "search": bench_search.run,
    "connect4": bench_connect4.run,
    "book": bench_connect4.check_book,
    "play": bench_play.run,
    "arena": bench_arena.run,
    "matches": bench_matches.run,
    "grading": bench_grading.run,
    "labels": bench_labels.run,
    "tournaments": bench_tournaments.run,
    "site": bench_site.run,
    "scale": bench_scale.run,
}


def main():
    parser = argparse.ArgumentParser(prog="python tests/benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--pons", type=Path, help="Pascal Pons' Test_L2_R2")
    parser.add_argument("--seed", type=int, default=1, help="for the random games and layouts")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {unknown.pop()}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["C3_DB"] = f"{folder}/db"
        bench = Bench(Path(folder), arguments.pons and arguments.pons.absolute(), arguments.seed)
        print("| Work | Measured | Target | Met |\n|---|---|---|---|")
        for name in arguments.sections or SECTIONS:
            SECTIONS[name](bench)
    sys.exit(bench.missed > 0)


if __name__ == "__main__":
    main()
