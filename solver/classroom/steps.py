"""Run one step of preparing a team, such as git or its build, and say whose fault a failure is."""

import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from c3.solver.errors import C3Error
from c3.solver.system import children
from c3.solver.system.faults import MachineError
from c3.solver.system.sandbox.policy import TRUSTED, Command, Policy

BUILD_SECONDS = 600
BUILD_MEMORY = 4 << 30
SERVERS_FAULT = "the fault is the server's, not the team's"

_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# Set when we run from a git hook. They would turn our commands on the hook's own repository.
_REPOSITORY = {
    f"GIT_{name}"
    for name in (
        "DIR",
        "COMMON_DIR",
        "WORK_TREE",
        "INDEX_FILE",
        "OBJECT_DIRECTORY",
        "QUARANTINE_PATH",
        "NAMESPACE",
    )
}
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_QUOTED = re.compile("'[^']*'|\"[^\"]*\"")
# In a line for the shell, a program's bare name comes first, or after a separator and any settings.
_PROGRAM = re.compile(r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*([A-Za-z][\w.+-]*)(?=$|[\s;&|)])")
_BUILD_TOOLS = re.compile(
    r"(g?cc|[cg]\+\+|clang(\+\+)?)(-\d\d?)?|ld|c?make|ninja|cargo|rustc|go|javac?|mvn|gradle|kotlinc"
    r"|scalac|dotnet|ghc|ocamlopt|swiftc|zig|nim|node|np[mx]|tsc"
)
_NOT_FOUND_STATUS = 127  # The shell's.
_NOT_FOUND = re.compile(
    r"(?i)([\w+.-]{1,40})\W{1,3}(?:(?:command )?not found|no such file|is not recog)"
)


class StepError(C3Error):
    """Its first line is the cause. The rest is what the step printed, which is private."""

    @property
    def output(self) -> str:
        return str(self).partition("\n")[2]


def run_step(what: str, command: Command, folder: Path, seconds: int, policy: Policy) -> str:
    """Run it within a time limit, and without a prompt. One string goes to the shell.

    The result is its output. A failure is a StepError; or a MachineError, if the command names a
    program that is not installed.
    """
    variables = {**policy.variables, **dict.fromkeys(_REPOSITORY), **_NEVER_ASK}
    if not isinstance(command, str):
        require_installed(command[0])
    try:
        finished = children.run(command, folder, seconds, replace(policy, variables=variables))
    except OSError as error:
        raise StepError(f"could not start {what}: {error.strerror}") from None
    if finished.status == 0:
        return finished.output
    for program in programs_in(command):
        # The status serves where the shell's words are in another language.
        is_named = finished.status == _NOT_FOUND_STATUS and program in finished.output
        if is_named or program in _NOT_FOUND.findall(finished.output):
            require_installed(program)
    raise StepError(f"{what} {finished.ending}\n{_COLOUR.sub('', finished.output)}".strip())


def run_build(what: str, command: Command, folder: Path, policy: Policy) -> str:
    memory = max(policy.memory or 0, BUILD_MEMORY)
    return run_step(
        what, command, folder, BUILD_SECONDS, replace(policy, memory=memory, is_build=True)
    )


def programs_in(command: Command) -> list[str]:
    """The programs that it starts by a bare name, and so expects to be installed."""
    return _PROGRAM.findall(_QUOTED.sub("''", command) if isinstance(command, str) else command[0])


def require_installed(program: str) -> None:
    """Only for a program that the teacher named: a team must not be able to stop a run."""
    if not _is_installed(program):
        raise MachineError(f"this computer has no {program} on its PATH")


def lacking_tool(output: str) -> str | None:
    """A compiler or the like that a team's own script asked for, and that really is not here."""
    named = (name for name in _NOT_FOUND.findall(output) if _BUILD_TOOLS.fullmatch(name))
    return next((name for name in named if not shutil.which(name)), None)


def _is_installed(program: str) -> bool:
    if shutil.which(program):
        return True
    if sys.platform == "win32":  # There, a bare name may also be a file of the team's.
        return not _BUILD_TOOLS.fullmatch(program)
    # It may be one of the shell's own, as `cd` is.
    return children.run(f"command -v {program}", Path(), 60, TRUSTED).status == 0
