import math
import random
import shlex
import sys
import textwrap
from contextlib import nullcontext, redirect_stdout, suppress
from typing import Annotated

from typer import Option

from c3.cli import options, playgame
from c3.cli.advice import board_flags, game_flags
from c3.cli.answers import draw
from c3.cli.human import HELP, MANUAL, Human, Quit, ask_among
from c3.cli.options import BoardFlags
from c3.cli.reading import read_start
from c3.cli.terminal import plain, tell
from c3.solver import Evaluator
from c3.solver.arena.agents.base import Agent
from c3.solver.arena.agents.registry import resolve
from c3.solver.arena.conditions import fresh_seed
from c3.solver.arena.records import Record, describe_result, format_record
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, Turn, play_game
from c3.solver.errors import InputError
from c3.solver.formats.request import Reading, Settings
from c3.solver.games.catalogue import CONNECT
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position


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
    start: options.Start = None,
    first: options.First = None,
    one_based: options.OneBased = False,
    by_columns: options.ByColumns = False,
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
      c3 play --x heuristic:4 --o solution --start X../.../...
    """
    has_agents = x is not None or o is not None
    if ai and has_agents:
        raise InputError("--ai chooses the players itself, so it does not go with --x or --o")
    reading = read_start(start, flags, first, one_based and start is not None, by_columns)
    seed = fresh_seed() if seed is None else seed
    evaluator = Evaluator(db, on_notice=tell)

    record = None
    with redirect_stdout(sys.stderr) if as_json else nullcontext(), suppress(Quit):
        if reading:
            print(plain(f"{reading.position.game}: {_start_flags(reading)} --seed {seed}"))
            names = _ask_sides(reading) if ai else _sides(reading, x, o)
            record = _watch(reading, names, evaluator, time, seed, lenient=ai)
        else:
            setup = flags.setup(default="tictactoe" if has_agents else "connect")
            board = setup.draw(random.Random(seed))
            has_menu = board.rule_set is CONNECT
            empty = Reading(Position(board), board.tokens, Settings(one_based=one_based))
            if has_agents or not (ai or has_menu):
                print(f"{board}: {board_flags(board)} --seed {seed}")
                record = _watch(empty, _sides(empty, x, o), evaluator, time, seed)
            elif ai:
                print(f"{board}" + f": {board_flags(board)} --seed {seed}" * (not has_menu))
                print(HELP)
                record = playgame.run_ai_mode(board, evaluator, time, one_based)
            else:
                sized = flags.rows or flags.cols or flags.connect
                record = playgame.run_menu(board if sized else None, evaluator, time, one_based)
    if as_json and record:
        print(format_record(record._replace(seed=seed)))


def _start_flags(start: Reading) -> str:
    game = start.position.game
    flags = f"{game_flags(game)} --start {shlex.quote(start.grid(start.position))}"
    return flags + f" --first {shlex.quote(start.tokens[0])}" * (start.tokens != game.tokens)


def _sides(start: Reading, x: str | None, o: str | None) -> tuple[str, str]:
    """The first player, then the second. The flags mean the user's X and O, if it has them."""
    x, o = x or MANUAL, o or MANUAL
    for first, second in (start.tokens, start.position.game.tokens):
        if first.upper() == "O" or second.upper() in ("X", "#"):
            return o, x
        if second.upper() == "O" or first.upper() in ("X", "#"):
            break
    return x, o


def _ask_sides(start: Reading) -> tuple[str, str]:
    print(f"{HELP}\n{draw(start.position, start.one_based, start.tokens)}")
    question = "{} is to move. Will you play as {} or {}? "
    side = ask_among(
        plain(question.format(start.to_move(start.position), *start.tokens)), start.tokens
    )
    return (playgame.AI, MANUAL) if side else (MANUAL, playgame.AI)


def _watch(
    start: Reading,
    names: tuple[str, str],
    evaluator: Evaluator,
    time_ms: int,
    seed: int,
    lenient: bool = False,
) -> Record:
    """If `lenient`, nobody forfeits on time."""
    people, tokens = [name.lower() == MANUAL for name in names], start.tokens
    one_based = start.one_based

    def make(side: int) -> Agent:
        if people[side]:
            turn = 1 if all(people) else 2
            ply = start.position.ply
            return Human(
                evaluator, undo_plies=turn, start_ply=ply, tokens=tokens, one_based=one_based
            )
        agent = resolve(names[side])(evaluator)
        if lenient:
            agent.grace_ms = math.inf
        return agent

    def show(position: Position, turn: Turn | None) -> None:
        print()
        if turn and not people[side := turn.before.ply & 1]:
            if output := agents[side].take_output():
                print(textwrap.indent(plain(output), "> "), file=sys.stderr)
            note = f"{turn.ms} ms" + ", unproven" * turn.unproven
            move = format_move(turn.move, one_based)
            print(plain(f"{names[side]} ({tokens[side]}) plays {move} ({note})"))
        print(draw(position, one_based, tokens), flush=True)

    agents = make(0), make(1)
    show(start.position, None)
    record = play_game(start.position, names, agents, time_ms, seed, show)
    print(plain(f"\nResult: {describe_result(record, tokens)}"))
    return record
