"""The operations of the services without a server: the same statuses, JSON and events."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from vision_scorer.errors import ScorerError
from vision_scorer.live.service import LiveService
from vision_scorer.matches.documents import match_document
from vision_scorer.matches.errors import NotFoundError, StorageError
from vision_scorer.matches.operations import Service, find_operation, operations_of
from vision_scorer.matches.pictures import CropEncoder
from vision_scorer.matches.service import ExportFile, MatchService
from vision_scorer.matches.wording import error_document, status_of
from vision_scorer.worker.store import BrowserStore

if TYPE_CHECKING:
    from vision_scorer.images.frames import Frame
    from vision_scorer.images.photo import Photo
    from vision_scorer.worker.camera import PageCamera


@dataclass(frozen=True)
class Reply:
    """`text` is JSON. A file has a `name`, and is `content`, the picture `picture_key` or the backup.

    With `needs_picture`, give that picture to `lend_picture` and send the request again.
    """

    status: int = 200
    text: str | None = None
    name: str | None = None
    media_type: str | None = None
    content: bytes | None = None
    picture_key: str | None = None
    needs_picture: str | None = None


class _PictureNeededError(Exception):
    """An answer needs the picture with this key, which the browser keeps."""


class WorkerApi:
    """The matches in `folder`. A backup goes out, and comes in, through the file `backup_path`."""

    def __init__(self, folder: str, encode_crop: CropEncoder) -> None:
        self.backup_path = str(Path(folder, "backup.sqlite3"))
        self._events: list[tuple[str, Mapping[str, Any]]] = []
        self.store = BrowserStore(
            Path(folder),
            lambda stored: self._events.append(("match", match_document(stored))),
            lambda event_id: self._events.append(("club", {"id": event_id})),
        )
        self._service = MatchService(self.store, encode_crop, self._note_deletion)
        self._encode_crop = encode_crop
        self._lent_pictures: dict[bytes, bytes] = {}
        self._camera: PageCamera | None = None

    @cached_property
    def _club(self) -> Service:
        from vision_scorer.club.service import ClubService  # here, to keep the app's start short

        return ClubService(self.store, self._note_deletion)

    @cached_property
    def _practice(self) -> Service:
        from vision_scorer.practice.service import PracticeService  # here, to keep the app's start short

        return PracticeService(self.store, self._publish)

    @cached_property
    def _reports(self) -> Service:
        from vision_scorer.reports.service import ReportService  # likewise

        return ReportService(self.store, self._lent_picture)

    def lend_picture(self, key: str, jpeg: bytes) -> None:
        """Give the next request that succeeds this picture's bytes."""
        self._lent_pictures[key.encode()] = jpeg

    def _lent_picture(self, key: bytes) -> bytes:
        if key not in self._lent_pictures:
            raise _PictureNeededError(key.decode())
        return self._lent_pictures[key]

    def _started_camera(self) -> "PageCamera":
        from vision_scorer.worker.camera import PageCamera  # here, as it needs NumPy and OpenCV

        self._camera = self._camera or PageCamera(self.store, self._encode_crop, self._publish)
        return self._camera

    def _publish(self, name: str, data: Mapping[str, Any]) -> None:
        self._events.append((name, data))

    def _note_deletion(self, deleted: Mapping[str, Any]) -> None:
        self._events.append(("deleted", deleted))

    def handle(
        self, method: str, url: str, body: str = "null", photo: "Photo | None" = None, content: bytes = b""
    ) -> Reply:
        """Answer a request. `body` is JSON: with a photo, whose file is `content`, the form's fields."""
        address = urlsplit(url)
        path = "/" + unquote(address.path).lstrip("/")
        try:
            query = dict(parse_qsl(address.query, keep_blank_values=True))
            given = {
                "body": json.loads(body),
                "photo": photo,
                "content": content,
                "path": Path(self.backup_path),
            }
            reply = self._answer(method, path, query | given)
            self._lent_pictures.clear()
            if self._camera and method != "GET":
                self._camera.session.read_match()
                self._camera.publish_status()
            return reply
        except _PictureNeededError as needed:
            return Reply(needs_picture=str(needed))
        except ScorerError as error:
            return _json_reply(error_document(error, photo.name if photo else None), status_of(error))

    def feed(self, frame: "Frame | None") -> None:
        """Take the camera's next frame, or None when they have stopped coming."""
        self._started_camera().feed(frame)

    def reload(self) -> None:
        """The database's file has been replaced, after another tab's write or a failed one."""
        self._events = [(name, data) for name, data in self._events if name == "live"]
        if self._camera:
            self._camera.session.reload_match()
            self._camera.publish_status()

    def stop_watching(self, why: str) -> None:
        """What the camera saw could not be stored. The status is to say `why`."""
        self._started_camera().session.stop(StorageError(why))

    def events(self) -> str:
        """The JSON of the events since the last call, each a name and its data."""
        events, self._events = self._events, []
        return json.dumps(events, allow_nan=False)

    def _services(self, path: str) -> Iterator[Service]:
        if path == "/v1/live":
            yield LiveService(self._started_camera())
        yield self._service
        if "/report" in path:
            yield self._reports
        yield self._club
        yield self._practice

    def _answer(self, method: str, path: str, given: Mapping[str, Any]) -> Reply:
        for service in self._services(path):
            if found := find_operation(operations_of(type(service)), method, path):
                operation, ids = found
                answer = operation.call(service, {**given, **ids})
                if isinstance(answer, ExportFile):
                    return Reply(name=answer.name, media_type=answer.media_type, content=answer.content)
                if isinstance(answer, bytes):  # its name, since the browser keeps the pictures
                    return Reply(name="picture.jpg", media_type="image/jpeg", picture_key=answer.decode())
                if operation.files:
                    return Reply(name=answer, media_type=next(iter(operation.files)))
                return _json_reply(answer)
        raise NotFoundError("The app has nothing at this address. Go back to its first screen.")


def _json_reply(answer: Mapping[str, Any], status: int = 200) -> Reply:
    return Reply(status, json.dumps(answer, allow_nan=False))
