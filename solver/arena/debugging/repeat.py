"""Python code that asks an agent the same again. It calls a function directly, for a debugger."""

import sys
from collections.abc import Sequence
from pathlib import Path

from c3.solver.arena.agents.base import CS50, Kind
from c3.solver.arena.agents.kaggle import cs50_rows
from c3.solver.arena.agents.protocol import format_turn
from c3.solver.arena.agents.registry import command_of, is_python_file
from c3.solver.games.position import Position


def code_to_repeat(
    spec: str, kind: Kind, asked: Sequence[Position], time_ms: int, seed: int
) -> str:
    """With no `spec`, the caller has the function."""
    is_file = is_python_file(spec)
    if (is_file or not spec) and kind == CS50:
        calls = [f"print(minimax({cs50_rows(position)}))" for position in asked]
        return "\n".join([*_import(spec, "minimax"), *calls])
    if (is_file or not spec) and not kind:
        lines = ["from c3.solver import Board, parse", *_import(spec, "solve")]
        for position in asked:
            player = "board.first_player.other" if position.ply & 1 else "board.first_player"
            lines.append(f"board = Board({position!r})")
            lines.append(f"print(solve(board, {player}, {time_ms}))")
        return "\n".join(lines)
    if spec and (command := command_of(spec, Path())) and (len(asked) > 1 or not is_file):
        turns = "".join(format_turn(position, time_ms) + "\n" for position in asked)
        return f"import subprocess\nsubprocess.run({command}, input={turns!r}, text=True)"
    name = repr(spec) if spec else "agent"
    call = f"choose_move({asked[-1].labelled!r}, agent={name}, seed={seed})"
    return f"from c3.solver import choose_move\nprint({call})"


def _import(spec: str, function: str) -> list[str]:
    if not spec:
        return []
    file = Path(spec).expanduser()
    lines = (
        [] if file.parent == Path() else [f"import sys; sys.path.insert(0, {str(file.parent)!r})"]
    )
    is_module = file.stem.isidentifier() and file.suffix == ".py"
    if is_module and file.stem not in {*sys.stdlib_module_names, "c3", "test"}:
        return [*lines, f"from {file.stem} import {function}"]
    return [*lines, f"import runpy; {function} = runpy.run_path({str(file)!r})[{function!r}]"]
