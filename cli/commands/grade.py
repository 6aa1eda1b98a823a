from typing import Annotated, Any

from typer import Argument, Exit, Option

from c3.cli.input import options
from c3.cli.output.advice import board_flags
from c3.cli.output.drawing import draw
from c3.cli.output.terminal import plain, print_json, print_table, progress_bar
from c3.solver.agents.registry import resolve
from c3.solver.display.wording import describe_mistake, describe_players, describe_result
from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import new_game
from c3.solver.games.notation import format_move
from c3.solver.grading.report_card import DEFAULT_SEED, SECTIONS, Result, run_line
from c3.solver.matches.match import Entrant
from c3.solver.matches.records import Record, format_record, record_fields
from c3.solver.matches.referee import DEFAULT_CLOCK_MS, start_up_fault
from c3.solver.matches.review import Reviewed, review_game
from c3.solver.search.clock import Deadline
from c3.solver.system.items import item_writer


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
    if (section := section.lower()) not in SECTIONS:
        raise InputError(f"unknown section {quoted(section)}; choose from {', '.join(SECTIONS)}")
    entrant, evaluator = Entrant(agent, resolve(agent)), options.forgiving_evaluator(db)
    lines = SECTIONS[section]
    heading = {"agent": agent, "section": section, "seed": seed}
    if fault := start_up_fault(entrant.make(evaluator), new_game()):  # Once, not in every game.
        if as_json:
            print_json({**heading, "passed": False, "lines": [], "error": fault})
        else:
            print(plain(f"FAIL: {agent} forfeits every game, since it does not start: {fault}"))
        raise Exit(1)
    with (
        item_writer(out) as save,
        progress_bar("games", sum(line.games for line in lines) or None) as bar,
    ):

        def on_game(record: Record) -> None:
            save(format_record(record))
            bar.update()

        results = [run_line(line, entrant, evaluator, seed or 0, time, on_game) for line in lines]

    passed = sum(not result.failing for result in results)
    if as_json:
        card = [_line_fields(result, evaluator) for result in results]
        print_json({**heading, "passed": passed == len(results), "lines": card})
    else:
        print(plain(f"Report card of {agent}, section {section}, --seed {seed}\n"))
        header = "board", "ms", "opponent", "as", "needs", "won", "drawn", "lost", "forfeited", ""
        print_table(header, [(*_row(r), "FAIL" if r.failing else "pass") for r in results])
        for result in results:
            if result.failing:
                _explain(result, evaluator)
        if forfeits := [record for result in results for record in result.forfeits]:
            print(plain(f"\nThe first forfeit: {describe_result(forfeits[0])}"))
        verdict = "PASS" if passed == len(results) else "FAIL"
        print(f"\n{verdict}: {passed} of {len(results)} lines passed.")
    raise Exit(0 if passed == len(results) else 1)


def _row(result: Result) -> tuple[object, ...]:
    line, (record, _) = result.line, result.played[0]
    side = "both" if line.side is None else record.start.game.tokens[line.side]
    counts = (result.count(outcome) for outcome in (1, 0, -1))
    return (
        line.board.label,
        record.time_ms,
        line.opponent,
        side,
        line.demand,
        *counts,
        len(result.forfeits),
    )


def _first_mistake(record: Record, side: int, evaluator: Evaluator) -> Reviewed | None:
    reviewed = review_game(record, evaluator, Deadline)  # These boards need no time limit.
    return next((item for item in reviewed[side::2] if item.verdict == "mistake"), None)


def _telling_game(result: Result, evaluator: Evaluator) -> tuple[Record, Reviewed | None]:
    """The worst failing game that has a fault to show: a forfeit or a mistake."""
    for record, side in result.failing:
        mistake = _first_mistake(record, side, evaluator)
        if mistake or record.forfeited_by(side):
            return record, mistake
    return result.failing[0][0], None


def _line_fields(result: Result, evaluator: Evaluator) -> dict[str, Any]:
    names = "board", "time_ms", "opponent", "as", "needs", "wins", "draws", "losses", "forfeits"
    fields = dict(zip(names, _row(result), strict=True)) | {"passed": not result.failing}
    if result.failing:
        record, mistake = _telling_game(result, evaluator)
        fields["failing_game"] = record_fields(record)
        fields["first_mistake"] = mistake and mistake.position.ply + 1
    return fields


def _explain(result: Result, evaluator: Evaluator) -> None:
    board, _, opponent, side, demand, *_ = _row(result)
    record, mistake = _telling_game(result, evaluator)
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
