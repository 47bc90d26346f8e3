"""The operations on a server's cameras, for the organiser and for a table's code."""

from typing import Annotated, Any, cast

from pydantic import Field

from vision_scorer.cameras.camera import ServerCamera
from vision_scorer.cameras.group import Cameras
from vision_scorer.cameras.schemas import CameraList, CameraStatus, VideoReceipt
from vision_scorer.club.bodies import CameraTable
from vision_scorer.club.served_schemas import ClubEventJson
from vision_scorer.club.service import TableNumber
from vision_scorer.club.stage_service import EVENT
from vision_scorer.live.schemas import LiveCommand, NoCamera
from vision_scorer.live.service import NO_CAMERA
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.operations import ForbiddenError, Service, operation
from vision_scorer.matches.service import Id
from vision_scorer.matches.views import Served
from vision_scorer.media.phone_video import read_piece

CAMERAS, TABLE_CAMERA = "/v1/cameras", EVENT + "/tables/{table}/camera"
PREVIEW_PX = 960  # enough to aim the camera by
LEAST_PREVIEW_PX = 64
_JPEG = {"image/jpeg": None}

PictureSize = Annotated[int, Field(ge=LEAST_PREVIEW_PX, le=PREVIEW_PX, description="The long side, at most.")]
Sender = Annotated[Id, Field(description="Chosen by the phone, to tell it from another at its table.")]


class CameraService(Service):
    """The cameras of `cameras`."""

    def __init__(self, cameras: Cameras) -> None:
        self._cameras = cameras

    @operation("GET", CAMERAS)
    def list_cameras(self) -> Served[CameraList]:
        """What every camera is doing."""
        statuses = [camera.status for camera in self._cameras.all()]
        return cast(Any, {"cameras": statuses, "overload": self._cameras.overload()})

    @operation("GET", CAMERAS + "/{camera_id}")
    def get_camera(self, camera_id: Id) -> Served[CameraStatus]:
        """What one camera is doing."""
        return _served(self._cameras.get(camera_id))

    @operation("POST", CAMERAS + "/{camera_id}")
    def command_camera(self, camera_id: Id, body: LiveCommand) -> Served[CameraStatus]:
        """The actions of POST /v1/live. `take_over` also takes the match from another camera."""
        camera = self._cameras.get(camera_id)
        camera.command(body)
        return _served(camera)

    @operation("GET", CAMERAS + "/{camera_id}/picture", files=_JPEG)
    def camera_picture(self, camera_id: Id, size_px: PictureSize = PREVIEW_PX) -> bytes:
        """A camera's newest frame, reduced."""
        return self._cameras.get(camera_id).driver.preview_jpeg(size_px)

    @operation("GET", "/v1/live/picture", files=_JPEG)
    def live_picture(self) -> bytes:
        """The first camera's newest frame, reduced."""
        if not (camera := self._cameras.first):
            raise ConflictError(NO_CAMERA)
        return camera.driver.preview_jpeg(PREVIEW_PX)

    @operation("PUT", f"{EVENT}/camera")
    def set_camera(self, event_id: Id, body: CameraTable) -> ClubEventJson:
        """Have a fixed camera follow one table from game to game, or none. It replaces any other there."""
        return self._cameras.set_table(event_id, body)

    @operation("GET", TABLE_CAMERA, "table")
    def table_camera(self, event_id: Id, table: TableNumber) -> Served[CameraStatus | NoCamera]:
        """What the camera or the phone at a table is doing."""
        camera = self._cameras.at_table(event_id, table)
        return cast(Any, camera.status if camera else {"state": "off"})

    @operation("POST", TABLE_CAMERA, "table_in_play")
    def command_table_camera(
        self, event_id: Id, table: TableNumber, body: LiveCommand
    ) -> Served[CameraStatus]:
        """The actions of POST /v1/live, on the game in play at a table. Only the organiser can take over."""
        camera = self._cameras.at_table(event_id, table)
        if not (camera and (place := camera.place)):
            raise ConflictError("This table has no camera. Use a phone as one, or score by hand.")
        if body.practice or body.new_match:
            raise ForbiddenError("A table's camera scores only the game in play at that table.")
        if body.match not in (None, place.match_id):
            camera.check()  # the game may have started within the last second
        if not (place := camera.place) or not place.match_id or body.match not in (None, place.match_id):
            raise ConflictError("That game is not in play at this table.")
        take_over = body.take_over and self.caller.is_organiser
        camera.command(body.model_copy(update={"match": place.match_id, "take_over": take_over}))
        return _served(camera)

    @operation("POST", f"{TABLE_CAMERA}/video", "table")
    def add_video(
        self,
        event_id: Id,
        table: TableNumber,
        sender: Sender,
        piece: Annotated[int, Field(ge=0, description="0 starts with a key frame, and the rest follow on.")],
        content: bytes,
        take_over: Annotated[bool, Field(description="Replace another phone that is sending.")] = False,
    ) -> Served[VideoReceipt]:
        """Be this table's camera. The body is an IVF file of the latest frames, at the phone's own times."""
        receipt = self._cameras.add_video(event_id, table, read_piece(sender, piece, content), take_over)
        return cast(Any, receipt.model_dump())

    @operation("DELETE", f"{TABLE_CAMERA}/video", "table")
    def stop_video(
        self, event_id: Id, table: TableNumber, sender: Id | None = None
    ) -> Served[CameraStatus | NoCamera]:
        """Stop using the table's phone as its camera. With a `sender`, any other phone is left as it is."""
        self._cameras.remove_phone(event_id, table, sender)
        return self.table_camera(event_id, table)


def _served(camera: ServerCamera) -> Served[CameraStatus]:
    return cast(Any, camera.status)
