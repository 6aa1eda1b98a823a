"""The grader's end of the host process, in which a submission's code runs."""

import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple, Self

from c3.solver.classroom.grading.connect3.verdicts import Failed, Stopped, Unjudged
from c3.solver.system.children import Child
from c3.solver.system.processes import exit_words
from c3.solver.system.stopwatch import Stopwatch

STEP_SECONDS = 5.0  # Of processor time, for one call or from one prompt to the next.
SILENCE_STEPS = 8  # The host keeps the limit itself, unless compiled code never lets it run.
CHECK_STEPS = 36
RUNS_PER_HOST = 100  # Each abandoned run keeps its memory.
MAX_EVENT_BYTES = 16 << 20


class Code(NamedTuple):
    """A scratch copy of a submission."""

    root: Path
    files: dict[str, Path]  # By module.
    step_seconds: float = STEP_SECONDS

    def require(self, *modules: str) -> None:
        if missing := [f"{module}.py" for module in modules if module not in self.files]:
            raise Failed(f"There is no {' and no '.join(missing)}.")


class Event(NamedTuple):
    asks: bool  # Whether the code waits for input; otherwise it has ended.
    output: str
    value: Any
    place: tuple[str, ...]


class Runner:
    """The hosts of one check, one at a time."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self._child: Child | None = None
        self._runs = 0
        self._watch = Stopwatch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_host()

    def play(self) -> Event:
        """Run playgame.py from its start."""
        self._runs += 1
        if self._runs % RUNS_PER_HOST == 0:
            self._end_host()
        return self._request("The program", do="play")

    def type(self, text: str) -> Event:
        return self._request("The program", do="type", text=text)

    def probe(self, name: str, items: list[Any]) -> Any:
        """The value of a function in the host's `probes`."""
        event = self._request("The code", do=name, items=items)
        if event.asks:
            self._end_host()
            summary = "The code asks for input outside the menu, so its classes cannot be tried."
            raise Unjudged(summary, None, event.place, event.output)
        return event.value

    def _request(self, subject: str, **request: object) -> Event:
        if self._watch.seconds > (limit := CHECK_STEPS * self.code.step_seconds):
            raise Unjudged(f"The code is too slow to finish this check in {limit:g} s.")
        self._child = self._child or self._start_host()
        self._child.send(json.dumps(request))
        event = self._next_event(self._child)
        output = event.get("output", "").replace(f"{self.code.root}{os.sep}", "")
        place = tuple(event.get("place", ()))
        if event["event"] in ("asks", "done"):
            return Event(event["event"] == "asks", output, event.get("value"), place)
        self._end_host()
        cause = event["cause"].replace(f"{self.code.root}{os.sep}", "")
        if event["event"] == "unreadable":
            raise Unjudged(f"The tree cannot be read: {cause}.")
        stopped = Stopped(f"{subject} {cause.rstrip('.')}.", None, place, output)
        stopped.doing, stopped.is_crash = event.get("doing"), event["event"] == "crashed"
        raise stopped

    def _next_event(self, child: Child) -> dict[str, Any]:
        line, watch = bytearray(), Stopwatch()
        limit, before = SILENCE_STEPS * self.code.step_seconds, child.bytes_read
        while not line.endswith(b"\n"):
            if (text := child.read(1)) is None:
                cause = exit_words(child.status)
            elif watch.seconds > max(limit, STEP_SECONDS):
                cause = f"had not answered after {watch.seconds:.0f} s"
            elif child.bytes_read - before > MAX_EVENT_BYTES:
                cause = f"printed over {MAX_EVENT_BYTES >> 20} MiB without a pause"
            else:
                line += text
                continue
            return {"event": "stopped", "cause": cause, "output": child.take_log()}
        return dict(json.loads(line))

    def _start_host(self) -> Child:
        root, files, step_seconds = self.code
        paths = {module: str(path) for module, path in files.items()}
        settings = json.dumps({"root": str(root), "files": paths, "step_seconds": step_seconds})
        command = [
            sys.executable,
            "-P",
            "-X",
            "utf8",
            "-m",
            "c3.solver.classroom.grading.host",
            settings,
        ]
        home = files.get("playgame") or next(iter(files.values()))
        return Child(command, home.parent, {**os.environ, "PYTHONHASHSEED": "0"})

    def _end_host(self) -> None:
        if self._child:
            self._child.kill()
        self._child = None
