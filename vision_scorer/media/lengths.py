"""The length of a video that is to be read in parts, also where the file states none or a wrong one."""

import av

from vision_scorer.media.stated_times import clock_may_jump
from vision_scorer.media.videos import open_video, picture_stream


def seekable_length_s(path: str) -> float | None:
    """Roughly how long a video is. None if it has no timestamps, and so can be read only from its start.

    Unless the file has an index and states its length, its packets are counted. Raises as `open_video` does.
    """
    with open_video(path) as video, video.open_container() as container:
        if video.duration_s and not clock_may_jump(container):
            return video.duration_s
        count = 0
        try:
            for packet in container.demux(picture_stream(container)):
                count += packet.pts is not None or packet.dts is not None
        except (av.FFmpegError, OSError):
            pass  # the reading of its frames reports the damage
        return count * video.step_s or None
