"""What is credited to which move, and what is left out of a share."""

import pytest

from c3.solver import NotationError, Position, Value, new_game
from c3.solver.arena.agents.base import Agent, Choice
from c3.solver.arena.agents.protocol import format_turn, parse_turn
from c3.solver.arena.referee import play_game
from c3.solver.arena.review import AccuracyTally, Reviewed


class Guesser(Agent):
    def choose(self, position, time_ms):
        return Choice(position.moves()[0], unproven=position.ply in (0, 3))


@pytest.fixture
def record():
    return play_game(new_game(), ("a", "b"), (Guesser(), Guesser()), 60_000, 1)


def test_a_guess_is_recorded_at_its_own_move(record):
    assert record.unproven == (0, 3)


def test_an_unsettled_move_is_neither_perfect_nor_a_mistake(record):
    start, drawn, lost = Position(new_game()), Value(0, 9), Value(-1, 5)
    tally = AccuracyTally()
    tally.add(record, [Reviewed(start, 0, drawn, after, []) for after in (drawn, lost, None, None)])
    assert tally.of("a")[1:] == (4, 1, 1, 2, 0.5)


def test_a_turn_that_names_the_wrong_mover_is_refused():
    message = format_turn(Position(new_game()), 100)
    assert parse_turn(message) == (Position(new_game()), 100)
    with pytest.raises(NotationError, match="# is not to move"):
        parse_turn(message.replace(" O ", " # "))
