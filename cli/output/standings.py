"""A tournament's results as a table or as JSON."""

from c3.cli.output.terminal import print_json, print_table
from c3.solver.tournaments.organiser import Trial
from c3.solver.tournaments.standings import Standing, as_cells


def print_standings(standings: list[Standing], as_json: bool) -> None:
    if as_json:
        for row in standings:
            print_json(row._asdict())
    else:
        print_table(
            Standing._fields, [as_cells(row._replace(commit=row.commit[:10])) for row in standings]
        )


def print_trials(trials: list[Trial], as_json: bool) -> None:
    if as_json:
        for trial in trials:
            print_json(trial._asdict())
    else:
        rows = [(t.team, t.status, t.commit[:10], t.detail.split("\n")[0]) for t in trials]
        print_table(Trial._fields, rows)
