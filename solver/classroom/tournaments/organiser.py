"""The stages of a tournament, from building its teams to writing its site."""

from contextlib import closing
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.match import OnProgress, Progress
from c3.solver.arena.records import describe_result
from c3.solver.arena.review import review_game
from c3.solver.classroom.checkout import NO_BRANCH, READY, Workshop
from c3.solver.classroom.roster import DEFAULT_BRANCH, TOURNAMENT_BRANCH
from c3.solver.classroom.tournaments.fixtures import players, round_robin, round_robin_size, trials
from c3.solver.classroom.tournaments.playing import Venue
from c3.solver.classroom.tournaments.run import Run
from c3.solver.classroom.tournaments.run_folder import RunFolder
from c3.solver.classroom.tournaments.saved_games import SavedGames, saved_games
from c3.solver.classroom.tournaments.site import draft_site
from c3.solver.classroom.tournaments.standings import Scoreboard, Standing
from c3.solver.classroom.tournaments.umpire import Umpire
from c3.solver.errors import C3Error, Notice, OnNotice, Retry
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.wording import counted
from c3.solver.search.clock import Deadline

REVIEW_MS = 2000  # For each move.


class Trial(NamedTuple):
    """Whether a team could play."""

    team: str
    status: str  # A checkout's, or "forfeits".
    commit: str
    detail: str


class Organiser(NamedTuple):
    """All that a run needs and that does not decide its games. The folder must be locked."""

    folder: RunFolder
    workshop: Workshop
    db: Path
    jobs: int
    progress: OnProgress
    on_notice: OnNotice

    def hold(self, wanted: Run, *, seed_given: bool, fresh: bool, review: bool) -> list[Standing]:
        """Play the run, or what is left of it, and publish the results."""
        unfinished = self.folder.unfinished(wanted, seed_given, fresh, self.on_notice)
        run = self._prepared(unfinished or wanted)
        if not (names := {team.team for team in players(run)}):
            raise _nobody_can_play(run)
        if not unfinished:
            self.folder.begin(run, self.on_notice)
        total = round_robin_size(len(names), run.games)
        with saved_games(self.folder.path, total, names, with_output=run.show_output) as games:
            self._play_remaining(run, games, total)
            standings = self._publish(run, games, review)
        self.folder.finish(run)
        return standings

    def try_teams(self, wanted: Run) -> list[Trial]:
        """Fetch, build and play each team once. No result is touched."""
        run = self._prepared(wanted)
        results = {
            team.team: Trial(team.team, *checkout)
            for team, checkout in zip(run.teams, run.checkouts, strict=True)
        }
        fixtures = trials(run)
        with closing(self._venue(run).play(fixtures)) as played:
            for done, (record, _, _) in enumerate(played, 1):
                if record.forfeited_by(0):
                    name = record.names[0]
                    results[name] = results[name]._replace(status="forfeits", detail=record.detail)
                    self.on_notice(Notice(describe_result(record)))
                self.progress(Progress("playing", done, len(fixtures), record))
        return list(results.values())

    def _prepared(self, run: Run) -> Run:
        """Fetch and build. A resumed run goes back to its commits, and keeps who is in and out."""
        checkouts = []
        self.progress(Progress("building", 0, len(run.teams)))
        for team, pinned in zip_longest(run.teams, run.checkouts):
            if pinned and pinned.status != READY:
                # Format 1 stored these uncensored.
                checkout = pinned._replace(detail=self.workshop.censor(team)(pinned.detail))
            else:
                checkout = self.workshop.prepare(team, pinned.commit if pinned else "")
            if checkout.status != READY:
                self.on_notice(Notice(f"{team.team}: {checkout.status}: {checkout.detail}"))
            if pinned and pinned.status != checkout.status:
                raise C3Error(
                    f"cannot resume without {team.team}; mend that, or add ", Retry(fresh=True)
                )
            checkouts.append(checkout)
            self.progress(Progress("building", len(checkouts), len(run.teams)))
        return run._replace(checkouts=checkouts)

    def _venue(self, run: Run) -> Venue:
        return Venue(Umpire(self.workshop, run.time_ms, self.db), self.jobs, self.on_notice)

    def _play_remaining(self, run: Run, games: SavedGames, total: int) -> None:
        if saved := len(games):
            so_far = counted(saved, "game")
            self.on_notice(Notice(f"resuming the run of {run.started}, with {so_far} played"))
        self.progress(Progress("playing", saved, total))
        if saved == total:
            return
        venue = self._venue(run)
        venue.call_roll(players(run), run.setup.game)
        remaining = (fixture for fixture in round_robin(run) if fixture.number not in games)
        with closing(venue.play(remaining)) as played:
            for done, (record, printed, _) in enumerate(played, saved + 1):
                games.add(record, printed)
                self.progress(Progress("playing", done, total, record))
        games.sync()

    def _publish(self, run: Run, games: SavedGames, review: bool) -> list[Standing]:
        reviewer = Evaluator(self.db, on_notice=self.on_notice) if review else None
        scoreboard, total = Scoreboard(run), len(games)
        self.progress(Progress("reviewing", 0, total))
        with draft_site(self.folder.path, run, self.folder.archive_name(run)) as site:
            for done, (record, printed) in enumerate(games, 1):
                clock = partial(Deadline, REVIEW_MS)
                reviewed = review_game(record, reviewer, clock) if reviewer else None
                scoreboard.add(record, reviewed)
                site.add_game(record, reviewed, printed)
                self.progress(Progress("reviewing", done, total))
            site.publish(standings := scoreboard.standings())
        return standings


def _nobody_can_play(run: Run) -> C3Error:
    error = C3Error("no team can play, so the last results stay as they are")
    if any(one.detail.startswith(f"{NO_BRANCH} {TOURNAMENT_BRANCH};") for one in run.checkouts):
        return C3Error(error, "; for default branches, add ", Retry(branch=DEFAULT_BRANCH))
    return error
