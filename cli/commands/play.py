import random
import sys
import textwrap
from contextlib import nullcontext, redirect_stdout, suppress
from typing import Annotated

from typer import Option

from c3.cli import playgame
from c3.cli.input import options
from c3.cli.input.board_flags import BoardFlags
from c3.cli.input.human import HELP, MANUAL, Human, Quit
from c3.cli.output.advice import board_flags
from c3.cli.output.drawing import draw
from c3.cli.output.terminal import plain
from c3.solver.agents.base import Agent
from c3.solver.agents.registry import resolve
from c3.solver.display.wording import describe_result
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.catalogue import CONNECT
from c3.solver.games.game import Game
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position
from c3.solver.matches.conditions import fresh_seed
from c3.solver.matches.records import Record, format_record
from c3.solver.matches.referee import DEFAULT_CLOCK_MS, Turn, play_game


def run(
    *,
    ai: Annotated[bool, Option("--ai", help="Play against the perfect opponent.")] = False,
    x: Annotated[
        str | None,
        Option(
            "--x", metavar="AGENT", help=f"Plays X, or # in Connect: manual, {options.AGENT_HELP}."
        ),
    ] = None,
    o: Annotated[str | None, Option("--o", metavar="AGENT", help="Plays O.")] = None,
    flags: BoardFlags,
    time: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Play one game, shown move by move. At a prompt, hint, undo and q work too.

    With no option, this is the Connect 3 menu. A side without an agent is yours.

    \b
    Examples:
      c3 play --ai --rows 5 --cols 5
      c3 play --x solution --o random --layout 5
    """
    has_agents = x is not None or o is not None
    if ai and has_agents:
        raise InputError("--ai chooses the players itself, so it does not go with --x or --o")
    setup = flags.setup(default="tictactoe" if has_agents else "connect")
    seed = fresh_seed() if seed is None else seed
    board, evaluator = setup.draw(random.Random(seed)), options.forgiving_evaluator(db)

    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        has_menu = board.rule_set is CONNECT
        if not (ai or has_agents) and has_menu:
            sized = flags.rows or flags.cols or flags.connect
            record = playgame.run_menu(board if sized else None, evaluator, time)
        else:
            random_play = has_agents or not has_menu
            print(f"{board}" + f": {board_flags(board)} --seed {seed}" * random_play)
            if ai:
                print(HELP)
                record = playgame.run_ai_mode(board, evaluator, time)
            else:
                sides = (o, x) if board.tokens[0] == "O" else (x, o)
                record = _watch(
                    board, (sides[0] or MANUAL, sides[1] or MANUAL), evaluator, time, seed
                )
    if as_json and record:
        print(format_record(record._replace(seed=seed)))


def _watch(
    game: Game, names: tuple[str, str], evaluator: Evaluator, time_ms: int, seed: int
) -> Record | None:
    people = [name.lower() == MANUAL for name in names]

    def make(side: int) -> Agent:
        if people[side]:
            return Human(evaluator, undo_plies=1 if all(people) else 2)
        return resolve(names[side])(evaluator)

    def show(position: Position, turn: Turn | None) -> None:
        print()
        if turn and not people[side := turn.before.ply & 1]:
            if output := agents[side].take_output():
                print(textwrap.indent(plain(output), "> "), file=sys.stderr)
            note = f"{turn.ms} ms" + ", unproven" * turn.unproven
            print(
                plain(
                    f"{names[side]} ({game.tokens[side]}) plays {format_move(turn.move)} ({note})"
                )
            )
        print(draw(position), flush=True)

    agents = make(0), make(1)
    show(Position(game), None)
    with suppress(Quit):
        record = play_game(game, names, agents, time_ms, seed, show)
        print(plain(f"\nResult: {describe_result(record)}"))
        return record
    return None
