"""Someone else's program: started apart, read with bounds, and ended with all its children."""

import os
import selectors
import signal
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

LOG_BYTES = 2000
CHUNK_BYTES = 1 << 16
POLL_SECONDS = 0.1
MARK_VARIABLE = "C3_PROCESS"  # Inherited, so it finds children that left the process group.


class Program:
    """A running program. Starting one raises OSError if it cannot be run."""

    def __init__(
        self, command: Sequence[str], folder: Path, env: Mapping[str, str] = os.environ
    ) -> None:
        self.bytes_read = 0
        self._log = b""
        self._folder = folder.absolute()
        self._mark = uuid.uuid4().hex
        self._started = time.time()
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env={**env, MARK_VARIABLE: self._mark},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # Its own process group, and no terminal to prompt on.
        )
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._input = self._process.stdin
        self._outputs = self._process.stdout, self._process.stderr
        self._selector = selectors.DefaultSelector()
        for output in self._outputs:
            self._selector.register(output, selectors.EVENT_READ)

    def send(self, turn: str) -> None:
        """A game's turns fit in a pipe, so this never blocks. A dead reader shows in `read`."""
        with suppress(BrokenPipeError):
            self._input.write(turn.encode() + b"\n")

    def end_input(self) -> None:
        self._input.close()

    def read(self, seconds: float) -> bytes | None:
        """What standard output has, after a short wait at most; None once the program has ended.

        Standard error goes to the log.
        """
        exited = self._process.poll() is not None
        if not self._selector.get_map():
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, min(seconds, POLL_SECONDS)))
            return b"" if self._process.returncode is None else None
        ready = self._selector.select(0 if exited else min(seconds, POLL_SECONDS))
        text = b""
        for key, _ in ready:
            chunk = os.read(key.fd, CHUNK_BYTES)
            self.bytes_read += len(chunk)
            if not chunk:
                self._selector.unregister(key.fileobj)
            elif key.fileobj is self._outputs[0]:
                text = chunk
            else:
                self.note(chunk)
        return None if exited and not ready else text

    def note(self, text: bytes) -> None:
        self._log = (self._log + text[-LOG_BYTES:])[-LOG_BYTES:]

    def take_log(self) -> str:
        """What was logged since the last call. It may be published, so paths lose our part."""
        text, self._log = self._log.decode(errors="replace"), b""
        return text.replace(f"{self._folder}{os.sep}", "").strip()

    @property
    def status(self) -> int | None:
        return self._process.returncode

    def finish(self, seconds: float) -> bool:
        """Log all output until the program ends, and say whether it did so in time."""
        end = time.monotonic() + seconds
        while (text := self.read(end - time.monotonic())) is not None:
            self.note(text)
            if time.monotonic() >= end:
                return False
        return True

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._kill_strays()
        self._selector.close()
        for pipe in (self._input, *self._outputs):
            pipe.close()

    def _kill_strays(self) -> None:
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                # Start times are kept, so most processes cost nothing; they are coarse, though.
                young = process.create_time() > self._started - 2
                if young and process.environ().get(MARK_VARIABLE) == self._mark:
                    process.kill()


def exit_words(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
