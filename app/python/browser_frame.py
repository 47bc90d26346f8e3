"""A `Frame` from the pixels that the page sends, in `site/web/frames.js`."""

from typing import Any

import cv2
import numpy as np

from vision_scorer.images.frames import Frame


def frame_of(sent: Any) -> Frame:
    """`sent` is a `CameraFrame`, whose rows are packed tightly."""
    width, height, pixels = sent.width, sent.height, np.empty(sent.pixels.length, np.uint8)
    sent.pixels.assign_to(pixels)
    if sent.format == "RGBA":
        pixels = cv2.cvtColor(pixels.reshape(height, width, 4), cv2.COLOR_RGBA2YUV_I420).ravel()
    luma, chroma = pixels[: width * height].reshape(height, width), pixels[width * height :]
    half = (height + 1) // 2, (width + 1) // 2
    u, v = np.moveaxis(chroma.reshape(*half, 2), 2, 0) if sent.format == "NV12" else chroma.reshape(2, *half)
    return Frame.from_yuv((luma, u, v), sent.timeS, sent.matrix, sent.fullRange, sent.rotation, sent.flip)
