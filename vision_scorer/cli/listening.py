"""What the commands that serve pages share: the port, the socket and the running server."""

from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vision_scorer.cli import terminal

if TYPE_CHECKING:
    import socket
    import ssl

    from fastapi import FastAPI

LOOPBACK = "127.0.0.1"
SHUTDOWN_GRACE_S = 5  # lets a score finish, within the ten seconds that container engines allow
LISTEN_BACKLOG = 2048  # connections that wait in the kernel, where they hold no descriptor

PortOption = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="Port to listen on; 0 picks a free one.")
]


def listen(host: str, port: int, flags: str) -> "socket.socket":
    """A listening socket. It is opened here and not by Uvicorn, so that a failure gets a plain message."""
    import socket

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both_families = host == "::" and socket.has_dualstack_ipv6()  # the QR code has an IPv4 address
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both_families)
    except (OSError, TypeError) as error:  # a host name that cannot be encoded is a TypeError
        why = terminal.reason(error).partition(" (while")[0]
        terminal.stop(f"Cannot listen on {host} port {port}: {why}. Choose another {flags}.")
    # Connections inherit this. Without it each answer on a kept-alive one waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_server(
    app: "FastAPI",
    listener: "socket.socket",
    on_interrupt: Callable[[], None] = lambda: None,
    tls: "ssl.SSLContext | None" = None,
) -> None:
    """Serve HTTP, and with `tls` HTTPS on the same port, until interrupted.

    `on_interrupt` is called first, to end whatever would hold up the exit.
    """
    import asyncio
    import logging

    import uvicorn

    from vision_scorer.server.connections import (
        ACCEPTED_AT_ONCE,
        HttpOrHttpsProtocol,
        LimitedProtocol,
        raise_descriptor_limit,
    )

    class Server(uvicorn.Server):
        async def startup(self, sockets: "list[socket.socket] | None" = None) -> None:
            await super().startup(sockets)
            listener.listen(LISTEN_BACKLOG)  # asyncio set it to the number that it accepts at once

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            on_interrupt()
            super().handle_exit(sig, frame)
            self.force_exit = False  # a second Ctrl-C would skip the application's own closing

    def is_not_cancellation(record: logging.LogRecord) -> bool:
        """A request that outlasts the exit's grace is cancelled, which is no fault to show a traceback of."""
        return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))

    protocol: Any = partial(HttpOrHttpsProtocol, tls) if tls else LimitedProtocol
    config = uvicorn.Config(
        app,
        loop="asyncio",
        http=protocol,
        ws="none",
        backlog=ACCEPTED_AT_ONCE,
        timeout_graceful_shutdown=SHUTDOWN_GRACE_S,
        access_log=False,  # it would record the token, and scroll the QR code away
        log_level="warning",
    )
    logging.getLogger("uvicorn.error").addFilter(is_not_cancellation)
    raise_descriptor_limit()
    Server(config).run(sockets=[listener])
