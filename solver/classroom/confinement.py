"""What a class's code may reach: what this system can enforce, and each team's own files."""

import ast
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from warnings import catch_warnings

import platformdirs

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.registry import command_of, is_python_file
from c3.solver.classroom import cargo
from c3.solver.classroom.roster import Team
from c3.solver.errors import C3Error, InputError, Notice, OnNotice, Retry
from c3.solver.system.children import sandbox_fault
from c3.solver.system.sandbox.policy import Isolation, Policy, c3_packages, shell_words
from c3.solver.system.sandbox.scratch import copy_files, leads_out


def enforceable(policy: Policy, programs: int, on_notice: OnNotice, *, is_class: bool) -> Policy:
    """The policy as this system can keep it, if any `programs` need it. Call it before they run."""
    if not (programs and policy.isolation is Isolation.SANDBOX and (fault := sandbox_fault())):
        return policy
    cause = f"this system cannot confine other people's code ({fault})"
    if is_class:
        other_way = "use WSL, or " if sys.platform == "win32" else ""
        advice = f"; {other_way}to give the code your rights, add "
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
    for word in shell_words(team.build):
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

    def copy_to(self, target: Path, policy: Policy) -> Path:
        """Returns the copy of `folder`. What the teacher allowed is linked into its place."""
        copy_files(self.top, target, self.paths, self._is_left_out, policy.disk or sys.maxsize)
        (folder := target / self.folder.relative_to(self.top)).mkdir(parents=True, exist_ok=True)
        for place in policy.read:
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

    It gets all of a folder that is its own. Of any other, it gets only the files that its row
    names; and if it `is_alone`, with no roster, the modules that those import.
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
        is_build_folder = any(map(cargo.is_target, (place, *place.parents)))
        if is_build_folder or Path.home().resolve().is_relative_to(place):
            return True
        if is_alone:  # It may lie among anything, unless its folder is a crate.
            return not _holds(place, rust.MANIFEST)
        return any(path.is_relative_to(place) for path in closed)

    paths = set(named.values())
    for path in named.values():
        target = Path(os.path.realpath(path))
        if target.suffix == path.suffix and target.is_relative_to(path.parent):
            paths.add(target)  # Where a link leads, if it is one.
        if is_alone and path.suffix.lower() == ".py":
            paths |= _imported_by(path)
    places = {folder, *(path.parent for path in named.values())}
    if not is_python_file(team.agent) and (workspace := cargo.workspace_of(folder)):
        places.add(workspace)
        if is_alone or not is_shared(folder.parent):
            places.update(cargo.crates_beside(folder))
    paths.update(place for place in places if not is_shared(place))
    if len({place.anchor for place in places}) > 1:
        raise C3Error("its files are on several drives")
    return OwnFiles(Path(os.path.commonpath(list(places))), folder, paths, named, closed)


def _imported_by(script: Path) -> set[Path]:
    """The modules and packages beside a Python file that it imports, directly or through them."""
    found, waiting = set[Path](), [script]
    while waiting:
        for name in _imports_in(waiting.pop()):
            for pattern in (name, f"{name}.py", f"{name}.*so", f"{name}.*pyd"):
                for path in set(script.parent.glob(pattern)) - found:
                    if not leads_out(path, script.parent) and (pattern != name or path.is_dir()):
                        found |= {path, path.resolve()}
                        waiting += path.rglob("*.py") if path.is_dir() else [path]
    return found


def _imports_in(file: Path) -> Iterator[str]:
    """Their top-level names. A file that Python cannot read imports nothing."""
    with suppress(OSError, SyntaxError, ValueError, MemoryError), catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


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
