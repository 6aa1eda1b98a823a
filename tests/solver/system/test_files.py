import pytest

from c3.solver.system.files import whole_file


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("kept.csv", "old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
