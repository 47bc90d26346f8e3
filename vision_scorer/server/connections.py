"""A limit on open connections, so that idle ones cannot use up the process's file descriptors."""

import asyncio
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

from vision_scorer.server.failures import refusal
from vision_scorer.server.limits import RETRY_AFTER_S

# Half of the 256 descriptors that macOS gives a process. The database, uploads and camera need others.
MAX_CONNECTIONS = 128
ACCEPTED_AT_ONCE = 8  # a connection holds a descriptor for a few turns of the event loop before it is counted


class LimitedProtocol(H11Protocol):
    """At the limit a new connection replaces the one that has been idle longest, or else gets a 503.

    Uvicorn's own `limit_concurrency` does not serve: it closes no connection that has yet to send a request.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._last_received_s = time.monotonic()
        if len(self.connections) > MAX_CONNECTIONS:
            idle = [each for each in self.connections if isinstance(each, LimitedProtocol) and each._is_idle]
            min(idle, key=lambda each: (each is self, each._last_received_s))._drop()

    def data_received(self, data: bytes) -> None:
        self._last_received_s = time.monotonic()
        super().data_received(data)

    @property
    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _drop(self) -> None:
        if self.cycle is None:  # a client expects a connection that has been answered to close in silence
            self.transport.write(_busy_response())
        self.connections.discard(self)
        self.transport.abort()


def _busy_response() -> bytes:
    message = f"The server has its limit of {MAX_CONNECTIONS} connections. Try again shortly."
    response = refusal(503, "busy", message, {"Retry-After": str(RETRY_AFTER_S), "Connection": "close"})
    headers = [b": ".join(header) for header in response.raw_headers]
    return b"\r\n".join([b"HTTP/1.1 503 Service Unavailable", *headers, b"", response.body])
