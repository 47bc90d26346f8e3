"""`crokinole serve`: the HTTP API on uvicorn."""

import socket

import uvicorn

from vision_scorer.cli import terminal
from vision_scorer.server.app import create_app

SHUTDOWN_GRACE_S = 5  # lets a score finish, within the ten seconds that container engines allow


def serve_api(host: str, port: int) -> None:
    """Serve until interrupted. The socket is opened here so that a failure gets a plain message."""
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except (OSError, TypeError) as error:  # a host name that cannot be encoded is a TypeError
        why = terminal.reason(error).partition(" (while")[0]
        terminal.stop(f"Cannot listen on {host} port {port}: {why}. Choose another --port or --host.")
    with listener:
        url = f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}"
        config = uvicorn.Config(create_app(), timeout_graceful_shutdown=SHUTDOWN_GRACE_S)
        terminal.tell(f"Serving on {url} (Ctrl-C stops it)")
        uvicorn.Server(config).run(sockets=[listener])
