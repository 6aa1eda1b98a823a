"""The runs of a folder, as their published standings tell them."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from c3.solver.classroom.tournaments.publishing import ARCHIVE, INDEX, STANDINGS

_RUN_NAME = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:\.([0-9]+))?")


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
    """One run."""

    name: str  # Of its folder in the archive.
    has_site: bool
    places: dict[str, Place]  # By the team's name in lower case. Empty if it did not finish.

    @property
    def ranked(self) -> int:
        return sum(place.rank is not None for place in self.places.values())

    @property
    def leaders(self) -> list[str]:
        return [place.team for place in self.places.values() if place.rank == 1]


def earlier_nights(folder: Path) -> list[Night]:
    """The archived runs, the latest first."""
    dated = {
        (match[1], int(match[2] or 1)): place
        for place in folder.glob(f"{ARCHIVE}/*/")
        if (match := _RUN_NAME.fullmatch(place.name))
    }
    return [
        Night(place.name, (place / INDEX).exists(), read_places(place / STANDINGS))
        for _, place in sorted(dated.items(), reverse=True)
    ]


def history_of(team: str, nights: list[Night]) -> list[tuple[Night, Place]]:
    return [(night, night.places[team.lower()]) for night in nights if team.lower() in night.places]


def read_places(standings: Path) -> dict[str, Place]:
    """No places if the file is lost or damaged: an old run must not stop tonight's."""
    try:
        with standings.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            return {row["team"].lower(): _place(row) for row in rows if row["team"]}
    except (OSError, ValueError, KeyError, csv.Error):
        return {}


def _place(row: dict[str, str]) -> Place:
    rank = int(row["rank"]) if row["rank"] else None
    wins, draws, losses = (int(row[name]) for name in ("wins", "draws", "losses"))
    return Place(row["team"], rank, wins, draws, losses, row["status"], row["commit"])
