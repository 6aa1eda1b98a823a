"""A tournament as one call: its arguments, its limits, and how long it may take."""

import os
from datetime import datetime, timedelta
from math import comb

from c3.solver.errors import InputError, Notice, Retry
from c3.solver.matches.conditions import MAX_GAMES, GameSpec, chosen_seed, chosen_setup, game_count
from c3.solver.matches.oracle import chosen_tables
from c3.solver.matches.progress import OnNotice, OnProgress
from c3.solver.matches.referee import DEFAULT_CLOCK_MS
from c3.solver.system.arguments import as_path, callback, milliseconds, whole_number
from c3.solver.system.machine import usable_cores
from c3.solver.tables.table import Folder
from c3.solver.tournaments.fixtures import worst_case_seconds
from c3.solver.tournaments.organiser import Organiser, Trial
from c3.solver.tournaments.roster import read_roster
from c3.solver.tournaments.run_folder import Run, RunFolder
from c3.solver.tournaments.standings import Standing


def run_tournament(
    roster: str | os.PathLike[str],
    out: str | os.PathLike[str],
    game: GameSpec = None,
    games: int = 2,
    *,
    time_ms: int = DEFAULT_CLOCK_MS,
    seed: int | None = None,
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    layout: int | str | None = None,
    jobs: int = 1,
    check: bool = False,
    fresh: bool = False,
    review: bool = True,
    db: Folder = None,
    progress: OnProgress | None = None,
    on_notice: OnNotice | None = None,
) -> list[Standing] | list[Trial]:
    """Run or resume a round robin, and write its folder. With `check`, only try each team."""
    setup, games = chosen_setup(game, rows, cols, connect, layout), game_count(games)
    roster, folder = as_path("roster", roster), RunFolder(as_path("out", out))
    started, teams = datetime.now().isoformat(timespec="seconds"), read_roster(roster)
    wanted = Run(started, setup, games, milliseconds(time_ms), chosen_seed(seed), teams, [])
    progress, on_notice = callback("progress", progress), callback("on_notice", on_notice)
    jobs = _fair_jobs(whole_number("jobs", jobs, least=1), on_notice)
    _size_up(wanted, len(teams) if check else comb(len(teams), 2) * games, jobs, on_notice)

    home = roster.absolute().parent
    organiser = Organiser(folder, home, chosen_tables(db), jobs, progress, on_notice)
    with folder.locked():
        if check:
            return organiser.try_teams(wanted)
        return organiser.hold(wanted, seed_given=seed is not None, fresh=fresh, review=review)


def _fair_jobs(jobs: int, on_notice: OnNotice) -> int:
    if jobs > (cores := usable_cores()):
        reason = ": a game needs a core, or its clock is unfair"
        on_notice(Notice("using ", Retry(jobs=cores), reason))
    return min(jobs, cores)


def _size_up(run: Run, total: int, jobs: int, on_notice: OnNotice) -> None:
    if total > MAX_GAMES:
        raise InputError(f"that is {total:,} games, over the limit of {MAX_GAMES:,}")
    worst = timedelta(seconds=round(worst_case_seconds(run.setup, total, run.time_ms) / jobs))
    size = f"{run.setup}: {len(run.teams)} teams, {total:,} games"
    on_notice(Notice(f"{size}; at worst {worst} with ", Retry(jobs=jobs)))
