"""Limits on the size of a request, the photos in progress and the open event streams."""

import asyncio
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vision_scorer.cameras.uploads import MAX_PIECE_BYTES
from vision_scorer.club.bodies import MAX_NAMES_TEXT
from vision_scorer.club.sheets import MAX_SHEET_LENGTH
from vision_scorer.matches import backups
from vision_scorer.media import limits
from vision_scorer.server.failures import RETRY_AFTER_S, refusal, takes_photo
from vision_scorer.server.prefix import route_path

PHOTOS_AT_ONCE = 2  # each can take a few hundred megabytes
PHOTOS_WAITING = 8  # arriving, or on disk until a worker is free: a few seconds' work
MAX_EVENT_STREAMS = 100  # one for each page in view: a phone at each of 64 tables, screens, and some to spare
EVENTS_PATH = "/v1/events"
IMPORT_PATH = "/v1/matches/import"
STALL_TIMEOUT_S = 30  # an upload that sends nothing for this long gives up its place
MAX_PROFILE_BYTES = 1_000_000  # far more than a saved table needs
FORM_ALLOWANCE_BYTES = 2 * MAX_PROFILE_BYTES  # beside the photo: a profile, the fields and their framing
MAX_JSON_BYTES = 20_000  # a match with the longest names is under a fifth of this
MAX_CHECK_IN_BYTES = 6 * MAX_NAMES_TEXT  # JSON takes up to six bytes for a letter
MAX_SHEET_BYTES = 4 * MAX_SHEET_LENGTH  # in UTF-8
_LARGER_BODIES = {
    re.compile(r"/v1/club/events/[^/]+/import"): MAX_SHEET_BYTES,
    re.compile(r"/v1/club/events(/[^/]+/players(/preview)?)?"): MAX_CHECK_IN_BYTES,
    re.compile(r"/v1/club/events/[^/]+/tables/[^/]+/camera/video"): MAX_PIECE_BYTES,
}


class Limits:
    """Middleware that answers 503 to a photo or a stream past its limit, and 413 to a body past its size."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._photo_count = 0
        self._stream_count = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (scope["method"], route_path(scope)) == ("GET", EVENTS_PATH):
            return await self._stream(scope, receive, send)
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            return await self._app(scope, receive, send)
        if route_path(scope) == IMPORT_PATH:
            limited = _limited(scope, receive, backups.MAX_BACKUP_BYTES, backups.TOO_LARGE)
            return await self._app(scope, limited, send)
        if not takes_photo(route_path(scope)):
            larger = (size for path, size in _LARGER_BODIES.items() if path.fullmatch(route_path(scope)))
            limit_bytes = next(larger, MAX_JSON_BYTES)
            advice = f"The request is over {limit_bytes // 1000} kB. See /docs for its fields."
            return await self._app(scope, _limited(scope, receive, limit_bytes, advice), send)
        if self._photo_count >= PHOTOS_AT_ONCE + PHOTOS_WAITING:
            message = f"The scorer is busy with other photos. Try again in {RETRY_AFTER_S} seconds."
            busy = refusal(503, "busy", message, {"Retry-After": str(RETRY_AFTER_S)})
            return await busy(scope, receive, send)
        advice = f"The upload is over {limits.MAX_FILE_BYTES // 10**6} MB. Send a JPEG, or a smaller copy."
        limit_bytes = limits.MAX_FILE_BYTES + FORM_ALLOWANCE_BYTES
        self._photo_count += 1
        try:
            await self._app(scope, _limited(scope, receive, limit_bytes, advice), send)
        finally:
            self._photo_count -= 1

    async def _stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._stream_count >= MAX_EVENT_STREAMS:
            message = f"The server has its limit of {MAX_EVENT_STREAMS} event streams. Close a page first."
            busy = refusal(503, "busy", message, {"Retry-After": str(RETRY_AFTER_S), "Connection": "close"})
            return await busy(scope, receive, send)
        self._stream_count += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._stream_count -= 1


def _limited(scope: Scope, receive: Receive, limit_bytes: int, advice: str) -> Receive:
    """`receive`, raising a 413 with `advice` past `limit_bytes` and a 408 when the body stalls."""
    declared = Headers(scope=scope).get("content-length", "")
    received_bytes = 0

    async def counted() -> Message:
        nonlocal received_bytes
        if declared.isdecimal() and int(declared) > limit_bytes:
            raise HTTPException(413, advice)
        try:
            async with asyncio.timeout(STALL_TIMEOUT_S):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408) from None
        received_bytes += len(message.get("body", b""))
        if received_bytes > limit_bytes:
            raise HTTPException(413, advice)
        return message

    return counted
