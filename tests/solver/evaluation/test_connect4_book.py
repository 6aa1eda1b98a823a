import random
import subprocess
import sys

import pytest

from c3.solver import Evaluator, Position, new_game, parse
from c3.solver.arena.agents.built_in import SolutionAgent
from c3.solver.evaluation.book import shipped_book, shipped_path
from c3.solver.evaluation.book_making import counting_search, is_quick
from c3.solver.games import rules
from c3.solver.games.proof import EXACT
from c3.solver.search.clock import Deadline
from support import random_game

GAME = new_game("connect", 6, 7, 4)


@pytest.fixture(scope="module")
def book():
    return shipped_book(GAME)


def pons_score(position, value):
    return value.score * (-1) ** position.ply * (22 - (position.ply + value.plies + 1) // 2)


def test_the_book_is_whole_and_small(book):
    book.check()
    assert book.about["whole_plies"] == 12 and "searched" not in book.about
    assert shipped_path(GAME).stat().st_size <= 12 * 10**6


def test_published_values(evaluator):
    start = Position(GAME)
    answer = evaluator.evaluate(start)
    assert (answer.value, answer.best, answer.source) == ((1, 41), 3, "book")
    scores = [pons_score(start, value) for value in answer.moves.values()]
    assert scores == [-2, -1, 0, 1, 0, -1, -2]
    for played, score in (("45461667", 1), ("35333571", -1), ("13333111", 0)):
        answer = evaluator.evaluate(parse(played, connect=4, one_based=True), moves=False)
        assert (answer.value.score, answer.source) == (score, "book")


@pytest.mark.slow
def test_every_early_position_is_there_and_follows_from_its_children(evaluator):
    rng = random.Random(10)
    for position in (p for _ in range(150) for p in random_game(GAME, rng)[:12] if not p.is_over):
        merit, cell, source = evaluator.solve(position, Deadline(0))
        after = [evaluator.solve(position.play(move), Deadline(0)) for move in position.moves()]
        assert {source, *(child.source for child in after)} <= {"book", "rules"}
        assert merit == max(-child.merit for child in after)
        assert merit == -evaluator.solve(position.with_token(cell), Deadline(0)).merit


@pytest.mark.slow
def test_sampled_entries_agree_with_search(book, searcher):
    rng = random.Random(11)
    for _ in range(12):
        position = random_game(GAME, rng, prolong=True)[rng.choice((8, 12))]
        if rules.settled_merit(GAME, *position.sides) == rules.UNSETTLED:
            assert book.lookup(position)[0] == searcher.solve(position, Deadline()).merit


@pytest.mark.slow
def test_solution_leaves_the_book_only_where_search_is_quick(book):
    rng, agent, deepest = random.Random(12), SolutionAgent(Evaluator(jobs=1)), 0
    search = counting_search(GAME, nodes := 2 * GAME.book.least_nodes)  # Any tuning moves a count.
    for side in (0, 1) * 40:
        position = Position(GAME)
        while rules.settled_merit(GAME, *position.sides) == rules.UNSETTLED:
            if position.ply % 2 != side:
                replies = [position.play(move) for move in position.moves()]
                hard = [reply for reply in replies if not reply.is_over and book.lookup(reply)]
                position = rng.choice(hard if hard and rng.random() < 0.8 else replies)
            elif entry := book.lookup(position):
                deepest = max(deepest, position.ply)
                position = position.play(agent.choose(position, 2000).move)
                assert position.filled & entry[1]
            else:
                assert is_quick(search, position.standard(), EXACT, nodes)
                break
    assert deepest >= 12


def test_a_query_from_the_book_loads_neither_numpy_nor_numba():
    program = (
        "import sys; from c3.cli.main import run;"
        "assert run('query 4453 --connect 4 --one-based'.split()) == 0;"
        "assert not {'numpy', 'numba'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "from the book" in done.stdout
