"""Games between two agents, in pairs with the colours swapped."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from c3.solver.arena.agents.registry import LADDER, AgentSpec, Entrant, as_entrant, command_of
from c3.solver.arena.conditions import (
    GameSpec,
    Round,
    chosen_seed,
    chosen_setup,
    chosen_start,
    fair_jobs,
    game_count,
    opening_length,
    refuse_notation,
    rounds,
)
from c3.solver.arena.records import Record, format_record, holds_records
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, never_ready, play_game, usual_game_of
from c3.solver.arena.tally import Summary, Tally
from c3.solver.errors import InputError, Notice, OnNotice, Retry, Setting, ignore
from c3.solver.evaluation.evaluator import Evaluator, shared_evaluator
from c3.solver.formats.reader import PositionSpec
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup
from c3.solver.system.arguments import as_path, callback, milliseconds
from c3.solver.system.files import has_content, require_replaceable
from c3.solver.system.items import item_writer
from c3.solver.system.workers import map_in_workers
from c3.solver.tables.table import Folder


class Progress(NamedTuple):
    stage: Literal["building", "playing", "reviewing", "grading"]
    done: int  # Teams while building, students while grading, and otherwise games.
    total: int | None  # None if it is not known beforehand.
    record: Record | None = None  # The game that has just been played.


OnProgress = Callable[[Progress], object]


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
        time_ms: int | None,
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
        self._chosen_ms = None if time_ms is None else milliseconds(time_ms)
        self.time_ms, self.seed = self._chosen_ms or DEFAULT_CLOCK_MS, chosen_seed(seed)
        next(self._rounds())  # Openings that cannot be drawn are refused before any file is opened.
        self._entrants = as_entrant("a", a), as_entrant("b", b)
        self._on_notice, self._jobs = on_notice, fair_jobs(jobs, on_notice)
        if self._jobs > 1 and not all(isinstance(agent, str | os.PathLike) for agent in (a, b)):
            reason = ", since a person or a function plays in this process"
            on_notice(Notice("using ", Retry(jobs=1), reason))
            self._jobs = 1
        self.tally = Tally([entrant.name for entrant in self._entrants])

    def play(
        self, evaluator: Evaluator, out: Path | None, force: bool = False
    ) -> Generator[Record, None, None]:
        """Each game in order, once it is counted and saved. Close it to stop the match."""
        if out:
            agents = self.tally.counts.agents
            require_replaceable(out, holds_records, _files_of(agents), force=force)
        keeps_old_games = bool(out and has_content(out))
        with item_writer(out) as save, closing(self._games(evaluator)) as games:
            for round_, record in zip(self._rounds(), games, strict=True):
                save(format_record(record), is_result=not never_ready(record))
                keeps_old_games &= never_ready(record)
                self.tally.add(record, round_.side)
                yield record
        if keeps_old_games:
            self._on_notice(Notice(f"no game could start, so {out} is left as it was"))

    def _rounds(self) -> Iterator[Round]:
        return rounds(self.setup, self.games, self.seed, self.openings, self.start)

    def _games(self, evaluator: Evaluator) -> Generator[Record, None, None]:
        """Side by side, games need processes: threads would spend each other's clocks."""
        if self._jobs == 1:
            for round_ in self._rounds():
                yield play_round(*self._entrants, round_, self._chosen_ms, evaluator)
            return
        play = partial(_play_in_worker, self.tally.counts.agents, self._chosen_ms, evaluator.db)
        told: set[str] = set()
        with closing(map_in_workers(play, self._rounds(), self._jobs)) as results:
            for record, notices in results:
                for notice in notices:
                    if str(notice) not in told:
                        told.add(str(notice))
                        self._on_notice(notice)
                yield record

    def remarks(self, summary: Summary) -> list[Notice]:
        """What would make a better match."""
        remarks = []
        if summary.distinct < summary.games:
            more = "raise " if self.openings else "start each pair after random moves, with "
            remarks.append(Notice("For more distinct games, ", more, Setting("openings"), "."))
        for name, ms in zip(summary.agents, summary.slowest_ms, strict=True):
            if name.lower().partition("+")[0] in LADDER and ms > self.time_ms:
                late = f"{name} took {ms:,} ms for a move: it keeps to its depth, not to "
                remarks.append(Notice(late, Setting("time_ms"), "."))
        return remarks


def _files_of(agents: list[str]) -> Iterator[str]:
    """Whatever may be the name of an agent's file."""
    for agent in agents:
        with suppress(InputError):  # A function or a person has no command.
            yield from command_of(agent, Path()) or ()


def play_match(
    a: AgentSpec,
    b: AgentSpec,
    game: GameSpec = None,
    games: int = 2,
    *,
    time_ms: int | None = None,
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
    force: bool = False,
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
        board = chosen_setup(usual_game_of((a, b), settings) or game, *settings[1:])
    else:
        board = chosen_start(start, *settings, first=first, one_based=one_based)
    match = Match(a, b, board, games, time_ms, seed, openings=openings, jobs=jobs, on_notice=tell)
    file, records = None if out is None else as_path("out", out), []
    with closing(match.play(shared_evaluator(db, on_notice=ignore), file, force)) as played:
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


def play_round(
    a: Entrant, b: Entrant, round_: Round, time_ms: int | None, evaluator: Evaluator
) -> Record:
    first, second = (b, a) if round_.side else (a, b)
    agents = first.make(evaluator), second.make(evaluator)
    start = round_.start or round_.game
    return play_game(start, (first.name, second.name), agents, time_ms, round_.seed)


_worker_notices: list[Notice] = []  # All that a worker's evaluator has had to tell so far.


def _play_in_worker(
    agents: list[str], time_ms: int | None, db: Folder, round_: Round
) -> tuple[Record, list[Notice]]:
    a, b = map(as_entrant, "ab", agents)
    evaluator = shared_evaluator(db, 1, _worker_notices.append)
    return play_round(a, b, round_, time_ms, evaluator), _worker_notices
