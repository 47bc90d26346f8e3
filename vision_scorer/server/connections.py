"""Connections: HTTP or HTTPS on one port, and a limit, so that idle ones cannot use up the descriptors."""

import asyncio
import ssl
import sys
import time
from asyncio.sslproto import SSLProtocol
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from vision_scorer.server.failures import RETRY_AFTER_S, refusal

if sys.platform != "win32":  # on Windows, sockets do not count against a limit on descriptors
    import resource

MAX_CONNECTIONS = 384  # a browser opens up to six, and each event stream belongs to one
DESCRIPTORS_PER_CONNECTION = 2  # so that as many again are left for the database, uploads and camera
ACCEPTED_AT_ONCE = 8  # a connection holds a descriptor for a few turns of the event loop before it is counted
TLS_HANDSHAKE = b"\x16"  # the first byte that a TLS client sends, and no HTTP client does


def raise_descriptor_limit() -> None:
    """Ask for enough descriptors for MAX_CONNECTIONS. On macOS a process starts with 256."""
    if sys.platform != "win32":
        wanted = MAX_CONNECTIONS * DESCRIPTORS_PER_CONNECTION
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard), hard))


def _connection_limit() -> int:
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    return min(MAX_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // DESCRIPTORS_PER_CONNECTION)


class LimitedProtocol(H11Protocol):
    """At the limit a new connection replaces the one that has been idle longest, or else gets a 503.

    Uvicorn's own `limit_concurrency` does not serve: it closes no connection that has yet to send a request.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._last_received_s = time.monotonic()
        if len(self.connections) > _connection_limit():
            idle = [each for each in self.connections if isinstance(each, LimitedProtocol) and each._is_idle]
            min(idle, key=lambda each: (each is self, each._last_received_s))._drop()

    def data_received(self, data: bytes) -> None:
        self._last_received_s = time.monotonic()
        super().data_received(data)

    def shutdown(self) -> None:
        """A browser leaves a video's download half read for any time, which would hold up the exit."""
        super().shutdown()
        if self.cycle and any(name == b"range" for name, _ in self.cycle.scope["headers"]):
            self.transport.abort()

    @property
    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _drop(self) -> None:
        if self.cycle is None:  # a client expects a connection that has been answered to close in silence
            self.transport.write(_busy_response())
        self.connections.discard(self)
        self.transport.abort()


class HttpOrHttpsProtocol(LimitedProtocol):
    """Speaks TLS to a client that starts with it. A connection counts from before its handshake."""

    def __init__(self, context: ssl.SSLContext, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._context = context
        self._has_received = self._is_exiting = False
        self._under_tls: asyncio.Transport | None = None  # the socket's own transport, once TLS has begun

    def data_received(self, data: bytes) -> None:
        is_first, self._has_received = not self._has_received, True
        if is_first and data.startswith(TLS_HANDSHAKE):
            self._start_tls(data)
        else:
            super().data_received(data)

    def shutdown(self) -> None:
        self._is_exiting = True
        super().shutdown()
        self._hang_up_at_exit()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._hang_up_at_exit()

    def _start_tls(self, received: bytes) -> None:
        """As `loop.start_tls`, which cannot be given bytes that were read. `connection_made` comes again."""
        self._under_tls, handshake = self.transport, self.loop.create_future()
        handshake.add_done_callback(self._end_handshake)
        tls = SSLProtocol(self.loop, self, self._context, handshake, server_side=True)
        self.transport.set_protocol(tls)
        tls.connection_made(self.transport)
        tls.get_buffer(len(received))[: len(received)] = received
        tls.buffer_updated(len(received))

    def _end_handshake(self, handshake: asyncio.Future[None]) -> None:
        """A failure is not reported: a browser breaks one off each time that it shows its warning."""
        if handshake.exception() or self.transport is self._under_tls:
            self.connections.discard(self)

    def _hang_up_at_exit(self) -> None:
        """TLS waits for the client to close too, and a browser does not read a connection that is idle."""
        if self._is_exiting and self._under_tls and self.transport.is_closing():
            self._under_tls.close()

    def _drop(self) -> None:
        if self._under_tls:
            self.connections.discard(self)
            self._under_tls.abort()
        else:
            super()._drop()


def _busy_response() -> bytes:
    message = f"The server has its limit of {_connection_limit()} connections. Try again shortly."
    response = refusal(503, "busy", message, {"Retry-After": str(RETRY_AFTER_S), "Connection": "close"})
    headers = [b": ".join(header) for header in response.raw_headers]
    return b"\r\n".join([b"HTTP/1.1 503 Service Unavailable", *headers, b"", response.body])
