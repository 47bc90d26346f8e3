"""`crokinole serve`: the phone page, the scoreboard and the HTTP API."""

import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.camera_options import CameraOptions, start_cameras
from vision_scorer.cli.listening import LOOPBACK, PortOption, listen, run_server
from vision_scorer.cli.match_options import DataOption
from vision_scorer.errors import BadOptionError, ScorerError

if TYPE_CHECKING:
    from vision_scorer.server.certificates import ServerCertificate

DEFAULT_PORT = 8000
ALL_ADDRESSES = "0.0.0.0"
QUIET_ZONE_MODULES = 2  # the margin round the QR code


def serve(
    cameras: CameraOptions,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let phones on this network in, add HTTPS, and show a QR code.")
    ] = False,
    data: DataOption = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help=f"Address to listen on. Any but {LOOPBACK} needs the token."),
    ] = None,
    port: PortOption = DEFAULT_PORT,
    certificate: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The club's own certificate for HTTPS, with its chain, as PEM."),
    ] = None,
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The certificate's private key, if it has its own file."),
    ] = None,
    reset_token: Annotated[
        bool, typer.Option("--reset-token", help="Make a new access token. Every phone must scan again.")
    ] = False,
) -> None:
    """Serve the phone page, the live scoreboard and the HTTP API."""
    from vision_scorer.server import access
    from vision_scorer.server.app import create_app
    from vision_scorer.server.certificates import club_certificate, saved_certificate
    from vision_scorer.system.data_folder import data_folder

    with terminal.usage_errors():
        token, folder = access.chosen_token(), data_folder(data)
        if token and reset_token:
            raise BadOptionError(f"The token comes from {access.TOKEN_VARIABLE}. Change it there.")
        if key and not certificate:
            raise BadOptionError("--key is the key of a certificate, so it needs --certificate.")
        sources = cameras.sources()
    with listen(host or (ALL_ADDRESSES if lan else LOOPBACK), port, "--port or --host") as listener:
        bound, port = listener.getsockname()[:2]
        here = {ALL_ADDRESSES: LOOPBACK, "::": "::1"}.get(bound, bound)
        addresses = access.lan_addresses() if bound in access.EVERY_ADDRESS else [bound]
        is_shared, https = lan or not access.is_loopback(bound), None
        try:
            if certificate:
                https = club_certificate(certificate, key or certificate, [host or here, *addresses])
            if reset_token:
                access.saved_token(folder, reset=True)
            if is_shared:
                token = token or access.saved_token(folder)
                https = https or saved_certificate(folder, [*addresses, here])
            app = create_app(data=folder, token=token)
            app.state.listening_host, app.state.certificate = bound, https
            app.state.store.ids()  # a folder that cannot be read is reported at the start, not in mid-match
            start_cameras(app.state.cameras, sources)
        except ScorerError as error:
            terminal.stop(error.message)
        links = ServerLinks(port, token, https)
        _print_pages(links, here)
        if https and is_shared:
            _print_for_phones(links, [https.host] if https.host else addresses, with_qr_code=lan)
            _print_certificate(https)
        run_server(app, listener, app.state.events.close, https.context if https else None)


@dataclass(frozen=True)
class ServerLinks:
    """The organiser's addresses, which hold the token."""

    port: int
    token: str | None
    certificate: "ServerCertificate | None"

    def url(self, scheme: str, host: str, path: str = "/") -> str:
        from vision_scorer.server.access import root_url

        if scheme == "https" and self.certificate:
            host = self.certificate.host or host
        root = root_url(scheme, host, self.port)
        return f"{root}{path}?token={self.token}" if self.token else root + path.rstrip("/")


def _print_pages(links: ServerLinks, host: str) -> None:
    from vision_scorer.server.access import is_loopback

    url = partial(links.url, "http" if is_loopback(host) else "https", host)
    terminal.print_status(f"Serving on {url()} (Ctrl-C stops it)")
    terminal.print_status(f"Scoreboard: {url('/scoreboard')}")
    terminal.print_status(f"A club night's TV page: {url('/room')}")
    if not links.token:
        terminal.print_status("To use a phone, start again with --lan.")


def _print_for_phones(links: ServerLinks, hosts: list[str], with_qr_code: bool) -> None:
    if not hosts:
        terminal.print_status("This computer is on no network. Join the phone's Wi-Fi, and start again.")
        return
    first, *others = (links.url("https", host) for host in hosts)
    if not with_qr_code:
        terminal.print_status(f"On another device, open {first}")
        return
    _print_qr_code(first)
    terminal.print_status(f"Scan this with a phone on the same Wi-Fi, or open {first}")
    for other in others:
        terminal.print_status(f"If that fails, try {other}")
    terminal.print_status("This code is the organiser's: it can change and delete everything.")
    terminal.print_status("At a club night, give the players and the TV the event's table codes instead.")


def _print_certificate(certificate: "ServerCertificate") -> None:
    if certificate.is_self_signed:
        terminal.print_status(
            "The phone will warn that the connection is not private, as no authority signed its certificate."
        )
        terminal.print_status(
            "In Safari tap Show Details, then 'visit this website'. In Chrome tap Advanced, then Proceed."
        )
        terminal.print_status(f"The certificate's SHA-256 fingerprint is {certificate.fingerprint}")


def _print_qr_code(url: str) -> None:
    """White on black whatever the terminal's own colours, as some phones cannot read a code reversed."""
    import io

    import segno

    drawn = io.StringIO()
    has_blocks = (sys.stderr.encoding or "").lower().startswith("utf")
    segno.make(url, error="l", micro=False).terminal(drawn, QUIET_ZONE_MODULES, compact=has_blocks)
    colours, reset = ("\x1b[97;40m", "\x1b[0m") if sys.stderr.isatty() and os.name != "nt" else ("", "")
    for line in drawn.getvalue().splitlines():
        print(f"{colours}{line}{reset}", file=sys.stderr, flush=True)
