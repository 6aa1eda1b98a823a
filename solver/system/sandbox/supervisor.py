"""Answer the system calls that the seccomp filter cannot judge by their numbers alone.

The child could change a path after we have read it. So we never approve a path: we open it, check
where the open file really is, and make the call ourselves. We hand a call back to the kernel only
if it holds no path, or if Landlock will judge it.
"""

import ctypes
import errno
import os
import re
import select
import socket
import struct
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from c3.solver.system.sandbox import seccomp
from c3.solver.system.sandbox.launcher import call

_RECEIVE, _REPLY, _ADD_FILE = 0xC0502100, 0xC0182101, 0x40182103  # The listener's ioctls.
_AT_NUMBER = 1  # SECCOMP_ADDFD_FLAG_SETFD
_REQUEST = struct.Struct("QIIiIQ6Q")
_HERE = -100  # AT_FDCWD
_NO_FOLLOW = 0x100  # AT_SYMLINK_NOFOLLOW
_PATH_BYTES = 4096
_SHARED_MEMORY = b"/dev/shm"
_POLL_MS = 100


class Supervisor:
    """For one process group. Its `/dev/shm`, where locks are kept, is really its scratch home."""

    def __init__(self, group: int, home: Path, writable: Iterable[str]) -> None:
        self._group, self._home, self._writable = group, home, list(writable)
        self._names = {number: name for name, number in seccomp.numbers().items()}
        self._open_files = ExitStack()
        self._listener = self._request_id = self._caller = 0

    def serve(self, channel: socket.socket, ended: threading.Event) -> None:
        """The launcher sends the listener over the channel. Once we close it, such calls fail."""
        with suppress(OSError, ValueError), channel:
            [self._listener] = socket.recv_fds(channel, 1, 1, socket.MSG_CMSG_CLOEXEC)[1]
        if not self._listener:
            return
        os.set_inheritable(self._listener, False)
        waiting = select.poll()
        waiting.register(self._listener, select.POLLIN)
        try:
            while not ended.is_set():
                for _, event in waiting.poll(_POLL_MS):
                    if not event & select.POLLIN:
                        return
                    with suppress(OSError), self._open_files:  # The caller may have been killed.
                        self._answer_one()
        finally:
            os.close(self._listener)

    def _answer_one(self) -> None:
        request = ctypes.create_string_buffer(_REQUEST.size)
        call("ioctl", self._listener, _RECEIVE, request)
        self._request_id, self._caller, _, number, _, _, *arguments = _REQUEST.unpack(request.raw)
        result, failure = None, 0
        try:
            result = self._perform(self._names[number], arguments)
        except OSError as error:
            result, failure = 0, error.errno or errno.EPERM
        except (ValueError, OverflowError):
            result, failure = 0, errno.EINVAL
        reply = struct.pack("QqiI", self._request_id, result or 0, -failure, result is None)
        call("ioctl", self._listener, _REPLY, reply)

    def _perform(self, name: str, arguments: list[int]) -> int | None:
        """The call's result, or None to let the kernel go on with it."""
        match name, arguments:
            case "chmod", [path, mode, *_]:
                self._own_file(_HERE, self._text(path)).chmod(mode & 0o777)
            case "fchmod", [file, mode, *_]:
                self._own_file(file, b"").chmod(mode & 0o777)
            case "fchmodat", [folder, path, mode, *_]:
                self._own_file(folder, self._text(path)).chmod(mode & 0o777)
            case "utimensat", [folder, path, times, flags, *_]:
                own = self._own_file(folder, self._text(path) if path else b"", flags & _NO_FOLLOW)
                stamps = self._read(times, 32).ljust(32, b"\0") if times else None
                call("utimensat", _HERE, bytes(own), stamps, 0)
            case "connect", [file, address, length, *_]:
                self._connect(file, self._read(address, min(length, _PATH_BYTES))[2:])
            case "open", [path, flags, *_]:
                return self._open_shared(path, flags)
            case "openat", [_, path, flags, *_]:
                return self._open_shared(path, flags)
            case ("unlink", [path, *_]) | ("unlinkat", [_, path, *_]):
                if not (shared := self._shared(path)):
                    return None
                shared.unlink()
            case "link" | "rename", [old, new, *_]:
                return self._move(name, self._own_entry(_HERE, old), self._own_entry(_HERE, new))
            case "linkat" | "renameat", [old_folder, old, new_folder, new, *_]:
                entries = self._own_entry(old_folder, old), self._own_entry(new_folder, new)
                return self._move(name, *entries)
            case _:  # All the others act on the process that their first argument names.
                process = ctypes.c_int(arguments[0]).value
                if (os.getpgid(process) if process > 0 else -process) != self._group:
                    raise OSError(errno.EPERM, "not one of its own processes")
                return None
        return 0

    def _move(self, name: str, old: Path | None, new: Path | None) -> int | None:
        """The first Landlock lets no file change its folder, which the Rust compiler needs."""
        if not (old and new):
            return None
        if name.startswith("link"):
            os.link(old, new, follow_symlinks=False)
        else:
            old.rename(new)
        return 0

    def _open_shared(self, path: int, flags: int) -> int | None:
        if not (shared := self._shared(path)):
            return None
        flags &= os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_TRUNC
        file = self._kept(os.open(shared, flags | os.O_NOFOLLOW, 0o600))
        return self._give(file, os.O_CLOEXEC)

    def _connect(self, file: int, path: bytes) -> None:
        """Only to a socket among its own files, as Python's `multiprocessing` makes them.

        Containers forbid taking its socket from it, so we connect a new one and put that in place.
        """
        own, file = (
            self._own_file(_HERE, path.partition(b"\0")[0] or b"/"),
            ctypes.c_int(file).value,
        )
        about = Path(f"/proc/{self._caller}/fdinfo/{file}").read_bytes()
        flags = int(re.findall(rb"flags:\s*(\d+)", about)[0], 8)
        with socket.socket(socket.AF_UNIX) as ours:
            ours.setblocking(not flags & os.O_NONBLOCK)
            ours.connect(bytes(own))
            self._give(ours.fileno(), flags & os.O_CLOEXEC, in_place_of=file)

    def _give(self, file: int, flags: int, in_place_of: int | None = None) -> int:
        """Add one of our open files to the caller's, and return its number there."""
        how, number = (0, 0) if in_place_of is None else (_AT_NUMBER, in_place_of)
        addition = struct.pack("QIIII", self._request_id, how, file, number, flags)
        return call("ioctl", self._listener, _ADD_FILE, addition)

    def _shared(self, address: int) -> Path | None:
        """Where a file that it names in /dev/shm really is."""
        with suppress(OSError):
            folder, name = os.path.split(self._text(address))
            if folder == _SHARED_MEMORY and name.strip(b"."):
                return self._home / os.fsdecode(name)
        return None

    def _own_entry(self, folder: int, address: int) -> Path | None:
        """A name in a folder that it may write, whether or not a file has that name."""
        if shared := self._shared(address):
            return shared
        with suppress(OSError):
            parent, name = os.path.split(self._text(address).rstrip(b"/"))
            if name.strip(b"."):
                return self._own_file(folder, parent) / os.fsdecode(name)
        return None

    def _own_file(self, folder: int, path: bytes, no_follow: int = 0) -> Path:
        """A path to the file that the child cannot redirect. OSError unless it may write there."""
        folder, caller = ctypes.c_int(folder).value, b"/proc/%d/" % self._caller
        start = caller + (b"cwd" if folder == _HERE else b"fd/%d" % folder)
        if not path.startswith(b"/"):
            path = start + b"/" + path if path else start
        path = re.sub(b"^/proc/self/", caller, path)
        file = self._kept(os.open(path, os.O_PATH | (os.O_NOFOLLOW if no_follow else 0)))
        handle = Path(f"/proc/self/fd/{file}")
        if not any(map(handle.readlink().is_relative_to, self._writable)):
            raise OSError(errno.EACCES, "not one of its own files")
        return handle

    def _text(self, address: int) -> bytes:
        return self._read(address, _PATH_BYTES).partition(b"\0")[0]

    def _read(self, address: int, size: int) -> bytes:
        memory = self._kept(os.open(f"/proc/{self._caller}/mem", os.O_RDONLY))
        return os.pread(memory, size, address)

    def _kept(self, file: int) -> int:
        """Open until this call is answered."""
        self._open_files.callback(os.close, file)
        return file
