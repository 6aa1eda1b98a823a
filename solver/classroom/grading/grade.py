"""`grade`: from an agent, a download or a roster to the marks, the report and the gradebook."""

import json
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from filelock import FileLock

from c3.solver.arena.agents.registry import COMMAND_PREFIX, AgentSpec, Entrant, as_entrant, built_in
from c3.solver.arena.match import OnProgress, Progress
from c3.solver.arena.records import holds_records
from c3.solver.classroom.cargo import DEFAULT_PROFILE, chosen_profile
from c3.solver.classroom.checkout import Builder
from c3.solver.classroom.confinement import (
    AGENT_MEMORY,
    PathSpec,
    Spell,
    answer_stores,
    chosen_policy,
    enforceable,
    has_code,
)
from c3.solver.classroom.grading import files
from c3.solver.classroom.grading.card import DEFAULT_SEED, grade_agent, unplayed
from c3.solver.classroom.grading.connect3.checks import CHECKS
from c3.solver.classroom.grading.downloads import Submission, read_download
from c3.solver.classroom.grading.gradebook import Gradebook, read_gradebook
from c3.solver.classroom.grading.marks import Graded, Marks, Points, chosen_points
from c3.solver.classroom.grading.report import OWN_COLUMNS, Report, replace_files, results_file
from c3.solver.classroom.grading.sections import SECTIONS, chosen_section
from c3.solver.classroom.grading.students import (
    NO_CODE,
    RosterRow,
    Rules,
    digest_of,
    grade_student,
    kind_of_work,
)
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
from c3.solver.system.files import require_replaceable
from c3.solver.system.machine import usable_cores
from c3.solver.system.sandbox.scratch import scratch_folder
from c3.solver.system.workers import map_in_workers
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
    agent: str = "",
    repo: str = "",
    branch: str = "",
    dir: str = "",
    build: str = "",
    adapter: bool = False,
    profile: str = DEFAULT_PROFILE,
    unconfined: bool = False,
    allow: PathSpec | Iterable[PathSpec] = (),
    agent_memory: int | str | None = None,
    force: bool = False,
    db: Folder = None,
    progress: OnProgress | None = None,
    on_notice: OnNotice | None = None,
    spell: Spell = str,
) -> list[Marks]:
    """Grade an agent, a submission, a download of them or a roster. One result for each student."""
    cells = {"agent": agent, "repo": repo, "branch": branch, "dir": dir, "build": build}
    for name, value in (cells | {"column": column}).items():
        if not isinstance(value, str):
            raise refusal(name, "text", value)
    usual_memory = AGENT_MEMORY if results is None else GRADESCOPE_MEMORY
    rules = Rules(
        section and chosen_section(section),
        None if time_ms is None else milliseconds(time_ms),
        whole_number("seed", seed),
        table_folder(db),
        Defaults(**cells, adapter=bool(adapter)),
        chosen_profile(profile),
        chosen_policy(unconfined, allow, agent_memory, spell, usual_memory),
    )
    if results is not None:
        rules = rules._replace(seconds=GRADESCOPE_SECONDS)
    jobs = min(whole_number("jobs", jobs, least=1), usable_cores())  # Agents have clocks.
    progress, tell = callback("progress", progress), callback("on_notice", on_notice)
    named = {"report": report, "gradebook": gradebook, "results": results, "out": out}
    folder, export, results_path, records = (
        None if value is None else as_path(name, value) for name, value in named.items()
    )
    outputs = Outputs(folder, export, results_path, records, column, bool(force), tell)
    if points is not None:
        titles = [one.title for requirements in SECTIONS.values() for one in requirements]
        outputs.points = chosen_points(points, [*CHECKS, *titles], OWN_COLUMNS)

    with paths_as_input(), ExitStack() as cleanup:
        outputs.check(target)
        scratch = cleanup.enter_context(scratch_folder())
        rules = rules._replace(policy=replace(rules.policy, scratch=scratch))
        closed = [*filter(None, (folder, export, results_path, records)), *answer_stores(rules.db)]
        with outputs.results_on_failure():
            path = _path_of(target, tell)
            if path is None:
                _refuse_settings(rules, "a roster or a download", *Defaults._fields, "profile")
                outputs.prepare(len(SECTIONS[chosen_section(section)]))
                alone = _grade_one_agent(target, rules, closed, outputs.out, progress, tell)
                return outputs.save([alone])
            if out is not None:
                raise InputError(
                    Setting("out"),
                    " takes the games of one agent; for marks, give ",
                    Setting("report"),
                )
            students, rules = _students_in(path, rules, closed, results is not None, cleanup, tell)
            if results is not None and len(students) > 1:
                raise InputError(
                    Setting("results"), f" is for one submission, but {path} holds {len(students)}"
                )
            earlier = outputs.prepare(
                len(SECTIONS[chosen_section(section)] if rules.agents else CHECKS)
            )
            done: list[Graded] = []
            try:
                progress(Progress("grading", 0, len(students)))
                with closing(_grade_all(students, rules, earlier, jobs)) as graded:
                    for one in graded:
                        one.source = files.tidy(path.resolve().name)
                        done.append(one)
                        progress(Progress("grading", len(done), len(students)))
            except BaseException:
                if done:  # What is finished need not be graded again.
                    outputs.save(done, is_finished=False)
                raise
            return outputs.save(done)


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


def _refuse_settings(rules: Rules, needed: str, *names: str) -> None:
    given = rules.defaults._asdict() | {"profile": rules.profile}
    usual = NO_DEFAULTS._asdict() | {"profile": DEFAULT_PROFILE}
    for name in names:
        if given[name] != usual[name]:
            raise InputError(Setting(name), f" needs {needed}")


def _grade_one_agent(
    agent: AgentSpec,
    rules: Rules,
    closed: list[Path],
    out: Path | None,
    progress: OnProgress,
    tell: OnNotice,
) -> Graded:
    entrant, evaluator = as_entrant("target", agent), shared_evaluator(rules.db, on_notice=ignore)
    team = Team("agent", entrant.name, "", "", "", "", reference=False, adapter=False)
    name, work = files.tidy(entrant.name), digest_of(Path(entrant.name))
    if isinstance(agent, str | os.PathLike) and has_code(team):
        policy = enforceable(rules.policy, 1, tell, is_class=False)
        builds = cast(Path, policy.scratch) / "builds"
        checkout = Builder(Path.cwd(), builds, policy, None, closed=closed).prepare(team)
        if not checkout.program:
            reason = f"It does not start: {checkout.detail}"
            return Graded(unplayed(name, chosen_section(rules.section), False, reason), work)
        entrant = Entrant(name, checkout.program.make)
    marks = grade_agent(
        entrant._replace(name=name),
        rules.section,
        evaluator,
        rules.time_ms,
        rules.seed,
        seconds=rules.seconds,
        out=out,
        progress=progress,
    )
    return Graded(marks, work)


def _students_in(
    path: Path, rules: Rules, closed: list[Path], only_one: bool, cleanup: ExitStack, tell: OnNotice
) -> tuple[Sequence[Submission | RosterRow], Rules]:
    """Their files last until `cleanup` closes. The rules come back knowing what kind they are."""
    if not (path.is_dir() or files.is_zip(path)):
        teams = read_roster(path, rules.defaults, playing=False)
        programs = sum(map(has_code, teams))
        policy = enforceable(rules.policy, programs, tell, is_class=True)
        home, clones = path.absolute().parent, cast(Path, policy.scratch) / "clones"
        builder = Builder(home, clones, policy, rules.profile, teams, [path, *closed])
        agents = any(team.agent for team in teams)
        rules = rules._replace(agents=agents, policy=builder.common_policy)
        return [RosterRow(team, builder) for team in teams], rules
    _refuse_settings(rules, "a roster", "repo", "branch")
    download = cleanup.enter_context(read_download(path, only_one=only_one))
    kind = kind_of_work(download.submissions)
    is_named = bool(rules.defaults.agent or rules.defaults.adapter)
    if kind == "connect3" and not is_named:
        if rules.section:
            raise InputError(
                Setting("section"), f" is for agents, and {path} holds Connect 3 submissions"
            )
        _refuse_settings(rules, "a roster, or a download of agents", "dir", "build", "profile")
    agents = kind == "agents" or is_named or bool(rules.section)
    if kind is None and not (agents or only_one or download.is_from_platform):
        raise InputError(f"{path} {NO_CODE}, and no agent, at any depth")
    if download.left_over:
        tell(Notice(f"left over, as no student's: {', '.join(download.left_over)}"))
    is_class = len(download.submissions) > 1
    policy = enforceable(rules.policy, 1, tell, is_class=is_class)
    uploads = [upload.path for one in download.submissions for upload in one.uploads]
    private = [*closed, *([path, *uploads] if is_class else [])]
    policy = replace(
        policy, hidden=tuple(filter(policy.may_read, [*private, cast(Path, policy.scratch)]))
    )
    return download.submissions, rules._replace(agents=agents, policy=policy)


def _grade_all(
    students: Sequence[Submission | RosterRow], rules: Rules, report: Report | None, jobs: int
) -> Generator[Graded, None, None]:
    def earlier(student: Submission | RosterRow) -> Graded | None:
        name, id = (
            (student.team.team, "")
            if isinstance(student, RosterRow)
            else (student.name, student.id)
        )
        record = report and report.find(name, id)
        return record.graded if record else None

    tasks = [(student, rules, earlier(student)) for student in students]
    return map_in_workers(grade_student, tasks, min(jobs, len(tasks)))


@dataclass
class Outputs:
    """The files that a run writes."""

    report: Path | None
    gradebook: Path | None
    results: Path | None
    out: Path | None
    column: str
    force: bool
    tell: OnNotice
    points: Points | None = None
    _gradebook: Gradebook | None = None

    @property
    def filled_gradebook(self) -> Path | None:
        if self.report is None or self.gradebook is None:
            return None
        return self.report / f"{self.gradebook.stem}-filled{self.gradebook.suffix}"

    def check(self, target: AgentSpec) -> None:
        """Refuse to replace an input, or without `force` a file of another kind."""
        if self.gradebook and not self.report:
            raise InputError(
                Setting("gradebook"), " is filled in a copy, which needs ", Setting("report")
            )
        if self.column and not self.gradebook:
            raise InputError(Setting("column"), " needs ", Setting("gradebook"))
        words = os.fspath(target) if isinstance(target, str | os.PathLike) else ""
        inputs = [words, *words.removeprefix(COMMAND_PREFIX).split(), self.gradebook or ""]
        sheet = self.report and self.report / files.SHEET
        written: list[tuple[str, Path | None, Callable[[Path], object]]] = [
            ("results", self.results, lambda path: _is_json_with(path, "tests")),
            ("out", self.out, holds_records),
            ("report", self.filled_gradebook, read_gradebook),
            ("report", self.report, lambda _: True),
            ("report", sheet, lambda _: True),  # The report judges its own sheet.
        ]
        for setting, path, is_of_its_kind in written:
            if path is None:
                continue
            others = [other for _, other, _ in written if other and other is not path]
            if any(os.path.realpath(other) == os.path.realpath(path) for other in others):
                raise InputError(f"{path} is named for two outputs")
            require_replaceable(path, is_of_its_kind, inputs, force=self.force, setting=setting)

    def prepare(self, checks: int) -> Report | None:
        """Open all that will be needed, so that a bad file costs no grading."""
        if self.results and not self.results.exists():
            self._write_no_results("Grading was stopped before its end.")
        if self.report is None:
            return None
        self.report.mkdir(parents=True, exist_ok=True)
        report = Report(self.report, self.force)
        if self.gradebook:
            out_of = sum((self.points or report.points).values()) or checks
            self._gradebook = Gradebook(self.gradebook, self.column, out_of)
        return report

    @contextmanager
    def results_on_failure(self) -> Iterator[None]:
        """Gradescope shows a student nothing but the results, so they must give the cause."""
        try:
            yield
        except InputError as error:
            if self.results and not _is_json_with(self.results, "tests", filled=True):
                self._write_no_results(f"It could not be graded: {error}.")
            raise

    def save(self, done: list[Graded], is_finished: bool = True) -> list[Marks]:
        if self.report is None:
            everyone = [one.marks.weighted(self.points or {}) for one in done]
            self._write_results(everyone[0])
            return everyone
        with FileLock(self.report / ".lock"):
            report = Report(self.report, self.force)  # Again: the teacher may have typed meanwhile.
            report.points = self.points or report.points
            students, notices = zip(*map(report.update, done), strict=True)
            more, remarks = {}, list(filter(None, notices))
            if self._gradebook and self.filled_gradebook and is_finished:
                remarks += self._gradebook.fill(report.everyone())
                remarks.append(Notice(f"the gradebook to import is {self.filled_gradebook}"))
                more[self.filled_gradebook] = self._gradebook.sheet.to_bytes()
            report.save(more)
        everyone = list(map(report.marks_of, students))
        self._write_results(everyone[0])
        flagged = (marks for marks in report.everyone() if marks.flags)
        remarks += (Notice(f"{marks.name}: {'; '.join(marks.flags)}") for marks in flagged)
        for remark in (*remarks, Notice(f"the marks are in {self.report / files.SHEET}")):
            self.tell(remark)
        return everyone

    def _write_results(self, marks: Marks) -> None:
        if self.results:
            replace_files({self.results: results_file(marks)})

    def _write_no_results(self, reason: str) -> None:
        self._write_results(Marks(f"{reason} A person has to mark it.", []))


def _is_json_with(path: Path, field: str, *, filled: bool = False) -> bool:
    """Whether the file is a JSON object with this field."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        fields = json.loads(file.read(files.MAX_BYTES))
        return isinstance(fields, dict) and (bool(fields.get(field)) if filled else field in fields)
    return False
