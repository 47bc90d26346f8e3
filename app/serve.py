"""Serve the built app from this computer: `python -m app.serve [FOLDER]`."""

import argparse
import contextlib
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from app.offline import MEDIA_TYPES

DEFAULT_PORT = 8080  # a browser stores matches by address, so it stays fixed; `crokinole serve` has 8000


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = MEDIA_TYPES

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a tab was closed during a download
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing: a first visit asks for dozens of files."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m app.serve", description="Serve the built phone app.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("dist/app"))
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets phones on the same Wi-Fi connect")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 picks a free one")
    options = parser.parse_args()
    if not (options.folder / "index.html").is_file():
        sys.exit(f"There is no app in {options.folder}. Build it with `make app`.")
    try:
        server = ThreadingHTTPServer(
            (options.host, options.port), partial(_Handler, directory=options.folder)
        )
    except (OSError, OverflowError) as error:
        sys.exit(
            f"Cannot listen on {options.host}:{options.port} ({error}). Choose another --port or --host."
        )
    with server, contextlib.suppress(KeyboardInterrupt):
        print(f"The app is at http://{options.host}:{server.server_port}/ until Ctrl-C.", flush=True)
        if options.host not in ("127.0.0.1", "localhost"):
            print(
                "On other devices it works only while connected, because offline use needs HTTPS.", flush=True
            )
        server.serve_forever()


if __name__ == "__main__":
    main()
