"""What a very large tournament costs in memory."""

from harness import c3

LIMIT_MIB = 300e6 / 2**20
# Teams, and games a pairing: the most pairings, and the longest page.
SHAPES = ((317, 2), (2, 100_000))


def run(bench, shapes=SHAPES):
    c3("query --no-table W../.../...")  # Compiles.
    for teams, games in shapes:
        roster = bench.write("crowd.csv", ["team,agent", *(f"t{n},random" for n in range(teams))])
        out = bench.folder / f"crowd-{teams}"
        tournament = c3(f"tournament --game tictactoe --games {games}", roster, "--out", out)
        played = sum(row["wins"] + row["draws"] + row["losses"] for row in tournament.json) // 2
        bench.report(
            f"A tournament of {teams} teams, {played:,} games of tic-tac-toe, with review and site",
            f"{tournament.peak_mib:.0f} MiB",
            "under 300 MB",
            tournament.peak_mib < LIMIT_MIB,
        )
