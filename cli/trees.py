"""A scored tree as text, Graphviz or JSON, with what alpha-beta did at each node if it ran."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from c3.cli.advice import game_flags, spell
from c3.cli.answers import value_fields
from c3.solver.errors import Retry
from c3.solver.evaluation.tree import Node, Visit
from c3.solver.formats.request import Reading
from c3.solver.games.notation import format_move
from c3.solver.games.wording import counted, describe_value

_BOUND_WORDS = {"exact": "", "lower": "at least ", "upper": "at most "}


def node_fields(reading: Reading, node: Node) -> dict[str, Any]:
    game = node.position.game
    return {
        "game": game.name,
        **({"connect": game.connect} if game.rule_set.has_variants else {}),
        "path": [format_move(move, reading.one_based) for move in node.path],
        "position": str(node.position),
        "to_move": node.position.to_move,
        **value_fields(node.value),
        "best_line": node.on_best_path,
        "tokens": list(reading.tokens),
        **(visit_fields(node.visit) if node.visit else {}),
    }


def visit_fields(visit: Visit) -> dict[str, Any]:
    counts = {"pruned": visit.pruned, "visited": visit.visited, "nodes": visit.nodes}
    if visit.pruned:
        return counts
    alpha, beta = (None if math.isinf(end) else end for end in (visit.alpha, visit.beta))
    return counts | {"alpha": alpha, "beta": beta, "returned": visit.returned, "bound": visit.bound}


def text_lines(reading: Reading, nodes: Iterable[Node]) -> Iterator[str]:
    game, (first, second) = reading.position.game, reading.tokens
    flags = game_flags(game)
    if reading.tokens != game.tokens:
        flags += f" {spell(Retry(first=first))}"
    yield f"{game} ({flags}). Max is {first}, Min is {second}; * is the best line."
    trunk: list[str] = []
    search = None
    for node in nodes:
        branch = ""
        if node.path:
            del trunk[len(node.path) - 1 :]
            move = format_move(node.path[-1], reading.one_based)
            branch = "".join(trunk) + ("└─" if node.is_last else "├─") + f" {move} "
            trunk.append("   " if node.is_last else "│  ")
        else:
            search = node.visit
        value = ": ".join(_value_words(reading, node)) + (" *" if node.on_best_path else "")
        notes = f"  {'; '.join(_search_words(node.visit))}" if node.visit else ""
        yield f"{branch}{reading.grid(node.position)}  {value}{notes}"
    if search:
        yield _summary(search)


def graphviz_lines(reading: Reading, nodes: Iterable[Node]) -> Iterator[str]:
    ancestors: list[int] = []
    for number, node in enumerate(nodes):
        if not node.path:
            title = [str(node.position.game), *([_summary(node.visit)] if node.visit else [])]
            yield f"digraph tree {{\n  label={_label(title)}\n  node [shape=box, fontname=Courier]"
        lines = [*reading.grid(node.position).split("/"), *_value_words(reading, node)]
        lines += _search_words(node.visit) if node.visit else []
        pen = f"penwidth={3 if node.on_best_path else 1}"
        styles = ["rounded"] if node.position.ply & 1 else []
        dashes = ""
        if node.visit and node.visit.pruned:
            pen += ", color=gray50, fontcolor=gray50"
            styles, dashes = [*styles, "dashed"], ", style=dashed"
        style = ",".join(styles)
        style = f'"{style}"' if "," in style else style
        look = f"{pen}, style={style}" if style else pen
        yield f"  n{number} [label={_label(lines)}, {look}]"
        ancestors[len(node.path) :] = [number]
        if node.path:
            move = format_move(node.path[-1], reading.one_based)
            yield f'  n{ancestors[-2]} -> n{number} [label="{move}", {pen}{dashes}]'
    yield "}"


def _label(lines: list[str]) -> str:
    """A Graphviz string, in which the user's tokens stay text."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'


def _value_words(reading: Reading, node: Node) -> list[str]:
    position = node.position
    words = describe_value(position.game, node.value, reading.tokens)
    level = "end" if position.is_over else "Min" if position.ply & 1 else "Max"
    return [f"{level} {_signed(node.value.score)}", words] if node.value else [words]


def _search_words(visit: Visit) -> list[str]:
    if visit.pruned:
        below = visit.nodes - 1
        return [f"PRUNED, with {counted(below, 'node')} below" if below else "PRUNED"]
    words = [f"alpha {_signed(visit.alpha)}, beta {_signed(visit.beta)}"]
    if visit.children:
        words.append(f"returns {_BOUND_WORDS[visit.bound]}{_signed(visit.returned)}")
    return words


def _summary(root: Visit) -> str:
    return f"Alpha-beta visited {root.visited:,} of {counted(root.nodes, 'node')}."


def _signed(number: float) -> str:
    return f"{number:+g}" if number else "0"
