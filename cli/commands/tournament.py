from contextlib import closing
from datetime import datetime, timedelta
from itertools import zip_longest
from math import comb
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from c3.cli.input import options
from c3.cli.input.board_flags import BoardFlags
from c3.cli.output.standings import print_standings, write_standings
from c3.cli.output.terminal import print_json, print_table, progress_bar, warn
from c3.cli.web.site import write_site
from c3.solver.display.wording import counted, describe_result
from c3.solver.errors import C3Error, InputError
from c3.solver.matches.match import MAX_GAMES, check_game_count, fresh_seed
from c3.solver.matches.records import Record
from c3.solver.matches.referee import DEFAULT_CLOCK_MS
from c3.solver.system.machine import usable_cores
from c3.solver.tables.table import table_folder
from c3.solver.tournaments import tournament
from c3.solver.tournaments.checkout import READY, Checkout, prepare
from c3.solver.tournaments.roster import read_roster
from c3.solver.tournaments.run_folder import INDEX, STANDINGS, Run, RunFolder
from c3.solver.tournaments.standings import rank_teams


def run(
    *,
    roster: Annotated[
        Path, Argument(metavar="ROSTER.csv", help="Columns team and agent, at least.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the run and its site.")],
    games: options.Games = 2,
    flags: BoardFlags,
    time: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = None,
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
    setup = flags.setup(default="walls")
    check_game_count(games)
    teams, home, folder = read_roster(roster), roster.absolute().parent, RunFolder(out)
    if jobs > usable_cores():
        warn(
            f"using --jobs {(jobs := usable_cores())}: a game needs a core, or its clock is unfair"
        )
    total = len(teams) if check else comb(len(teams), 2) * games
    if total > MAX_GAMES:
        raise InputError(f"that is {total:,} games, over the limit of {MAX_GAMES:,}")
    worst = timedelta(seconds=round(tournament.worst_case_seconds(setup, total, time) / jobs))
    warn(f"{setup}: {len(teams)} teams, {total:,} games; at worst {worst} with --jobs {jobs}")

    started = datetime.now().isoformat(timespec="seconds")
    wanted = Run(started, setup, games, time, fresh_seed() if seed is None else seed, teams, [])
    with folder.locked():
        if check:
            raise Exit(_check(_prepared(wanted, home, folder), home, folder, jobs, db, as_json))
        unfinished = folder.unfinished(wanted, seed is not None, fresh)
        this_run = _prepared(unfinished or wanted, home, folder)
        if all(checkout.status != READY for checkout in this_run.checkouts):
            raise C3Error("no team can play, so the last results stay as they are")
        if not unfinished:
            folder.begin(this_run)
        records = _play_remaining(this_run, home, folder, jobs, db)
        standings = rank_teams(this_run, records)
        write_standings(folder.path / STANDINGS, standings)
        reviewer = None if no_review else options.forgiving_evaluator(db)
        write_site(folder.path, this_run, standings, records, reviewer)
        folder.pin(this_run._replace(finished=True))
    print_standings(standings, as_json)
    warn(f"the site is {out / INDEX}")


def _prepared(run: Run, home: Path, folder: RunFolder) -> Run:
    """Fetch and build. A resumed run goes back to its commits, and keeps who is in and out."""
    checkouts = []
    with progress_bar("teams", len(run.teams), desc="building") as bar:
        for team, pinned in zip_longest(run.teams, run.checkouts):
            if pinned and pinned.status != READY:
                checkout = pinned
            else:
                checkout = prepare(team, home, folder.clones, pinned.commit if pinned else "")
            if checkout.status != READY:
                bar.clear()
                warn(f"{team.team}: {checkout.status}: {checkout.detail}")
            if pinned and pinned.status != checkout.status:
                raise C3Error(f"cannot resume without {team.team}; mend that, or add --fresh")
            checkouts.append(checkout)
            bar.update()
    return run._replace(checkouts=checkouts)


def _play_remaining(
    run: Run, home: Path, folder: RunFolder, jobs: int, db: Path | None
) -> list[Record]:
    fixtures = tournament.round_robin(
        run, tournament.seats(run, home, folder.clones), table_folder(db)
    )
    records = folder.saved_games()
    done = {record.number for record in records}
    if done:
        warn(f"resuming the run of {run.started}, with {counted(len(done), 'game')} played")
    remaining = [fixture for fixture in fixtures if fixture.number not in done]
    with (
        progress_bar("games", len(fixtures), initial=len(done)) as bar,
        closing(tournament.play_all(remaining, jobs)) as played,
    ):
        for record in played:
            folder.save_game(record)
            records.append(record)
            bar.update()
    return sorted(records, key=lambda record: record.number or 0)


def _check(
    run: Run, home: Path, folder: RunFolder, jobs: int, db: Path | None, as_json: bool
) -> int:
    results = dict(zip((team.team for team in run.teams), run.checkouts, strict=True))
    fixtures = tournament.trials(run, tournament.seats(run, home, folder.clones), table_folder(db))
    for record in tournament.play_all(fixtures, jobs):
        if record.forfeited_by(0):
            name = record.names[0]
            results[name] = Checkout("forfeits", results[name].commit, record.detail)
            warn(describe_result(record))
    if as_json:
        for name, result in results.items():
            print_json({"team": name, **result._asdict()})
    else:
        rows = [
            (name, r.status, r.commit[:10], r.detail.split("\n")[0]) for name, r in results.items()
        ]
        print_table(("team", "status", "commit", "detail"), rows)
    return int(any(result.status != READY for result in results.values()))
