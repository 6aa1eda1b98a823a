import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from c3.cli import options
from c3.cli.advice import explain, game_flags
from c3.cli.answers import draw, game_fields
from c3.cli.options import BoardFlags
from c3.cli.reading import read_start
from c3.cli.terminal import plain, print_json, print_table, progress_bar, tell, warn, wrapped
from c3.solver import Evaluator
from c3.solver.arena.played import Played, as_played, games_in, names_a_file, played_from
from c3.solver.arena.records import Record, describe_players, describe_result
from c3.solver.arena.review import (
    AccuracyTally,
    Reviewed,
    chosen_sides,
    column_labels,
    cut_short,
    describe_mistake,
    describe_punishment,
    review_game,
    same_agent,
    with_punishment,
)
from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS
from c3.solver.games.notation import MoveList, format_move
from c3.solver.games.wording import counted, sentence
from c3.solver.search.clock import Deadline

SHOWN_NAMES = 20

Numbered = dict[int, Reviewed]  # Moves by their place in the record, from 1.


def run(
    *,
    games: Annotated[
        str,
        Argument(
            metavar="GAME",
            help="Moves such as 3344, or a file of move lists, game records or Kaggle episodes; "
            "- is stdin.",
        ),
    ],
    flags: BoardFlags,
    one_based: options.OneBased = False,
    start: Annotated[
        str | None,
        Option(metavar="POSITION", help="The moves, with spaces between, follow this position."),
    ] = None,
    first: options.First = None,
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
    """Show where a game was won and lost: each mistake, the better moves, and what follows.

    \b
    Examples:
      c3 review 4453356622 --connect 4 --one-based
      c3 review games.jsonl
      c3 review games.jsonl --lost --all
    """
    evaluator, tally = Evaluator(db, on_notice=tell), AccuracyTally()
    settings = flags.settings(first, one_based)
    found: Iterable[tuple[int, Played | InputError]]
    if start is not None and (reading := read_start(start, flags, first, one_based)):
        found = [(1, played_from(reading, games))]
    elif games == "-" or names_a_file(games):
        source = sys.stdin.fileno() if games == "-" else Path(games)
        found = progress_bar("games", iterable=games_in(source, settings), disable=as_json)
    else:
        found = [(1, as_played(games, settings))]

    names: set[str] = set()
    texts: list[str] = []  # They wait for the summary.
    bad_count = 0
    for row, played in found:
        if isinstance(played, InputError):
            bad_count += 1
            _report_bad_game(row, played, as_json)
            continue
        record = played.record
        names.update(record.names)
        if not (sides := chosen_sides(record, agent, lost)):
            continue
        reviewed = review_game(record, evaluator, lambda: Deadline(time))
        tally.add(record, reviewed, sides)
        own = {number: item for number, item in enumerate(reviewed, 1) if item.side in sides}
        if as_json:
            print_json(_game_fields(row, played, own, decisive))
            continue
        shown = _chosen(own, decisive or not (played.is_record or every_mistake), every_mistake)
        own |= {number: with_punishment(own[number], evaluator, Deadline(time)) for number in shown}
        texts.append("\n".join(_game_lines(row, played, own, shown, sides)))
    if not (names or bad_count):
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
    raise Exit(2 if bad_count else 0)


def _report_bad_game(row: int, error: InputError, as_json: bool) -> None:
    if as_json:
        print_json({"line": row, "error": explain(error)})
    else:
        warn(f"line {row}: {explain(error)}")


def _explain_no_game(games: str, names: set[str], agent: str | None) -> None:
    if agent is not None and not any(same_agent(name, agent) for name in names):
        more = ["..."] if len(names) > SHOWN_NAMES else []
        known = ", ".join(sorted(names)[:SHOWN_NAMES] + more)
        raise InputError(f"{quoted(agent)} plays no game in {games}, whose agents are {known}")
    warn(f"{agent} lost no game in {games}" if agent else f"no game in {games} was lost")


def _number_of(record: Record, row: int) -> int:
    """A tournament's game has the number that its site shows. Any other has its line's."""
    return row if record.number is None else record.number


def _game_fields(row: int, played: Played, own: Numbered, decisive: bool) -> dict[str, Any]:
    record, one_based = played.record, played.notation.one_based
    moves = [
        {
            "number": number,
            "agent": record.names[item.side],
            "position": str(item.position),
            "move": format_move(item.move, one_based),
            "verdict": item.verdict,
            "cost": item.cost,
            "best": [format_move(move, one_based) for move in item.best],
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


def _board(item: Reviewed, notation: MoveList) -> str:
    drawing = draw(item.position, notation.one_based, notation.tokens)
    if not notation.is_lettered:
        return drawing
    numbers, *lines, _ = drawing.split("\n")
    labels = iter(column_labels(notation))
    # Each number is a word, or on a narrow board a digit.
    word = r"[0-9]+" if " " in numbers.strip() else "[0-9]"
    letters = re.sub(word, lambda number: next(labels).rjust(len(number[0])), numbers)
    return "\n".join([letters, *lines, letters])


def _game_lines(
    row: int, played: Played, own: Numbered, shown: list[int], sides: list[int]
) -> Iterator[str]:
    record, notation, _ = played
    game, tokens = record.start.game, notation.tokens
    title = f"Game {_number_of(record, row)}, {game}"
    yield plain(f"{title}: {describe_players(record, tokens)}; {describe_result(record, tokens)}")
    if record.start.ply:
        yield f"From '{record.start}'."
    explained = set()
    for number in shown:
        item = own[number]
        who = plain(f"Move {number}, by {record.names[item.side]}")
        yield f"\n{who}, in '{item.position}' {game_flags(game)}"
        yield _board(item, notation)
        yield plain(describe_mistake(item, notation))
        if punishment := describe_punishment(item, notation):
            yield wrapped(punishment)
        if item.side not in explained and (reading := record.reading(number - 1)):
            yield plain(sentence(reading))
            explained.add(item.side)
    others = sum(bool(item.cost) for item in own.values()) - len(shown)
    if unsettled := [str(number) for number, item in own.items() if item.cost is None]:
        yield f"Moves not settled within --time: {', '.join(unsettled)}."
    elif not shown:
        whose = f" by {record.names[sides[0]]}" if len(sides) == 1 else ""
        yield plain(f"No move{whose} {'changed who wins' if others else 'lost value'}.")
    if others:
        yield f"Not shown: {counted(others, 'move')} that lost value; --all shows every one."
    yield ""
