"""An agent's report card as text."""

from c3.cli.output.advice import board_flags
from c3.cli.output.drawing import draw
from c3.cli.output.terminal import plain, print_table
from c3.solver.display.wording import describe_mistake, describe_players, describe_result, sentence
from c3.solver.games.notation import format_move
from c3.solver.grading.card_marks import card_row, why_no_mistake
from c3.solver.grading.report_card import Failure, ReportCard, Result


def print_card(agent: str, seed: int, card: ReportCard) -> None:
    if card.fault:
        print(plain(f"FAIL: {agent} forfeits every game, since it does not start: {card.fault}"))
        return
    print(plain(f"Report card of {agent}, section {card.section}, --seed {seed}\n"))
    results = card.results
    header = "board", "ms", "opponent", "as", "needs", "won", "drawn", "lost", "forfeited", ""
    print_table(header, [(*card_row(r), "FAIL" if r.failure else "pass") for r in results])
    for result in results:
        if result.failure:
            _print_failure(result, result.failure)
    if forfeits := [record for result in results for record in result.forfeits]:
        print(plain(f"\nThe first forfeit: {describe_result(forfeits[0])}"))
    passed = sum(not result.failure for result in results)
    print(f"\n{'PASS' if card.passed else 'FAIL'}: {passed} of {len(results)} lines passed.")


def _print_failure(result: Result, failure: Failure) -> None:
    board, _, opponent, side, demand, *_ = card_row(result)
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
        if reading := record.reading(mistake.position.ply - record.start.ply):
            print(plain(sentence(reading)))
    else:
        print(why_no_mistake(record))
