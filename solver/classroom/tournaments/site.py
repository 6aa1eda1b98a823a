"""A tournament as static pages, which open from a folder with no server.

Replays are written as they come, a batch to a file, which a page loads when a game is opened.
Only a short line for each game stays in memory, and on a team's page.
"""

import csv
import json
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from c3.solver.arena.frames import replay
from c3.solver.arena.records import Record
from c3.solver.arena.review import Reviewed, cut_short
from c3.solver.classroom.pages import copy_assets, write_page
from c3.solver.classroom.tournaments.folder import (
    GAMES,
    REPLAYS_PREFIX,
    RUN,
    TEAM_NAME,
    PinnedTeam,
    Printed,
    Run,
    RunFolder,
    read_run,
)
from c3.solver.classroom.tournaments.publishing import INDEX, SITE, STANDINGS, whole_site
from c3.solver.classroom.tournaments.standings import Standing, write_standings
from c3.solver.errors import C3Error

REPLAYS_A_FILE = 50
MAX_TEAMS_CROSSED_IN_INDEX = 60  # A larger cross table would make the standings slow to open.
CROSS_TABLE = "_cross-table.html"  # No team's name starts so.


class GameLine(NamedTuple):
    """A game as one of its teams saw it. team.js reads these fields."""

    number: int
    opponent: str
    side: int
    result: int
    ending: str  # If it forfeits, its own; otherwise the game's.
    cause: str  # Of its own forfeit.
    mistakes: int | None  # The team's own; None if there was no review.
    decisive: int
    cut_short: bool
    file: int  # Of its replay.


@contextmanager
def draft_site(folder: RunFolder, run: Run) -> Iterator["DraftSite"]:
    """A site that replaces the folder's, whole, on success."""
    with whole_site(folder.path) as draft:
        # The site has its own copy, since the next run writes its games to the folder's.
        shutil.copyfile(folder.path / GAMES, draft / SITE / GAMES)
        yield DraftSite(draft, run, earlier_nights(folder))


class DraftSite:
    def __init__(self, draft: Path, run: Run, earlier: list["Night"]) -> None:
        self._draft, self._run, self._earlier = draft, run, earlier
        self._lines: dict[str, list[GameLine]] = {team.team: [] for team in run.teams}
        self._batch: dict[int, dict[str, Any]] = {}
        self._files_written = 0
        # Named for the run, so that no browser shows another night's game from its cache.
        self._replays = draft / SITE / f"{REPLAYS_PREFIX}{run.name}"
        self._replays.mkdir()

    def add_game(
        self, record: Record, reviewed: list[Reviewed] | None, printed: Printed = ("", "")
    ) -> None:
        """`printed` is what each side's agent wrote, for its own team's page."""
        assert record.number is not None
        for side, team in enumerate(record.names):
            own = [item for item in reviewed or [] if item.side == side]
            ending, cause = record.fault_of(side) or (record.ending, "")
            line = GameLine(
                record.number,
                sys.intern(record.names[1 - side]),
                side,
                record.result_for(side),
                sys.intern(ending),
                sys.intern(cause),
                None if reviewed is None else sum(item.verdict == "mistake" for item in own),
                sum(item.decisive for item in own),
                cut_short(reviewed or []),
                self._files_written,
            )
            self._lines[team].append(line)
        self._batch[record.number] = replay(record, reviewed or []) | {"printed": printed}
        if len(self._batch) == REPLAYS_A_FILE:
            self._write_batch()

    def publish(self, standings: list[Standing]) -> None:
        """Write the standings and the pages, to go up when the draft closes."""
        if self._batch:
            self._write_batch()
        run, site = self._run, self._draft / SITE
        copy_assets(site)
        write_standings(self._draft / STANDINGS, standings)
        tonight = Night(run.name, True, _read_places(self._draft), _origins(run.teams))
        nights = [tonight, *self._earlier]
        write = partial(
            write_page, run=run, name=run.name, standings=standings, meetings=self._meetings
        )
        cross_page = CROSS_TABLE if len(standings) > MAX_TEAMS_CROSSED_IN_INDEX else None
        write("standings.html", self._draft / INDEX, nights=nights, cross_page=cross_page)
        if cross_page:
            write("cross_page.html", site / cross_page)

        details = {team.team: team.detail for team in run.teams}
        histories = histories_of(nights)
        for row in standings:
            write(
                "team.html",
                site / f"{row.team}.html",
                row=row,
                detail=details[row.team],
                forfeits=self._forfeits(row.team),
                history=histories[row.team.lower()],
                archived=_pages_named(row.team, self._earlier),
                for_script=self._for_script(row.team),
            )
        # An address with a name that is gone must still lead somewhere.
        renamed = {old.team: own[0][1].team for own in histories.values() for _, old in own[::-1]}
        for name in {place.team for night in self._earlier for place in night.places.values()}:
            if not (page := site / f"{name}.html").exists():
                archived = _pages_named(name, self._earlier)
                write("former_team.html", page, team=name, now=renamed.get(name), archived=archived)

    def _write_batch(self) -> None:
        script = f"addReplays({json.dumps(self._batch, separators=(',', ':'))});\n"
        (self._replays / f"{self._files_written}.js").write_text(script, encoding="ascii")
        self._batch.clear()
        self._files_written += 1

    def _meetings(self, team: str) -> Counter[tuple[str, int]]:
        """How often a team had each result against each opponent."""
        return Counter((line.opponent, line.result) for line in self._lines[team])

    def _forfeits(self, team: str) -> list[list[GameLine]]:
        """The games that a team forfeited, grouped by cause, the most frequent first."""
        groups: dict[str, list[GameLine]] = {}
        for line in self._lines[team]:
            if line.ending != "played" and line.result < 0:
                # Each late move, and each illegal one, has figures of its own.
                key = line.cause if line.ending == "crash" else re.sub(r"[-\d]+", "", line.cause)
                groups.setdefault(key, []).append(line)
        return sorted(groups.values(), key=len, reverse=True)

    def _for_script(self, team: str) -> dict[str, Any]:
        return {
            "name": team,
            "run": self._run.name,
            "tokens": self._run.setup.game.tokens,
            "replays": self._replays.name,
            "fields": GameLine._fields,
            "games": sorted(self._lines[team]),
        }


# Earlier runs, as their published standings tell them


class Place(NamedTuple):
    """How a team did in one run."""

    team: str
    rank: int | None
    wins: int
    draws: int
    losses: int
    status: str
    commit: str


class Night(NamedTuple):
    """One run. Here a team goes by its name in lower case."""

    name: str
    has_site: bool
    places: dict[str, Place]  # By team. Empty if the run did not finish.
    teams_by_origin: dict[str, str]

    @property
    def ranked(self) -> int:
        return sum(place.rank is not None for place in self.places.values())

    @property
    def leaders(self) -> list[str]:
        return [place.team for place in self.places.values() if place.rank == 1]


def earlier_nights(folder: RunFolder) -> list[Night]:
    """The archived runs, the latest first. One that is damaged must not stop tonight's."""
    nights = []
    for place in folder.archived():
        try:
            origins = _origins(read_run(place / RUN).teams)
        except (C3Error, OSError):
            origins = {}
        nights.append(Night(place.name, (place / INDEX).exists(), _read_places(place), origins))
    return nights


def histories_of(nights: list[Night]) -> dict[str, list[tuple[Night, Place]]]:
    """The places of each team of the first night. It is known by its code, or else by its name."""
    tonight = nights[0]
    histories: dict[str, list[tuple[Night, Place]]] = {team: [] for team in tonight.places}
    for night in nights:
        names_then = {
            team: night.teams_by_origin[origin]
            for origin, team in tonight.teams_by_origin.items()
            if origin in night.teams_by_origin
        }
        taken = set(names_then.values())
        for team, history in histories.items():
            name = names_then.get(team, "" if team in taken else team)
            if name in night.places:
                history.append((night, night.places[name]))
    return histories


def _pages_named(team: str, nights: list[Night]) -> list[tuple[str, str]]:
    """The runs whose site has a page of that name, each with its spelling of the name."""
    key = team.lower()
    return [(n.name, n.places[key].team) for n in nights if n.has_site and key in n.places]


def _origins(teams: list[PinnedTeam]) -> dict[str, str]:
    """Code that two teams share tells neither apart."""
    counts = Counter(team.origin for team in teams)
    return {t.origin: t.team.lower() for t in teams if t.origin and counts[t.origin] == 1}


def _read_places(folder: Path) -> dict[str, Place]:
    try:
        with (folder / STANDINGS).open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            # A name becomes a page's, and anyone may have edited this file.
            return {
                row["team"].lower(): _place(row) for row in rows if TEAM_NAME.match(row["team"])
            }
    except (OSError, ValueError, KeyError, csv.Error):
        return {}


def _place(row: dict[str, str]) -> Place:
    rank = int(row["rank"]) if row["rank"] else None
    wins, draws, losses = (int(row[name]) for name in ("wins", "draws", "losses"))
    return Place(row["team"], rank, wins, draws, losses, row["status"], row["commit"])
