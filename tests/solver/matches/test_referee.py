from types import SimpleNamespace

import pytest

from c3.solver import Position, new_game
from c3.solver.agents import outside
from c3.solver.agents.base import Forfeit
from c3.solver.agents.simple import FirstAgent
from c3.solver.matches import referee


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

    agent = outside.OutsideAgent([], None)
    agent._program = SimpleNamespace(
        bytes_read=0, note=len, send=len, read=read, read_waiting=bytes
    )
    with pytest.raises(Forfeit, match=r"no move after 2000 ms \(it was over 1000 ms late"):
        agent.choose(Position(new_game()), 2000)
    assert clock.ms == pytest.approx(3000, abs=1)
