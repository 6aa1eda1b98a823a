from collections.abc import Iterator
from typing import Annotated

from typer import Option

from c3.cli.input import options
from c3.cli.input.board_flags import BoardFlags
from c3.cli.output.advice import game_flags
from c3.cli.output.answers import value_fields
from c3.cli.output.terminal import print_json
from c3.solver.display.wording import describe_value
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS, Evaluator
from c3.solver.evaluation.scored_tree import Node, scored_tree
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position


def run(
    *,
    position: options.PositionText = None,
    depth: Annotated[int, Option(min=0, metavar="N", help="How many moves to look down.")] = 2,
    dot: Annotated[bool, Option("--dot", help="Print Graphviz.")] = False,
    flags: BoardFlags,
    time: options.Patience = DEFAULT_TIME_MS,
    one_based: options.OneBased = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """The game tree below a position, with exact minimax values and the best line marked.

    \b
    Examples:
      c3 tree .../.#./.O. --depth 2
      c3 tree XO./.X./... --depth 1 --dot
    """
    if position is None:
        raise InputError(options.NO_POSITION)
    if dot and as_json:
        raise InputError("choose --dot or --json, not both")
    root = flags.read(position, one_based)
    nodes = scored_tree(root, depth, Evaluator(db), time)
    if as_json:
        for node in nodes:
            path = [format_move(move, one_based) for move in node.path]
            place = {"game": root.game.name, "path": path, "position": str(node.position)}
            value = {**value_fields(node.value), "best_line": node.on_best_path}
            print_json({**place, "to_move": node.position.to_move, **value})
    else:
        for text in (_graphviz if dot else _text)(root, nodes, one_based):
            print(text)


def _label(node: Node) -> str:
    position = node.position
    words = describe_value(position.game, node.value)
    level = "end" if position.is_over else "Min" if position.ply & 1 else "Max"
    return f"{level} {node.value.score:+d}: {words}".replace("+0", "0") if node.value else words


def _text(root: Position, nodes: Iterator[Node], one_based: bool) -> Iterator[str]:
    first, second = root.game.tokens
    key = f"Max is {first}, Min is {second}; * is the best line."
    yield f"{root.game} ({game_flags(root.game)}). {key}"
    trunk: list[str] = []
    for node in nodes:
        branch = ""
        if node.path:
            del trunk[len(node.path) - 1 :]
            move = format_move(node.path[-1], one_based)
            branch = "".join(trunk) + ("└─" if node.is_last else "├─") + f" {move} "
            trunk.append("   " if node.is_last else "│  ")
        yield f"{branch}{node.position}  {_label(node)}{' *' * node.on_best_path}"


def _graphviz(root: Position, nodes: Iterator[Node], one_based: bool) -> Iterator[str]:
    yield f'digraph tree {{\n  label="{root.game}"\n  node [shape=box, fontname=Courier]'
    ancestors: list[int] = []
    for number, node in enumerate(nodes):
        label = "\\n".join([*str(node.position).split("/"), *_label(node).split(": ")])
        weight = f"penwidth={3 if node.on_best_path else 1}"
        corners = ", style=rounded" * (node.position.ply & 1)
        yield f'  n{number} [label="{label}", {weight}{corners}]'
        ancestors[len(node.path) :] = [number]
        if node.path:
            move = format_move(node.path[-1], one_based)
            yield f'  n{ancestors[-2]} -> n{number} [label="{move}", {weight}]'
    yield "}"
