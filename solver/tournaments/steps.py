"""Run git or a build: within a time limit, without a prompt, and with its first error to show."""

import re
from collections.abc import Mapping
from pathlib import Path

from c3.solver.errors import C3Error
from c3.solver.system import children
from c3.solver.system.processes import Command, exit_words

SHOWN_FROM_ERROR = 4000  # Characters, as is the next.
SHOWN_OF_END = 1000
CUT = "[...]"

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
_ERROR = re.compile(
    r"""^(?:
        (?!warning|note|help)(?:\S+:\ )?(?:fatal\ )?error\b(?:\[\w+\]|\ \w+\d)?:  # Compilers.
        | (?:error|fatal)\b | \[error\] | traceback\ \( | (?-i:\w+Error):
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def run_step(
    what: str, command: Command, folder: Path, seconds: int, env: Mapping[str, str]
) -> str:
    """The output, or a C3Error with all of it. A command that is one string goes to the shell."""
    inherited = {name: value for name, value in env.items() if name not in _REPOSITORY}
    try:
        status, output = children.run(command, folder, seconds, inherited | _NEVER_ASK)
    except OSError as error:
        raise C3Error(f"could not start {what}: {error.strerror}") from None
    if status != 0:
        cause = f"took over {seconds} s" if status is None else exit_words(status)
        raise C3Error(f"{what} {cause}\n{_COLOUR.sub('', output)}".strip())
    return output


def abridged(failure: str) -> str:
    """The cause, then of a long output the first error and the end. Later errors follow from it."""
    cause, _, output = failure.partition("\n")
    if len(output) <= SHOWN_FROM_ERROR + SHOWN_OF_END:
        return failure
    start = error.start() if (error := _ERROR.search(output)) else 0
    shown = output[start:]
    if len(shown) > SHOWN_FROM_ERROR + SHOWN_OF_END:
        shown = f"{shown[:SHOWN_FROM_ERROR]}\n{CUT}\n{shown[-SHOWN_OF_END:]}"
    return "\n".join([cause, CUT, shown] if start else [cause, shown])
