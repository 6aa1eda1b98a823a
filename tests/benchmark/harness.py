"""Timing whole processes, and reporting."""

import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
C3 = str(Path(sys.executable).with_name("c3"))
BARE_PYTHON = [sys.executable, "-c", "pass"]


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str

    @property
    def json(self):
        return [json.loads(line) for line in self.output.splitlines()]


class Bench:
    def __init__(self, folder, pons, steininger, before, seed):
        self.folder, self.pons, self.steininger, self.seed = folder, pons, steininger, seed
        self.before, self.missed = before, 0

    def report(self, work, measured, target, met):
        self.missed += not met
        print(f"| {work} | {measured} | {target} | {'yes' if met else 'NO'} |", flush=True)

    def ratio(self, work, ours, theirs, limit):
        def show(seconds):
            return f"{seconds:.3g} s" if seconds >= 0.3 else f"{1000 * seconds:.3g} ms"

        measured = f"{ours / theirs:.2f}x ({show(ours)} against {show(theirs)})"
        self.report(work, measured, f"at most {limit}x", ours <= limit * theirs)

    def yardstick(self, name, *options):
        program = self.folder / "".join([name, *options])
        if not program.exists():
            source = HERE / "yardsticks" / f"{name}.c"
            flags = os.environ.get("CFLAGS", "-O3 -march=native").split()
            subprocess.run(["cc", *flags, *options, source, "-o", program], check=True)
        return program

    def write(self, name, lines):
        path = self.folder / name
        path.write_text("".join(f"{line}\n" for line in lines))
        return path


def timed(command, stdin=None, env=None):
    """Run a command. Peak memory includes mapped pages, and is never below this process's own."""
    with Path(stdin or os.devnull).open() as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | (env or {}),
            text=True,
        )
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"failed: {command}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


def c3(line, *more, **options):
    return timed([C3, *line.split(), *more, "--json"], **options)


def medians(repeats, *runners):
    """Each runner's median run. They take turns, so that a slow spell hits them all."""
    rounds = [[runner() for runner in runners] for _ in range(repeats)]
    return [statistics.median_low(runs) for runs in zip(*rounds, strict=True)]


def apart(function, *arguments):
    """Call a function in a fresh process, which keeps Numba's memory out of this one."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)
