from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from c3.cli import options
from c3.cli.marks import print_results
from c3.cli.progress import StageBars
from c3.cli.team_flags import TeamFlags, takes_team_flags
from c3.cli.terminal import print_json, tell
from c3.solver import grade
from c3.solver.classroom.grading.card import DEFAULT_SEED
from c3.solver.classroom.grading.sections import DEFAULT_SECTION, SECTIONS
from c3.solver.errors import Notice

TARGET_HELP = (
    "A Connect 3 submission (a folder or a zip file), a download of them or of agents, a roster, "
    f"or an agent: {options.AGENT_HELP}."
)
SECTION_HELP = f"For agents: {', '.join(SECTIONS)}; {DEFAULT_SECTION} by default."
POINTS_HELP = "Each check's points, and parts to mark by hand: winner=20,analysis=10."
FORCE_HELP = "Replace a file of another kind, marks for later work, or marks in the gradebook."


@takes_team_flags
def run(
    *,
    target: Annotated[str, Argument(metavar="TARGET", help=TARGET_HELP)],
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Keep marks.csv, and a page for each, here.")
    ] = None,
    points: Annotated[str | None, Option(metavar="NAME=N,...", help=POINTS_HELP)] = None,
    gradebook: Annotated[
        Path | None, Option(metavar="FILE", help="Fill a copy of the platform's export.")
    ] = None,
    column: Annotated[str, Option(metavar="NAME", help="The gradebook's column to fill.")] = "",
    results: Annotated[
        Path | None, Option(metavar="FILE", help="Write one submission's Gradescope results.")
    ] = None,
    jobs: Annotated[int, Option(min=1, metavar="N", help="How many at once, one a core.")] = 1,
    section: Annotated[str | None, Option(metavar="NAME", help=SECTION_HELP)] = None,
    time: options.ClockOrUsual = None,
    seed: options.Seed = DEFAULT_SEED,
    out: options.RecordsOut = None,
    teams: TeamFlags,
    regrade: Annotated[
        bool, Option("--regrade", help="Grade unchanged work again. Hand marks are kept.")
    ] = False,
    force: Annotated[bool, Option("--force", help=FORCE_HELP)] = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Grade an agent, a Connect 3 submission or a whole class, and exit with 1 unless all pass.

    Their code runs in a sandbox. --time replaces the usual 2,000 ms, and scales every other
    clock and time limit with it.

    \b
    Example:
      c3 grade solution --section connect
    """
    notices: list[Notice] = []  # Told last, so that a long table does not hide them.
    try:
        with closing(StageBars()) as bars:
            everyone = grade(
                target,
                report=report,
                points=points,
                gradebook=gradebook,
                column=column,
                results=results,
                section=section,
                time_ms=time,
                seed=seed or 0,
                jobs=jobs,
                out=out,
                regrade=regrade,
                force=force,
                db=db,
                progress=bars.show,
                on_notice=notices.append,
                **teams.options(),
            )
        if as_json:
            for marks in everyone:
                print_json(marks.as_fields())
        else:
            print_results(everyone)
    finally:
        for notice in notices:
            tell(notice)
    raise Exit(0 if all(marks.passed for marks in everyone) else 1)
