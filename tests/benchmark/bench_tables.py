"""Building and reading tables."""

import random
import statistics
import time

from harness import BARE_PYTHON, apart, c3, medians, timed

TEN_WALLS = "W.W../..WW./.W..W/W..WW/...W."  # No symmetry, so nothing is merged.


def run(bench):
    cold = c3("build-db", env={"NUMBA_CACHE_DIR": str(bench.folder / "no-cache-yet")})
    bench.report(
        "First `build-db` of 3x3, cold", f"{cold.seconds:.2f} s", "under 3 s", cold.seconds < 3
    )

    c3("build-db --rows 4 --cols 4")  # Compiles.
    yardstick = bench.yardstick("connect_build")
    connect, walls, in_c = medians(
        3,
        lambda: c3("build-db --rows 5 --cols 6 --force"),
        lambda: c3("build-db --force --layout", TEN_WALLS),
        lambda: timed([yardstick, 5, 6, 3]),
    )
    [stats] = connect.json
    assert f"positions={stats['positions']} " in in_c.output
    bench.ratio(
        "`build-db` of 5x6, against `connect_build 5 6 3`", connect.seconds, in_c.seconds, 0.5
    )
    bench.ratio(
        "`build-db` of a 10-wall layout, against the same", walls.seconds, in_c.seconds, 0.3
    )
    size = stats["bytes"] / stats["positions"]
    bench.report(
        "The 5x6 table's file", f"{size:.3f} bytes a position", "at most 0.05", size <= 0.05
    )

    query, bare = medians(41, lambda: c3("query 22 --rows 5 --cols 6"), lambda: timed(BARE_PYTHON))
    assert query.json[0]["source"] == "table"
    bench.ratio("`query` on a table, against `python -c pass`", query.seconds, bare.seconds, 12)

    mean, worst = apart(uncached_lookup_ms, bench.seed)
    bench.report(
        "One lookup, nothing cached",
        f"{mean:.2f} ms (99% under {worst:.2f})",
        "under 1 ms",
        mean < 1,
    )
    for form, seconds in apart(bulk_lookup_seconds, bench.seed).items():
        bench.report(
            f"A million random 5x6 positions at once, as {form}",
            f"{seconds:.2f} s",
            "under 2 s",
            seconds < 2,
        )


def random_position(game, rng):
    from c3.solver import Position

    history = [Position(game)]
    while moves := history[-1].moves():
        history.append(history[-1].play(rng.choice(moves)))
    return rng.choice(history)


def uncached_lookup_ms(seed):
    from c3.solver import new_game
    from c3.solver.tables.table import Table

    game, rng, times = new_game("connect", 5, 6), random.Random(seed), []
    while len(times) < 1000:
        table, position = Table.require(game), random_position(game, rng)
        start = time.perf_counter()
        if table.lookup(position):
            times.append(1000 * (time.perf_counter() - start))
    return statistics.mean(times), statistics.quantiles(times, n=100)[-1]


def bulk_lookup_seconds(seed):
    """The positions are drawn evenly from all 75 million, by way of the export."""
    import numpy as np

    from c3.solver import lookup_many, new_game
    from c3.solver.tables.export import csv_chunks
    from c3.solver.tables.table import Table

    game, rng, grids = new_game("connect", 5, 6), np.random.default_rng(seed), []
    for rows, chunk in csv_chunks(Table.require(game), game):
        starts = np.append(0, np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord("\n")) + 1)
        grids += [chunk[at : at + 34].decode() for at in starts[:rows][rng.random(rows) < 1 / 75]]
    random.Random(seed).shuffle(grids)
    grids = grids[:1_000_000]
    codes = np.array(grids, "S").view(np.uint8).reshape(-1, 34)
    cells = ((codes == ord("O")).astype(np.int8) - (codes == ord("#")))[codes != ord("/")]

    lookup_many(game, grids[:20_000])  # Compiles.
    seconds = {}
    for form, positions in (("an array", cells.reshape(-1, 5, 6)), ("grids", grids)):
        start = time.perf_counter()
        lookup_many(game, positions)
        seconds[form] = time.perf_counter() - start
    return seconds
