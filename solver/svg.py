"""A grid of marks as a small SVG that stands alone. It knows no game, so any part can draw."""

from collections.abc import Collection, Sequence
from html import escape

Place = tuple[int, int]  # Row and column, from the top left.

_SIDE, _MARGIN = 32, 16  # In pixels: a cell, and the strip that holds the numbers.
_PAPER, _RULE, _INK, _WALL, _HIGHLIGHT = "#ffffff", "#9aa3ad", "#30363d", "#57606a", "#ffe58a"
_PLAYER_INKS = ("#b3261e", "#0b57d0")


def draw_grid(
    rows: Sequence[Sequence[str]],
    highlight: Collection[Place] = (),
    tokens: Sequence[str] = ("O", "#"),
    *,
    number_rows: bool = False,
    columns: Sequence[object] = (),
    first_row: int = 0,
) -> str:
    """Any rows of marks, legal or not. A dot or a space is empty, and W is a wall."""
    cols, left = max(map(len, rows), default=0), _MARGIN if number_rows else 1
    width, height = left + cols * _SIDE + 1, _MARGIN + len(rows) * _SIDE + 1
    inks = dict(zip(tokens, _PLAYER_INKS, strict=False))
    parts = [f'<rect width="{width}" height="{height}" fill="{_PAPER}"/>']
    for col, heading in enumerate(columns or range(cols)):
        parts.append(_text(left + col * _SIDE + _SIDE // 2, _MARGIN // 2, heading))
    for row, marks in enumerate(rows):
        y = _MARGIN + row * _SIDE
        if number_rows:
            parts.append(_text(_MARGIN // 2, y + _SIDE // 2, first_row + row))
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
