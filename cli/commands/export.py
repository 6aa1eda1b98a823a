import sys
from collections.abc import Generator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.answers import game_fields
from c3.cli.options import BoardFlags
from c3.cli.terminal import plain, print_json, progress_bar, tell, warn
from c3.solver import Evaluator
from c3.solver.arena.conditions import chosen_seed
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.arena.samples import Draw, chosen_plies, self_play
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import build_if_tiny
from c3.solver.games.game import Game
from c3.solver.games.wording import counted
from c3.solver.system.files import spare_programs, whole_file
from c3.solver.system.machine import parse_bytes, usable_cores
from c3.solver.tables.export import csv_chunks
from c3.solver.tables.stats import read_stats
from c3.solver.tables.table import Table

MAX_SAMPLE = 10_000_000  # Each position is remembered, in about 100 bytes, to keep them distinct.
STDOUT = Path("-")

Sample = Annotated[
    int | None,
    Option(min=1, max=MAX_SAMPLE, metavar="N", help="So many positions, with every move's score."),
]
Plies = Annotated[
    str | None, Option(metavar="A-B", help="Sample positions after A to B moves, such as 4-14.")
]
By = Annotated[
    str | None, Option(metavar="AGENT", help="Who plays the sampled games; random by default.")
]


def run(
    *,
    out: Annotated[Path, Option(metavar="F.csv", help="The file to write; - is stdout.")],
    flags: BoardFlags,
    sample: Sample = None,
    plies: Plies = None,
    by: By = None,
    time_ms: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Write positions to CSV with their values: all of a table, or a sample of any game.

    \b
    Example:
      c3 export --out connect3.csv
      c3 export --layout 5 --sample 1000 --plies 4-14 --seed 1 --out labels.csv
    """
    spare_programs(out)
    if sample is None:
        if plies is not None or by is not None:
            raise InputError("--plies and --by describe a sample: add, say, --sample 1000")
        cap = None if memory is None else parse_bytes(memory)
        export_table(flags.fixed_game(seed), out, jobs, cap, db, as_json)
        return
    if memory is not None:
        raise InputError("--memory is for exporting a table; leave it out with --sample")
    setup, seed, agent = flags.setup(), chosen_seed(seed), "random" if by is None else by
    play_on = self_play(agent, time_ms, Evaluator(db, on_notice=tell))
    if agent.lower() == "heuristic":
        warn("heuristic takes its whole clock, so a seed does not repeat it; try --by heuristic:4")
    draw = Draw(setup, chosen_plies(setup, plies), seed, play_on)
    export_sample(draw, sample, agent, out, jobs or usable_cores(), as_json)


def export_table(
    board: Game, out: Path, jobs: int | None, memory: int | None, db: Path | None, as_json: bool
) -> None:
    build_if_tiny(board, db)
    table = Table.require(board, db)
    total = read_stats(table, board).total("positions")
    written = write(csv_chunks(table, board, jobs, memory), total, out)
    if as_json and out != STDOUT:
        print_json({**game_fields(board), "positions": written, "path": str(out)})
    elif out != STDOUT:
        print(f"{board}: wrote {written:,} positions to {out}")


def export_sample(draw: Draw, count: int, agent: str, out: Path, jobs: int, as_json: bool) -> None:
    from c3.solver.evaluation.labeller import labelled_chunks  # Loads Numba.

    written = write(labelled_chunks(draw.setup.game, draw, count, jobs), count, out)
    first, last = draw.plies[0], draw.plies[-1]
    span = f"of {first} to {last} plies" if first < last else f"at ply {first}"
    if written < count:
        verdict = "no others exist" if draw.exhausted else "games seldom reach any other"
        warn(f"found only {counted(written, 'unfinished position')} {span}; {verdict}")
    if as_json and out != STDOUT:
        fields = {"positions": written, "path": str(out), "seed": draw.seed}
        print_json({**game_fields(draw.setup.game), **fields})
        return
    place = "standard output" if out == STDOUT else out
    lines = [f"{draw.setup}: wrote {counted(written, 'position')} {span} to {place}"]
    lines.append(f"From games of {agent}, with --seed {draw.seed}")
    if draw.random_share:
        lines[-1] += f"; to keep them apart, {draw.random_share:.0%} of the moves were random"
    print(plain("\n".join(lines)), file=sys.stderr if out == STDOUT else sys.stdout)


def write(chunks: Generator[tuple[int, bytes], None, None], total: int, out: Path) -> int:
    """Returns the number of rows."""
    written = 0
    with (
        nullcontext(sys.stdout.buffer) if out == STDOUT else whole_file(out) as file,
        progress_bar("rows", total, unit_scale=True) as bar,
        closing(chunks),
    ):
        for count, chunk in chunks:
            file.write(chunk)
            file.flush()
            written += count
            bar.update(count)
    return written
