import math
import random
import sys
import textwrap
from contextlib import nullcontext, redirect_stdout, suppress
from typing import Annotated, TextIO

from typer import Option

from c3.cli import options, playgame
from c3.cli.advice import board_flags, game_flags, shell_word
from c3.cli.agent_files import refuse_other_work
from c3.cli.answers import draw, name_move, winning_line
from c3.cli.human import HELP, MANUAL, Human, Quit, ask_among
from c3.cli.options import BoardFlags
from c3.cli.reading import read_start
from c3.cli.terminal import plain, tell
from c3.solver import Evaluator
from c3.solver.arena.agents.base import Agent
from c3.solver.arena.agents.registry import resolve
from c3.solver.arena.conditions import fresh_seed
from c3.solver.arena.records import Record, describe_result, format_record
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, Turn, play_game, usual_game_of
from c3.solver.errors import InputError
from c3.solver.formats.reader import read_moves
from c3.solver.formats.request import Reading, Settings
from c3.solver.games import bits
from c3.solver.games.catalogue import CONNECT
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position, coordinates
from c3.solver.system.arguments import refusal

DIFFICULTIES = {
    "easy": "heuristic:1+random:0.5",
    "medium": "heuristic:2+random:0.2",
    "hard": "heuristic:6+random:0.05",
    "perfect": playgame.AI,
}


def run(
    *,
    ai: Annotated[bool, Option("--ai", help="Play against the AI, perfect by default.")] = False,
    difficulty: Annotated[
        str | None,
        Option(metavar="LEVEL", parser=str.lower, help=f"Of the AI: {', '.join(DIFFICULTIES)}."),
    ] = None,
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
    time: options.ClockOrUsual = None,
    seed: options.Seed = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Play one game, shown move by move. At a prompt, hint, undo and q work too.

    With no option, this is the Connect 3 menu. A side without an agent is yours.

    \b
    Examples:
      c3 play --ai --connect 4 --difficulty easy
      c3 play --ai --game tictactoe --rows 5 --cols 5 --connect 4
      c3 play --x solution --o random --layout 5
      c3 play --x heuristic:4 --o solution --start X../.../...
    """
    ai, has_agents = ai or difficulty is not None, x is not None or o is not None
    if ai and has_agents:
        raise InputError("--ai chooses the players itself, so it does not go with --x or --o")
    if difficulty not in (None, *DIFFICULTIES):
        raise refusal("difficulty", f"one of {', '.join(DIFFICULTIES)}", difficulty)
    refuse_other_work(*filter(None, (x, o)))
    reading = read_start(start, flags, first, one_based and start is not None, by_columns)
    seed = fresh_seed() if seed is None else seed
    evaluator = Evaluator(db, on_notice=tell)
    if reading:
        replay = _start_flags(reading)
    else:
        usual = usual_game_of(filter(None, (x, o)), flags)
        setup = flags.setup(usual or ("tictactoe" if has_agents else "connect"))
        board = setup.draw(random.Random(seed))
        reading = Reading(Position(board), board.tokens, Settings(one_based=one_based))
        replay = board_flags(board)
    game = reading.position.game

    record = None
    with redirect_stdout(sys.stderr) if as_json else nullcontext(), suppress(Quit):
        if game.rule_set is CONNECT and not (ai or has_agents or start is not None):
            sized = flags.rows or flags.cols or flags.connect or game.connect > 3
            record = playgame.run_menu(
                game if sized else None, evaluator, time or DEFAULT_CLOCK_MS, one_based
            )
            # The assignment fixes what its menu prints, so this is kept apart.
            _print_how_to_review(record, reading, sys.stderr)
        else:
            level = f" --difficulty {difficulty}" if difficulty else ""
            print(plain(f"{game}: {replay}{level} --seed {seed}"))
            opponent = DIFFICULTIES[difficulty or "perfect"]
            names = _ask_sides(reading, opponent) if ai else _sides(reading, x, o)
            record = _watch(reading, names, evaluator, time, seed, against_ai=ai)
            _print_how_to_review(record, reading, sys.stdout)
    if as_json and record:
        print(format_record(record._replace(seed=seed)))


def _start_flags(start: Reading) -> str:
    game = start.position.game
    flags = f"{game_flags(game)} --start {shell_word(start.grid(start.position))}"
    return (
        flags if start.tokens == game.tokens else f"{flags} --first {shell_word(start.tokens[0])}"
    )


def _print_how_to_review(record: Record | None, start: Reading, file: TextIO) -> None:
    if not (record and record.moves):
        return
    game, one_based = record.start.game, start.one_based
    moves = " ".join(format_move(move, one_based) for move in record.moves)
    flags = _start_flags(start._replace(position=record.start))
    if not record.start.ply and start.tokens == game.tokens:
        settings = Settings(game.name, *game[:3], one_based, layout=game if game.walls else None)
        # Some lists of columns could also be the cells of a board, and so need --start.
        with suppress(InputError):
            if read_moves(moves, settings).moves == record.moves:
                flags = board_flags(game)
    numbering = " --one-based" if one_based else ""
    print(f"Moves: {moves}", file=file)
    print(plain(f'To review them: c3 review "{moves}" {flags}{numbering}'), file=file)


def _sides(start: Reading, x: str | None, o: str | None) -> tuple[str, str]:
    """The first player, then the second. The flags mean the user's X and O, if it has them."""
    x, o = x or MANUAL, o or MANUAL
    for first, second in (start.tokens, start.position.game.tokens):
        if first.upper() == "O" or second.upper() in ("X", "#"):
            return o, x
        if second.upper() == "O" or first.upper() in ("X", "#"):
            break
    return x, o


def _ask_sides(start: Reading, opponent: str) -> tuple[str, str]:
    print(HELP)
    question = "Will you play as {} or {}? ".format(*start.tokens)
    if start.position.ply:
        print(draw(start.position, start.one_based, start.tokens))
        question = f"{start.to_move(start.position)} is to move. {question}"
    return (opponent, MANUAL) if ask_among(plain(question), start.tokens) else (MANUAL, opponent)


def _watch(
    start: Reading,
    names: tuple[str, str],
    evaluator: Evaluator,
    time_ms: int | None,
    seed: int,
    against_ai: bool,
) -> Record:
    people, tokens = [name.lower() == MANUAL for name in names], start.tokens
    one_based = start.one_based

    def make(side: int) -> Agent:
        if people[side]:
            return Human(
                evaluator,
                undo_plies=1 if all(people) else 2,
                you=against_ai,
                start_ply=start.position.ply,
                tokens=tokens,
                one_based=one_based,
            )
        agent = resolve(names[side])(evaluator)
        if against_ai:  # Nobody wants to beat it by a hiccup of the machine.
            agent.grace_ms = math.inf
        return agent

    def show(position: Position, turn: Turn | None) -> None:
        print()
        if turn and not people[side := turn.before.ply & 1]:
            if output := agents[side].take_output():
                print(textwrap.indent(plain(output), "> "), file=sys.stderr)
            move = name_move(turn.move, one_based)
            guessed = f" ({playgame.GUESSED})" if turn.unproven else ""
            if against_ai:
                print(f"AI's turn: it plays {move}{guessed}")
            else:
                print(plain(f"{names[side]} ({tokens[side]}) plays {move} ({turn.ms} ms){guessed}"))
        last = position.filled ^ turn.before.filled if turn else 0
        print(draw(position, one_based, tokens, last=last), flush=True)

    agents = make(0), make(1)
    show(start.position, None)
    record = play_game(start.position, names, agents, time_ms, seed, show)
    if line := winning_line(record.end):
        cells = sorted(coordinates(record.start.game, cell) for cell in bits.each(line))
        print("The winning line, as row,col:", *(format_move(cell, one_based) for cell in cells))
    if against_ai:
        winner = record.winner
        print("It's a draw!" if winner is None else plain(f"Player {tokens[winner]} wins!"))
    else:
        print(plain(f"\nResult: {describe_result(record, tokens)}"))
    return record
