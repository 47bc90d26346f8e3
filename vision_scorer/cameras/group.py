"""All of a server's cameras: those that it was started with, and the phones at a club night's tables."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from vision_scorer.cameras.camera import ServerCamera
from vision_scorer.cameras.driver import CameraSource
from vision_scorer.cameras.schemas import VideoReceipt
from vision_scorer.cameras.uploads import Upload
from vision_scorer.club.bodies import CameraTable
from vision_scorer.club.camera_tables import FIRST_CAMERA, TablePlace
from vision_scorer.club.served_schemas import ClubEventJson
from vision_scorer.club.service import ClubService
from vision_scorer.errors import ScorerError
from vision_scorer.live.schemas import LiveStatus
from vision_scorer.live.session import Publish
from vision_scorer.matches.errors import CameraInUseError, ConflictError, NotFoundError
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.phone_video import Piece
from vision_scorer.system.plurals import counted
from vision_scorer.system.processes import core_count

CAMERAS_PER_CORE = 4  # at 720p, with room for the moments at which they all measure their discs
MOST_CAMERAS_PER_CORE = 8  # more phones are refused: none would get enough frames, and each takes memory
PHONE_KEPT_S = 300.0  # a silent phone's process remembers its round for this long

_Table = tuple[str, int]  # an event's id, and a table's number


class Cameras:
    """The cameras, which write to `store`. `publish` hears `camera` events, and `live` for the first."""

    def __init__(self, store: MatchStore, club: ClubService, publish: Publish) -> None:
        self._store, self._club, self._publish = store, club, publish
        self._fixed: list[ServerCamera] = []
        self._phones: dict[_Table, tuple[ServerCamera, Upload]] = {}
        self._taken_off: dict[_Table, str | None] = {}  # the sender that a person last took off each table
        self._lock = threading.Lock()

    @property
    def first(self) -> ServerCamera | None:
        """The one that /v1/live stands for, which is never a phone."""
        return next(iter(self._fixed), None)

    def all(self) -> list[ServerCamera]:
        return [*self._fixed, *(camera for _, (camera, _) in sorted(self._phones.copy().items()))]

    def add(self, source: CameraSource) -> ServerCamera:
        """Start a fixed camera, which goes on trying if its source gives no picture."""
        is_first = not self._fixed
        publish = self._publish_as_first if is_first else self._publish
        name, find_place = f"Camera {len(self._fixed) + 1}", partial(self._place_of, is_first=is_first)
        self._fixed.append(ServerCamera(name, source, self._store, publish, find_place, self._check))
        return self._fixed[-1]

    def get(self, camera_id: str) -> ServerCamera:
        if camera := next((each for each in self.all() if each.id == camera_id), None):
            return camera
        raise NotFoundError("There is no such camera. Load the list of cameras again.")

    def at_table(self, event_id: str, table: int) -> ServerCamera | None:
        here = (each for each in self.all() if (at := each.place) and at[:2] == (event_id, table))
        return next(here, None)

    def overload(self) -> str | None:
        """What to tell the organiser, if there are too many cameras for this machine."""
        cameras, cores = self.all(), core_count()
        slowed = sum(camera.driver.status["overloaded"] for camera in cameras)
        if not slowed and len(cameras) <= CAMERAS_PER_CORE * cores:
            return None
        load = f"This computer has {counted(len(cameras), 'camera')} on {counted(cores, 'core')}"
        effect = f"and takes fewer frames from {slowed} to keep up" if slowed else "which may be too many"
        advice = "Close other programs, or score some tables by card."
        return f"{load}, {effect}. With fewer frames, more rounds ask. {advice}"

    def set_table(self, event_id: str, body: CameraTable) -> ClubEventJson:
        """Have a fixed camera follow a table, or none. It replaces the camera or phone that was there."""
        camera = self.get(body.camera) if body.camera else self.first
        if camera is None and body.table is not None:
            raise ConflictError("This scorer has no camera. Start it with 'crokinole serve --camera 0'.")
        if camera and camera not in self._fixed:
            raise ConflictError("A phone is the camera of the table whose code it has. Scan another's.")
        ids = _ids_of(camera.id, camera is self.first) if camera else [FIRST_CAMERA]
        event = self._club.set_camera(event_id, body.table, ids)
        if body.table is not None:
            self.remove_phone(event_id, body.table)
            if (before := self.at_table(event_id, body.table)) and before is not camera:
                self._check([before.id])
        if camera:
            with suppress(ConflictError):  # it follows its table once it answers again
                camera.check(again=True)
        return event

    def add_video(self, event_id: str, table: int, piece: Piece, take_over: bool) -> VideoReceipt:
        """Take a piece of video from the phone at a table, which its first piece makes a camera."""
        with self._lock:
            if self._taken_off.get((event_id, table)) == piece.sender and not take_over:
                raise CameraInUseError("This phone has been taken off as the table's camera.")
            if (event_id, table) not in self._phones:
                self._phones[event_id, table] = self._new_phone(event_id, table), Upload()
            if take_over:
                self._taken_off.pop((event_id, table), None)
            camera, upload = self._phones[event_id, table]
        upload.admit(piece, take_over)
        return camera.driver.add_video(piece)

    def remove_phone(self, event_id: str, table: int, sender: str | None = None) -> None:
        """Stop using the phone at a table if it is that `sender`. With none, it must take over to return."""
        with self._lock:
            camera, upload = self._phones.get((event_id, table), (None, None))
            if camera and upload and sender in (None, upload.sender):
                if sender is None:
                    self._taken_off[event_id, table] = upload.sender
                del self._phones[event_id, table]
                camera.close()

    def remove_silent_phones(self) -> None:
        for table, (_, upload) in self._phones.copy().items():
            if upload.silent_s > PHONE_KEPT_S:
                self.remove_phone(*table, upload.sender)

    def close(self) -> None:
        for camera in self.all():
            camera.close()

    def _new_phone(self, event_id: str, table: int) -> ServerCamera:
        self._club.table_place(event_id, table)  # raises for a table that does not exist
        if self.at_table(event_id, table):
            raise ConflictError("This table has a camera of its own. The organiser can take it off.")
        if len(self.all()) >= MOST_CAMERAS_PER_CORE * core_count():
            raise ConflictError("The scorer's computer cannot take another camera. Score this table by hand.")

        def find_place(_: str) -> TablePlace | None:
            with suppress(ScorerError):  # the event has been deleted, or has fewer tables
                return self._club.table_place(event_id, table)
            return None

        source = CameraSource.of_phone(event_id, table)
        return ServerCamera(
            f"Phone at table {table}", source, self._store, self._publish, find_place, self._check
        )

    def _place_of(self, camera_id: str, is_first: bool) -> TablePlace | None:
        return self._club.camera_place(_ids_of(camera_id, is_first))

    def _check(self, camera_ids: list[str]) -> None:
        """Have these cameras see at once what they would within a second."""
        for camera in self.all():
            if camera.id in camera_ids:
                with suppress(ScorerError):
                    camera.check()

    def _publish_as_first(self, name: str, body: Mapping[str, Any]) -> None:
        self._publish(name, body)
        if name == "camera" and body["state"] != "off":
            self._publish("live", {field: body[field] for field in LiveStatus.model_fields})


def _ids_of(camera_id: str, is_first: bool) -> list[str]:
    """The ids under which an event may have given a fixed camera its table."""
    return [camera_id, FIRST_CAMERA] if is_first else [camera_id]
