"""The screen and keyboard of a submission, so that the host knows when it waits for a reply."""

import io
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MAX_STEP_BYTES = 16 << 20
KEPT_BYTES = 1 << 16


class Console:
    def __init__(self, ask: Callable[[], str], stop: Callable[[str], object]) -> None:
        self._ask, self._stop = ask, stop
        self._kept = bytearray()
        self._step_bytes = 0

    def install(self) -> None:
        """New streams, since the last run may have closed or replaced its own."""
        screen = io.TextIOWrapper(_Screen(self._show), "utf-8", "replace", "\n", write_through=True)
        sys.stdout = sys.stderr = screen
        sys.stdin = _Keyboard(self._ask)  # `input` reads from it too.

    def allow_more(self) -> None:
        self._step_bytes = 0

    def take(self) -> str:
        """The end of what was written since the last call."""
        if threading.current_thread() is threading.main_thread():
            with suppress(Exception):  # The student may have put anything there.
                sys.stdout.flush()
        kept, self._kept = self._kept, bytearray()
        return kept[-KEPT_BYTES:].decode(errors="replace")

    def _show(self, text: bytes) -> None:
        self._kept += text
        self._step_bytes += len(text)
        if len(self._kept) > 2 * KEPT_BYTES:
            del self._kept[:-KEPT_BYTES]
        if self._step_bytes > MAX_STEP_BYTES:
            self._step_bytes = 0
            self._stop(f"printed over {MAX_STEP_BYTES >> 20} MiB without a pause")


class _Screen(io.BytesIO):
    def __init__(self, show: Callable[[bytes], None]) -> None:
        self._show = show

    def write(self, text: Any, /) -> int:
        self._show(text)
        return len(text)

    def close(self) -> None:
        """A wrapper that the student drops must not close it for the others."""


class _Keyboard(io.StringIO):
    def __init__(self, ask: Callable[[], str]) -> None:
        super().__init__()
        self._ask = ask

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return self._ask() + "\n"


def skip_waits() -> None:
    """Sleeping and clearing the screen are for a person, and would cost minutes in all."""
    sleep, system = time.sleep, os.system

    def only_in_background(seconds: Any) -> None:
        if threading.current_thread() is not threading.main_thread():
            sleep(seconds)

    def unless_for_show(command: Any) -> int:
        first_word = str(command).lower().split()[:1]
        return 0 if first_word in ([], ["cls"], ["clear"], ["pause"]) else system(command)

    time.sleep = only_in_background
    os.system = unless_for_show
