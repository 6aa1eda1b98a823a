import io
import sys
from collections.abc import Generator, Iterable
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import Annotated, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from typer import Option

from c3.cli import options
from c3.cli.answers import game_fields
from c3.cli.options import BoardFlags
from c3.cli.terminal import plain, print_json, progress_bar, tell, warn
from c3.solver import Evaluation, Evaluator, Position
from c3.solver.arena.agents.registry import command_of
from c3.solver.arena.conditions import chosen_seed
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.arena.samples import (
    CSV_HEADER,
    Draw,
    as_arrays,
    chosen_plies,
    csv_rows,
    labelled,
    self_play,
)
from c3.solver.errors import C3Error, InputError
from c3.solver.evaluation import book_checking
from c3.solver.evaluation.book import missing_book
from c3.solver.evaluation.stores import Stores, build_if_tiny
from c3.solver.games.game import Game
from c3.solver.games.wording import counted
from c3.solver.system.files import has_content, require_replaceable, starts_with, whole_file
from c3.solver.system.machine import parse_bytes
from c3.solver.tables.export import csv_chunks
from c3.solver.tables.stats import read_stats
from c3.solver.tables.table import SUFFIX, Table, table_folder

MAX_SAMPLE = 10_000_000  # Each position is remembered, in about 100 bytes, to keep them distinct.
STDOUT = Path("-")
ARRAYS = ".npz"
CSV_START = b"position,to_move,score,plies,best"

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
    out: Annotated[
        Path, Option(metavar="F.csv", help="The file; - is stdout. A sample may be .npz.")
    ],
    flags: BoardFlags,
    book: Annotated[bool, Option("--book", help="The entries of the board's book.")] = False,
    sample: Sample = None,
    plies: Plies = None,
    by: By = None,
    hard: Annotated[
        bool, Option("--hard", help="Sample only where the move matters and is not obvious.")
    ] = False,
    time_ms: options.Clock = DEFAULT_CLOCK_MS,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    force: options.Force = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Write positions to CSV with their values: a table, a book, or a sample of any game.

    \b
    Example:
      c3 export --out connect3.csv
      c3 export --layout 5 --sample 1000 --plies 4-14 --seed 1 --out labels.csv
    """
    if out != STDOUT:
        inputs = [*table_folder(db).glob(f"*{SUFFIX}"), *(command_of(by or "random", Path()) or ())]
        is_an_export = _holds_arrays if out.suffix.lower() == ARRAYS else starts_with(CSV_START)
        require_replaceable(out, is_an_export, inputs, force=force)
    if book and sample is not None:
        raise InputError("--book writes a whole book; leave out --sample")
    if sample is None:
        if out.suffix.lower() == ARRAYS:
            raise InputError("an .npz file is for a sample: add, say, --sample 1000")
        if plies is not None or by is not None or hard:
            raise InputError("--plies, --by and --hard describe a sample: add, say, --sample 1000")
        if book:
            usual = flags.setup().game
            export_books(usual if usual.book else flags.fixed_game(seed), out, db, as_json)
            return
        cap = None if memory is None else parse_bytes(memory)
        export_table(flags.fixed_game(seed), out, jobs, cap, db, as_json)
        return
    if memory is not None:
        raise InputError("--memory is for exporting a table; leave it out with --sample")
    setup, seed, agent = flags.setup(), chosen_seed(seed), "random" if by is None else by
    evaluator = Evaluator(db, jobs=jobs, on_notice=tell)
    play_on = self_play(agent, time_ms, evaluator)
    if agent.lower() == "heuristic":
        warn("heuristic takes its whole clock, so a seed does not repeat it; try --by heuristic:4")
    draw = Draw(setup, chosen_plies(setup, plies), seed, play_on)
    with closing(labelled(draw, sample, evaluator, hard=hard)) as batches:
        chunks = _npz(setup.game, batches) if out.suffix.lower() == ARRAYS else _csv(batches)
        written = write(chunks, sample, out)
    report_sample(draw, written, sample, agent, out, as_json)


def _holds_arrays(path: Path) -> bool:
    with suppress(BadZipFile), ZipFile(path) as arrays:
        return {"boards.npy", "move_scores.npy", "game.npy"} <= set(arrays.namelist())
    return False


def _csv(batches: Iterable[list[Evaluation]]) -> Generator[tuple[int, bytes], None, None]:
    yield 0, CSV_HEADER
    yield from ((len(batch), csv_rows(batch)) for batch in batches)


def _npz(
    game: Game, batches: Iterable[list[Evaluation]]
) -> Generator[tuple[int, bytes], None, None]:
    parts, file = [as_arrays(game, [])], io.BytesIO()
    for batch in batches:
        parts.append(as_arrays(game, batch))
        yield len(batch), b""
    arrays: dict[str, Any] = {
        name: np.concatenate([part[name] for part in parts]) for name in parts[0]
    }
    np.savez_compressed(file, game=game.label, **arrays)
    yield 0, file.getvalue()


def export_table(
    board: Game, out: Path, jobs: int | None, memory: int | None, db: Path | None, as_json: bool
) -> None:
    build_if_tiny(board, db)
    table = Table.require(board, db)
    total = read_stats(table, board).total("positions")
    report_written(board, write(csv_chunks(table, board, jobs, memory), total, out), out, as_json)


def export_books(board: Game, out: Path, db: Path | None, as_json: bool) -> None:
    books = Stores(db).books(board, Position(board).empties)
    if not books:
        raise missing_book(board, db)
    total = sum(book.about["entries"] for book in books)
    report_written(board, write(book_checking.csv_chunks(books), total, out), out, as_json)


def report_written(board: Game, written: int, out: Path, as_json: bool) -> None:
    if as_json and out != STDOUT:
        print_json({**game_fields(board), "positions": written, "path": str(out)})
    elif out != STDOUT:
        print(f"{board}: wrote {written:,} positions to {out}")


def report_sample(
    draw: Draw, written: int, count: int, agent: str, out: Path, as_json: bool
) -> None:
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
        if not written and out != STDOUT and has_content(out):
            raise C3Error(f"found no such position, so {out} is left as it was")
    return written
