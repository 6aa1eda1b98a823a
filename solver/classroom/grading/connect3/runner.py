"""Run a submission's code in a host process, and say what went wrong in it."""

import json
import math
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from c3.solver.classroom.grading.files import own_folder
from c3.solver.classroom.grading.marks import Example, Mark
from c3.solver.system.children import Child
from c3.solver.system.processes import python_command
from c3.solver.system.sandbox.policy import Policy
from c3.solver.system.stopwatch import Stopwatch

HOST = "c3.solver.classroom.grading.connect3.host"
STEP_SECONDS = 5.0  # Of processor time, for one call or from one prompt to the next.
SILENCE_STEPS = 8  # The host keeps the limit itself, unless compiled code never lets it run.
CHECK_STEPS = 36
RUNS_PER_HOST = 100  # Each abandoned run keeps its memory.
MAX_EVENT_BYTES = 16 << 20
SHOWN_LINES = 16
SHOWN_COLUMNS = 160


class Finding(Exception):
    """How a check ends, other than by passing."""

    passed: bool | None

    def __init__(
        self,
        summary: str,
        example: Example | None = None,
        place: tuple[str, ...] = (),
        output: str = "",
    ) -> None:
        super().__init__(summary)
        self.summary, self.example, self.place, self.output = summary, example, place, output

    def as_mark(self, check: str) -> Mark:
        last = self.output.strip("\n").splitlines()[-SHOWN_LINES:]
        output = "\n".join(line[:SHOWN_COLUMNS].rstrip() for line in last)
        return Mark(check, self.passed, self.summary, self.example, self.place, output)


class Failed(Finding):
    """The submission is at fault."""

    passed = False


class NotJudged(Finding):
    """It may be right or wrong, and a person has to look."""

    passed = None


class MissingPackage(NotJudged):
    """Worth trying again, since the teacher may install it."""


class Stopped(Failed):
    """A crash, an endless loop or a flood. `doing` is what the host had been asked last."""

    doing: Any = None
    is_crash = False

    @property
    def got(self) -> str:
        return "a crash" if self.is_crash else "no answer"


class Code(NamedTuple):
    """A scratch copy of a submission, and the limits that it runs under."""

    root: Path
    files: dict[str, Path]  # By module.
    policy: Policy
    step_seconds: float = STEP_SECONDS

    def require(self, *modules: str) -> None:
        if missing := [f"{module}.py" for module in modules if module not in self.files]:
            raise Failed(f"There is no {' and no '.join(missing)}.")

    def replay(self, *lines: str, modules: tuple[str, ...]) -> str:
        """A script that imports these modules, to be run in the student's own folder."""
        setup = self._setup(modules)
        return "\n".join([*(["import sys", *setup] if setup else []), *lines])

    def command(self) -> str:
        """What starts the menu, in the student's own folder."""
        program = self.files["playgame"]
        setup = self._setup(("connect3board", "gametree"))
        if not setup and re.fullmatch(r"[\w.-]+", program.name):
            return f"python {program.name}"
        run = f"runpy.run_module({_literal(program.stem)}, run_name='__main__')"
        return f'python -c "{"; ".join(["import runpy, sys", *setup, run])}"'

    def _setup(self, modules: tuple[str, ...]) -> list[str]:
        """Python that finds files in other folders, and gives each the starter's name."""
        folders = {own_folder(path, self.root) for path in self.files.values()} - {"."}
        return [f"sys.path.append({_literal(folder)})" for folder in sorted(folders)] + [
            f"sys.modules['{module}'] = __import__({_literal(self.files[module].stem)})"
            for module in modules
            if module in self.files and self.files[module].stem != module
        ]


def _literal(text: str) -> str:
    """As Python spells it, without the characters that a shell acts on between double quotes."""
    return "'" + re.sub(r"""["'$`!%\\\x00-\x1f]""", lambda m: f"\\x{ord(m[0]):02x}", text) + "'"


class Event(NamedTuple):
    asks: bool  # Whether the code waits for input; otherwise it has ended.
    output: str
    value: Any
    place: tuple[str, ...]


class Runner:
    """The hosts of one check, one at a time."""

    def __init__(self, code: Code, seconds: float = math.inf, right_winner: bool = False) -> None:
        """With `right_winner`, the student's `get_winner` is replaced by a right one for 3x3."""
        self.code, self._right_winner = code, right_winner
        self._seconds = max(0, min(seconds, CHECK_STEPS * code.step_seconds))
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
        """The value of one of the host's probes."""
        event = self._request("The code", do=name, items=items)
        if event.asks:
            self._end_host()
            summary = "The code asks for input outside the menu, so its classes cannot be tried."
            raise NotJudged(summary, None, event.place, event.output)
        return event.value

    def _request(self, subject: str, **request: object) -> Event:
        if self._watch.seconds > self._seconds:
            raise NotJudged(f"The code is too slow to finish this check in {self._seconds:.0f} s.")
        self._child = self._child or self._start_host()
        self._child.send(json.dumps(request))
        event = self._next_event(self._child)
        output = event.get("output", "").replace(f"{self.code.root}{os.sep}", "")
        place = tuple(event.get("place", ()))
        if event["event"] in ("asks", "done"):
            return Event(event["event"] == "asks", output, event.get("value"), place)
        advice = self._child.advice(event["cause"])
        self._end_host()
        cause = event["cause"].replace(f"{self.code.root}{os.sep}", "")
        if event["event"] == "unreadable":
            raise NotJudged(f"The classes cannot be looked into: {cause}.")
        if event["event"] == "needs":
            summary = f"The code imports {cause}, which is neither installed here nor handed in."
            raise MissingPackage(summary, None, place)
        stopped = Stopped(f"{subject} {cause.rstrip('.')}. {advice}".strip(), None, place, output)
        stopped.doing, stopped.is_crash = event.get("doing"), event["event"] == "crashed"
        raise stopped

    def _next_event(self, child: Child) -> dict[str, Any]:
        line, watch = bytearray(), Stopwatch()
        limit, before = SILENCE_STEPS * self.code.step_seconds, child.bytes_read
        while not line.endswith(b"\n"):
            if (text := child.read(1)) is None:
                cause = child.ending
            elif watch.seconds > max(limit, STEP_SECONDS):
                cause = f"had not answered after {watch.seconds:.0f} s"
            elif child.bytes_read - before > MAX_EVENT_BYTES:
                cause = f"printed over {MAX_EVENT_BYTES >> 20} MiB without a pause"
            else:
                line += text
                continue
            return {"event": "stopped", "cause": cause, "output": child.take_log()}
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"event": "asks" | "done", "output": str()} | {
                    "event": _,
                    "cause": str(),
                } as event:
                    return dict(event)
        return {"event": "stopped", "cause": "wrote into the grader's own pipe"}

    def _start_host(self) -> Child:
        """Every process that runs a submission's code starts here."""
        root, files, policy, step_seconds = self.code
        settings = {
            "root": str(root),
            "files": {module: str(path) for module, path in files.items()},
            "step_seconds": step_seconds,
            "memory": policy.memory,
            "right_winner": self._right_winner,
        }
        command = python_command(HOST, json.dumps(settings))
        home = files.get("playgame") or next(iter(files.values()))
        # NumPy would reserve memory for a thread on each core.
        variables = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
        return Child(command, home.parent, replace(policy, write=(root,), variables=variables))

    def _end_host(self) -> None:
        if self._child:
            self._child.kill()
        self._child = None
