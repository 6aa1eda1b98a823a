"""Rank a tournament's teams: by wins, then head-to-head result, then total margin."""

import csv
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.records import Record
from c3.solver.arena.review import AccuracyTally, Reviewed
from c3.solver.classroom.tournaments.fixtures import players
from c3.solver.classroom.tournaments.run import Run
from c3.solver.games import rules

WIN, DRAW, LOSS = 1, 0, -1
SHARE_DIGITS = 4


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
    perfect: float | None = None  # Of its moves that a review settled, those that lost no value.


class Scoreboard:
    """Takes games one at a time, and keeps none."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._results: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._lead_over: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._margins: Counter[str] = Counter()
        self._forfeits: Counter[str] = Counter()
        self._accuracy = AccuracyTally()

    def add(self, record: Record, reviewed: list[Reviewed] | None = None) -> None:
        for side, name in enumerate(record.names):
            self._results[name][result := record.result_for(side)] += 1
            self._lead_over[name][record.names[1 - side]] += result
            self._margins[name] += margin_for(record, side)
            self._forfeits[name] += record.forfeited_by(side)
        self._accuracy.add(record, reviewed or [])

    def standings(self) -> list[Standing]:
        run, ranks = self._run, self._ranks()
        last = len(run.teams) + 1
        entries = sorted(
            zip(run.teams, run.checkouts, strict=True),
            key=lambda entry: (ranks.get(entry[0].team, last), entry[0].team.lower()),
        )
        references = [team.team for team, _ in entries if team.reference and team.team in ranks]
        shares = {row.agent: row.share for row in self._accuracy}
        return [
            Standing(
                ranks.get(name := team.team),
                name,
                self._results[name][WIN],
                self._results[name][DRAW],
                self._results[name][LOSS],
                self._forfeits[name],
                self._margins[name],
                team.reference,
                [other for other in references if ranks.get(name, last) < ranks[other]],
                checkout.status,
                checkout.commit,
                shares.get(name),
            )
            for team, checkout in entries
        ]

    def _ranks(self) -> dict[str, int]:
        wins = {team.team: self._results[team.team][WIN] for team in players(self._run)}

        def claim(name: str) -> tuple[int, int, int]:
            level = (other for other in wins if wins[other] == wins[name])
            head_to_head = sum(self._lead_over[name][other] for other in level)
            return wins[name], head_to_head, self._margins[name]

        claims = {name: claim(name) for name in wins}
        return {name: 1 + sum(other > claims[name] for other in claims.values()) for name in wins}


def margin_for(record: Record, side: int) -> int:
    """A forfeit counts as the worst end that was left, so it is never better than playing on."""
    end = record.end
    if record.ending == "played":
        return -end.score if side else end.score
    loser = side if record.forfeited_by(side) else 1 - side
    lost_by = 1
    if end.game.rule_set.has_margin:
        kept = end.second if loser else end.first
        lost_by = max(lost_by, rules.score(end.game, end.game.cells ^ kept, kept))
    return -lost_by if side == loser else lost_by


def write_standings(path: Path, standings: list[Standing]) -> None:
    """No cell can pass for a formula: the only outside text is team names, which are checked."""
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Standing._fields, *map(as_cells, standings)])


def as_cells(row: Standing) -> list[object]:
    words = {
        "rank": row.rank or "",
        "reference": "yes" * row.reference,
        "above": " ".join(row.above),
        "perfect": "" if row.perfect is None else round(row.perfect, SHARE_DIGITS),
    }
    return list((row._asdict() | words).values())
