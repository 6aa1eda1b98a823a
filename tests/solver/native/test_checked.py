import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_kernels_in_checked_mode():
    """The mode is fixed when kernels are first imported. Unoptimised, they compile sooner."""
    runs = Path(__file__).with_name("checked_runs.py")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-n0", "-p", "no:cacheprovider", runs],
        env=os.environ | {"C3_CHECKED": "1", "NUMBA_OPT": "0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
