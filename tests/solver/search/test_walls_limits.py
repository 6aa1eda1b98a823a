import subprocess
import sys

import pytest

WITH_6X6_WALLS = """
from c3.solver.games import catalogue
{prepare}
catalogue.WALLS = catalogue.RULE_SETS["walls"] = catalogue.WALLS._replace(max_side=6)
import c3.solver.search.walls_kernel
"""


@pytest.mark.parametrize(
    ("prepare", "complaint"),
    [
        ("", "merits too large"),
        ("import c3.solver.games.rules", "a word for each move"),
        ("import c3.solver.search.kernel_tools", "lines of the largest walls board"),
    ],
    ids=["merits", "moves", "lines"],
)
def test_a_size_limit_beyond_the_kernel_fails_loudly(prepare, complaint):
    program = WITH_6X6_WALLS.format(prepare=prepare)
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode != 0
    assert complaint in done.stderr.splitlines()[-1]
