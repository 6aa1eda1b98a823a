"""What a very large tournament costs in memory."""

from harness import c3

LIMIT_MIB = 300e6 / 2**20
# The most pairings, with review; and the longest page, with the largest boards.
SHAPES = ((317, "--games 2 --game tictactoe"), (2, "--games 100000 --layout 5 --no-review"))


def run(bench, shapes=SHAPES):
    c3("query --no-table W../.../...")  # Compiles.
    for teams, flags in shapes:
        roster = bench.write("crowd.csv", ["team,agent", *(f"t{n},random" for n in range(teams))])
        out = bench.folder / f"crowd-{teams}"
        tournament = c3(f"tournament {flags}", roster, "--out", out)
        played = sum(row["wins"] + row["draws"] + row["losses"] for row in tournament.json) // 2
        bench.report(
            f"A tournament of {teams} teams, {played:,} games, site included: `{flags}`",
            f"{tournament.peak_mib:.0f} MiB",
            "under 300 MB",
            tournament.peak_mib < LIMIT_MIB,
        )
