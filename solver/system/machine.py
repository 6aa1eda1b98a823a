"""This computer's cores and memory, within a container's quotas, and sizes as people write them."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from c3.solver.errors import InputError, quoted

DEFAULT_MEMORY = 2 << 30
OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = (*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"))
    # A part of a core is no use to a thread on a clock, since the whole process is then paused.
    return min([cores or 1, *(max(1, math.floor(time / period)) for time, period in quotas)])


def usable_memory() -> int:
    import psutil  # Slow to load, for a query.

    quotas = (*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes"))
    return min([psutil.virtual_memory().total, *(size for [size] in quotas)])


def usual_memory() -> int:
    """The cap on a long job, unless the user sets one."""
    return min(DEFAULT_MEMORY, usable_memory() // 2)


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in some files, for each group that has them. "max" and -1 mean no limit."""
    for group in _groups(controller):
        with suppress(OSError, ValueError):
            numbers = [int(word) for file in files for word in (group / file).read_bytes().split()]
            if min(numbers) > 0:
                yield numbers


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups, of version 1 or 2, and all that they are inside."""
    with suppress(OSError):
        for row in OWN_GROUPS.read_text(encoding="utf-8").splitlines():
            _, controllers, name = row.split(":", 2)
            if not controllers or controller in controllers.split(","):
                inner = Path(name.lstrip("/"))
                root = GROUPS / controller if controllers else GROUPS
                yield from (root / part for part in (inner, *inner.parents))


_PREFIXES = "KMGTPE"


def parse_bytes(text: str) -> int:
    """Read 2GiB, 512M or 1.5 GB. Only a prefix followed by a bare B is a power of 1,000."""
    match = re.fullmatch(
        rf"([0-9]{{1,9}}(?:\.[0-9]+)?) ?([{_PREFIXES}])(IB|B|I|)", text.strip().upper()
    )
    if not match:
        raise InputError(f"{quoted(text)} is not a size; write it as 2GiB or 512MiB")
    base = 1000 if match[3] == "B" else 1024
    return int(float(match[1]) * base ** (_PREFIXES.index(match[2]) + 1))


def as_setting(size: float) -> str:
    """A size to be typed back, so never rounded down."""
    return f"{math.ceil(size / 2**20)}MiB"


def format_bytes(size: float) -> str:
    for power, unit in enumerate(["B", *(prefix + "iB" for prefix in _PREFIXES)]):
        if size < 999.5 * 1024**power:
            return f"{size / 1024**power:.3g}{unit}"
    return f"{size:.1e}B"
