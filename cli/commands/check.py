import math
import sys
import textwrap
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from c3.cli import options
from c3.cli.answers import draw, game_fields, print_moves, value_fields
from c3.cli.item_files import PositionFile
from c3.cli.options import BoardFlags
from c3.cli.terminal import plain, print_json, progress_bar, tell
from c3.solver import Evaluator, Position
from c3.solver.arena.agents.base import CS50, NotReady
from c3.solver.arena.agents.kaggle import cs50_rows
from c3.solver.arena.agents.protocol import format_turn
from c3.solver.arena.agents.registry import as_entrant, command_of, is_python_file
from c3.solver.arena.debugging.check import Check, Example, Report
from c3.solver.arena.debugging.positions import USUAL_SAMPLE, every_position, sample
from c3.solver.arena.referee import usual_game_of
from c3.solver.errors import InputError
from c3.solver.games.notation import format_move
from c3.solver.games.wording import counted, describe_value, sentence

MAX_POSITIONS = 100_000
SHOWN_CALLS = 8  # In the code that repeats a failure.


def run(
    *,
    agent: Annotated[str, Argument(metavar="AGENT", help="A .py file, or cmd:COMMAND.")],
    flags: BoardFlags,
    positions: Annotated[
        int | None,
        Option(min=1, max=MAX_POSITIONS, metavar="N", help="Ask about a sample of this size."),
    ] = None,
    file: Annotated[
        Path | None, Option(metavar="F", help="Ask about these positions; - is stdin.")
    ] = None,
    first: options.First = None,
    one_based: Annotated[bool, Option("--one-based", help="The file counts from 1.")] = False,
    by_columns: options.ByColumns = False,
    seed: Annotated[int, Option(metavar="N", help="Fixes the sample.")] = 1,
    time: Annotated[
        int | None,
        Option(min=1, max=options.MAX_TIME_MS, metavar="MS", help="Count a later move as a fault."),
    ] = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Find the smallest positions where an agent's move or score is wrong.

    It asks about every position of a small board, and a sample of any other. The board is
    tic-tac-toe by default. The agent runs with your rights. The exit status is 1 after a fault.

    \b
    Examples:
      c3 check solution --game connect
      c3 check solution --connect 4 --positions 20
    """
    if file is not None and positions is not None:
        raise InputError("give --positions or --file, not both")
    if file is None and (first or one_based or by_columns):
        raise InputError("--first, --one-based and --by-columns say how to read --file")
    entrant, evaluator = as_entrant("agent", agent), Evaluator(db, on_notice=tell)
    check, is_whole = Check(entrant, evaluator, time, seed), False
    if file is not None:
        asked = _read(PositionFile(file, flags.settings(first, one_based, by_columns), False))
        title = f"{counted(len(asked), 'position')} from {file}"
    else:
        setup = flags.setup(usual_game_of([agent], flags) or "tictactoe")
        asked = every_position(setup) or []
        if is_whole := 0 < len(asked) <= (positions or math.inf):
            title = f"{setup}: all {counted(len(asked), 'unfinished position')}"
        else:
            asked = sample(setup, positions or USUAL_SAMPLE, seed)
            title = f"{setup}: a sample of {counted(len(asked), 'position')}, --seed {seed}"

    def show(report: Report) -> None:
        if as_json:
            print_json(_fields(agent, check, report) | {"seed": seed})
        else:
            _print_report(agent, check, report)

    if not as_json:
        print(plain(f"Checking {agent} on {title}"), flush=True)
    try:
        with progress_bar("positions", len(asked)) as bar:
            (check.ask_all if is_whole else check.ask)(asked, bar.update)
    except KeyboardInterrupt:
        if not (so_far := check.report(ask_again=False)).passed:
            show(so_far)
        raise
    report = check.report()
    if not report.positions:
        raise InputError("every position is too hard for c3 to prove; give later ones")
    show(report)
    raise Exit(0 if report.passed else 1)


def _read(file: PositionFile) -> list[Position]:
    found = [reading.position for _, (_, reading) in islice(file, MAX_POSITIONS + 1)]
    if file.bad_count:
        raise InputError(f"the file has {counted(file.bad_count, 'bad line')}")
    if len(found) > MAX_POSITIONS:
        raise InputError(f"a check takes at most {MAX_POSITIONS:,} positions")
    if not (unfinished := [position for position in dict.fromkeys(found) if not position.is_over]):
        raise InputError("the file holds no unfinished position")
    return sorted(unfinished, key=lambda position: position.game)


def _fields(agent: str, check: Check, report: Report) -> dict[str, Any]:
    examples = [_example_fields(agent, check, example) for example in report.examples]
    return {"agent": agent, "passed": report.passed, **report._asdict(), "examples": examples}


def _example_fields(agent: str, check: Check, example: Example) -> dict[str, Any]:
    reply, choice = example.reply, example.reply.choice
    claimed = choice.score if choice else None
    return {
        **game_fields(reply.position.game),
        "position": str(reply.position),
        "to_move": reply.position.to_move,
        "empties": reply.position.empties,
        "faults": reply.faults,
        "move": format_move(choice.move) if choice else None,
        "claimed": claimed if claimed is None or math.isfinite(claimed) else str(claimed),
        "returned": choice.returned if choice else "",
        "forfeit": reply.forfeit and f"{reply.forfeit.ending}: {reply.forfeit}",
        **value_fields(reply.value),
        "best": list(map(format_move, reply.best)),
        "moves": [
            {"move": format_move(move), **value_fields(value)}
            for move, value in reply.truth.moves.items()
        ],
        "line": list(map(format_move, example.line)),
        "earlier": list(map(str, example.earlier)),
        "repeats": example.repeats,
        "python": _python(agent, check, example),
    }


def _print_report(agent: str, check: Check, report: Report) -> None:
    for note in report.notes:
        print(plain(note))
    for number, example in enumerate(report.examples, 1):
        if isinstance(forfeit := example.reply.forfeit, NotReady):
            print(plain(f"\nFAIL: {agent} does not start: {forfeit}"))
            return
        _print_example(number, example)
        print("To repeat it in Python:")
        print(plain(textwrap.indent(_python(agent, check, example), "    ")))
    for pattern in report.patterns:
        print("\n" + textwrap.fill(f"Pattern: {pattern}", 80))
    faults = (
        f"{counted(report.mistakes, 'mistake')}, {counted(report.wrong_scores, 'wrong score')} "
        f"and {counted(report.forfeits, 'forfeit')}"
    )
    verdict = "PASS" if report.passed else "FAIL"
    print(f"\n{verdict}: {faults} in {counted(report.positions, 'position')}.")


def _print_example(number: int, example: Example) -> None:
    reply, position = example.reply, example.reply.position
    game, choice = position.game, reply.choice
    faults = " and ".join(f"a {fault.replace('_', ' ')}" for fault in reply.faults)
    size = counted(position.empties, "empty cell")
    print(f"\nExample {number}: {faults}, with {position.to_move} to move and {size}")
    print(draw(position))
    if choice:
        claim = "" if choice.score is None else f", with a score of {choice.score:g}"
        returned = f"returned {choice.returned}, so it " * bool(choice.returned)
        print(plain(f"It {returned}played {format_move(choice.move)}{claim}."))
    elif reply.forfeit:
        print(plain(f"It forfeits ({reply.forfeit.ending}): {reply.forfeit}"))
    print(f"The true value: {describe_value(game, reply.value)}. After each move:")
    print_moves(reply.truth)
    movers = (game.tokens[ply & 1] for ply in range(position.ply, position.ply + position.empties))
    line = ", then ".join(map("{} {}".format, movers, map(format_move, example.line)))
    end = describe_value(game, reply.value_of_move if reply.is_mistake else reply.value)
    title = "How its move is punished" if reply.is_mistake else "Best play"
    print(textwrap.fill(f"{title}: {line}. {sentence(end.partition(' in ')[0])}", 80))
    if example.earlier:
        print(f"It fails here only after {counted(len(example.earlier), 'earlier call')}.")
    if len(example.earlier) > SHOWN_CALLS:
        print("They are too many for the code below; --json lists them.")
    if not example.repeats:
        print("It does not fail here every time: its answer depends on chance or on the clock.")


def _python(agent: str, check: Check, example: Example) -> str:
    """Code that asks the same again. It calls a function directly, for a debugger to follow."""
    earlier = example.earlier if len(example.earlier) <= SHOWN_CALLS else []
    asked = [*earlier, example.reply.position]
    is_file = is_python_file(agent)
    if is_file and check.kind == CS50:
        calls = [f"print(minimax({cs50_rows(position)}))" for position in asked]
        return "\n".join([*_import(Path(agent), "minimax"), *calls])
    if is_file and not check.kind:
        lines = ["from c3.solver import Board, parse", *_import(Path(agent), "solve")]
        for position in asked:
            player = "board.first_player" + ".other" * (position.ply & 1)
            lines.append(f"board = Board({position!r})")
            lines.append(f"print(solve(board, {player}, {check.time_ms}))")
        return "\n".join(lines)
    if (command := command_of(agent, Path())) and (earlier or not is_file):
        turns = "".join(format_turn(position, check.time_ms) + "\n" for position in asked)
        return f"import subprocess\nsubprocess.run({command}, input={turns!r}, text=True)"
    call = f"choose_move({asked[-1].labelled!r}, agent={agent!r}, seed={check.seed})"
    return f"from c3.solver import choose_move\nprint({call})"


def _import(file: Path, function: str) -> list[str]:
    folder = str(file.expanduser().parent)
    lines = [] if folder == "." else [f"import sys; sys.path.insert(0, {folder!r})"]
    is_module = file.stem.isidentifier() and file.suffix == ".py"
    if is_module and file.stem not in {*sys.stdlib_module_names, "c3", "test"}:
        return [*lines, f"from {file.stem} import {function}"]
    path = str(file.expanduser())
    return [*lines, f"import runpy; {function} = runpy.run_path({path!r})[{function!r}]"]
