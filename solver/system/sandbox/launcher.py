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
MESSAGE_BYTES = 1 << 16
IN_THIS_PYTHON = "-m"  # In place of a program, before the name of a module.

_READ_FILES_AND_FOLDERS = 0b1100
_NO_NEW_PRIVILEGES = 38
_CAPABILITY_VERSION = 0x20080522
_OVERRIDE_FILE_MODES = 1 << 1
_SET_FILTER, _KEEP_SPECULATION, _NEW_LISTENER = 1, 4, 8
_WAIT_THROUGH_SIGNALS = 32  # SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, from Linux 5.19.
_SUPERVISED = ("chmod", "fchmod", "link", "remove", "rename", "replace", "unlink", "utime")

_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


def call(function: str, *arguments: object) -> int:
    """A function of the C library, with OSError for its failure."""
    words = (ctypes.c_long(one) if isinstance(one, int) else one for one in arguments)
    if (result := int(getattr(_libc, function)(*words))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def system_call(number: int, *arguments: object) -> int:
    return call("syscall", number, *arguments)


def _limit_resources(data_bytes: int | None, file_bytes: int | None) -> None:
    import resource

    limits = {resource.RLIMIT_DATA: data_bytes, resource.RLIMIT_FSIZE: file_bytes}
    for kind, most in (limits | {resource.RLIMIT_CORE: 0}).items():
        if most is not None and not 0 <= resource.getrlimit(kind)[1] <= most:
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
    os.set_inheritable(own, True)  # Its rule lasts only while it is open.
    system_call(
        ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", _READ_FILES_AND_FOLDERS, own), 0
    )
    system_call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _install_filter(seccomp: int, code: bytes, flags: int) -> int:
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    return system_call(seccomp, _SET_FILTER, _KEEP_SPECULATION | flags, program)


def _install_supervised(seccomp: int, code: bytes) -> int:
    try:
        return _install_filter(seccomp, code, _NEW_LISTENER | _WAIT_THROUGH_SIGNALS)
    except OSError:  # An older kernel.
        return _install_filter(seccomp, code, _NEW_LISTENER)


class _Retrying:
    """A function of `os`, called again if a signal came before the supervisor took up the call.

    Python does that for other calls, but not for these, which no signal interrupts elsewhere.
    """

    def __init__(self, function: object) -> None:
        self.__wrapped__, self.__module__ = function, "os"
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if function in able:
                able.add(self)

    def __getattr__(self, name: str) -> object:
        return getattr(self.__wrapped__, name)

    def __call__(self, *arguments: object, **settings: object) -> object:
        while True:
            try:
                return self.__wrapped__(*arguments, **settings)  # type: ignore[operator]
            except InterruptedError:
                continue

    def __reduce__(self) -> str:
        return str(self.__name__)  # Pickled by name, as a function is.


def _run_module(words: list[str]) -> None:
    """This saves starting Python twice for each game."""
    import runpy

    if len(os.listdir("/proc/self/task")) > 1:  # noqa: PTH208
        # A package started a thread with Python, and only the calling thread is confined.
        os.execv(sys.executable, [*sys.orig_argv[: sys.orig_argv.index("-m") + 1], *words])
    for name in _SUPERVISED:
        setattr(os, name, _Retrying(getattr(os, name)))
    sys.argv[:] = words
    runpy.run_module(words[0], run_name="__main__", alter_sys=True)


def _launch(channel_number: int, command: list[str]) -> None:
    import _signal  # type: ignore[import-not-found]  # `signal` and `socket` are slow to load.
    import _socket

    channel = _socket.socket(fileno=channel_number)
    ruleset, limits, seccomp, supervised, alone = marshal.loads(channel.recv(MESSAGE_BYTES))
    _limit_resources(*limits)
    _drop_privileges()
    _restrict_files(ruleset)
    try:
        listener = _install_supervised(seccomp, supervised)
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
