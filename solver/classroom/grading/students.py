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
from c3.solver.classroom.checkout import BUILD_FAILED, READY, Builder, Program
from c3.solver.classroom.grading.card import grade_agent, unplayed
from c3.solver.classroom.grading.connect3.checks import CHECKS, run_checks
from c3.solver.classroom.grading.connect3.runner import STEP_SECONDS, Code
from c3.solver.classroom.grading.downloads import Submission
from c3.solver.classroom.grading.files import (
    ScratchCopy,
    Upload,
    is_agent,
    module_of,
)
from c3.solver.classroom.grading.marks import Graded, Mark, Marks
from c3.solver.classroom.grading.sections import chosen_section
from c3.solver.classroom.roster import Defaults, Team
from c3.solver.errors import C3Error, InputError, ignore
from c3.solver.evaluation.evaluator import shared_evaluator
from c3.solver.system.sandbox.policy import Policy
from c3.solver.system.sandbox.scratch import scratch_folder

NO_CODE = "holds no connect3board.py, gametree.py or playgame.py"
SAMPLED_SUBMISSIONS = 5  # To tell what kind of work a class did.
AGENT_NAMES = ("agent", "solution", "submission", "main")
STENCIL_CRATES = {"tictactoe": "3x3", "walls": "5x5"}  # How the course's crates' names end.


class Rules(NamedTuple):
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


def grade_student(task: tuple[Submission | RosterRow, Rules, Graded | None]) -> Graded:
    """The last item is the student's earlier result, which stands if nothing has changed."""
    student, rules, earlier = task
    if isinstance(student, Submission):
        return _grade_submission(student, rules, earlier)
    (team, builder), rules = student, rules._replace(agents=False)
    status, commit, detail, program = builder.prepare(team)
    folder, work = builder.folder(team), commit
    if status != READY:  # A repository that is out of reach may be no fault of the team's.
        passed = False if team.agent and status == BUILD_FAILED else None
        reason = f"{status.capitalize()}: {detail}"
        marks = _all_alike(team.team, rules._replace(agents=bool(team.agent)), passed, reason)
    elif team.agent:
        work = commit or digest_of(folder / team.agent)
        marks = _grade_team(team, program, builder, rules)
    elif team.repo and not folder.resolve().is_relative_to(builder.clones / team.team):
        marks = _all_alike(team.team, rules, None, f"{team.dir} leads out of the repository.")
    else:
        doubt = f"Its row names no agent, and its folder {NO_CODE}."
        notes = (f"Commit {commit}.",) * bool(commit)
        submission = Submission(
            team.team, [Upload(program.folder if program else folder)], notes=notes, doubt=doubt
        )
        return _grade_submission(submission, rules, earlier)
    marks.notes = [f"Commit {commit}."] * bool(commit)
    return Graded(marks, work)


def digest_of(agent: Path) -> str:
    """Of an agent's file. A command or a built-in agent is known only by its name."""
    content = agent.name.encode(errors="replace")
    with suppress(OSError):
        content = agent.read_bytes()
    return hashlib.sha256(content).hexdigest()[:16]


def kind_of_work(submissions: Iterable[Submission]) -> str | None:
    """What most of the first few are: connect3 or agents. Else unopened, or None."""
    kinds: Counter[str] = Counter()
    unopened = False
    for submission in submissions:
        with scratch_folder() as root:
            try:
                copy = ScratchCopy(submission.uploads, root)
            except (InputError, PermissionError):
                unopened = True
                continue
            unopened = unopened or bool(copy.unopened)
            if copy.modules() or any(map(is_agent, copy.paths)):
                kinds["connect3" if copy.modules() else "agents"] += 1
        if kinds.total() == SAMPLED_SUBMISSIONS:
            break
    return kinds.most_common(1)[0][0] if kinds else "unopened" if unopened else None


def _grade_submission(submission: Submission, rules: Rules, earlier: Graded | None) -> Graded:
    """Its code runs only on a scratch copy."""
    with scratch_folder(rules.policy.scratch) as scratch:
        try:
            (root := scratch / "files").mkdir()
            copy = ScratchCopy(submission.uploads, root)
        except InputError as error:
            graded = Graded(_all_alike("", rules, None, f"It cannot be opened: {error}."))
        except PermissionError as error:
            graded = Graded(_all_alike("", rules, None, f"It cannot be read: {error.strerror}."))
        else:
            about = (
                copy.identity,
                copy.notes,
                submission.notes,
                submission.doubt,
                rules._replace(db=Path(), policy=replace(rules.policy, hidden=(), scratch=None)),
            )
            key = hashlib.sha256(ascii((about, _grader_digest())).encode()).hexdigest()[:32]
            if earlier and earlier.key == key:
                graded = msgspec.structs.replace(earlier)
            else:
                marks, is_lasting = _grade_copy(copy, submission.doubt, rules)
                marks.notes = [*submission.notes, *marks.notes, *copy.notes, *copy.unopened]
                graded = Graded(marks, copy.work, key if is_lasting else "")
    graded.marks = msgspec.structs.replace(graded.marks, name=submission.name, id=submission.id)
    graded.attempt, graded.folder = submission.attempt, submission.folder
    return graded


@cache
def _grader_digest() -> str:
    """Another grader, or another Python, may give other marks."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest() + sys.version


def _grade_copy(copy: ScratchCopy, doubt: str, rules: Rules) -> tuple[Marks, bool]:
    """The marks, and whether the same files would get them again."""
    modules = copy.modules()
    copies = _agents_in(copy, rules) if rules.agents else list(filter(module_of, copy.paths))
    chosen = copies[:1] if rules.agents else list(modules.values())
    if copy.may_hide_newer_code(chosen):
        return _all_alike("", rules, None, " ".join(copy.unopened)), True
    if doubt and not chosen:
        return _all_alike("", rules, None, doubt), True
    if not rules.agents:
        step_seconds = STEP_SECONDS * (rules.time_ms or DEFAULT_CLOCK_MS) / DEFAULT_CLOCK_MS
        checks, is_lasting = run_checks(
            Code(copy.root, modules, rules.policy, step_seconds), rules.seconds
        )
        return Marks("", list(checks), copy.describe(chosen, copies)), is_lasting
    if not chosen:
        return _all_alike("", rules, False, "There is no Python agent or Rust crate."), True
    notes, team = copy.describe(chosen, copies), _team_for(chosen[0], rules.defaults)
    scratch = copy.root.parent
    policy = replace(rules.policy, scratch=scratch)
    builder = Builder(chosen[0].parent, scratch / "builds", policy, rules.profile, upload=copy.root)
    status, _, detail, program = builder.prepare(team)
    if status == READY:
        marks = _grade_team(team, program, builder, rules)
    else:
        marks = _all_alike("", rules, False, f"{status.capitalize()}: {detail}")
    marks.notes = notes
    # A build or a start may have failed for want of something on this computer.
    return marks, not marks.error


def _agents_in(copy: ScratchCopy, rules: Rules) -> list[Path]:
    """The files that may be the agent, the likeliest first. A crate's is its manifest."""
    paths, (agent, folder) = copy.ranked(copy.paths), (rules.defaults.agent, rules.defaults.dir)
    if folder:
        paths = [path for path in paths if path.parent.match(folder)]
    if agent.lower().endswith(".py"):
        named = (path for path in paths if path.name.lower() == Path(agent).name.lower())
        return list(named)
    if agent:  # A command, which runs beside the least deep file.
        return sorted(paths, key=lambda path: len(path.parts))[:1]
    crates = [
        path for path in paths if path.name == rust.MANIFEST and (path.parent / "src").is_dir()
    ]
    crates = [path for path in crates if "stencil" not in path.parent.name]
    ending = STENCIL_CRATES.get(chosen_section(rules.section), "")
    if crates:
        return [path for path in crates if path.parent.name.endswith(ending)] or crates
    python = [path for path in paths if path.suffix.lower() == ".py"]
    agents = copy.ranked(filter(is_agent, python), AGENT_NAMES)
    return agents or (python if len(python) == 1 else [])


def _team_for(file: Path, defaults: Defaults) -> Team:
    """The row that a roster would have for the agent in this file's folder."""
    is_command = defaults.agent and not defaults.agent.lower().endswith(".py")
    adapter = defaults.adapter or (file.name == rust.MANIFEST and not is_command)
    agent = defaults.agent if is_command else rust.AGENT_SPEC if adapter else f"./{file.name}"
    build = defaults.build or (rust.BUILD_COMMAND if adapter else "")
    return Team("agent", agent, "", "", "", build, False, adapter)


def _grade_team(team: Team, program: Program | None, builder: Builder, rules: Rules) -> Marks:
    censor, evaluator = builder.censor(team).for_team, shared_evaluator(rules.db, 1, ignore)
    try:
        entrant = Entrant(team.team, program.make if program else resolve(team.agent))
        marks = grade_agent(
            entrant,
            rules.section,
            evaluator,
            rules.time_ms,
            rules.seed,
            seconds=rules.seconds,
            censor=censor,
        )
    except C3Error as error:
        return unplayed(team.team, chosen_section(rules.section), False, censor(str(error)))
    marks.agent = censor(team.agent).removeprefix("./")
    return marks


def _all_alike(name: str, rules: Rules, passed: bool | None, reason: str) -> Marks:
    """The same verdict for every check."""
    if rules.agents:
        return unplayed(name, chosen_section(rules.section), passed, reason)
    return Marks(name, [Mark(check, passed, reason) for check in CHECKS])
