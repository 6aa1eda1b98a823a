"""A tournament as static pages, which open from a folder with no server."""

import shutil
from functools import partial
from pathlib import Path

from c3.solver.display.frames import replay
from c3.solver.display.pages import copy_assets, write_page
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.matches.progress import OnProgress, Progress
from c3.solver.matches.records import Record
from c3.solver.matches.review import review_game
from c3.solver.search.clock import Deadline
from c3.solver.tournaments.run_folder import INDEX, SITE, Run
from c3.solver.tournaments.standings import Standing, meetings

REVIEW_MS = 2000  # For each move.


def write_site(
    folder: Path,
    run: Run,
    standings: list[Standing],
    records: list[Record],
    reviewer: Evaluator | None,
    progress: OnProgress,
) -> None:
    games_of: dict[str, list[dict[str, object]]] = {row.team: [] for row in standings}
    progress(Progress("reviewing", 0, len(records)))
    for done, record in enumerate(records, 1):
        reviewed = review_game(record, reviewer, lambda: Deadline(REVIEW_MS)) if reviewer else []
        shown = replay(record, reviewed)
        for side, name in enumerate(record.names):
            mistakes = sum(item.verdict == "mistake" for item in reviewed[side::2])
            games_of[name].append(
                {
                    "number": (record.number or 0) + 1,
                    "result": record.result_for(side),
                    "opponent": record.names[1 - side],
                    "token": record.start.game.tokens[side],
                    "ending": record.ending,
                    "mistakes": mistakes if reviewer else None,
                    "replay": shown,
                }
            )
        progress(Progress("reviewing", done, len(records)))

    shutil.rmtree(folder / SITE, ignore_errors=True)
    (folder / SITE).mkdir()
    copy_assets(folder / SITE)
    render = partial(write_page, run=run, standings=standings)
    checkouts = dict(zip((team.team for team in run.teams), run.checkouts, strict=True))
    for row in standings:
        page = folder / SITE / f"{row.team}.html"
        render("team.html", page, row=row, games=games_of[row.team], checkout=checkouts[row.team])
    render("standings.html", folder / INDEX, met=meetings(records))
