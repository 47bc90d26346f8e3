"""Serving under a path prefix, which an ASGI server or a parent application gives as `root_path`."""

from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# As json.dumps writes the start of a picture's address. No user's text matches, as its quotes are escaped.
_PICTURE_URL = '"url": "{prefix}/v1/matches/'
_TYPES_WITH_PICTURES = ("application/json", "text/event-stream")


def url_prefix(scope: Scope) -> str:
    """The prefix with no trailing slash, percent-encoded and so safe in a header, JSON or HTML."""
    return quote(scope.get("root_path", "").rstrip("/"))


def route_path(scope: Scope) -> str:
    """The request's path within this application. Some servers put the prefix in `path`, and some do not."""
    path: str = scope["path"]
    root = scope.get("root_path", "")
    return path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path


class Prefix:
    """Middleware that sends the bare prefix on to the page, and puts the prefix in pictures' addresses."""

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
        old, new = (_PICTURE_URL.format(prefix=each).encode() for each in ("", prefix))
        has_pictures = False

        async def send_prefixed(message: Message) -> None:
            nonlocal has_pictures
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if has_pictures := headers.get("content-type", "").startswith(_TYPES_WITH_PICTURES):
                    del headers["content-length"]
            elif has_pictures and "body" in message:  # each holds a whole answer, or whole events
                message["body"] = message["body"].replace(old, new)
            await send(message)

        await self._app(scope, receive, send_prefixed)
