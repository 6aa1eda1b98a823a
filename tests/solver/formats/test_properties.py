"""A position in any form reads back as itself or is refused; no text gives a traceback."""

import json
import random
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from c3.cli.answers import draw
from c3.solver import InputError
from c3.solver.formats.reader import read
from c3.solver.formats.request import Settings
from c3.solver.games import notation
from support import GAMES, random_game

# Empty, first, second.
MARKS = [
    ".XO",
    " XO",
    "-xo",
    "_XO",
    "*XO",
    "012",
    ("0", "1", "-1"),
    ".RY",
    " YR",
    "⚪🔴🟡",
    "⬜❌⭕",
]


def ruled(rows, bar, rule, frame=False):
    lines = [bar.join(row) for row in rows]
    if frame:
        lines = [f"{bar.lstrip()}{line}{bar.rstrip()}" for line in lines]
    rule = (rule * 40)[: len(lines[0])]
    return f"{rule}\n" * frame + f"\n{rule}\n".join(lines) + f"\n{rule}" * frame


def markdown(rows, header):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def labelled(rows, gap, start):
    header = [" ", *(str(col + start) for col in range(len(rows[0])))]
    lines = [header, *([str(at + start), *row] for at, row in enumerate(rows))]
    return "\n".join(gap.join(cell.rjust(2) for cell in line) for line in lines)


FORMS = {
    "tight": lambda rows: "\n".join(map("".join, rows)),
    "slashes": lambda rows: "/".join(map(" ".join, rows)),
    "spaced": lambda rows: "\n".join(map(" ".join, rows)),
    "print loop": lambda rows: "".join("".join(f"{c} " for c in row) + "\n" for row in rows),
    "bar loop": lambda rows: "".join("".join(f"{c}|" for c in row) + "\n" for row in rows),
    "tabs": lambda rows: "\r\n".join(map("\t".join, rows)),
    "commas": lambda rows: "\n".join(map(",".join, rows)),
    "boxes": lambda rows: "\n".join("".join(f"[{c}]" for c in row) for row in rows),
    "ruled": lambda rows: ruled(rows, " | ", "--+-"),
    "thin rules": lambda rows: ruled(rows, "|", "-"),
    "framed": lambda rows: ruled(rows, " │ ", "┼───", frame=True),
    "markdown": lambda rows: markdown(rows[1:], rows[0]),
    "blank header": lambda rows: markdown(rows, [" "] * len(rows[0])),
    "from 0": lambda rows: labelled(rows, " ", 0),
    "from 1": lambda rows: labelled(rows, " | ", 1),
    "lists": lambda rows: rows,
    "repr": repr,
    "row by row": lambda rows: "\n".join(map(repr, rows)),
    "json": lambda rows: json.dumps({"board": rows}, indent=1),
    "flat": lambda rows: [cell for row in rows for cell in row],
    "flat text": lambda rows: ",".join(cell for row in rows for cell in row),
    "array": np.array,
    "numpy": lambda rows: str(np.array(rows)),
}


def samples(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        yield rng.choice(random_game(rng.choice(GAMES), rng)), rng.choice(MARKS)


@pytest.mark.parametrize("form", FORMS)
def test_a_position_reads_back_as_itself_or_is_refused(form):
    accepted = 0
    for position, (empty, *tokens) in samples(form, count := 14):
        game = position.game
        rows = [[empty if mark == "." else mark for mark in row] for row in position.cells(tokens)]
        board = FORMS[form](rows)
        if isinstance(board, str) and notation.is_move_list(board):
            continue  # These are columns, as ever.
        told = Settings(game.name, connect=game.connect, first=tokens[0])
        with suppress(InputError):
            assert read(board, told._replace(rows=game.rows, cols=game.cols)).position == position
            accepted += 1
        if game[:2] == game.variant.usual_size:
            for fewer in (told, Settings())[: 1 + (game.connect < 5)]:  # Else it needs a flag.
                with suppress(InputError):
                    assert read(board, fewer).position[1:] == position[1:], board
    assert accepted > count / 2


def test_c3s_own_drawing_reads_back():
    for position, (_, *tokens) in samples(0, 60):
        game = position.game
        told = Settings(game.name, connect=game.connect)
        assert read(draw(position, position.ply % 2), told).position == position
        drawing = draw(position, tokens=tuple(tokens))
        assert read(drawing, told._replace(first=tokens[0])).position == position, drawing


PIECES = [*"XO.#W/ ,;|-+_012\n\t[](){}:'\"=?", "-1", "🔴", "---", "pos=", '"board":', "to move"]
PIECES += ["1. ", "2.", "d1", "Connect 4", "0 1 2\n", "\n---\n"]


@settings(max_examples=150)
@given(
    st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.sampled_from([Settings(), Settings("tictactoe"), Settings(connect=4, one_based=True)]),
)
def test_any_text_is_a_position_or_a_clear_error(text, told):
    with suppress(InputError):
        position = read(text, told).position
        game = position.game
        assert notation.parse(str(position), game.name, connect=game.connect) == position


@given(
    st.text("./O#W ,0127", max_size=16)
    | st.lists(st.text("..XO#", min_size=3, max_size=3), min_size=3, max_size=4).map("/".join),
    st.sampled_from(["connect", "tictactoe", "walls"]),
)
def test_what_c3_stores_means_the_same_to_the_reader(text, game):
    try:
        stored = notation.parse(text, game)
    except InputError:
        return
    assert read(text, Settings(game, first=stored.game.tokens[0])).position == stored
