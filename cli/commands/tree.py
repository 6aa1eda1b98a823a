from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.options import BoardFlags
from c3.cli.reading import given_text
from c3.cli.terminal import print_json
from c3.cli.trees import graphviz_lines, node_fields, text_lines
from c3.solver.errors import C3Error, InputError
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS, Evaluator
from c3.solver.evaluation.tree import UnprovenError, scored_tree
from c3.solver.formats.reader import read


def run(
    *,
    position: options.PositionText = None,
    depth: Annotated[int, Option(min=0, metavar="N", help="How many moves to look down.")] = 2,
    alpha_beta: Annotated[
        bool, Option("--alpha-beta", help="Show each node's window, and what is pruned.")
    ] = False,
    best_first: Annotated[
        bool, Option("--best-first", help="With --alpha-beta: try the best move first.")
    ] = False,
    dot: Annotated[bool, Option("--dot", help="Print Graphviz.")] = False,
    flags: BoardFlags,
    first: options.First = None,
    time: options.Patience = DEFAULT_TIME_MS,
    one_based: options.OneBased = False,
    by_columns: options.ByColumns = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """The game tree below a position, with exact minimax values and the best line marked.

    \b
    Examples:
      c3 tree .../.#./.O. --depth 2
      c3 tree XO./.X./... --depth 1 --dot
      c3 tree XO./.X./... --depth 3 --alpha-beta
    """
    if position is None:
        raise InputError(options.NO_POSITION)
    if dot and as_json:
        raise InputError("choose --dot or --json, not both")
    if best_first and not alpha_beta:
        raise InputError("--best-first orders the moves of --alpha-beta; give both")
    reading = read(given_text(position), flags.settings(first, one_based, by_columns))
    root, evaluator = reading.position, Evaluator(db)
    try:
        nodes = scored_tree(
            root, depth, evaluator, time, alpha_beta=alpha_beta, best_first=best_first
        )
    except UnprovenError as error:
        raise C3Error(error, "; give it more --time") from None
    if as_json:
        for node in nodes:
            print_json(node_fields(reading, node))
    else:
        for line in (graphviz_lines if dot else text_lines)(reading, nodes):
            print(line)
