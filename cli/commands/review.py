from collections import Counter, defaultdict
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
from c3.solver.matches.review import Reviewed, review_game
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
    verdicts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    records = ItemFile(games, parse_record, as_json)
    for line, record in records:
        reviewed = review_game(record, evaluator, lambda: Deadline(time))
        for side, name in enumerate(record.names):
            verdicts[name].update(
                item.verdict for item in reviewed if item.position.ply & 1 == side
            )
        if as_json:
            print_json(_game_fields(line, record, reviewed))
        else:
            _print_game(line, record, reviewed)
    if not records.item_count:
        raise InputError(f"{games} holds no game")

    summaries = [_agent_fields(name, counts) for name, counts in verdicts.items()]
    if as_json:
        for summary in summaries:
            print_json(summary)
    elif summaries:
        for summary in summaries:
            summary["share"] = "-" if summary["share"] is None else f"{summary['share']:.1%}"
        print_table(list(summaries[0]), [list(summary.values()) for summary in summaries])
    raise Exit(2 if records.bad_count else 0)


def _agent_fields(name: str, verdicts: Counter[str]) -> dict[str, Any]:
    settled = verdicts["perfect"] + verdicts["mistake"]
    return {
        "agent": name,
        "moves": verdicts.total(),
        "perfect": verdicts["perfect"],
        "mistakes": verdicts["mistake"],
        "unsettled": verdicts["unsettled"],
        "share": verdicts["perfect"] / settled if settled else None,
    }


def _game_fields(line: int, record: Record, reviewed: list[Reviewed]) -> dict[str, Any]:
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
        "line": line,
        "game": record.start.game.name,
        "first": first,
        "second": second,
        "moves": moves,
    }


def _print_game(line: int, record: Record, reviewed: list[Reviewed]) -> None:
    game = record.start.game
    print(plain(f"Game {line}, {game}: {describe_players(record)}; {describe_result(record)}"))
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
