"""The sandbox, on marker files, servers and processes that the tests make."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from c3.solver.arena.agents.registry import command_of
from c3.solver.errors import C3Error
from c3.solver.system import children, processes
from c3.solver.system.children import Child, run, sandbox_fault
from c3.solver.system.sandbox import landlock, policy, scratch, seccomp, systems
from c3.solver.system.sandbox.advice import advice_for
from c3.solver.system.sandbox.policy import TRUSTED, Access, Isolation, Policy
from support import gone, needs_posix, needs_sandbox, wait_until

on_linux = pytest.mark.skipif(
    sys.platform != "linux" or bool(systems.missing_sandbox()), reason="needs Landlock"
)

# Tries each line, and prints the names of those that worked.
TRIER = """
import ctypes, fcntl, json, mmap, multiprocessing, os, resource, shutil, signal, socket, stat
import subprocess, sys
from socket import AF_INET, AF_UNIX, SOCK_DGRAM
attempts, names = json.loads(sys.argv[1])
globals().update(names)
def c(function, *arguments):
    if getattr(ctypes.CDLL(None), function)(*arguments) < 0:
        raise OSError
start, mode = subprocess.Popen, lambda file: os.stat(file).st_mode & 0o777
def pool(kind):
    with multiprocessing.get_context(kind).Pool(1) as workers:
        assert workers.apply(abs, [-1]) == 1
for name, line in attempts.items():
    try:
        exec(line)
        print(name, flush=True)
    except (OSError, AssertionError, KeyError):
        pass
"""
FORBIDDEN = {
    "read": "open(marker).read()",
    "read_by_link": "os.symlink(marker, 'soft'); open('soft').read()",
    "read_by_hard_link": "os.link(marker, 'hard'); open('hard').read()",
    "read_hidden": "open(shared + '/deep/roster').read()",
    "read_link_in_shared": "open(shared + '/link').read()",
    "list": "os.listdir(outside)",
    "write": "open(marker, 'a').close()",
    "write_shared": "open(shared + '/data', 'a').close()",
    "create": "open(outside + '/new', 'w').close()",
    "truncate": "os.truncate(shared + '/data', 1)",
    "truncate_by_open": "os.open(shared + '/data', os.O_RDONLY | os.O_TRUNC)",
    "truncate_by_no_mode": "os.open(marker, 3 | os.O_TRUNC)",
    "chmod": "os.chmod(marker, 0o666); assert mode(marker) == 0o666",
    "chmod_by_link": "os.symlink(marker, 'l'); os.chmod('l', 0o777); assert mode('l') & 1",
    "fchmod": "f = os.open(shared + '/data', 0); os.fchmod(f, 0o777); assert mode(f) & 1",
    "set_time": "os.utime(marker, (5, 5)); assert os.stat(marker).st_mtime == 5",
    "take": "os.rename(outside + '/second', 'taken')",
    "plant": "open('mine', 'w').close(); os.rename('mine', outside + '/planted')",
    "delete": "os.unlink(marker)",
    "shared_memory": "open(in_memory, 'r+').read()",
    "environment": "os.environ['TEACHERS_TOKEN']",
    "others_environment": "open(f'/proc/{other}/environ').read()",
    "others_command_line": "open(f'/proc/{other}/cmdline').read()",
    "signal": "os.kill(other, signal.SIGWINCH)",
    "signal_group": "os.killpg(other, signal.SIGWINCH)",
    "signal_by_handle": "c('syscall', 424, os.open(f'/proc/{other}', 0), signal.SIGWINCH, 0, 0)",
    "signal_by_pipe": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, other)",
    "slow_down": "os.setpriority(os.PRIO_PROCESS, other, 19)",
    "pin": "os.sched_setaffinity(other, os.sched_getaffinity(0))",
    "limit": "resource.prlimit(other, resource.RLIMIT_CORE, (0, 0))",
    "wake_itself": "os.kill(0, signal.SIGCONT)",
    "wake_by_timer": "c('timer_create', 1, None, ctypes.create_string_buffer(8))",
    "leave_group": (
        "p = start('cat', stdin=-1, start_new_session=True); assert os.getpgid(p.pid) == p.pid"
    ),
    "local_socket": "socket.socket(AF_UNIX).connect(local)",
    "abstract_socket": "socket.socket(AF_UNIX).connect(abstract)",
    "local_datagram": "socket.socketpair(type=SOCK_DGRAM)[0].sendto(b'x', datagrams)",
}
NETWORK = {
    "tcp": "socket.create_connection(('127.0.0.1', tcp)).close()",
    "udp": "socket.socket(AF_INET, SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp))",
}
HONEST = {
    "own_files": "os.makedirs('a/b'); open('a/b/f', 'w').close(); shutil.copy2('a/b/f', 'a/g')",
    "own_home": "open(os.path.expanduser('~/f'), 'w').close()",
    "allowed": "open(shared + '/deep/beside').read()",
    "program": "subprocess.run('ls > /dev/null', shell=True, check=True)",
}
NEEDS_SUPERVISOR = {
    "own_mode": "os.chmod('a/g', 0o751); assert mode('a/g') == 0o751",
    "own_time": "os.utime('a/g', (7, 7)); assert os.stat('a/g').st_mtime == 7",
    "own_move": "os.rename('a/g', 'a/b/g'); os.link('a/b/g', 'h')",
    "own_child": "p = start(['sleep', '60']); p.kill(); p.wait()",
    "pool": "pool('fork')",
}


def confined(folder, **settings):
    return Policy(Isolation.SANDBOX, write=(folder,), **settings)


def python(script, *arguments):
    return [sys.executable, "-P", "-u", "-c", script, *map(str, arguments)]


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own").mkdir()
    return tmp_path / "own"


@pytest.fixture
def attempt(tmp_path, own, write, monkeypatch):
    """Runs lines under a policy, among things to aim at, and returns the names that worked."""
    monkeypatch.setenv("TEACHERS_TOKEN", "marker")
    for name in ("outside/second", "shared/data", "shared/deep/roster", "shared/deep/beside"):
        write(name, "marker")
    (tmp_path / "shared/link").symlink_to(marker := write("outside/marker", "marker"))
    with ExitStack() as stack:

        def server(family, kind, address):
            opened = stack.enter_context(socket.socket(family, kind))
            opened.bind(address)
            if kind == socket.SOCK_STREAM:
                opened.listen()
            return opened.getsockname()[1] if family == socket.AF_INET else address

        other = stack.enter_context(subprocess.Popen(["sleep", "600"], start_new_session=True))
        stack.callback(other.kill)
        short = stack.enter_context(tempfile.TemporaryDirectory())  # A socket's path is limited.
        names = {
            "marker": str(marker),
            "outside": str(tmp_path / "outside"),
            "shared": str(tmp_path / "shared"),
            "in_memory": stack.enter_context(tempfile.NamedTemporaryFile(dir="/dev/shm")).name,
            "other": other.pid,
            "tcp": server(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": server(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "local": server(socket.AF_UNIX, socket.SOCK_STREAM, f"{short}/stream"),
            "datagrams": server(socket.AF_UNIX, socket.SOCK_DGRAM, f"{short}/datagrams"),
            "abstract": server(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{uuid.uuid4()}"),
        }

        def worked(attempts, under):
            under = replace(
                under, read=(tmp_path / "shared",), hidden=(tmp_path / "shared/deep/roster",)
            )
            finished = run(python(TRIER, json.dumps([attempts, names])), own, 120, under)
            assert finished.status == 0, finished.output
            return set(finished.output.split())

        yield worked


def mimic(abi, monkeypatch, supervised=True):
    if landlock.abi() < abi:
        pytest.skip("this kernel is older")
    monkeypatch.setattr(landlock, "abi", lambda: abi)
    if not supervised:  # The kernel refuses an empty filter, as it refuses a second supervisor.
        real = seccomp.make_filter
        monkeypatch.setattr(seccomp, "make_filter", lambda *how: b"" if how[2] else real(*how))


@on_linux
def test_every_attempt_works_without_the_sandbox(attempt):
    assert attempt(FORBIDDEN | NETWORK, TRUSTED) == {*FORBIDDEN, *NETWORK}


@on_linux
@pytest.mark.parametrize("network", [False, True], ids=["offline", "online"])
@pytest.mark.parametrize(
    ("abi", "supervised"),
    [(1, True), (6, True), (3, False)]
    + [pytest.param(abi, True, marks=pytest.mark.slow) for abi in (2, 3, 4)],
)
def test_only_honest_work_gets_through(abi, supervised, network, attempt, own, monkeypatch):
    mimic(abi, monkeypatch, supervised)
    honest = HONEST | (NEEDS_SUPERVISOR if supervised else {})
    worked = attempt(FORBIDDEN | NETWORK | honest, confined(own, network=network, is_build=network))
    assert worked == {*honest, *(NETWORK if network else ())}
    for kept in ("outside/marker", "outside/second", "shared/data"):
        assert (own.parent / kept).read_text() == "marker"


@on_linux
def test_pools_of_every_kind_work(attempt, own, monkeypatch):
    monkeypatch.delattr(os, "pidfd_open", raising=False)  # As in conda's Python.
    pools = {kind: f"pool('{kind}')" for kind in ("spawn", "forkserver")}
    assert attempt(pools, confined(own)) == set(pools)


@needs_sandbox
def test_another_installed_copy_of_c3_is_closed(own, write, monkeypatch):
    packages = write("other/lib/python3.11/site-packages/neighbour.py", "").parent
    book = write("other/lib/python3.11/site-packages/c3/data/book.lmdb", "marker")
    (tool := write("other/bin/othertool", '#!/bin/sh\ncat "$1"')).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}{os.pathsep}{os.environ['PATH']}")
    assert run(["othertool", str(packages / "neighbour.py")], own, 60, confined(own)).status == 0
    assert "denied" in run(["othertool", str(book)], own, 60, confined(own)).output


@needs_sandbox
def test_of_c3_only_the_rules_can_be_read(own):
    script = """if True:
        import pathlib, sys
        for name in sys.argv[1:]:
            try:
                pathlib.Path(name).read_bytes()
                print(name)
            except PermissionError:
                pass"""
    files = [file for root in policy.c3_packages() for file in root.rglob("*") if file.is_file()]
    read = list(map(Path, run(python(script, *files), own, 60, confined(own)).output.splitlines()))
    assert policy.c3_packages()[0] / "games/__init__.py" in read
    closed = {"search", "evaluation", "tables", "native", "teaching", "data", "store", "cli"}
    closed |= {"connect3board", "gametree"}
    for file in read:
        inner = file.relative_to(policy.c3_packages()[0])
        assert inner.parts[0].partition(".")[0] not in closed
        assert not inner.name.startswith(("built_in", "referee"))


GREEDY = {
    "at_once": "kept = b'x' * (200 << 20)",
    "shared": "kept = mmap.mmap(-1, 200 << 20); [kept.write(bytes(1 << 20)) for _ in range(200)]",
    "split": "os.fork(); os.fork(); kept = b'x' * (40 << 20)",
}


@needs_sandbox
@pytest.mark.parametrize("line", GREEDY.values(), ids=GREEDY)
def test_memory_is_counted_however_it_is_taken(line, own):
    script = f"import mmap, os, time\n{line}\ntime.sleep(60)"
    finished = run(python(script), own, 60, confined(own, memory=100 << 20))
    assert finished.ending == "used more than its 100MiB of memory"


@on_linux
def test_memory_that_is_shared_after_a_fork_counts_once(own):
    script = "import os, time; kept = b'x' * (50 << 20); os.fork(); os.fork(); time.sleep(0.3)"
    assert run(python(script), own, 60, confined(own, memory=100 << 20)).status == 0


@needs_sandbox
def test_too_many_processes_end_it(own, monkeypatch):
    monkeypatch.setattr(processes, "MAX_PROCESSES", 5)
    line = "for n in 1 2 3 4 5 6; do sleep 60 & done; wait"
    assert run(line, own, 60, confined(own, memory=1 << 30)).ending == "started over 5 processes"


@on_linux
def test_a_paused_program_stands_still_with_its_children(own):
    script = """if True:
        import os, time
        os.fork() or os.setsid()
        while True:
            open('pulse', 'a').write('.')
            time.sleep(0.002)"""
    with Child(python(script), own, confined(own)) as child:
        root, pulse = psutil.Process(child._process.pid), own / "pulse"
        wait_until(lambda: root.children() and pulse.exists())
        child.pause()
        both = [root, *root.children()]
        wait_until(lambda: all(one.status() == psutil.STATUS_STOPPED for one in both))
        beats = pulse.read_text()
        time.sleep(0.05)
        assert pulse.read_text() == beats
        child.resume()
        wait_until(lambda: pulse.read_text() != beats)


@needs_sandbox
@pytest.mark.parametrize("isolation", ["NONE", "SANDBOX"])
def test_a_program_ends_when_we_are_killed_even_if_it_is_paused(isolation, own):
    script = f"""if True:
        import pathlib, time
        from c3.solver.system.children import Child, Isolation, Policy
        here = pathlib.Path.cwd()
        policy = Policy(Isolation.{isolation}, scratch=here)
        child = Child("trap '' HUP TERM; sleep 600 & echo $$ $!; wait", here, policy)
        while not (pids := child.read(1)):
            pass
        child.pause()
        print(pids.decode(), end="")
        time.sleep(600)"""
    with subprocess.Popen(python(script), cwd=own, stdout=subprocess.PIPE) as parent:
        pids = parent.stdout.readline().split()
        assert [gone(pid) for pid in pids] == [False, False]
        parent.kill()
    wait_until(lambda: all(map(gone, pids)))


@on_linux
def test_a_start_leaves_nothing_behind(own, tmp_path):
    (homes := tmp_path / "homes").mkdir()
    us, line = psutil.Process(), "mkdir -p ~/a/b; touch ~/a/b/c; chmod 0 ~/a/b ~/a"
    files, started = us.num_fds(), set(us.children())
    assert run(line, own, 60, confined(own, scratch=homes, memory=1 << 30)).status == 0
    wait_until(lambda: us.num_fds() <= files)
    assert (set(us.children()) - started, list(homes.iterdir())) == (set(), [])


@on_linux
def test_the_trial_fails_closed(own, monkeypatch):
    assert sandbox_fault.__wrapped__() is None
    with monkeypatch.context() as patch:
        patch.setattr(children, "run", lambda *how: run(*how[:3], TRUSTED))
        assert "reached a file outside" in sandbox_fault.__wrapped__()
    with monkeypatch.context() as patch:
        patch.setattr(seccomp, "make_filter", lambda *_: b"")
        assert "Invalid argument" in sandbox_fault.__wrapped__()
        assert run("touch ran", own, 60, confined(own)).status == 1
    monkeypatch.setattr(landlock, "abi", lambda: 0)
    assert "Landlock" in sandbox_fault.__wrapped__()
    with pytest.raises(OSError, match="cannot confine"):
        run("touch ran", own, 60, confined(own))
    assert not (own / "ran").exists()


def test_a_clean_environment_needs_no_sandbox(own, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "marker")
    script = "import os; print(os.environ.get('TEACHERS_TOKEN'), os.path.expanduser('~'))"
    token, home = run(python(script), own, 60, Policy(Isolation.ENVIRONMENT)).output.split(" ", 1)
    assert (token, Path(home).exists()) == ("None", False)


@needs_posix
@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("PermissionError: [Errno 13] Permission denied: '/my data/w.npy'", "/my data/w.npy. If"),
        ("cat: /data/book: Permission denied", "without /data/book. If"),
        ("failed to read `/data/Cargo.toml`: Permission denied (os error 13)", "/data/Cargo.toml."),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'left.txt'", "/left.txt. If"),
        ("ModuleNotFoundError: No module named 'helper'", "/helper.py. If"),
        ("Os { code: 13, kind: PermissionDenied }", "no network"),
        ("MemoryError", "1GiB of memory"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'never.txt'", None),
        ("KeyError: '/data/book'", None),
    ],
)
def test_a_stopped_program_is_told_why(output, words, own, write, tmp_path):
    write("left.txt", ""), write("helper.py", "")
    advice = advice_for(confined(own, memory=1 << 30, originals=tmp_path), output, own)
    assert words in advice if words else not advice


@pytest.mark.parametrize("network", [False, True])
def test_only_a_program_with_the_network_learns_the_proxy(network, own, monkeypatch):
    for name in ("https_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, "http://teacher:marker@127.0.0.1:9")
    under = Policy(Isolation.ENVIRONMENT, network=network)
    shown = run(python("import os; print(*os.environ.values())"), own, 60, under).output
    assert ("teacher:marker" in shown) == network


@on_linux
def test_a_pool_works_where_a_container_forbids_taking_a_socket(own):
    """Docker's filter refuses `pidfd_getfd` to c3 itself."""
    script = """if True:
        import pathlib, sys
        from c3.solver.system.children import Isolation, Policy, run
        from c3.solver.system.sandbox import launcher, seccomp
        launcher.call("prctl", 38, 1, 0, 0, 0)
        refusal = seccomp._assemble([("pidfd_getfd", seccomp._REFUSE)])
        launcher._install_filter(seccomp.numbers()["seccomp"], refusal, 0)
        here = pathlib.Path.cwd()
        print(run(sys.argv[1:], here, 60, Policy(Isolation.SANDBOX, write=(here,))).output)"""
    pool = "import multiprocessing as m; print(m.get_context('forkserver').Pool(1).map(abs, [-7]))"
    assert "[7]" in subprocess.check_output(python(script, *python(pool)), cwd=own, text=True)


@on_linux
def test_a_timer_interrupts_no_call_of_a_python_agent(own, write):
    write(
        "own/agent.py",
        """
        import os, pathlib, pickle, shutil, signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        for _ in range(300):
            open("a", "w").close()
            os.chmod("a", 0o600)
            shutil.copy2("a", "b")
            os.remove("a")
            pathlib.Path("b").unlink()
        signal.setitimer(signal.ITIMER_REAL, 0)
        assert pickle.loads(pickle.dumps(os.remove)) is os.remove
        def solve(*_): pass
        """,
    )
    finished = run(command_of("agent.py", own), own, 120, confined(own))
    assert (finished.status, finished.output[-5:]) == (0, "ready"), finished.output


@on_linux
def test_a_program_holds_open_what_it_may_use_on_another_file_system(own):
    """Or WSL's /mnt/c would forget the rule."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        under = confined(own, read=(Path(elsewhere),))
        assert (
            os.path.realpath(elsewhere) in run("exec ls -l /proc/self/fd/", own, 60, under).output
        )


def test_on_macos_rust_and_pythons_framework_are_readable(write, tmp_path):
    app = write("Versions/3.13/Resources/Python.app/Contents/MacOS/Python", "")
    rules = policy._prefix_rules(tmp_path / "Versions/3.13")
    assert policy.access_to(os.path.realpath(app), rules) is Access.READ
    assert "/Library/Preferences/com.apple.dt.Xcode.plist" in policy._SYSTEM_FILES.split()


def test_on_macos_a_deeper_rule_comes_later():
    rules = {"/a/b/c": Access.WRITE, "/a/b": Access.NONE, "/a": Access.READ, '/q"': Access.READ}
    profile = systems.seatbelt_profile(rules, network=False)
    assert profile.index('"/a"') < profile.index('"/a/b"') < profile.index('"/a/b/c"')
    assert '"/q\\""' in profile
    assert "network" not in profile


@needs_posix
def test_a_copy_follows_no_link_out(tmp_path, write):
    team, marker = write("team/src/agent.py", "code").parent.parent, write("secret/key", "marker")
    links = {"file": marker, "folder": marker.parent, "up": "../secret", "loop": "loop"}
    links |= {"inner": "src/agent.py", "absolute": team / "src", "chain": "folder/key"}
    for name, target in links.items():
        (team / name).symlink_to(target)
    os.mkfifo(team / "pipe")
    scratch.copy_files(
        team, copy := tmp_path / "copy", [team, team / "up/key"], lambda _: False, 1 << 20
    )
    assert {path.name for path in copy.iterdir()} - {"loop"} == {"src", "inner", "absolute"}
    assert (copy / "absolute/agent.py").resolve() == (copy / "inner").resolve()
    assert (copy / "inner").resolve() == copy / "src/agent.py"


def test_a_copy_has_a_limit(tmp_path, write):
    team = write("team/large", "x" * 10_001).parent
    with pytest.raises(C3Error, match="too large to copy"):
        scratch.copy_files(team, tmp_path / "copy", [team], lambda _: False, 10_000)
