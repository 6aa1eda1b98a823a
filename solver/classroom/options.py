"""The arguments that `grade` and `run_tournament` share: how teams are found, built and run."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypedDict

from c3.solver.classroom.cargo import DEFAULT_PROFILE, chosen_profile
from c3.solver.classroom.roster import Defaults
from c3.solver.errors import InputError, Setting, Term, quoted
from c3.solver.system.arguments import as_path, refusal, whole_number
from c3.solver.system.machine import format_bytes, parse_bytes
from c3.solver.system.sandbox.policy import Isolation, Policy

AGENT_MEMORY = 2 << 30
AGENT_DISK = 1 << 30
LEAST_MEMORY = 32 << 20  # Python alone needs about half of it.
LEAST_DISK = 64 << 10

PathSpec = str | os.PathLike[str]


class TeamOptions(TypedDict, total=False):
    """The keyword arguments, as a caller gives them."""

    # For the rows of a roster that leave these cells empty.
    agent: str
    repo: str
    branch: str
    dir: str
    build: str
    adapter: bool
    # For every team.
    profile: str
    unconfined: bool
    allow: PathSpec | Iterable[PathSpec]
    agent_memory: int | str | None
    agent_disk: int | str | None
    build_network: bool
    spell: Callable[[Term], str]  # How stored text, such as a report, names a setting.


class TeamSetup(NamedTuple):
    """The same arguments, checked."""

    defaults: Defaults
    profile: str
    policy: Policy


def chosen_team_setup(options: TeamOptions, usual_memory: int = AGENT_MEMORY) -> TeamSetup:
    if unknown := sorted(options.keys() - TeamOptions.__optional_keys__):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    cells = {name: _text(options, name) for name in ("agent", "repo", "branch", "dir", "build")}
    spell = options.get("spell", str)
    policy = Policy(
        Isolation.NONE if _switch(options, "unconfined") else Isolation.SANDBOX,
        read=_allowed(options.get("allow", ())),
        memory=_size("agent_memory", options.get("agent_memory"), usual_memory, LEAST_MEMORY),
        disk=_size("agent_disk", options.get("agent_disk"), AGENT_DISK, LEAST_DISK),
        build_network=_switch(options, "build_network"),
        allow_setting=spell(Setting("allow")),
        network_setting=spell(Setting("build_network")),
    )
    return TeamSetup(
        Defaults(**cells, adapter=bool(options.get("adapter"))),
        chosen_profile(options.get("profile", DEFAULT_PROFILE)),
        policy,
    )


def _text(options: TeamOptions, name: str) -> str:
    if not isinstance(value := options.get(name, ""), str):
        raise refusal(name, "text", value)
    return value


def _switch(options: TeamOptions, name: str) -> bool:
    """These take protection away, so a value such as "no" must not count as true."""
    if not isinstance(value := options.get(name, False), bool):
        raise refusal(name, "True or False", value)
    return value


def _size(name: str, given: int | str | None, usual: int, least: int) -> int:
    if given is None:
        return usual
    size = parse_bytes(given) if isinstance(given, str) else whole_number(name, given)
    if not least <= size < 1 << 60:
        raise refusal(name, f"a size from {format_bytes(least)} up", given)
    return size


def _allowed(allow: PathSpec | Iterable[PathSpec]) -> tuple[Path, ...]:
    places = allow if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    paths = [as_path("allow", place) for place in places]
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise InputError(Setting("allow"), f" names {quoted(str(path))}, which does not exist")
    return tuple(path.resolve() for path in paths)
