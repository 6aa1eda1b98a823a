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
import bench_boards
import bench_check
import bench_connect4
import bench_explorer
import bench_grading
import bench_labels
import bench_matches
import bench_play
import bench_proofs
import bench_reading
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
    "boards": bench_boards.run,
    "empty": bench_boards.empty_boards,
    "proofs": bench_proofs.run,
    "plies": bench_proofs.with_plies,
    "books": bench_proofs.books,
    "arrays": bench_connect4.label_arrays,
    "reading": bench_reading.run,
    "play": bench_play.run,
    "arena": bench_arena.run,
    "matches": bench_matches.run,
    "check": bench_check.run,
    "grading": bench_grading.run,
    "labels": bench_labels.run,
    "tournaments": bench_tournaments.run,
    "site": bench_site.run,
    "explorer": bench_explorer.run,
    "scale": bench_scale.run,
}
# These take long, and run only when they are named.
EXTRAS = {
    "buffer": bench_connect4.label_a_large_buffer,
    "whole-book": bench_connect4.check_whole_book,
    "explorer-untimed": bench_explorer.untimed,
    "largest": bench_proofs.largest,
}


def main():
    parser = argparse.ArgumentParser(prog="python tests/benchmark", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", help=f"of {', '.join(SECTIONS)}, by default; {', '.join(EXTRAS)}"
    )
    parser.add_argument("--pons", type=Path, help="Pascal Pons' Test_L2_R2")
    parser.add_argument("--steininger", type=Path, help="Christophe Steininger's 5x9 middle games")
    parser.add_argument("--before", type=Path, help="a Python with c3 2.0, to compare with")
    parser.add_argument("--seed", type=int, default=1, help="for the random games and layouts")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - {*SECTIONS, *EXTRAS}:
        parser.error(f"unknown section {unknown.pop()}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["C3_DB"] = f"{folder}/db"
        files = (
            path and path.absolute()
            for path in (arguments.pons, arguments.steininger, arguments.before)
        )
        bench = Bench(Path(folder), *files, arguments.seed)
        print("| Work | Measured | Target | Met |\n|---|---|---|---|")
        for name in arguments.sections or SECTIONS:
            (SECTIONS | EXTRAS)[name](bench)
    sys.exit(bench.missed > 0)


if __name__ == "__main__":
    main()
