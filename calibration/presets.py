"""What is known beforehand about each kind of board."""

from dataclasses import dataclass
from typing import Literal

# Every fit is made with the outer ring at this radius, the tournament one; a preset may then rescale it.
OUTER_RING_MM = 304.8


@dataclass(frozen=True)
class Preset:
    """A kind of board. Where the ring sizes are not fixed, the scale comes from the disc."""

    disc_mm: float
    disc_height_mm: float
    hole_mm: float
    rings_are_fixed: bool
    open_board: Literal["touching", "inside"] = "touching"  # how its rules judge a shot at an open board


PRESETS: dict[str, Preset] = {
    "tournament": Preset(disc_mm=31.75, disc_height_mm=9.5, hole_mm=34.9, rings_are_fixed=True),
    "traditional": Preset(disc_mm=28.6, disc_height_mm=10.3, hole_mm=31.8, rings_are_fixed=False),
    # The Crokette's hole is unpublished: this is the disc plus the tenth that the other boards allow.
    "crokette": Preset(
        disc_mm=19.0, disc_height_mm=4.5, hole_mm=21.0, rings_are_fixed=False, open_board="inside"
    ),
}
