"""Standings as a table, JSON and CSV."""

import csv
from pathlib import Path

from c3.cli.output.terminal import print_json, print_table
from c3.solver.tournaments.standings import Standing


def print_standings(standings: list[Standing], as_json: bool) -> None:
    if as_json:
        for row in standings:
            print_json(row._asdict())
    else:
        print_table(
            Standing._fields, [_cells(row._replace(commit=row.commit[:10])) for row in standings]
        )


def write_standings(path: Path, standings: list[Standing]) -> None:
    """No cell can pass for a formula: the only outside text is team names, which are checked."""
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([Standing._fields, *map(_cells, standings)])


def _cells(row: Standing) -> list[object]:
    words = {
        "rank": row.rank or "",
        "reference": "yes" * row.reference,
        "above": " ".join(row.above),
    }
    return list((row._asdict() | words).values())
