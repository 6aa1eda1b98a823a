"""From the name of an agent to the agent. A new built-in one is an entry in BUILT_IN.

What starts a process or a thread is imported late, since a browser has neither.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, cast

from c3.solver.arena.agents import python_host
from c3.solver.arena.agents.base import Agent
from c3.solver.arena.agents.built_in import (
    FirstAgent,
    FixedDepthAgent,
    HeuristicAgent,
    LadderAgent,
    RandomAgent,
    SolutionAgent,
    SometimesRandom,
)
from c3.solver.arena.agents.python_host import Solve
from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.system.arguments import refusal

Maker = Callable[[Evaluator], Agent]  # Makes a fresh agent for each game.

BUILT_IN: dict[str, Maker] = {
    "first": lambda _: FirstAgent(),
    "random": lambda _: RandomAgent(),
    "test": lambda _: FixedDepthAgent(1),
    "naive": lambda _: FixedDepthAgent(4),
    "heuristic": lambda _: HeuristicAgent(),
    "solution": SolutionAgent,
}
LADDER_PREFIX = "heuristic:"
MAX_LADDER_PLIES = 12
LADDER = {f"{LADDER_PREFIX}{plies}": plies for plies in range(1, MAX_LADDER_PLIES + 1)}
RANDOM_INFIX = "+random:"
COMMAND_PREFIX = "cmd:"


def built_in(spec: str) -> Maker | None:
    """The built-in agent of that name, in either case, if there is one."""
    name, has_chance, chance = spec.lower().partition(RANDOM_INFIX)
    if has_chance and (make := built_in(name)):
        if not (re.fullmatch(r"[0-9]*\.?[0-9]+", chance) and float(chance) <= 1):
            raise InputError(f"the chance in {quoted(spec)} must be from 0 to 1, such as 0.25")
        return lambda evaluator: SometimesRandom(make(evaluator), float(chance))
    if name in LADDER:
        return lambda _: LadderAgent(LADDER[name])
    if name.startswith(LADDER_PREFIX) and not name.endswith(".py"):
        raise InputError(
            f"heuristic:N searches N plies, from 1 to {MAX_LADDER_PLIES}; not {quoted(spec)}"
        )
    return BUILT_IN.get(name)


def resolve(spec: str, folder: Path = Path()) -> Maker:
    """A built-in name, a Python file, or `cmd:` and a command line to run in `folder`.

    It is the caller's own agent, so it runs with the caller's rights.
    """
    if (command := command_of(spec, folder)) is None:
        return cast(Maker, built_in(spec))
    from c3.solver.arena.agents.outside import OutsideAgent
    from c3.solver.system.sandbox.policy import TRUSTED

    require_files(spec, command, folder)
    return lambda _: OutsideAgent(command, folder, TRUSTED)


def require_files(spec: str, command: list[str], folder: Path) -> None:
    """Refuse an outside agent whose program or file is not there."""
    from c3.solver.system.processes import find_program

    if _is_command(spec) and not find_program(command[0], folder):
        raise InputError(f"the agent's program {quoted(command[0])} is missing or not executable")
    if not _is_command(spec) and not Path(command[-1]).is_file():
        raise InputError(f"the agent file {quoted(spec)} does not exist")


def command_of(spec: str, folder: Path) -> list[str] | None:
    """How to run an outside agent, whether or not its files exist yet; None for a built-in one."""
    if "\0" in spec:
        raise InputError(f"the agent {quoted(spec)} holds a NUL character")
    if built_in(spec):
        return None
    from c3.solver.system.processes import python_command, split_command

    if _is_command(spec):
        try:
            words = split_command(spec[len(COMMAND_PREFIX) :])
        except ValueError as error:
            raise InputError(f"cannot split the command {quoted(spec)}: {error}") from None
        if not words:
            raise InputError("cmd: needs a command line after it")
        return words
    if spec.lower().endswith(".py"):
        file = folder.absolute() / os.path.expanduser(spec)  # noqa: PTH111 (never raises)
        return python_command(python_host.__name__, str(file))
    raise InputError(
        f"unknown agent {quoted(spec)}: give {', '.join(BUILT_IN)}, heuristic:N, "
        "any of those with +random:CHANCE, a .py file, or cmd:COMMAND"
    )


def is_python_file(spec: str) -> bool:
    return spec.lower().endswith(".py") and not _is_command(spec)


def _is_command(spec: str) -> bool:
    return spec.lower().startswith(COMMAND_PREFIX)


class Entrant(NamedTuple):
    name: str
    make: Maker


AgentSpec = str | os.PathLike[str] | Solve | Entrant


def as_entrant(argument: str, agent: AgentSpec) -> Entrant:
    if isinstance(agent, Entrant):
        return agent
    if isinstance(agent, str | os.PathLike):
        return Entrant(os.fspath(agent), resolve(os.fspath(agent)))
    if not callable(agent):
        raise refusal(argument, "an agent's name or a solve function", agent)
    from c3.solver.arena.agents.function import FunctionAgent

    return Entrant(getattr(agent, "__name__", type(agent).__name__), lambda _: FunctionAgent(agent))
