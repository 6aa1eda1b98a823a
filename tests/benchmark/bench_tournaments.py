"""What a very large tournament costs in memory, and what a small one tells by default."""

from harness import apart, c3

LIMIT_MIB = 300e6 / 2**20
# The most pairings, with review; and the longest page, with the largest boards.
SHAPES = ((317, "--games 2 --game tictactoe"), (2, "--games 100000 --layout 5 --no-review"))

SEEDS = 20
# Quick agents. `better` takes about 70% of the points against `plain`, and `equal` plays as `dice`.
CLASS = ["better,test,", "plain,first,yes", "equal,random,", "dice,random,yes"]
CLASS += ["rival,test,", "other,random,"]


def run(bench):
    verdicts(bench)
    memory(bench)


def verdicts(bench):
    roster = bench.write("six.csv", ["team,agent,reference", *CLASS])
    share, above, settled = apart(count_verdicts, roster, bench.folder, bench.seed)
    bench.report(
        f"Default tournaments of 6 teams over {SEEDS} seeds: an agent that takes {share:.0%} "
        "of the points against a reference",
        f"`above` it in {above}",
        "at least 19",
        above >= 19,
    )
    bench.report(
        "The same, for an agent equal to a reference",
        f"called settled in {settled}",
        "at most 2",
        settled <= 2,
    )


def count_verdicts(roster, folder, first_seed):
    from c3.solver import read_records, run_tournament

    points, above, settled = [], 0, 0
    for seed in range(first_seed, first_seed + SEEDS):
        out = folder / f"six-{seed}"
        rows = {row.team: row for row in run_tournament(roster, out, seed=seed, review=False)}
        above += "plain" in rows["better"].above
        settled += "dice" not in rows["equal"].unsettled_references
        points += [
            (record.result_for(record.names.index("better")) + 1) / 2
            for record in read_records(out / "games.jsonl")
            if {*record.names} == {"better", "plain"}
        ]
    return sum(points) / len(points), above, settled


def memory(bench, shapes=SHAPES):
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
