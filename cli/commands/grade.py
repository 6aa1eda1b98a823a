import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from c3.cli import options
from c3.cli.marks import print_card, print_class, print_marks
from c3.cli.progress import StageBars
from c3.cli.terminal import print_json, progress_bar, tell, warn
from c3.solver import Evaluator
from c3.solver.arena.agents.registry import COMMAND_PREFIX, built_in
from c3.solver.arena.agents.rust import DEFAULT_PROFILE, chosen_profile
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.classroom.grading.card_marks import card_marks
from c3.solver.classroom.grading.classes import Terms, Work, grade_all, submissions_in, teams_in
from c3.solver.classroom.grading.connect3.files import module_of, tidy
from c3.solver.classroom.grading.connect3.unpacking import OTHER_ARCHIVES, is_zip
from c3.solver.classroom.grading.marks import Marks
from c3.solver.classroom.grading.report_card import DEFAULT_SEED, grade_agent
from c3.solver.classroom.grading.reports import Report
from c3.solver.classroom.grading.sections import DEFAULT_SECTION, SECTIONS, chosen_section
from c3.solver.classroom.roster import NO_DEFAULTS, Defaults
from c3.solver.errors import InputError, quoted
from c3.solver.system.arguments import as_path
from c3.solver.tables.table import table_folder

TARGET_HELP = (
    "A Connect 3 submission (a folder or a zip file), a folder of them, a roster, "
    f"or an agent: {options.AGENT_HELP}."
)
SECTION_HELP = f"For agents: {', '.join(SECTIONS)}; {DEFAULT_SECTION} by default."


def run(
    target: Annotated[str, Argument(metavar="TARGET", help=TARGET_HELP)],
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write marks.csv, and a page for each, here.")
    ] = None,
    jobs: Annotated[int, Option(min=1, metavar="N", help="How many at once, one a core.")] = 1,
    section: Annotated[str | None, Option(metavar="NAME", help=SECTION_HELP)] = None,
    time: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = DEFAULT_SEED,
    out: options.RecordsOut = None,
    agent: options.Agent = "",
    branch: options.Branch = "",
    folder: options.Dir = "",
    build: options.Build = "",
    adapter: options.Adapter = False,
    profile: options.Profile = DEFAULT_PROFILE,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Grade an agent, a Connect 3 submission or a whole class, and exit with 1 unless all pass.

    Their code runs with your rights. --time replaces the usual 2,000 ms, and scales every other
    clock and time limit with it.

    \b
    Example:
      c3 grade solution --section tictactoe
    """
    chosen_section(section)
    terms = Terms(section, time, seed or 0, table_folder(db))
    defaults, path = Defaults(agent, branch, folder, build, adapter), _path_of(target)
    is_roster = path is not None and not (path.is_dir() or is_zip(path))
    if not is_roster and (defaults != NO_DEFAULTS or profile != DEFAULT_PROFILE):
        raise InputError("--agent, --branch, --dir, --build, --adapter and --profile need a roster")
    if path and out:
        raise InputError("--out takes the games of one agent; for marks, give --report DIR")
    if path is None:
        everyone = [_grade_one_agent(target, terms, out, report, as_json)]
    elif is_roster:
        with teams_in(path, defaults, chosen_profile(profile)) as entries:
            names = [entry.team.team for entry in entries]
            everyone = _grade_class(entries, names, terms, jobs, report, as_json)
    elif section:
        raise InputError(f"--section is for agents, and {target} holds Connect 3 submissions")
    else:
        with submissions_in(path) as found:
            everyone = _grade_class(
                found, [one.name for one in found], terms, jobs, report, as_json
            )
    raise Exit(0 if all(marks.passed for marks in everyone) else 1)


def _path_of(target: str) -> Path | None:
    """None for an agent, whose name comes before a folder's."""
    if built_in(target) or target.lower().startswith(COMMAND_PREFIX):
        if os.path.isdir(target):  # noqa: PTH112 (never raises)
            warn(f"grading the built-in agent; for the folder, give .{os.sep}{target}")
        return None
    path = as_path("target", target)
    if not target or not os.path.exists(path):  # noqa: PTH110 (never raises)
        if path.suffix.lower() == ".py" or not (path.suffix or "/" in target or os.sep in target):
            return None
        raise InputError(f"there is no file or folder {quoted(target)}")
    if path.is_file() and path.suffix.lower() in OTHER_ARCHIVES:
        raise InputError(f"of archives, only zip files are read; unpack {target} first")
    if path.is_file() and path.suffix.lower() == ".py":
        if module_of(path):
            warn(f"grading {target} as an agent; for a Connect 3 submission, give its folder")
        return None
    return path


def _grade_one_agent(
    agent: str, terms: Terms, out: Path | None, folder: Path | None, as_json: bool
) -> Marks:
    section, time_ms, seed, db = terms
    evaluator, report = Evaluator(db, on_notice=tell), folder and Report(folder, [agent])
    with closing(StageBars()) as bars:
        card = grade_agent(
            agent, section, evaluator, time_ms=time_ms, seed=seed, out=out, progress=bars.show
        )
    marks = card_marks(tidy(agent), agent, seed, card)
    if report:
        report.add(0, marks)
        _finish(report)
    if as_json:
        print_json(marks.as_fields())
    else:
        print_card(agent, seed, card)
    return marks


def _grade_class(
    works: Sequence[Work],
    names: list[str],
    terms: Terms,
    jobs: int,
    folder: Path | None,
    as_json: bool,
) -> list[Marks]:
    report, graded = folder and Report(folder, names), {}
    with progress_bar("graded", len(works)) as bar, closing(grade_all(works, terms, jobs)) as done:
        for index, marks in done:
            graded[index] = marks
            if report:
                report.add(index, marks)
            bar.update()
    everyone = [graded[index] for index in sorted(graded)]
    if report:
        _finish(report)
    if as_json:
        for marks in everyone:
            print_json(marks.as_fields())
    elif len(everyone) == 1:
        print_marks(everyone[0])
    else:
        print_class(everyone)
    return everyone


def _finish(report: Report) -> None:
    report.write_sheet()
    warn(f"the marks are in {report.sheet}")
