"""Which source answers, where one hands over to the next, and when each is loaded."""

import random

import pytest

from c3.solver import Evaluator, Position, build_table, new_game, parse
from c3.solver.arena.agents.built_in import SolutionAgent
from c3.solver.arena.agents.traps import worth_trapping
from c3.solver.evaluation.book import shipped_book
from c3.solver.games.setup import Setup
from c3.solver.search.clock import Deadline
from c3.store import writer

WALLS = new_game("walls", 5, 5)


@pytest.mark.parametrize("walls", range(5))
def test_solution_stays_in_the_walls_book_to_its_last_turn(walls, evaluator):
    rng, book, agent = random.Random(walls), shipped_book(WALLS), SolutionAgent(evaluator)
    for side in (0, 1) * 6:
        position = Position(Setup(WALLS, walls).draw(rng))
        while position.empties >= 21:
            move = rng.choice(position.moves())
            if position.ply % 2 == side:
                assert evaluator.solve(position, Deadline()).source == "book"
                move = agent.choose(position, 60_000).move
                assert move == position.move_into(book.lookup(position)[1])
            position = position.play(move)
        assert evaluator.solve(position, Deadline()).source == "search"


def test_damage_anywhere_in_a_table_is_found_before_play(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "RECORD_BYTES", 1)
    game, warnings = new_game("connect", 4, 4), []
    path = build_table(game, tmp_path).path
    assert Evaluator(tmp_path).prepare(game) is False
    content = bytearray(path.read_bytes())
    content[content.rindex(b"\x28\xb5\x2f\xfd") + 8] ^= 1  # In a Zstandard frame.
    path.write_bytes(content)
    assert Evaluator(tmp_path, on_notice=warnings.append).prepare(game) is True
    assert len(warnings) == 1


def test_traps_are_set_wherever_the_opponent_can_still_go_wrong():
    small, large = parse("020"), parse("020", rows=6, cols=7)
    assert [worth_trapping(small, merit) for merit in (-2, 0, 2)] == [True, True, False]
    assert [worth_trapping(large, merit) for merit in (-2, 0, 2)] == [False, True, False]
