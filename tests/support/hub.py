"""A model hub on loopback. Like the real one, it describes a file and redirects to where its bytes are."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LoopbackHub(ThreadingHTTPServer):
    """Serves a folder as the model `NAME`."""

    NAME = "tests/tiny"

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = 0
        self.sent = []  # the file and first byte of each download
        self.mishaps = []  # one for each download of weights: it gets the bytes to send, and yields what is sent
        self.ranges = True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def starts(self, file):
        return [start for name, start in self.sent if name == file]


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        file = self.path.removeprefix(f"/{self.server.NAME}/resolve/main/")
        if file == self.path or not (self.server.folder / file).is_file():
            self._begin(404, {"Content-Length": 0})
            return
        data = (self.server.folder / file).read_bytes()
        described = {"X-Linked-Etag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Linked-Size": len(data)}
        # Another name for this server stands in for the hub's separate file host.
        place = f"http://localhost:{self.server.server_port}/bytes/{file}"
        self._begin(302, {"Location": place, "Content-Length": 0, **described})

    def do_GET(self):
        if not self.path.startswith("/bytes/"):
            self.do_HEAD()
            return
        hub, file = self.server, self.path.removeprefix("/bytes/")
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) if hub.ranges else 0
        data = (hub.folder / file).read_bytes()[start:]
        mishap = hub.mishaps.pop(0) if hub.mishaps and file.endswith(".safetensors") else None
        hub.sent.append((file, start))
        self._begin(206 if hub.ranges else 200, {"Content-Length": len(data)})
        with suppress(ConnectionError):
            for piece in mishap(data) if mishap else [data]:
                self.wfile.write(piece)

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass
