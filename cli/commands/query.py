from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from c3.cli import options
from c3.cli.advice import spell
from c3.cli.answers import draw, evaluation_fields, print_moves
from c3.cli.options import BoardFlags
from c3.cli.reading import given_text
from c3.cli.terminal import print_json, warn
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS, Evaluation, Evaluator
from c3.solver.formats.reader import other_readings, read
from c3.solver.formats.request import Reading
from c3.solver.games.notation import format_move
from c3.solver.games.wording import counted, describe_value, sentence

_SOURCES = {
    "rules": "by the rules",
    "table": "from the table",
    "book": "from the book",
    "search": "by search",
}


def run(
    *,
    position: options.PositionText = None,
    file: Annotated[
        Path | None, Option(metavar="F", help="Positions as lines, CSV or JSON; - is stdin.")
    ] = None,
    flags: BoardFlags,
    first: options.First = None,
    brief: Annotated[bool, Option("--brief", help="Leave out the value of every move.")] = False,
    no_table: Annotated[bool, Option("--no-table", help="Use neither table nor book.")] = False,
    time: options.Patience = DEFAULT_TIME_MS,
    jobs: options.Jobs = None,
    one_based: options.OneBased = False,
    by_columns: options.ByColumns = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Who wins a position, how soon, and what every move is worth.

    \b
    Examples:
      c3 query .../.#./.O.
      c3 query O.X/.X./.O. --first O
      c3 query 226744515337 --connect 4 --one-based --brief
    """
    evaluator = Evaluator(db, tables=not no_table, jobs=jobs)

    def answer(board: object, reading: Reading) -> None:
        evaluation = evaluator.evaluate(reading.position, time, moves=not brief)
        if as_json:
            print_json(evaluation_fields(evaluation, brief, reading.one_based, reading.tokens))
        else:
            _print_heading(board, reading)
            _print_answer(evaluation, reading)

    if file is None:
        if position is None:
            raise InputError(options.NO_POSITION)
        text = given_text(position)
        answer(text, read(text, flags.settings(first, one_based, by_columns)))
        return
    if position is not None:
        raise InputError("give a POSITION or --file, not both")
    from c3.cli.item_files import PositionFile  # Loads the whole reader.

    flags.setup()  # A bad flag is one error, not one for each position.
    items = PositionFile(file, flags.settings(first, one_based, by_columns), as_json)
    for number, (board, reading) in items:
        if not as_json:
            print(f"Line {number}: {reading.grid(reading.position)}")
        answer(board, reading)
        if not as_json:
            print(flush=True)
    if not items.item_count:
        warn(f"{file} holds no position")
    raise Exit(2 if items.bad_count else 0)


def _print_heading(board: object, reading: Reading) -> None:
    game = reading.position.game
    moves = "columns" if game.rule_set.moves_are_columns else "cells as row,col"
    walls = game.walls.bit_count()
    others = other_readings(board, reading)
    print(
        f"{game.title}, {moves} from {reading.one_based:d}, on {game.rows}x{game.cols}"
        + f" with {counted(walls, 'wall')}" * bool(walls)
        + f" (it also reads with {' or '.join(map(spell, others))})" * bool(others)
    )


def _print_answer(evaluation: Evaluation, reading: Reading) -> None:
    position, value, best, source = evaluation[:4]
    tokens, one_based, mover = reading.tokens, reading.one_based, reading.to_move(position)
    print(draw(position, one_based, tokens))
    verdict = describe_value(position.game, value, tokens)
    if position.is_over:
        print(f"The game is over: {verdict}.")
    elif best is None:
        print(f"{mover} to move. {sentence(verdict)} A longer --time may settle it.")
    else:
        print(f"{mover} to move. With best play: {verdict}.")
        print(f"Best move: {format_move(best, one_based)} ({_SOURCES[source]})")
    print_moves(evaluation, one_based, tokens)
