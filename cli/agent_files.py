"""Files that are given as agents, but are work for another command."""

import ast
from contextlib import suppress
from pathlib import Path

from c3.solver.arena.agents.registry import COMMAND_PREFIX, built_in, is_python_file
from c3.solver.errors import InputError, quoted

ASSIGNMENT_CLASSES = {"GameTree", "Connect3Board"}


def refuse_other_work(*specs: str) -> None:
    for spec in specs:
        if built_in(spec) or spec.lower().startswith(COMMAND_PREFIX):
            continue
        if spec.lower().endswith((".rs", "cargo.toml")):
            raise InputError(
                f"{quoted(spec)} is Rust. Run c3 adapt on the folder of its crate, and there give "
                'the agent as "cmd:cargo run --quiet --bin c3_agent"'
            )
        names = _defined_in(spec) if is_python_file(spec) else set()
        if names & ASSIGNMENT_CLASSES and not any(map(_may_be_an_agent, names)):
            raise InputError(
                f"{quoted(spec)} is part of the Connect 3 assignment, and not an agent. "
                "To check it, run c3 grade on its folder"
            )


def _may_be_an_agent(name: str) -> bool:
    return name in ("solve", "minimax") or "agent" in name.lower()


def _defined_in(file: str) -> set[str]:
    """The names that it defines at its top level. If it cannot be read, loading it will say why."""
    with suppress(OSError, RuntimeError, SyntaxError, ValueError):
        names = set()
        for statement in ast.parse(Path(file).expanduser().read_bytes()).body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                names.add(statement.name)
            elif isinstance(statement, ast.Assign):
                names.update(map(ast.unparse, statement.targets))
            elif isinstance(statement, ast.ImportFrom):  # It may bring its agent from elsewhere.
                imported = {one.asname or one.name for one in statement.names}
                names |= imported - ASSIGNMENT_CLASSES
        return names
    return set()
