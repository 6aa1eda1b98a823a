from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from c3.cli.input import options
from c3.cli.input.item_files import ItemFile
from c3.cli.output.advice import game_flags
from c3.cli.output.drawing import draw
from c3.cli.output.terminal import plain, print_json, print_table
from c3.solver.display.wording import describe_mistake, describe_players, describe_result
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS
from c3.solver.games.notation import format_move
from c3.solver.matches.records import Record, parse_record
from c3.solver.matches.review import AccuracyTally, Reviewed, review_game
from c3.solver.search.clock import Deadline


def run(
    games: Annotated[Path, Argument(metavar="GAMES.jsonl", help="Game records; - is stdin.")],
    time: options.Patience = DEFAULT_TIME_MS,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Show each move that lost value, and each agent's share of perfect moves.

    \b
    Example:
      c3 review games.jsonl
    """
    evaluator = options.forgiving_evaluator(db)
    tally = AccuracyTally()
    records = ItemFile(games, parse_record, as_json)
    for row, record in records:
        reviewed = review_game(record, evaluator, lambda: Deadline(time))
        tally.add(record, reviewed)
        if as_json:
            print_json(_game_fields(row, record, reviewed))
        else:
            _print_game(row, record, reviewed)
    if not records.item_count:
        raise InputError(f"{games} holds no game")

    summaries = [accuracy._asdict() for accuracy in tally]
    if as_json:
        for summary in summaries:
            print_json(summary)
    elif summaries:
        for summary in summaries:
            summary["share"] = "-" if summary["share"] is None else f"{summary['share']:.1%}"
        print_table(list(summaries[0]), [list(summary.values()) for summary in summaries])
    raise Exit(2 if records.bad_count else 0)


def _game_fields(row: int, record: Record, reviewed: list[Reviewed]) -> dict[str, Any]:
    moves = [
        {
            "number": index + 1,
            "agent": record.names[item.position.ply & 1],
            "position": str(item.position),
            "move": format_move(item.move),
            "verdict": item.verdict,
            "cost": item.cost,
            "best": [format_move(move) for move in item.best],
        }
        for index, item in enumerate(reviewed)
    ]
    first, second = record.names
    return {
        "line": row,
        "game": record.start.game.name,
        "first": first,
        "second": second,
        "moves": moves,
    }


def _print_game(row: int, record: Record, reviewed: list[Reviewed]) -> None:
    game = record.start.game
    print(plain(f"Game {row}, {game}: {describe_players(record)}; {describe_result(record)}"))
    for number, item in enumerate(reviewed, 1):
        who = plain(f"Move {number}, by {record.names[item.position.ply & 1]}")
        if item.verdict == "unsettled":
            print(f"{who}: not settled within --time.")
        elif item.verdict == "mistake":
            print(f"\n{who}, in '{item.position}' {game_flags(game)}")
            print(f"{draw(item.position)}\n{describe_mistake(item)}")
    if all(item.verdict == "perfect" for item in reviewed):
        print("No move lost value.")
    print(flush=True)
