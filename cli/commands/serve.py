import os
import sys
import threading
import time
import webbrowser
from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.terminal import tell
from c3.solver import Evaluator
from c3.solver.errors import C3Error, MissingExtraError

LISTEN_SECONDS = 0.2


def run(
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8033,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    db: options.Db = None,
) -> None:
    """Play and explore the game tree in a browser, on 127.0.0.1.

    \b
    Example:
      c3 serve --port 8033
    """
    try:
        from c3.cli.web.server import HOST, make_server
    except ImportError:
        raise MissingExtraError("c3 serve", "web") from None
    try:
        server = make_server(Evaluator(db, on_notice=tell), port)
    except OSError as error:
        raise C3Error(
            f"cannot listen on port {port} ({error.strerror}); try another --port"
        ) from None
    address = f"http://{HOST}:{server.effective_port}/"
    serving = threading.Thread(target=server.run, daemon=True)
    serving.start()
    try:
        print(f"The explorer is at {address} (Ctrl-C stops it)", flush=True)
        if sys.stdout.isatty() and not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        while serving.is_alive():
            time.sleep(LISTEN_SECONDS)  # Unlike a join, this hears Ctrl-C on Windows too.
    except (KeyboardInterrupt, SystemExit):
        # An orderly exit would wait for every search and compilation, and none holds anything
        # that needs saving.
        os._exit(0)
    raise C3Error("the server stopped")
