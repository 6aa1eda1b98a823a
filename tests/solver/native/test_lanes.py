"""The Connect kernels do the same work with either width of vector, whatever the processor."""

import os
import subprocess
import sys

import pytest

from support import TESTS

pytestmark = pytest.mark.slow
WIDTHS = ("4", "8")

# The pieces are small, and ordered by playouts, so that a small board is split as a large one is.
MAKE_A_BOOK = """
import sys
from pathlib import Path
from c3.solver import new_game
from c3.solver.evaluation.book_making import build_book
from c3.solver.native.words import WIDTH
from c3.solver.search import engines, playouts

playouts.ROUNDS = 100
usual = engines.ENGINES["connect"]
engines.ENGINES["connect"] = lambda game: usual(game)._replace(piece_nodes=128, playouts=True)
print(WIDTH, build_book(new_game("connect", 4, 6, 4), Path(sys.argv[1]), jobs=1))
"""


def python_with(lanes, *arguments):
    """The width is fixed when kernels are first imported, so each needs a process of its own."""
    command, env = [sys.executable, "-P", *arguments], os.environ | {"C3_LANES": lanes}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("lanes", WIDTHS)
def test_node_counts_and_values_hold(lanes):
    chosen = "node_counts or (plain_minimax and connect)"
    options = ["-q", "-n0", "-p", "no:cacheprovider", "-k", chosen]
    python_with(lanes, "-m", "pytest", *options, TESTS / "solver/search/test_exact.py")


def test_a_book_made_with_one_job_has_the_same_bytes(tmp_path):
    for lanes in WIDTHS:
        width, entries = python_with(lanes, "-c", MAKE_A_BOOK, tmp_path / lanes).split()
        assert width == lanes and int(entries) > 100
    assert (tmp_path / "4").read_bytes() == (tmp_path / "8").read_bytes()
