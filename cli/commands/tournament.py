from contextlib import closing
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Exit, Option

from c3.cli.input import options, roster_flags
from c3.cli.input.board_flags import BoardFlags
from c3.cli.output.stages import StageBars
from c3.cli.output.standings import print_standings, print_trials
from c3.cli.output.terminal import warn
from c3.solver.agents.cargo import DEFAULT_PROFILE
from c3.solver.matches.referee import DEFAULT_CLOCK_MS
from c3.solver.tournaments.checkout import READY
from c3.solver.tournaments.organiser import Trial
from c3.solver.tournaments.publishing import INDEX
from c3.solver.tournaments.standings import Standing
from c3.solver.tournaments.tournament import run_tournament


def run(
    *,
    roster: Annotated[
        Path,
        Argument(
            metavar="ROSTER.csv", help="Columns team and agent, or GitHub Classroom's export."
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the run and its site.")],
    games: options.Games = 2,
    flags: BoardFlags,
    time: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = None,
    openings: Annotated[
        int, Option(metavar="N", help="Start each pair of games after N random moves.")
    ] = 0,
    agent: roster_flags.Agent = "",
    branch: roster_flags.Branch = "",
    folder: roster_flags.Dir = "",
    build: roster_flags.Build = "",
    adapter: roster_flags.Adapter = False,
    profile: roster_flags.Profile = DEFAULT_PROFILE,
    show_output: Annotated[
        bool, Option("--show-output", help="Put what each agent prints on its team's page.")
    ] = False,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Games at once, one a core at most.")] = 1,
    check: Annotated[bool, Option("--check", help="Only fetch, build and try each team.")] = False,
    fresh: Annotated[
        bool, Option("--fresh", help="Archive an unfinished run; start anew.")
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
            agent=agent,
            branch=branch,
            dir=folder,
            build=build,
            adapter=adapter,
            profile=profile,
            show_output=show_output,
            jobs=jobs,
            check=check,
            fresh=fresh,
            review=not no_review,
            db=db,
            progress=bars.show,
            on_notice=bars.tell,
        )
    if check:
        print_trials(cast(list[Trial], results), as_json)
        raise Exit(int(any(trial.status != READY for trial in results)))
    print_standings(cast(list[Standing], results), as_json)
    warn(f"the site is {out / INDEX}")
