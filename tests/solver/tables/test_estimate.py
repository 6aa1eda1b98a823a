"""What a build is said to need, beside what it takes."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from c3.solver import InputError, build_table, new_game, parse
from c3.solver.tables import estimate

ANALYSIS = Path(__file__).parents[3] / "docs" / "analysis.md"
COUNTED_BOARD = re.compile(r"^\| (\d) \| (\d)x(\d) \|[^|]+\|[^|]+\| ([\d,]+) \|", re.MULTILINE)


def test_the_estimate_is_near_every_large_count_of_the_analysis():
    ratios = {}
    for row in COUNTED_BOARD.findall(ANALYSIS.read_text(encoding="utf-8")):
        connect, rows, cols, positions = (int(number.replace(",", "")) for number in row)
        if positions > 1_000_000:  # Smaller boards fit anywhere.
            game = new_game("connect", rows, cols, connect)
            ratios[str(game)] = sum(estimate.positions_by_ply(game)) / positions
    assert len(ratios) >= 20
    assert not {board: ratio for board, ratio in ratios.items() if not 1 / 1.5 < ratio < 1.5}


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        new_game("connect", 6, 5),
        new_game("connect", 4, 5, 4),
        parse("W.W.W/.W.../W.W.W/.W.W./W....", "walls").game,
    ],
    ids=str,
)
def test_the_estimate_is_near_the_disk_that_a_build_takes(game, tmp_path):
    taken = []

    def weigh(stage, share):  # A step may be writing, and its draft then goes from under us.
        with suppress(FileNotFoundError):
            taken.append(sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()))

    build_table(game, tmp_path, jobs=1, report=weigh)
    assert 1 / 1.5 < estimate.disk_bytes(game) / max(taken) < 1.5


@pytest.mark.parametrize(
    ("game", "memory", "cause"),
    [
        (new_game("connect", 7, 7, 4), None, "estimated.*of disk"),
        (new_game("connect", 4, 4), 1 << 20, "`memory`"),
        (new_game("walls", 5, 5), None, "limit of 16"),
    ],
)
def test_what_cannot_fit_is_refused_before_any_work(game, memory, cause, tmp_path):
    with pytest.raises(InputError, match=f"{cause}.*work without a table"):
        build_table(game, tmp_path, memory=memory)
    assert not any(tmp_path.iterdir())


def test_a_build_that_may_not_fit_warns_and_goes_on(tmp_path, monkeypatch, caplog):
    game = new_game("connect", 3, 3)

    def build_with_free(share):
        usage = SimpleNamespace(free=share * estimate.disk_bytes(game))
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
        caplog.clear()
        assert build_table(game, tmp_path, force=True).total("positions") == 694
        return caplog.text

    assert not build_with_free(1.6)
    assert "may fill the disk" in build_with_free(1.4)
    assert "may fill the disk" in build_with_free(0.7)
    with pytest.raises(InputError, match="of disk"):
        build_with_free(0.6)
