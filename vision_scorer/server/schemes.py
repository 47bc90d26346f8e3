"""One port takes both HTTP and HTTPS. These give the address that a request opened, in either scheme."""

import re

from starlette.requests import Request

from vision_scorer.server.access import is_loopback, root_url

DEFAULT_PORTS = {"http": 80, "https": 443}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-proto")
_HOST_AND_PORT = re.compile(r"(?:([\w.-]+)|\[([0-9a-f:.]+)\])(?::([0-9]{1,5}))?", re.I | re.ASCII)


def plain_root(request: Request) -> str:
    """The scheme, host and port at which no browser warns. Behind a proxy they are as opened."""
    if opened := _opened_directly(request):
        return root_url("http", *opened)
    return _as_opened(request)


def secure_root(request: Request) -> tuple[str | None, bool]:
    """The scheme, host and port for HTTPS, if there are any, and whether a browser warns there."""
    if opened := _opened_directly(request):
        certificate, (host, port) = request.app.state.certificate, opened
        return root_url("https", certificate.host or host, port), certificate.is_self_signed
    return _as_opened(request) if request.scope["scheme"] == "https" else None, False


def is_needlessly_plain(request: Request) -> bool:
    """Whether the request crossed the network as plain HTTP, to a server that has HTTPS."""
    opened = request.scope["scheme"] == "http" and _opened_directly(request)
    # A browser sends Sec-Fetch-Site only where it sees a secure address, such as a TLS proxy's.
    return bool(opened and not is_loopback(opened[0]) and "sec-fetch-site" not in request.headers)


def _opened_directly(request: Request) -> tuple[str, int] | None:
    """The host and port as the client knows them. None behind a proxy, or if the server has no HTTPS."""
    parts = _HOST_AND_PORT.fullmatch(request.headers.get("host", ""))
    if not (request.app.state.certificate and parts) or any(map(request.headers.get, _PROXY_HEADERS)):
        return None
    scheme, port = request.scope["scheme"], parts[3]
    if scheme == "http" and not port and request.scope["server"][1] != DEFAULT_PORTS[scheme]:
        return None  # a proxy that passes on nothing but Host
    return parts[1] or parts[2], int(port or DEFAULT_PORTS[scheme])


def _as_opened(request: Request) -> str:
    return f"{request.base_url.scheme}://{request.base_url.netloc}"
