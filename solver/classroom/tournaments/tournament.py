"""A tournament as one call: its arguments, its limits, and how long it may take."""

import os
from collections import deque
from datetime import datetime, timedelta

from c3.solver.arena.agents.rust import DEFAULT_PROFILE, chosen_profile
from c3.solver.arena.conditions import (
    MAX_GAMES,
    GameSpec,
    chosen_seed,
    chosen_setup,
    fair_jobs,
    game_count,
    opening_length,
)
from c3.solver.arena.match import OnProgress
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.classroom.checkout import Workshop
from c3.solver.classroom.roster import Defaults, read_roster
from c3.solver.classroom.tournaments.fixtures import round_robin_size, rounds_of, worst_case_seconds
from c3.solver.classroom.tournaments.organiser import Organiser, Trial
from c3.solver.classroom.tournaments.run import Run
from c3.solver.classroom.tournaments.run_folder import RunFolder
from c3.solver.classroom.tournaments.standings import Standing
from c3.solver.errors import InputError, Notice, OnNotice, Retry
from c3.solver.system.arguments import as_path, callback, milliseconds, refusal
from c3.solver.tables.table import Folder, table_folder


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
    openings: int = 0,
    agent: str = "",
    repo: str = "",
    branch: str = "",
    dir: str = "",
    build: str = "",
    adapter: bool = False,
    profile: str = DEFAULT_PROFILE,
    show_output: bool = False,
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
    cells = {"agent": agent, "repo": repo, "branch": branch, "dir": dir, "build": build}
    for name, value in cells.items():
        if not isinstance(value, str):
            raise refusal(name, "text", value)
    wanted = Run(
        datetime.now().isoformat(timespec="seconds"),
        setup,
        games,
        milliseconds(time_ms),
        chosen_seed(seed),
        read_roster(roster, Defaults(**cells, adapter=bool(adapter))),
        checkouts=[],
        openings=opening_length(openings, setup),
        profile=chosen_profile(profile),
        show_output=bool(show_output),
    )
    progress, on_notice = callback("progress", progress), callback("on_notice", on_notice)
    jobs = fair_jobs(jobs, on_notice)
    teams = len(wanted.teams)
    _size_up(wanted, teams if check else round_robin_size(teams, games), jobs, on_notice)
    if wanted.openings:
        deque(rounds_of(wanted), maxlen=0)  # Any that cannot be drawn is refused now.

    workshop = Workshop(roster.absolute().parent, folder.clones, wanted.profile)
    organiser = Organiser(folder, workshop, table_folder(db), jobs, progress, on_notice)
    with folder.locked():
        if check:
            return organiser.try_teams(wanted)
        return organiser.hold(wanted, seed_given=seed is not None, fresh=fresh, review=review)


def _size_up(run: Run, total: int, jobs: int, on_notice: OnNotice) -> None:
    if total > MAX_GAMES:
        raise InputError(f"that is {total:,} games, over the limit of {MAX_GAMES:,}")
    worst = timedelta(seconds=round(worst_case_seconds(run, total) / jobs))
    size = f"{run.setup}: {len(run.teams)} teams, {total:,} games"
    on_notice(Notice(f"{size}; at worst {worst} with ", Retry(jobs=jobs)))
