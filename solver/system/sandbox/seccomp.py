"""A filter on system calls, which closes what Landlock leaves open.

That is sockets, other processes, and the modes and times of files; and on older kernels also
signals and truncation. A filter sees only numbers, so a call that turns on a path or on who owns a
process goes to the supervisor.
"""

import errno
import platform
import struct
import sys
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from c3.solver.system.sandbox import landlock

# The number of each call on x86-64, and on ARM64, which lacks the oldest.
# fmt: off
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217), "bpf": (321, 280), "chmod": (90, None), "chown": (92, None),
    "connect": (42, 203), "fanotify_init": (300, 262), "fchmod": (91, 52), "fchmodat": (268, 53),
    "fchown": (93, 55), "fchownat": (260, 54), "fcntl": (72, 25), "fremovexattr": (199, 16),
    "fsetxattr": (190, 7), "futimesat": (261, None), "inotify_add_watch": (254, 27),
    "io_uring_setup": (425, 425), "ioctl": (16, 29), "ioprio_set": (251, 30), "keyctl": (250, 219),
    "kill": (62, 129), "lchown": (94, None), "link": (86, None), "linkat": (265, 37),
    "lremovexattr": (198, 15), "lsetxattr": (189, 6), "memfd_create": (319, 279),
    "memfd_secret": (447, 447), "mq_open": (240, 180), "mq_unlink": (241, 181),
    "msgctl": (71, 187), "msgget": (68, 186), "msgrcv": (70, 188), "msgsnd": (69, 189),
    "open": (2, None), "openat": (257, 56), "openat2": (437, 437), "perf_event_open": (298, 241),
    "pidfd_getfd": (438, 438), "pidfd_send_signal": (424, 424), "prctl": (157, 167),
    "prlimit64": (302, 261), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "ptrace": (101, 117), "removexattr": (197, 14), "rename": (82, None), "renameat": (264, 38),
    "request_key": (249, 218), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122), "sched_setattr": (314, 274), "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119), "seccomp": (317, 277), "semctl": (66, 191),
    "semget": (64, 190), "semop": (65, 193), "semtimedop": (220, 192), "setns": (308, 268),
    "setpgid": (109, 154), "setpriority": (141, 140), "setsid": (112, 157), "setxattr": (188, 5),
    "shmat": (30, 196), "shmctl": (31, 195), "shmget": (29, 194), "socket": (41, 198),
    "socketpair": (53, 199), "syslog": (103, 116), "tgkill": (234, 131),
    "timer_create": (222, 107), "tkill": (200, 130), "truncate": (76, 45), "unlink": (87, None),
    "unlinkat": (263, 35), "unshare": (272, 97), "userfaultfd": (323, 282), "utime": (132, None),
    "utimensat": (280, 88), "utimes": (235, None),
}
# fmt: on
_FIRST_UNKNOWN = 452  # Newer calls are refused as an older kernel would, so programs do without.
_PROCESSORS = {
    "x86_64": (0, 0xC000003E),
    "aarch64": (1, 0xC00000B7),
}  # Column, and the kernel's ID.

_ALLOW, _ASK, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_PRETEND = _FAIL | 0  # It does nothing, and reports success.
_REFUSE = _FAIL | errno.EPERM
_DENY = _FAIL | errno.EACCES
_ABSENT = _FAIL | errno.ENOSYS

_UNIX, _INET, _INET6 = 1, 2, 10
_STREAM, _SEQPACKET, _SOCKET_TYPE = 1, 5, 0xF
_SIGCONT = 18
_ACCESS_MODE, _READ_WRITE, _TRUNCATE = 0b11, 0b10, 0o1000
_SET_OWNER, _SET_SIGNAL, _SET_OWNER_EX, _SET_LEASE = 8, 10, 15, 1024  # Of fcntl.
_OWNER_AND_FLAG_IOCTLS = (0x8901, 0x8902, 0x40086602, 0x401C5820)
_SIGNAL_AT_PARENTS_DEATH = 1


class _If(NamedTuple):
    """The argument at this index has this value, in the bits of the mask."""

    argument: int
    value: int
    mask: int = 0xFFFFFFFF


_Rule = tuple[str, int] | tuple[str, int, _If] | tuple[str, int, _If, _If]


@cache
def numbers() -> dict[str, int]:
    """By name. It is empty for a processor that we have no table for."""
    if platform.machine() not in _PROCESSORS or sys.maxsize < 1 << 32:
        return {}
    column = _PROCESSORS[platform.machine()][0]
    return {name: number for name, row in _NUMBERS.items() if (number := row[column]) is not None}


@cache
def make_filter(abi: int, network: bool, supervised: bool, is_build: bool) -> bytes:
    """The first rule that fits a call decides it. A call that fits none is allowed."""
    rules = [*_socket_rules(network, supervised), *_process_rules(abi, supervised)]
    return _assemble([*rules, *_file_rules(abi, is_build, supervised)])


def _socket_rules(network: bool, supervised: bool) -> Iterator[_Rule]:
    """No local socket but its own: Docker's or the desktop's would start anything for it."""
    if network:
        yield "socket", _ALLOW, _If(0, _INET)
        yield "socket", _ALLOW, _If(0, _INET6)
    elif supervised:
        yield "socket", _ALLOW, _If(0, _UNIX), _If(1, _STREAM, _SOCKET_TYPE)
        yield "connect", _ASK
    for kind in (_STREAM, _SEQPACKET):  # A pair for datagrams could send to any address.
        yield "socketpair", _ALLOW, _If(0, _UNIX), _If(1, kind, _SOCKET_TYPE)
    yield "socket socketpair", _DENY
    yield "io_uring_setup", _ABSENT  # Its requests pass no filter.


def _process_rules(abi: int, supervised: bool) -> Iterator[_Rule]:
    # It stays in one process group, which we can stop, measure and kill as a whole.
    yield "setsid setpgid", _PRETEND
    # It cannot wake itself once it is stopped.
    yield "kill tkill rt_sigqueueinfo", _REFUSE, _If(1, _SIGCONT)
    yield "tgkill rt_tgsigqueueinfo", _REFUSE, _If(2, _SIGCONT)
    yield "prctl", _REFUSE, _If(0, _SIGNAL_AT_PARENTS_DEATH), _If(1, _SIGCONT)
    yield "timer_create pidfd_send_signal", _ABSENT
    # It cannot signal, slow down or look into a process that is not its own.
    on_process = "prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler"
    if abi < landlock.GUARDS_SIGNALS:
        on_process += " kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
    yield on_process, _ALLOW, _If(0, 0)
    yield on_process, _ASK if supervised else _REFUSE
    yield "setpriority", _ALLOW, _If(0, 0), _If(1, 0)
    yield "setpriority ioprio_set ptrace process_vm_readv process_vm_writev pidfd_getfd", _REFUSE
    for request in (_SET_OWNER, _SET_SIGNAL, _SET_OWNER_EX, _SET_LEASE):
        yield "fcntl", _REFUSE, _If(1, request)
    for request in _OWNER_AND_FLAG_IOCTLS:
        yield "ioctl", _REFUSE, _If(1, request)
    # These hold memory that we could not count, or reach what the user's other programs share.
    yield "memfd_create memfd_secret mq_open mq_unlink shmget shmat shmctl", _ABSENT
    yield "msgget msgsnd msgrcv msgctl semget semop semtimedop semctl", _ABSENT
    yield "keyctl add_key request_key inotify_add_watch fanotify_init syslog", _ABSENT
    yield "unshare setns bpf perf_event_open userfaultfd", _REFUSE


def _file_rules(abi: int, is_build: bool, supervised: bool) -> Iterator[_Rule]:
    yield "chown fchown lchown fchownat", _PRETEND
    yield "utime utimes futimesat openat2", _ABSENT
    unsupported = _FAIL | errno.EOPNOTSUPP
    yield "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr", unsupported
    if abi < landlock.GUARDS_TRUNCATION:
        yield "truncate", _DENY
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, _DENY, _If(flags, _TRUNCATE, _TRUNCATE | _ACCESS_MODE)  # Read, yet truncate.
        yield name, _DENY, _If(flags, _ACCESS_MODE, _ACCESS_MODE)  # Neither read nor write.
        if supervised:
            yield name, _ASK, _If(flags, _READ_WRITE, _ACCESS_MODE)
    if supervised:
        yield "chmod fchmod fchmodat utimensat link linkat unlink unlinkat", _ASK
        if abi < landlock.MOVES_FILES:
            yield "rename renameat", _ASK
        return
    if is_build:  # It must make programs. These modes lock no owner out, and let nobody write.
        yield "chmod fchmod", _ALLOW, _If(1, 0o700, 0o7722)
        yield "fchmodat", _ALLOW, _If(2, 0o700, 0o7722)
    yield "chmod fchmod fchmodat utimensat", _PRETEND


_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _PROCESSOR_AT, _ARGUMENTS_AT = 0, 4, 16  # Offsets in the kernel's `seccomp_data`.


def _assemble(rules: list[_Rule]) -> bytes:
    """Classic BPF. An instruction is: operation, steps to skip if true and if false, operand."""
    code = [
        (_LOAD, 0, 0, _PROCESSOR_AT),
        (_IF_EQUAL, 1, 0, _PROCESSORS[platform.machine()][1]),
        (_RETURN, 0, 0, _ABSENT),
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN),
        (_RETURN, 0, 0, _ABSENT),
    ]
    for rule in rules:
        body = [(_RETURN, 0, 0, rule[1])]
        for argument, value, mask in rule[2:]:
            load = (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument)
            body = [load, (_AND, 0, 0, mask), (_IF_EQUAL, 0, len(body), value), *body]
        if rule[2:]:
            body.append((_LOAD, 0, 0, _NUMBER_AT))
        for name in rule[0].split():
            if (number := _NUMBERS[name][_PROCESSORS[platform.machine()][0]]) is not None:
                code += [(_IF_EQUAL, 0, len(body), number), *body]
    return b"".join(struct.pack("HBBI", *step) for step in [*code, (_RETURN, 0, 0, _ALLOW)])
