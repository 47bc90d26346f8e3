"""Access control: this computer alone, or whoever holds the token or a code, and never another website."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from urllib.parse import urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vision_scorer.club.service import ClubService
from vision_scorer.errors import ScorerError
from vision_scorer.matches.operations import ForbiddenError, Operation
from vision_scorer.server.access import is_loopback
from vision_scorer.server.failures import NoTokenError, failure_response, refusal
from vision_scorer.server.pages import OPENED_PATHS, locked_page
from vision_scorer.server.prefix import route_path, url_prefix
from vision_scorer.server.schemes import is_needlessly_plain, secure_root
from vision_scorer.server.table_access import CODES_KEY, VOID_CODE, check_route, grants_of

HEALTH_PATH = "/healthz"  # the one route that needs no token
OVERLAY_PATH = "/overlay"  # OBS cannot accept a certificate's warning, so this page may stay on plain HTTP
COOKIE_MAX_AGE_S = 400 * 24 * 3600  # the longest that browsers allow
CODE_COOKIE_MAX_AGE_S = 3 * 24 * 3600  # outlasts a weekend's tournament
MAX_CODES = 32  # looked up for one request: a player gathers one for each table that they sit at
_CODE = re.compile(r"[A-Za-z0-9_-]{1,200}")
_TABLE_NUMBER = re.compile(r"[0-9]{1,3}")  # which a page may be given under the same name as a code

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'self'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class OriginGuard:
    """Middleware that refuses other websites, and adds security headers to every response.

    Unless the server `has_token` it refuses other computers too. With a token DNS rebinding gains nothing, so
    any Host is accepted.
    """

    def __init__(self, app: ASGIApp, has_token: bool) -> None:
        self._app, self._has_token = app, has_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refused = route_path(scope) != HEALTH_PATH and self._refusal(Request(scope))
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        site = request.headers.get("sec-fetch-site")
        from_elsewhere = site in ("cross-site", "same-site") and not _is_page(request)
        schemes = {request.scope["scheme"], "https"}  # a TLS proxy may not say that it is one
        own_origins = [f"{scheme}://{host.lower()}" for scheme in schemes]
        if from_elsewhere or (origin is not None and origin.lower() not in own_origins):
            return refusal(403, "forbidden", "Another website cannot use this server. Open its own page.")
        is_local = is_loopback(_host_name(host)) and (not request.client or is_loopback(request.client.host))
        if self._has_token or is_local:
            return None
        advice = "Open it there as 127.0.0.1, or ask whoever runs it to share it on the network."
        return refusal(403, "forbidden", f"This server answers only its own computer. {advice}")


class TokenGuard:
    """Middleware that allows everything with the token, and with a code what `table_access.py` lets by."""

    def __init__(self, app: ASGIApp, token: str, club: ClubService, operations: Sequence[Operation]) -> None:
        self._app, self._token, self._club, self._operations = app, token, club, operations
        # Browsers share cookies between ports, so two servers on one computer need two names.
        self._cookie = f"crokinole_{hashlib.sha256(token.encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        leaks_token = self._leaks_token(request)
        cookies = [f"{self._cookie}=; Max-Age=0"] if leaks_token else self._token_cookies(request)

        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for cookie in cookies:
                    headers.append("Set-Cookie", f"{cookie}{_cookie_path(scope)}; HttpOnly; SameSite=Lax")
            await send(message)

        refused = None
        if leaks_token and _scanned_code(request) is None:
            refused = self._redirect_to_https(request)
        elif leaks_token or (route_path(scope) != HEALTH_PATH and not self._holds_token(request)):
            codes = self._offered_codes(request)
            scope = {**scope, CODES_KEY: codes}
            refused = await self._refusal_of_codes(request, codes, cookies)
        await (refused or self._app)(scope, receive, send_with_cookies)

    def _leaks_token(self, request: Request) -> bool:
        """Whether a browser has opened a page that would go on sending the token in the clear."""
        is_browser = _is_page(request) and "text/html" in request.headers.get("accept", "")
        may_move = is_browser and route_path(request.scope) != OVERLAY_PATH
        return may_move and self._in_address_or_cookie(request) and is_needlessly_plain(request)

    def _redirect_to_https(self, request: Request) -> Response:
        page = url_prefix(request.scope) + route_path(request.scope)
        query = urlencode({**request.query_params, "token": self._token})
        return RedirectResponse(f"{secure_root(request)[0]}{page}?{query}")

    def _token_cookies(self, request: Request) -> list[str]:
        """The cookie to set, if any. Unless it is Secure, a browser sends it to a table's plain link too."""
        cookie = f"{self._cookie}={self._token}"
        in_address = self._is_token(request.query_params.get("token"))
        if request.scope["scheme"] == "https":
            is_due = in_address or (_is_page(request) and self._in_address_or_cookie(request))
            return [f"{cookie}; Max-Age={COOKIE_MAX_AGE_S}; Secure"] if is_due else []
        if in_address and is_needlessly_plain(request):
            return [cookie] if route_path(request.scope) == OVERLAY_PATH else []
        return [f"{cookie}; Max-Age={COOKIE_MAX_AGE_S}"] if in_address else []

    async def _refusal_of_codes(
        self, request: Request, codes: list[str], cookies: list[str]
    ) -> Response | None:
        """The answer to a request with no token, or None when a code allows it. Adds that to `cookies`."""
        scanned = _scanned_code(request)
        if not codes and scanned is None:
            advice = "Scan the QR code on the scorer's computer, or open the address beside it."
            error = NoTokenError(f"The access token is missing or has been reset. {advice}")
            return locked_page(has_void_code=False) if _is_page(request) else failure_response(error)

        def check() -> None:
            if scanned is not None:
                if not (grant := _CODE.fullmatch(scanned) and self._club.table_grant(scanned)):
                    raise NoTokenError(VOID_CODE)
                name = f"{self._cookie}_{grant.table or 'room'}"
                cookies.append(f"{name}={scanned}; Max-Age={CODE_COOKIE_MAX_AGE_S}")
            check_route(
                grants_of(self._club, codes), self._operations, request.method, route_path(request.scope)
            )

        try:
            await run_in_threadpool(check)
        except (NoTokenError, ForbiddenError) as error:
            return locked_page(has_void_code=True) if _is_page(request) else failure_response(error)
        except ScorerError as error:
            return failure_response(error)
        return None

    def _offered_codes(self, request: Request) -> list[str]:
        """The one in the address, then those in cookies. A browser sends its newest cookie last."""
        kept = [code for name, code in request.cookies.items() if name.startswith(f"{self._cookie}_")]
        offered = dict.fromkeys([_scanned_code(request) or "", *reversed(kept)])
        return list(filter(_CODE.fullmatch, offered))[:MAX_CODES]

    def _holds_token(self, request: Request) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        return self._in_address_or_cookie(request) or (scheme.lower() == "bearer" and self._is_token(bearer))

    def _in_address_or_cookie(self, request: Request) -> bool:
        return any(
            map(self._is_token, (request.query_params.get("token"), request.cookies.get(self._cookie)))
        )

    def _is_token(self, offered: str | None) -> bool:
        if not offered:
            return False
        return secrets.compare_digest(offered.encode(errors="replace"), self._token.encode())


def _is_page(request: Request) -> bool:
    return request.method == "GET" and route_path(request.scope) in OPENED_PATHS


def _scanned_code(request: Request) -> str | None:
    table = request.query_params.get("table")
    return None if table is None or _TABLE_NUMBER.fullmatch(table) else table


def _cookie_path(scope: Scope) -> str:
    """The attribute that limits the cookie to this application, so that others on its host get no token."""
    if prefix := url_prefix(scope):
        return f"; Path={prefix}"
    # With none, a browser takes the page's own folder, which includes any prefix that a proxy stripped.
    return "" if route_path(scope) in OPENED_PATHS else "; Path=/"


def _host_name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
