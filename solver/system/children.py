"""Talk to another program without ever being blocked or flooded by it.

Each pipe gets a thread, because Windows has no other way to wait for a pipe.
"""

import os
import queue
import re
import subprocess
import sys
from _thread import start_new_thread
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple, Self

from c3.solver.system.processes import ProcessTree, exit_words
from c3.solver.system.sandbox.advice import advice_for
from c3.solver.system.sandbox.policy import Command, Isolation, Policy
from c3.solver.system.sandbox.scratch import scratch_folder
from c3.solver.system.sandbox.systems import missing_sandbox
from c3.solver.system.stopwatch import Stopwatch

LOG_BYTES = 2000
KEPT_BYTES = 1 << 20
CHUNK_BYTES = 1 << 16
WAITING_CHUNKS = 16  # Beyond these, a program that nobody reads has to wait.
POLL_SECONDS = 0.1
SETTLE_SECONDS = 0.01


class Child:
    """A running program, killed at the end of a `with`. OSError if it cannot be started.

    Its standard error goes to the log or, with `merge_errors`, into its output.
    Under a cap on its files, a full disk is not its fault: if it fails, `read` raises MachineError.
    """

    def __init__(
        self,
        command: Command,
        folder: Path,
        policy: Policy,
        *,
        merge_errors: bool = False,
    ) -> None:
        self.bytes_read = 0
        self._log = self._output = b""
        self._folder, self._policy = folder.absolute(), policy
        self.is_killed = False
        self._tree = ProcessTree(
            command, folder, policy, subprocess.STDOUT if merge_errors else subprocess.PIPE
        )
        self._process = process = self._tree.root
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._chunks: queue.Queue[tuple[IO[bytes], bytes]] = queue.Queue(WAITING_CHUNKS)
        self._open = {pipe for pipe in (process.stdout, process.stderr) if pipe}
        assert process.stdin
        # `Thread.start` would wait for a core that the new process is using, in every game.
        start_new_thread(self._write_all, (process.stdin,))
        for pipe in self._open:
            start_new_thread(self._read_all, (pipe,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def send(self, line: str) -> None:
        """Never blocks or fails. If the program has ended, `read` says so."""
        self._input.put(line.encode() + b"\n")

    def end_input(self) -> None:
        self._input.put(None)

    def pause(self) -> None:
        self._tree.pause()

    def resume(self) -> None:
        self._tree.resume()

    def check_disk(self) -> str:
        """The limit that it has broken, if any, with its files counted just now."""
        if not self.is_killed:
            self._tree.check_disk()
        return self._tree.broken_limit

    def read(self, seconds: float) -> bytes | None:
        """The next output, or b"" after a short wait at most; None once the program has ended."""
        if not (self._output or self._goes_on(max(0, min(seconds, POLL_SECONDS)))):
            if not self.check_disk() and self.status and self._tree.machine_fault:
                raise self._tree.machine_fault
            return None
        text, self._output = self._output, b""
        return text

    def read_waiting(self) -> bytes:
        """The output that has already come."""
        for _ in range(self._chunks.qsize()):
            self._receive(0)
        text, self._output = self._output, b""
        return text

    def note(self, text: bytes) -> None:
        self._log = (self._log + text)[-LOG_BYTES - 1 :]  # An extra byte shows a cut.

    def forget_log(self) -> None:
        self._log = b""

    def take_log(self) -> str:
        """The end of what was logged since the last call."""
        for _ in range(2 * WAITING_CHUNKS):  # One pipe's thread may lag behind the other's.
            if self.is_killed or not self._open or not self._receive(SETTLE_SECONDS):
                break
        log, self._log = self._log, b""
        return _readable(_without_torn_start(log) if len(log) > LOG_BYTES else log, self._folder)

    def advice(self, output: str) -> str:
        """A line for a program that failed with this output, if its policy seems to be why."""
        return advice_for(self._policy, output, self._folder)

    @property
    def status(self) -> int | None:
        """Never 0 if it broke a limit, even if it ended before we could end it."""
        status = self._process.returncode
        return 1 if status == 0 and self._tree.broken_limit else status

    @property
    def ending(self) -> str:
        """How it ended, in words that follow its name."""
        return self._tree.broken_limit or exit_words(self.status)

    def finish(self, seconds: float) -> bool:
        """Log all output until the program ends, and say whether it did so in time."""
        watch = Stopwatch()
        while (text := self.read(seconds - watch.seconds)) is not None:
            self.note(text)
            if watch.seconds >= seconds:
                return False
        return True

    def kill(self) -> None:
        if not self.is_killed:
            self._tree.kill()
            self.is_killed = True
            self.end_input()
            self._output = self.read_waiting()  # Makes room, so that each thread comes to its end.

    def _goes_on(self, seconds: float) -> bool:
        """Wait for output, and say whether any came or may yet come."""
        if not self._open:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)
            return self.status is None
        if self._process.poll() is not None:  # What it left behind may hold the pipes open.
            return self._receive(POLL_SECONDS)
        self._receive(seconds)
        return True

    def _receive(self, seconds: float) -> bool:
        try:
            pipe, chunk = self._chunks.get(timeout=seconds)
        except queue.Empty:
            return False
        self.bytes_read += len(chunk)
        if not chunk:
            self._open.remove(pipe)
        elif pipe is self._process.stdout:
            self._output += chunk
        else:
            self.note(chunk)
        return True

    def _read_all(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while not self.is_killed and (chunk := pipe.read(CHUNK_BYTES)):
                self._chunks.put((pipe, chunk))
        self._chunks.put((pipe, b""))

    def _write_all(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # A dead reader is EPIPE, or on Windows EINVAL.
            while data := self._input.get():
                while data:
                    data = data[pipe.write(data) :]


class Finished(NamedTuple):
    status: int | None  # None if its time ran out.
    output: str  # With standard error. Of more than KEPT_BYTES, the start and the end.
    ending: str  # In words that follow its name.


def run(command: Command, folder: Path, seconds: float, policy: Policy) -> Finished:
    """Run a program to its end, with no input. OSError if it cannot be started."""
    half, kept, cut = KEPT_BYTES // 2, bytearray(), False
    with Child(command, folder, policy, merge_errors=True) as child:
        child.end_input()
        watch = Stopwatch()
        while (left := seconds - watch.seconds) > 0 and (text := child.read(left)) is not None:
            kept += text
            cut = cut or len(kept) > KEPT_BYTES
            del kept[half:-half]
        status = child.status
        ending = f"took over {seconds:g} s" if status is None else child.ending
    if cut:
        start = _without_torn_start(bytes(kept[:half][::-1]))[::-1]
        kept[:] = start + b"\n[...]\n" + _without_torn_start(bytes(kept[half:]))
    output = _readable(bytes(kept), folder)
    advice = child.advice(output) if status else ""
    return Finished(status, f"{output}\n{advice}".strip(), ending)


def _without_torn_start(output: bytes) -> bytes:
    """Drop the first line, or the first word of a single line: half a token would not be hidden."""
    return output.strip().partition(b"\n")[2] or re.sub(rb"^\S*", b"", output)


def _readable(output: bytes, folder: Path) -> str:
    """As text, with paths relative to the program's folder."""
    text = output.decode(errors="replace").replace("\r\n", "\n")
    return text.replace(f"{folder.absolute()}{os.sep}", "").strip()


@cache
def sandbox_fault() -> str | None:
    """Why this system cannot confine a program, if it cannot. A trial decides, not its version."""
    if reason := missing_sandbox():
        return reason
    with scratch_folder() as folder:
        (inside := folder / "inside").mkdir()
        (marker := folder / "marker").write_bytes(b"kept")
        policy = Policy(Isolation.SANDBOX, write=(inside,), hidden=(folder,))
        try:
            trial = run([sys.executable, "-P", "-c", _TRIAL, str(marker)], inside, 60, policy)
        except OSError as error:
            return f"a trial could not start: {error.strerror}"
        if trial.status != 0:
            return f"a trial {trial.ending}: {trial.output.rpartition('Error: ')[2]}"
        if trial.output != "stopped stopped" or marker.read_bytes() != b"kept":
            return "a trial reached a file outside its sandbox"
    return None


_TRIAL = """
import sys
open("own", "w").close()
for mode in "ra":
    try:
        open(sys.argv[1], mode).close()
    except PermissionError:
        print("stopped", end=" ")
"""
