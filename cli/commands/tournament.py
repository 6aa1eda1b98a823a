"""`c3 tournament`: its flags, and its tables of standings and of trials."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Exit, Option

from c3.cli import options
from c3.cli.options import BoardFlags
from c3.cli.progress import StageBars
from c3.cli.team_flags import TeamFlags, takes_team_flags
from c3.cli.terminal import print_json, print_table, warn
from c3.solver import run_tournament
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.classroom.checkout import READY
from c3.solver.classroom.tournaments.publishing import INDEX
from c3.solver.classroom.tournaments.standings import Standing, as_cells
from c3.solver.classroom.tournaments.tournament import Trial


@takes_team_flags
def run(
    *,
    roster: Annotated[
        Path,
        Argument(metavar="ROSTER.csv", help="Columns team and agent, or username."),
    ],
    out: Annotated[
        Path, Option(metavar="DIR", help="The folder for the results, to publish whole.")
    ],
    games: Annotated[
        int | None,
        Option(metavar="N", help="Games for a pairing; even. By default, what fits in a night."),
    ] = None,
    flags: BoardFlags,
    time: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = None,
    openings: Annotated[
        int, Option(metavar="N", help="Start each pair of games after N random moves.")
    ] = 0,
    teams: TeamFlags,
    show_output: Annotated[
        bool, Option("--show-output", help="Put what each agent prints on its team's page.")
    ] = False,
    private: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the teams' code and logs; OUT.private by default."),
    ] = None,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Games at once, one a core at most.")] = 1,
    check: Annotated[bool, Option("--check", help="Only fetch, build and try each team.")] = False,
    fresh: Annotated[
        bool, Option("--fresh", help="Archive an unfinished run; start anew.")
    ] = False,
    resume: Annotated[
        bool, Option("--resume", help="Go on with an unfinished run, however old.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Replace files in OUT that no tournament wrote.")
    ] = False,
    no_review: Annotated[bool, Option("--no-review", help="Do not mark mistakes.")] = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Run a round robin, and write its standings and a site. An unfinished run is resumed.

    \b
    Example:
      c3 tournament roster.csv --games 2 --out results
    """
    with closing(StageBars()) as bars:
        results = run_tournament(
            roster,
            out,
            flags.setup(default="walls"),
            games,
            time_ms=time,
            seed=seed,
            openings=openings,
            show_output=show_output,
            private=private,
            jobs=jobs,
            check=check,
            fresh=fresh,
            resume=resume,
            force=force,
            review=not no_review,
            db=db,
            progress=bars.show,
            on_notice=bars.tell,
            **teams.options(),
        )
    if check:
        print_trials(cast(list[Trial], results), as_json)
        raise Exit(int(any(trial.status != READY for trial in results)))
    print_standings(cast(list[Standing], results), as_json)
    warn(f"the site is {out / INDEX}")


def print_standings(standings: list[Standing], as_json: bool) -> None:
    if as_json:
        for row in standings:
            print_json(row._asdict())
        return
    shown = Standing._fields[: Standing._fields.index("place") + 1]
    rows = []
    for row in standings:
        cells = as_cells(row._replace(commit=row.commit[:10]))
        rows.append([*(cells[column] for column in shown), _what_is_unsettled(row)])
    print_table([*shown, "unsettled"], rows)


def _what_is_unsettled(row: Standing) -> str:
    if row.rank is None or row.rank_settled:
        return ""
    ranks, references = f"rank {row.best_rank} to {row.worst_rank}", row.unsettled_references
    return f"{ranks}; against {', '.join(references)}" if references else ranks


def print_trials(trials: list[Trial], as_json: bool) -> None:
    if as_json:
        for trial in trials:
            print_json(trial._asdict())
    else:
        rows = [(t.team, t.status, t.commit[:10], t.detail.split("\n")[0]) for t in trials]
        print_table(Trial._fields, rows)
