"""The command `c3`, with an exact search that never ends before its deadline.

What the rules settle is still known. A hard position would not do: a quicker machine proves it.
"""

from concurrent.futures import Future

from c3.cli.main import main
from c3.solver.search.exact import Search


def wait_in_vain(search, position, cells, beta, deadline, pool):
    yield deadline.await_result(Future())


if __name__ == "__main__":
    Search._bounds = wait_in_vain
    Search.run = lambda *_: 0
    main()
