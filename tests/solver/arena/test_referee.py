import random
from types import SimpleNamespace

import pytest

from c3.solver import Position, new_game
from c3.solver.arena import referee
from c3.solver.arena.agents import outside
from c3.solver.arena.agents.base import Forfeit, NotReady
from c3.solver.arena.agents.built_in import FirstAgent
from c3.solver.arena.agents.registry import resolve
from support import random_game


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only when a test says so."""
    fake = SimpleNamespace(ms=0)

    class Stopwatch:
        def __init__(self):
            self.start = fake.ms

        @property
        def seconds(self):
            return (fake.ms - self.start) / 1000

    for module in (referee, outside):
        monkeypatch.setattr(module, "Stopwatch", Stopwatch)
    return fake


@pytest.mark.parametrize("time_ms", [1, 2000])
@pytest.mark.parametrize(("late_ms", "ending"), [(49, "played"), (51, "timeout")])
def test_a_move_may_take_the_clock_and_50_ms(time_ms, late_ms, ending, clock):
    class Slow(FirstAgent):
        def choose(self, position, told_ms):
            clock.ms += told_ms + late_ms
            return super().choose(position, told_ms)

    record = referee.play_game(new_game(), ("a", "b"), (FirstAgent(), Slow()), time_ms, 0)
    assert (record.ending, record.forfeited_by(1)) == (ending, ending == "timeout")
    assert set(record.ms[1::2]) == ({time_ms + late_ms} if ending == "played" else set())


def test_a_silent_program_is_waited_for_a_second_longer(clock):
    def read(seconds):
        clock.ms += seconds > 0
        return b""

    agent = outside.OutsideAgent([], None, None)
    agent._program = SimpleNamespace(
        bytes_read=0, note=len, send=len, read=read, read_waiting=bytes, pause=int, resume=int
    )
    with pytest.raises(Forfeit, match=r"no move after 2000 ms \(it was over 1000 ms late"):
        agent.choose(Position(new_game()), 2000)
    assert clock.ms == pytest.approx(3000, abs=1)


class Spy(FirstAgent):
    def __init__(self):
        self.tokens = []

    def choose(self, position, time_ms):
        self.tokens.append(position.to_move)
        return super().choose(position, time_ms)


@pytest.mark.parametrize("plies", [1, 2])
def test_a_game_from_mid_game_asks_the_agent_whose_turn_it_is(plies):
    start = random_game(new_game("tictactoe"), random.Random(3))[plies]
    agents = Spy(), Spy()
    record = referee.play_game(start, ("a", "b"), agents, 60_000, 0)
    assert [set(agent.tokens) for agent in agents] == [{"X"}, {"O"}]
    assert (record.start, record.end.is_over) == (start, True)


@pytest.mark.parametrize(
    ("source", "ready", "moves"),
    [
        ("raise SystemExit", False, False),
        ("def solve(*_): raise SystemExit", True, False),
        ("def solve(*_): return 9", True, False),
        ("def solve(board, *_): return board.moves()[0]", True, True),
    ],
)
def test_an_agent_that_could_not_have_played_is_found_out(source, ready, moves, write):
    make, start = resolve(str(write("agent.py", source))), Position(new_game())
    record = referee.play_game(start, ("a", "b"), (FirstAgent(), make(None)), 60_000, 0)
    assert referee.never_ready(record) != ready
    fault = referee.first_move_fault(make(None), start, 60_000, "")
    assert (isinstance(fault, NotReady), fault is None) == (not ready, moves)
