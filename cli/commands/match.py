from contextlib import closing, suppress
from dataclasses import asdict
from functools import partial
from typing import Annotated

from typer import Argument, Option

from c3.cli import options
from c3.cli.advice import explain
from c3.cli.agent_files import refuse_other_work
from c3.cli.answers import draw, game_fields
from c3.cli.human import MANUAL, Human, Quit
from c3.cli.options import BoardFlags
from c3.cli.reading import read_start
from c3.cli.terminal import plain, print_json, print_table, progress_bar, tell, warn
from c3.solver import Evaluator
from c3.solver.arena.agents.registry import AgentSpec, Entrant
from c3.solver.arena.match import Match
from c3.solver.arena.records import describe_result
from c3.solver.arena.referee import usual_game_of
from c3.solver.arena.tally import Summary, labels
from c3.solver.errors import InputError
from c3.solver.formats.request import Reading
from c3.solver.games.wording import counted

SHOWN_FORFEITS = 3


def run(
    *,
    a: Annotated[str, Argument(metavar="A", help=f"manual, {options.AGENT_HELP}.")],
    b: Annotated[str, Argument(metavar="B", help="Its opponent.")],
    games: options.Games,
    flags: BoardFlags,
    openings: Annotated[
        int, Option(min=0, metavar="N", help="Start each pair after the same N random moves.")
    ] = 0,
    start: options.Start = None,
    first: options.First = None,
    one_based: options.OneBased = False,
    by_columns: options.ByColumns = False,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Games at once, one a core at most.")] = 1,
    time: options.ClockOrUsual = None,
    seed: options.Seed = None,
    out: options.RecordsOut = None,
    force: options.Force = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Play games in pairs with colours swapped, and say whether one agent is shown stronger.

    The board has 5 random walls by default, drawn anew for each pair. With a Kaggle agent it is
    Connect 4.

    \b
    Examples:
      c3 match solution naive --games 4 --out games.jsonl
      c3 match heuristic:4 naive --games 20 --layout 0 --openings 2
    """
    by_hand = MANUAL in (a.lower(), b.lower())
    if by_hand and as_json:
        raise InputError("manual prompts on standard output, so it does not go with --json")
    refuse_other_work(a, b)
    reading = read_start(start, flags, first, one_based, by_columns)
    start_ply = openings + (reading.position.ply if reading else 0)
    match = Match(
        _agent(a, start_ply, reading),
        _agent(b, start_ply, reading),
        reading.position if reading else flags.setup(usual_game_of((a, b), flags) or "walls"),
        games,
        time,
        seed,
        openings=openings,
        jobs=jobs,
        on_notice=tell,
    )
    if not as_json:
        _print_conditions(match, reading)

    counts, tokens = match.tally.counts, reading.tokens if reading else None
    played = match.play(Evaluator(db, on_notice=tell), out, force)
    with progress_bar("games", games, disable=by_hand) as bar, closing(played), suppress(Quit):
        for record in played:
            if by_hand:
                print(plain(f"Result: {describe_result(record, tokens)}"))
            elif record.ending != "played" and sum(counts.forfeits) <= SHOWN_FORFEITS:
                bar.clear()
                warn(f"game {counts.games}: {describe_result(record, tokens)}")
            bar.update()

    summary = match.tally.summary()
    if as_json:
        print_json({**asdict(summary), **game_fields(match.setup.game), "seed": match.seed})
    else:
        _print_summary(summary)
    for remark in map(explain, match.remarks(summary)):
        (warn if as_json else print)(remark)


def _agent(name: str, start_ply: int, reading: Reading | None) -> AgentSpec:
    if name.lower() != MANUAL:
        return name
    tokens, one_based = (reading.tokens, reading.one_based) if reading else (None, False)
    return Entrant(
        name, partial(Human, draws=True, start_ply=start_ply, tokens=tokens, one_based=one_based)
    )


def _print_conditions(match: Match, reading: Reading | None) -> None:
    opened = f", after {counted(match.openings, 'random move')}" if match.openings else ""
    print(f"{match.setup}{opened}, {match.time_ms:,} ms a move, --seed {match.seed}", flush=True)
    if reading:
        print(plain(f"From this position, with {reading.to_move(reading.position)} to move:"))
        print(draw(reading.position, reading.one_based, reading.tokens), flush=True)


def _print_summary(summary: Summary) -> None:
    names, wins = labels(summary.agents), summary.wins
    columns = summary.agents, wins, [summary.draws] * 2, wins[::-1], summary.forfeits
    print_table(
        ("agent", "wins", "draws", "losses", "forfeits", "slowest ms", "unproven"),
        zip(*columns, summary.slowest_ms, summary.unproven, strict=True),
    )
    if summary.games > 1:  # A person may have left before the end of a pair.
        low, high = summary.interval
        size = f"{counted(summary.games, 'game')}, {summary.distinct:,} distinct"
        share = f"{summary.points:.1%} of the points (95% interval: {low:.1%} to {high:.1%})"
        print(plain(f"\n{size}. {names[0]} took {share}.\n{summary.verdict}"))
