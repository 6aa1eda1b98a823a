"""Time in which this process ran. Ctrl-Z, SIGSTOP and a laptop's sleep do not count.

No system tells a process how long it stood still, so a thread takes its pulse. A long gap between
two beats is a standstill, but for the processor time spent in it: a call that keeps the interpreter
to itself holds up the thread too, and must be charged.
"""

import os
import sys
import threading
import time
import weakref
from typing import NamedTuple

BEAT_SECONDS = 0.01
LONGEST_GAP_SECONDS = 0.03  # So this much of each standstill is counted.


class Stopwatch:
    """Runs from when it is made."""

    def __init__(self) -> None:
        self._pulse = _shared_pulse()
        self._start = self._pulse.running()

    @property
    def seconds(self) -> float:
        return self._pulse.running() - self._start


class _Reading(NamedTuple):
    wall: float
    processor: float
    running: float


class _Pulse:
    def __init__(self) -> None:
        self._last = _Reading(time.monotonic(), time.process_time(), 0)

    def running(self) -> float:
        """A search asks this at every turn, so it spares the system call for processor time."""
        if sys.platform == "emscripten":  # A browser has no threads to take a pulse with.
            return time.monotonic()
        last = self._last
        gap = time.monotonic() - last.wall
        return last.running + gap if gap <= LONGEST_GAP_SECONDS else self.read().running

    def read(self) -> _Reading:
        last, wall, processor = self._last, time.monotonic(), time.process_time()
        explained = LONGEST_GAP_SECONDS + processor - last.processor
        return _Reading(wall, processor, last.running + min(wall - last.wall, explained))

    def beat(self) -> None:
        time.sleep(BEAT_SECONDS)
        self._last = self.read()


# By process, since a fork leaves the thread behind. A pulse ends with its last stopwatch.
_pulses: weakref.WeakValueDictionary[int, _Pulse] = weakref.WeakValueDictionary()


def _shared_pulse() -> _Pulse:
    if (pulse := _pulses.get(os.getpid())) is None:
        pulse = _pulses[os.getpid()] = _Pulse()
        if sys.platform != "emscripten":
            threading.Thread(target=_keep_beating, args=[weakref.ref(pulse)], daemon=True).start()
    return pulse


def _keep_beating(wanted: weakref.ref[_Pulse]) -> None:
    while pulse := wanted():
        pulse.beat()
        del pulse
