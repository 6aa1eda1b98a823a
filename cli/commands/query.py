import re
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from c3.cli.input import options
from c3.cli.input.board_flags import BoardFlags
from c3.cli.input.item_files import ItemFile
from c3.cli.output.advice import spell
from c3.cli.output.answers import evaluation_fields, print_moves
from c3.cli.output.drawing import draw
from c3.cli.output.terminal import print_json, warn
from c3.solver.display.wording import counted, describe_value, sentence
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS, Evaluation, Evaluator
from c3.solver.games.notation import format_move, is_move_list, other_readings
from c3.solver.games.position import Position

_SOURCES = {
    "rules": "by the rules",
    "table": "from the table",
    "book": "from the book",
    "search": "by search",
}
_PONS_ITEM = re.compile(r"([1-7]{2,}) +-?[0-9]{1,2}")  # Columns, and a score that is not ours.


def run(
    *,
    position: options.PositionText = None,
    file: Annotated[
        Path | None, Option(metavar="F", help="One position a line; - is stdin.")
    ] = None,
    flags: BoardFlags,
    brief: Annotated[bool, Option("--brief", help="Leave out the value of every move.")] = False,
    no_table: Annotated[bool, Option("--no-table", help="Use neither table nor book.")] = False,
    time: options.Patience = DEFAULT_TIME_MS,
    jobs: options.Jobs = None,
    one_based: options.OneBased = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Who wins a position, how soon, and what every move is worth.

    \b
    Examples:
      c3 query .../.#./.O.
      c3 query 226744515337 --connect 4 --one-based --brief
    """
    evaluator = Evaluator(db, tables=not no_table, jobs=jobs)

    def read(text: str) -> tuple[str, Position]:
        if file and one_based and flags.connect == 4 and (match := _PONS_ITEM.fullmatch(text)):
            text = match[1]
        return text, flags.read(text, one_based)

    def answer(text: str, position: Position) -> None:
        evaluation = evaluator.evaluate(position, time, moves=not brief)
        if as_json:
            print_json(evaluation_fields(evaluation, brief, one_based))
        else:
            _print_reading(
                text,
                position,
                one_based,
                guessed=is_move_list(text) or not (flags.game or flags.layout),
            )
            _print_answer(evaluation, one_based)

    if file is None:
        if position is None:
            raise InputError(options.NO_POSITION)
        answer(*read(position))
        return
    if position is not None:
        raise InputError("give a POSITION or --file, not both")
    flags.setup()  # A bad flag is one error, not one for each position.
    items = ItemFile(file, read, as_json)
    for number, item in items:
        if not as_json:
            print(f"Line {number}: {item[1]}")
        answer(*item)
        if not as_json:
            print(flush=True)
    if not items.item_count:
        warn(f"{file} holds no position")
    raise Exit(2 if items.bad_count else 0)


def _print_reading(text: str, position: Position, one_based: bool, guessed: bool) -> None:
    game = position.game
    by_column = game.rule_set.moves_are_columns
    moves = f"columns from {one_based:d}" if by_column else "cells as row,col from 0"
    walls = game.walls.bit_count()
    others = other_readings(text, position, one_based) if guessed else []
    print(
        f"{game.title}, {moves}, on {game.rows}x{game.cols}"
        + f" with {counted(walls, 'wall')}" * bool(walls)
        + f" (it also reads with {' or '.join(map(spell, others))})" * bool(others)
    )


def _print_answer(evaluation: Evaluation, one_based: bool) -> None:
    position, value, best, source, _ = evaluation
    print(draw(position, one_based))
    verdict = describe_value(position.game, value)
    if position.is_over:
        print(f"The game is over: {verdict}.")
    elif best is None:
        print(f"{position.to_move} to move. {sentence(verdict)} A longer --time may settle it.")
    else:
        print(f"{position.to_move} to move. With best play: {verdict}.")
        print(f"Best move: {format_move(best, one_based)} ({_SOURCES[source]})")
    print_moves(evaluation, one_based)
