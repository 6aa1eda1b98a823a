from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from c3.cli import options
from c3.cli.advice import game_flags
from c3.cli.answers import draw, game_fields
from c3.cli.item_files import ItemFile
from c3.cli.terminal import plain, print_json, print_table, progress_bar, tell, warn
from c3.solver import Evaluator
from c3.solver.arena.records import Record, describe_players, describe_result, parse_record
from c3.solver.arena.review import (
    AccuracyTally,
    Reviewed,
    chosen_sides,
    cut_short,
    describe_mistake,
    review_game,
    same_agent,
)
from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS
from c3.solver.games.notation import format_move
from c3.solver.games.wording import counted, sentence
from c3.solver.search.clock import Deadline

SHOWN_NAMES = 20

Numbered = dict[int, Reviewed]  # Moves by their place in the record, from 1.


def run(
    games: Annotated[Path, Argument(metavar="GAMES.jsonl", help="Game records; - is stdin.")],
    agent: Annotated[str | None, Option(metavar="NAME", help="Only this agent's moves.")] = None,
    lost: Annotated[bool, Option("--lost", help="Only the moves of a side that lost.")] = False,
    decisive: Annotated[
        bool, Option("--decisive", help="Only the mistakes that changed who wins.")
    ] = False,
    every_mistake: Annotated[
        bool, Option("--all", help="Show every move that lost value, with its board.")
    ] = False,
    time: options.Patience = DEFAULT_TIME_MS,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Show each agent's share of perfect moves, and the mistake that decided each game.

    \b
    Examples:
      c3 review games.jsonl
      c3 review games.jsonl --lost --all
    """
    evaluator = Evaluator(db, on_notice=tell)
    tally = AccuracyTally()
    records = ItemFile(games, parse_record, as_json)
    names: set[str] = set()
    texts: list[str] = []  # They wait for the summary.
    for row, record in progress_bar("games", iterable=records, disable=as_json):
        names.update(record.names)
        if not (sides := chosen_sides(record, agent, lost)):
            continue
        reviewed = review_game(record, evaluator, lambda: Deadline(time))
        tally.add(record, reviewed, sides)
        own = {number: item for number, item in enumerate(reviewed, 1) if item.side in sides}
        if as_json:
            print_json(_game_fields(row, record, own, decisive))
        else:
            shown = _chosen(own, decisive, every_mistake)
            texts.append("\n".join(_game_lines(row, record, own, shown, sides)))
    if not records.item_count:
        raise InputError(f"{games} holds no game")
    if names and not list(tally):
        _explain_no_game(games, names, agent)

    summaries = [accuracy._asdict() for accuracy in tally]
    if as_json:
        for summary in summaries:
            print_json(summary)
    elif summaries:
        for summary in summaries:
            summary["share"] = "-" if summary["share"] is None else f"{summary['share']:.1%}"
        print_table(list(summaries[0]), [list(summary.values()) for summary in summaries])
        print("", *texts, sep="\n", end="")
    raise Exit(2 if records.bad_count else 0)


def _explain_no_game(games: Path, names: set[str], agent: str | None) -> None:
    if agent is not None and not any(same_agent(name, agent) for name in names):
        known = ", ".join(sorted(names)[:SHOWN_NAMES]) + ", ..." * (len(names) > SHOWN_NAMES)
        raise InputError(f"{quoted(agent)} plays no game in {games}, whose agents are {known}")
    warn(f"{agent} lost no game in {games}" if agent else f"no game in {games} was lost")


def _number_of(record: Record, row: int) -> int:
    """A tournament's game has the number that its site shows. Any other has its line's."""
    return row if record.number is None else record.number


def _game_fields(row: int, record: Record, own: Numbered, decisive: bool) -> dict[str, Any]:
    moves = [
        {
            "number": number,
            "agent": record.names[item.side],
            "position": str(item.position),
            "move": format_move(item.move),
            "verdict": item.verdict,
            "cost": item.cost,
            "best": [format_move(move) for move in item.best],
            "decisive": item.decisive,
        }
        for number, item in own.items()
        if item.decisive or not decisive
    ]
    first, second = record.names
    return {
        "line": row,
        "number": _number_of(record, row),
        **game_fields(record.start.game),
        "first": first,
        "second": second,
        "moves": moves,
        "cut_short": cut_short(list(own.values())),
    }


def _chosen(own: Numbered, decisive: bool, every_mistake: bool) -> list[int]:
    """By default, the last mistake that changed who wins: no later one undid it."""
    changes = [number for number, item in own.items() if item.decisive]
    if decisive:
        return changes
    return [n for n, item in own.items() if item.cost] if every_mistake else changes[-1:]


def _game_lines(
    row: int, record: Record, own: Numbered, shown: list[int], sides: list[int]
) -> Iterator[str]:
    game = record.start.game
    title = f"Game {_number_of(record, row)}, {game}"
    yield plain(f"{title}: {describe_players(record)}; {describe_result(record)}")
    if record.start.ply:
        yield f"From '{record.start}'."
    explained = set()
    for number in shown:
        item = own[number]
        who = plain(f"Move {number}, by {record.names[item.side]}")
        yield f"{who}, in '{item.position}' {game_flags(game)}"
        yield f"{draw(item.position)}\n{describe_mistake(item)}"
        if item.side not in explained and (reading := record.reading(number - 1)):
            yield plain(sentence(reading))
            explained.add(item.side)
    others = sum(bool(item.cost) for item in own.values()) - len(shown)
    if unsettled := [str(number) for number, item in own.items() if item.cost is None]:
        yield f"Moves not settled within --time: {', '.join(unsettled)}."
    elif not shown:
        whose = f" by {record.names[sides[0]]}" * (len(sides) == 1)
        yield plain(f"No move{whose} {'changed who wins' if others else 'lost value'}.")
    if others:
        yield f"Not shown: {counted(others, 'move')} that lost value; --all shows every one."
    yield ""
