"""The stages of a tournament, from building its teams to writing its site."""

from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from c3.solver.display.wording import counted, describe_result
from c3.solver.errors import C3Error, Notice, Retry
from c3.solver.matches.oracle import forgiving_evaluator
from c3.solver.matches.progress import OnNotice, OnProgress, Progress
from c3.solver.matches.records import Record
from c3.solver.tournaments.checkout import READY, prepare
from c3.solver.tournaments.fixtures import play_all, round_robin, seats, trials
from c3.solver.tournaments.run_folder import STANDINGS, Run, RunFolder
from c3.solver.tournaments.site import write_site
from c3.solver.tournaments.standings import Standing, rank_teams, write_standings


class Trial(NamedTuple):
    """Whether a team could play."""

    team: str
    status: str  # A checkout's, or "forfeits".
    commit: str
    detail: str


class Organiser(NamedTuple):
    """All that a run needs and that does not decide its games. The folder must be locked."""

    folder: RunFolder
    home: Path  # The roster's folder.
    db: Path
    jobs: int
    progress: OnProgress
    on_notice: OnNotice

    def hold(self, wanted: Run, *, seed_given: bool, fresh: bool, review: bool) -> list[Standing]:
        """Play the run, or what is left of it, and publish the results."""
        unfinished = self.folder.unfinished(wanted, seed_given, fresh)
        run = self._prepared(unfinished or wanted)
        if all(checkout.status != READY for checkout in run.checkouts):
            raise C3Error("no team can play, so the last results stay as they are")
        if not unfinished:
            self.folder.begin(run)
        records = self._play_remaining(run)
        standings = rank_teams(run, records)
        write_standings(self.folder.path / STANDINGS, standings)
        reviewer = forgiving_evaluator(self.db, self.on_notice) if review else None
        write_site(self.folder.path, run, standings, records, reviewer, self.progress)
        self.folder.pin(run._replace(finished=True))
        return standings

    def try_teams(self, wanted: Run) -> list[Trial]:
        """Fetch, build and play each team once. No result is touched."""
        run = self._prepared(wanted)
        results = {
            team.team: Trial(team.team, *checkout)
            for team, checkout in zip(run.teams, run.checkouts, strict=True)
        }
        fixtures = trials(run, seats(run, self.home, self.folder.clones), self.db)
        with closing(play_all(fixtures, self.jobs)) as played:
            for done, record in enumerate(played, 1):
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
                checkout = pinned
            else:
                commit = pinned.commit if pinned else ""
                checkout = prepare(team, self.home, self.folder.clones, commit)
            if checkout.status != READY:
                self.on_notice(Notice(f"{team.team}: {checkout.status}: {checkout.detail}"))
            if pinned and pinned.status != checkout.status:
                raise C3Error(
                    f"cannot resume without {team.team}; mend that, or add ", Retry(fresh=True)
                )
            checkouts.append(checkout)
            self.progress(Progress("building", len(checkouts), len(run.teams)))
        return run._replace(checkouts=checkouts)

    def _play_remaining(self, run: Run) -> list[Record]:
        fixtures = round_robin(run, seats(run, self.home, self.folder.clones), self.db)
        records = self.folder.saved_games()
        saved = {record.number for record in records}
        if saved:
            so_far = counted(len(saved), "game")
            self.on_notice(Notice(f"resuming the run of {run.started}, with {so_far} played"))
        remaining = [fixture for fixture in fixtures if fixture.number not in saved]
        self.progress(Progress("playing", len(saved), len(fixtures)))
        with closing(play_all(remaining, self.jobs)) as played:
            for done, record in enumerate(played, len(saved) + 1):
                self.folder.save_game(record)
                records.append(record)
                self.progress(Progress("playing", done, len(fixtures), record))
        return sorted(records, key=lambda record: record.number or 0)
