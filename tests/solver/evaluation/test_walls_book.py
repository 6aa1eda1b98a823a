import random

import pytest

from c3.solver import Position, new_game
from c3.solver.evaluation.book import shipped_book, shipped_path
from c3.solver.games.symmetry import distinct_layouts

ANY_WALLS = new_game("walls", 5, 5)


@pytest.fixture(scope="module")
def our_turns():
    """Each turn with 21 or more empty cells, as either colour, when we follow the book."""
    book, turns = shipped_book(ANY_WALLS), {}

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


@pytest.mark.slow
def test_no_turn_is_missing_and_the_book_is_small(our_turns):
    entries = shipped_book(ANY_WALLS).about["entries"]
    assert len({position.standard() for position in our_turns}) == entries
    assert shipped_path(ANY_WALLS).stat().st_size <= 256_000


@pytest.mark.slow
def test_sampled_entries_agree_with_search(our_turns, searcher):
    for position, (merit, cell) in random.Random(3).sample(sorted(our_turns.items()), 150):
        score = position.value_of(merit).score
        assert searcher.evaluate(position, moves=False).value.score == score
        assert searcher.evaluate(position.with_token(cell), moves=False).value.score == score
