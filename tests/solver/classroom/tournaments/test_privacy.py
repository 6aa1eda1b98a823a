import http.server
import sys
import threading
from pathlib import Path

import pytest
from repositories import commit, published, stop_after

from c3.solver import read_records, run_tournament
from c3.solver.arena.records import LAST_WORDS
from c3.solver.classroom.causes import forfeit_cause
from c3.solver.classroom.censor import Censor
from support import ROOT, needs_posix


class AsksForAPassword(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", "Basic")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def host():
    with http.server.HTTPServer(("127.0.0.1", 0), AsksForAPassword) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@needs_posix
def test_no_token_or_path_is_published(host, write, tmp_path):
    talker = """
        import os, sys
        def solve(board, player, time_limit_ms):
            print(os.getcwd(), sys.executable, sys.path, os.path.abspath("../../.."))
            print("s3cret_password, of another team")
            return board.moves()[0] if player == "X" else 1 / 0
        """
    commit(write("Dr Private/repo/agent.py", talker).parent)
    write("Dr Private/plain/file", "")
    roster = write(
        "Dr Private/class/roster.csv",
        f"""\
        team,agent,repo,build,adapter
        token,agent.py,http://s3cret_token@{host}/a.git
        short,agent.py,http://s3cret@{host}/a.git
        password,agent.py,http://user:s3cret_password@{host}/a.git
        plain,agent.py,{tmp_path}/Dr Private/plain
        missing,agent.py,{tmp_path}/Dr Private/missing
        builds,agent.py,../repo,pwd; cd ../../..; pwd; false
        nocrate,,../repo,,yes
        talks,agent.py,../repo
        house,first
        """,
    )
    out = roster.with_name("run")
    for _ in range(2):
        run_tournament(roster, out, "tictactoe", review=False, show_output=True)
    files = published(out)
    assert f"http://***@{host}" in files["site/token.html"]
    assert "ZeroDivisionError" in files["games.jsonl"]
    for name, text in files.items():
        for secret in ("s3cret", "Private", tmp_path.name, sys.prefix, str(ROOT)):
            assert secret not in text, name
    assert not any(name.endswith(".py") for name in files)


@pytest.mark.parametrize("allowed", [False, True])
def test_output_is_shown_only_if_allowed_and_outlasts_a_stop(allowed, write, tmp_path):
    write(
        "a.py",
        "def solve(board, side, _):\n    print('musing as', side)\n    return board.moves()[0]",
    )
    arguments = write("roster.csv", "team,agent\na,a.py\nb,first\n"), tmp_path / "run", "tictactoe"
    with pytest.raises(KeyboardInterrupt):
        run_tournament(*arguments, show_output=True, progress=stop_after(1))
    run_tournament(*arguments, show_output=allowed, review=False)
    files = published(tmp_path / "run")
    assert "musing" not in files["games.jsonl"]
    for side in "XO":
        assert (f"musing as {side}" in "".join(files.values())) == allowed


@needs_posix
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Compiling a (/home/dr x/run/.clones/a/crate)", "Compiling a (crate)"),
        ("in '/home/dr x/run/.clones/a'", "in '.'"),
        ("cc -I/home/dr x/include", "cc -I.../include"),
        ('File "/opt/tools/lib/x.py", line 3', 'File ".../x.py", line 3'),
        (r"at C:\Users\dr\x.py", "at .../x.py"),
        ("PATH=/opt/a/bin:/opt/b/bin", "PATH=.../bin:.../bin"),
        ("bad login long%40password or long@password", "bad login *** or ***"),
        ("https://me:a/b@example.com/x", "https://***@example.com/x"),
        ("https://example.com/x?private_token=abc", "https://example.com/x?private_token=***"),
        ("https://example.com:8/a/@b X../.O./... src/a/b.rs 1 / 2", None),
    ],
)
def test_the_censor(text, shown):
    home = Path("/home/dr x")
    censor = Censor([home / "run/.clones/a"], [home], ["https://me:long%40password@example.com"])
    assert censor(text) == (shown or text)


def test_a_forfeit_publishes_its_cause_and_the_rest_goes_to_the_teacher(write, tmp_path):
    write(
        "a.py",
        """\
        def solve(board, side, _):
            print("student \\x1b[2J 20260042")
            if side == "X":
                raise KeyError("student 20260042")
            return "student 20260042" if len(board.moves()) < 8 else ("20260042", 2, 2)
        """,
    )
    out, notices = tmp_path / "run", []
    roster = write("roster.csv", "team,agent\na,a.py\nb,first\n")
    run_tournament(roster, out, "tictactoe", review=False, on_notice=notices.append)
    crash, illegal = read_records(out / "games.jsonl")
    assert crash.detail == "exited with status 1: KeyError in a.py, line 4"
    assert illegal.detail.startswith("it returned a value, which is not a row and a column")
    assert not any("20260042" in text for text in published(out).values())
    assert crash.detail in published(out)["site/a.html"]

    [log] = (tmp_path / "run.private/logs").glob("*/*")
    assert (log.name, str(log.parent) in str(notices[-1])) == ("a.txt", True)
    assert log.read_text().startswith("Game 0, against b: exited with status 1")
    assert "KeyError: 'student 20260042'" in log.read_text()
    assert "\x1b" not in log.read_text()


EXITED = "exited with status 1"
FRAMES = 'Traceback (most recent call last):\n  File "my bot/a.py", line 7, in solve\n    f()\n'


@pytest.mark.parametrize(
    ("cause", "output", "shown"),
    [
        (
            EXITED,
            FRAMES + '  File ".../json/decoder.py", line 3, in f\njson.decoder.JSONDecodeError: x',
            f"{EXITED}: JSONDecodeError in my bot/a.py, line 7",
        ),
        (
            EXITED,
            FRAMES + "ValueError: Ann\nLee: 1",
            f"{EXITED}: ValueError in my bot/a.py, line 7",
        ),
        (
            EXITED,
            f"{FRAMES}KeyError: 1\n\nDuring handling:\n\n{FRAMES.replace('7', '9')}AssertionError",
            f"{EXITED}: AssertionError in my bot/a.py, line 9",
        ),
        (
            EXITED,
            '  File "a.py", line 2\n    def (\n        ^\nSyntaxError: invalid syntax',
            f"{EXITED}: SyntaxError in a.py, line 2",
        ),
        (
            EXITED,
            "Ann\nthread 'main' (41) panicked at crate/src/lib.rs:12:5:\nAnn",
            f"{EXITED}: panic in crate/src/lib.rs, line 12",
        ),
        (EXITED, "thread 'main' has overflowed its stack", f"{EXITED}: stack overflow"),
        (EXITED, "Error: Ann Lee", EXITED),
        ("no move after 5 ms", FRAMES + "KeyError: 1", "no move after 5 ms"),
        ("'Ann' is not a column number", "", "its answer is not a column number"),
        ("there is no column 20260042", "", "there is no column ..."),
        ("cell 0,0 is taken; it returned (-inf, 0, 0), which was read as row 0", "", None),
        ("it returned None, which is not a row and a column", "", None),
    ],
)
def test_the_public_cause_of_a_forfeit(cause, output, shown):
    assert forfeit_cause(cause + (output and LAST_WORDS + output)) == (shown or cause)
