import random

import pytest

from c3.solver import Position
from c3.solver.evaluation.book_making import ANY_WALLS, BOOK, build_book
from c3.solver.games.layouts import distinct_layouts
from c3.solver.tables.table import Table, book_path


@pytest.fixture(scope="module")
def our_turns():
    """Each turn with 21 or more empty cells, as either colour, when we follow the book."""
    book, turns = Table(book_path(BOOK), BOOK), {}

    def after_any_move(position):
        for move in position.moves() if position.empties > 21 else ():
            ours(position.play(move))

    def ours(position):
        turns[position] = entry = book.lookup(position)
        assert entry, f"{position} is missing"
        after_any_move(position.play(position.move_into(entry[1])))

    for walls in range(5):
        for layout in distinct_layouts(ANY_WALLS, walls):
            ours(Position(layout))
            after_any_move(Position(layout))
    return turns


def test_no_turn_is_missing_and_the_book_is_small(our_turns):
    entries = Table(book_path(BOOK), BOOK).about["entries"]
    assert len({position.standard() for position in our_turns}) == entries
    assert book_path(BOOK).stat().st_size <= 256_000


def test_sampled_entries_agree_with_search(our_turns, searcher):
    for position, (merit, cell) in random.Random(3).sample(sorted(our_turns.items()), 150):
        score = position.value_of(merit).score
        assert searcher.evaluate(position, moves=False).value.score == score
        assert searcher.evaluate(position.with_token(cell), moves=False).value.score == score


def test_an_interrupted_book_resumes_to_the_shipped_entries(tmp_path):
    path, solved = tmp_path / "book.lmdb", []

    def interrupt():
        solved.append(1)
        if len(solved) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_book(path, on_solved=interrupt, least_empties=24)
    assert not path.exists()
    assert build_book(path, on_solved=interrupt, least_empties=24) == len(solved) == 13
    for layout in distinct_layouts(ANY_WALLS, 1):
        start = Position(layout)
        assert Table(path, BOOK).lookup(start) == Table(book_path(BOOK), BOOK).lookup(start)
