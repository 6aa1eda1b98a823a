"""A tournament's folder: the run that is in it, and the earlier ones."""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from c3.solver.classroom.tournaments.censor import without_credentials
from c3.solver.classroom.tournaments.publishing import (
    ARCHIVE,
    INDEX,
    SITE,
    STANDINGS,
    copy_to_archive,
    finish_publishing,
)
from c3.solver.classroom.tournaments.run import DamagedRunError, Run, as_pinned, read_run, write_run
from c3.solver.classroom.tournaments.saved_games import GAMES, PRINTED
from c3.solver.errors import C3Error, InputError, Notice, OnNotice, Retry, Setting
from c3.solver.system.arguments import paths_as_input
from c3.solver.system.files import whole_file

PINS = "run.json"
RESULTS = (GAMES, STANDINGS, INDEX, SITE)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.clones = self.path / ".clones"
        self._pins, self._games = self.path / PINS, self.path / GAMES

    @contextmanager
    def locked(self) -> Iterator[None]:
        with paths_as_input():
            self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise C3Error(f"another tournament is running in {self.path}") from None
        with lock:
            finish_publishing(self.path)
            yield

    def unfinished(
        self, wanted: Run, seed_given: bool, fresh: bool, on_notice: OnNotice
    ) -> Run | None:
        """The run to resume, which must be the one that is wanted."""
        try:
            earlier = self.pinned()
        except DamagedRunError:
            if not fresh and self._pins.read_bytes().strip(b"\0 \r\n"):
                raise  # It may be mended, as an empty one cannot.
            on_notice(Notice(f"{self._pins} cannot be read; archiving its games, to start anew"))
            return None
        if earlier is None or earlier.finished or fresh:
            return None
        if label := _difference(earlier, wanted, seed_given):
            raise InputError(
                f"{self.path} holds an unfinished run with another ",
                label,
                "; repeat its command to resume it, or add ",
                Retry(fresh=True),
                " to archive it",
            )
        with_tokens = {team.team: team for team in wanted.teams}
        teams = [with_tokens[team.team] for team in earlier.teams]
        return earlier._replace(teams=teams, show_output=wanted.show_output)

    def pinned(self) -> Run | None:
        """The run that is here, finished or not."""
        if self._pins.exists():
            return read_run(self._pins)
        if taken := [name for name in RESULTS if (self.path / name).exists()]:
            raise InputError(
                f"{self.path} holds {taken[0]} but no run; choose another ", Setting("out")
            )
        return None

    def begin(self, run: Run, on_notice: OnNotice) -> None:
        """Archive the earlier run, and pin this one. The old site stays up until there is a new."""
        if self._games.exists():
            self._archive(on_notice)
        for name in (PRINTED, GAMES):
            (self.path / name).unlink(missing_ok=True)
        write_run(self._pins, run)

    def finish(self, run: Run) -> None:
        write_run(self._pins, run._replace(finished=True))
        (self.path / PRINTED).unlink(missing_ok=True)

    def archive_name(self, run: Run) -> str:
        """The name that the run here will have in the archive."""
        return self._places(run.started[:10])[-1].name

    def _places(self, day: str) -> list[Path]:
        """A day's runs in the archive, and then the place for its next."""
        places = []
        for nth in count(1):
            places.append(self.path / ARCHIVE / (f"{day}.{nth}" if nth > 1 else day))
            if not (places[-1] / PINS).exists():
                break
        return places

    def _archive(self, on_notice: OnNotice) -> None:
        """Copy the run under its date. The pins go last, so that this too can resume."""
        try:
            run = read_run(self._pins)
            day, has_site = run.started[:10], run.finished
            failures = zip(run.teams, (checkout.detail for checkout in run.checkouts), strict=True)
            exposed = [team.team for team, text in failures if without_credentials(text) != text]
        except DamagedRunError:
            day, has_site = str(date.fromtimestamp(self._pins.stat().st_mtime)), self._site_is_new()
            exposed = []
        *taken, place = self._places(day)
        if taken and all(self._is_copied(name, taken[-1]) for name in (PINS, GAMES)):
            return
        place.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self._games, place / GAMES)
        if has_site:
            copy_to_archive(self.path, place)
            for team in exposed:
                _hide_token(place / SITE / f"{team}.html", on_notice)
        with whole_file(place / PINS) as file:
            file.write(self._pins.read_bytes())

    def _site_is_new(self) -> bool:
        """Whether it is that of the games here, and not one that is in the archive already."""
        if not (standings := self.path / STANDINGS).exists():
            return False
        return standings.stat().st_mtime >= self._games.stat().st_mtime or not any(
            self._is_copied(STANDINGS, place) for place in self.path.glob(f"{ARCHIVE}/*")
        )

    def _is_copied(self, name: str, place: Path) -> bool:
        with suppress(FileNotFoundError, NotADirectoryError):
            return filecmp.cmp(self.path / name, place / name, shallow=False)
        return False


def _hide_token(page: Path, on_notice: OnNotice) -> None:
    """A site of format 1 shows a failed fetch as git worded it."""
    with suppress(FileNotFoundError):
        text = page.read_bytes().decode(errors="replace")
        page.write_bytes(without_credentials(text).encode())
        on_notice(Notice(f"the last run's page {page.name} showed a token; renew that token"))


def _difference(earlier: Run, wanted: Run, seed_given: bool) -> str | Setting | None:
    if {*map(as_pinned, earlier.teams)} != {*map(as_pinned, wanted.teams)}:
        return "roster"
    if earlier.setup != wanted.setup:
        return "board"
    for name in ["games", "time_ms", "openings", "profile"] + ["seed"] * seed_given:
        if getattr(earlier, name) != getattr(wanted, name):
            return Setting(name)
    return None
