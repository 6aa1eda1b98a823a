from contextlib import closing
from typing import Annotated, Any

from typer import Argument, Exit, Option

from c3.cli.input import options
from c3.cli.output.advice import board_flags
from c3.cli.output.drawing import draw
from c3.cli.output.stages import StageBars
from c3.cli.output.terminal import plain, print_json, print_table
from c3.solver.display.wording import describe_mistake, describe_players, describe_result
from c3.solver.games.notation import format_move
from c3.solver.grading.report_card import DEFAULT_SEED, Failure, ReportCard, Result, grade_agent
from c3.solver.grading.sections import SECTIONS
from c3.solver.matches.records import record_fields
from c3.solver.matches.referee import DEFAULT_CLOCK_MS


def run(
    agent: Annotated[str, Argument(metavar="AGENT", help=f"{options.AGENT_HELP}.")],
    section: Annotated[str, Option(metavar="NAME", help=f"{', '.join(SECTIONS)}.")] = "walls",
    time: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = DEFAULT_SEED,
    out: options.RecordsOut = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Print an agent's report card, and exit with 1 if it fails.

    --time replaces the usual 2,000 ms, and scales the card's other clocks with it.

    \b
    Example:
      c3 grade solution --section tictactoe
    """
    seed = seed or 0
    evaluator = options.forgiving_evaluator(db)
    with closing(StageBars()) as bars:
        card = grade_agent(
            agent, section, evaluator, time_ms=time, seed=seed, out=out, progress=bars.show
        )
    if as_json:
        heading = {"agent": agent, "section": card.section, "seed": seed, "passed": card.passed}
        fault = {"error": card.fault} if card.fault else {}
        print_json({**heading, "lines": list(map(_result_fields, card.results)), **fault})
    elif card.fault:
        print(plain(f"FAIL: {agent} forfeits every game, since it does not start: {card.fault}"))
    else:
        print(plain(f"Report card of {agent}, section {card.section}, --seed {seed}\n"))
        _print_card(card)
    raise Exit(0 if card.passed else 1)


def _print_card(card: ReportCard) -> None:
    results = card.results
    header = "board", "ms", "opponent", "as", "needs", "won", "drawn", "lost", "forfeited", ""
    print_table(header, [(*_row(r), "FAIL" if r.failure else "pass") for r in results])
    for result in results:
        if result.failure:
            _print_failure(result, result.failure)
    if forfeits := [record for result in results for record in result.forfeits]:
        print(plain(f"\nThe first forfeit: {describe_result(forfeits[0])}"))
    passed = sum(not result.failure for result in results)
    print(f"\n{'PASS' if card.passed else 'FAIL'}: {passed} of {len(results)} lines passed.")


def _row(result: Result) -> tuple[object, ...]:
    requirement, (record, _) = result.requirement, result.played[0]
    side = "both" if requirement.side is None else record.start.game.tokens[requirement.side]
    counts = (result.count(outcome) for outcome in (1, 0, -1))
    return (
        requirement.venue.label,
        record.time_ms,
        requirement.opponent,
        side,
        requirement.demand,
        *counts,
        len(result.forfeits),
    )


def _result_fields(result: Result) -> dict[str, Any]:
    names = "board", "time_ms", "opponent", "as", "needs", "wins", "draws", "losses", "forfeits"
    fields = dict(zip(names, _row(result), strict=True)) | {"passed": not result.failure}
    if result.failure:
        record, mistake = result.failure
        fields["failing_game"] = record_fields(record)
        fields["first_mistake"] = mistake and mistake.position.ply + 1
    return fields


def _print_failure(result: Result, failure: Failure) -> None:
    board, _, opponent, side, demand, *_ = _row(result)
    record, mistake = failure
    print(f"\nFAIL: {board}, against {opponent}, as {side}: {demand}")
    print(
        plain(f"{describe_players(record)}, {board_flags(record.start.game)} --seed {record.seed}")
    )
    positions = list(record.positions())
    for before, move, after in zip(positions, record.moves, positions[1:], strict=False):
        mark = "  <- first mistake" if mistake and mistake.position == before else ""
        print(f"{after.ply:4}. {before.to_move} {format_move(move)}  {after}{mark}")
    print(plain(f"Result: {describe_result(record)}"))
    if mistake:
        print(f"First mistake, move {mistake.position.ply + 1}:")
        print(f"{draw(mistake.position)}\n{describe_mistake(mistake)}")
    elif record.ending != "played":
        print("No move lost value before the forfeit.")
    else:
        print("No move lost value: a perfect agent can miss this line by how it breaks ties.")
