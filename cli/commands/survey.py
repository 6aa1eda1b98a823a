from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.terminal import print_json, print_table, progress_bar
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import usual_game
from c3.solver.games.position import Position
from c3.solver.games.setup import MAX_RANDOM_WALLS
from c3.solver.games.symmetry import distinct_layouts
from c3.solver.games.wording import counted, describe_score, sentence
from c3.solver.search.clock import Deadline
from c3.solver.system.files import require_replaceable, starts_with
from c3.solver.system.items import item_writer

DRAWN_LAYOUTS = 8
HEADER = "walls,position,score"

ANY_WALLS = usual_game("walls")


def run(
    walls: Annotated[
        int, Option(min=0, max=MAX_RANDOM_WALLS, metavar="N", help="The most walls.")
    ] = 5,
    out: Annotated[Path | None, Option(metavar="F.csv", help="Write every layout's value.")] = None,
    jobs: options.Jobs = None,
    force: options.Force = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """The exact value of every 5x5 walls layout, up to symmetry.

    \b
    Example:
      c3 survey --walls 4
    """
    evaluator = Evaluator(db, jobs=jobs)
    tally: Counter[tuple[int, int]] = Counter()
    examples: defaultdict[int, list[Position]] = defaultdict(list)
    if out:
        require_replaceable(out, starts_with(HEADER.encode()), force=force)
    with item_writer(out) as save, progress_bar("layouts") as bar:
        row = HEADER  # Each is saved a step late: only the last makes it worth an earlier survey.
        for count in range(walls + 1):
            for start in map(Position, distinct_layouts(ANY_WALLS, count)):
                save(row, is_result=False)
                score = evaluator.merit(start, Deadline())
                row = f"{count},{start},{score}"
                if as_json:
                    print_json(
                        {"game": "walls", "walls": count, "position": str(start), "score": score}
                    )
                tally[count, score] += 1
                if len(examples[score]) < DRAWN_LAYOUTS:
                    examples[score].append(start)
                bar.update()
        save(row)
    if as_json:
        return

    scores = sorted(examples)
    print(f"{ANY_WALLS}: layouts by their value, symmetric ones counted once\n")
    rows = [[tally[count, score] for score in scores] for count in range(walls + 1)]
    header = "walls", "layouts", *(describe_score(ANY_WALLS, score) for score in scores)
    print_table(header, [(count, sum(row), *row) for count, row in enumerate(rows)])
    for score in sorted({scores[0], scores[-1]}):
        total = sum(tally[count, score] for count in range(walls + 1))
        verdict = sentence(describe_score(ANY_WALLS, score))
        print(f"\n{verdict} Those with the fewest walls, of {counted(total, 'layout')}:")
        for lines in zip(*(str(start).split("/") for start in examples[score]), strict=True):
            print("  " + "   ".join(lines))
