"""Apply the rules to a position, giving the public discs, board and warnings.

These are in real millimetres and full-size pixels.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision_scorer.calibration.board_spelling import given_radius_mm, preset_of
from vision_scorer.calibration.geometry import Array, even_directions, length
from vision_scorer.calibration.presets import PRESETS
from vision_scorer.calibration.view import BoardView
from vision_scorer.discs.detector import CELLS
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.position import DetectedDisc, Position
from vision_scorer.results import HANDS_ADVICE, Board, Disc, LineRule, Point, ScoreWarning
from vision_scorer.rules.discs import RING_POINTS, Call, Line, call_disc
from vision_scorer.rules.round import HOLE_POINTS

RING_POINTS_GIVEN = 24  # in `Board.rings_px`
_FACE_OUTLINE = even_directions(16)  # enough points for the box round a disc's top face

# How lines are measured for a call, and the thresholds of the warnings about the whole board.
HOLE_RADII = 1.15  # a hole looks this much wider than a disc, which sizes discs when none is in view
# A line is not measured where a disc and its shadow may disturb it: within this many disc radii of the
# disc's centre, counted from this many line widths to the side of the paint.
DISTURBED_RADII = 1.15
DISTURBED_LINE_WIDTHS = 2
# A board is not of its preset's kind when a disc or a ring is off by more than this share.
PRESET_DISC_TOLERANCE = 0.12
PRESET_RING_TOLERANCE = 0.025
GIVEN_HOLE_TOLERANCE = 0.25  # wide, as a bevel or a shadow moves the hole's edge
MAX_OVEREXPOSED_SHARE = 0.5  # a lamp's glare covers less; past this the whole picture is too bright


def _rounded_point(xy: Array, digits: int) -> Point:
    return round(float(xy[0]), digits), round(float(xy[1]), digits)


def _join_with_or(options: tuple[object, ...]) -> str:
    return " or ".join(map(str, options))


@dataclass(frozen=True, eq=False)
class ScoredPosition:
    """One picture's position, with each disc's value. `view` maps onto the full-size picture."""

    measurements: Measurements
    position: Position
    view: BoardView
    preset: str | None
    line_rule: LineRule

    @cached_property
    def radius_mm(self) -> float:
        """The radius of a disc, with the outer ring at 304.8 mm."""
        if any(not disc.in_hole for disc in self.position.discs):
            return self.measurements.discs.radius_mm
        if given_mm := given_radius_mm(self.preset):
            return given_mm
        return self.measurements.hole.radius_mm / HOLE_RADII

    @cached_property
    def scale(self) -> float:
        """Real millimetres to each measured one, for which the outer ring is 304.8 mm."""
        known = preset_of(self.preset)
        return (known.scale or known.disc_mm / 2 / self.radius_mm) if known else 1.0

    def board(self) -> Board:
        """The board as a result gives it."""
        rings, scale = self.measurements.board.rings, self.scale
        homography = self.view.board_to_image / self.view.board_to_image[2, 2] / (scale, scale, 1)
        rings_px = self.view.to_image(rings.points_mm(RING_POINTS_GIVEN))
        return Board(
            board_to_image=tuple(tuple(float(f"{value:.8g}") for value in row) for row in homography),
            rings_mm=tuple(round(float(radius_mm * scale), 2) for radius_mm in rings.radii_mm),
            disc_mm=round(2 * self.radius_mm * scale, 2),
            line_rule=self.line_rule,
            line_mm=round(rings.line_mm * scale, 2),
            hole_mm=round(2 * self.measurements.hole.radius_mm * scale, 1),
            tilt_deg=round(self.measurements.board.camera.tilt_deg, 1),
            preset=self.preset,
            lens_k=round(self.view.lens.k, 5),
            rings_px=tuple(tuple(_rounded_point(xy, 1) for xy in ring) for ring in rings_px),
        )

    def call(self, xy_mm: Array, disc_sigma_mm: float) -> tuple[Call, float]:
        """The call for a disc at `xy_mm`, against the nearest line as painted there, and its sigma."""
        board, scale, distance_mm = self.measurements.board, self.scale, float(length(xy_mm))
        lines = [
            Line(radius_mm * scale, board.rings.line_mm * scale)
            for radius_mm in board.rings.radii_mm.tolist()
        ]
        ring = int(np.abs(board.rings.radii_mm - distance_mm).argmin())
        clear_mm = abs(board.rings.radii_mm[ring] - distance_mm) - DISTURBED_LINE_WIDTHS * board.rings.line_mm
        covered_mm = np.sqrt(max((DISTURBED_RADII * self.radius_mm) ** 2 - max(clear_mm, 0) ** 2, 0))
        here = board.line_at(ring, float(np.arctan2(xy_mm[1], xy_mm[0])), covered_mm)
        lines[ring] = Line(here.radius_mm * scale, here.width_mm * scale)
        scale_sigma_mm = self._scale_sigma_mm(abs(distance_mm - here.radius_mm) - here.width_mm / 2)
        sigma_mm = math.hypot(disc_sigma_mm, here.sigma_mm, scale_sigma_mm) * scale
        return call_disc(
            distance_mm * scale, self.radius_mm * scale, lines, sigma_mm, self.line_rule
        ), sigma_mm

    def _scale_sigma_mm(self, to_paint_mm: float) -> float:
        """The error that a scale taken from the discs adds, for a disc centred this far from the paint.

        The radius's error then counts once for each radius of that distance, and a disc's sigma has it once.
        """
        known = preset_of(self.preset)
        if not known or known.scale:
            return 0.0
        radii = max(to_paint_mm / self.radius_mm, 1)
        return self.measurements.discs.radius_sigma_mm * math.sqrt(radii**2 - 1)

    def _top_px(self, xy_mm: Array, top_mm: float) -> Array:
        return self.view.to_image(self.measurements.board.camera.seen_at(xy_mm, top_mm))

    @cached_property
    def discs(self) -> tuple[tuple[Disc, ...], list[ScoreWarning]]:
        """The discs, ordered by side and then from the centre outwards, and the warnings about them."""
        order = [side.colour for side in self.position.sides]
        discs, warnings = [], []
        for number, found in enumerate(
            sorted(self.position.discs, key=lambda disc: (order.index(disc.colour), length(disc.xy_mm)))
        ):
            call, sigma_mm = self.call(found.xy_mm, found.sigma_mm)
            face_px = self._top_px(found.xy_mm + _FACE_OUTLINE * self.radius_mm, found.top_mm)
            disc = Disc(
                id=number,
                player=found.colour,
                value=HOLE_POINTS if found.in_hole else call.value,
                xy_px=_rounded_point(self._top_px(found.xy_mm, found.top_mm), 1),
                xy_mm=_rounded_point(found.xy_mm * self.scale, 2),
                margin_mm=round(call.margin_mm, 2),
                sigma_mm=round(sigma_mm, 2),
                overlap=round(call.overlap, 3),
                close_call=len(call.options) > 1,
                top_px=_rounded_point(np.ptp(face_px, axis=0), 1),
            )
            discs.append(disc)
            warnings += self._disc_warnings(found, disc, call)
        return tuple(discs), warnings

    def _disc_warnings(self, found: DetectedDisc, disc: Disc, call: Call) -> list[ScoreWarning]:
        doubts: list[tuple[str, str, tuple[int, ...] | tuple[str, ...]]] = []
        if disc.close_call:
            doubts.append(
                (
                    "close_call",
                    f"One {disc.player} disc is {_join_with_or(call.options)}: look at it.",
                    call.options,
                )
            )
        if found.in_hole and self.position.hole_in_doubt:
            doubts.append(
                (
                    "doubtful_hole",
                    f"A {disc.player} disc seems to be in the hole, but it may be the hole's floor.",
                    (0, HOLE_POINTS),
                )
            )
        if found.may_be_sunk:
            doubts.append(
                (
                    "doubtful_hole",
                    f"One {disc.player} disc leans into the hole or lies flat in it: look at it.",
                    (disc.value, HOLE_POINTS),
                )
            )
        if found.doubtful and max(call.options):
            doubts.append(
                (
                    "doubtful_disc",
                    f"One {disc.player} {disc.value} is hard to make out, and may not be a disc.",
                    (0, disc.value),
                )
            )
        elif found.may_be_stacked:
            doubts.append(
                (
                    "doubtful_disc",
                    f"One {disc.player} disc seems to be in a stack. Count only the discs in play.",
                    (0, disc.value) if disc.value else (0, min(RING_POINTS)),
                )
            )
        if found.alternative_colour and max(call.options):
            sides = (found.colour, found.alternative_colour)
            doubts.append(
                ("doubtful_side", f"One disc's colour is unclear: it is {_join_with_or(sides)}.", sides)
            )
        return [ScoreWarning(code, message, disc.id, options) for code, message, options in doubts]

    def place_warnings(self) -> list[ScoreWarning]:
        """Warnings about places where no disc is listed, and about the board as a whole."""
        measurements, position, warnings = self.measurements, self.position, []

        def warn(
            code: str, message: str, xy_mm: Array, top_mm: float = 0.0, options: tuple[int, ...] | None = None
        ) -> None:
            warnings.append(
                ScoreWarning(
                    code, message, options=options, xy_px=_rounded_point(self._top_px(xy_mm, top_mm), 1)
                )
            )

        if position.hole_in_doubt and not any(disc.in_hole or disc.may_be_sunk for disc in position.discs):
            warn(
                "doubtful_hole",
                "The hole was taken as empty, but it looks like a disc. Is one in it?",
                measurements.hole.xy_mm,
                0,
                (0, HOLE_POINTS),
            )
        for places_mm, message in (
            (position.maybe_discs_mm, "Something that may be a disc was not counted: look at it."),
            (
                position.held_discs_mm,
                f"A disc at a player's fingers was not counted. {HANDS_ADVICE}",
            ),
        ):
            for xy_mm in places_mm:
                if value := self.call(xy_mm, 0)[0].value:
                    warn("doubtful_disc", message, xy_mm, measurements.discs.height_mm, (0, value))
        disc_cells = np.pi * (self.radius_mm / CELLS.mm_per_px) ** 2
        if len(measurements.hidden_mm) > disc_cells:
            warn(
                "hidden_area",
                "An arm or something else covers part of the scoring area, and may hide a disc.",
                np.median(measurements.hidden_mm, axis=0),
            )
        if len(measurements.out_of_frame_mm):
            warn(
                "out_of_frame",
                "Part of the scoring area is out of the picture. Step back and take it again.",
                measurements.out_of_frame_mm[0],
            )
        return warnings + self._board_warnings()

    def _board_warnings(self) -> list[ScoreWarning]:
        measurements, position, warnings = self.measurements, self.position, []
        if measurements.overexposed_share > MAX_OVEREXPOSED_SHARE:
            warnings.append(
                ScoreWarning(
                    "overexposed",
                    "The board is so bright that a pale disc may be missed, or its colour mistaken. "
                    "Check the discs, or lower the camera's exposure.",
                )
            )
        if position.more_colours:
            warnings.append(
                ScoreWarning(
                    "doubtful_side",
                    f"The discs show more than {len(position.sides)} colours. "
                    "Give the number of sides if more are playing.",
                )
            )
        scoring = {disc.player for disc in self.discs[0] if disc.value}
        warnings += [
            ScoreWarning(
                "doubtful_side",
                f"In this light the discs called {word} may be {other}. Check whose they are.",
                options=(word, other),
            )
            for word, other in position.other_words.items()
            if word in scoring
        ]
        if self._contradicts_preset():
            warnings.append(
                ScoreWarning(
                    "preset_mismatch",
                    f"This does not measure like a {self.preset} board. "
                    "Leave the board's kind out, and it is measured as it is."
                    if self.preset in PRESETS
                    else f"This board does not have the proportions of {self.preset}. "
                    "Check those measurements, each taken right across, or leave them out.",
                )
            )
        return warnings

    def _contradicts_preset(self) -> bool:
        known = preset_of(self.preset)
        if not known or not known.rings_across_mm:
            return False
        rings_mm = 2 * self.measurements.board.rings.radii_mm * self.scale
        ring_error_mm = max(
            abs(measured_mm - given_mm)
            for measured_mm, given_mm in zip(rings_mm, known.rings_across_mm, strict=True)
            if given_mm
        )
        hole_mm = 2 * self.measurements.hole.radius_mm * self.scale
        given_hole_mm = None if self.preset in PRESETS else known.hole_mm  # makers' holes differ
        return bool(
            ring_error_mm > PRESET_RING_TOLERANCE * known.rings_across_mm[2]
            or abs(2 * self.radius_mm * self.scale / known.disc_mm - 1) > PRESET_DISC_TOLERANCE
            or (given_hole_mm and abs(hole_mm / given_hole_mm - 1) > GIVEN_HOLE_TOLERANCE)
        )
