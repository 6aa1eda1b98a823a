"""The command `c3`, with an exact search that never ends before its deadline.

What the rules settle is still known. A hard position would not do: a quicker machine proves it.
With the argument `--compiling`, a kernel never finishes compiling instead.
"""

import sys
import threading
from concurrent.futures import Future

from c3.cli.main import main
from c3.solver.search.calls import Kernel
from c3.solver.search.exact import Search


def wait_in_vain(search, position, cells, beta, deadline, pool):
    yield deadline.await_result(Future())


class Idle:
    def run(self, request, meter):
        return 0

    def forget(self):
        pass


if __name__ == "__main__":
    if "--compiling" in sys.argv:
        sys.argv.remove("--compiling")
        Kernel.load = lambda *_: threading.Event().wait()
    else:
        Search._bounds = wait_in_vain
        Kernel.load = lambda *_: Idle()
    main()
