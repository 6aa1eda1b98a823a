"""Start a program in the sandbox of this system: Landlock and seccomp, or macOS's Seatbelt."""

import errno
import json
import marshal
import os
import socket
import subprocess
import sys
import threading
from _thread import start_new_thread
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from c3.solver.system.sandbox import landlock, launcher, seccomp
from c3.solver.system.sandbox.policy import Access, AccessRules, Policy
from c3.solver.system.sandbox.supervisor import Supervisor

Process = subprocess.Popen[bytes]
Start = Callable[..., Process]  # `Popen`, with all but the command filled in.

RUN_MODULE = [sys.executable, "-P", "-X", "utf8", "-m"]  # Whatever is in the working folder.
SANDBOX_EXEC = "/usr/bin/sandbox-exec"
SPARE_ADDRESS_BYTES = 2 << 30  # Threads and NumPy reserve much that they never touch.


def missing_sandbox() -> str | None:
    """Why this system has no sandbox, as far as that shows without trying one."""
    if sys.platform == "darwin":
        return None if Path(SANDBOX_EXEC).exists() else f"{SANDBOX_EXEC} is missing"
    if sys.platform != "linux":
        return "it is neither Linux nor macOS"
    if not seccomp.numbers():
        return "only 64-bit x86 and ARM processors are supported"
    return None if landlock.abi() else "its kernel does not offer Landlock, of Linux 5.13 and later"


def start_confined(
    start: Start,
    program: str,
    words: Sequence[str],
    policy: Policy,
    rules: AccessRules,
    home: Path,
    ended: threading.Event,
) -> Process:
    """`words` are the program's arguments, from its own name on. OSError without a sandbox."""
    if reason := missing_sandbox():
        raise OSError(errno.ENOSYS, f"this system cannot confine it: {reason}")
    if sys.platform == "darwin":
        return start(
            [SANDBOX_EXEC, "-p", seatbelt_profile(rules, policy.network), program, *words[1:]]
        )
    abi = landlock.abi()
    filters = [
        seccomp.make_filter(abi, policy.network, supervised, policy.is_build)
        for supervised in (True, False)
    ]
    data_bytes = policy.memory and policy.memory + SPARE_ADDRESS_BYTES
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours, theirs, ExitStack() as opened:
        ruleset, *held = landlock.make_ruleset(rules, abi, opened)
        limits = data_bytes, policy.disk
        ours.send(marshal.dumps((ruleset, limits, seccomp.numbers()["seccomp"], *filters)))
        command = _launcher_command(str(theirs.fileno()), program, words)
        process = start(command, pass_fds=(theirs.fileno(), ruleset, *held))
        writable = [path for path in rules if rules[path] is Access.WRITE and path != os.devnull]
        supervisor = Supervisor(process.pid, home, writable)
        start_new_thread(supervisor.serve, (ours.dup(), ended))
    return process


def _launcher_command(channel: str, program: str, words: Sequence[str]) -> list[str]:
    if list(words[: len(RUN_MODULE)]) == RUN_MODULE:
        module = words[len(RUN_MODULE) :]
        return [*RUN_MODULE, launcher.__name__, channel, launcher.IN_THIS_PYTHON, *module]
    return [sys.executable, "-I", "-S", launcher.__file__, channel, program, *words]


_SEATBELT_START = """(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata ipc-posix-sem sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))"""
_SEATBELT_NETWORK = """(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd"))"""
_SEATBELT_RULES = {
    Access.NONE: "(deny file-read-data file-write* (subpath {0}))",
    Access.LIST: "(deny file-read-data file-write* (subpath {0}))\n"
    "(allow file-read-data (require-all (subpath {0}) (vnode-type DIRECTORY)))",
    Access.READ: "(allow file-read-data file-read-xattr file-map-executable (subpath {0}))",
    Access.WRITE: "(allow file-read-data file-read-xattr file-map-executable (subpath {0}))\n"
    "(allow file-write* (subpath {0}))",
}


def seatbelt_profile(rules: AccessRules, network: bool) -> str:
    """The last rule that fits decides, so a folder's rule comes before those of its contents."""
    lines = [_SEATBELT_START, _SEATBELT_NETWORK] if network else [_SEATBELT_START]
    for path, access in sorted(rules.items()):
        lines.append(_SEATBELT_RULES[access].format(json.dumps(path, ensure_ascii=False)))
    return "\n".join(lines)
