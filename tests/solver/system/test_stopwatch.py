import threading
import time
import weakref
from types import SimpleNamespace

import pytest

from c3.solver.system import stopwatch
from support import wait_until


@pytest.mark.parametrize(
    ("gap", "busy", "counted"),
    [
        (0.01, 0, 0.01),  # Waiting for another process.
        (0.01, 0.08, 0.01),  # Searching on eight cores.
        (600, 0, 0.03),  # Stopped.
        (2, 2, 2),  # In one long call of compiled code.
        (600, 2, 2.03),  # Stopped in such a call.
    ],
)
def test_a_gap_between_beats_counts_as_far_as_the_process_ran(gap, busy, counted, monkeypatch):
    now = SimpleNamespace(wall=5, processor=1)
    fake = SimpleNamespace(monotonic=lambda: now.wall, process_time=lambda: now.processor)
    fake.sleep = time.sleep
    monkeypatch.setattr(stopwatch, "time", fake)
    pulse = stopwatch._Pulse()
    now.wall += gap
    now.processor += busy
    assert pulse.running() == pulse.read().running == pytest.approx(counted)


def test_one_thread_serves_all_stopwatches_and_ends_with_the_last(monkeypatch):
    monkeypatch.setattr(stopwatch, "_pulses", weakref.WeakValueDictionary())
    before = set(threading.enumerate())
    watches = [stopwatch.Stopwatch() for _ in range(3)]
    wait_until(lambda: watches[0].seconds > 0.1)
    (thread,) = set(threading.enumerate()) - before
    watches.clear()
    wait_until(lambda: not thread.is_alive())
