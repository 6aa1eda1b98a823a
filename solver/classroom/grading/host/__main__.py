"""Obey the grader's requests, which are lines of JSON, and answer each with one event.

| Request's `do`     | Event                                                                |
|--------------------|----------------------------------------------------------------------|
| `play`, `type`     | `asks` when the program reads its input, or `done` when it ends      |
| `winners`, `nodes` | `done`, with a `value`                                               |
| any                | `crashed`, `stopped` or `unreadable`, with a `cause`; the host ends  |
"""

import gc
import json
import os
import random
import runpy
import sys
import threading
import time
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any, NoReturn

from c3.solver.classroom.grading.host import probes
from c3.solver.classroom.grading.host.console import Console, skip_waits
from c3.solver.classroom.grading.host.modules import StudentModules
from c3.solver.system.streams import take_standard_streams

WALL_FACTOR = 4  # A step's limit is processor time; this many times as long ends one that idles.
MAX_MEMORY_BYTES = 2 << 30
SHOWN_FRAMES = 3


class Host:
    def __init__(self, root: str, files: dict[str, str], step_seconds: float) -> None:
        self._requests, self._events = take_standard_streams()
        self._root, self._step_seconds = root + os.sep, step_seconds
        self._modules = StudentModules(root, files)
        self._console = Console(self._ask, self._stop_here)
        self._typed: list[str] = []
        self._doing: object = None
        self._began: tuple[float, float] | None = None
        self._sending = threading.RLock()

    def serve(self, request: dict[str, Any] | None = None) -> NoReturn:
        while True:
            self._obey(request or self._receive())
            request = None

    def watch(self) -> None:
        """In a thread of its own, so that no `except` of the student's can ignore it."""
        while not threading.Event().wait(0.05):
            if not (began := self._began):
                continue
            if time.process_time() - began[0] > self._step_seconds:
                self._stop_here(f"was still running after {self._step_seconds:g} s")
            if time.monotonic() - began[1] > (seconds := WALL_FACTOR * self._step_seconds):
                self._stop_here(f"had not answered after {seconds:g} s")

    def _obey(self, request: dict[str, Any]) -> None:
        self._console.install()
        self._begin_step(None)
        try:
            if request["do"] == "play":
                self._play()
                value = None
            else:
                probe = getattr(probes, request["do"])
                value = probe(request["items"], self._begin_step)
        except BaseException as error:
            self._stop_for(error)
        self._send(event="done", value=value)

    def _play(self) -> None:
        self._modules.forget_program()
        self._typed.clear()
        random.seed(0)
        try:
            runpy.run_path(self._modules.path("playgame"), run_name="__main__")
        except SystemExit as stop:
            if isinstance(stop.code, str):
                sys.stdout.write(stop.code)

    def _ask(self) -> str:
        self._send(event="asks", **self._place(self._stack()))
        request = self._receive()
        if request["do"] != "type":
            # No exception could end this run for sure, so it is left waiting under the next.
            gc.freeze()
            sys.setrecursionlimit(sum(1 for _ in traceback.walk_stack(None)) + 1000)
            self.serve(request)
        self._typed.append(request["text"])
        random.seed(repr(self._typed))  # The same replies repeat a game, and others vary it.
        self._begin_step(None)
        return self._typed[-1]

    def _begin_step(self, doing: object) -> None:
        self._doing, self._began = doing, (time.process_time(), time.monotonic())
        self._console.allow_more()

    def _receive(self) -> dict[str, Any]:
        if not (line := self._requests.readline()):
            os._exit(0)
        return dict(json.loads(line))

    def _send(self, **event: object) -> None:
        with self._sending:
            self._began = None
            text = json.dumps(event | {"output": self._console.take(), "doing": self._doing})
            self._events.write(text.encode() + b"\n")
            self._events.flush()

    def _stop_for(self, error: BaseException) -> NoReturn:
        if isinstance(error, probes.Unreadable):
            self._stop(str(error), event="unreadable")
        words = f"{type(error).__name__}: {error}"
        frames = traceback.extract_tb(error.__traceback__)
        if isinstance(error, SyntaxError) and error.filename:
            words = f"{type(error).__name__}: {error.msg}"
            frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>"))
        self._stop(f"stopped with {words[:300]}", event="crashed", **self._place(reversed(frames)))

    def _stop_here(self, cause: str) -> NoReturn:
        self._stop(cause, **self._place(self._stack()))

    def _stop(self, cause: str, **more: object) -> NoReturn:
        with self._sending:
            self._send(**{"event": "stopped", "cause": cause, **more})
            os._exit(0)

    def _stack(self) -> Iterable[traceback.FrameSummary]:
        """The main thread's frames in this run, innermost first."""
        frame: FrameType | None = sys._current_frames()[threading.main_thread().ident or 0]
        while frame and frame.f_code is not Host._obey.__code__:
            code = frame.f_code
            yield traceback.FrameSummary(code.co_filename, frame.f_lineno, "", lookup_line=False)
            frame = frame.f_back

    def _place(self, frames: Iterable[traceback.FrameSummary]) -> dict[str, list[str]]:
        places = (
            f"{frame.filename.removeprefix(self._root).replace(os.sep, '/')}, "
            f"line {frame.lineno}: {(frame.line or '')[:120]}"
            for frame in frames
            if frame.filename.startswith(self._root)
        )
        return {"place": list(dict.fromkeys(places))[:SHOWN_FRAMES]}


def _limit_memory() -> None:
    if sys.platform == "linux":  # The others have no such limit, or do not keep it.
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


if __name__ == "__main__":
    host = Host(**json.loads(sys.argv.pop()))
    _limit_memory()
    skip_waits()
    threading.Thread(target=host.watch, daemon=True).start()
    host.serve()
