"""A tournament as static pages, which open from a folder with no server.

Replays are written as they come, a batch to a file, which a page loads when a game is opened.
Only a short line for each game stays in memory, and on a team's page.
"""

import json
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
from c3.solver.classroom.tournaments.history import Night, earlier_nights, history_of, read_places
from c3.solver.classroom.tournaments.publishing import INDEX, SITE, STANDINGS, whole_site
from c3.solver.classroom.tournaments.run import Run
from c3.solver.classroom.tournaments.standings import Standing, write_standings

REPLAYS_A_FILE = 50
MAX_TEAMS_CROSSED_IN_INDEX = 60  # A larger cross table would make the standings slow to open.


class GameLine(NamedTuple):
    """A game as one of its teams saw it. team.js reads these fields."""

    number: int
    opponent: str
    side: int
    result: int
    ending: str
    mistakes: int | None  # The team's own; None if there was no review.
    decisive: int
    cut_short: bool
    file: int  # Of its replay.


class DraftSite:
    def __init__(self, draft: Path, run: Run, name: str, earlier: list[Night]) -> None:
        self._draft, self._run, self._name, self._earlier = draft, run, name, earlier
        self._lines: dict[str, list[GameLine]] = {team.team: [] for team in run.teams}
        self._batch: dict[int, dict[str, Any]] = {}
        self._files_written = 0
        # Named for the run, so that no browser shows another night's game from its cache.
        self._replays = draft / SITE / f"games-{name}"
        self._replays.mkdir()

    def add_game(
        self, record: Record, reviewed: list[Reviewed] | None, printed: tuple[str, str] = ("", "")
    ) -> None:
        """`printed` is what each side's agent wrote, for its own team's page."""
        assert record.number is not None
        for side, team in enumerate(record.names):
            own = [item for item in reviewed or [] if item.side == side]
            line = GameLine(
                record.number,
                sys.intern(record.names[1 - side]),
                side,
                record.result_for(side),
                sys.intern(record.ending),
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
        copy_assets(self._draft / SITE)
        write_standings(self._draft / STANDINGS, standings)
        nights = [Night(self._name, True, read_places(self._draft / STANDINGS)), *self._earlier]
        write = partial(
            write_page, run=self._run, name=self._name, standings=standings, meetings=self._meetings
        )
        apart = len(standings) > MAX_TEAMS_CROSSED_IN_INDEX
        write("standings.html", self._draft / INDEX, nights=nights, cross_table_apart=apart)
        if apart:  # No team's name has a hyphen.
            write("cross_page.html", self._draft / SITE / "cross-table.html")
        checkouts = dict(zip(self._lines, self._run.checkouts, strict=True))
        for row in standings:
            write(
                "team.html",
                self._draft / SITE / f"{row.team}.html",
                row=row,
                detail=checkouts[row.team].detail,
                history=history_of(row.team, nights),
                for_script=self._for_script(row.team),
            )

    def _write_batch(self) -> None:
        script = f"addReplays({json.dumps(self._batch, separators=(',', ':'))});\n"
        (self._replays / f"{self._files_written}.js").write_text(script, encoding="ascii")
        self._batch.clear()
        self._files_written += 1

    def _meetings(self, team: str) -> Counter[tuple[str, int]]:
        """How often a team had each result against each opponent."""
        return Counter((line.opponent, line.result) for line in self._lines[team])

    def _for_script(self, team: str) -> dict[str, Any]:
        return {
            "name": team,
            "run": self._name,
            "tokens": self._run.setup.game.tokens,
            "replays": self._replays.name,
            "fields": GameLine._fields,
            "games": sorted(self._lines[team]),
        }


@contextmanager
def draft_site(folder: Path, run: Run, name: str) -> Iterator[DraftSite]:
    """A site that replaces the folder's, whole, on success. `name` is the run's in the archive."""
    with whole_site(folder) as draft:
        yield DraftSite(draft, run, name, earlier_nights(folder))
