"""A recording as frames or as a video file, with its truth."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace
from vision_scorer.calibration.geometry import Array

from training.simulate.recording import Recording
from training.simulate.truth import true_rounds, true_tallies
from training.simulate.video_frames import GameRenderer
from vision_scorer.images.frames import Frame


@dataclass(frozen=True)
class Encoding:
    """The usual frame rate, x264's options, and whether a file gets the sensor's noise."""

    fps: int
    options: Mapping[str, str]
    noisy: bool


# The rate factor keeps the sample under 1.5 MB, and the encoder would spend those bytes on noise.
COMPACT = Encoding(24, {"crf": "30", "preset": "medium"}, noisy=False)
# Encoding at any slower preset takes longer than drawing. One thread gives the same file on any machine.
QUICK = Encoding(15, {"crf": "24", "preset": "ultrafast", "deblock": "0:0", "threads": "1"}, noisy=True)


class Footage:
    """The video of a recording. `rounds` and `tallies` are the truth."""

    def __init__(self, recording: Recording, encoding: Encoding = QUICK) -> None:
        self.recording, self._encoding = recording, encoding
        self.size_px, self.fps, self.duration_s = recording.size_px, encoding.fps, recording.duration_s
        self.rounds, self.tallies = true_rounds(recording), true_tallies(recording)

    def frames(
        self, size_px: tuple[int, int] | None = None, fps: int | None = None, *, noisy: bool = True
    ) -> Iterator[Frame]:
        """The frames that reach the viewer, at the footage's own size and rate unless others are given."""
        renderer = GameRenderer(self.recording, size_px or self.size_px, noisy)
        drawn_s = None
        for time_s, shown_s in renderer.frame_times(fps or self.fps):
            if shown_s != drawn_s:
                rgb, drawn_s = renderer.picture(shown_s), shown_s
            yield Frame.from_rgb(rgb, time_s)

    def write(self, path: Path, size_px: tuple[int, int] | None = None, fps: int | None = None) -> None:
        """Write `frames` as H.264, each with its true time."""
        size_px, fps = size_px or self.size_px, fps or self.fps
        options = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
        with av.open(str(path), "w", container_options=options) as file:
            stream = file.add_stream("libx264", fps, dict(self._encoding.options))
            stream.width, stream.height = size_px
            stream.codec_context.colorspace = Colorspace.ITU601
            for frame in self.frames(size_px, fps, noisy=self._encoding.noisy):
                picture = av.VideoFrame.from_numpy_buffer(_yuv420(frame.rgb()), "yuv420p")
                picture.pts = round(frame.time_s * fps)
                file.mux(stream.encode(picture))
            file.mux(stream.encode(None))


def _yuv420(rgb: Array) -> Array:
    """The (1.5 H, W) planes of a picture, by BT.601 in video range.

    FFmpeg takes twice as long, and OpenCV's own I420 takes each colour sample from a corner pixel.
    """
    luma = cv2.convertScaleAbs(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), alpha=219 / 255, beta=16)
    half = cv2.cvtColor(
        cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2YCrCb
    )
    _, red, blue = cv2.split(cv2.convertScaleAbs(half, alpha=224 / 255, beta=128 * (1 - 224 / 255)))
    return np.concatenate([luma.ravel(), blue.ravel(), red.ravel()]).reshape(-1, rgb.shape[1])
