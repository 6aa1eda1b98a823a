import shutil
from functools import partial

import pytest

from c3.solver import Evaluator, Position, build_table, new_game, parse, prove
from c3.solver.arena.agents.built_in import SolutionAgent
from c3.solver.evaluation import book_making, first_plies
from c3.solver.evaluation.book import Book, book_path, key_of, shipped_book, shipped_path
from c3.solver.evaluation.book_checking import verify_book
from c3.solver.evaluation.book_making import build_book, counting_search, is_quick
from c3.solver.evaluation.book_writing import OpenBook
from c3.solver.games.catalogue import BookPlan
from c3.solver.games.proof import EXACT, WHO_WINS, by_the_rules
from c3.solver.games.symmetry import distinct_layouts
from c3.solver.search.clock import Deadline, OutOfTime
from support import all_positions, slow_cases

WALLS = new_game("walls", 5, 5)
SMALL, SMALL_PLAN = new_game("connect", 4, 5, 4), BookPlan("small", 8, 3, least_nodes=300)


@pytest.fixture
def small(monkeypatch):
    """A board that is solved in a moment, and planned as 6x7 is."""
    monkeypatch.setattr(first_plies, "SEARCH_SLAB", 5)
    variants = SMALL.rule_set.variants
    monkeypatch.setitem(variants, 4, variants[4]._replace(usual_size=(4, 5), book=SMALL_PLAN))
    return partial(build_book, SMALL)


@pytest.mark.parametrize("then_solve", [False, True], ids=["as built", "after solve"])
@pytest.mark.parametrize(
    "size", [(4, 6), *slow_cases((5, 4))], ids=["the second player wins", "a draw"]
)
def test_solution_keeps_the_result_against_any_replies(
    size, then_solve, small_pieces, tmp_path, searcher
):
    """At each turn, the book has the move or search settles it within its share of the clock."""
    game = new_game("connect", *size, 4)
    build_book(game, path := book_path(game, tmp_path), jobs=2)
    for opening in ("1 3 2 2 1", "1 3 2 3 3", "1 3 2 2 2") if then_solve else ():
        prove(parse(opening, game=game), db=tmp_path)  # These have quicker wins than the book's.
    book = OpenBook(game, path)
    reader, nodes, start = Evaluator(tmp_path), 3 * 128, Position(game)
    search, result = counting_search(game, nodes), searcher.merit(start, Deadline(), WHO_WINS)
    turns, seen, from_the_book = [start.play(move) for move in start.moves()], set(), 0
    turns += [start] if result == 0 else []
    while turns:
        if (turn := turns.pop().standard()) in seen or by_the_rules(turn):
            continue
        seen.add(turn)
        proof, _ = reader.look_up(turn, Deadline())
        if not proof.settles(WHO_WINS):
            assert is_quick(search, turn, WHO_WINS, nodes)
            continue
        assert book.entry(turn).is_covered
        played, from_the_book = turn.with_token(proof.cell), from_the_book + 1
        assert -searcher.merit(played, Deadline(), WHO_WINS) >= abs(result)
        turns += map(played.play, played.moves())
    assert from_the_book > 10
    verify_book(Book(path, game))


def test_solution_plays_a_stored_win_without_guessing(small_pieces, tmp_path, monkeypatch):
    game = new_game("connect", 4, 6, 4)
    build_book(game, book_path(game, tmp_path))
    reader, turn = Evaluator(tmp_path), Position(game).play(0)
    proof, _ = reader.look_up(turn, Deadline())
    assert 0 < proof.low < proof.high

    def no_time(_):
        raise OutOfTime

    monkeypatch.setattr(Deadline, "check", no_time)
    assert SolutionAgent(reader).choose(turn, 2000)[:2] == (turn.move_into(proof.cell), False)


def test_a_book_goes_on_without_trying_covered_replies_again(small_pieces, tmp_path, monkeypatch):
    game, tried = new_game("connect", 4, 6, 4), []
    monkeypatch.setattr(book_making, "is_quick", lambda *a: tried.append(a) or is_quick(*a))
    build = partial(build_book, game, tmp_path / "book.lmdb", jobs=1)
    with pytest.raises(KeyboardInterrupt):
        build(on_progress=stop_at(40))
    before = {turn for _, turn, *_ in tried}
    tried.clear()
    entries = build()
    assert len(before & {turn for _, turn, *_ in tried}) < len(before) / 2
    tried.clear()
    assert build() == entries and len(tried) <= game.cols


def test_the_books_own_move_is_played_of_two_that_win(small_pieces, tmp_path, searcher):
    game = new_game("connect", 4, 6, 4)
    build_book(game, book_path(game, tmp_path), jobs=1)
    turn, reader = Position(game).play(0), Evaluator(tmp_path)
    covered = reader.look_up(turn, Deadline())[0]
    answers = [prove(turn.with_token(c), plies=False, db=tmp_path) for c in turn.next_cells()]
    assert sum(answer.value.score < 0 for answer in answers) > 1
    with pytest.raises(OutOfTime) as proven:
        reader.solve(turn, Deadline(0))
    assert (proven.value.best, proven.value.low) == (covered.cell, covered.low)


def test_after_damage_every_reply_is_tried_again(small_pieces, tmp_path):
    game, path = new_game("connect", 4, 6, 4), tmp_path / "book.lmdb"
    build_book(game, path, jobs=1)
    sound, covered = path.read_bytes(), OpenBook(game, path)
    lost = max((p for p, _ in Book(path, game).entries() if covered.entry(p).is_covered), key=str)
    at = sound.rindex(key_of(lost))
    path.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
    mended = OpenBook(game, path)
    kept = [mended.entry(position) for position, _ in Book(path, game).entries()]
    assert kept and not any(entry.is_covered for entry in kept)


def test_an_unfinished_fresh_start_never_replaces_the_book(small_pieces, c3, tmp_path):
    flags, game = "--rows 4 --cols 6 --connect 4 --db db --json", new_game("connect", 4, 6, 4)
    [solved] = c3(f"solve {flags}").json
    OpenBook(game, tmp_path / "db/connect4-4x6-book-unfinished.lmdb")
    assert c3(f"build-book {flags}").json[0]["entries"] >= solved["entries"]
    assert c3(f"solve {flags}").json[0]["nodes"] == 0


def stop_at(most):
    def count(done, known):
        if done >= most:
            raise KeyboardInterrupt

    return count


@pytest.mark.slow
def test_a_planned_book_holds_what_its_plan_says_and_agrees_with_the_table(small, tmp_path):
    path, nodes = tmp_path / "book.lmdb", SMALL_PLAN.least_nodes
    with pytest.raises(KeyboardInterrupt):
        small(path, on_progress=stop_at(10))
    assert Book(path, SMALL).about["entries"] == 10
    small(path)
    build_table(SMALL, tmp_path)
    book, tables, search = Book(path, SMALL), Evaluator(tmp_path), counting_search(SMALL, nodes)
    plies = set()

    def check(position):
        low, high, cell = book.proof(position)
        assert tables.solve(position, Deadline()).merit == low == high
        assert tables.solve(position.with_token(cell), Deadline()).merit == -low
        plies.add(position.ply)
        return position.with_token(cell)

    def own_turn(position):
        if position.empties < SMALL_PLAN.least_empties or by_the_rules(position):
            return
        if not book.proof(position).settles(EXACT):
            assert is_quick(search, position, EXACT, nodes)
            return
        played = check(position)
        for reply in played.moves():
            own_turn(played.play(reply).standard())

    for position in all_positions(SMALL):
        if position.ply > SMALL_PLAN.whole_plies:
            break
        check(position)
        if position.ply <= 1:
            own_turn(position.standard())
    assert max(plies) > SMALL_PLAN.whole_plies + 2
    finished = path.read_bytes()
    small(path, on_progress=stop_at(0))
    assert path.read_bytes() == finished


@pytest.mark.slow
def test_the_walls_book_is_made_as_it_is_shipped(tmp_path):
    path = tmp_path / "book.lmdb"
    build_book(WALLS, path, plan=WALLS.book._replace(least_empties=24))
    for start in map(Position, distinct_layouts(WALLS, 1)):
        assert Book(path, WALLS).proof(start)[:2] == shipped_book(WALLS).proof(start)[:2]


def test_a_shipped_book_is_left_alone(c3, tmp_path):
    before = shipped_path(WALLS).stat()
    [built] = c3("build-book --db db --json").json
    assert (built["entries"], built["path"]) == (11_585, str(book_path(WALLS, tmp_path / "db")))
    assert shipped_path(WALLS).stat().st_mtime_ns == before.st_mtime_ns


def test_no_other_file_is_overwritten(c3, write, tmp_path):
    shutil.copy(shipped_path(WALLS), tmp_path / "walls.lmdb")
    for path in (write("notes.txt", "mine\n"), tmp_path / "walls.lmdb"):
        before = path.read_bytes()
        outcome = c3("build-book --connect 4 --out", path)
        assert (outcome.status, path.read_bytes()) == (2, before)
        assert "is not a book of Connect 4" in outcome.err or "another kind" in outcome.err
    assert "finished, with 11,585 positions" in c3("build-book --out walls.lmdb").out


def test_the_memory_that_a_refusal_names_is_enough(small, c3):
    refusal = c3("build-book --connect 4 --out book.lmdb --memory 200MiB")
    assert refusal.status == 2
    assert c3("build-book --connect 4 --out book.lmdb", *refusal.err.split()[-2:]).status == 0
