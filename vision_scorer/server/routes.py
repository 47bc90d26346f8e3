"""Make a route, with its entry in OpenAPI, of each declared operation."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from inspect import Parameter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, get_type_hints

from fastapi import FastAPI, Form, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import create_model
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from vision_scorer.errors import UnreadableError
from vision_scorer.matches.operations import Caller, Operation, Service, operations_of
from vision_scorer.matches.service import ExportFile
from vision_scorer.media.photos import open_photo
from vision_scorer.server import schemas
from vision_scorer.server.failures import json_response, upload_not_stored
from vision_scorer.server.openapi import FILE_SCHEMA, answers
from vision_scorer.server.pages import STANDALONE_HEADERS
from vision_scorer.server.prefix import url_prefix
from vision_scorer.server.scoring import MULTIPART, answer_on_worker, upload_bytes, upload_name
from vision_scorer.server.table_access import check_write, codes_of

CHUNK_BYTES = 2**20  # of a downloaded file, in memory at once
_FROM_THE_HOST = ("photo", "content", "path", "body")
_NOT_KEPT = {"Cache-Control": "no-store"}  # some answers hold the tables' codes
_CUT_OFF = "The file stopped arriving. Send it again."
_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": FILE_SCHEMA}}}

_Call = Callable[..., Any]  # an operation with its request's values, which takes any more by name


def add_routes(app: FastAPI, tag: str, kind: type[Service], service_of: Callable[[Request], Service]) -> None:
    """Serve the operations of `kind`. `service_of` gives the instance that answers a request."""
    for each in operations_of(kind):
        takes_photo = "photo" in each.parameters
        media = each.files or {"application/json": get_type_hints(each.function)["return"]}
        app.add_api_route(
            each.path,
            _endpoint(each, service_of),
            methods=[each.method],
            name=each.function.__name__,
            description=inspect.getdoc(each.function),
            tags=[tag],
            response_class=Response,
            responses=answers(media) | (schemas.PHOTO_FAILURES if takes_photo else schemas.FAILURES),
            openapi_extra={"x-who": each.who}
            | (_FILE_BODY if _takes_file(each) or _takes_bytes(each) else {}),
        )


def _takes_file(operation: Operation) -> bool:
    return "path" in operation.parameters and operation.method != "GET"


def _takes_bytes(operation: Operation) -> bool:
    return "content" in operation.parameters and "photo" not in operation.parameters


def _endpoint(operation: Operation, service_of: Callable[[Request], Service]) -> Callable[..., Any]:
    """The operation runs on a thread, so that the database never holds up other requests."""

    async def endpoint(request: Request, **given: Any) -> Response:
        codes = codes_of(request.scope)
        if _takes_bytes(operation):
            given["content"] = await _whole_body(request)
        if codes is not None and operation.method != "GET":  # the game may have moved on as the body arrived
            await run_in_threadpool(
                check_write, request.app.state.club, codes, operation.who, request.path_params
            )
        service = service_of(request).for_caller(Caller(codes is None, url_prefix(request.scope)))

        def call(**more: Any) -> Any:
            return operation.call(service, given | more)

        if "photo" in operation.parameters:
            return await answer_on_worker(
                request, given["body"].image, partial(_with_photo, call, given["body"])
            )
        if _takes_file(operation):
            return await _with_upload(call, request)
        if "path" in operation.parameters:
            return await run_in_threadpool(_download, call, *operation.files)
        return await run_in_threadpool(
            lambda: _response(call(), operation, is_versioned=bool(given.get("v")))
        )

    vars(endpoint)["__signature__"] = inspect.Signature(list(_parameters(operation)))
    return endpoint


def _parameters(operation: Operation) -> Iterator[Parameter]:
    """The request, as FastAPI is to parse and describe it."""
    named, body = partial(Parameter, kind=Parameter.KEYWORD_ONLY), operation.body
    yield named("request", annotation=Request)
    for name, parameter in operation.parameters.items():
        if name not in _FROM_THE_HOST:
            yield parameter.replace(kind=Parameter.KEYWORD_ONLY)
    if "photo" in operation.parameters:
        form = create_model(f"{body.__name__}Form", __base__=(schemas.PhotoForm, body)) if body else None
        yield named("body", annotation=Annotated[form or schemas.PhotoForm, Form(media_type=MULTIPART)])
    elif body and operation.method == "DELETE":  # field by field, as a model would refuse `token` as unknown
        yield from (
            named(name, annotation=each.annotation, default=None) for name, each in body.model_fields.items()
        )
    elif body:
        yield (
            named("body", annotation=body)
            if operation.needs_body
            else named("body", annotation=body | None, default=None)
        )


def _response(answer: Any, operation: Operation, is_versioned: bool) -> Response:
    """A page opens in the browser, and any other file with a name is saved. A path is sent in ranges."""
    if isinstance(answer, Response):
        return answer
    if isinstance(answer, Path):
        return FileResponse(answer, media_type=next(iter(operation.files)))
    if isinstance(answer, bytes):
        caching = {"Cache-Control": "private, max-age=86400"} if is_versioned else {}
        return Response(answer, 200, caching, next(iter(operation.files)))
    if not isinstance(answer, ExportFile):
        return json_response(answer, headers=_NOT_KEPT)
    is_page = answer.media_type == "text/html"
    headers = {"Content-Disposition": f'{"inline" if is_page else "attachment"}; filename="{answer.name}"'}
    headers |= _NOT_KEPT | (STANDALONE_HEADERS if is_page else {})
    return Response(answer.content, 200, headers, answer.media_type)


def _with_photo(call: _Call, form: schemas.PhotoForm) -> Any:
    content = upload_bytes(form.image)
    return call(photo=open_photo(content, upload_name(form.image)), content=content)


async def _whole_body(request: Request) -> bytes:
    try:
        return await request.body()
    except ClientDisconnect:
        raise UnreadableError(_CUT_OFF) from None


async def _with_upload(call: _Call, request: Request) -> Response:
    try:
        with TemporaryDirectory() as folder:
            with Path(folder, "upload").open("wb") as file:
                async for chunk in request.stream():
                    await run_in_threadpool(file.write, chunk)
            return json_response(await run_in_threadpool(call, path=Path(file.name)))
    except OSError as error:
        raise upload_not_stored(error) from None
    except ClientDisconnect:
        raise UnreadableError(_CUT_OFF) from None


def _download(call: _Call, media_type: str) -> Response:
    """The operation writes the file, and returns the name to save it under."""
    folder = TemporaryDirectory()  # removed with its last reference, should the download never finish
    path = Path(folder.name, "download")
    headers = {"Content-Disposition": f'attachment; filename="{call(path=path)}"'}

    def chunks() -> Iterator[bytes]:
        with folder, path.open("rb") as file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")

    return StreamingResponse(
        chunks(), 200, headers | {"Content-Length": str(path.stat().st_size)}, media_type
    )
