"""A tournament's folder: the run that is in it, that run's games, and the earlier runs.

Everything in the folder may be published. What may not, such as the teams' code and what their
agents printed, is in a second, private folder.
"""

import json
import os
import re
import shutil
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime
from math import comb
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Self

import msgspec
from filelock import FileLock, Timeout
from msgspec import Meta, Struct
from msgspec.structs import replace

from c3.solver.arena.agents.registry import built_in
from c3.solver.arena.records import Record, format_record, parse_record
from c3.solver.classroom.cargo import DEFAULT_PROFILE
from c3.solver.classroom.checkout import LAST_FETCHED, READY, fingerprint
from c3.solver.classroom.git import COMMIT
from c3.solver.classroom.roster import NO_REPO, Team
from c3.solver.classroom.tournaments.publishing import (
    ARCHIVE,
    INDEX,
    SITE,
    STANDINGS,
    copy_to_archive,
    finish_publishing,
)
from c3.solver.errors import C3Error, InputError, Retry, Setting
from c3.solver.games.game import Game, new_game
from c3.solver.games.setup import Setup
from c3.solver.system.arguments import paths_as_input
from c3.solver.system.files import whole_file

FORMAT = 3
RUN, GAMES = "run.json", "games.jsonl"

# A day, and which run of that day it is, from the second on.
RUN_NAME = re.compile(r"\A([0-9]{4}-[0-9]{2}-[0-9]{2})(?:\.([0-9]{1,9}))?\Z")
TEAM_NAME = re.compile(r"\A[A-Za-z0-9][\w.-]{0,99}\Z")
REPLAYS_PREFIX = "games-"  # With the run's name, this is the site's folder of replays.

PRIVATE_NOTE = "PRIVATE.txt"
PRIVATE_TEXT = "c3 keeps the code and the logs of a tournament's teams here. Do not publish them.\n"

# What the first bytes of each file that we write hold, even after a spreadsheet has saved it.
_SIGNATURES = {
    RUN: rb'"format"|"started"',
    GAMES: rb'"moves"|"format"',
    STANDINGS: rb"(?i)rank\W+team\W+wins",
    INDEX: rb"<title>Tournament of",
}
_HEAD_BYTES = 1024

Printed = tuple[str, str]  # By the first player's agent, and by the second's.
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]


class PinnedTeam(Struct, frozen=True):
    """A team as a run holds it. Its row of the roster is private, so only fingerprints are here."""

    team: Annotated[str, Meta(pattern=TEAM_NAME.pattern)]
    row: str = ""
    origin: str = ""  # Of where its code is, which stays when it is renamed. "" if it has none.
    reference: bool = False
    adapter: bool = False
    status: str = READY  # These three are its checkout's.
    commit: Annotated[str, Meta(pattern=rf"\A(?:{COMMIT}|)\Z")] = ""
    detail: str = ""

    @classmethod
    def of(cls, team: Team) -> Self:
        repo = team.repo.rstrip("/").removesuffix(".git")
        has_code = team.repo != NO_REPO and not built_in(team.agent)
        origin = fingerprint(repo, team.dir, "" if repo else team.agent) if has_code else ""
        return cls(team.team, fingerprint(*team), origin, team.reference, team.adapter)

    @property
    def can_play(self) -> bool:
        return self.status in (READY, LAST_FETCHED)


class GameArguments(Struct, frozen=True, kw_only=True):
    """The arguments of `new_game`."""

    name: str
    rows: int
    cols: int
    connect: int = 3
    walls: Count = 0

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(
            name=game.name, rows=game.rows, cols=game.cols, connect=game.connect, walls=game.walls
        )


class Run(Struct, frozen=True, kw_only=True):
    """All that decides a run's games. It is stored as RUN."""

    format: int = FORMAT
    name: Annotated[str, Meta(pattern=RUN_NAME.pattern)]  # In links, and later in the archive.
    started: datetime  # In local time.
    finished: bool = False
    rules: GameArguments
    random_walls: Count
    games: Annotated[int, Meta(ge=2, multiple_of=2)]  # For each pairing.
    layouts_a_cycle: Positive = 1  # See `schedule`.
    time_ms: Positive
    seed: int
    openings: Count = 0
    profile: str = DEFAULT_PROFILE
    show_output: bool = False
    teams: Annotated[list[PinnedTeam], Meta(min_length=2)]  # In the order that they are paired.

    def __post_init__(self) -> None:
        _ = self.setup  # Refuses a board that does not exist.

    @property
    def setup(self) -> Setup:
        return Setup(new_game(**msgspec.structs.asdict(self.rules)), self.random_walls)

    @property
    def players(self) -> list[str]:
        """The teams that can play."""
        return [team.team for team in self.teams if team.can_play]

    @property
    def total_games(self) -> int:
        return comb(len(self.players), 2) * self.games


class DamagedRunError(C3Error):
    def __init__(self, path: Path, cause: object) -> None:
        advice = "; mend it, or add ", Retry(fresh=True), " to archive its games and start anew"
        super().__init__(f"{path} is damaged ({cause})", *advice)


class _AnyFormat(Struct):
    format: int


def stored_format(path: Path) -> int:
    version: int = read_json(path, _AnyFormat).format
    if version > FORMAT:
        raise C3Error(f"{path} has format {version}, but this c3 reads up to {FORMAT}")
    return version


def read_run(path: Path) -> Run:
    if (version := stored_format(path)) != FORMAT:
        raise DamagedRunError(path, f"it cannot be upgraded from format {version}")
    run: Run = read_json(path, Run)
    return run


def read_json(path: Path, kind: type) -> Any:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise DamagedRunError(path, error) from None


def write_run(path: Path, run: Run) -> None:
    write_durably(path, msgspec.json.format(msgspec.json.encode(run), indent=1))


def write_durably(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # Or a power cut may keep the new name and lose the content.


def run_order(name: str) -> tuple[str, int]:
    """A run's day, and which of that day's runs it is."""
    match = RUN_NAME.match(name)
    assert match
    return match[1], int(match[2] or 1)


class RunFolder:
    def __init__(self, path: Path, private: Path | None = None) -> None:
        self.path = _absolute(path)
        self.private = _absolute(private or Path(f"{self.path}.private"))
        self.clones = self.private / "clones"
        self.printed = self.private / "printed.jsonl"
        self._run, self._games = self.path / RUN, self.path / GAMES

    def logs(self, run_name: str) -> Path:
        return self.private / "logs" / run_name

    # Before anything is written

    def refuse_to_overwrite(self, inputs: Iterable[Path], force: bool) -> None:
        """Refuse to replace an input or, without `force`, a file that no tournament wrote."""
        if self.private.resolve().is_relative_to(self.path.resolve()):
            raise InputError(Setting("private"), " must be outside ", Setting("out"))
        results = [self.path / name for name in (*_SIGNATURES, SITE)]
        replaced = [path.resolve() for path in (*results, self.clones, self.printed)]
        for path in inputs:
            if any(map(path.resolve().is_relative_to, replaced)):
                raise InputError(
                    f"the results would replace {path}; choose another ", Setting("out")
                )
        if force:
            return
        for path in results:
            if path.exists() and not (self._run.exists() and _is_a_result(path)):
                raise _not_ours(path, "out")
        if any(self.private.glob("*")) and not (self.private / PRIVATE_NOTE).exists():
            raise _not_ours(self.private, "private")

    @contextmanager
    def locked(self) -> Iterator[None]:
        with paths_as_input():
            self.path.mkdir(parents=True, exist_ok=True)
        try:
            self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.private / PRIVATE_NOTE).write_text(PRIVATE_TEXT, "ascii")
        except OSError as error:
            cause = f"cannot keep the teams' code in {self.private} ({error.strerror})"
            raise InputError(cause, "; name another folder with ", Setting("private")) from None
        with ExitStack() as locks:
            for folder in (self.path, self.private):
                try:
                    locks.enter_context(FileLock(folder / ".lock").acquire(blocking=False))
                except Timeout:
                    raise C3Error(f"another tournament is running in {folder}") from None
            finish_publishing(self.path)
            yield

    # The runs

    def pinned(self) -> Run | None:
        """The run that is here, finished or not."""
        return read_run(self._run) if self._run.exists() else None

    def run_may_be_mended(self) -> bool:
        """Not if a power cut has left RUN empty, or if it is another program's file."""
        return bool(re.search(_SIGNATURES[RUN], self._run.read_bytes()))

    def archived(self) -> list[Path]:
        """The folders of the earlier runs, the latest first."""
        places = (place for place in self.path.glob(f"{ARCHIVE}/*/") if RUN_NAME.match(place.name))
        return sorted(places, key=lambda place: run_order(place.name), reverse=True)

    def site_name(self) -> str | None:
        """The name of the run whose site is up."""
        folders = self.path.glob(f"{SITE}/{REPLAYS_PREFIX}*/")
        names = (folder.name.removeprefix(REPLAYS_PREFIX) for folder in folders)
        return next(filter(RUN_NAME.match, names), None)

    def new_name(self, day: date) -> str:
        """One that comes after all of that day's, so a deleted run's name is never used again."""
        names = [place.name for place in self.archived()] + [self.site_name() or ""]
        with suppress(DamagedRunError):
            names.append(run.name if (run := self.pinned()) else "")
        orders = map(run_order, filter(None, names))
        last = max((nth for other, nth in orders if other == str(day)), default=0)
        return f"{day}.{last + 1}" if last else str(day)

    def begin(self, run: Run) -> Run:
        """Archive the earlier run, then name and pin this one. The old site stays up."""
        if self._run.exists():
            self._archive()
        self.printed.unlink(missing_ok=True)
        self._games.unlink(missing_ok=True)
        write_run(self._run, run := replace(run, name=self.new_name(run.started.date())))
        return run

    def finish(self, run: Run) -> None:
        write_run(self._run, replace(run, finished=True))
        self.printed.unlink(missing_ok=True)

    def _archive(self) -> None:
        """Copy the run under its name. After a stop, doing this again makes the same copy."""
        try:
            run = read_run(self._run)
            name, has_site, run_folder = run.name, run.finished, self.path / ARCHIVE / run.name
        except DamagedRunError:
            name, has_site = self._guess_run()
            run_folder = self.logs(name)  # Nobody can tell whether it holds something private.
        if self._games.exists():
            (place := self.path / ARCHIVE / name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._games, place / GAMES)
            if has_site:
                copy_to_archive(self.path, place)
            run_folder.mkdir(parents=True, exist_ok=True)
            write_durably(run_folder / RUN, self._run.read_bytes())

    def _guess_run(self) -> tuple[str, bool]:
        """For a damaged run: its name, and whether the site that is up is its own."""
        name = self.site_name()
        if name and not (self.path / ARCHIVE / name).exists():
            return name, True
        day = date.fromtimestamp(self._run.stat().st_mtime)
        return self.new_name(day), not name and not self.archived()

    # The games

    @contextmanager
    def games(self, run: Run) -> Iterator["SavedGames"]:
        with self._games.open("a+b") as records, self.printed.open("a+b") as printed:
            yield SavedGames(run, records, printed)

    def log(self, run: Run, team: str, text: str) -> None:
        """Add to a team's private log, which the teacher may pass on to that team."""
        self.logs(run.name).mkdir(parents=True, exist_ok=True)
        printable = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)  # Safe in a terminal.
        with (self.logs(run.name) / f"{team}.txt").open("ab") as file:
            file.write(f"{printable}\n\n".encode(errors="replace"))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (drops "..", but keeps links)


def _is_a_result(path: Path) -> bool:
    if path.name == SITE:
        return (path / "board.js").exists()
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).strip(b"\0 \r\n")
    # A stop can leave a file empty, or cut a first record short.
    return b'{"format"'.startswith(head) or bool(re.search(_SIGNATURES[path.name], head))


def _not_ours(path: Path, setting: str) -> InputError:
    advice = "; choose another ", Setting(setting), ", or add ", Retry(force=True)
    return InputError(f"{path} is in the way, and no tournament wrote it", *advice)


class SavedGames:
    """A run's games, and what their agents printed. Memory holds only where each one is."""

    def __init__(self, run: Run, records: BinaryIO, printed: BinaryIO) -> None:
        self._show_output = run.show_output
        self._records = _NumberedLines(records, run.total_games)
        self._printed = _NumberedLines(printed, run.total_games)
        players = set(run.players)
        for row, (offset, line) in enumerate(self._records.scan(), 1):
            try:
                self._records.offsets[self._new_number(parse_record(line), players)] = offset
            except InputError as error:
                advice = "; delete that line, or use ", Retry(fresh=True)
                raise C3Error(f"{records.name}, line {row}: ", error, *advice) from None
        for offset, line in self._printed.scan():
            with suppress(ValueError, LookupError):  # Not worth stopping a run for.
                self._printed.offsets[json.loads(line)["number"]] = offset

    def _new_number(self, record: Record, players: set[str]) -> int:
        number = -1 if record.number is None else record.number
        if not (0 <= number < len(self._records.offsets) and players.issuperset(record.names)):
            raise InputError("it is not a game of this run")
        if number in self:
            raise InputError(f"game {number} stands twice")
        return number

    def __len__(self) -> int:
        return len(self._records.offsets) - self._records.offsets.count(_ABSENT)

    def __contains__(self, number: int) -> bool:
        return self._records.offsets[number] != _ABSENT

    def __iter__(self) -> Iterator[tuple[Record, Printed]]:
        """In the order of the schedule."""
        for number in range(len(self._records.offsets)):
            if line := self._records.get(number):
                printed = self._show_output and self._printed.get(number)
                first, second = json.loads(printed)["printed"] if printed else ("", "")
                yield parse_record(line), (first, second)

    def add(self, record: Record, printed: Printed) -> None:
        number = record.number
        assert number is not None
        if self._show_output:
            self._printed.add(number, json.dumps({"number": number, "printed": printed}))
        self._records.add(number, format_record(record))

    def sync(self) -> None:
        """Make sure that the games would outlast a power cut."""
        os.fsync(self._records.file.fileno())


_ABSENT = -1


class _NumberedLines:
    """A file that only grows, and the offset in it of the line for each game."""

    def __init__(self, file: BinaryIO, total: int) -> None:
        self.file = file
        self.offsets = array("q", [_ABSENT]) * total

    def scan(self) -> Iterator[tuple[int, str]]:
        """Each line with its offset. A last one that was cut short is dropped from the file."""
        offset = self.file.seek(0)
        for line in self.file:
            if not line.endswith(b"\n"):
                self.file.truncate(offset)
                break
            yield offset, line.decode(errors="replace")
            offset += len(line)

    def add(self, number: int, text: str) -> None:
        self.offsets[number] = self.file.seek(0, os.SEEK_END)
        self.file.write(f"{text}\n".encode())
        self.file.flush()

    def get(self, number: int) -> str | None:
        if self.offsets[number] == _ABSENT:
            return None
        self.file.seek(self.offsets[number])
        return self.file.readline().decode(errors="replace")
