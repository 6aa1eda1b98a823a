"""Games between two agents, in pairs with the colours swapped."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.setup import Setup
from c3.solver.matches.conditions import GameSpec, chosen_seed, chosen_setup, game_count, rounds
from c3.solver.matches.entrants import AgentSpec, as_entrant, play_round
from c3.solver.matches.oracle import lasting_evaluator
from c3.solver.matches.progress import OnProgress, Progress
from c3.solver.matches.records import Record, format_record
from c3.solver.matches.referee import DEFAULT_CLOCK_MS
from c3.solver.system.arguments import as_path, callback, milliseconds
from c3.solver.system.items import item_writer
from c3.solver.tables.table import Folder


@dataclass
class Tally:
    """A match so far. Each pair of figures is A's, then B's."""

    agents: list[str]
    games: int = 0
    wins: list[int] = field(default_factory=lambda: [0, 0])
    draws: int = 0
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    slowest_ms: list[int] = field(default_factory=lambda: [0, 0])
    unproven: list[int] = field(default_factory=lambda: [0, 0])

    def add(self, record: Record, side_of_a: int) -> None:
        self.games += 1
        self.draws += record.winner is None
        for agent, side in enumerate((side_of_a, 1 - side_of_a)):
            self.wins[agent] += record.winner == side
            self.forfeits[agent] += record.forfeited_by(side)
            times = (ms for index, ms in enumerate(record.ms) if record.side_of(index) == side)
            self.slowest_ms[agent] = max([self.slowest_ms[agent], *times])
            self.unproven[agent] += sum(record.side_of(index) == side for index in record.unproven)


@dataclass(kw_only=True)
class MatchResult(Tally):
    game: str
    connect: int
    rows: int
    cols: int
    seed: int
    records: list[Record] = field(repr=False)


class Match:
    """It keeps a tally and no games, so that any number of them fits in memory."""

    def __init__(
        self, a: AgentSpec, b: AgentSpec, setup: Setup, games: int, time_ms: int, seed: int | None
    ) -> None:
        self.setup, self.games = setup, game_count(games)
        self.time_ms, self.seed = milliseconds(time_ms), chosen_seed(seed)
        self._entrants = as_entrant("a", a), as_entrant("b", b)
        self.tally = Tally([entrant.name for entrant in self._entrants])

    def play(self, evaluator: Evaluator, out: Path | None) -> Iterator[Record]:
        """Each game as it ends, once it is counted and saved."""
        with item_writer(out) as save:
            for round_ in rounds(self.setup, self.games, self.seed):
                record = play_round(*self._entrants, round_, self.time_ms, evaluator)
                save(format_record(record))
                self.tally.add(record, round_.side)
                yield record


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
    out: str | os.PathLike[str] | None = None,
    db: Folder = None,
    progress: OnProgress | None = None,
) -> MatchResult:
    """Play a match. An agent is a built-in name, a Python file, a command or a `solve` function."""
    match = Match(a, b, chosen_setup(game, rows, cols, connect, layout), games, time_ms, seed)
    report, records = callback("progress", progress), []
    for record in match.play(lasting_evaluator(db), None if out is None else as_path("out", out)):
        records.append(record)
        report(Progress("playing", len(records), match.games, record))
    board = match.setup.game
    return MatchResult(
        **vars(match.tally),
        game=board.name,
        connect=board.connect,
        rows=board.rows,
        cols=board.cols,
        seed=match.seed,
        records=records,
    )
