"""A tournament's folder: what a run pins there, its games so far, and the earlier runs."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from c3.solver.errors import C3Error, InputError, Retry, Setting
from c3.solver.games.game import new_game
from c3.solver.games.setup import Setup
from c3.solver.matches.records import Record, format_record, parse_record
from c3.solver.system.arguments import paths_as_input
from c3.solver.system.files import whole_file
from c3.solver.tables.table import describe_rules
from c3.solver.tournaments.checkout import Checkout
from c3.solver.tournaments.roster import Team

RUN_FORMAT = 1
PINS, GAMES, STANDINGS, INDEX, SITE = (
    "run.json",
    "games.jsonl",
    "standings.csv",
    "index.html",
    "site",
)
RESULTS = (GAMES, STANDINGS, INDEX, SITE)


class Run(NamedTuple):
    """All that decides a run's games."""

    started: str  # Local time, in ISO 8601.
    setup: Setup
    games: int
    time_ms: int
    seed: int
    teams: list[Team]
    checkouts: list[Checkout]  # One for each team.
    finished: bool = False


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.clones = self.path / ".clones"

    @contextmanager
    def locked(self) -> Iterator[None]:
        with paths_as_input():
            self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise C3Error(f"another tournament is running in {self.path}") from None
        with lock:
            yield

    def unfinished(self, wanted: Run, seed_given: bool, fresh: bool) -> Run | None:
        """The run to resume, which must be the one that is wanted."""
        earlier = self.pinned()
        if earlier is None or earlier.finished or fresh:
            return None
        labels: dict[str, str | Setting] = {"teams": "roster", "setup": "board"}
        labels |= {name: Setting(name) for name in ["games", "time_ms"] + ["seed"] * seed_given}
        for name, label in labels.items():
            if getattr(earlier, name) != getattr(wanted, name):
                raise InputError(
                    f"{self.path} holds an unfinished run with another ",
                    label,
                    "; repeat its command to resume it, or add ",
                    Retry(fresh=True),
                    " to archive it",
                )
        return earlier

    def pinned(self) -> Run | None:
        """The run that is here, finished or not."""
        path = self.path / PINS
        if not path.exists():
            if taken := [name for name in RESULTS if (self.path / name).exists()]:
                raise InputError(
                    f"{self.path} holds {taken[0]} but no run; choose another ", Setting("out")
                )
            return None
        try:
            fields = json.loads(path.read_bytes())
            if (version := fields.pop("format")) != RUN_FORMAT:
                raise C3Error(f"{path} has format {version}, but this c3 reads {RUN_FORMAT}")
            setup = Setup(new_game(**fields.pop("rules")), fields.pop("random_walls"))
            teams = [Team(**team) for team in fields.pop("teams")]
            checkouts = [Checkout(**checkout) for checkout in fields.pop("checkouts")]
            return Run(setup=setup, teams=teams, checkouts=checkouts, **fields)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise C3Error(f"{path} is damaged ({error}); choose another ", Setting("out")) from None

    def pin(self, run: Run) -> None:
        fields: dict[str, Any] = {"format": RUN_FORMAT, **run._asdict()}
        setup = fields.pop("setup")
        fields |= {"rules": describe_rules(setup.game), "random_walls": setup.random_walls}
        for name in ("teams", "checkouts"):
            fields[name] = [item._asdict() for item in fields.pop(name)]
        with whole_file(self.path / PINS) as file:
            file.write(json.dumps(fields, indent=1).encode())

    def saved_games(self) -> list[Record]:
        """The games so far. A last record that was cut short is dropped, to be played again."""
        path = self.path / GAMES
        records = []
        with path.open("a+b") as file:
            file.seek(0)
            for number, row in enumerate(file, 1):
                if not row.endswith(b"\n"):
                    file.truncate(file.tell() - len(row))
                    break
                try:
                    records.append(parse_record(row.decode(errors="replace")))
                except InputError as error:
                    raise C3Error(
                        f"{path}, line {number}: ",
                        error,
                        "; delete that line, or use ",
                        Retry(fresh=True),
                    ) from None
        return records

    def save_game(self, record: Record) -> None:
        with (self.path / GAMES).open("a") as file:
            file.write(format_record(record) + "\n")

    def begin(self, run: Run) -> None:
        """Archive the earlier run, and pin this one. The old site stays up until there is a new."""
        if earlier := self.pinned():
            self._archive(earlier)
            (self.path / GAMES).unlink(missing_ok=True)
        self.pin(run)

    def _archive(self, run: Run) -> None:
        """Copy a run under its date. The pins go last, so that this too can resume."""
        date, pins = run.started[:10], (self.path / PINS).read_bytes()
        for nth in count(1):
            place = self.path / "archive" / (f"{date}.{nth}" if nth > 1 else date)
            if not (place / PINS).exists():
                break
            if (place / PINS).read_bytes() == pins and not (self.path / GAMES).exists():
                return
        place.mkdir(parents=True, exist_ok=True)
        for name in RESULTS if run.finished else [GAMES]:
            if (source := self.path / name).is_dir():
                shutil.copytree(source, place / name, dirs_exist_ok=True)
            elif source.exists():
                shutil.copyfile(source, place / name)
        with whole_file(place / PINS) as file:
            file.write(pins)
