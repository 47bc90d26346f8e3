"""The routes that take a photo and store nothing: parse the form, call the library, return its result."""

import asyncio
import base64
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Form, Request, Response, UploadFile

import vision_scorer
from vision_scorer.draw.overlay import draw_calibration, draw_overlay
from vision_scorer.errors import BadOptionError, BadProfileError, ScorerError
from vision_scorer.images.photo import Photo
from vision_scorer.inputs.options import filled, parse_board_options, parse_round_options
from vision_scorer.media.encoding import encode_drawing
from vision_scorer.media.limits import MAX_FILE_BYTES
from vision_scorer.media.photos import open_photo
from vision_scorer.server import schemas
from vision_scorer.server.failures import failure_response, json_response
from vision_scorer.server.limits import MAX_PROFILE_BYTES
from vision_scorer.server.schemas import OVERLAY_FIELD, CalibrateForm, ScoreForm

MULTIPART = "multipart/form-data"

router = APIRouter(tags=["Photos"], responses=schemas.PHOTO_FAILURES)


@router.post("/v1/score", responses={200: {"model": schemas.ScoreBody}})
async def score(form: Annotated[ScoreForm, Form(media_type=MULTIPART)], request: Request) -> Response:
    """Tally each side, and the differential, in a photo taken at round end. Nothing is kept."""
    return await answer_on_worker(request, form.image, partial(_score, form), for_phone=False)


@router.post("/v1/calibrate", responses={200: {"model": dict[str, Any]}})
async def calibrate(form: Annotated[CalibrateForm, Form(media_type=MULTIPART)], request: Request) -> Response:
    """Measure a board once. Keep the answer whole, and send it as `profile` to /v1/score."""
    return await answer_on_worker(request, form.image, partial(_calibrate, form), for_phone=False)


async def answer_on_worker(
    request: Request, image: UploadFile, job: Callable[[], Mapping[str, Any]], for_phone: bool = True
) -> Response:
    """Run `job` on a scoring thread, and answer with its JSON or with its error and the upload's name.

    Without `for_phone` an error has the library's own message, which may advise a field that no page has.
    """
    try:
        if len((await request.form()).getlist("image")) > 1:
            raise BadOptionError("Send one image in each request.")
        return json_response(await asyncio.wrap_future(request.app.state.workers.submit(job)))
    except ScorerError as error:
        if not for_phone:
            error.phone_message = error.message
        return failure_response(error, upload_name(image))


def _score(form: ScoreForm) -> dict[str, Any]:
    round_options = parse_round_options(filled(form.twenties), filled(form.player), form.line_rule or "base")
    board_options = parse_board_options(form.board or None, form.sides, form.box or None, filled(form.point))
    profile = _read_profile(form.profile)
    photo = _open(form.image)
    score = vision_scorer.score_photo(photo, profile=profile, **round_options, **board_options)
    return score.to_dict() | (_overlay_field(draw_overlay(photo, score)) if form.overlay else {})


def _calibrate(form: CalibrateForm) -> dict[str, Any]:
    board_options = parse_board_options(form.board or None, form.sides, form.box or None, filled(form.point))
    photo = _open(form.image)
    profile = vision_scorer.calibrate_photo(photo, **board_options)
    if not form.overlay:
        return profile.to_dict()
    return profile.to_dict() | _overlay_field(
        draw_calibration(photo, vision_scorer.score_photo(photo, profile=profile))
    )


def upload_name(image: UploadFile) -> str:
    return image.filename or "upload"


def upload_bytes(image: UploadFile) -> bytes:
    return image.file.read(MAX_FILE_BYTES + 1)


def _open(image: UploadFile) -> Photo:
    return open_photo(upload_bytes(image), upload_name(image))


def _read_profile(given: UploadFile | str | None) -> "vision_scorer.Profile | None":
    """The saved table in a form field, or None. Parsed here, as the library takes a string for a path."""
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


def _overlay_field(picture: np.ndarray) -> dict[str, str]:
    return {OVERLAY_FIELD: base64.b64encode(encode_drawing(picture)).decode()}
