"""A plain static host that a test can republish, cut off and stop."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

# Like many hosts, it knows neither .mjs nor .wasm.
KNOWN_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, path = self.server, urlsplit(self.path).path
        file = host.find(path)
        limit = host.cut_off_at.get(path)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if host.has_ranges else 0
        if not file:
            return self.send_error(404)
        content = file.read_bytes()
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Type", KNOWN_TYPES.get(file.suffix, "text/plain"))
        self.send_header("Content-Length", len(content) - start)
        self.send_header("Cache-Control", "max-age=3600")
        self.end_headers()
        body = content[start:limit]
        host.sent.append((path, start, len(body)))
        with suppress(ConnectionError):
            self.wfile.write(body)
        if limit is not None:
            host.may_drop.wait()

    def log_message(self, *_):
        pass


class StaticHost(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folders = {}  # by path prefix, such as "/club/"
        self.cut_off_at = {}  # by path: the byte at which its download hangs, until `may_drop` is set
        self.may_drop = threading.Event()
        self.has_ranges = True
        self.sent = []  # (path, first byte, number of bytes)

    def find(self, path):
        for prefix, folder in self.folders.items():
            file = Path(folder, path.removeprefix(prefix) or "index.html")
            if path.startswith(prefix) and file.is_file():
                return file
        return None

    def stop(self):
        self.may_drop.set()
        self.shutdown()
        self.server_close()


@contextmanager
def static_host():
    host = StaticHost()
    threading.Thread(target=host.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    try:
        yield host
    finally:
        host.stop()
