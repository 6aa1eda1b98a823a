"""Games between two agents, in pairs with the colours swapped."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from c3.solver.agents.registry import LADDER
from c3.solver.errors import Notice, Retry, Setting
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup
from c3.solver.matches.conditions import (
    GameSpec,
    Round,
    chosen_seed,
    chosen_setup,
    fair_jobs,
    game_count,
    opening_length,
    rounds,
)
from c3.solver.matches.entrants import AgentSpec, as_entrant, play_round
from c3.solver.matches.oracle import chosen_tables, lasting_evaluator
from c3.solver.matches.parallel import Task, play_in_workers
from c3.solver.matches.progress import OnNotice, OnProgress, Progress
from c3.solver.matches.records import Record, format_record
from c3.solver.matches.referee import DEFAULT_CLOCK_MS
from c3.solver.matches.starts import PositionSpec, chosen_start, refuse_notation
from c3.solver.matches.tally import Summary, Tally
from c3.solver.system.arguments import as_path, callback, milliseconds
from c3.solver.system.items import item_writer
from c3.solver.tables.table import Folder


@dataclass(kw_only=True)
class MatchResult(Summary):
    game: str
    connect: int
    rows: int
    cols: int
    seed: int
    records: list[Record] = field(repr=False)


class Match:
    """It keeps a tally and no games, so that any number of them fits in memory."""

    def __init__(
        self,
        a: AgentSpec,
        b: AgentSpec,
        board: Setup | Position,
        games: int,
        time_ms: int,
        seed: int | None,
        *,
        openings: int,
        jobs: int,
        on_notice: OnNotice,
    ) -> None:
        self.start = board if isinstance(board, Position) else None
        self.setup = Setup(board.game) if isinstance(board, Position) else board
        self.games = game_count(games)
        self.openings = opening_length(openings, self.setup, self.start)
        self.time_ms, self.seed = milliseconds(time_ms), chosen_seed(seed)
        next(self._rounds())  # Openings that cannot be drawn are refused before any file is opened.
        self._entrants = as_entrant("a", a), as_entrant("b", b)
        self._on_notice, self._jobs = on_notice, fair_jobs(jobs, on_notice)
        if self._jobs > 1 and not all(isinstance(agent, str | os.PathLike) for agent in (a, b)):
            reason = ", since a person or a function plays in this process"
            on_notice(Notice("using ", Retry(jobs=1), reason))
            self._jobs = 1
        self.tally = Tally([entrant.name for entrant in self._entrants])

    def play(
        self, evaluator: Evaluator, db: Folder, out: Path | None
    ) -> Generator[Record, None, None]:
        """Each game in order, once it is counted and saved. Close it to stop the match."""
        with item_writer(out) as save, closing(self._games(evaluator, db)) as games:
            for round_, record in games:
                save(format_record(record))
                self.tally.add(record, round_.side)
                yield record

    def _rounds(self) -> Iterator[Round]:
        return rounds(self.setup, self.games, self.seed, self.openings, self.start)

    def _games(
        self, evaluator: Evaluator, db: Folder
    ) -> Generator[tuple[Round, Record], None, None]:
        schedule = self._rounds()
        if self._jobs == 1:
            return ((r, play_round(*self._entrants, r, self.time_ms, evaluator)) for r in schedule)
        names, tables = self.tally.counts.agents, chosen_tables(db)
        tasks = (Task(n, names, r, self.time_ms, tables) for n, r in enumerate(schedule))
        return play_in_workers(tasks, min(self._jobs, self.games), self._on_notice)

    def remarks(self, summary: Summary) -> list[Notice]:
        """What would make a better match."""
        remarks = []
        if summary.distinct < summary.games:
            more = "raise " if self.openings else "start each pair after random moves, with "
            remarks.append(Notice("For more distinct games, ", more, Setting("openings"), "."))
        for name, ms in zip(summary.agents, summary.slowest_ms, strict=True):
            if name.lower() in LADDER and ms > self.time_ms:
                late = f"{name} took {ms:,} ms for a move: it keeps to its depth, not to "
                remarks.append(Notice(late, Setting("time_ms"), "."))
        return remarks


def play_match(
    a: AgentSpec,
    b: AgentSpec,
    game: GameSpec = None,
    games: int = 2,
    *,
    time_ms: int = DEFAULT_CLOCK_MS,
    seed: int | None = None,
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    layout: int | str | None = None,
    start: PositionSpec | None = None,
    first: str | int | None = None,
    one_based: bool = False,
    openings: int = 0,
    jobs: int = 1,
    out: str | os.PathLike[str] | None = None,
    db: Folder = None,
    progress: OnProgress | None = None,
    on_notice: OnNotice | None = None,
) -> MatchResult:
    """Play a match. An agent is a built-in name, a Python file, a command or a `solve` function."""
    report, tell = callback("progress", progress), callback("on_notice", on_notice)
    settings = game, rows, cols, connect, layout
    board: Setup | Position
    if start is None:
        refuse_notation(first, one_based)
        board = chosen_setup(*settings)
    else:
        board = chosen_start(start, *settings, first=first, one_based=one_based)
    match = Match(a, b, board, games, time_ms, seed, openings=openings, jobs=jobs, on_notice=tell)
    file, records = None if out is None else as_path("out", out), []
    with closing(match.play(lasting_evaluator(db), db, file)) as played:
        for record in played:
            records.append(record)
            report(Progress("playing", len(records), match.games, record))
    summary, played_on = match.tally.summary(), match.setup.game
    for remark in match.remarks(summary):
        tell(remark)
    return MatchResult(
        **vars(summary),
        game=played_on.name,
        connect=played_on.connect,
        rows=played_on.rows,
        cols=played_on.cols,
        seed=match.seed,
        records=records,
    )
