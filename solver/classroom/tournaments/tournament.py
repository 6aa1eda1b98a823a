"""A tournament from its roster to its site: check the request, build, play, review, publish."""

import dataclasses
import os
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

from msgspec.structs import replace

from c3.solver.arena.agents.registry import command_of
from c3.solver.arena.conditions import (
    MAX_GAMES,
    GameSpec,
    chosen_seed,
    chosen_setup,
    fair_jobs,
    game_count,
    opening_length,
)
from c3.solver.arena.match import OnProgress, Progress
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.arena.review import review_game
from c3.solver.classroom.checkout import BUILD_FAILED, READY, Builder, Checkout
from c3.solver.classroom.confinement import answer_stores, enforceable, has_code
from c3.solver.classroom.git import NO_BRANCH
from c3.solver.classroom.options import TeamOptions, chosen_team_setup
from c3.solver.classroom.roster import (
    DEFAULT_BRANCH,
    TOURNAMENT_BRANCH,
    Team,
    read_roster,
)
from c3.solver.classroom.steps import SERVERS_FAULT
from c3.solver.classroom.tournaments import schedule
from c3.solver.classroom.tournaments.folder import (
    DamagedRunError,
    GameArguments,
    PinnedTeam,
    Run,
    RunFolder,
    SavedGames,
)
from c3.solver.classroom.tournaments.migration import migrate
from c3.solver.classroom.tournaments.playing import Contestant, play_games
from c3.solver.classroom.tournaments.site import draft_site
from c3.solver.classroom.tournaments.standings import Scoreboard, Standing
from c3.solver.errors import C3Error, InputError, Notice, OnNotice, Retry, Setting
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.wording import counted
from c3.solver.search.clock import Deadline
from c3.solver.system.arguments import as_path, callback, milliseconds
from c3.solver.system.faults import MachineError, shortages_as_faults
from c3.solver.system.sandbox.scratch import scratch_folder
from c3.solver.tables.table import Folder, table_folder

REVIEW_MS = 2000  # For each move.
OLD_HOURS = 20  # Less than a day, so that a nightly job counts last night's run as old.
SPARRING_PARTNER = "(random)"  # No roster can give this name.


class Trial(NamedTuple):
    """Whether a team could play."""

    team: str
    status: str  # A checkout's, or "forfeits".
    commit: str
    detail: str


class _Context(NamedTuple):
    """What the stages need besides the run itself."""

    folder: RunFolder
    builder: Builder
    contestants: dict[str, Contestant]  # By name. Each is added when it has been built.
    db: Path
    jobs: int
    progress: OnProgress
    on_notice: OnNotice


def run_tournament(
    roster: str | os.PathLike[str],
    out: str | os.PathLike[str],
    game: GameSpec = None,
    games: int | None = None,
    *,
    time_ms: int = DEFAULT_CLOCK_MS,
    seed: int | None = None,
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    layout: int | str | None = None,
    openings: int = 0,
    show_output: bool = False,
    private: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    check: bool = False,
    fresh: bool = False,
    resume: bool = False,
    force: bool = False,
    review: bool = True,
    db: Folder = None,
    progress: OnProgress | None = None,
    on_notice: OnNotice | None = None,
    **team_options: Unpack[TeamOptions],
) -> list[Standing] | list[Trial]:
    """Run or resume a round robin, and write its folder. With `check`, only try each team."""
    # 1. Check the request.
    progress, on_notice = callback("progress", progress), callback("on_notice", on_notice)
    if fresh and resume:
        raise InputError(Setting("fresh"), " and ", Setting("resume"), " contradict each other")
    defaults, profile, policy = chosen_team_setup(team_options)
    setup, time_ms = chosen_setup(game, rows, cols, connect, layout), milliseconds(time_ms)
    openings, roster = opening_length(openings, setup), as_path("roster", roster).absolute()
    teams = read_roster(roster, defaults)
    policy = enforceable(policy, sum(map(has_code, teams)), on_notice, is_class=True)
    usual_games = schedule.usual_games(setup, openings, time_ms, len(teams))
    wanted = Run(
        name="",  # It gets one when it begins.
        started=datetime.now().replace(microsecond=0),
        rules=GameArguments.of(setup.game),
        random_walls=setup.random_walls,
        games=usual_games if games is None else game_count(games),
        layouts_a_cycle=schedule.matchdays(len(teams)),
        time_ms=time_ms,
        seed=chosen_seed(seed),
        openings=openings,
        profile=profile,
        show_output=bool(show_output),
        teams=sorted(map(PinnedTeam.of, teams), key=lambda team: team.team.lower()),
    )
    if (total := wanted.total_games) > MAX_GAMES and not check:
        raise InputError(f"that is {total:,} games, over the limit of {MAX_GAMES:,}")
    if openings:
        deque(schedule.rounds_of(wanted), maxlen=0)  # Any that cannot be drawn is refused now.

    # 2. Open the folder.
    folder = RunFolder(
        as_path("out", out), None if private is None else as_path("private", private)
    )
    inputs = [roster, *_local_code(teams, roster.parent)]
    folder.refuse_to_overwrite(inputs, force)
    for path in inputs:
        if path.resolve().is_relative_to(folder.path.resolve()):
            on_notice(Notice(f"move {path} out of {folder.path} before you publish that folder"))
            break
    db, jobs = table_folder(db), fair_jobs(jobs, on_notice)
    with _stopping_on_faults(), folder.locked(), scratch_folder() as scratch:
        closed = [roster, folder.path, folder.private, *answer_stores(db)]
        policy = dataclasses.replace(policy, scratch=scratch)
        builder = Builder(roster.parent, folder.clones, policy, wanted.profile, teams, closed)
        context = _Context(folder, builder, {}, db, jobs, progress, on_notice)
        migrate(folder, builder, on_notice)
        if check:
            _tell_size(context, wanted, len(teams))
            return _try_teams(context, wanted)

        # 3. Go on with the unfinished run, or begin a new one.
        given = [
            name for name, value in {"games": games, "seed": seed}.items() if value is not None
        ]
        if run := None if fresh else _run_to_resume(context, wanted, given, resume):
            _tell_size(context, run, run.total_games)
            _build_again(context, run)
        else:
            _tell_size(context, wanted, total)
            run = _begin(context, _built(context, wanted))

        # 4. Play, review and publish.
        with folder.games(run) as saved:
            _play_remaining(context, run, saved)
            standings = _publish(context, run, saved, review)
        folder.finish(run)
    has_failures = any(row.forfeits or row.status == BUILD_FAILED for row in standings)
    if has_failures and (logs := folder.logs(run.name)).exists():
        on_notice(Notice(f"the output of forfeits and failed builds is in {logs}, a file a team"))
    return standings


@contextmanager
def _stopping_on_faults() -> Iterator[None]:
    try:
        with shortages_as_faults():
            yield
    except MachineError as error:
        advice = ". No team is blamed. Mend that, and the same command goes on where it stopped"
        raise MachineError(error, advice) from None


def _local_code(teams: list[Team], home: Path) -> Iterator[Path]:
    """The files and folders on this machine that the roster names."""
    for team in teams:
        if team.repo:
            names = [Path(team.repo)]
        else:
            words = command_of(team.agent, home / team.dir) or []
            names = [Path(team.dir, word) for word in words]
            if team.dir:
                names.append(Path(team.dir))
        yield from (home / name for name in names if os.path.exists(home / name))  # noqa: PTH110 (never raises)


def _tell_size(context: _Context, run: Run, games: int) -> None:
    seconds = games * schedule.longest_game_seconds(run.setup, run.openings, run.time_ms)
    worst = timedelta(seconds=round(seconds / context.jobs))
    size = f"{run.setup}: {len(run.teams)} teams, {games:,} games"
    context.on_notice(Notice(f"{size}; at worst {worst} with ", Retry(jobs=context.jobs)))


# Resuming


def _run_to_resume(context: _Context, wanted: Run, given: list[str], any_age: bool) -> Run | None:
    """The unfinished run, if it is still wanted. `given` names the settings that must match too."""
    folder = context.folder
    try:
        run = folder.pinned()
    except DamagedRunError:
        if folder.run_may_be_mended():
            raise
        context.on_notice(Notice("run.json holds no run; archiving any games, to start anew"))
        return None
    if run is None or run.finished:
        return None
    is_old = wanted.started.timestamp() - run.started.timestamp() > OLD_HOURS * 3600
    label = _difference(run, wanted, given)
    if is_old and not any_age and (news := _news(context, run, label)):
        since = f" since the unfinished run of {run.name} began; archiving that run, to start anew"
        context.on_notice(Notice(news, since))
        return None
    if label:
        raise InputError(
            f"{folder.path} holds an unfinished run with another ",
            label,
            "; repeat its command to resume it, or add ",
            Retry(fresh=True),
            " to archive it",
        )
    return replace(run, show_output=wanted.show_output)


def _news(context: _Context, run: Run, difference: str | Setting | None) -> Notice | None:
    """What has changed since a run began, if anything has."""
    if difference:
        return Notice("the ", difference, " has changed")
    commits = {team.team: team.commit for team in run.teams}
    for team in context.builder.teams:
        try:
            if team.repo and context.builder.fetch(team) != commits.get(team.team):
                return Notice(f"{team.team} has pushed")
        except MachineError:
            raise
        except (C3Error, OSError, RuntimeError):
            continue  # A repository that cannot be fetched has no news.
    return None


def _difference(run: Run, wanted: Run, given: list[str]) -> str | Setting | None:
    if {team.row for team in run.teams} != {team.row for team in wanted.teams}:
        return "roster"
    if run.setup != wanted.setup:
        return "board"
    for name in ("time_ms", "openings", "profile", *given):
        if getattr(run, name) != getattr(wanted, name):
            return Setting(name)
    return None


# The stages


def _prepare(
    context: _Context, teams: list[PinnedTeam], or_last: bool, is_trial: bool = False
) -> Iterator[PinnedTeam]:
    """Fetch and build each team: at its pinned commit if it has one, or else at its newest."""
    context.progress(Progress("building", 0, len(teams)))
    builder, rows = context.builder, {team.team: team for team in context.builder.teams}
    for done, pinned in enumerate(teams, 1):
        team = rows[pinned.team]
        try:
            checkout = builder.prepare(team, pinned.commit, or_last=or_last)
        except MachineError as error:
            if not is_trial:
                raise MachineError(f"cannot build {team.team}: ", error) from None
            checkout = Checkout(BUILD_FAILED, detail=f"{error}; {SERVERS_FAULT}")
        entry = checkout.program or team.agent
        context.contestants[team.team] = Contestant(entry, builder.censor(team), context.db)
        if checkout.status != READY:
            context.on_notice(Notice(f"{team.team}: {checkout.status}: {checkout.detail}"))
        yield replace(
            pinned, status=checkout.status, commit=checkout.commit, detail=checkout.detail
        )
        context.progress(Progress("building", done, len(teams)))


def _built(context: _Context, wanted: Run) -> Run:
    run = replace(wanted, teams=list(_prepare(context, wanted.teams, or_last=True)))
    if not run.players:
        error = C3Error("no team can play, so the last results stay as they are")
        if any(team.detail.startswith(f"{NO_BRANCH} {TOURNAMENT_BRANCH};") for team in run.teams):
            raise C3Error(error, "; for default branches, add ", Retry(branch=DEFAULT_BRANCH))
        raise error
    return replace(run, layouts_a_cycle=schedule.matchdays(len(run.players)))


def _begin(context: _Context, run: Run) -> Run:
    """Only the cause of a failed build is published. Its output goes to the team's private log."""

    def published(team: PinnedTeam) -> PinnedTeam:
        is_private = team.status == BUILD_FAILED and not run.show_output
        detail = team.detail.partition("\n")[0] if is_private else team.detail
        return replace(team, detail=context.contestants[team.team].censor(detail))

    begun = context.folder.begin(replace(run, teams=list(map(published, run.teams))))
    for team in run.teams:
        if team.status == BUILD_FAILED:
            context.folder.log(begun, team.team, team.detail)
    return begun


def _build_again(context: _Context, run: Run) -> None:
    """A resumed run goes back to its commits, and keeps who is in and who is out."""
    for team in _prepare(context, [team for team in run.teams if team.can_play], or_last=False):
        if not team.can_play:
            raise C3Error(
                f"cannot resume without {team.team}; mend that, or add ", Retry(fresh=True)
            )


def _try_teams(context: _Context, wanted: Run) -> list[Trial]:
    """Fetch, build and play each team once, as the first player. No result is touched."""
    run = replace(wanted, teams=list(_prepare(context, wanted.teams, or_last=False, is_trial=True)))
    trials = {t.team: Trial(t.team, t.status, t.commit, t.detail) for t in run.teams}
    round_, partner = next(schedule.rounds_of(run)), SPARRING_PARTNER
    games = [
        schedule.ScheduledGame(number, (name, partner), round_)
        for number, name in enumerate(run.players)
    ]
    anyone = next(iter(context.contestants.values()))
    contestants = context.contestants | {partner: anyone._replace(entry="random")}
    results = play_games(games, contestants, run.time_ms, context.jobs, context.on_notice)
    with closing(results):
        for done, (record, _, faults, _) in enumerate(results, 1):
            if 0 in faults:
                name = record.names[0]
                trials[name] = trials[name]._replace(status="forfeits", detail=faults[0])
                context.on_notice(Notice(f"{name} forfeits ({record.ending}): {faults[0]}"))
            context.progress(Progress("playing", done, len(games), record))
    return [trials[team.team] for team in context.builder.teams]


def _play_remaining(context: _Context, run: Run, saved: SavedGames) -> None:
    played, total = len(saved), run.total_games
    if played:
        so_far = counted(played, "game")
        context.on_notice(Notice(f"resuming the run of {run.name}, with {so_far} played"))
    context.progress(Progress("playing", played, total))
    if played == total:
        return
    results = play_games(
        (game for game in schedule.round_robin(run) if game.number not in saved),
        {name: context.contestants[name] for name in run.players},
        run.time_ms,
        context.jobs,
        context.on_notice,
        roll_call=run.setup.game,
    )
    with closing(results):
        for done, (record, printed, faults, _) in enumerate(results, played + 1):
            for side, fault in faults.items():
                heading = f"Game {record.number}, against {record.names[1 - side]}"
                context.folder.log(run, record.names[side], f"{heading}: {fault}")
            saved.add(record, printed)
            context.progress(Progress("playing", done, total, record))
    saved.sync()


def _publish(context: _Context, run: Run, saved: SavedGames, review: bool) -> list[Standing]:
    reviewer = Evaluator(context.db, on_notice=context.on_notice) if review else None
    scoreboard, total, clock = Scoreboard(run), len(saved), partial(Deadline, REVIEW_MS)
    context.progress(Progress("reviewing", 0, total))
    with draft_site(context.folder, run) as site:
        for done, (record, printed) in enumerate(saved, 1):
            reviewed = review_game(record, reviewer, clock) if reviewer else None
            scoreboard.add(record, reviewed)
            site.add_game(record, reviewed, printed)
            context.progress(Progress("reviewing", done, total))
        site.publish(standings := scoreboard.standings())
    return standings
