"""What cameras, broadcasters and streams do to a picture, or to the timing of frames."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Generic, TypeVar

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array

# Takes an 8-bit RGB picture, which it may change, and its time. Returns the picture to use.
PictureFault = Callable[[Array, float], Array]
# Takes the time of a frame and of the one before, both from the fault's start. Returns the moment that the
# frame shows, or None when there is no such frame.
TimingFault = Callable[[float, float], float | None]
Fault = TypeVar("Fault")

BLOCK_PX = 16  # H.264's macroblock
STUTTER_CYCLE_S, LONGEST_STUTTER_S = 0.5, 0.3


@dataclass(frozen=True)
class Stretch(Generic[Fault]):
    """A fault, and the play's times between which it lasts."""

    fault: Fault
    start_s: float = -math.inf
    end_s: float = math.inf


@dataclass(frozen=True)
class Sway:
    """The movement of a phone that is held by hand. At a `strength` of 1 it wanders by 2% of the width."""

    seed: int
    strength: float

    def at(self, time_s: float) -> tuple[complex, complex]:
        """The picture's shift as a share of its width, and the factor that rolls and zooms it."""
        frequencies_hz, phases = _sway_waves(self.seed)
        amplitudes = np.array([0.6, 0.3, 0.1, 0.02]) * self.strength  # from slow drift down to tremor
        x, y, roll, zoom = np.sin(2 * np.pi * frequencies_hz * time_s + phases) @ amplitudes
        return complex(0.02 * x, 0.014 * y), cmath.rect(1 + 0.025 * zoom, math.radians(1.5 * roll))


@lru_cache(maxsize=2)
def _sway_waves(seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    return rng.uniform(0.7, 1.3, (4, 4)) * (0.08, 0.3, 0.9, 4), rng.uniform(0, 2 * np.pi, (4, 4))


# Faults of the picture


def lamp_bands(depth: float, bands: float, bands_per_s: float) -> PictureFault:
    """So many dark bands roll through the picture, each dimming it by the share `depth`."""

    def apply(rgb: Array, time_s: float) -> Array:
        height, width = rgb.shape[:2]
        first_row = round(time_s * bands_per_s % 1 * height / bands)
        light = _band_light(depth, bands, (width, height))[first_row : first_row + height]
        return cv2.multiply(rgb, light, scale=1 / 255)

    return apply


@lru_cache(maxsize=2)
def _band_light(depth: float, bands: float, size_px: tuple[int, int]) -> Array:
    """An 8-bit picture of the bands, one band taller than the frame."""
    rows = np.arange(size_px[1] + math.ceil(size_px[1] / bands))
    light = 255 * (1 - depth * np.sin(np.pi * rows * bands / size_px[1]) ** 2)
    return np.tile(np.rint(light).astype(np.uint8)[:, None, None], (1, size_px[0], 3))


def colour_gains(red: float, green: float, blue: float) -> PictureFault:
    """Each channel is multiplied by its gain."""
    matrix = np.diag([red, green, blue])
    return lambda rgb, _: cv2.transform(rgb, matrix)


def without_colour(rgb: Array, _: float) -> Array:
    return cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def damaged_blocks(seed: int) -> PictureFault:
    """Runs of blocks are smeared downwards, misplaced or discoloured, as after lost packets."""

    def apply(rgb: Array, _: float) -> Array:
        rng, (height, width) = Random(seed), rgb.shape[:2]
        for _run in range(rng.randint(8, 24)):
            top, left = rng.randrange(0, height, BLOCK_PX), rng.randrange(0, width, BLOCK_PX)
            run = rgb[top : top + BLOCK_PX * rng.randint(1, 3), left : left + BLOCK_PX * rng.randint(1, 12)]
            kind = rng.random()
            if kind < 0.4:
                run[:] = run[:1]
            elif kind < 0.75:
                y, x = rng.randint(0, height - run.shape[0]), rng.randint(0, width - run.shape[1])
                run[:] = rgb[y : y + run.shape[0], x : x + run.shape[1]].copy()
            else:
                run[:] = run // 2 + np.array(rng.choice([(0, 110, 0), (120, 0, 120), (64, 64, 64)]), np.uint8)
        return rgb

    return apply


def caption_bar(words: str, colour: tuple[int, int, int], opacity: float) -> PictureFault:
    """A bar along the foot of the picture, with these words and a running clock."""

    def apply(rgb: Array, time_s: float) -> Array:
        bar = rgb[round(0.88 * len(rgb)) : round(0.97 * len(rgb))]
        bar[:] = cv2.transform(
            bar, np.column_stack([np.eye(3) * (1 - opacity), np.multiply(colour, opacity)])
        )
        text = f"{words}   {int(time_s) // 60}:{int(time_s) % 60:02}"
        place, scale = (len(bar) // 2, len(bar) * 7 // 10), len(bar) / 55
        cv2.putText(bar, text, place, cv2.FONT_HERSHEY_DUPLEX, scale, (245, 245, 245), 1, cv2.LINE_AA)
        return rgb

    return apply


# Faults of timing


def frozen(_time_s: float, _before_s: float) -> float:
    """Frames go on arriving, but all repeat the first."""
    return 0.0


def dropped(_time_s: float, _before_s: float) -> None:
    """No frames arrive, and the timestamps jump."""


def stuttering(seed: int) -> TimingFault:
    """About twice a second the picture sticks for a few frames, and then catches up."""

    def apply(time_s: float, _before_s: float) -> float:
        cycle, into_s = divmod(time_s, STUTTER_CYCLE_S)
        sticks_s = Random(f"{seed} {cycle}").uniform(0, LONGEST_STUTTER_S)
        return cycle * STUTTER_CYCLE_S if into_s < sticks_s else time_s

    return apply


def few_frames(fps: float) -> TimingFault:
    """Only this many frames a second arrive, each with its true time."""
    return lambda time_s, before_s: time_s if math.floor(time_s * fps) > math.floor(before_s * fps) else None
