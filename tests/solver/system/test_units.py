import pytest

from c3.solver import InputError
from c3.solver.system.machine import format_bytes, parse_bytes


@pytest.mark.parametrize(
    ("text", "size"),
    [("2GiB", 2 << 30), ("2 gb", 2 * 10**9), ("512M", 512 << 20), (" 1.5Ki ", 1536), ("1kB", 1000)],
)
def test_only_a_bare_b_means_a_power_of_1000(text, size):
    assert parse_bytes(text) == size


@pytest.mark.parametrize("text", ["2", "GiB", "-1G", "2 GiBs"])
def test_what_is_no_size_is_refused(text):
    with pytest.raises(InputError, match="is not a size"):
        parse_bytes(text)


def test_a_printed_size_reads_back():
    for size in (1500, 999_999, 243 << 20, 116 << 30):
        assert parse_bytes(format_bytes(size)) == pytest.approx(size, rel=0.005)
