"""Tell from a failed program's output whether its confinement stopped it, and what would help.

This only words a hint. No verdict rests on it.
"""

import os
import re
from pathlib import Path

from c3.solver.system import hosting
from c3.solver.system.machine import format_bytes
from c3.solver.system.sandbox.policy import Isolation, Policy, c3_packages

ADVICE = "c3: "  # Starts the line that is added to the output of a program that was stopped.
NO_NETWORK = "a build has no network"

_LINES_READ = 40
_CHARACTERS_READ = 1000  # Of each line.
_REFUSED = re.compile("permission ?denied|operation not permitted", re.IGNORECASE)
_MISSING = re.compile("no such file|no module named|not found|can(not|'t) open", re.IGNORECASE)
_OFFLINE = re.compile(
    "name resolution|resolve host|getaddrinfo|(not|n't|failed to) connect|urlopen error|offline"
    "|establish a new connection",
    re.IGNORECASE,
)
_OUT_OF_MEMORY = re.compile("MemoryError|memory allocation of|bad_alloc|Cannot allocate memory")
_PATH = re.compile(r"""(?<!\w)['"`]([^'"`\0]+)['"`]|([^\s'"`:\0]*[/.][^\s'"`:\0]*\w)""")


def advice_for(policy: Policy, output: str, folder: Path) -> str:
    """One line for a program that ran in this folder, or "" if its policy seems blameless."""
    if policy.memory and _OUT_OF_MEMORY.search(output):
        return f"{ADVICE}it may use {format_bytes(policy.memory)} of memory."
    if policy.isolation is Isolation.NONE:
        return ""
    is_offline = policy.isolation is Isolation.SANDBOX and not policy.network
    if is_offline and policy.is_build and _OFFLINE.search(output):
        return network_advice(policy)
    confined = f"{ADVICE}it is confined to a copy of its own files"
    for line in reversed(output.splitlines()[-_LINES_READ:]):
        if path := _refused_path(line, folder, policy.originals):
            if any(Path(path).is_relative_to(package) for package in c3_packages()):
                return f"{ADVICE}{hosting.SOLVER_IS_CLOSED}."
            return (
                f"{confined}, without {path}. If it needs to read that, whoever runs c3 can add it "
                f"with {policy.allow_setting}."
            )
    if policy.isolation is Isolation.SANDBOX and _REFUSED.search(output):
        remedy = f"Whoever runs c3 can let it read another place with {policy.allow_setting}"
        if is_offline and policy.is_build:
            remedy += f", or use the network with {policy.network_setting}"
        return f"{confined}{', with no network' if is_offline else ''}. {remedy}."
    return ""


def network_advice(policy: Policy) -> str:
    return f"{ADVICE}{NO_NETWORK}. Whoever runs c3 can allow it with {policy.network_setting}."


def _refused_path(line: str, folder: Path, originals: Path | None) -> str | None:
    """A path outside the sandbox, or one of the `originals` that the copy in `folder` lacks."""
    for groups in _PATH.findall(line[-_CHARACTERS_READ:]):
        name = "".join(groups).removeprefix(f"{folder}{os.sep}")
        if _REFUSED.search(line) and Path(name).is_absolute():
            return name
        if originals and _MISSING.search(line) and not Path(name).is_absolute():
            for file in (name, f"{name}.py"):
                if os.path.lexists(originals / file) and not os.path.lexists(folder / file):
                    return os.path.normpath(originals / file)
    return None
