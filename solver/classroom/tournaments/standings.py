"""Rank a tournament's teams, and say which ranks its games settle."""

import csv
from collections import Counter, defaultdict
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np

from c3.solver.arena.records import Record
from c3.solver.arena.review import AccuracyTally, Reviewed
from c3.solver.classroom.tournaments.folder import Run
from c3.solver.classroom.tournaments.schedule import cycle_of
from c3.solver.games import rules

WIN, DRAW, LOSS = 1, 0, -1
SHARE_DIGITS = 4
CLEAR_LEAD = 2.576  # Standard errors. Luck parts two equal teams by as much once in 100 runs.


class Standing(NamedTuple):
    """A row of the standings. A team that could not play has no rank and no place."""

    rank: int | None  # Shared by teams that nothing separates.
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
    perfect: float | None  # Of its moves that a review settled, the share that lost no value.
    place: int | None  # Its rank among the teams alone. A reference entry has none.
    rank_settled: bool
    best_rank: int | None  # The range of ranks that the games leave open.
    worst_rank: int | None
    unsettled_references: list[str]  # Those that more games might put on its other side.


class Scoreboard:
    """Takes games one at a time, and keeps none."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._results: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._lead_over: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._margins: Counter[str] = Counter()
        self._forfeits: Counter[str] = Counter()
        self._accuracy = AccuracyTally()
        self._evidence = Evidence(run.players, run.games // 2)

    def add(self, record: Record, reviewed: list[Reviewed] | None = None) -> None:
        for side, name in enumerate(record.names):
            self._results[name][result := record.result_for(side)] += 1
            self._lead_over[name][record.names[1 - side]] += result
            self._margins[name] += margin_for(record, side)
            self._forfeits[name] += record.forfeited_by(side)
        self._accuracy.add(record, reviewed or [])
        self._evidence.add(record)

    def standings(self) -> list[Standing]:
        ranks, last = self._ranks(), len(self._run.teams) + 1
        teams = sorted(self._run.teams, key=lambda t: (ranks.get(t.team, last), t.team.lower()))
        references = [team.team for team in teams if team.reference and team.team in ranks]
        rows = []
        for team in teams:
            name, results = team.team, self._results[team.team]
            rank = ranks.get(name)
            place = best = worst = None
            above, close = [], []
            if rank:
                rivals = (other for other in ranks if other != name)
                close = [other for other in rivals if not self._evidence.separates(name, other)]
                best = rank - sum(ranks[other] < rank for other in close)
                worst = best + len(close)
                above = [other for other in references if rank < ranks[other]]
                if not team.reference:
                    place = rank - sum(ranks[other] < rank for other in references)
            row = Standing(
                rank=rank,
                team=name,
                wins=results[WIN],
                draws=results[DRAW],
                losses=results[LOSS],
                forfeits=self._forfeits[name],
                margin=self._margins[name],
                reference=team.reference,
                above=above,
                status=team.status,
                commit=team.commit,
                perfect=self._accuracy.of(name).share,
                place=place,
                rank_settled=bool(rank) and not close,
                best_rank=best,
                worst_rank=worst,
                unsettled_references=[other for other in references if other in close],
            )
            rows.append(row)
        return rows

    def _ranks(self) -> dict[str, int]:
        """By wins, then by the games among the teams that are level on wins, then by margin."""
        wins = {name: self._results[name][WIN] for name in self._run.players}

        def sort_key(name: str) -> tuple[int, int, int]:
            level = (other for other in wins if wins[other] == wins[name])
            head_to_head = sum(self._lead_over[name][other] for other in level)
            return wins[name], head_to_head, self._margins[name]

        keys = {name: sort_key(name) for name in wins}
        return {name: 1 + sum(other > keys[name] for other in keys.values()) for name in wins}


class Evidence:
    """Whether one team's lead in wins over another is more than luck.

    In each cycle both meet each other team for a pair of games, and the gap between their wins is
    one sample. Their own pair of games gives one more. Between equal teams each gap is as likely
    to be negative as positive, so the standard error of the sum is the root of the summed squares.
    """

    def __init__(self, players: list[str], cycles: int) -> None:
        self._index = {name: index for index, name in enumerate(players)}
        shape = len(players), len(players), cycles  # By team, opponent and cycle.
        self._wins = np.zeros(shape, np.int8)
        self._is_new = np.zeros(
            shape, bool
        )  # The pairing had not played one of those games before.
        self._seen: set[bytes] = set()

    def add(self, record: Record) -> None:
        teams = [self._index[name] for name in record.names]
        cycle = cycle_of(record.number or 0, len(self._index))
        if record.winner is not None:
            self._wins[teams[record.winner], teams[1 - record.winner], cycle] += 1
        game = repr((teams, record.start, record.moves, record.winner))
        digest = blake2b(game.encode(), digest_size=8).digest()  # Short, so that a million fit.
        if digest not in self._seen:
            self._seen.add(digest)
            self._is_new[teams, teams[::-1], cycle] = True

    def separates(self, one: str, other: str) -> bool:
        """Whether either is clearly ahead. The lead must also hold without the repeated games."""
        a, b = self._index[one], self._index[other]
        gaps = self._wins[a] - self._wins[b]
        gaps[b] += gaps[a]  # Their own games are one sample, not two.
        gaps[a] = 0
        leader = np.sign(gaps.sum())
        return all(
            leader * samples.sum() > CLEAR_LEAD * np.sqrt(np.square(samples).sum())
            for samples in (gaps, gaps * (self._is_new[a] | self._is_new[b]))
        )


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
        rows = [as_cells(row).values() for row in standings]
        csv.writer(file).writerows([Standing._fields, *rows])


def as_cells(row: Standing) -> dict[str, object]:
    return {column: _as_cell(value) for column, value in row._asdict().items()}


def _as_cell(value: object) -> object:
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case list():
            return " ".join(value)
        case float():
            return round(value, SHARE_DIGITS)
    return value
