"""Everything that decides a game's video: the play, its appearance, the cameras, the edit and the faults."""

from dataclasses import dataclass, field

from training.simulate.appearance import Appearance
from training.simulate.cameras import CameraPlace
from training.simulate.edit import Edit
from training.simulate.faults import PictureFault, Stretch, Sway, TimingFault, dropped, frozen
from training.simulate.play import Play


@dataclass(frozen=True)
class Neighbour:
    """Another game in view, which is no part of the truth."""

    play: Play
    appearance: Appearance
    at: complex  # its board's centre, in millimetres from the main one's


@dataclass
class Recording:
    """A game and how it is filmed. The edit names its cameras by their keys in `cameras`."""

    play: Play
    appearance: Appearance
    cameras: dict[str, CameraPlace]
    edit: Edit
    size_px: tuple[int, int]
    dissolve_s: float = 0.0  # how the editor goes to replays and cutaways; 0 is a hard cut
    neighbour: Neighbour | None = None
    sway: Sway | None = None
    camera_faults: list[Stretch[PictureFault]] = field(default_factory=list)  # these are replayed too
    stream_faults: list[Stretch[PictureFault]] = field(default_factory=list)  # these come after the edit
    timing_faults: list[Stretch[TimingFault]] = field(default_factory=list)

    @property
    def duration_s(self) -> float:
        return self.edit.video_time(min(self.play.now_s, self.edit.end_s))

    def shows(self, from_s: float, to_s: float) -> bool:
        """Whether a viewer sees all of this stretch of the play's time, if only at a few frames a second."""
        return self.edit.shows(from_s, to_s) and not any(
            stretch.fault in (frozen, dropped) and stretch.start_s < to_s and from_s < stretch.end_s
            for stretch in self.timing_faults
        )
