"""The routes: parse the form, call the library on a worker thread, return its result."""

import asyncio
import base64
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, Form, Request, Response, UploadFile
from PIL import Image

import vision_scorer
from vision_scorer.errors import BadOptionError, BadProfileError, ScorerError
from vision_scorer.media.limits import MAX_FILE_BYTES
from vision_scorer.media.photos import Photo, open_photo
from vision_scorer.options import parse_board_options, parse_round_options
from vision_scorer.report.overlay import draw_calibration, draw_overlay, encode
from vision_scorer.server import schemas
from vision_scorer.server.failures import MAX_PROFILE_BYTES, failure_response, handle_failures, json_response
from vision_scorer.server.schemas import OVERLAY_FIELD, CalibrateForm, ScoreForm

# Each photo in hand can take a few hundred megabytes. Other requests wait, their uploads on disk.
PHOTOS_AT_ONCE = 2
MULTIPART = "multipart/form-data"

_Form = TypeVar("_Form", bound=CalibrateForm)


def create_app() -> FastAPI:
    """The API as an ASGI application."""
    app = FastAPI(
        title="Crokinole scorer",
        summary="Score a round of crokinole from one photo of the board.",
        version=vision_scorer.__version__,
        docs_url=None,  # both documentation pages load their scripts from the internet
        redoc_url=None,
    )
    handle_failures(app)
    workers = ThreadPoolExecutor(PHOTOS_AT_ONCE, "scorer")

    async def answer(job: Callable[[_Form], dict[str, Any]], form: _Form, request: Request) -> Response:
        try:
            if len((await request.form()).getlist("image")) > 1:
                raise BadOptionError("Send one image in each request.")
            return json_response(await asyncio.wrap_future(workers.submit(job, form)))
        except ScorerError as error:
            return failure_response(error, _name(form.image))

    @app.post("/v1/score", responses={200: schemas.SCORED, **schemas.FAILURES})
    async def score(form: Annotated[ScoreForm, Form(media_type=MULTIPART)], request: Request) -> Response:
        """Tally each side, and the differential, in a photo taken at round end."""
        return await answer(_score, form, request)

    @app.post("/v1/calibrate", responses={200: schemas.CALIBRATED, **schemas.FAILURES})
    async def calibrate(
        form: Annotated[CalibrateForm, Form(media_type=MULTIPART)], request: Request
    ) -> Response:
        """Measure a board once, to start later scores from."""
        return await answer(_calibrate, form, request)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Answers at once, even while photos are being scored."""
        return {"status": "ok", "version": vision_scorer.__version__}

    return app


def _score(form: ScoreForm) -> dict[str, Any]:
    round_options = parse_round_options(
        _filled(form.twenties), _filled(form.player), form.line_rule or "base"
    )
    board_options = parse_board_options(form.board or None, form.sides, form.box or None, _filled(form.point))
    profile = _read_profile(form.profile)
    photo = _open(form.image)
    score = vision_scorer.score_photo(photo, profile=profile, **round_options, **board_options)
    return score.to_dict() | (_attach(draw_overlay(photo, score)) if form.overlay else {})


def _calibrate(form: CalibrateForm) -> dict[str, Any]:
    board_options = parse_board_options(form.board or None, form.sides, form.box or None, _filled(form.point))
    photo = _open(form.image)
    profile = vision_scorer.calibrate_photo(photo, **board_options)
    if not form.overlay:
        return profile.to_dict()
    return profile.to_dict() | _attach(
        draw_calibration(photo, vision_scorer.score_photo(photo, profile=profile))
    )


def _filled(values: list[str]) -> list[str]:
    """A browser sends the fields that were left blank too."""
    return [value for value in values if value.strip()]


def _name(image: UploadFile) -> str:
    return image.filename or "upload"


def _open(image: UploadFile) -> Photo:
    return open_photo(image.file.read(MAX_FILE_BYTES + 1), _name(image))


def _read_profile(given: UploadFile | str | None) -> "vision_scorer.Profile | None":
    """Always parsed here: the library would take a string for a path."""
    if given is None:
        return None
    content = given if isinstance(given, str) else given.file.read(MAX_PROFILE_BYTES + 1)
    if not content and not getattr(given, "filename", None):
        return None
    if len(content) > MAX_PROFILE_BYTES:
        raise BadProfileError(
            "The profile is too long to be a saved table. Send what /v1/calibrate returned."
        )
    return vision_scorer.Profile.from_json(content)


def _attach(picture: Image.Image) -> dict[str, str]:
    return {OVERLAY_FIELD: base64.b64encode(encode(picture)).decode()}
