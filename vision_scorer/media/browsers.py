"""Which video files a browser can be trusted to play."""

import os

from vision_scorer.media.videos import open_video, picture_stream

LATEST_START_S = 0.1  # reordered frames delay the first by about this much
_PIXEL_FORMATS = ("yuv420p", "yuvj420p")


def plays_in_browsers(path: str | os.PathLike[str]) -> bool:
    """Whether it is an ordinary H.264 MP4, with one picture that starts at time 0. Raises ScorerError.

    Some browsers play more, but they do not agree on the times in a file that starts elsewhere.
    """
    with open_video(path) as video, video.open_container() as container:
        stream = picture_stream(container)
        return (
            container.format.name.startswith("mov")
            and len(container.streams.video) == 1
            and stream.codec_context.name == "h264"
            and stream.codec_context.pix_fmt in _PIXEL_FORMATS
            and abs(video.zero_stamp_s) + video.start_s <= LATEST_START_S
        )
