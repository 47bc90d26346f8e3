"""Access control: this computer alone, or whoever holds the token, and never another website."""

import hashlib
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vision_scorer.server.access import is_loopback
from vision_scorer.server.failures import refusal
from vision_scorer.server.pages import PAGES, locked_page
from vision_scorer.server.prefix import route_path, url_prefix

HEALTH_PATH = "/healthz"  # the one route that needs no token
COOKIE_MAX_AGE_S = 400 * 24 * 3600  # the longest that browsers allow

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'self'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """Middleware that refuses requests that may not be made, and adds security headers to every response.

    With a token DNS rebinding gains nothing, so any Host is accepted.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token
        # Browsers share cookies between ports, so two servers on one computer need two names.
        self._cookie = f"crokinole_{hashlib.sha256((token or '').encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
                if self._is_token(request.query_params.get("token")):
                    cookie = f"{self._cookie}={self._token}; Max-Age={COOKIE_MAX_AGE_S}"
                    headers.append("Set-Cookie", f"{cookie}{_cookie_path(scope)}; HttpOnly; SameSite=Lax")
            await send(message)

        refused = None if route_path(scope) == HEALTH_PATH else self._refusal(request)
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        """The 401 or 403 for this request, or None when it is allowed."""
        is_page = request.method == "GET" and route_path(request.scope) in PAGES
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_page
        if from_elsewhere or (origin is not None and origin.partition("://")[2].lower() != host.lower()):
            return refusal(403, "forbidden", "Another website cannot use this server. Open its own page.")
        if self._token is None:
            if is_loopback(_host_name(host)) and (request.client is None or is_loopback(request.client.host)):
                return None
            advice = "Open it there as 127.0.0.1, or ask whoever runs it to share it on the network."
            return refusal(403, "forbidden", f"This server answers only its own computer. {advice}")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        offered = (request.query_params.get("token"), request.cookies.get(self._cookie))
        if any(map(self._is_token, (*offered, bearer if scheme.lower() == "bearer" else None))):
            return None
        advice = "Scan the QR code on the scorer's computer, or open the address beside it."
        challenge = {"WWW-Authenticate": "Bearer"}
        if is_page:
            return locked_page(challenge)
        return refusal(401, "no_token", f"The access token is missing or has been reset. {advice}", challenge)

    def _is_token(self, offered: str | None) -> bool:
        if not (self._token and offered):
            return False
        return secrets.compare_digest(offered.encode(errors="replace"), self._token.encode())


def _cookie_path(scope: Scope) -> str:
    """The attribute that limits the cookie to this application, so that others on its host get no token."""
    if prefix := url_prefix(scope):
        return f"; Path={prefix}"
    # With none, a browser takes the page's own folder, which includes any prefix that a proxy stripped.
    return "" if route_path(scope) in PAGES else "; Path=/"


def _host_name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
