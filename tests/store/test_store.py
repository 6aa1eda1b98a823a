import numpy as np
import pytest

from c3.store import arrays, writer
from c3.store.reader import Reader


@pytest.mark.parametrize("seed", range(4))
def test_what_is_written_is_read_and_nothing_else(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "RECORD_BYTES", 20_000)
    monkeypatch.setattr(writer, "RECORDS_PER_COMMIT", 2)
    monkeypatch.setattr(writer, "SPARE_MAP_BYTES", 1 << 18)
    rng = np.random.default_rng(seed)
    some_groups = rng.integers(0, 1 << 62, 10**seed)
    keys = np.unique(
        [rng.choice(some_groups, 60_000), rng.integers(0, 1 << (50 - 12 * seed), 60_000)], axis=1
    )
    values = rng.integers(-128, 128, (2, keys.shape[1]), np.int8)
    kept = rng.random(keys.shape[1]) < 0.7
    blocks = arrays.encode(*keys[:, kept], values[:, kept])
    writer.write(tmp_path / "t", tmp_path / "draft", "name", {"a": 1}, blocks)

    reader, found_values = Reader(tmp_path / "t"), np.zeros_like(values)
    assert (reader.name, reader.about) == ("name", {"a": 1})
    assert np.array_equal(arrays.get_sorted(reader, *keys, found_values), kept)
    assert np.array_equal(found_values[:, kept], values[:, kept])
    for at in [0, -1, *rng.integers(0, len(kept), 300)]:
        expected = values[:, at].tobytes() if kept[at] else None
        assert reader.get(tuple(keys[:, at].tolist())) == expected
    assert reader.get((1 << 62, 0)) is None
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


def test_a_small_table_is_a_small_file(tmp_path):
    members = np.arange(100)
    blocks = arrays.encode(members * 0, members, np.zeros((1, 100), np.int8))
    writer.write(tmp_path / "t", tmp_path / "draft", "name", {}, blocks)
    assert (tmp_path / "t").stat().st_size <= 1 << 17 < writer.SPARE_MAP_BYTES


def test_blocks_out_of_order_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "RECORD_BYTES", 1)
    members = np.arange(10_000)
    blocks = list(arrays.encode(members * 0, members, np.zeros((1, 10_000), np.int8)))
    with pytest.raises(ValueError, match="out of order"):
        writer.write(tmp_path / "t", tmp_path / "draft", "name", {}, blocks[::-1])
    assert not any(tmp_path.iterdir())
