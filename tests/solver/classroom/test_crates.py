"""Rust teams build offline, from crates that c3 fetches. Each server is a mock on loopback."""

import hashlib
import http.server
import io
import json
import os
import shutil
import tarfile
import threading
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from repositories import published

from c3.solver import grade, run_tournament
from c3.solver.arena.agents.rust import AGENT_SPEC, add_adapter
from c3.solver.system.faults import MachineError
from c3.solver.system.sandbox import landlock
from support import FIXTURES, needs_sandbox

pytestmark = [
    needs_sandbox,
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo"),
]
SOURCE = '[source.crates-io]\nreplace-with = "{0}"\n[source.{0}]\nregistry = "sparse+{1}/"\n'


@pytest.fixture
def serve(tmp_path):
    """Starts a server of the folder `served`. Returns its URL, and the paths that it is asked."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_error(503) if (tmp_path / "down").exists() else super().do_GET()

        def log_message(self, *_):
            self.server.asked.append(self.path)

    def start():
        handler = partial(Handler, directory=tmp_path / "served")
        server = stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", server.asked

    with ExitStack() as stack:
        yield start


@pytest.fixture(autouse=True)
def registry(serve, write, monkeypatch):
    """It has one crate, and the teacher's cargo is set to use it."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as crate:
        write("dice/Cargo.toml", '[package]\nname = "dice"\nversion = "1.0.0"')
        crate.add(write("dice/src/lib.rs", "pub const SIDES: u8 = 6;").parents[1], "dice-1.0.0")
    entry = {"name": "dice", "vers": "1.0.0", "deps": [], "features": {}}
    entry["cksum"] = hashlib.sha256(packed.getvalue()).hexdigest()
    write("served/di/ce/dice", json.dumps(entry))
    write("served/dl/dice/1.0.0/download", "").write_bytes(packed.getvalue())
    url, _ = serve()
    write("served/config.json", json.dumps({"dl": f"{url}/dl"}))
    config = write("cargo/config.toml", SOURCE.format("mock", url) + "[net]\nretry = 0")
    monkeypatch.setenv("CARGO_HOME", str(config.parent))
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def crate(tmp_path):
    return shutil.copytree(FIXTURES / "rust", tmp_path / "team") / "tic_tac_toe_5x5"


@pytest.fixture
def tried(write, tmp_path):
    def trial(**settings):
        roster = write("roster.csv", "team,agent,dir,adapter\na,,team/tic_tac_toe_5x5,yes\nb,first")
        return run_tournament(roster, tmp_path / "run", "tictactoe", check=True, **settings)[0]

    return trial


def add_to(file, text):
    file.write_text(f"{file.read_text()}{text}\n")


def test_a_team_gets_the_teachers_crates_and_reaches_no_server(
    crate, tried, serve, write, tmp_path, monkeypatch
):
    monkeypatch.setattr(landlock, "abi", lambda: 1)  # The hardest for cargo.
    url, asked = serve()
    add_to(crate / "Cargo.toml", 'dice = "1"')
    write("team/.cargo/config.toml", SOURCE.format("own", url) + '[env]\nKEPT = "yes"')
    lock = f'version = 3\n[[package]]\nname = "dice"\nversion = "1.0.0"\nsource = "sparse+{url}/"'
    write("team/Cargo.lock", lock)
    write("team/another_project/Cargo.toml", f'[dependencies]\ndice = {{ git = "{url}" }}')
    write(
        "team/tic_tac_toe_5x5/build.rs",
        f"""fn main() {{
            assert!(std::net::TcpStream::connect("{url.removeprefix("http://")}").is_err());
            assert!(std::fs::read("{tmp_path}/roster.csv").is_err());
            assert!(std::fs::write(concat!(env!("CARGO_HOME"), "/config.toml"), "").is_err());
            assert_eq!(env!("KEPT"), "yes");
        }}""",
    )
    assert (tried().detail, asked) == ("", [])
    assert not list(tmp_path.glob("team/**/c3_agent*"))
    assert [path.name for path in (tmp_path / "cargo").iterdir()] == ["config.toml"]

    write("down", "")  # Last night's crates will do.
    assert tried().detail == ""


@pytest.mark.parametrize(
    "line",
    [
        'dice = {{ git = "{}/dice" }}',
        'dice = {{ version = "1", registry-index = "sparse+{}/" }}',
        '[target."cfg(unix)".build-dependencies.dice]\ngit = "{}/dice"',
    ],
)
def test_a_crate_from_the_teams_own_address_needs_the_network(line, crate, tried, serve):
    url, asked = serve()
    add_to(crate / "Cargo.toml", line.format(url))
    cause, advice = tried().detail.splitlines()
    assert cause.startswith("tic_tac_toe_5x5/Cargo.toml takes a crate from an address of its own")
    assert ("`build_network`" in advice, asked) == (True, [])
    tried(build_network=True, allow=list(Path("/etc").glob("gitconfig")))
    assert asked


def test_a_student_grades_their_own_crate(crate, monkeypatch):
    add_to(crate / "Cargo.toml", 'dice = "1"')
    monkeypatch.chdir(crate)
    add_adapter(crate)
    [marks] = grade(AGENT_SPEC, section="connect", results="results.json")
    assert "plays only 3x3" in str(marks.as_fields())


def test_the_site_shows_the_kind_and_place_of_an_error_and_none_of_its_text(crate, write, tmp_path):
    line = (crate / "src/lib.rs").read_text().count("\n") + 1
    add_to(crate / "src/lib.rs", 'const ID: u8 = "student 20260042";')
    rows = "team,agent,dir,adapter\na,,team/tic_tac_toe_5x5,yes\nb,first\nc,first"
    run_tournament(write("roster.csv", rows), tmp_path / "run", "tictactoe", review=False)
    site = published(tmp_path / "run")
    assert f"error E0308 in tic_tac_toe_5x5/src/lib.rs, line {line}" in site["site/a.html"]
    assert "20260042" not in "".join(site.values())


def test_a_registry_that_is_down_is_the_servers_fault(crate, tried, write):
    add_to(crate / "Cargo.toml", 'no_such_crate = "1"')
    assert "server's" not in tried().detail
    write("down", "")
    assert "could not be downloaded; the fault is the server's" in tried().detail


def test_a_missing_linker_stops_the_run(crate, write, tmp_path, monkeypatch):
    (tools := tmp_path / "tools/bin").mkdir(parents=True)
    for name in ("cargo", "rustc"):
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tools))
    rows = "team,agent,dir,adapter\na,,team/tic_tac_toe_5x5,yes\nb,first\nc,first"
    with pytest.raises(MachineError, match=r"cannot build a Rust program .*linker"):
        run_tournament(write("roster.csv", rows), tmp_path / "run", "tictactoe")
