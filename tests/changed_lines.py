"""A readable drawing with one line inserted, deleted or changed, and what it then shows.

Like the grammar, it knows nothing of the reader: it keeps each line beside the cells drawn on it.
"""

import random
from collections import Counter
from itertools import chain

from printed_boards import (
    DROPPED_MARKS,
    IDLE_CAPTIONS,
    PLACED_MARKS,
    any_marks,
    boxes,
    drawing,
    markdown,
    random_position,
    read_or_none,
)

OTHER_RULES = [
    "No diagonals",
    "Three in a line loses",
    "Misere",
    "The last player to move wins",
    "Rows from the bottom",
    "Each player moves twice",
    "Sans diagonales",
]
STRAY = "stray"  # In place of a line's cells: no answer can account for it.


def drawn(form, rows, seed):
    """Each line with its cells, or None. The line of a row is the one that changes with it."""

    def lines(rows):
        return form(rows, random.Random(seed)).splitlines()

    def line_with(at, row):
        return lines([*rows[:at], row, *rows[at + 1 :]])[places[at]]

    rows = [list(row) for row in rows]
    probe = lines([[row[0].replace(row[0][-1], "?"), *row[1:]] for row in rows])
    places = [at for at, line in enumerate(probe) if "?" in line]
    cells = dict(zip(places, rows, strict=True))
    return [(line, cells.get(at)) for at, line in enumerate(lines(rows))], line_with


def changed(lines, rows, marks, line_with, rng):
    at = rng.randrange(len(rows))
    row = rng.choice([rows[at], rng.choices(marks, k=len(rows[0])), [marks[0]] * len(rows[0])])
    is_odd = marks[0] != " " and rng.random() < 0.3
    if is_odd:  # With a letter that is in no other row.
        row = [*row[:-1], rng.choice(sorted(set("kqz") - {mark.lower() for mark in marks}) or "j")]
    new = rng.choice(
        [
            *[(line_with(at, row), row)] * 4,
            (rng.choice(OTHER_RULES), STRAY),
            (rng.choice(IDLE_CAPTIONS), None),
        ]
    )
    place = rng.randrange(len(lines) + 1)
    inserted, removed = rng.choice([([new], 0), ([new], 1), ([], 1)])
    return [*lines[:place], *inserted, *lines[place + removed :]]


def is_answer_for(lines, empty, found):
    rows = [cells for _, cells in lines if cells]
    if STRAY in rows:
        return False
    has_labels = any(character.isdigit() for line, _ in lines for character in line)
    if has_labels and (len(rows) < 3 or set(chain(*rows)) == {" "}):
        return True  # The labels that are left may be a position of their own.
    given, answer = list(chain(*rows)), list(chain(*found.cells()))
    if empty == " ":  # Blank rows may come and go, but no token may.
        return len(given) - given.count(" ") == len(answer) - answer.count(".")
    if any(mark.lstrip("-").isdigit() or mark.upper() in "ABC" for mark in given):
        # Labels may now be cells.
        return found.game.rows >= len(rows) and len(answer) >= len(given)
    pairs = set(zip(given, answer, strict=False))  # Each mark stands for one thing, and no other.
    is_one_to_one = len(pairs) == len(set(given)) == len(set(answer))
    return found.game[:2] == (len(rows), len(rows[0])) and is_one_to_one


def trial(count, seed):
    """How many changed drawings are read and refused, and those that get another's answer."""
    rng, outcomes, wrong = random.Random(seed), Counter(), []
    while outcomes.total() < count:
        position = random_position(rng)
        game = position.game
        usual = rng.choice(DROPPED_MARKS if game.name == "connect" else PLACED_MARKS)
        marks = any_marks(rng, "W") if rng.random() < 0.3 else list(usual)
        rows = [[marks[0] if m == "." else m for m in row] for row in position.cells(marks[1:])]
        if len(set(map(len, marks))) > 1:  # A changed row could change the width of every cell.
            continue
        form = rng.choice([*[drawing] * 6, markdown, boxes])
        lines, line_with = drawn(form, rows, rng.random())
        told = {"game": game.label, "first": marks[1]}
        if read_or_none("\n".join(line for line, _ in lines), **told) != position:
            continue
        lines = changed(lines, rows, marks, line_with, rng)
        found = read_or_none(text := "\n".join(line for line, _ in lines), **told)
        outcomes["refused" if found is None else "read"] += 1
        if found is not None and not is_answer_for(lines, marks[0], found):
            wrong.append((text, found))
    return outcomes, wrong
