"""`grade`: from an agent, a download or a roster to the marks, the report and the gradebook."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast

from c3.solver.arena.agents.registry import COMMAND_PREFIX, AgentSpec, Entrant, as_entrant, built_in
from c3.solver.arena.match import OnProgress, Progress
from c3.solver.classroom.cargo import DEFAULT_PROFILE
from c3.solver.classroom.checkout import Builder
from c3.solver.classroom.confinement import answer_stores, enforceable, has_code
from c3.solver.classroom.grading import files
from c3.solver.classroom.grading.card import DEFAULT_SEED, grade_agent, unplayed
from c3.solver.classroom.grading.connect3.checks import CHECKS
from c3.solver.classroom.grading.downloads import Submission, read_download
from c3.solver.classroom.grading.marks import Graded, Mark, Marks, chosen_points
from c3.solver.classroom.grading.merging import BY_HAND, COPY, OWN_COLUMNS, UNKNOWN_WORK
from c3.solver.classroom.grading.outputs import Outputs
from c3.solver.classroom.grading.report import Report
from c3.solver.classroom.grading.sections import SECTIONS, chosen_section
from c3.solver.classroom.grading.students import (
    NO_CODE,
    ClassSettings,
    RosterRow,
    Task,
    digest_of,
    grade_student,
    kind_of_work,
)
from c3.solver.classroom.options import AGENT_MEMORY, PathSpec, TeamOptions, chosen_team_setup
from c3.solver.classroom.roster import NO_DEFAULTS, Defaults, Team, read_roster
from c3.solver.errors import InputError, Notice, OnNotice, Setting, ignore, quoted
from c3.solver.evaluation.evaluator import shared_evaluator
from c3.solver.system.arguments import (
    as_path,
    callback,
    milliseconds,
    paths_as_input,
    refusal,
    whole_number,
)
from c3.solver.system.machine import usable_cores
from c3.solver.system.sandbox.scratch import scratch_folder
from c3.solver.system.workers import as_completed
from c3.solver.tables.table import Folder, table_folder

# Gradescope ends an autograder after 10 minutes, or at 768 MB.
GRADESCOPE_SECONDS = 480
GRADESCOPE_MEMORY = 512 << 20


def grade(
    target: AgentSpec,
    *,
    report: PathSpec | None = None,
    points: Mapping[str, float] | str | None = None,
    gradebook: PathSpec | None = None,
    column: str = "",
    results: PathSpec | None = None,
    section: str | None = None,
    time_ms: int | None = None,
    seed: int = DEFAULT_SEED,
    jobs: int = 1,
    out: PathSpec | None = None,
    regrade: bool = False,
    force: bool = False,
    db: Folder = None,
    progress: OnProgress | None = None,
    on_notice: OnNotice | None = None,
    **team_options: Unpack[TeamOptions],
) -> list[Marks]:
    """Grade an agent, a submission, a download of them or a roster. One result for each student."""
    if not isinstance(column, str):
        raise refusal("column", "text", column)
    usual_memory = AGENT_MEMORY if results is None else GRADESCOPE_MEMORY
    settings = ClassSettings(
        section and chosen_section(section),
        None if time_ms is None else milliseconds(time_ms),
        whole_number("seed", seed),
        table_folder(db),
        *chosen_team_setup(team_options, usual_memory),
    )
    if results is not None:
        settings = settings._replace(seconds=GRADESCOPE_SECONDS)
    jobs = min(whole_number("jobs", jobs, least=1), usable_cores())  # Agents have clocks.
    progress, tell = callback("progress", progress), callback("on_notice", on_notice)
    named = {"report": report, "gradebook": gradebook, "results": results, "out": out}
    folder, export, results_path, records = (
        None if value is None else as_path(name, value) for name, value in named.items()
    )
    outputs = Outputs(folder, export, results_path, records, column, bool(force), tell)
    if points is not None:
        titles = [one.title for requirements in SECTIONS.values() for one in requirements]
        reserved = [*OWN_COLUMNS, *(check + BY_HAND for check in CHECKS)]
        outputs.points = chosen_points(points, [*CHECKS, *titles], reserved)

    with paths_as_input(), ExitStack() as cleanup:
        outputs.check(target)
        scratch = cleanup.enter_context(scratch_folder())
        settings = settings._replace(policy=replace(settings.policy, scratch=scratch))
        closed = [
            *filter(None, (folder, export, results_path, records)),
            *answer_stores(settings.db),
        ]
        with outputs.results_on_failure():
            path = _path_of(target, tell)
            if path is None:
                _refuse_settings(settings, "a roster or a download", *Defaults._fields, "profile")
                outputs.prepare(len(SECTIONS[chosen_section(section)]))
                alone = _grade_one_agent(target, settings, closed, outputs.out, progress, tell)
                return outputs.save([alone])
            if out is not None:
                raise InputError(
                    Setting("out"),
                    " takes the games of one agent; for marks, give ",
                    Setting("report"),
                )
            students, settings = _students_in(
                path, settings, closed, results is not None, cleanup, tell
            )
            if results is not None and len(students) > 1:
                raise InputError(
                    Setting("results"), f" is for one submission, but {path} holds {len(students)}"
                )
            earlier = outputs.prepare(
                len(SECTIONS[chosen_section(section)] if settings.agents else CHECKS)
            )
            tasks = [_task_for(student, settings, earlier, regrade) for student in students]
            return _grade_class(tasks, files.tidy(path.resolve().name), outputs, jobs, progress)


def _path_of(target: AgentSpec, tell: OnNotice) -> Path | None:
    """None for an agent, whose name comes before a folder's."""
    if not isinstance(target, str | os.PathLike):
        as_entrant("target", target)
        return None
    if isinstance(target, str) and (built_in(target) or target.lower().startswith(COMMAND_PREFIX)):
        if os.path.isdir(target):  # noqa: PTH112 (never raises)
            tell(Notice(f"grading the built-in agent; for the folder, give .{os.sep}{target}"))
        return None
    path, text = as_path("target", target), os.fspath(target)
    if not text or not os.path.exists(path):  # noqa: PTH110 (never raises)
        if path.suffix.lower() == ".py" or not (path.suffix or "/" in text or os.sep in text):
            return None
        raise InputError(f"there is no file or folder {quoted(text)}")
    if files.is_archive(path) and not files.is_zip(path):
        raise InputError(f"of archives, only zip files are read; unpack {text} first")
    if path.is_file() and path.suffix.lower() == ".py":
        if files.module_of(path):
            tell(Notice(f"grading {text} as an agent; for a Connect 3 submission, give its folder"))
        return None
    return path


def _refuse_settings(settings: ClassSettings, needed: str, *names: str) -> None:
    given = settings.defaults._asdict() | {"profile": settings.profile}
    usual = NO_DEFAULTS._asdict() | {"profile": DEFAULT_PROFILE}
    for name in names:
        if given[name] != usual[name]:
            raise InputError(Setting(name), f" needs {needed}")


def _grade_one_agent(
    agent: AgentSpec,
    settings: ClassSettings,
    closed: list[Path],
    out: Path | None,
    progress: OnProgress,
    tell: OnNotice,
) -> Graded:
    entrant, evaluator = (
        as_entrant("target", agent),
        shared_evaluator(settings.db, on_notice=ignore),
    )
    team = Team("agent", entrant.name, "", "", "", "", reference=False, adapter=False)
    name, work = files.tidy(entrant.name), digest_of(Path(entrant.name))
    if isinstance(agent, str | os.PathLike) and has_code(team):
        policy = enforceable(settings.policy, 1, tell, is_class=False)
        builds = cast(Path, policy.scratch) / "builds"
        checkout = Builder(Path.cwd(), builds, policy, None, closed=closed).prepare(team)
        if not checkout.program:
            reason = f"It does not start: {checkout.detail}"
            return Graded(unplayed(name, chosen_section(settings.section), False, reason), work)
        entrant = Entrant(name, checkout.program.make)
    marks = grade_agent(
        entrant._replace(name=name),
        settings.section,
        evaluator,
        settings.time_ms,
        settings.seed,
        seconds=settings.seconds,
        out=out,
        progress=progress,
    )
    return Graded(marks, work)


def _students_in(
    path: Path,
    settings: ClassSettings,
    closed: list[Path],
    only_one: bool,
    cleanup: ExitStack,
    tell: OnNotice,
) -> tuple[Sequence[Submission | RosterRow], ClassSettings]:
    """Their files last until `cleanup` closes. The settings say whether they are agents."""
    if not (path.is_dir() or files.is_zip(path)):
        teams = read_roster(path, settings.defaults, playing=False)
        programs = sum(map(has_code, teams))
        policy = enforceable(settings.policy, programs, tell, is_class=True)
        home, clones = path.absolute().parent, cast(Path, policy.scratch) / "clones"
        builder = Builder(home, clones, policy, settings.profile, teams, [path, *closed])
        agents = any(team.agent for team in teams)
        settings = settings._replace(agents=agents, policy=builder.common_policy)
        return [RosterRow(team, builder) for team in teams], settings
    _refuse_settings(settings, "a roster", "repo", "branch")
    download = cleanup.enter_context(read_download(path, only_one=only_one))
    kind = kind_of_work(download.submissions)
    is_named = bool(settings.defaults.agent or settings.defaults.adapter)
    if kind == "connect3" and not is_named:
        if settings.section:
            raise InputError(
                Setting("section"), f" is for agents, and {path} holds Connect 3 submissions"
            )
        _refuse_settings(settings, "a roster, or a download of agents", "dir", "build", "profile")
    agents = kind == "agents" or is_named or bool(settings.section)
    if kind is None and not (agents or only_one or download.is_from_platform):
        raise InputError(f"{path} {NO_CODE}, and no agent, at any depth")
    if download.left_over:
        tell(Notice(f"left over, as no student's: {', '.join(download.left_over)}"))
    is_class = len(download.submissions) > 1
    policy = enforceable(settings.policy, 1, tell, is_class=is_class)
    uploads = [upload.path for one in download.submissions for upload in one.uploads]
    private = [*closed, *([path, *uploads] if is_class else [])]
    policy = replace(
        policy, hidden=tuple(filter(policy.may_read, [*private, cast(Path, policy.scratch)]))
    )
    return download.submissions, settings._replace(agents=agents, policy=policy)


def _task_for(
    student: Submission | RosterRow, settings: ClassSettings, report: Report | None, regrade: bool
) -> Task:
    own = _as_submission(student)
    record = report.find(own.name, own.id, own.folder) if report else None
    if record is None:
        return Task(student, settings)
    return Task(
        student, settings, None if regrade else record.graded, record.typed_cells.get(COPY, "")
    )


def _as_submission(student: Submission | RosterRow) -> Submission:
    return Submission(student.team.team, []) if isinstance(student, RosterRow) else student


def _grade_class(
    tasks: list[Task], source: str, outputs: Outputs, jobs: int, progress: OnProgress
) -> list[Marks]:
    done: dict[int, Graded] = {}  # By the number of the task.
    try:
        progress(Progress("grading", 0, len(tasks)))
        with closing(as_completed(grade_student, tasks, min(jobs, len(tasks)), _killed)) as results:
            for number, graded in results:
                graded.source = source
                if not graded.work and isinstance(tasks[number].student, Submission):
                    graded.work = UNKNOWN_WORK  # It may have changed, so no earlier mark stands.
                done[number] = graded
                outputs.keep(graded)
                progress(Progress("grading", len(done), len(tasks)))
    except BaseException:
        if done:  # What is finished need not be graded again.
            outputs.save([done[number] for number in sorted(done)], is_finished=False)
        raise
    return outputs.save([done[number] for number in sorted(done)])


def _killed(task: Task) -> Graded:
    """The result of a student whose worker died. It has no key, so the next run tries again."""
    student, own = task.student, _as_submission(task.student)
    is_agent = bool(student.team.agent) if isinstance(student, RosterRow) else task.settings.agents
    marks = _unjudged(is_agent, task.settings, "The process that graded it was killed.")
    marks.name, marks.id = own.name, own.id
    return Graded(marks, attempt=own.attempt, folder=own.folder, late=own.late)


def _unjudged(is_agent: bool, settings: ClassSettings, reason: str) -> Marks:
    if is_agent:
        return unplayed("", chosen_section(settings.section), None, reason)
    return Marks("", [Mark(check, None, reason) for check in CHECKS])
