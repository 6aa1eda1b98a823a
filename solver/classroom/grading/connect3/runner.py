"""Run a submission's code in a host process, and say what went wrong in it."""

import json
import math
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec

from c3.solver.classroom.grading.connect3.host import KEPT_BYTES, SHOWN_FRAMES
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


class NotJudgedYet(NotJudged):
    """Worth trying again: the teacher may install a package, or the computer be less busy."""


class Stopped(Failed):
    """A crash, an endless loop or a flood. `doing` is what the host had been asked last."""

    doing: tuple[int, int, str] | None = None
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


Line = Annotated[str, msgspec.Meta(max_length=2000)]


class Event(msgspec.Struct):
    """What the host says. The student's code can forge it, so it must have just this shape."""

    event: Literal["asks", "done", "crashed", "stopped", "unreadable", "needs"]
    output: Annotated[str, msgspec.Meta(max_length=KEPT_BYTES)] = ""
    cause: Line = ""
    place: Annotated[tuple[Line, ...], msgspec.Meta(max_length=SHOWN_FRAMES)] = ()
    doing: tuple[int, int, Line] | None = None
    value: Any = None

    @property
    def asks(self) -> bool:
        """Whether the code waits for input. Otherwise it has ended."""
        return self.event == "asks"


def wrong_shape() -> Failed:
    return Failed("The code interferes with the grader: it gives an answer of the wrong shape.")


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

    def probe(self, name: str, items: list[Any], shape: Any) -> list[Any]:
        """One answer of this shape for each item, from one of the host's probes."""
        event = self._request("The code", do=name, items=items)
        if event.asks:
            self._end_host()
            summary = "The code asks for input outside the menu, so its classes cannot be tried."
            raise NotJudged(summary, None, event.place, event.output)
        try:
            answers = msgspec.convert(event.value, list[shape])
        except msgspec.ValidationError:
            raise wrong_shape() from None
        if len(answers) != len(items):
            raise wrong_shape()
        return answers

    def _request(self, subject: str, **request: object) -> Event:
        if self._watch.seconds >= self._seconds:
            summary = f"The code is too slow to finish this check in {self._seconds:.0f} s."
            raise NotJudgedYet(summary)
        child = self._child = self._child or self._start_host()
        child.send(json.dumps(request))
        event, root = self._next_event(child), f"{self.code.root}{os.sep}"
        event.output = event.output.replace(root, "")
        if event.event in ("asks", "done"):
            return event
        advice, cause = child.advice(event.cause), event.cause.replace(root, "")
        self._end_host()
        if event.event == "unreadable":
            raise NotJudged(f"The classes cannot be looked into: {cause}.")
        if event.event == "needs":
            summary = f"The code imports {cause}, which is neither installed here nor handed in."
            raise NotJudgedYet(summary, None, event.place)
        summary = f"{subject} {cause.rstrip('.')}. {advice}".strip()
        stopped = Stopped(summary, None, event.place, event.output)
        stopped.doing, stopped.is_crash = event.doing, event.event == "crashed"
        raise stopped

    def _next_event(self, child: Child) -> Event:
        line, watch = bytearray(), Stopwatch()
        limit, before = SILENCE_STEPS * self.code.step_seconds, child.bytes_read
        while not line.endswith(b"\n"):
            if (text := child.read(1)) is None:
                if child.status == 0:  # As by os._exit(0), which is one way to quit.
                    self._end_host()
                    return Event("done")
                cause = child.ending
            elif watch.seconds > max(limit, STEP_SECONDS):
                cause = f"had not answered after {watch.seconds:.0f} s"
            elif child.bytes_read - before > MAX_EVENT_BYTES:
                cause = f"printed over {MAX_EVENT_BYTES >> 20} MiB without a pause"
            else:
                line += text
                continue
            return Event("stopped", child.take_log(), cause)
        try:
            return msgspec.json.decode(line, type=Event)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return Event("stopped", cause="wrote into the grader's own pipe")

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
