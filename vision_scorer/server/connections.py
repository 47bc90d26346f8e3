"""A limit on open connections, so that idle ones cannot use up the process's file descriptors."""

import asyncio
import sys
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

from vision_scorer.server.failures import RETRY_AFTER_S, refusal

if sys.platform != "win32":  # on Windows, sockets do not count against a limit on descriptors
    import resource

MAX_CONNECTIONS = 384  # a browser opens up to six, and each event stream belongs to one
DESCRIPTORS_PER_CONNECTION = 2  # so that as many again are left for the database, uploads and camera
ACCEPTED_AT_ONCE = 8  # a connection holds a descriptor for a few turns of the event loop before it is counted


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


def _busy_response() -> bytes:
    message = f"The server has its limit of {_connection_limit()} connections. Try again shortly."
    response = refusal(503, "busy", message, {"Retry-After": str(RETRY_AFTER_S), "Connection": "close"})
    headers = [b": ".join(header) for header in response.raw_headers]
    return b"\r\n".join([b"HTTP/1.1 503 Service Unavailable", *headers, b"", response.body])
