"""Sampled labels, and the agent that the manual learns from them, by the manual's own code."""

import re
import sys
from contextlib import chdir

from harness import HERE, c3, timed

PAGE = HERE.parents[1] / "docs/learning.md"
POSITIONS, GAMES = 20_000, 100


def run(bench):
    files = r"<!-- file: (\S+) -->\n```python\n(.*?)```"
    for name, code in re.findall(files, PAGE.read_text(encoding="utf-8"), re.DOTALL):
        bench.write(name, code.splitlines())
    with chdir(bench.folder):
        export = f"export --layout 5 --plies 4-14 --seed {bench.seed} --out labels.csv --sample"
        c3(export, 1)  # Compiles.
        labels = c3(export, POSITIONS)
        assert labels.json[0]["positions"] == POSITIONS
        bench.report(
            f"{POSITIONS:,} sampled 5-wall positions of 4 to 14 plies, with every move's value",
            f"{labels.seconds:.1f} s, {labels.peak_mib:.0f} MiB",
            "under 45 s",
            labels.seconds < 45,
        )

        timed([sys.executable, "train.py"])
        [match] = c3(f"match learned.py naive --layout 5 --games {GAMES} --seed {bench.seed}").json
        won = match["wins"][0] / GAMES
        bench.report(
            f"The agent learned from them against `naive`, 5 walls, {GAMES} games",
            f"{won:.0%} won",
            "at least 90%",
            won >= 0.9,
        )
