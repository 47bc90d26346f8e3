"""`crokinole serve`: the phone page, the scoreboard and the HTTP API."""

import os
import sys
from types import FrameType
from typing import TYPE_CHECKING, Annotated

import typer

import vision_scorer
from vision_scorer.cli import terminal
from vision_scorer.cli.flags import WatchedBoxOption
from vision_scorer.cli.match_options import DataOption
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.inputs.options import parse_board_options

if TYPE_CHECKING:
    import socket

    from fastapi import FastAPI

DEFAULT_PORT = 8000
LOOPBACK, ALL_ADDRESSES = "127.0.0.1", "0.0.0.0"
SHUTDOWN_GRACE_S = 5  # lets a score finish, within the ten seconds that container engines allow
LISTEN_BACKLOG = 2048  # connections that wait in the kernel, where they hold no descriptor
QUIET_ZONE_MODULES = 2  # the margin round the QR code


def serve(
    lan: Annotated[
        bool, typer.Option("--lan", help="Let phones on this network in, and show the QR code for them.")
    ] = False,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE", help="Keep score from a camera's number, a stream's address or a video."
        ),
    ] = None,
    calibration: Annotated[
        str | None, typer.Option(metavar="FILE", help="The camera's table, from 'crokinole calibrate'.")
    ] = None,
    box: WatchedBoxOption = None,
    data: DataOption = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help=f"Address to listen on. Any but {LOOPBACK} needs the token."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Port to listen on; 0 picks a free one.")
    ] = DEFAULT_PORT,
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
        if calibration and camera is None:
            raise BadOptionError("--calibration describes a camera's table, so it needs --camera.")
        if box and camera is None:
            raise BadOptionError("--box chooses the board that a camera watches, so it needs --camera.")
        hint = parse_board_options(None, None, box, [])["hint"]
        if token and reset_token:
            raise BadOptionError(f"The token comes from {access.TOKEN_VARIABLE}. Change it there.")
        profile = vision_scorer.Profile.load(calibration) if calibration else None
    with _listen(host or (ALL_ADDRESSES if lan else LOOPBACK), port) as listener:
        try:
            if reset_token:
                access.saved_token(folder, reset=True)
            if lan or not access.is_loopback(listener.getsockname()[0]):
                token = token or access.saved_token(folder)
            app = create_app(data=folder, token=token)
            app.state.listening_host = listener.getsockname()[0]
            app.state.store.ids()  # a folder that cannot be read is reported at the start, not in mid-match
            if camera is not None:
                from vision_scorer.live.camera_driver import CameraDriver
                from vision_scorer.live.table_follower import TableFollower

                app.state.camera = CameraDriver(
                    camera, app.state.store, app.state.events.publish, profile, hint
                )
                app.state.follower = TableFollower(app.state.camera, app.state.club.camera_match)
        except ScorerError as error:
            terminal.stop(error.message)
        _print_addresses(listener.getsockname()[0], listener.getsockname()[1], token, with_qr_code=lan)
        _run(app, listener)


def _listen(host: str, port: int) -> "socket.socket":
    """A listening socket. It is opened here and not by Uvicorn, so that a failure gets a plain message."""
    import socket

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both_families = host == "::" and socket.has_dualstack_ipv6()  # the QR code has an IPv4 address
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both_families)
    except (OSError, TypeError) as error:  # a host name that cannot be encoded is a TypeError
        why = terminal.reason(error).partition(" (while")[0]
        terminal.stop(f"Cannot listen on {host} port {port}: {why}. Choose another --port or --host.")
    # Connections inherit this. Without it each answer on a kept-alive one waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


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


def _run(app: "FastAPI", listener: "socket.socket") -> None:
    """Serve until interrupted."""
    import uvicorn

    from vision_scorer.server.connections import ACCEPTED_AT_ONCE, LimitedProtocol, raise_descriptor_limit

    class Server(uvicorn.Server):
        async def startup(self, sockets: "list[socket.socket] | None" = None) -> None:
            await super().startup(sockets)
            listener.listen(LISTEN_BACKLOG)  # asyncio set it to the number that it accepts at once

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            app.state.events.close()
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        app,
        loop="asyncio",
        http=LimitedProtocol,
        ws="none",
        backlog=ACCEPTED_AT_ONCE,
        timeout_graceful_shutdown=SHUTDOWN_GRACE_S,
        access_log=False,  # it would record the token, and scroll the QR code away
        log_level="warning",
    )
    raise_descriptor_limit()
    Server(config).run(sockets=[listener])
