import os
import sys

import pytest

from c3.solver.system import children
from c3.solver.system.children import Child, run
from c3.solver.system.processes import find_program, split_command
from c3.solver.system.sandbox.policy import TRUSTED, Isolation, Policy
from support import gone, wait_until


def python(script):
    return [sys.executable, "-u", "-c", f"import os, subprocess, sys, time\n{script}"]


def read_until(child, end):
    seen = b""
    while not seen.endswith(end):
        seen += child.read(1)
    return seen


def test_a_prompt_is_read_before_its_line_ends(tmp_path):
    with Child(python("print(input('Name? ') * 2, end='!')"), tmp_path, TRUSTED) as child:
        assert read_until(child, b"? ") == b"Name? "
        child.send("ab")
        assert read_until(child, b"!") == b"abab!"
        assert child.finish(60)
        assert (child.read(0), child.status) == (None, 0)


def test_a_child_that_never_reads_and_floods_holds_nothing_up(tmp_path):
    before = set(sys._current_frames())
    with Child(python("while True: os.write(1, bytes(50000))"), tmp_path, TRUSTED) as child:
        child.send("x" * 10**6)
        assert not child.finish(0.2)
        wait_until(child._chunks.full)
        assert len(child.read_waiting()) <= children.WAITING_CHUNKS * children.CHUNK_BYTES
    child.send("too late")
    wait_until(lambda: set(sys._current_frames()) <= before)


def test_a_shell_line_runs_in_its_folder_and_environment(tmp_path):
    word = "%WORD%" if sys.platform == "win32" else "$WORD"
    line = f"echo {word}> made&& echo oops>&2&& exit 3"
    policy = Policy(Isolation.NONE, variables={"WORD": "hello"})
    assert run(line, tmp_path, 60, policy) == (3, "oops", "exited with status 3")
    assert (tmp_path / "made").read_text() == "hello\n"


@pytest.mark.parametrize(
    ("ending", "limits", "status"), [("", [120], 0), ("time.sleep(600)", [1, 10, 100], None)]
)
def test_a_run_ends_with_all_that_it_started(ending, limits, status, tmp_path):
    start = f"print(subprocess.Popen({python('time.sleep(600)')}, start_new_session=True).pid)"
    runs = (run(python(f"{start}\n{ending}"), tmp_path, seconds, TRUSTED) for seconds in limits)
    finished = next(each for each in runs if each.output)  # A busy machine needs a longer limit.
    assert finished.status == status
    wait_until(lambda: gone(finished.output))


def test_long_output_is_cut_between_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(children, "KEPT_BYTES", 1001)
    command = python("for n in range(2000): print(f'line {n:04} ends', file=sys.stderr)")
    lines = run(command, tmp_path, 60, TRUSTED).output.splitlines()
    assert (lines[0], lines[-1]) == ("line 0000 ends", "line 1999 ends")
    assert [line for line in lines if len(line) != 14] == ["[...]"]
    with Child(command, tmp_path, TRUSTED) as child:
        child.finish(60)
    lines = child.take_log().splitlines()
    assert (lines[-1], set(map(len, lines))) == ("line 1999 ends", {14})
    assert len(lines) < children.LOG_BYTES / 14


@pytest.mark.parametrize(
    ("line", "windows", "words"),
    [
        (r"target\debug\agent.exe #1", True, [r"target\debug\agent.exe", "#1"]),
        (
            r'"C:\My Files\a.exe" \\host\share\ ""',
            True,
            [r"C:\My Files\a.exe", "\\\\host\\share\\", ""],
        ),
        (r"./my\ agent 'a b' #1", False, ["./my agent", "a b", "#1"]),
    ],
)
def test_a_backslash_escapes_except_on_windows(line, windows, words):
    assert split_command(line, windows) == words


def test_a_program_is_found_from_the_childs_folder(tmp_path):
    (tmp_path / "bin").mkdir()
    file = tmp_path / "bin" / ("agent.exe" if sys.platform == "win32" else "agent")
    file.touch(0o755)
    assert find_program(f"bin{os.sep}agent", tmp_path) == str(file)
    assert find_program(f"bin{os.sep}agent", tmp_path / "bin") is None
