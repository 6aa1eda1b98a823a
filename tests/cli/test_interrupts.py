import subprocess
import sys

import pytest

# A command that is signalled at the worst moment, and would otherwise go on for a minute.
SCRIPT = """
import atexit, signal, sys, time
from c3.cli import main
from c3.cli.commands import adapt

def interrupt(*_):
    signal.raise_signal(signal.{signal})

class Finalized:
    __del__ = interrupt

def in_llvm():
    import llvmlite.binding as llvm
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.set_object_cache(interrupt)
    engine.finalize_object()

def at_exit():
    atexit.register(interrupt)
    interrupt()

def work(crate, force):
    {moment}()
    for _ in range(6000):
        time.sleep(0.01)

adapt.add_adapter = work
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.argv[1:] = ["adapt", "crate"]
main.main()
"""


@pytest.mark.parametrize(
    ("moment", "signal", "status"),
    [
        ("Finalized", "SIGINT", 130),
        ("Finalized", "SIGTERM", 143),
        ("in_llvm", "SIGINT", 130),
        ("at_exit", "SIGINT", 130),
    ],
)
def test_a_signal_is_never_lost_and_gives_no_traceback(moment, signal, status):
    script = SCRIPT.format(moment=moment, signal=signal)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (status, b"")
