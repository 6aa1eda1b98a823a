"""What can be told of a student's Python file without running it."""

import ast
import warnings
from contextlib import suppress
from pathlib import Path

MAX_PARSED_BYTES = 1 << 20


def lines_of(path: Path) -> tuple[bytes, ...]:
    """The same whatever an editor did to the ends of the lines."""
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    return tuple(line.rstrip() for line in text.rstrip().splitlines())


def helpers_of(path: Path) -> list[Path]:
    """The Python files beside it that it imports."""
    names = set()
    for node in _nodes_of(path):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module or "")
    return sorted(
        other
        for other in path.parent.glob("*.py")
        if other.stem in names and other != path and other.is_file()
    )


def functions_in(path: Path) -> dict[str, bool]:
    """By name, whether each function has been written, and is not only a place for one."""
    functions = (node for node in _nodes_of(path) if isinstance(node, ast.FunctionDef))
    return {function.name: _does_something(function) for function in functions}


def _does_something(function: ast.FunctionDef) -> bool:
    for statement in function.body:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
                continue
            case ast.Raise() | ast.Return(None | ast.Constant(None)):
                return False
        return True
    return False


def _nodes_of(path: Path) -> list[ast.AST]:
    """None if it cannot be parsed."""
    unparsable = SyntaxError, ValueError, RecursionError, MemoryError
    with suppress(*unparsable), warnings.catch_warnings(action="ignore"):
        if path.stat().st_size <= MAX_PARSED_BYTES:
            return list(ast.walk(ast.parse(path.read_bytes())))
    return []
