"""Error responses, which all have the same JSON shape."""

import json
import logging
import re
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from vision_scorer.errors import BadOptionError, ScorerError, TooLargeError
from vision_scorer.matches.errors import DamagedMatchError, StorageError
from vision_scorer.matches.validation import bad_fields_error
from vision_scorer.matches.wording import error_document, status_of
from vision_scorer.server.prefix import route_path

_PHOTO_PATH = re.compile(r"/v1/(score|calibrate|preview|matches/[^/]+/rounds/[^/]+/photo)")
CHALLENGE = {"WWW-Authenticate": "Bearer"}  # the header of every 401
RETRY_AFTER_S = 2
_ROUTES = "The page is at /, and /docs lists the routes."
_NO_IMAGE = "Send the photo as a multipart file named image, as in curl -F image=@round.jpg."
_HTTP_FAILURES = {
    404: ("not_found", f"There is nothing here. {_ROUTES}"),
    405: ("wrong_method", f"That method is not allowed here. {_ROUTES}"),
    408: ("stalled", "The upload stopped arriving. Check the connection and send it again."),
}

_log = logging.getLogger(__name__)


class NoTokenError(ScorerError):
    """The token or the table's code is missing, wrong or replaced."""

    code = "no_token"


def json_response(
    body: Mapping[str, Any], status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """A JSON response. It is ASCII, as on the command line, so that no name can fail to encode."""
    return Response(json.dumps(body, allow_nan=False), status, headers, "application/json")


def failure_response(error: ScorerError, source: str | None = None) -> Response:
    """An error with its HTTP status, worded for a phone. `source` is the upload's name."""
    if isinstance(error, StorageError) and not isinstance(error, DamagedMatchError):
        _log.warning(error.message)  # only whoever runs the server can act on its path and its advice
    headers = {NoTokenError.code: CHALLENGE, "busy": {"Retry-After": str(RETRY_AFTER_S)}}.get(error.code)
    return json_response(error_document(error, source), status_of(error), headers)


def refusal(status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """An error response for a request that no route has handled."""
    return json_response({"source": None, "error": {"code": code, "message": message}}, status, headers)


def handle_failures(app: FastAPI) -> None:
    """Register the handlers that turn our errors, and the framework's, into error responses."""

    @app.exception_handler(ScorerError)
    async def refused(request: Request, error: ScorerError) -> Response:
        return failure_response(error)

    @app.exception_handler(RequestValidationError)
    async def bad_fields(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.__cause__, json.JSONDecodeError):
            return failure_response(BadOptionError(_json_fault(error.__cause__)))
        faults = [(each["loc"][1:], each) for each in error.errors()]
        if takes_photo(route_path(request.scope)):
            faults = [(path[:1], each) for path, each in faults]
            if any(path in ((), ("image",)) for path, _ in faults):
                return failure_response(BadOptionError(_NO_IMAGE))
        return failure_response(bad_fields_error(faults))

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        if error.status_code == 413:
            return failure_response(TooLargeError(error.detail))
        cause = error.__cause__  # FastAPI turns whatever is raised while it reads a body into a 400
        if isinstance(cause, OSError):
            return failure_response(upload_not_stored(cause))
        if isinstance(cause, UnicodeDecodeError) and not takes_photo(route_path(request.scope)):
            text = cause.object[: cause.start].decode(errors="replace")
            return refusal(
                400, "bad_request", _json_fault(json.JSONDecodeError("Not UTF-8", text, len(text)))
            )
        form = "the photo as multipart/form-data" if takes_photo(route_path(request.scope)) else "JSON"
        unparsed = ("bad_request", f"{str(error.detail).rstrip('.')}. Send {form}.")
        return refusal(error.status_code, *_HTTP_FAILURES.get(error.status_code, unparsed), error.headers)

    @app.exception_handler(Exception)
    async def bug(request: Request, error: Exception) -> Response:  # the server logs the traceback
        message = "The scorer has a bug. Try another photo, and report this."
        return refusal(500, ScorerError.code, message)


def _json_fault(error: json.JSONDecodeError) -> str:
    return (
        f"The body is not valid JSON at line {error.lineno}, column {error.colno}: "
        f"{error.msg.removesuffix(' at').removesuffix(' starting')}. Correct it, and send it again."
    )


def upload_not_stored(error: OSError) -> StorageError:
    return StorageError(
        f"The server cannot write the upload to its temporary folder: {error.strerror or error}. "
        "Free some space on the server, or start it with TMPDIR set to another folder.",
        f"The scorer cannot take the photo in: {error.strerror or error}. "
        "Free some space on its computer, and send the photo again.",
    )


def takes_photo(path: str) -> bool:
    """Whether the route at this path takes a photo as a multipart form."""
    return bool(_PHOTO_PATH.fullmatch(path))
