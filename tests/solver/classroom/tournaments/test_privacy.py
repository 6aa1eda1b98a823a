import http.server
import sys
import threading
from pathlib import Path

import pytest
from repositories import commit, published

from c3.solver import run_tournament
from c3.solver.classroom.tournaments.censor import Censor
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
    assert not any("s3cret" in pins.read_text() for pins in out.rglob("run.json"))


@pytest.mark.parametrize("allowed", [False, True])
def test_output_is_shown_only_if_allowed_and_outlasts_a_stop(allowed, write, tmp_path):
    def stop(step):
        if step[:2] == ("playing", 1):
            raise KeyboardInterrupt

    write(
        "a.py",
        "def solve(board, side, _):\n    print('musing as', side)\n    return board.moves()[0]",
    )
    arguments = write("roster.csv", "team,agent\na,a.py\nb,first\n"), tmp_path / "run", "tictactoe"
    with pytest.raises(KeyboardInterrupt):
        run_tournament(*arguments, show_output=True, progress=stop)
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
