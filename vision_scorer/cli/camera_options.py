"""The cameras of `crokinole serve`: their flags, and starting them."""

from concurrent.futures import as_completed, wait
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

import vision_scorer
from vision_scorer.cli import terminal
from vision_scorer.cli.camera_passwords import PASSWORD_HELP, warn_of_typed_passwords, with_passwords
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.inputs.options import parse_board_options
from vision_scorer.media.addresses import public_name

if TYPE_CHECKING:
    from vision_scorer.cameras.driver import CameraSource
    from vision_scorer.cameras.group import Cameras

NONE = "none"  # holds the place of a camera that needs no --box or --calibration
OTHERS_WAIT_S = 5.0  # once one camera has a picture, a stream that does not answer holds the start this long
_EACH = f"With several cameras, give one for each, in order, or '{NONE}'."


@dataclass(frozen=True)
class CameraOptions:
    """The flags that describe the cameras."""

    camera: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SOURCE",
            help="Keep score from a camera's number, a stream's address or a video. Give one for each. "
            + PASSWORD_HELP,
        ),
    ] = None
    calibration: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help=f"The camera's table, from 'crokinole calibrate'. {_EACH}"),
    ] = None
    box: Annotated[
        list[str] | None,
        typer.Option(
            metavar="X0,Y0,X1,Y1",
            help=f"With several boards in view: a box round the one to watch, in pixels. {_EACH}",
        ),
    ] = None

    def sources(self) -> "list[CameraSource]":
        """Raises BadOptionError, or BadProfileError."""
        addresses = self.camera or []
        if self.calibration and not addresses:
            raise BadOptionError("--calibration describes a camera's table, so it needs --camera.")
        if self.box and not addresses:
            raise BadOptionError("--box chooses the board that a camera watches, so it needs --camera.")
        from vision_scorer.cameras.driver import CameraSource

        sources = [
            CameraSource.of_address(
                address,
                vision_scorer.Profile.load(table) if table else None,
                parse_board_options(None, None, box, [])["hint"],
            )
            for address, table, box in zip(
                addresses,
                _one_each(self.calibration, len(addresses), "--calibration"),
                _one_each(self.box, len(addresses), "--box"),
                strict=True,
            )
        ]
        devices = [source.device for source in sources]
        for number, device in enumerate(devices, 1):
            if device and (first := devices.index(device) + 1) < number:
                raise BadOptionError(
                    f"Cameras {first} and {number} are the same. Give it once, or a --box for each board."
                )
        warn_of_typed_passwords(addresses)
        # Only now, so that a camera's id neither changes with its password nor tells anything of it.
        return [
            replace(each, address=with_passwords(given))
            for each, given in zip(sources, addresses, strict=True)
        ]


def _one_each(values: list[str] | None, count: int, flag: str) -> list[str | None]:
    if values and len(values) != count:
        raise BadOptionError(
            f"Give {flag} once for each --camera, in the same order, or '{NONE}' for one that needs none."
        )
    return [None if not each or each.lower() == NONE else each for each in values or [""] * count]


def start_cameras(cameras: "Cameras", sources: "list[CameraSource]") -> None:
    """Start the cameras, and say how each has fared. Raises ScorerError if none gives a picture."""
    started = [cameras.add(source) for source in sources]
    tries = [camera.driver.first_try for camera in started]
    has_picture = any(each.exception() is None for each in as_completed(tries))
    wait(tries, OTHERS_WAIT_S)
    if len(tries) == 1:
        return tries[0].result()
    for camera, tried in zip(started, tries, strict=True):
        error = tried.exception() if tried.done() else "It has not answered yet."
        again = " It will be tried until it works." if error and has_picture else ""
        name = f"{camera.name} is {public_name(camera.source.address or '')}."
        terminal.print_status(f"{name} {error}{again}" if error else name)
    if tries and not has_picture:
        raise ScorerError("No camera gives a picture.")
    if overload := cameras.overload():
        terminal.print_status(overload)
