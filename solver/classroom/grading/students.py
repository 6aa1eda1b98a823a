"""Grade one student of a class: a Connect 3 submission or an agent, from a download or a roster."""

import hashlib
import math
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.registry import Entrant, resolve
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.classroom.checkout import READY, Builder, Checkout, Program
from c3.solver.classroom.grading.card import grade_agent, unplayed
from c3.solver.classroom.grading.connect3.checks import CHECKS, run_checks
from c3.solver.classroom.grading.connect3.runner import STEP_SECONDS, Code
from c3.solver.classroom.grading.downloads import Submission
from c3.solver.classroom.grading.files import (
    SHEET,
    ScratchCopy,
    Upload,
    distinct,
    is_agent,
    listed,
    module_of,
    tidy,
)
from c3.solver.classroom.grading.marks import Graded, Mark, Marks
from c3.solver.classroom.grading.sections import chosen_section
from c3.solver.classroom.grading.sources import functions_in, helpers_of
from c3.solver.classroom.roster import Defaults, Team
from c3.solver.errors import C3Error, InputError, ignore
from c3.solver.evaluation.evaluator import shared_evaluator
from c3.solver.system.faults import MachineError, require_room
from c3.solver.system.sandbox.policy import Policy
from c3.solver.system.sandbox.scratch import scratch_folder

NO_CODE = "holds no connect3board.py, gametree.py or playgame.py"
SAMPLED_SUBMISSIONS = 5  # To tell what kind of work a class did.
STENCIL_CRATES = {"tictactoe": "3x3", "walls": "5x5"}  # How the course's crates' names end.


class ClassSettings(NamedTuple):
    """What is the same for everyone in a class."""

    section: str | None
    time_ms: int | None
    seed: int
    db: Path
    defaults: Defaults
    profile: str
    policy: Policy
    agents: bool = False  # Whether a download holds agents.
    seconds: float = math.inf  # For one student.


class RosterRow(NamedTuple):
    team: Team
    builder: Builder


class Task(NamedTuple):
    student: Submission | RosterRow
    settings: ClassSettings
    earlier: Graded | None = None  # It stands if nothing has changed.
    copy: str = ""  # The teacher's pick among copies that differ: folders or files.


def grade_student(task: Task) -> Graded:
    """Whatever goes wrong, the class goes on. A result with no `key` is graded again next time."""
    student, settings, earlier, picks = task
    if isinstance(student, RosterRow):
        settings = settings._replace(agents=bool(student.team.agent))
    try:
        if isinstance(student, RosterRow):
            graded = _grade_row(student, settings, earlier, picks)
        else:
            graded = _grade_submission(student, settings, earlier, picks)
    except Exception as error:
        graded = Graded(_not_graded(settings, error))
    if isinstance(student, RosterRow):
        student = Submission(student.team.team, [])
    marks = msgspec.structs.replace(graded.marks, name=student.name, id=student.id)
    return msgspec.structs.replace(
        graded, marks=marks, attempt=student.attempt, folder=student.folder, late=student.late
    )


def _grade_row(
    row: RosterRow, settings: ClassSettings, earlier: Graded | None, picks: str
) -> Graded:
    team, builder = row
    checkout, folder = builder.prepare(team), builder.folder(team)
    work, notes = checkout.commit, [f"Commit {checkout.commit}."] if checkout.commit else []
    key = _key_of((checkout.commit, team), settings)
    if checkout.status != READY:
        marks = _not_built(checkout, settings)
    elif team.agent:
        if earlier and earlier.key == key:
            return earlier
        work = work or digest_of(folder / team.agent)
        marks = _grade_team(team, checkout.program, builder, settings)
    elif team.repo and not folder.resolve().is_relative_to(builder.clones / team.team):
        marks = _all_alike(settings, None, f"{team.dir} leads out of the repository.")
    else:
        uploads = [Upload(checkout.program.folder if checkout.program else folder)]
        doubt = f"Its row names no agent, and its folder {NO_CODE}."
        submission = Submission(team.team, uploads, notes=tuple(notes), doubt=doubt)
        return _grade_submission(submission, settings, earlier, picks)
    marks.notes = notes
    # Only a commit stands for all of an agent's files.
    return Graded(marks, work, key if checkout.commit and _is_lasting(marks) else "")


def digest_of(agent: Path) -> str:
    """Of an agent's file. A command or a built-in agent is known only by its name."""
    content = agent.name.encode(errors="replace")
    with suppress(OSError):
        content = agent.read_bytes()
    return hashlib.sha256(content).hexdigest()[:16]


def kind_of_work(submissions: Iterable[Submission]) -> str | None:
    """What most of the first few are: connect3 or agents. Else unopened, or None."""
    kinds: Counter[str] = Counter()
    unopened, shortage = False, None
    for submission in submissions:
        with scratch_folder() as root:
            try:
                copy = ScratchCopy(submission.uploads, root)
            except MachineError as error:  # A smaller one may still fit.
                shortage = error
                continue
            except (InputError, OSError, RecursionError):
                unopened = True
                continue
            unopened = unopened or bool(copy.unopened)
            if any(map(module_of, copy.paths)):
                kinds["connect3"] += 1
            elif any(map(is_agent, copy.paths)):
                kinds["agents"] += 1
        if kinds.total() == SAMPLED_SUBMISSIONS:
            break
    if kinds:
        return kinds.most_common(1)[0][0]
    if shortage:
        raise shortage
    return "unopened" if unopened else None


def _grade_submission(
    submission: Submission, settings: ClassSettings, earlier: Graded | None, picks: str
) -> Graded:
    """Its code runs only on a scratch copy."""
    with scratch_folder(settings.policy.scratch) as scratch:
        try:
            (root := scratch / "files").mkdir()
            copy = ScratchCopy(submission.uploads, root)
        except InputError as error:
            return Graded(_all_alike(settings, None, f"It cannot be opened: {error}."))
        except PermissionError as error:
            return Graded(_all_alike(settings, None, f"It cannot be read: {error.strerror}."))
        about = copy.identity, copy.notes, submission.notes, submission.doubt, picks
        key = _key_of(about, settings)
        if earlier and earlier.key == key:
            return earlier
        try:
            grade_copy = _grade_agent if settings.agents else _grade_connect3
            marks, is_lasting = grade_copy(copy, submission.doubt, settings, picks)
            if not marks.passed:
                require_room(scratch)  # A full disk may be why.
        except Exception as error:
            marks, is_lasting = _not_graded(settings, error), False
        marks.notes = [*submission.notes, *marks.notes, *copy.notes, *copy.unopened]
        return Graded(marks, copy.work, key if is_lasting else "", other_files=copy.other_files)


def _key_of(work: object, settings: ClassSettings) -> str:
    """The same key gives the same marks."""
    policy = replace(settings.policy, hidden=(), scratch=None)
    about = work, settings._replace(db=Path(), policy=policy), _grader_digest()
    return hashlib.sha256(ascii(about).encode()).hexdigest()[:32]


@cache
def _grader_digest() -> str:
    """Another grader, or another Python, may give other marks."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest() + sys.version


def _grade_connect3(
    copy: ScratchCopy, doubt: str, settings: ClassSettings, picks: str
) -> tuple[Marks, bool]:
    """The marks, and whether the same files would get them again."""
    versions = copy.versions(picks)
    if reason := _reason_to_wait(copy, [paths[0] for paths in versions.values()], doubt):
        return _all_alike(settings, None, reason), True
    files = {module: paths[0] for module, paths in versions.items() if len(paths) == 1}
    unclear = {
        module: _which_copy(copy, paths) for module, paths in versions.items() if len(paths) > 1
    }
    step_seconds = STEP_SECONDS * (settings.time_ms or DEFAULT_CLOCK_MS) / DEFAULT_CLOCK_MS
    code = Code(copy.root, files, settings.policy, step_seconds)
    checks, is_lasting = run_checks(code, settings.seconds, unclear)
    notes = copy.describe(files.values(), filter(module_of, copy.paths))
    return Marks("", list(checks), notes), is_lasting


def _grade_agent(
    copy: ScratchCopy, doubt: str, settings: ClassSettings, picks: str
) -> tuple[Marks, bool]:
    """The marks, and whether the same files would get them again."""
    copies = _agents_in(copy, settings)
    versions = distinct(_without_helpers(copy.picked(copies, picks)))
    if reason := _reason_to_wait(copy, versions, doubt):
        return _all_alike(settings, None, reason), True
    if not versions:
        return _all_alike(settings, False, "There is no Python agent or Rust crate."), True
    if len(versions) > 1:
        return _all_alike(settings, None, _which_copy(copy, versions)), True
    [file], scratch = versions, copy.root.parent
    team, policy = _team_for(file, settings.defaults), replace(settings.policy, scratch=scratch)
    builder = Builder(file.parent, scratch / "builds", policy, settings.profile, upload=copy.root)
    checkout = builder.prepare(team)
    if checkout.status == READY:
        marks = _grade_team(team, checkout.program, builder, settings)
    else:
        marks = _not_built(checkout, settings)
    marks.notes = copy.describe(versions, copies)
    return marks, _is_lasting(marks)


def _is_lasting(card: Marks) -> bool:
    """An agent may have failed to start for want of a package, or run out of the card's time."""
    return not card.error and all(mark.passed is not None for mark in card.checks)


def _reason_to_wait(copy: ScratchCopy, found: list[Path], doubt: str) -> str:
    """Why the code to grade may be somewhere else, if it may."""
    if copy.may_hide_newer_code(found):
        return " ".join(copy.unopened)
    return "" if found else doubt


def _which_copy(copy: ScratchCopy, versions: list[Path]) -> str:
    return (
        f"These copies differ, and c3 cannot know which is meant: "
        f"{listed(map(copy.name_of, versions))}. Hand in only one. A teacher can type its folder "
        f"or name under `copy` in {SHEET}, and grade again."
    )


def _agents_in(copy: ScratchCopy, settings: ClassSettings) -> list[Path]:
    """The files that may be the agent. A crate's is its manifest."""
    paths, agent, folder = copy.paths, settings.defaults.agent, settings.defaults.dir
    if folder:
        paths = [path for path in paths if path.parent.match(folder)]
    if agent.lower().endswith(".py"):
        return [path for path in paths if path.name.lower() == Path(agent).name.lower()]
    if agent:  # A command, which runs in the least deep folder that has files.
        depth = min((len(path.parts) for path in paths), default=0)
        return list({path.parent: path for path in paths if len(path.parts) == depth}.values())
    crates = [
        path for path in paths if path.name == rust.MANIFEST and (path.parent / "src").is_dir()
    ]
    crates = [path for path in crates if "stencil" not in path.parent.name]
    ending = STENCIL_CRATES.get(chosen_section(settings.section), "")
    if crates:
        return [path for path in crates if path.parent.name.endswith(ending)] or crates
    python = [path for path in paths if path.suffix.lower() == ".py"]
    return list(filter(is_agent, python)) or (python if len(python) == 1 else [])


def _without_helpers(agents: list[Path]) -> list[Path]:
    """A file that another agent imports is a part of that one. An empty `solve` is the starter."""
    written = [path for path in agents if functions_in(path).get("solve", True)]
    helpers = {helper for path in written for helper in helpers_of(path)}
    return [path for path in written if path not in helpers] or agents


def _team_for(file: Path, defaults: Defaults) -> Team:
    """The row that a roster would have for the agent in this file's folder."""
    is_command = defaults.agent and not defaults.agent.lower().endswith(".py")
    adapter = defaults.adapter or (file.name == rust.MANIFEST and not is_command)
    agent = defaults.agent if is_command else rust.AGENT_SPEC if adapter else f"./{file.name}"
    build = defaults.build or (rust.BUILD_COMMAND if adapter else "")
    return Team("agent", agent, "", "", "", build, False, adapter)


def _grade_team(
    team: Team, program: Program | None, builder: Builder, settings: ClassSettings
) -> Marks:
    censor, evaluator = builder.censor(team).for_team, shared_evaluator(settings.db, 1, ignore)
    try:
        entrant = Entrant(team.team, program.make if program else resolve(team.agent))
        marks = grade_agent(
            entrant,
            settings.section,
            evaluator,
            settings.time_ms,
            settings.seed,
            seconds=settings.seconds,
            censor=censor,
        )
    except MachineError:
        raise
    except C3Error as error:
        return _all_alike(settings, False, censor(str(error)))
    marks.agent = censor(team.agent).removeprefix("./")
    return marks


def _not_built(checkout: Checkout, settings: ClassSettings) -> Marks:
    """Only an agent fails by its build, and only if the team is at fault."""
    passed = False if settings.agents and checkout.is_teams_fault else None
    return _all_alike(settings, passed, f"{checkout.status.capitalize()}: {checkout.detail}")


def _not_graded(settings: ClassSettings, error: Exception) -> Marks:
    """For a fault of this computer's, or of c3's own."""
    cause = error if isinstance(error, C3Error) else f"{type(error).__name__}: {error}"
    return _all_alike(settings, None, tidy(f"c3 will try again on its next run: {cause}."))


def _all_alike(settings: ClassSettings, passed: bool | None, reason: str) -> Marks:
    """The same verdict for every check."""
    if settings.agents:
        return unplayed("", chosen_section(settings.section), passed, reason)
    return Marks("", [Mark(check, passed, reason) for check in CHECKS])
