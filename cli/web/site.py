"""A tournament as static pages, which open from a folder with no server."""

import shutil
from pathlib import Path

import jinja2

from c3.cli.output.terminal import progress_bar
from c3.cli.web.frames import replay
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.matches.records import Record
from c3.solver.matches.review import review_game
from c3.solver.search.clock import Deadline
from c3.solver.tournaments.run_folder import INDEX, SITE, Run
from c3.solver.tournaments.standings import Standing, meetings

HERE = Path(__file__).parent
ASSETS = ("style.css", "board.js", "replay.js", "team.js")
REVIEW_MS = 2000  # For each move.


def write_site(
    folder: Path,
    run: Run,
    standings: list[Standing],
    records: list[Record],
    reviewer: Evaluator | None,
) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def render(template: str, path: Path, **context: object) -> None:
        page = templates.get_template(template).render(run=run, standings=standings, **context)
        path.write_text(page, encoding="utf-8", errors="replace")

    games_of: dict[str, list[dict[str, object]]] = {row.team: [] for row in standings}
    with progress_bar("games", len(records), desc="reviewing") as bar:
        for record in records:
            reviewed = (
                review_game(record, reviewer, lambda: Deadline(REVIEW_MS)) if reviewer else []
            )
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
            bar.update()

    shutil.rmtree(folder / SITE, ignore_errors=True)
    (folder / SITE).mkdir()
    for name in ASSETS:
        shutil.copyfile(HERE / "static" / name, folder / SITE / name)
    checkouts = dict(zip((team.team for team in run.teams), run.checkouts, strict=True))
    for row in standings:
        page = folder / SITE / f"{row.team}.html"
        render("team.html", page, row=row, games=games_of[row.team], checkout=checkouts[row.team])
    render("standings.html", folder / INDEX, met=meetings(records))
