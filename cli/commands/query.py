from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from c3.cli import options
from c3.cli.advice import spell
from c3.cli.answers import evaluation_fields, print_answer
from c3.cli.interrupts import ctrl_c_deferred
from c3.cli.options import BoardFlags
from c3.cli.reading import given_text, other_readings
from c3.cli.terminal import print_json, progress_bar, warn
from c3.solver import Evaluation, Evaluator, InputError, Position
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS
from c3.solver.formats.reader import read
from c3.solver.formats.request import Reading
from c3.solver.games.notation import format_move
from c3.solver.games.wording import counted
from c3.solver.search.clock import Deadline
from c3.solver.system.machine import parse_bytes

BATCH = 512  # Positions of a file that are solved together.
QUIET_SECONDS = 2

Stops = Callable[[], bool]  # A search asks it now and then whether to stop.


def _never() -> bool:
    return False


def run(
    *,
    position: options.PositionText = None,
    file: Annotated[
        Path | None, Option(metavar="F", help="Positions as lines, CSV or JSON; - is stdin.")
    ] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="The column or key of --file that holds the board.")
    ] = None,
    flags: BoardFlags,
    first: options.First = None,
    brief: Annotated[bool, Option("--brief", help="Leave out the value of every move.")] = False,
    pv: Annotated[bool, Option("--pv", help="Add the line of best play.")] = False,
    no_table: Annotated[bool, Option("--no-table", help="Use neither table nor book.")] = False,
    time: options.Patience = DEFAULT_TIME_MS,
    jobs: options.Jobs = None,
    memory: options.TableMemory = None,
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
      c3 query 226744515337 --connect 4 --one-based --brief --pv
      c3 query XO../.XO./O..X/X..O --connect 4
    """
    table_bytes = None if memory is None else parse_bytes(memory)
    evaluator = Evaluator(db, tables=not no_table, jobs=jobs, memory=table_bytes)

    def evaluate(position: Position, stops: Stops = _never) -> Evaluation:
        with _showing_progress(time, stops) as deadline:
            return evaluator.evaluate_until(position, deadline, moves=not brief)

    def show(
        board: object, reading: Reading, evaluation: Evaluation, stops: Stops = _never
    ) -> None:
        line = _best_line(evaluator, evaluation, time, reading.one_based, stops) if pv else None
        if as_json:
            fields = evaluation_fields(evaluation, brief, reading.one_based, reading.tokens)
            print_json(fields | ({} if line is None else {"pv": line}))
        else:
            print_heading(board, reading)
            print_answer(evaluation, reading, line)

    settings = flags.settings(first, one_based, by_columns)
    if file is None:
        if position is None:
            raise InputError(options.NO_POSITION)
        if column is not None:
            raise InputError("--column names a column of --file, which is not given")
        reading = read(text := given_text(position), settings)
        with ctrl_c_deferred() as is_pressed:
            show(text, reading, evaluate(reading.position, is_pressed), is_pressed)
        return
    if position is not None:
        raise InputError("give a POSITION or --file, not both")
    from c3.cli.item_files import PositionFile  # Loads the whole reader.
    from c3.solver.evaluation.batch import evaluate_all  # Loads NumPy.

    flags.setup()  # A bad flag is one error, not one for each position.
    items = PositionFile(file, settings, as_json, column)
    waiting: list[tuple[int, tuple[object, Reading]]] = []

    def answer_waiting() -> None:
        positions = [reading.position for _, (_, reading) in waiting]
        answers = evaluate_all(evaluator, positions, time, moves=not brief, one_by_one=evaluate)
        for (number, (board, reading)), evaluation in zip(waiting, answers, strict=True):
            if not as_json:
                print(f"Line {number}: {reading.grid(reading.position)}")
            show(board, reading, evaluation)
            if not as_json:
                print(flush=True)
        waiting.clear()

    items.before_error = answer_waiting  # So that answers and errors keep the order of the file.
    try:
        for item in items:
            waiting.append(item)
            if len(waiting) == BATCH or not file.is_file():  # A pipe may wait for each answer.
                answer_waiting()
    except InputError:
        answer_waiting()
        raise
    answer_waiting()
    if not items.item_count:
        warn(f"{file} holds no position")
    raise Exit(2 if items.bad_count else 0)


@contextmanager
def _showing_progress(time_ms: int, stops: Stops) -> Iterator[Deadline]:
    """A deadline that shows how much of its time is used, once a search has run for a while."""
    with ExitStack() as cleanup:
        bars: list[Any] = []

        def tick() -> bool:
            used = int(time_ms / 1000 - deadline.seconds_left())
            if used >= QUIET_SECONDS:
                if not bars:
                    layout = "searching: {n} s of at most {total:g} s |{bar}|"
                    bar = progress_bar("", time_ms / 1000, bar_format=layout)
                    bars.append(cleanup.enter_context(bar))
                bars[0].update(used - bars[0].n)
            return stops()

        yield (deadline := Deadline(time_ms, tick))


def _best_line(
    evaluator: Evaluator, evaluation: Evaluation, time_ms: int, one_based: bool, stops: Stops
) -> list[str]:
    """It begins with the move that the answer names."""
    if evaluation.best is None:
        return []
    with _showing_progress(time_ms, stops) as deadline:
        rest = evaluator.best_line(evaluation.position.play(evaluation.best), deadline)
    return [format_move(move, one_based) for move in (evaluation.best, *rest)]


def print_heading(board: object, reading: Reading) -> None:
    """Say how the input was read."""
    game = reading.position.game
    moves = "columns" if game.rule_set.moves_are_columns else "cells as row,col"
    heading = f"{game.title}, {moves} from {reading.one_based:d}, on {game.rows}x{game.cols}"
    if game.walls:
        heading += f" with {counted(game.walls.bit_count(), 'wall')}"
    if others := other_readings(board, reading):
        heading += f" (it also reads with {' or '.join(map(spell, others))})"
    print(heading)
