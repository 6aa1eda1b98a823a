"""A board as a small SVG that stands alone, for notebooks and reports."""

from collections.abc import Collection, Mapping, Sequence
from html import escape

from c3.solver.games.game import Move
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position, Value, coordinates, landing_cell
from c3.solver.games.verdicts import describe_value

Place = tuple[int, int]  # Row and column, from the top left.

_SIDE, _MARGIN = 32, 16  # In pixels: a cell, and the strip that holds the numbers.
_PAPER, _RULE, _INK, _WALL, _HIGHLIGHT = "#ffffff", "#9aa3ad", "#30363d", "#57606a", "#ffe58a"
_PLAYER_INKS = ("#b3261e", "#0b57d0")


def position_svg(
    position: Position, highlight: Collection[Place] = (), tokens: Sequence[str] | None = None
) -> str:
    tokens = tokens or position.game.tokens
    number_rows = not position.game.rule_set.moves_are_columns
    return grid_svg(position.cells(tokens), highlight, tokens, number_rows=number_rows)


def evaluation_html(
    position: Position, value: Value | None, best: Move | None, moves: Mapping[Move, Value | None]
) -> str:
    """The board with its best moves marked, beside the value of each move."""
    game = position.game
    best_moves = {move for move in moves if value and moves[move] == value} | {best}
    cells = (landing_cell(game, position.filled, move) for move in best_moves if move is not None)
    picture = position_svg(position, [coordinates(game, cell) for cell in cells])
    turn = "The game is over" if position.is_over else f"{position.to_move} to move"
    lines = [f"<b>{game}. {turn}: {describe_value(game, value)}.</b>"]
    lines += (
        f"{format_move(move)}: {describe_value(game, after)}" + " (best)" * (move in best_moves)
        for move, after in moves.items()
    )
    style = "display: flex; gap: 1em; align-items: flex-start"
    return f'<div style="{style}">{picture}<div>{"<br>".join(lines)}</div></div>'


def grid_svg(
    rows: Sequence[Sequence[str]],
    highlight: Collection[Place] = (),
    tokens: Sequence[str] = ("O", "#"),
    *,
    number_rows: bool = False,
) -> str:
    """Any rows of marks, legal or not. A dot or a space is empty, and W is a wall."""
    cols, left = max(map(len, rows), default=0), _MARGIN if number_rows else 1
    width, height = left + cols * _SIDE + 1, _MARGIN + len(rows) * _SIDE + 1
    inks = dict(zip(tokens, _PLAYER_INKS, strict=False))
    parts = [f'<rect width="{width}" height="{height}" fill="{_PAPER}"/>']
    parts += (_text(left + col * _SIDE + _SIDE // 2, _MARGIN // 2, col) for col in range(cols))
    for row, marks in enumerate(rows):
        y = _MARGIN + row * _SIDE
        if number_rows:
            parts.append(_text(_MARGIN // 2, y + _SIDE // 2, row))
        for col, mark in enumerate(marks):
            x, is_wall = left + col * _SIDE, mark == "W" and mark not in tokens
            fill = _HIGHLIGHT if (row, col) in highlight else _WALL if is_wall else _PAPER
            square = f'x="{x}" y="{y}" width="{_SIDE}" height="{_SIDE}"'
            parts.append(f'<rect {square} fill="{fill}" stroke="{_RULE}"/>')
            if mark.strip(". ") and not is_wall:
                parts.append(_text(x + _SIDE // 2, y + _SIDE // 2, mark, 20, inks.get(mark, _INK)))
    label = escape("/".join(map("".join, rows)))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{label}" '
        f'font-family="sans-serif" text-anchor="middle">{"".join(parts)}</svg>'
    )


def _text(x: int, y: int, words: object, size: int = 11, ink: str = _INK) -> str:
    style = f'dy=".35em" font-size="{size}" fill="{ink}"'
    return f'<text x="{x}" y="{y}" {style}>{escape(str(words))}</text>'
