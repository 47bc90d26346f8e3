"""Server-sent events, published to every open stream."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from threading import Lock, Timer
from typing import Any

from starlette.concurrency import run_in_threadpool

from vision_scorer.matches.documents import match_document
from vision_scorer.matches.match import StoredMatch

HEARTBEAT_S = 10  # lets a page notice a dead connection, and keeps proxies from closing a quiet one
RECONNECT_MS = 1000
MAX_QUEUED_EVENTS = 200  # a client this many events behind is cut off, and starts afresh when it reconnects
# Every page fetches its club event again on hearing of a change, which takes the server about 4 ms each.
UNPACED_STREAMS = 16  # a club night's room, which hears of every change at once
PAUSE_A_STREAM_S = 0.02  # for each one more, so that those fetches leave most of the server's time for cards

Event = tuple[str, Mapping[str, Any]]  # its name and its data
Select = Callable[[Event], Awaitable[Sequence[Event] | None]]
_Queued = tuple[Event, str] | None  # an event with its encoding


def _encode(name: str, body: Mapping[str, Any]) -> str:
    return f"event: {name}\ndata: {json.dumps(body, allow_nan=False)}\n\n"


def _queued(name: str, body: Mapping[str, Any]) -> _Queued:
    return (name, body), _encode(name, body)


class Events:
    """The open streams, each with a queue of events and a path prefix. None in a queue ends its stream."""

    def __init__(self) -> None:
        self._listeners: dict[asyncio.Queue[_Queued], tuple[asyncio.AbstractEventLoop, str]] = {}
        self._closed = False
        self._paused: dict[str, bool] = {}  # by a club event's id, whether it has changed in its pause
        self._pause_lock = Lock()

    def publish(self, name: str, body: Mapping[str, Any]) -> None:
        """Send an event to every stream. Any thread may call this."""
        self._enqueue_for_all(lambda _: _queued(name, body))

    def publish_match(self, stored: StoredMatch) -> None:
        """As `publish`. Its picture's address starts with each stream's own prefix."""
        self._enqueue_for_all(lambda prefix: _queued("match", match_document(stored, prefix)))

    def publish_club(self, event_id: str) -> None:
        """Tell of a change to a club event. In a large room, those in the pause after are told as one."""
        pause_s = (len(self._listeners) - UNPACED_STREAMS) * PAUSE_A_STREAM_S
        with self._pause_lock:
            if event_id in self._paused:
                self._paused[event_id] = True
                return
            if pause_s > 0:
                self._paused[event_id] = False
                Timer(pause_s, self._end_pause, [event_id]).start()
        self.publish("club", {"id": event_id})

    def _end_pause(self, event_id: str) -> None:
        with self._pause_lock:
            has_changed = self._paused.pop(event_id)
        if has_changed:
            self.publish_club(event_id)

    def close(self) -> None:
        """End every stream, which would otherwise hold up the server's exit."""
        self._closed = True
        self._enqueue_for_all(lambda _: None)

    def _enqueue_for_all(self, item_for: Callable[[str], _Queued]) -> None:
        def enqueue(queue: asyncio.Queue[_Queued], item: _Queued) -> None:
            if queue.qsize() <= MAX_QUEUED_EVENTS:
                queue.put_nowait(item if queue.qsize() < MAX_QUEUED_EVENTS else None)

        item_for = cache(item_for)
        for queue, (loop, prefix) in self._listeners.copy().items():
            with suppress(RuntimeError):  # its loop has closed
                loop.call_soon_threadsafe(enqueue, queue, item_for(prefix))

    async def stream(
        self, prefix: str, current_state: Callable[[], Sequence[Event]], select: Select | None = None
    ) -> AsyncIterator[str]:
        """The events of `current_state()`, then each one published from just before that call.

        `select` gives the events to send in place of each published one, or None to end the stream.
        """
        queue: asyncio.Queue[_Queued] = asyncio.Queue()
        self._listeners[queue] = asyncio.get_running_loop(), prefix
        try:
            opening = "".join(_encode(*event) for event in await run_in_threadpool(current_state))
            text: str | None = f"retry: {RECONNECT_MS}\n\n{opening}"
            while text is not None and not self._closed:
                yield text
                text = await _next_text(queue, select)
        finally:
            del self._listeners[queue]


async def _next_text(queue: asyncio.Queue[_Queued], select: Select | None) -> str | None:
    """What to send next, or None at the end. Events that are not selected do not put the heartbeat off."""
    beat_at_s = asyncio.get_running_loop().time() + HEARTBEAT_S
    while True:
        try:
            async with asyncio.timeout_at(beat_at_s):
                item = await queue.get()
        except TimeoutError:
            item = _queued("beat", {})
        if item is None:
            return None
        event, text = item
        if select is None:
            return text
        if (selected := await select(event)) is None:
            return None
        if selected:
            return "".join(_encode(*each) for each in selected)
