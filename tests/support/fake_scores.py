"""Scores and pictures built from known geometry, for testing everything that is not the vision."""

import io
import json
from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image

import vision_scorer
from vision_scorer.errors import BadProfileError
from vision_scorer.results import Board, Disc, Score, needs_review
from vision_scorer.rules.round import tally_round

SIZE_PX = (1600, 1200)
PX_PER_MM = 1.5
RINGS_MM = (101.6, 203.2, 304.8)
DISC_MM = 31.8
WOOD = (214, 178, 124)
PAINTS = {"red": (190, 30, 35), "black": (25, 25, 25), "blue": (30, 70, 180), "green": (30, 130, 60)}


def to_px(x_mm, y_mm):
    return (SIZE_PX[0] - 1) / 2 + PX_PER_MM * x_mm, (SIZE_PX[1] - 1) / 2 + PX_PER_MM * y_mm


def disc(number, colour, value, xy_mm=(0.0, 0.0), margin_mm=10.0, close_call=False):
    top_px = (DISC_MM * PX_PER_MM,) * 2
    return Disc(number, colour, value, to_px(*xy_mm), xy_mm, margin_mm, 0.3, 0.0, close_call, top_px)


DISCS = (
    disc(0, "red", 15, (40.0, -30.0)),
    disc(1, "black", 10, (-150.0, 20.0)),
    disc(2, "red", 5, (0.0, 250.0)),
)


def score(discs=DISCS, warnings=(), source="round.jpg", twenties=None, players=None):
    angles = np.arange(24) * np.pi / 12
    board = Board(
        board_to_image=((PX_PER_MM, 0, to_px(0, 0)[0]), (0, PX_PER_MM, to_px(0, 0)[1]), (0, 0, 1)),
        rings_mm=RINGS_MM,
        disc_mm=DISC_MM,
        line_rule="base",
        line_mm=1.6,
        hole_mm=34.9,
        tilt_deg=0.0,
        preset=None,
        lens_k=0.0,
        rings_px=tuple(tuple(to_px(r * np.cos(a), r * np.sin(a)) for a in angles) for r in RINGS_MM),
    )
    tally = tally_round(sorted({d.player for d in discs}), discs, twenties, players)
    warnings = (*warnings, *tally.warnings)
    review = needs_review(warnings)
    return Score(
        source, SIZE_PX, tally.players, tally.winner, tally.differential, discs, board, review, warnings
    )


def picture(discs=DISCS):
    rgb = np.full((SIZE_PX[1], SIZE_PX[0], 3), WOOD, np.uint8)
    circles = [(to_px(0, 0), radius_mm, (60, 40, 30), 2) for radius_mm in RINGS_MM]
    for centre, radius_mm, colour, width in circles + [
        (d.xy_px, DISC_MM / 2, PAINTS[d.player], -1) for d in discs
    ]:
        fixed = tuple(round(16 * part) for part in centre)
        cv2.circle(rgb, fixed, round(16 * radius_mm * PX_PER_MM), colour, width, cv2.LINE_AA, 4)
    return rgb


def encoded(image, format_name="JPEG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, format_name, **options)
    return file.getvalue()


@dataclass(frozen=True)
class FakeProfile:
    colours: tuple = ("black", "red")

    def to_dict(self):
        return {"format": "crokinole-table", "colours": list(self.colours)}

    def to_json(self):
        return json.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text):
        try:
            return cls(tuple(json.loads(text)["colours"]))
        except ValueError:
            raise BadProfileError("Not a saved table.") from None

    @classmethod
    def load(cls, path):
        with open(path, "rb") as file:
            return cls.from_json(file.read())


@dataclass
class FakeVision:
    """Replaces `score_photo`, `calibrate_photo` and `Profile`, and records the options of each call."""

    calls: list = field(default_factory=list)
    before: object = None  # called first, to raise or to wait

    def install(self, monkeypatch):
        fakes = {
            "score_photo": self.score_photo,
            "calibrate_photo": self.calibrate_photo,
            "Profile": FakeProfile,
        }
        for name, fake in fakes.items():
            monkeypatch.setitem(vars(vision_scorer), name, fake)
        return self

    def _record_call(self, photo, options):
        self.calls.append(options)
        if self.before:
            self.before()
        photo.pixels(100)

    def score_photo(self, photo, **options):
        self._record_call(photo, options)
        return score(source=photo.name, twenties=options.get("twenties"), players=options.get("players"))

    def calibrate_photo(self, photo, **options):
        self._record_call(photo, options)
        return FakeProfile()
