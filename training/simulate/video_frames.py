"""Render a recording's frames: its cuts and dissolves, the camera's movement, noise and faults."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array

from training.simulate.camera_frames import CameraRenderer
from training.simulate.cutaways import CUTAWAYS, cutaway_picture
from training.simulate.edit import CameraCut
from training.simulate.faults import Fault, Stretch
from training.simulate.recording import Recording

PAN_MARGIN = 0.2  # of the picture's width, rendered on each side when the camera pans or zooms
SWAY_MARGIN = 0.06  # the same, when it only sways
CUTAWAY_PX_S = 12  # a cutaway drifts sideways, so that it is no still picture
NOISE_LEVELS, DRIFT, DRIFT_PERIOD_S = 1.5, 0.05, 23.0  # the sensor's noise, and the exposure's drift

_camera_renderer = lru_cache(maxsize=6)(CameraRenderer)


class GameRenderer:
    """Draws the frames of a recording at one size."""

    def __init__(self, recording: Recording, size_px: tuple[int, int], noisy: bool) -> None:
        self._recording, self._size_px, self._cuts = recording, size_px, recording.edit.cuts()
        self._plays, self._boards = [recording.play], [(recording.appearance, 0j)]
        if neighbour := recording.neighbour:
            self._plays.append(neighbour.play)
            self._boards.append((neighbour.appearance, neighbour.at))
        pans = len(recording.edit.framing.positions) > 1
        self._margin_px = round(size_px[0] * (PAN_MARGIN if pans else SWAY_MARGIN if recording.sway else 0))
        self._stream_faults = self._in_video_time(recording.stream_faults)
        self._timing_faults = self._in_video_time(recording.timing_faults)
        noise = np.random.default_rng(0).normal(0, NOISE_LEVELS * noisy, (size_px[1] + 97, size_px[0], 1))
        self._noise = np.rint(128 + noise).astype(np.uint8).repeat(3, axis=2)

    def _in_video_time(self, stretches: list[Stretch[Fault]]) -> list[Stretch[Fault]]:
        video_time = self._recording.edit.video_time
        return [
            Stretch(old.fault, max(video_time(old.start_s), 0), video_time(old.end_s)) for old in stretches
        ]

    def frame_times(self, fps: int) -> Iterator[tuple[float, float]]:
        """The time of each frame that arrives, and the moment of the video that it shows."""
        for index in range(int(self._recording.duration_s * fps)):
            time_s = index / fps
            moments_s = [time_s]
            for stretch in self._timing_faults:
                if index and stretch.start_s <= time_s < stretch.end_s:
                    into_s = stretch.fault(time_s - stretch.start_s, time_s - stretch.start_s - 1 / fps)
                    if into_s is None:
                        break
                    moments_s.append(stretch.start_s + into_s)
            else:
                yield time_s, min(moments_s)

    def picture(self, video_s: float) -> Array:
        """The 8-bit RGB frame at this time in the video."""
        last = max(index for index, cut in enumerate(self._cuts) if cut.video_s <= video_s)
        exposure = 1 + DRIFT * (np.sin(2 * np.pi * video_s / DRIFT_PERIOD_S) - 0.5)
        first_row = round(video_s * 1009) % 97
        rgb = self._dissolved(last, video_s)
        rgb = cv2.addWeighted(rgb, exposure, self._noise[first_row : first_row + len(rgb)], 1, -128)
        for stretch in self._stream_faults:
            if stretch.start_s <= video_s < stretch.end_s:
                rgb = stretch.fault(rgb, video_s)
        return rgb

    def _dissolved(self, index: int, video_s: float) -> Array:
        """The picture of this cut, mixed with those before it while its dissolve lasts."""
        cut = self._cuts[index]
        rgb = self._camera_picture(cut, video_s)
        if video_s >= cut.video_s + cut.dissolve_s:
            return rgb
        share = (video_s - cut.video_s) / cut.dissolve_s
        return cv2.addWeighted(rgb, share, self._dissolved(index - 1, video_s), 1 - share, 0)

    def _camera_picture(self, cut: CameraCut, video_s: float) -> Array:
        if cut.camera in CUTAWAYS:
            shift_px = round(CUTAWAY_PX_S * (video_s - cut.video_s))
            return np.roll(cutaway_picture(cut.camera, self._size_px), shift_px, axis=1)
        camera, time_s = self._recording.cameras[cut.camera], cut.play_time(video_s)
        renderer = _camera_renderer(camera, tuple(self._boards), self._size_px, self._margin_px)
        rgb = renderer.picture(self._plays, time_s)
        rgb = self._framed(rgb, time_s) if self._margin_px else rgb
        for stretch in self._recording.camera_faults:
            if stretch.start_s <= time_s < stretch.end_s:
                rgb = stretch.fault(rgb, time_s)
        return rgb

    def _framed(self, rgb: Array, time_s: float) -> Array:
        """The part of a picture with margins that the moving camera takes in."""
        shift, zoom = self._recording.edit.framing.at(time_s) or (0j, 1.0)
        sway_shift, turn = self._recording.sway.at(time_s) if self._recording.sway else (0j, 1 + 0j)
        centre_px, turn = complex(self._size_px[0] - 1, self._size_px[1] - 1) / 2, turn * zoom
        origin_px = (
            centre_px
            + (shift + sway_shift) * self._size_px[0]
            - turn * (centre_px + self._margin_px * (1 + 1j))
        )
        move = np.array([[turn.real, -turn.imag, origin_px.real], [turn.imag, turn.real, origin_px.imag]])
        return cv2.warpAffine(rgb, move, self._size_px, borderMode=cv2.BORDER_REPLICATE)
