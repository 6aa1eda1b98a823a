"""Finding, starting and ending processes, on Windows as on the other systems."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

Command = str | Sequence[str]  # A line for the system's shell, or a program and its arguments.

MARK_VARIABLE = "C3_PROCESS"  # Inherited, so it finds descendants whose parents have gone.


def split_command(line: str, windows: bool = sys.platform == "win32") -> list[str]:
    """Its words, or ValueError. On Windows a backslash is part of a path, and escapes nothing."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape = ""
    return list(words)


def find_program(name: str, folder: Path) -> str | None:
    """The file that this name starts, for someone who stands in the folder."""
    here, is_path = str(folder.absolute() / name), "/" in name or os.sep in name
    if sys.platform == "win32":
        places = [f"{here}.exe", here] if is_path else [f"{here}.exe", name, here]
    else:
        places = [here if is_path else name]
    return next(filter(None, map(shutil.which, places)), None)


class Family:
    """A process with pipes for input and output, and all that it starts.

    It is out of the terminal's reach: Ctrl-C is ours to act on, and it cannot prompt there.
    """

    def __init__(
        self, command: Command, folder: Path, env: Mapping[str, str], errors: int | None
    ) -> None:
        self._mark = uuid.uuid4().hex
        self._started = time.time()
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
            if not isinstance(command, str):  # Windows would look in our folder, not the child's.
                command = [find_program(command[0], folder) or command[0], *command[1:]]
        self.head = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env={**env, MARK_VARIABLE: os.environ.get(MARK_VARIABLE, "") + self._mark},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            bufsize=0,
            start_new_session=True,
            creationflags=flags,
        )

    def kill(self) -> None:
        descendants = self._descendants()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.head.pid, signal.SIGKILL)
        self.head.kill()
        self.head.wait()
        for process in {*descendants, *filter(self._is_marked, psutil.process_iter())}:
            with suppress(psutil.Error):
                process.kill()

    def _descendants(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.head.poll() is None:
                return psutil.Process(self.head.pid).children(recursive=True)
        return []

    def _is_marked(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error, OSError):
            # Start times are kept, so most processes cost nothing; they are coarse, though.
            young = process.create_time() > self._started - 2
            return young and self._mark in process.environ().get(MARK_VARIABLE, "")
        return False


def exit_words(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
