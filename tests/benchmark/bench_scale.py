"""Big builds, one at a time under a memory cap. Each table is deleted once measured."""

import importlib.util
import sys
from pathlib import Path

from harness import HERE, c3, medians

CAP = "--memory 2GiB"
CAP_MIB = 2048
TROMP_6X5 = 1_044_334_437


def run(bench):
    c3("build-db --rows 4 --cols 4")  # Compiles.
    [small] = medians(3, lambda: build(5, 5, 4))
    large = build(6, 5, 4)
    pace, small_pace = (1e9 * run.seconds / run.json[0]["positions"] for run in (large, small))
    positions = large.json[0]["positions"]
    bench.report(
        f"Connect 4 on 6x5, `{CAP}`",
        f"{positions:,} positions in {large.seconds:.0f} s and {large.peak_mib:,.0f} MiB; "
        f"{pace:.0f} ns each, against {small_pace:.0f} on 5x5",
        "Tromp's count, the cap, 2x",
        positions == TROMP_6X5 and large.peak_mib <= CAP_MIB and pace <= 2 * small_pace,
    )
    delete(large)

    for rows, cols in ((4, 7), (7, 5), (6, 6), (5, 7)):
        built, verified = build(rows, cols, 3), c3(f"verify --rows {rows} --cols {cols} {CAP}")
        peak = max(built.peak_mib, verified.peak_mib)
        bench.report(
            f"Connect 3 on {rows}x{cols}, `{CAP}`",
            f"built in {built.seconds:.1f} s, verified in {verified.seconds:.1f} s; "
            f"{peak:,.0f} MiB",
            "verified in 2x, the cap",
            verified.seconds <= 2 * built.seconds and peak <= CAP_MIB,
        )
        delete(built)

    if importlib.util.find_spec("distributed"):
        sys.path.append(str(HERE.parent))
        from cluster import dask_cluster

        local = build(4, 7, 4, "--jobs", 2)
        table = Path(local.json[0]["path"]).read_bytes()
        with dask_cluster(bench.folder) as (address, _):
            remote = build(4, 7, 4, "--scheduler", address)
        assert Path(remote.json[0]["path"]).read_bytes() == table
        work = "Connect 4 on 4x7: two Dask workers, against two threads"
        bench.ratio(work, remote.seconds, local.seconds, 1.5)
        delete(remote)


def build(rows, cols, connect, *flags):
    return c3(f"build-db --rows {rows} --cols {cols} --connect {connect} {CAP} --force", *flags)


def delete(built):
    Path(built.json[0]["path"]).unlink()
