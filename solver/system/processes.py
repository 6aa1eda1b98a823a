"""The one place where c3 starts a process, and how it pauses, measures and ends one."""

import errno
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from _thread import start_new_thread
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from c3.solver.system.faults import MachineError, shortages_as_faults
from c3.solver.system.machine import format_bytes
from c3.solver.system.sandbox.disk import DiskCap
from c3.solver.system.sandbox.policy import Command, Isolation, Policy
from c3.solver.system.sandbox.scratch import scratch_folder
from c3.solver.system.sandbox.systems import RUN_MODULE, Process, start_confined

MARK_VARIABLE = "C3_PROCESS"  # Inherited, so it finds descendants whose parents have gone.
MAX_PROCESSES = 256
MEASURE_SECONDS = 0.04
SHELL = "/bin/sh"


def python_command(module: str, *arguments: str) -> list[str]:
    """Run one of c3's modules in this Python."""
    return [*RUN_MODULE, module, *arguments]


def split_command(line: str, windows: bool = sys.platform == "win32") -> list[str]:
    """Its words, or ValueError. On Windows a backslash is part of a path, and escapes nothing."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape = ""
    return list(words)


def find_program(name: str, folder: Path, search_path: str | None = None) -> str | None:
    """The file that this name starts, if it is typed in the folder."""
    here, is_path = str(folder.absolute() / name), "/" in name or os.sep in name
    if sys.platform == "win32":
        places = [f"{here}.exe", here] if is_path else [f"{here}.exe", name, here]
    else:
        places = [here if is_path else name]
    return next(filter(None, (shutil.which(place, path=search_path) for place in places)), None)


def exit_words(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


class ProcessTree:
    """A process with pipes for input and output, and all that it starts.

    OSError if it cannot be started, or MachineError if that is this computer's fault.
    It is out of the terminal's reach: Ctrl-C is ours to act on, and it cannot prompt there.
    If we are killed, so is it, unless it `ends_itself` when its input ends.
    """

    def __init__(
        self,
        command: Command,
        folder: Path,
        policy: Policy,
        errors: int | None,
        *,
        ends_itself: bool = False,
    ) -> None:
        self.broken_limit = ""  # Why we killed it, if it took too much.
        self.machine_fault: MachineError | None = None  # If a disk was full while it ran.
        self._policy = policy
        self._cap: DiskCap | None = None
        self._mark, self._started = uuid.uuid4().hex, time.time()
        self._ended = threading.Event()
        self._paused, self._signalling = False, threading.Lock()
        # On Linux, the sandbox lets no process leave the root's group.
        self._is_one_group = policy.isolation is Isolation.SANDBOX and sys.platform == "linux"
        with shortages_as_faults(), ExitStack() as cleanup:
            home = None
            if policy.isolation is not Isolation.NONE:
                home = cleanup.enter_context(scratch_folder(policy.scratch))
            if policy.disk:
                places = [*policy.write, home] if home else policy.write
                self._cap = DiskCap(policy.disk, places, [folder, policy.scratch or folder])
                cleanup.callback(self._cap.clear_excess)
            watchdog = None if ends_itself else _start_watchdog(cleanup)
            self.root = self._start(command, folder, home, errors)
            cleanup.callback(self._kill_all)
            if watchdog and watchdog.stdin:
                watchdog.stdin.write(b"%d\n" % self.root.pid)
            if policy.memory or policy.disk:
                start_new_thread(self._keep_limits, ())
            self._cleanup = cleanup.pop_all()

    def pause(self) -> None:
        """Only a program in a sandbox is paused."""
        self._set_paused(True)

    def resume(self) -> None:
        self._set_paused(False)

    def kill(self) -> None:
        self._cleanup.close()

    def check_disk(self) -> None:
        """End it if its files are over their cap, and take note if a disk is full."""
        if not self._cap or self.broken_limit:
            return
        has_ended = self.root.returncode is not None
        if self._cap.is_passed(list if has_ended else self._member_ids, exactly=has_ended):
            self.broken_limit = f"wrote more than its {format_bytes(self._cap.limit)} of files"
            self._stop_members(self._members())
        try:
            self._cap.require_room()
        except MachineError as error:
            self.machine_fault = error

    def _start(
        self, command: Command, folder: Path, home: Path | None, errors: int | None
    ) -> Process:
        policy = self._policy
        rules = (
            policy.rules(command, home) if home and policy.isolation is Isolation.SANDBOX else {}
        )
        env = policy.environment(home, rules)
        env[MARK_VARIABLE] = os.environ.get(MARK_VARIABLE, "") + self._mark
        start: Callable[..., Any] = partial(
            subprocess.Popen,
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        if home and rules:
            words = [SHELL, "-c", command] if isinstance(command, str) else command
            if not (program := find_program(words[0], folder, env["PATH"])):
                raise OSError(errno.ENOENT, "it is missing or not executable")
            return start_confined(start, program, words, policy, rules, home, self._ended)
        if sys.platform == "win32" and not isinstance(command, str):
            # Windows would look in our folder, not the child's.
            command = [find_program(command[0], folder) or command[0], *command[1:]]
        process: Process = start(command, shell=isinstance(command, str))
        return process

    def _set_paused(self, paused: bool) -> None:
        if sys.platform != "win32" and self._policy.isolation is Isolation.SANDBOX:
            with self._signalling:
                self._paused = paused
                self._signal_group(signal.SIGSTOP if paused else signal.SIGCONT)

    def _signal_group(self, number: int) -> None:
        if sys.platform != "win32" and not self._ended.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.root.pid, number)

    def _keep_limits(self) -> None:
        memory = self._policy.memory
        while not self._ended.wait(MEASURE_SECONDS) and not self.broken_limit:
            if self._paused:  # In case that it found a way to wake up.
                with self._signalling:
                    if self._paused:
                        self._signal_group(signal.SIGSTOP)
            members = self._members()
            if len(members) > MAX_PROCESSES:
                self.broken_limit = f"started over {MAX_PROCESSES} processes"
            elif memory and _uses_more_than(memory, members):
                self.broken_limit = f"used more than its {format_bytes(memory)} of memory"
            else:
                self.check_disk()
                continue
            self._stop_members(members)

    def _kill_all(self) -> None:
        self._stop_members([] if self._is_one_group else self._members())
        self._ended.set()
        self.root.wait()
        if not self._is_one_group:
            self._stop_members([*filter(self._is_marked, psutil.process_iter())])

    def _stop_members(self, members: list[psutil.Process]) -> None:
        if sys.platform != "win32":
            self._signal_group(signal.SIGKILL)
        self.root.kill()
        for process in members:
            with suppress(psutil.Error):
                process.kill()

    def _member_ids(self) -> list[int]:
        return [process.pid for process in self._members()]

    def _members(self) -> list[psutil.Process]:
        members = []
        if self._is_one_group:
            for pid in psutil.pids():
                try:
                    if os.getpgid(pid) == self.root.pid:
                        members.append(psutil.Process(pid))
                except (OSError, psutil.Error):
                    pass
        elif self.root.returncode is None:
            with suppress(psutil.Error):
                members.append(root := psutil.Process(self.root.pid))
                members += root.children(recursive=True)
        return members

    def _is_marked(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error, OSError, SystemError):  # The last is psutil's, on macOS.
            # psutil remembers start times, so old processes cost nothing. The times are coarse.
            young = process.create_time() > self._started - 2
            return young and self._mark in process.environ().get(MARK_VARIABLE, "")
        return False


def _start_watchdog(cleanup: ExitStack) -> Process | None:
    """A shell that is told a process group, and kills it if its input ends, as when we die."""
    if sys.platform == "win32":
        return None
    script = 'read group && { read never; kill -s KILL -- "-$group"; }'
    watchdog = subprocess.Popen(
        [SHELL, "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        env={},
        start_new_session=True,
    )
    cleanup.enter_context(watchdog)
    cleanup.callback(watchdog.kill)
    return watchdog


def _uses_more_than(limit: int, processes: list[psutil.Process]) -> bool:
    resident = {}
    for process in processes:
        with suppress(psutil.Error):
            resident[process] = process.memory_info().rss
    if sum(resident.values()) > limit and len(resident) > 1:
        for process in resident:  # Slower, but a page that they share after a fork counts once.
            with suppress(psutil.Error, AttributeError):
                resident[process] = process.memory_full_info().pss
    return sum(resident.values()) > limit
