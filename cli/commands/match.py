from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

from typer import Argument

from c3.cli.input import options
from c3.cli.input.board_flags import BoardFlags
from c3.cli.input.human import MANUAL, Human, Quit
from c3.cli.output.answers import game_fields
from c3.cli.output.terminal import print_json, print_table, progress_bar, warn
from c3.solver.display.wording import describe_result
from c3.solver.errors import InputError
from c3.solver.matches.entrants import AgentSpec, Entrant
from c3.solver.matches.match import Match
from c3.solver.matches.referee import DEFAULT_CLOCK_MS

SHOWN_FORFEITS = 3


def run(
    *,
    a: Annotated[str, Argument(metavar="A", help=f"manual, {options.AGENT_HELP}.")],
    b: Annotated[str, Argument(metavar="B", help="Its opponent.")],
    games: options.Games,
    flags: BoardFlags,
    time: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = None,
    out: options.RecordsOut = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Play games in pairs, with colours swapped on one layout; 5 random walls by default.

    \b
    Example:
      c3 match solution naive --games 4 --out games.jsonl
    """
    by_hand = MANUAL in (a.lower(), b.lower())
    match = Match(_agent(a), _agent(b), flags.setup(default="walls"), games, time, seed)
    if by_hand and as_json:
        raise InputError("manual prompts on standard output, so it does not go with --json")
    if not as_json:
        print(f"{match.setup}, {time:,} ms a move, --seed {match.seed}", flush=True)

    tally = match.tally
    with progress_bar("games", games, disable=by_hand) as bar, suppress(Quit):
        for record in match.play(options.forgiving_evaluator(db), out):
            if by_hand:
                print(f"Result: {describe_result(record)}")
            elif record.ending != "played" and sum(tally.forfeits) <= SHOWN_FORFEITS:
                bar.clear()
                warn(f"game {tally.games}: {describe_result(record)}")
            bar.update()

    if as_json:
        print_json({**asdict(tally), **game_fields(match.setup.game), "seed": match.seed})
        return
    columns = tally.agents, tally.wins, [tally.draws] * 2, tally.wins[::-1], tally.forfeits
    print_table(
        ("agent", "wins", "draws", "losses", "forfeits", "slowest ms", "unproven"),
        zip(*columns, tally.slowest_ms, tally.unproven, strict=True),
    )


def _agent(name: str) -> AgentSpec:
    if name.lower() == MANUAL:
        return Entrant(name, lambda evaluator: Human(evaluator, draws=True))
    return name
