"""A plain static host for a site, under a path, that knows only the commonest types of file."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar

# Under /stalled/, no kernel gets anywhere, as in stalled_c3.py.
IDLE_KERNEL = b"export class Kernel { run() { return 0; } forget() {} }"


class Handler(SimpleHTTPRequestHandler):
    types: ClassVar = {
        "html": "text/html",
        "js": "text/javascript",
        "css": "text/css",
        "wasm": "application/wasm",  # Only the benchmark's bare Pyodide has such a file.
    }

    def do_GET(self):
        _, folder, path = self.path.split("/", 2)
        self.server.served.append(path)
        if self.server.refuses(path):
            self.send_error(503)
        elif (folder, path) == ("stalled", "static/worker-kernel.js"):
            self.send_response(200)
            self.send_header("Content-Type", "text/javascript")
            self.end_headers()
            self.wfile.write(IDLE_KERNEL)
        else:
            self.path = f"/{path}"
            super().do_GET()

    def guess_type(self, path):
        return self.types.get(path.rpartition(".")[2], "application/octet-stream")

    def log_message(self, *_):
        pass


class Host(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.folder, self.served, self.refuses = folder, [], lambda path: False
        self.address = f"http://127.0.0.1:{self.server_port}/explorer/"
        self.stalled_address = self.address.replace("explorer", "stalled")

    def handle_error(self, *_):
        """A page that closes cuts its downloads off."""


@contextmanager
def hosting(folder):
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
