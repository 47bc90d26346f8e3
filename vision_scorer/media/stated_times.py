"""What a video file states about its own start and end.

Time 0 is where its first stream starts, as for FFmpeg and the players and sites that are built on it.
"""

import av
from av.container import InputContainer

from vision_scorer.media.timing import LONGEST_PAUSE_S

BARE_STREAMS = "h264,hevc,mpegvideo,m4v,obu"
INDEXED_FORMATS = ("mov", "matroska")  # these seek exactly, and keep one clock


def clock_may_jump(container: InputContainer) -> bool:
    """Whether its timestamps can wrap round or start again, as where recordings were joined."""
    return container.format.name.split(",")[0] not in INDEXED_FORMATS


def picture_delay_s(container: InputContainer, stream: av.VideoStream) -> float:
    """How long after time 0 the picture starts, as when the sound comes first."""
    if container.start_time is None or stream.start_time is None or not stream.time_base:
        return 0.0
    delay_us = round(stream.start_time * stream.time_base * av.time_base) - container.start_time
    delay_s = max(0.0, delay_us / av.time_base)
    is_another_clock = delay_s > LONGEST_PAUSE_S and clock_may_jump(container)
    return 0.0 if is_another_clock else delay_s


def end_time_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The time at which the picture ends, or the whole file if only that is stated."""
    if picture_s := _picture_length_s(stream):
        return picture_delay_s(container, stream) + picture_s
    length_s, start_s = _file_length_s(container), (container.start_time or 0) / av.time_base
    if length_s and length_s > start_s and container.format.name.startswith("matroska"):
        return length_s - start_s  # its length counts from timestamp 0
    return length_s


def stated_end_stamp_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The timestamp at which the file says that it ends, or an earlier one where formats disagree."""
    if container.format.name == "avi" and stream.frames:  # FFmpeg shrinks the duration to fit a cut file
        return stream.frames * float(stream.time_base or 0)
    if container.format.name in BARE_STREAMS.split(","):  # their length is a guess from the bit rate
        return None
    return _picture_length_s(stream) or _file_length_s(container)


def _picture_length_s(stream: av.VideoStream) -> float | None:
    is_stated = stream.duration and stream.duration > 0
    return float((stream.duration or 0) * (stream.time_base or 0)) if is_stated else None


def _file_length_s(container: InputContainer) -> float | None:
    return container.duration / av.time_base if container.duration and container.duration > 0 else None
