"""Every failure as the one JSON shape, and the limit on a request's size."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vision_scorer.errors import BadOptionError, ScorerError, TooLargeError
from vision_scorer.media import limits

MAX_PROFILE_BYTES = 1_000_000  # far more than a saved table needs
FORM_ALLOWANCE_BYTES = 2 * MAX_PROFILE_BYTES  # beside the photo: a profile, the fields and their framing
FIELD_NAME_LENGTH = 40  # how much of an unknown field's name an error repeats

_STATUS = {"bad_option": 400, "bad_profile": 400, "too_large": 413}
_UNSCORABLE = 422
_ROUTES = "The API is POST /v1/score, POST /v1/calibrate, GET /healthz and GET /openapi.json."
_HTTP_FAILURES = {
    404: ("not_found", f"There is nothing here. {_ROUTES}"),
    405: ("wrong_method", f"That method is not allowed here. {_ROUTES}"),
    413: (
        TooLargeError.code,
        f"The upload is over {limits.MAX_FILE_BYTES // 10**6} MB. Send a JPEG, or a smaller copy.",
    ),
}


def json_response(body: Mapping[str, Any], status: int = 200) -> Response:
    """Encoded as on the command line: ASCII, so that no name can fail to encode."""
    return Response(json.dumps(body, allow_nan=False), status, media_type="application/json")


def failure_response(error: ScorerError, source: str | None = None) -> Response:
    return json_response(error.to_dict(source), _STATUS.get(error.code, _UNSCORABLE))


def handle_failures(app: FastAPI) -> None:
    """Limit the size of requests, and give the framework's own failures our shape."""
    app.add_middleware(_BodyLimit)

    @app.exception_handler(RequestValidationError)
    async def bad_fields(request: Request, error: RequestValidationError) -> Response:
        return failure_response(BadOptionError(" ".join(dict.fromkeys(map(_explain, error.errors())))))

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        unparsed = ("bad_request", f"{str(error.detail).rstrip('.')}. Send the photo as multipart/form-data.")
        code, message = _HTTP_FAILURES.get(error.status_code, unparsed)
        body = {"source": None, "error": {"code": code, "message": message}}
        response = json_response(body, error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def bug(request: Request, error: Exception) -> Response:  # the server logs the traceback
        failure = ScorerError(
            "The scorer has a bug. Try another photo, and report this with the server's log."
        )
        return json_response(failure.to_dict(), 500)


def _explain(fault: Mapping[str, Any]) -> str:
    field = str(fault["loc"][1])[:FIELD_NAME_LENGTH] if len(fault["loc"]) > 1 else "image"
    if field == "image":
        return "Send the photo as a multipart file named image, as in curl -F image=@round.jpg."
    if fault["type"] == "extra_forbidden":
        return f"There is no field {field!r}: see /openapi.json."
    return f"{field}: {fault['msg']}."


class _BodyLimit:
    """Refuses a body by its declared length, or as soon as too much of it has arrived."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit_bytes = limits.MAX_FILE_BYTES + FORM_ALLOWANCE_BYTES
        declared = Headers(scope=scope).get("content-length", "")
        received_bytes = 0

        async def counted() -> Message:
            nonlocal received_bytes
            if declared.isdecimal() and int(declared) > limit_bytes:
                raise HTTPException(413)
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes > limit_bytes:
                raise HTTPException(413)
            return message

        await self._app(scope, counted, send)
