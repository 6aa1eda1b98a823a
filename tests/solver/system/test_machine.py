import os

import pytest

from c3.solver.system import machine

MIB = 1 << 20


@pytest.mark.parametrize(
    ("groups", "files", "cores", "memory"),
    [
        ("0::/", {"cpu.max": "250000 100000", "memory.max": 512 * MIB}, 2, 512 * MIB),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 8, None),
        (
            "0::/job/step",
            {"job/cpu.max": "50000 100000", "job/memory.max": MIB, "job/step/memory.max": 2 * MIB},
            1,
            MIB,
        ),
        (
            "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f",  # Mounted as if it were the root.
            {
                "cpu/cpu.cfs_quota_us": 300000,
                "cpu/cpu.cfs_period_us": 100000,
                "memory/memory.limit_in_bytes": MIB,
            },
            3,
            MIB,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 8, None),
        (None, {}, 8, None),
    ],
)
def test_quotas(groups, files, cores, memory, write, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    installed = machine.usable_memory()
    for name, content in (files | ({"own": groups} if groups else {})).items():
        write(name, f"{content}\n")
    assert (machine.usable_cores(), machine.usable_memory()) == (cores, memory or installed)
