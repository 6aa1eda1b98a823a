"""A grammar of the ways that programs print a board, for the tests and the benchmark.

It knows nothing of the reader. Each board comes with the position that it was printed from.
"""

import json
import random
import string
from collections import Counter
from itertools import chain
from typing import NamedTuple

from c3.solver import InputError, Position, new_game, parse

# The empty mark, then the first player's and the second's.
PLACED_MARKS = [
    *(empty + "XO" for empty in ".._-  *·"),
    ".xo",
    "-xo",
    "012",
    ("0", "1", "-1"),
    "⬜❌⭕",
]
DROPPED_MARKS = [*PLACED_MARKS, ".O#", " O#", ".RY", " YR", "_RB", ".BR", "⚪🔴🟡", "⚫🟡🔴"]
# An empty mark, and two that are tokens beside it whatever their counts.
CUSTOMS = [empty + pair for empty in "0EBW" for pair in ("XO", "X0", "12", "RY", "AB")]
SEPARATORS = ["", " ", " ", "  ", "|", " | ", " | ", " │ ", ",", ", ", "\t", ";"]
MOVER_CAPTIONS = [
    "{} to move",
    "Player to move: {}",
    "Player {} turn",
    "Next move: {}",
    "It is {}'s turn.",
    "Current player: {}",
]
IDLE_CAPTIONS = ["Current board:", "Here is my game", "Board after the last round"]
USUAL_GAMES = new_game("tictactoe"), new_game("connect4")
NUMBER_WORDS = {3: "Three", 4: "Four", 5: "Five", 6: "Six", 7: "Seven"}


class Printed(NamedTuple):
    text: str
    position: Position
    tokens: list[str]  # The first player's, then the second's.
    empty: str  # The mark of an empty cell.


def random_board(rng):
    """Half are of a usual game and size, and the rest of any."""
    if rng.random() < 0.5:
        return new_game(
            *rng.choice([("tictactoe",), ("connect4",), ("tictactoe4",), ("connect3",)])
        )
    name = rng.choice(["connect", "connect", "tictactoe", "tictactoe", "walls"])
    most = {"connect": 12, "tictactoe": 7, "walls": 5}[name]
    rows, cols = rng.randint(3, most), rng.randint(3, most)
    cols = min(cols, 128 // (rows + 1))
    if name != "walls":
        return new_game(name, rows, cols, rng.randint(3, min(rows, cols, 7)))
    game = new_game(name, rows, cols)
    cells = [game.bit(row, col) for row in range(rows) for col in range(cols)]
    return game.with_walls(sum(rng.sample(cells, rng.randint(0, 3))))


def random_position(rng):
    position = Position(random_board(rng))
    for _ in range(rng.randint(1, position.empties)):
        if moves := position.moves():
            position = position.play(rng.choice(moves))
    return position


def drawing(rows, rng):
    gap = rng.choice(SEPARATORS)
    is_barred = gap.strip() in ("|", "│")
    edges = rng.choice(["none", "none", "none", "trailing", "frame" if is_barred else "none"])
    labels = rng.choice(["", "", "", "columns", "rows", "both"])
    start = rng.choice([0, 1])
    names = [str(start + col) for col in range(len(rows[0]))]
    width = max(map(len, chain(names if labels in ("columns", "both") else [], *rows)))
    if width > 1:
        gap = gap or " "
    left = gap.lstrip() if edges == "frame" else ""
    right = {"none": "", "trailing": gap, "frame": gap.rstrip()}[edges]
    lines = [left + gap.join(cell.rjust(width) for cell in row) + right for row in rows]
    header = " " * len(left) + (" " * len(gap) if is_barred else gap).join(
        n.rjust(width) for n in names
    )
    rule = None
    if is_barred and rng.random() < 0.6:
        crossed = "".join("+" if character in "|│" else "-" for character in lines[0])
        rule = rng.choice([crossed, crossed, "-" * len(crossed), "=" * len(crossed)])
    margin = ""
    if labels in ("rows", "both"):
        after = gap if gap.strip(" ") and not is_barred else " "
        size = len(str(start + len(rows) - 1))
        lines = [f"{start + at:{size}}{after}{line}" for at, line in enumerate(lines)]
        margin = " " * size + after
    if rule:
        ruled = [part for line in lines for part in (margin + rule, line)]
        lines = [*ruled, margin + rule] if edges == "frame" else ruled[1:]
    if labels in ("columns", "both"):
        lines.insert(rng.choice([0, 0, len(lines)]), margin + header)
    return rng.choice(["\n", "\n", "\r\n"]).join(lines)


def markdown(rows, rng):
    header = [str(col) for col in range(len(rows[0]))]
    lines = [header, [rng.choice(["---", ":-:"])] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def boxes(rows, rng):
    gap = rng.choice(["", " "])
    return "\n".join(gap.join(f"[{cell}]" for cell in row) for row in rows)


def one_line(rows, rng):
    gap = " " if any(len(cell) > 1 for row in rows for cell in row) else ""
    return "/".join(map(gap.join, rows))


def lists(rows, rng):
    """Flat only where the count of cells gives the shape."""
    is_numeric = all(cell.lstrip("-").isdigit() for row in rows for cell in row)
    empty = rng.choice([" ", "", None])
    rows = [[int(c) if is_numeric else empty if c == " " else c for c in row] for row in rows]
    size = len(rows), len(rows[0])
    if (size == (6, 7) or size[0] == size[1]) and rng.random() < 0.3:
        return list(chain(*rows))
    return rows


def printed_lists(rows, rng):
    value = lists(rows, rng)
    return rng.choice([repr, json.dumps, lambda value: f"board = {value}"])(value)


def any_marks(rng, taken):
    """Three letters or digits, but none that custom gives another part, as in X, O and 0.

    W is `taken` where it may as well be a wall. Beside X and O, the manual says that it is one.
    """
    while True:
        marks = rng.sample(sorted(set(string.ascii_uppercase + string.digits) - set(taken)), 3)
        is_custom = any(set(marks) == set(one) and marks[0] != one[0] for one in CUSTOMS)
        if not is_custom and set(marks) != set("WXO"):
            return [rng.choice([mark, mark.lower()]) for mark in marks]


def trimmed(text, rng):
    """As an editor, a chat or `str.strip` leaves it."""
    by_line = "\n".join(line.rstrip() for line in text.split("\n"))
    return rng.choice([by_line, by_line, by_line.strip("\n"), by_line.strip(), text.strip()])


def random_printed(rng):
    position = random_position(rng)
    game = position.game
    empty, *tokens = rng.choice(DROPPED_MARKS if game.name == "connect" else PLACED_MARKS)
    if rng.random() < 0.25:
        has_three_marks = position.ply >= 2 and position.empties and game.name != "walls"
        empty, *tokens = any_marks(rng, "" if has_three_marks else "W")
    if position.is_over and "".join(tokens).upper() in ("OX", "0X", "21"):
        tokens.reverse()  # No caption will say who began, so the manual's order holds.
    rows = [[empty if mark == "." else mark for mark in row] for row in position.cells(tokens)]
    mover = None if position.is_over else tokens[position.ply & 1]
    # Where no custom says who began, a program that is any use says whose turn it is.
    is_usual = "".join(tokens).upper() in ("XO", "O#", "12", "1-1", "❌⭕")
    says_mover = mover and (not is_usual or rng.random() < 0.2)
    if says_mover and tokens == ["X", "O"] and rng.random() < 0.5:
        rows = [[{"X": "O", "O": "X"}.get(cell, cell) for cell in row] for row in rows]
        tokens, mover = ["O", "X"], "O" if mover == "X" else "X"

    form = rng.choice([*[drawing] * 8, markdown, boxes, one_line, printed_lists, lists, lists])
    board = form(rows, rng)
    if form is lists:
        fields = {"id": rng.randrange(99), rng.choice(["board", "cells", "position"]): board}
        if says_mover:
            fields[rng.choice(["to_move", "currentPlayer", "turn"])] = mover
        if rng.random() < 0.3:
            fields["game"] = game.label
        text = json.dumps(fields, ensure_ascii=rng.random() < 0.5)
        return Printed(text, position, tokens, empty)

    above = [rng.choice(IDLE_CAPTIONS)] if rng.random() < 0.15 else []
    if rng.random() < 0.15 and game.name == "connect":
        above.append(f"Connect {rng.choice([game.connect, NUMBER_WORDS[game.connect]])}")
    below = [rng.choice(MOVER_CAPTIONS).format(mover)] if says_mover else []
    text = "\n".join([*above, board, *below])
    text = trimmed(text, rng) if rng.random() < 0.3 else text
    text = f"```\n{text}\n```" if rng.random() < 0.05 else text
    return Printed(text, position, tokens, empty)


def trial(count, seed):
    """Counts of the boards that are read and refused, and a list of those that are misread.

    Each is given its game. Blank space never sets a size, so a board of spaces is also given its
    size, unless that is the usual one. The others are read once more with no setting. Then one of a
    rare game, such as Connect 5 on 6x7, may be taken for the usual game, since its cells cannot
    tell. So may tic-tac-toe in red and yellow. Its size and cells must still be right.
    """
    rng, outcomes, misread = random.Random(seed), Counter(), []
    for _ in range(count):
        text, position, tokens, empty = printed = random_printed(rng)
        game, kind = position.game, "blank" if empty == " " else "visible"
        needs_size = kind == "blank" and game[:2] != game.variant.usual_size
        size = {"rows": game.rows, "cols": game.cols} if needs_size else {}
        found = read_or_none(text, game.label, **size)
        outcomes[kind, "refused" if found is None else "read"] += 1
        if found not in (None, position):
            misread.append((printed, found))
        if not needs_size and (found := read_or_none(text)):
            is_coloured = set("".join(tokens[: position.ply]).upper()) <= set("RYB")
            is_usual = game in USUAL_GAMES and (game.name == "connect" or not is_coloured)
            must_match = is_usual or found.game == game
            if found != position if must_match else found.cells("**") != position.cells("**"):
                misread.append((printed, found))
    return outcomes, misread


def read_or_none(text, *game, **settings):
    try:
        return parse(text, *game, **settings)
    except InputError:
        return None
