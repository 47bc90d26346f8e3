"""The edit of a game's video: which camera shows which moment of the play's time, and what is left out."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

from training.simulate.cutaways import CUTAWAYS
from training.simulate.keyframes import Keyframes


@dataclass(frozen=True)
class Clip:
    """`seconds` of video that interrupt the game: a cutaway, or a camera's replay from `from_s`."""

    camera: str
    seconds: float
    from_s: float = 0.0
    speed: float = 1.0


@dataclass(frozen=True)
class EditPoint:
    """The video leaves the game at `leave_s`, shows any `clip`, and rejoins the game at `resume_s`."""

    leave_s: float
    resume_s: float
    clip: Clip | None = None
    camera: str | None = None  # the one to rejoin with, when that changes
    dissolve_s: float = 0.0  # 0 for hard cuts


@dataclass(frozen=True)
class CameraCut:
    """From `video_s` in the video, `camera` shows the play from its time `play_s` on, at `speed`."""

    video_s: float
    play_s: float
    camera: str
    dissolve_s: float = 0.0  # the picture before it runs on for so long, and fades out
    speed: float = 1.0
    is_live: bool = True  # false for a `Clip`

    def play_time(self, video_s: float) -> float:
        return self.play_s + (video_s - self.video_s) * self.speed


@dataclass
class Edit:
    """An edit that opens on `camera`. Times are the play's, and `points` may be in any order."""

    camera: str
    points: list[EditPoint] = field(default_factory=list)
    start_s: float = 0.0
    end_s: float = math.inf
    # The picture's shift, as a share of its width, and its zoom.
    framing: Keyframes = field(default_factory=lambda: Keyframes([0.0], [(0j, 1.0)]))

    def cuts(self) -> list[CameraCut]:
        """Every cut, in the video's order. Of two points that overlap, the later waits for the earlier."""
        cuts = [CameraCut(0.0, self.start_s, self.camera)]
        for point in sorted(self.points, key=lambda point: point.leave_s):
            if point.leave_s >= self.end_s:
                break
            live = cuts[-1]
            leave_s = max(point.leave_s, live.play_s)
            video_s = live.video_s + leave_s - live.play_s
            if clip := point.clip:
                dissolve_s = point.dissolve_s if video_s else 0.0  # an opening clip has nothing before it
                cuts.append(CameraCut(video_s, clip.from_s, clip.camera, dissolve_s, clip.speed, False))
                video_s += clip.seconds
            resume_s = min(max(point.resume_s, leave_s), self.end_s)
            cuts.append(CameraCut(video_s, resume_s, point.camera or live.camera, point.dissolve_s))
        return cuts

    def video_time(self, play_s: float) -> float:
        """When the video shows this moment live.

        A moment that is left out gives the time of the cut, and one before the video's start is negative.
        """
        cuts = self.cuts()
        index = max((i for i, cut in enumerate(cuts) if cut.is_live and cut.play_s <= play_s), default=0)
        video_s = cuts[index].video_s + play_s - cuts[index].play_s
        return min(video_s, cuts[index + 1].video_s) if index + 1 < len(cuts) else video_s

    def shows(self, from_s: float, to_s: float) -> bool:
        """Whether the board is shown live for all of this time. A dissolve takes over at its middle."""
        cuts, shown_to_s = self.cuts(), from_s
        for cut, following in pairwise([*cuts, CameraCut(math.inf, math.inf, "")]):
            if cut.is_live and cut.camera not in CUTAWAYS:
                first_s = cut.play_time(cut.video_s + cut.dissolve_s / 2)
                if first_s < shown_to_s or math.isclose(first_s, shown_to_s):
                    shown_to_s = max(shown_to_s, cut.play_time(following.video_s + following.dissolve_s / 2))
        return to_s <= min(shown_to_s, self.end_s)
