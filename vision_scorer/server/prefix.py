"""Serving under a path prefix, which an ASGI server or a parent application gives as `root_path`."""

from urllib.parse import quote

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def url_prefix(scope: Scope) -> str:
    """The prefix with no trailing slash, percent-encoded and so safe in a header, JSON or HTML."""
    return quote(scope.get("root_path", "").rstrip("/"))


def route_path(scope: Scope) -> str:
    """The request's path within this application. Some servers put the prefix in `path`, and some do not."""
    path: str = scope["path"]
    root = scope.get("root_path", "")
    return path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path


class Prefix:
    """Middleware that sends the bare prefix on to the page."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope.get("root_path"):
            return await self._app(scope, receive, send)
        prefix, root = url_prefix(scope), scope["root_path"]
        if root.endswith("/"):  # uvicorn then doubles the slash
            path = scope["path"].replace(f"{root}/", root, 1)
            scope = {**scope, "root_path": root.rstrip("/"), "path": path}
        if not route_path(scope):
            query = scope["query_string"].decode("latin-1")
            return await RedirectResponse(f"{prefix}/" + f"?{query}" * bool(query))(scope, receive, send)
        await self._app(scope, receive, send)
