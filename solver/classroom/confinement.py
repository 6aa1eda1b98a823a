"""What a class's code may reach: the policy that the teacher chose, and each team's own files."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import platformdirs

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.registry import command_of, is_python_file
from c3.solver.classroom import cargo
from c3.solver.classroom.roster import Team
from c3.solver.errors import C3Error, InputError, Notice, OnNotice, Retry, Setting, Term, quoted
from c3.solver.system.arguments import as_path, refusal, whole_number
from c3.solver.system.children import sandbox_fault
from c3.solver.system.machine import format_bytes, parse_bytes
from c3.solver.system.sandbox.policy import Isolation, Policy, c3_packages, words_in
from c3.solver.system.sandbox.scratch import copy_files, files_named, leads_out

AGENT_MEMORY = 2 << 30
LEAST_MEMORY = 32 << 20  # Python alone needs about half of it.

PathSpec = str | os.PathLike[str]
Spell = Callable[[Term], str]  # How text that is stored, such as a report, names a setting.

_SHEETS = (".csv", ".tsv", ".xlsx")  # Beside a roster, these are lists of students and marks.
_IN_RESULTS = ("marks.csv", "standings.csv", "run.json")
_IMPLIED_FILES = {"cargo": "Cargo.toml Cargo.lock src build.rs", "make": "Makefile makefile"}


def chosen_policy(
    unconfined: object,
    allow: PathSpec | Iterable[PathSpec],
    agent_memory: int | str | None,
    spell: Spell,
    usual_memory: int = AGENT_MEMORY,
) -> Policy:
    """What every team of a run has in common."""
    if not isinstance(unconfined, bool):
        raise refusal("unconfined", "True or False", unconfined)
    places = allow if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    read = tuple(as_path("allow", place) for place in places)
    for path in read:
        if not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise InputError(Setting("allow"), f" names {quoted(str(path))}, which does not exist")
    memory = usual_memory if agent_memory is None else agent_memory
    memory = (
        parse_bytes(memory) if isinstance(memory, str) else whole_number("agent_memory", memory)
    )
    if not LEAST_MEMORY <= memory < 1 << 60:
        raise refusal("agent_memory", f"a size from {format_bytes(LEAST_MEMORY)} up", agent_memory)
    isolation = Isolation.NONE if unconfined else Isolation.SANDBOX
    read = tuple(path.resolve() for path in read)
    return Policy(isolation, read, memory=memory, allow_setting=spell(Setting("allow")))


def enforceable(policy: Policy, programs: int, on_notice: OnNotice, *, is_class: bool) -> Policy:
    """The policy as this system can keep it, if any `programs` need it. Call it before they run."""
    if not (programs and policy.isolation is Isolation.SANDBOX and (fault := sandbox_fault())):
        return policy
    cause = f"this system cannot confine other people's code ({fault})"
    if is_class:
        advice = "; use Linux, which on Windows is WSL, or to give the code your rights, add "
        raise InputError(cause, advice, Retry(unconfined=True))
    on_notice(Notice(f"{cause}, so it runs with your rights, on a scratch copy of its files"))
    return replace(policy, isolation=Isolation.ENVIRONMENT)


def answer_stores(db: Path) -> list[Path]:
    """Where c3 keeps its solver, its tables and its compiled search."""
    caches = filter(None, [os.environ.get("NUMBA_CACHE_DIR"), platformdirs.user_cache_dir("c3")])
    tables = [db] if db == platformdirs.user_data_path("c3") else db.glob("*.lmdb")
    return [*c3_packages(), *map(Path, caches), *tables]


def has_code(team: Team) -> bool:
    """Whether anything but a built-in agent runs for it."""
    return bool(team.build or not team.agent or command_of(team.agent, Path()))


def named_paths(team: Team, home: Path, policy: Policy) -> dict[str, Path]:
    """The words of a local team's commands that name its files, and where those are."""
    folder, named = home / team.dir, {}
    command = command_of(team.agent, folder) or [] if team.agent else []
    agent_file = command[-1] if is_python_file(team.agent) else None
    for word in [agent_file] if agent_file else command:
        path = Path(os.path.normpath(folder / word))
        is_installed = not path.is_relative_to(home) and policy.may_read(path)
        if os.path.lexists(path) and path != folder and (agent_file or not is_installed):
            named[word] = path
    for word in words_in(team.build):
        path = Path(os.path.normpath(folder / word))
        if os.path.lexists(path) and path != folder and not Path(word).is_absolute():
            named[word] = path
    return named


def places_of(team: Team, home: Path, policy: Policy) -> set[Path]:
    """The files and folders on this machine that are this team's, by their real paths."""
    if team.repo:
        repo = home / team.repo.removeprefix("file://")
        return {repo.resolve()} if os.path.exists(repo) else set()  # noqa: PTH110 (never raises)
    if not has_code(team):
        return set()
    paths = [_without_links(path) for path in named_paths(team, home, policy).values()]
    places = {Path(os.path.realpath(home / team.dir)), *paths, *(path.parent for path in paths)}
    return {place for place in places if not home.resolve().is_relative_to(place)}


class OwnFiles(NamedTuple):
    """What goes into a team's scratch copy. All paths are real."""

    top: Path  # The folder that the copy stands for.
    folder: Path  # Where its commands run.
    paths: set[Path]
    named: dict[str, Path]  # Words of its command that must point into the copy.
    closed: frozenset[Path] = frozenset()

    def copy_to(self, target: Path, allowed: Sequence[Path]) -> Path:
        """Returns the copy of `folder`. What the teacher allowed is linked into its place."""
        copy_files(self.top, target, self.paths, self._is_left_out)
        (folder := target / self.folder.relative_to(self.top)).mkdir(parents=True, exist_ok=True)
        for place in allowed:
            for path in self.folder.iterdir() if self.folder.is_relative_to(place) else [place]:
                with suppress(OSError, ValueError):
                    link = target / path.relative_to(self.top)
                    if not leads_out(link.parent, target):
                        link.parent.mkdir(parents=True, exist_ok=True)
                        link.symlink_to(path)
        return folder

    def _is_left_out(self, path: Path) -> bool:
        if path in self.closed or path.name == ".git":
            return True
        return path not in self.paths and (cargo.is_target(path) or _holds(path, "pyvenv.cfg"))


def whole_folder(top: Path, folder: Path) -> OwnFiles:
    """For a clone or a student's upload, in which everything is the team's."""
    if leads_out(folder, top):
        raise C3Error(f"{folder} is outside the team's files")
    return OwnFiles(top.resolve(), folder.resolve(), {top.resolve()}, {})


def local_files(
    team: Team, home: Path, policy: Policy, others: frozenset[Path], *, is_alone: bool
) -> OwnFiles:
    """For a team among the teacher's files. `others` are the places that are not its own.

    It gets all of a folder that is its own. Of any other folder it gets only what it names.
    """
    named = named_paths(team, home, policy)
    for path in (home / team.dir, *named.values()):
        _refuse_links_out(path, home)
    folder = (home / team.dir).resolve()
    named = {word: _without_links(path) for word, path in named.items()}
    if named and all(path.drive != folder.drive for path in named.values()):
        folder = min(named.values()).parent  # A copy can stand for only one of Windows's drives.
    own = {folder, *named.values()}
    closed = frozenset(path for path in others if not any(one.is_relative_to(path) for one in own))

    def is_shared(place: Path) -> bool:
        holds_others = any(path.is_relative_to(place) for path in (*closed, Path.home().resolve()))
        is_build_folder = any(map(cargo.is_target, (place, *place.parents)))
        return holds_others or is_build_folder or (is_alone and not _holds(place, rust.MANIFEST))

    def is_private(path: Path) -> bool:
        is_results = path.suffix == ".private" or _holds(path, *_IN_RESULTS)
        return path in closed or is_results or path.name[0] == "." or path.suffix.lower() in _SHEETS

    places = {folder, *(path.parent for path in named.values())}
    if not is_python_file(team.agent) and (workspace := cargo.workspace_of(folder)):
        places.add(workspace)
        if is_alone or not is_shared(folder.parent):
            places.update(cargo.crates_beside(folder))
    words = [word for word in words_in(f"{team.build} {team.agent[4:]}") if word not in named]
    words = [_IMPLIED_FILES.get(word, word) for word in words if "/" not in word]
    paths = set(named.values())
    for place in places:
        if is_shared(place):
            names = [path.name for path in named.values() if path.parent == place]
            text = " ".join(names + words * (bool(team.build) or not is_python_file(team.agent)))
            paths |= files_named(text, place, is_private)
        else:
            paths.add(place)
    if len({place.anchor for place in places}) > 1:
        raise C3Error("its files are on several drives")
    return OwnFiles(Path(os.path.commonpath(list(places))), folder, paths, named, closed)


def _refuse_links_out(path: Path, home: Path) -> None:
    """A folder beside or above the roster may be a link to anywhere: the teacher put it there."""
    for part in (path, *path.parents):
        is_teachers = part.is_dir() and home not in part.parent.parents
        if part.is_symlink() and not is_teachers and leads_out(part, part.parent):
            raise C3Error(f"a symbolic link leads {part} out of the team's files")


def _without_links(path: Path) -> Path:
    """Its real path, except that it may itself be a link."""
    return Path(os.path.realpath(path.parent), path.name)


def _holds(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
