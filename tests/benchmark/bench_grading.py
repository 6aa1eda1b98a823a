"""Grading Connect 3 submissions: how long it takes, and whether every planted fault is placed."""

import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from harness import C3, HERE, c3

sys.path.append(str(HERE.parent))
import planted

CLASS_SIZE, HANGING, STYLES = 60, 5, 7
RELEASED_SECONDS = 115  # The same class, on the machine of docs/benchmarks.md.


def run(bench):
    correct = list(planted.CORRECT.values())[:STYLES]
    one = c3("grade", planted.write_submission(bench.folder / "one"))
    bench.report(
        "`grade` one correct submission", f"{one.seconds:.1f} s", "under 10 s", one.seconds < 10
    )

    for number in range(CLASS_SIZE):
        edits = planted.HANGS if number < HANGING else correct[number % len(correct)]
        planted.write_submission(bench.folder / "class" / f"student {number}", edits)
    marks, seconds, peak_mib = grade_class(bench.folder / "class")
    assert sum(one["passed"] for one in marks) == CLASS_SIZE - HANGING
    bench.report(
        f"{CLASS_SIZE} submissions, {HANGING} of which hang, `--jobs 2`; c3's own memory",
        f"{seconds:.0f} s, {peak_mib:.0f} MiB",
        f"under {1.2 * RELEASED_SECONDS:.0f} s and 500 MB",
        seconds < 1.2 * RELEASED_SECONDS and peak_mib < 476,
    )

    changed = bench.folder / "class" / f"student {CLASS_SIZE - 1}"
    planted.write_submission(changed, planted.FAULTS["scores summed"][1:])
    marks, again, _ = grade_class(bench.folder / "class")
    assert sum(one["passed"] for one in marks) == CLASS_SIZE - HANGING - 1
    bench.ratio(
        "Grading them again when one has changed, against the first run", again, seconds, 0.1
    )

    for work, cases in (
        ("Planted faults that fail their checks and no others", planted.FAULTS),
        ("Correct submissions that pass", {n: ("", *e) for n, e in planted.CORRECT.items()}),
        ("Correct submissions in words that c3 does not know, not judged", planted.UNCLEAR),
    ):
        for name, (_, *edits) in cases.items():
            planted.write_submission(bench.folder / work / name, edits)
        marks, *_ = grade_class(bench.folder / work)
        right = sum(planted.faults_in(one) == cases[one["name"]][0] for one in marks)
        bench.report(work, f"{right} of {len(cases)}", "all", right == len(cases))


def grade_class(folder):
    """The marks, the seconds, and the peak memory of c3 and its workers, without students' code."""
    results, start, peak = folder.with_suffix(".jsonl"), time.perf_counter(), 0
    command = [C3, "grade", folder, "--jobs", "2", "--json", "--report", folder.with_suffix(".out")]
    with results.open("w") as file:
        process = psutil.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):  # A worker ended in mid-count.
            peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children())))
        time.sleep(0.2)
    marks = [json.loads(line) for line in results.read_text().splitlines()]
    return marks, time.perf_counter() - start, peak / 2**20
