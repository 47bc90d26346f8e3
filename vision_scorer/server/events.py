"""The event stream that keeps every open screen in step."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool

HEARTBEAT_S = 10  # lets a page notice a dead connection, and keeps proxies from closing a quiet one
RECONNECT_MS = 1000
BACKLOG = 200  # a screen this many events behind is cut off, and starts afresh when it reconnects

Told = tuple[str, Mapping[str, Any]]


def _encode(name: str, body: Mapping[str, Any]) -> str:
    return f"event: {name}\ndata: {json.dumps(body, allow_nan=False)}\n\n"


class Events:
    """Any thread may publish. None in a listener's queue ends its stream."""

    def __init__(self) -> None:
        self._listeners: dict[asyncio.Queue[str | None], asyncio.AbstractEventLoop] = {}
        self._closed = False

    def publish(self, name: str, body: Mapping[str, Any]) -> None:
        self._offer_all(_encode(name, body))

    def close(self) -> None:
        """End every stream, which would otherwise hold up the server's exit."""
        self._closed = True
        self._offer_all(None)

    def _offer_all(self, text: str | None) -> None:
        def offer(queue: asyncio.Queue[str | None]) -> None:
            if queue.qsize() <= BACKLOG:
                queue.put_nowait(text if queue.qsize() < BACKLOG else None)

        for queue, loop in self._listeners.copy().items():
            with suppress(RuntimeError):  # its loop has closed
                loop.call_soon_threadsafe(offer, queue)

    async def stream(self, present: Callable[[], Sequence[Told]]) -> AsyncIterator[str]:
        """The present state, then each change. Listening starts first, so that nothing falls between."""
        queue: asyncio.Queue[str | None] = asyncio.Queue()
        self._listeners[queue] = asyncio.get_running_loop()
        try:
            opening = "".join(_encode(*told) for told in await run_in_threadpool(present))
            text: str | None = f"retry: {RECONNECT_MS}\n\n{opening}"
            while text is not None and not self._closed:
                yield text
                try:
                    async with asyncio.timeout(HEARTBEAT_S):
                        text = await queue.get()
                except TimeoutError:
                    text = _encode("beat", {})
        finally:
            del self._listeners[queue]
