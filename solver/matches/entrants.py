"""An agent under its name, as a caller gives it."""

import os
from typing import NamedTuple

from c3.solver.agents.function import FunctionAgent
from c3.solver.agents.python_host import Solve
from c3.solver.agents.registry import Maker, resolve
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.matches.conditions import Round
from c3.solver.matches.records import Record
from c3.solver.matches.referee import play_game
from c3.solver.system.arguments import refusal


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
    return Entrant(getattr(agent, "__name__", type(agent).__name__), lambda _: FunctionAgent(agent))


def play_round(a: Entrant, b: Entrant, round_: Round, time_ms: int, evaluator: Evaluator) -> Record:
    first, second = (b, a) if round_.side else (a, b)
    agents = first.make(evaluator), second.make(evaluator)
    start = round_.start or round_.game
    return play_game(start, (first.name, second.name), agents, time_ms, round_.seed)
