"""Landlock: how Linux lets any process give up its access to files.

Its rules can only allow. To hide a path inside a folder, we allow the folder's other entries.
"""

import ctypes
import os
import stat
import struct
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from c3.solver.system.faults import shortages_as_faults
from c3.solver.system.sandbox.launcher import ADD_RULE, CREATE_RULESET, PATH_BENEATH, system_call
from c3.solver.system.sandbox.policy import Access, AccessRules

# The first versions of Landlock's ABI that can do each thing.
MOVES_FILES = 2
GUARDS_TRUNCATION = 3
GUARDS_SIGNALS = 6

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE  # The other rights are for folders.
_RIGHTS = {
    Access.LIST: _READ_DIR,
    Access.READ: _EXECUTE | _READ_FILE | _READ_DIR,
    Access.WRITE: ~_MAKE_DEVICES,
}
_SCOPES = 0b11  # Abstract sockets and signals.
_ASK_VERSION = 1
_MOST_HELD = 512  # Half of the open files that a process is usually allowed.


def abi() -> int:
    """The version that this kernel offers, or 0."""
    try:
        return system_call(CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def make_ruleset(rules: AccessRules, version: int, opened: ExitStack) -> list[int]:
    """File descriptors for the child, which close with `opened`.

    The first is the ruleset, to restrict itself with. It must only keep the others open: some file
    systems, such as WSL's /mnt/c, forget a file that nobody holds, and its rule with it.
    """
    known = (1 << 13 + (version >= MOVES_FILES) + (version >= GUARDS_TRUNCATION)) - 1
    handled = struct.pack("QQQ", known, 0, _SCOPES if version >= GUARDS_SIGNALS else 0)
    ruleset = system_call(CREATE_RULESET, ctypes.c_char_p(handled), len(handled), 0)
    opened.callback(os.close, ruleset)
    held: list[int] = []
    main_disk = os.stat(os.sep).st_dev  # noqa: PTH116
    for path, access in _grants(rules):
        # A rule that cannot be added allows nothing.
        with suppress(OSError), shortages_as_faults(), ExitStack() as closing:
            closing.callback(os.close, place := os.open(path, os.O_PATH | os.O_NOFOLLOW))
            status, rights = os.fstat(place), _RIGHTS[access] & known
            if not stat.S_ISDIR(status.st_mode):
                rights &= _OF_FILES
            system_call(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
            if status.st_dev != main_disk and len(held) < _MOST_HELD:
                held.append(place)
                opened.push(closing.pop_all())
    return [ruleset, *held]


def _grants(rules: AccessRules) -> Iterator[tuple[str, Access]]:
    above_closed = set()
    for path, access in rules.items():
        while access in (Access.NONE, Access.LIST) and path != os.sep:
            above_closed.add(path := os.path.split(path)[0])
    waiting = [rule for rule in rules.items() if rule[1] is not Access.NONE]
    while waiting:
        path, access = waiting.pop()
        if access is Access.LIST or path not in above_closed:
            yield path, access
            continue
        yield path, Access.LIST
        with suppress(OSError), os.scandir(path) as entries:
            waiting += [(entry.path, access) for entry in entries if entry.path not in rules]
