"""Give up every right that a confined program must not have, then become that program.

It runs before each confined program on Linux, so it imports as little as it can.
Any failure ends it before the program starts.
"""

import ctypes
import marshal
import os
import struct
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # Landlock's, on every processor.
PATH_BENEATH = 1
MAX_FILE_BYTES = 4 << 30
MESSAGE_BYTES = 1 << 16
IN_THIS_PYTHON = "-m"  # In place of a program, before the name of a module.

_READ_FILES_AND_FOLDERS = 0b1100
_NO_NEW_PRIVILEGES = 38
_CAPABILITY_VERSION = 0x20080522
_OVERRIDE_FILE_MODES = 1 << 1
_SET_FILTER, _KEEP_SPECULATION, _NEW_LISTENER = 1, 4, 8

_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


def call(function: str, *arguments: object) -> int:
    """A function of the C library, with OSError for its failure."""
    words = (ctypes.c_long(one) if isinstance(one, int) else one for one in arguments)
    if (result := int(getattr(_libc, function)(*words))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def system_call(number: int, *arguments: object) -> int:
    return call("syscall", number, *arguments)


def _limit_resources(data_bytes: int | None) -> None:
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MAX_FILE_BYTES}
    for kind, most in (limits | ({resource.RLIMIT_DATA: data_bytes} if data_bytes else {})).items():
        if not 0 <= resource.getrlimit(kind)[1] <= most:
            resource.setrlimit(kind, (most, most))


def _drop_privileges() -> None:
    """Root keeps only its way past the modes of files, which does not get it past Landlock."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    held = (ctypes.c_uint32 * 6)()
    call("capget", header, held)
    kept = held[0] & _OVERRIDE_FILE_MODES
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)


def _restrict_files(ruleset: int) -> None:
    own = os.open("/proc/self", os.O_PATH)  # Our parent could not know which folder this would be.
    system_call(
        ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", _READ_FILES_AND_FOLDERS, own), 0
    )
    system_call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _install_filter(seccomp: int, code: bytes, flags: int) -> int:
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    return system_call(seccomp, _SET_FILTER, _KEEP_SPECULATION | flags, program)


def _run_module(words: list[str]) -> None:
    """This saves starting Python twice for each game."""
    import runpy

    if len(os.listdir("/proc/self/task")) > 1:  # noqa: PTH208
        # A package started a thread with Python, and only the calling thread is confined.
        os.execv(sys.executable, [*sys.orig_argv[: sys.orig_argv.index("-m") + 1], *words])
    sys.argv[:] = words
    runpy.run_module(words[0], run_name="__main__", alter_sys=True)


def _launch(channel_number: int, command: list[str]) -> None:
    import _signal  # type: ignore[import-not-found]  # `signal` and `socket` are slow to load.
    import _socket

    channel = _socket.socket(fileno=channel_number)
    ruleset, data_bytes, seccomp, supervised, alone = marshal.loads(channel.recv(MESSAGE_BYTES))
    _limit_resources(data_bytes)
    _drop_privileges()
    _restrict_files(ruleset)
    try:
        listener = _install_filter(seccomp, supervised, _NEW_LISTENER)
    except OSError:  # A process can have only one supervisor, and WSL may have given it one.
        _install_filter(seccomp, alone, 0)
    else:
        channel.sendmsg(
            [b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))]
        )
        os.close(listener)
    channel.close()
    if command[0] == IN_THIS_PYTHON:
        return _run_module(command[1:])
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores these.
        _signal.signal(number, _signal.SIG_DFL)
    try:
        os.execv(command[0], command[1:])
    except OSError as error:
        sys.exit(f"could not start {command[0]}: {error.strerror}")


if __name__ == "__main__":
    _launch(int(sys.argv[1]), sys.argv[2:])
