import shutil
from functools import partial

import pytest

from c3.solver import Evaluator, Position, build_table, new_game
from c3.solver.evaluation import book_making
from c3.solver.evaluation.book import Book, shipped_book, shipped_path
from c3.solver.evaluation.book_making import build_book, counting_search
from c3.solver.games.catalogue import BookPlan
from c3.solver.games.symmetry import distinct_layouts
from c3.solver.search.clock import Deadline
from support import all_positions

WALLS = new_game("walls", 5, 5)
SMALL, SMALL_PLAN = new_game("connect", 4, 5, 4), BookPlan("small", 8, 3, least_nodes=300)


@pytest.fixture
def small(monkeypatch):
    """A board that is solved in a moment, and planned as 6x7 is."""
    monkeypatch.setattr(book_making, "SEARCH_SLAB", 5)
    variants = SMALL.rule_set.variants
    monkeypatch.setitem(variants, 4, variants[4]._replace(usual_size=(4, 5), book=SMALL_PLAN))
    return partial(build_book, SMALL)


def stop_at(searches, seen):
    def count(done, known):
        seen.append(done)
        if done == searches:
            raise KeyboardInterrupt

    return count


def test_a_book_holds_what_its_plan_says_and_agrees_with_the_table(small, tmp_path):
    entries = small(tmp_path / "book.lmdb")
    build_table(SMALL, tmp_path)
    book, tables = Book(tmp_path / "book.lmdb", SMALL), Evaluator(tmp_path)
    search = counting_search(SMALL)
    held = set()

    def check(position):
        merit, cell = book.lookup(position)
        assert tables.solve(position, Deadline()).merit == merit
        assert tables.solve(position.with_token(cell), Deadline()).merit == -merit
        held.add(position.standard())
        return position.with_token(cell)

    def own_turn(position):
        if position.ply > SMALL_PLAN.whole_plies:
            if position.empties < SMALL_PLAN.least_empties or position.is_over:
                return
            search.forget()
            search.solve(position.standard(), Deadline())
            if search.nodes < SMALL_PLAN.least_nodes:
                assert book.lookup(position) is None
                return
        played = check(position.standard())
        for reply in played.moves():
            own_turn(played.play(reply))

    for position in all_positions(SMALL):
        if position.ply > SMALL_PLAN.whole_plies:
            break
        check(position)
        if position.ply <= 1:
            own_turn(position)
    assert len(held) == entries
    assert max(position.ply for position in held) > SMALL_PLAN.whole_plies + 2


def test_a_book_goes_on_from_its_own_file_to_the_same_bytes(small, tmp_path):
    whole, pieces, all_searches, seen = tmp_path / "whole.lmdb", tmp_path / "pieces.lmdb", [], []
    small(whole, jobs=1, on_progress=stop_at(None, all_searches))
    for searches in (5, all_searches[len(all_searches) // 2], all_searches[-2]):
        with pytest.raises(KeyboardInterrupt):
            small(pieces, jobs=3, on_progress=stop_at(searches, seen))
        assert Book(pieces, SMALL).about["entries"] > 0
    small(pieces, jobs=2, memory=1400 << 20, on_progress=stop_at(None, seen))
    assert seen == all_searches
    assert pieces.read_bytes() == whole.read_bytes()
    small(pieces, on_progress=stop_at(None, seen))
    assert seen == all_searches
    small(pieces, force=True, on_progress=stop_at(None, seen))
    assert seen == 2 * all_searches


def test_the_walls_book_is_made_as_it_is_shipped(tmp_path):
    path = tmp_path / "book.lmdb"
    assert build_book(WALLS, path, plan=WALLS.book._replace(least_empties=24)) == 13
    for start in map(Position, distinct_layouts(WALLS, 1)):
        assert Book(path, WALLS).lookup(start) == shipped_book(WALLS).lookup(start)


def test_no_other_file_is_overwritten(c3, write, tmp_path):
    shutil.copy(shipped_path(WALLS), tmp_path / "walls.lmdb")
    for path in (write("notes.txt", "mine\n"), tmp_path / "walls.lmdb"):
        before = path.read_bytes()
        outcome = c3("build-book --connect 4 --out", path)
        assert (outcome.status, path.read_bytes()) == (2, before)
        assert "is not a book of Connect 4" in outcome.err or "another kind" in outcome.err
    assert "has all 11,585 positions" in c3("build-book --out walls.lmdb").out
    assert "Connect 3 has no book" in c3("build-book --connect 3").err


def test_the_memory_that_a_refusal_names_is_enough(small, c3):
    refusal = c3("build-book --connect 4 --out book.lmdb --memory 100MiB")
    assert refusal.status == 2
    assert c3("build-book --connect 4 --out book.lmdb", *refusal.err.split()[-2:]).status == 0
