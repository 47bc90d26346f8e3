"""Link moving blobs into tracks, and weigh how much the leading one looks like a flicked disc."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.tracking.motion import MovingBlob

Track = list[MovingBlob]
Ramp = tuple[tuple[float, ...], tuple[float, ...]]  # values of a measure, and the log odds of a flick at each


@dataclass(frozen=True)
class TrackOptions:
    """How discs move."""

    max_speed_mm_s: float = 4000.0
    max_link_frames: float = 3.5  # a disc may pass behind a peg or a hand for a frame or two
    min_travel_mm: float = 20.0  # a speck at the fringe of an arm never goes this far
    min_step_mm: float = 2.0  # the middle of a blob that is not moving wanders by less
    line_band_mm: float = 265.0  # outside this, a disc is shifted along the shooting line before the shot
    min_line_travel_mm: float = 40.0  # so a track that stays there must be longer, and faster
    min_line_speed_mm_s: float = 350.0
    approach: Ramp = ((5, 40, 120), (-3, 1, 4))  # mm nearer to the centre
    glancing: Ramp = ((80, 220), (-3, 2))  # mm of travel, from near the line
    glancing_start_mm: float = 200.0
    speed: Ramp = ((100, 300, 900), (-2, 0, 1))  # mm a second at its fastest
    clear_of_arm_mm: float = 130.0
    clear_speed: Ramp = ((250, 600, 1200), (-2, 1.5, 3))  # for one that gets clear
    on_line_log_odds: float = -2.0
    by_arm_log_odds: float = -2.5  # for one that never does, as a fingertip does not
    shadow_log_odds: float = -4.5  # it is only a little darker or lighter than the surface
    during_reach_log_odds: float = -3.0  # as it sets off
    launch_blobs: int = 3
    pushed_log_odds: float = -5.0  # it starts at a disc that a hand was on, and that disc has gone
    push_reach_mm: float = 70.0
    sparse_step_s: float = 0.15  # with frames this far apart, a shot may show in only one
    yuv_weights: tuple[float, float, float] = (0.5, 1, 1)  # blur and shadow change brightness more than hue


TRACK_OPTIONS = TrackOptions()


def link_tracks(blobs: Sequence[MovingBlob], step_s: float) -> list[Track]:
    """Tracks of blobs, given in order of time, from frames about `step_s` apart. Nearest link first."""
    tracks: list[Track] = []
    for time_s, group in groupby(blobs, lambda blob: blob.time_s):
        fresh = list(group)
        pairs = sorted(
            (distance_mm, number, index)
            for number, track in enumerate(tracks)
            for index, blob in enumerate(fresh)
            if (elapsed_s := time_s - track[-1].time_s) < TRACK_OPTIONS.max_link_frames * step_s
            and (distance_mm := math.dist(track[-1].xy_mm, blob.xy_mm))
            < TRACK_OPTIONS.max_speed_mm_s * elapsed_s
        )
        linked = set()
        for _, number, index in pairs:
            if index not in linked and tracks[number][-1].time_s < time_s:
                tracks[number].append(fresh[index])
                linked.add(index)
        tracks += [[blob] for index, blob in enumerate(fresh) if index not in linked]
    return tracks


def _from_centre_mm(blob: MovingBlob) -> float:
    return math.hypot(*blob.xy_mm)


def _travel_mm(track: Track) -> float:
    return max(math.dist(track[0].xy_mm, blob.xy_mm) for blob in track)


def speed_mm_s(track: Track) -> float:
    """The track's greatest speed between two blobs."""
    return max((math.dist(a.xy_mm, b.xy_mm) / (b.time_s - a.time_s) for a, b in pairwise(track)), default=0.0)


def last_move_s(track: Track) -> float:
    """When the track was last seen in a new place."""
    moves = (b for a, b in pairwise(track) if math.dist(a.xy_mm, b.xy_mm) > TRACK_OPTIONS.min_step_mm)
    return max((blob.time_s for blob in moves), default=track[0].time_s)


def travelling(tracks: Sequence[Track], step_s: float) -> list[Track]:
    """The tracks that are more than specks, or a disc being placed on the line."""

    def travels(track: Track) -> bool:
        if min(map(_from_centre_mm, track)) > TRACK_OPTIONS.line_band_mm:
            return (
                _travel_mm(track) > TRACK_OPTIONS.min_line_travel_mm
                and speed_mm_s(track) > TRACK_OPTIONS.min_line_speed_mm_s
            )
        return _travel_mm(track) > TRACK_OPTIONS.min_travel_mm or (
            step_s > TRACK_OPTIONS.sparse_step_s and not track[0].is_by_arm
        )

    return [track for track in tracks if travels(track)]


def from_launch(track: Track) -> Track:
    """The track without its start, if the disc was first shifted on the line."""
    leaves = next(
        (i for i, blob in enumerate(track) if _from_centre_mm(blob) < TRACK_OPTIONS.line_band_mm), 0
    )
    return track[max(leaves - 1, 0) :]


def flick_log_odds(track: Track, step_s: float, held_mm: Array) -> float:
    """The log odds that a track is a flick. `held_mm` is (N, 2): vanished discs that a hand was on."""
    start_mm = _from_centre_mm(track[0])
    approach_mm = start_mm - min(map(_from_centre_mm, track))
    log_odds = float(np.interp(approach_mm, *TRACK_OPTIONS.approach))
    if start_mm > TRACK_OPTIONS.glancing_start_mm:
        log_odds = max(log_odds, float(np.interp(_travel_mm(track), *TRACK_OPTIONS.glancing)))
    is_clear = max(blob.to_arm_mm for blob in track) > TRACK_OPTIONS.clear_of_arm_mm
    if is_clear:  # a hard shot is first seen past its target, on its way out
        log_odds = max(log_odds, float(np.interp(speed_mm_s(track), *TRACK_OPTIONS.clear_speed)))
    if (
        min(map(_from_centre_mm, track)) > TRACK_OPTIONS.line_band_mm
    ):  # it may be a disc that is put on the line
        log_odds = min(log_odds, TRACK_OPTIONS.on_line_log_odds)
    if step_s > TRACK_OPTIONS.sparse_step_s:  # most of the flight fell between frames
        log_odds = max(log_odds, 0.0)
    else:
        log_odds += float(np.interp(speed_mm_s(track), *TRACK_OPTIONS.speed))
    log_odds += TRACK_OPTIONS.by_arm_log_odds * (not is_clear)
    log_odds += TRACK_OPTIONS.shadow_log_odds * fmean(blob.may_be_shadow for blob in track)
    log_odds += TRACK_OPTIONS.during_reach_log_odds * fmean(
        blob.is_during_reach for blob in track[: TRACK_OPTIONS.launch_blobs]
    )
    return log_odds + TRACK_OPTIONS.pushed_log_odds * _starts_at(track, held_mm)


def _starts_at(track: Track, places_mm: Array) -> bool:
    """Whether the track began at one of these places (N, 2), or came from one in the frame before."""
    first_mm, second_mm = np.array(track[0].xy_mm), np.array(track[min(1, len(track) - 1)].xy_mm)
    starts_mm = first_mm + np.array([[0], [0.5], [1]]) * (first_mm - second_mm)
    return bool((length(starts_mm[:, None] - places_mm) < TRACK_OPTIONS.push_reach_mm).any())


def colour_likeness(track: Track, side_yuv: Mapping[str, Array]) -> dict[str, float]:
    """For each side, how like its Y, U and V the track's start is: 0 is average and 1 exact."""
    distances = {
        colour: float(np.linalg.norm((track[0].yuv - yuv) * TRACK_OPTIONS.yuv_weights))
        for colour, yuv in side_yuv.items()
    }
    total = sum(distances.values()) + 1e-6
    return {colour: round(1 - len(distances) * distance / total, 2) for colour, distance in distances.items()}
