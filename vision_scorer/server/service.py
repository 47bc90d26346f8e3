"""The operations that only a server has: a photo's preview, its event stream, and the links to it."""

import base64

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from typing_extensions import TypedDict

from vision_scorer.club.service import TableNumber
from vision_scorer.club.stage_service import EVENT
from vision_scorer.images.photo import Photo
from vision_scorer.live.service import LiveService
from vision_scorer.matches.errors import NotFoundError
from vision_scorer.matches.operations import Service, operation
from vision_scorer.matches.pictures import JPEG_QUALITY
from vision_scorer.matches.service import ExportFile, Id
from vision_scorer.media.encoding import encode_reduced_jpeg
from vision_scorer.server.access import address_for_phones
from vision_scorer.server.code_sheet import CodeLinksJson, code_link, code_links, code_sheet
from vision_scorer.server.events import Event
from vision_scorer.server.schemas import PreviewJson
from vision_scorer.server.schemes import plain_root, secure_root
from vision_scorer.server.table_access import VOID_CODE, codes_of
from vision_scorer.server.table_stream import TableStream, camera_events

EVENT_STREAM = "text/event-stream"
PREVIEW_PX = 2400  # the long side: a painted line stays visible under a magnifier


class CameraAddressJson(TypedDict):
    """`url` is null when the server has no HTTPS. It `warns` when its certificate is self-signed."""

    url: str | None
    warns: bool


class CodePlaceJson(TypedDict):
    """The event and the table that a code is for. The TV's has no `table`."""

    event: str
    table: int | None


class ServerService(Service):
    """The server, as it answers one request."""

    def __init__(self, request: Request) -> None:
        self._request, self._state = request, request.app.state

    @operation("POST", "/v1/preview", "table_in_play")
    def preview(self, photo: Photo) -> PreviewJson:
        """An upright JPEG of a photo, for a browser that cannot show its format."""
        jpeg = encode_reduced_jpeg(photo.pixels(PREVIEW_PX).rgb, PREVIEW_PX, JPEG_QUALITY)
        return {"size": list(photo.size), "jpeg_base64": base64.b64encode(jpeg).decode()}

    @operation("GET", "/v1/events", "any_code", {EVENT_STREAM: None})
    def events(self) -> Response:
        """Server-sent events, each with one line of JSON. First come `live`, a `match` and each `camera`.

        `match` is a whole match, whenever one changes: keep the highest `revision`. `camera` is a camera's
        status, whose `state` is `off` as it leaves its table, and `live` is the first camera's. `shot` and
        `sunk` have the `match`, `side`, `player` (a colour) and `time_s` of a shot that has settled, with
        whether it was `valid`, and of a 20. `deleted` has the `id` of a match, and `club` that of a club
        event to fetch again. `beat` comes after 10 quiet seconds.

        Nothing is replayed. A code hears `beat` and its own event's `club`. The TV's also hears each `camera`
        there, and a table's its own `camera`, `match`, `shot` and `sunk`.
        """
        state, prefix = self._state, self.caller.prefix

        def opening() -> list[Event]:
            latest = state.matches.for_caller(self.caller).list_matches(1)["matches"]
            live = LiveService(state.cameras.first).live_status()
            return [("live", live), *(("match", each) for each in latest), *camera_events(state.cameras)]

        if codes := codes_of(self._request.scope):
            heard = TableStream(state.club, state.matches.for_caller(self.caller), state.cameras, codes)
            stream = state.events.stream(prefix, heard.opening, heard.select)
        else:
            stream = state.events.stream(prefix, opening)
        return StreamingResponse(stream, media_type=EVENT_STREAM, headers={"X-Accel-Buffering": "no"})

    @operation("GET", f"{EVENT}/codes")
    def get_codes(self, event_id: Id) -> CodeLinksJson:
        """Each table's link and the TV's. Send a code as `?table=CODE`: a browser keeps it for three days."""
        state, codes = self._state, self._state.club.codes(event_id)
        root, advice = address_for_phones(plain_root(self._request), state.has_token, state.listening_host)
        return code_links(root + self.caller.prefix, event_id, codes.tables, codes.room, advice)

    @operation("POST", f"{EVENT}/codes")
    def new_codes(self, event_id: Id) -> CodeLinksJson:
        """Make new codes. The old ones stop working at once."""
        self._state.club.new_codes(event_id)
        return self.get_codes(event_id)

    @operation("GET", f"{EVENT}/codes/page", files={"text/html": None})
    def get_code_sheet(self, event_id: Id) -> ExportFile:
        """The links as QR codes to print."""
        page = code_sheet(self._state.club.get_event(event_id)["name"], self.get_codes(event_id))
        return ExportFile("table-codes.html", "text/html", page.encode())

    @operation("GET", "/v1/club/code", "any_code")
    def code_place(self, table: str) -> CodePlaceJson:
        """Where the code in `?table=CODE` belongs."""
        if not (grant := self._state.club.table_grant(table)):
            raise NotFoundError(VOID_CODE)
        return {"event": grant.event_id, "table": grant.table}

    @operation("GET", EVENT + "/tables/{table}/camera/address", "table")
    def camera_address(self, event_id: Id, table: TableNumber) -> CameraAddressJson:
        """The table's page on HTTPS, where a browser lets it use the camera. It holds the table's code."""
        if not (code := self._state.club.codes(event_id).tables.get(table)):
            raise NotFoundError(f"This event has no table {table}.")
        root, warns = secure_root(self._request)
        url = root and code_link(root + self.caller.prefix, event_id, table, code) + "/camera"
        return {"url": url, "warns": warns}
