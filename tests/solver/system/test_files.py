import pytest

from c3.solver.system.files import whole_file


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("kept.csv", "old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(
    "command",
    [
        "export --out",
        "export --sample 5 --out",
        "survey --walls 0 --out",
        "stats --plot",
        "build-book --out",
        "match first first --games 2 --out",
        "grade first --out",
    ],
)
def test_no_command_writes_over_a_program(command, c3, write):
    program = write("Mine.PY", "def solve(): ...")
    outcome = c3(command, program)
    assert (outcome.status, program.read_text()) == (2, "def solve(): ...")
    assert "would overwrite the source file" in outcome.err
