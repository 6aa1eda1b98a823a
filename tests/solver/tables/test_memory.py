"""A build under a cap that its largest groups do not fit."""

import re

import pytest

from c3.solver import C3Error, InputError, build_table, new_game, parse, verify_table
from c3.solver.system.machine import parse_bytes
from c3.solver.tables import estimate, export, parts, pool, shards, steps
from c3.solver.tables.table import Table

slow = pytest.mark.slow


def cut_into_parts(monkeypatch, room):
    """Returns a list that gets the weight of each part."""
    weights, in_parts = [], parts.Parents.in_parts

    def weighed(*arguments):
        for part in in_parts(*arguments):
            weights.append(part.sizes.sum())
            yield part

    monkeypatch.setattr(parts.Parents, "in_parts", weighed)
    monkeypatch.setattr(parts, "SAMPLES", room // 4)
    monkeypatch.setattr(pool.Pool, "room_for", lambda *_: room)
    monkeypatch.setattr(pool, "MOST_STEP", room)
    monkeypatch.setattr(shards, "SHARD_POSITIONS", room // 10)
    monkeypatch.setattr(shards, "MOST_SHARD_POSITIONS", room // 7)
    return weights


@pytest.mark.parametrize(
    ("game", "room"),
    [
        pytest.param(new_game("connect", 4, 5), 3000, marks=slow),
        pytest.param(new_game("connect", 5, 4, 4), 30_000, marks=slow),
        (new_game("tictactoe"), 100),  # Interpreted, and with all eight symmetries.
        (parse("W..W/..../..../W..W", "walls").game, 1500),
    ],
    ids=str,
)
def test_groups_made_in_parts_give_the_same_file(game, room, tmp_path, monkeypatch):
    whole = build_table(game, tmp_path).path.read_bytes()
    weights = cut_into_parts(monkeypatch, room)
    assert build_table(game, tmp_path, force=True).path.read_bytes() == whole
    assert len(weights) > 10
    assert max(weights) <= room


@slow
def test_verify_and_export_work_in_parts(tmp_path, monkeypatch):
    game = new_game("connect", 4, 4)
    stats = build_table(game, tmp_path)

    def exported():
        return b"".join(text for _, text in export.csv_chunks(Table(stats.path, game), game))

    whole = exported()
    weights = cut_into_parts(monkeypatch, 500)
    assert verify_table(game, tmp_path) == stats
    weights.clear()
    assert exported() == whole
    assert weights


@slow
@pytest.mark.parametrize("game", [new_game("connect", 5, 5), new_game("connect", 5, 4, 4)], ids=str)
def test_the_cap_that_is_called_enough_is_enough(game, tmp_path, monkeypatch):
    def asked_for(error):
        return parse_bytes(re.search(r"`memory` (\d+MiB)", str(error.value))[1])

    with pytest.raises(InputError, match="may ask once more"):
        build_table(game, tmp_path, memory=1)
    monkeypatch.setattr(estimate, "memory_bytes", lambda _: 0)  # As low as an estimate can err.
    with pytest.raises(C3Error, match="enough to finish") as refusal:
        build_table(game, tmp_path, memory=estimate.memory_for(0, estimate.standing_bytes(game)))
    with pytest.raises(C3Error, match="enough to finish"):
        build_table(game, tmp_path, memory=asked_for(refusal) - (4 << 20))
    monkeypatch.delattr(steps, "expand")  # The positions were kept.
    assert build_table(game, tmp_path, memory=asked_for(refusal)).path.exists()
