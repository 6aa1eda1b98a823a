"""Ctrl-C and its kin unwind the program, so that no outside agent is left running.

Python raises in whatever code happens to run. In a callback from LLVM, or in a finalizer, it can
only print a traceback and go on, so there the signal is put off for a moment.
"""

import _thread
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
INTERRUPTED = 130  # The exit status.
RETRY_SECONDS = 0.01


def unwind_on_signals() -> None:
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    sys.unraisablehook = _retry_if_lost


def ignore_ctrl_c() -> None:
    """For when there is nothing left to stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def ctrl_c_deferred() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether Ctrl-C was pressed, for work that can end tidily.

    Ctrl-C waits only once that function has been called, and is raised on leaving.
    """
    presses: list[object] = []
    usual = signal.getsignal(signal.SIGINT)

    def is_pressed() -> bool:
        if callable(usual) and signal.getsignal(signal.SIGINT) is usual and not presses:
            signal.signal(signal.SIGINT, note)
        return bool(presses)

    def note(number: int, _: object) -> None:
        presses.append(number)
        signal.signal(signal.SIGINT, usual)  # A second press does not wait.

    try:
        yield is_pressed
    finally:
        if signal.getsignal(signal.SIGINT) is note:
            signal.signal(signal.SIGINT, usual)
    if presses:
        raise KeyboardInterrupt


def _unwind(number: int, frame: FrameType | None) -> None:
    if _is_in_llvm(frame):
        _retry(number)
    elif number == signal.SIGINT:
        raise KeyboardInterrupt
    else:
        sys.exit(128 + number)


def _is_in_llvm(frame: FrameType | None) -> bool:
    while frame and not frame.f_globals.get("__name__", "").startswith("llvmlite.binding."):
        frame = frame.f_back
    return frame is not None


def _retry_if_lost(lost: "sys.UnraisableHookArgs") -> None:
    if isinstance(lost.exc_value, KeyboardInterrupt):
        _retry(signal.SIGINT)
    elif isinstance(lost.exc_value, SystemExit):
        _retry(signal.SIGTERM)
    else:
        sys.__unraisablehook__(lost)


def _retry(number: int) -> None:
    # A bare thread, since `threading` takes locks that the interrupted code may hold.
    _thread.start_new_thread(_raise_soon, (signal.Signals(number),))


def _raise_soon(number: signal.Signals) -> None:
    time.sleep(RETRY_SECONDS)
    _thread.interrupt_main(number)
