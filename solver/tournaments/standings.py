"""Rank a tournament's teams: by wins, then head-to-head result, then total margin."""

import csv
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from c3.solver.matches.records import Record
from c3.solver.tournaments.checkout import READY
from c3.solver.tournaments.run_folder import Run

Meetings = Counter[tuple[str, str, int]]  # How often (team, opponent, result) came about.


class Standing(NamedTuple):
    rank: int | None  # Shared by teams that nothing separates; None for one that could not play.
    team: str
    wins: int
    draws: int
    losses: int
    forfeits: int
    margin: int
    reference: bool
    above: list[str]  # The reference entries that rank below it.
    status: str
    commit: str


def meetings(records: list[Record]) -> Meetings:
    return Counter(
        (record.names[side], record.names[1 - side], record.result_for(side))
        for record in records
        for side in (0, 1)
    )


def rank_teams(run: Run, records: list[Record]) -> list[Standing]:
    met = meetings(records)
    totals: Counter[tuple[str, int]] = Counter()
    for (name, _, result), games in met.items():
        totals[name, result] += games
    margins: Counter[str] = Counter()
    forfeits: Counter[str] = Counter()
    for record in records:
        score = record.end.score
        for side, name in enumerate(record.names):
            margins[name] += -score if side else score
            forfeits[name] += record.forfeited_by(side)

    entries = list(zip(run.teams, run.checkouts, strict=True))
    playing = [team.team for team, checkout in entries if checkout.status == READY]

    def claim(name: str) -> tuple[int, int, int]:
        level = (other for other in playing if totals[other, 1] == totals[name, 1])
        head_to_head = sum(met[name, other, 1] - met[name, other, -1] for other in level)
        return totals[name, 1], head_to_head, margins[name]

    claims = {name: claim(name) for name in playing}
    ranks = {name: 1 + sum(c > claims[name] for c in claims.values()) for name in playing}
    references = [team.team for team in run.teams if team.reference and team.team in ranks]
    last = len(entries) + 1
    standings = [
        Standing(
            ranks.get(name := team.team),
            name,
            totals[name, 1],
            totals[name, 0],
            totals[name, -1],
            forfeits[name],
            margins[name],
            team.reference,
            [other for other in references if ranks.get(name, last) < ranks[other]],
            checkout.status,
            checkout.commit,
        )
        for team, checkout in entries
    ]
    return sorted(standings, key=lambda row: (row.rank or last, row.team.lower()))


def write_standings(path: Path, standings: list[Standing]) -> None:
    """No cell can pass for a formula: the only outside text is team names, which are checked."""
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([Standing._fields, *map(as_cells, standings)])


def as_cells(row: Standing) -> list[object]:
    words = {
        "rank": row.rank or "",
        "reference": "yes" * row.reference,
        "above": " ".join(row.above),
    }
    return list((row._asdict() | words).values())
