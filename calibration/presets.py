"""What is known beforehand about each kind of board."""

from dataclasses import dataclass
from typing import Literal

# Every fit is made with the outer ring at this radius, the tournament one; a preset may then rescale it.
OUTER_RING_MM = 304.8


@dataclass(frozen=True)
class Preset:
    """A kind of board, with None for what is unknown. Without its rings, the scale comes from the disc."""

    disc_mm: float
    disc_height_mm: float | None
    hole_mm: float | None
    rings_across_mm: tuple[float | None, float | None, float] | None = None  # inner, middle, outer
    open_board: Literal["touching", "inside"] = "touching"  # how its rules judge a shot at an open board

    @property
    def scale(self) -> float | None:
        """Real millimetres to each one of a fit, when the outer ring's size is known."""
        return self.rings_across_mm[2] / 2 / OUTER_RING_MM if self.rings_across_mm else None


PRESETS: dict[str, Preset] = {
    "tournament": Preset(
        disc_mm=31.75, disc_height_mm=9.5, hole_mm=34.9, rings_across_mm=(203.2, 406.4, 609.6)
    ),
    "traditional": Preset(disc_mm=28.6, disc_height_mm=10.3, hole_mm=31.8),
    # The Crokette's hole is unpublished: this is the disc plus the tenth that the other boards allow.
    "crokette": Preset(disc_mm=19.0, disc_height_mm=4.5, hole_mm=21.0, open_board="inside"),
}
