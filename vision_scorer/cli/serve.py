"""`crokinole serve`: the phone page, the scoreboard and the HTTP API."""

import os
import sys
from typing import Annotated

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.camera_options import CameraOptions, start_cameras
from vision_scorer.cli.listening import LOOPBACK, PortOption, listen, run_server
from vision_scorer.cli.match_options import DataOption
from vision_scorer.errors import BadOptionError, ScorerError

DEFAULT_PORT = 8000
ALL_ADDRESSES = "0.0.0.0"
QUIET_ZONE_MODULES = 2  # the margin round the QR code


def serve(
    cameras: CameraOptions,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let phones on this network in, and show the QR code for them.")
    ] = False,
    data: DataOption = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help=f"Address to listen on. Any but {LOOPBACK} needs the token."),
    ] = None,
    port: PortOption = DEFAULT_PORT,
    reset_token: Annotated[
        bool, typer.Option("--reset-token", help="Make a new access token. Every phone must scan again.")
    ] = False,
) -> None:
    """Serve the phone page, the live scoreboard and the HTTP API."""
    from vision_scorer.server import access
    from vision_scorer.server.app import create_app
    from vision_scorer.system.data_folder import data_folder

    with terminal.usage_errors():
        token, folder = access.chosen_token(), data_folder(data)
        if token and reset_token:
            raise BadOptionError(f"The token comes from {access.TOKEN_VARIABLE}. Change it there.")
        sources = cameras.sources()
    with listen(host or (ALL_ADDRESSES if lan else LOOPBACK), port, "--port or --host") as listener:
        try:
            if reset_token:
                access.saved_token(folder, reset=True)
            if lan or not access.is_loopback(listener.getsockname()[0]):
                token = token or access.saved_token(folder)
            app = create_app(data=folder, token=token)
            app.state.listening_host = listener.getsockname()[0]
            app.state.store.ids()  # a folder that cannot be read is reported at the start, not in mid-match
            start_cameras(app.state.cameras, sources)
        except ScorerError as error:
            terminal.stop(error.message)
        _print_addresses(listener.getsockname()[0], listener.getsockname()[1], token, with_qr_code=lan)
        run_server(app, listener, app.state.events.close)


def _print_addresses(host: str, port: int, token: str | None, with_qr_code: bool) -> None:
    """Print the server's addresses, and a QR code for phones if asked."""
    from vision_scorer.server.access import EVERY_ADDRESS, lan_addresses

    def url(address: str, path: str = "/") -> str:
        root = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        return f"{root}{path}?token={token}" if token else root + path.rstrip("/")

    everywhere = host in EVERY_ADDRESS
    here = {ALL_ADDRESSES: LOOPBACK, "::": "::1"}.get(host, host)
    terminal.print_status(f"Serving on {url(here)} (Ctrl-C stops it)")
    terminal.print_status(f"Scoreboard: {url(here, '/scoreboard')}")
    terminal.print_status(f"A club night's TV page: {url(here, '/room')}")
    if not token:
        terminal.print_status("To use a phone, start again with --lan.")
    if with_qr_code:
        addresses = lan_addresses() if everywhere else [host]
        if not addresses:
            terminal.print_status("This computer is on no network. Join the phone's Wi-Fi, and start again.")
            return
        _print_qr_code(url(addresses[0]))
        terminal.print_status(f"Scan this with a phone on the same Wi-Fi, or open {url(addresses[0])}")
        for address in addresses[1:]:
            terminal.print_status(f"If that fails, try {url(address)}")
        terminal.print_status("This code is the organiser's: it can change and delete everything.")
        terminal.print_status("At a club night, give the players and the TV the event's table codes instead.")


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
