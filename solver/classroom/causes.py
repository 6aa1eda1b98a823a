"""What may be published of a forfeit or a failed build: its kind, its file and its line.

A team's output may hold anything, such as a student's number, so none of it is ever quoted.
"""

import os
import re
from pathlib import Path

from c3.solver.arena.agents.python_host import SIGNATURE
from c3.solver.arena.records import LAST_WORDS
from c3.solver.system.hosting import SOLVER_IS_CLOSED
from c3.solver.system.sandbox.advice import NO_NETWORK

SHOWN_FROM_ERROR = 4000  # Characters of a long log.
SHOWN_OF_END = 1000
CUT = "[...]"

_PLAIN_VALUE = re.compile(
    r"(?:[-+()\[\], ]|\.\d*|\d{1,4}(?!\d)|None|True|False|inf|nan|array|np\.(?:int|float)\d\d)*+"
)
_RETURNED = re.compile(r"(?<=it returned ).*(?=, which (?:is not|was read))")
_ANSWER = re.compile(r"""^['"].*(?= is not a (?:column|row))""")

# The censor has put "..." before each file that is not the team's own.
_FILE = r"(?!\.\.\.)(?P<file>[\w./\\ ()+-]{1,200}?\.\w{1,9})"
_LINE = r"(?P<line>\d{1,6})\b"
# Indented, unless it is the first line of an output whose margins were trimmed.
_PYTHON_FRAME = re.compile(rf'(?m)^(?:  |\A)File "{_FILE}", line {_LINE}')
_PYTHON_ERROR = re.compile(
    r'(?m)^(?:  |\A)File ".*\n(?: .*\n)*+(?:[\w<>]+\.)*([A-Z_]\w{0,59})(?::|$)'
)
_ON_IMPORT = re.compile(
    rf"(?m)^line {_LINE} (?P<deed>asked for input|ended the program) as the file was imported"
)
_RUST_PANIC = re.compile(rf"(?m)^ *thread .* panicked at {_FILE}:{_LINE}")
_KNOWN_WORDS = {
    "has overflowed its stack": "stack overflow",
    "defines no solve(": "it defines no solve function",
}
_COMPILER_ERRORS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"^error(?:\[(?P<code>E\d{{4}})\])?:.*\n *--> {_FILE}:{_LINE}",  # Rust and cargo.
        rf"^{_FILE}:{_LINE}(?::\d+)?: (?:fatal )?error\b",  # C, C++, Java and many more.
        rf"^{_FILE}\({_LINE}(?:,\d+)?\): error (?P<code>[A-Z]{{1,3}}\d{{4}})\b",  # C#, TypeScript.
        rf"^(?=\S+\.go:){_FILE}:{_LINE}:\d+: ",  # Go.
    )
]
_ANY_ERROR = re.compile(
    r"""^(?:
        (?!warning|note|help)(?:\S+:\ )?(?:fatal\ )?error\b(?:\[\w+\]|\ \w+\d)?:  # Compilers.
        | (?:error|fatal)\b | \[error\] | traceback\ \( | (?-i:\w+Error):
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def forfeit_cause(fault: str, agent_file: str = "") -> str:
    """One line, from the referee's words and the agent's last output, both censored."""
    cause, _, output = fault.partition(LAST_WORDS)
    cause = " ".join(cause.split())
    if _RETURNED.search(cause) or cause.startswith("there is no"):
        cause = _RETURNED.sub(lambda value: value[0] if is_plain(value[0]) else "a value", cause)
        cause = re.sub(r"\d{5,}", "...", cause)
    cause = _ANSWER.sub("its answer", cause)
    if not ("exited with" in cause or "was killed" in cause):
        return cause
    if crash := _crash_in(output, agent_file):
        cause = f"{cause}: {crash}"
    return "; ".join([cause, *(ours for ours in (SIGNATURE, SOLVER_IS_CLOSED) if ours in output)])


def is_plain(value: str) -> bool:
    """Whether it is made of small numbers, as a move is, and so gives nothing away."""
    return bool(_PLAIN_VALUE.fullmatch(value))


def build_cause(output: str, folders: list[Path]) -> str:
    """From a failed build's censored output; or "". It names only a file that is in a folder."""

    def is_real(file: str) -> bool:
        return any(os.path.lexists(folder / file) for folder in folders)

    errors = (error for pattern in _COMPILER_ERRORS for error in pattern.finditer(output))
    real = (error for error in errors if is_real(error["file"]))
    if first := min(real, key=lambda error: error.start(), default=None):
        code = first.groupdict().get("code")
        return _placed(f"error {code}" if code else "error", first)
    frames = [frame for frame in _PYTHON_FRAME.finditer(output) if is_real(frame["file"])]
    if frames and (kinds := _PYTHON_ERROR.findall(output)):
        return _placed(kinds[-1], frames[-1])
    if (panic := _RUST_PANIC.search(output)) and is_real(panic["file"]):
        return _placed("panic", panic)
    if "undefined reference to" in output:
        return "linker error"
    return NO_NETWORK if NO_NETWORK in output else ""


def _crash_in(output: str, agent_file: str) -> str:
    """The kind of the last error in an agent's output, and its place in the team's own files."""
    if agent_file and (loop := _ON_IMPORT.search(output)):
        return f"it {loop['deed']} on import, in {agent_file}, line {loop['line']}"
    if kinds := _PYTHON_ERROR.findall(output):
        frames = list(_PYTHON_FRAME.finditer(output))
        return _placed(kinds[-1], frames[-1]) if frames else str(kinds[-1])
    if panic := _RUST_PANIC.search(output):
        return _placed("panic", panic)
    return next((cause for words, cause in _KNOWN_WORDS.items() if words in output), "")


def _placed(kind: str, place: re.Match[str]) -> str:
    return f"{kind} in {place['file']}, line {place['line']}"


def abridged(failure: str) -> str:
    """Cut a long output down to its first error, which causes the later ones, and its end."""
    cause, _, output = failure.partition("\n")
    if len(output) <= SHOWN_FROM_ERROR + SHOWN_OF_END:
        return failure
    start = error.start() if (error := _ANY_ERROR.search(output)) else 0
    shown = output[start:]
    if len(shown) > SHOWN_FROM_ERROR + SHOWN_OF_END:
        shown = f"{shown[:SHOWN_FROM_ERROR]}\n{CUT}\n{shown[-SHOWN_OF_END:]}"
    return "\n".join([cause, CUT, shown] if start else [cause, shown])
