"""The pages and their files, served from memory so that no request ever becomes a path."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from vision_scorer.matches.errors import NotFoundError
from vision_scorer.server.code_sheet import JOIN_PATH, code_link
from vision_scorer.server.failures import CHALLENGE
from vision_scorer.server.prefix import route_path, url_prefix
from vision_scorer.server.reference import reference_page

PAGES = {
    "/": "phone.html",
    "/scoreboard": "scoreboard.html",
    "/overlay": "overlay.html",
    "/room": "room.html",
}
OPENED_PATHS = (*PAGES, JOIN_PATH)  # what a person opens, as against what a page asks for
# For a page that is whole in itself: it may have a style of its own, and no script.
STANDALONE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}
# Not asked of the system: Windows often has JavaScript down as plain text, which browsers will not run.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@cache
def _files() -> dict[str, bytes]:
    root = Path(__file__).parents[1] / "web"
    served = (path for path in root.rglob("*") if path.suffix[1:] in _TYPES)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in served}


def is_page_or_its_file(path: str) -> bool:
    return path in OPENED_PATHS or (path.startswith("/web/") and path.removeprefix("/web/") in _files())


@router.get("/docs")
def reference(request: Request) -> Response:
    return Response(reference_page(request.app.openapi()), 200, STANDALONE_HEADERS, _TYPES["html"])


@router.get("/web/{name:path}")
async def web_file(name: str) -> Response:
    if name not in _files():
        raise NotFoundError("There is no such file. The page is at /.")
    return Response(_files()[name], media_type=_TYPES[name.rpartition(".")[2]])


async def page(request: Request) -> Response:
    path, prefix = route_path(request.scope), url_prefix(request.scope)
    html = _files()[PAGES[path]]
    if prefix and path == "/":  # a proxy may pass the prefix on as "/" whether or not it ended in a slash
        html = html.replace(b"<head>", f'<head><base href="{prefix}/">'.encode(), 1)
    return Response(html, media_type=_TYPES["html"])


for _path in PAGES:
    router.add_api_route(_path, page)


@router.get(JOIN_PATH)
def join(request: Request, table: str = "") -> Response:
    """Send a browser on to the page that its code is for."""
    if grant := request.app.state.club.table_grant(table):
        return RedirectResponse(code_link(".", grant.event_id, grant.table, table))
    return locked_page(has_void_code=True)


def locked_page(has_void_code: bool) -> Response:
    """The 401 page. It loads no other file, since a browser without the token could fetch none."""
    html = _files()["void-code.html" if has_void_code else "locked.html"]
    return Response(html, 401, CHALLENGE | STANDALONE_HEADERS, "text/html")
