"""Link moving blobs into tracks, and weigh how much the leading one looks like a flicked disc."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from statistics import fmean

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.tracking.motion import MovingBlob

Track = list[MovingBlob]
Ramp = tuple[tuple[float, ...], tuple[float, ...]]  # values of a measure, and the log odds of a flick at each

# How discs move.
MAX_SPEED_MM_S = 4000.0
MAX_LINK_FRAMES = 3.5  # a disc may pass behind a peg or a hand for a frame or two
MIN_TRAVEL_MM = 20.0  # a speck at the fringe of an arm never goes this far
MIN_STEP_MM = 2.0  # the middle of a blob that is not moving wanders by less
LINE_BAND_MM = 265.0  # outside this, a disc is shifted along the shooting line before the shot
MIN_LINE_TRAVEL_MM = 40.0  # so a track that stays there must be longer, and faster
MIN_LINE_SPEED_MM_S = 350.0
APPROACH_RAMP: Ramp = ((5, 40, 120), (-3, 1, 4))  # mm nearer to the centre
GLANCING_RAMP: Ramp = ((80, 220), (-3, 2))  # mm of travel, from near the line
GLANCING_START_MM = 200.0
SPEED_RAMP: Ramp = ((100, 300, 900), (-2, 0, 1))  # mm a second at its fastest
CLEAR_OF_ARM_MM = 130.0
CLEAR_SPEED_RAMP: Ramp = ((250, 600, 1200), (-2, 1.5, 3))  # for one that gets clear
ON_LINE_LOG_ODDS = -2.0
BY_ARM_LOG_ODDS = -2.5  # for one that never does, as a fingertip does not
SHADOW_LOG_ODDS = -4.5  # it is only a little darker or lighter than the surface
DURING_REACH_LOG_ODDS = -3.0  # as it sets off
LAUNCH_BLOBS = 3
PUSHED_LOG_ODDS = -5.0  # it starts at a disc that a hand was on, and that disc has gone
PUSH_REACH_MM = 70.0
SPARSE_STEP_S = 0.15  # with frames this far apart, a shot may show in only one
YUV_WEIGHTS = (0.5, 1, 1)  # blur and shadow change brightness more than hue


def link_tracks(blobs: Sequence[MovingBlob], step_s: float) -> list[Track]:
    """Tracks of blobs, given in order of time, from frames about `step_s` apart. Nearest link first."""
    tracks: list[Track] = []
    for time_s, group in groupby(blobs, lambda blob: blob.time_s):
        fresh = list(group)
        pairs = sorted(
            (distance_mm, number, index)
            for number, track in enumerate(tracks)
            for index, blob in enumerate(fresh)
            if (elapsed_s := time_s - track[-1].time_s) < MAX_LINK_FRAMES * step_s
            and (distance_mm := math.dist(track[-1].xy_mm, blob.xy_mm)) < MAX_SPEED_MM_S * elapsed_s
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


def has_been_inside(track: Track) -> bool:
    """Whether the track has left the band of the shooting line."""
    return min(map(_from_centre_mm, track)) <= LINE_BAND_MM


def _travel_mm(track: Track) -> float:
    return max(math.dist(track[0].xy_mm, blob.xy_mm) for blob in track)


def speed_mm_s(track: Track) -> float:
    """The track's greatest speed between two blobs."""
    return max((math.dist(a.xy_mm, b.xy_mm) / (b.time_s - a.time_s) for a, b in pairwise(track)), default=0.0)


def last_move_s(track: Track) -> float:
    """When the track was last seen in a new place."""
    moves = (b for a, b in pairwise(track) if math.dist(a.xy_mm, b.xy_mm) > MIN_STEP_MM)
    return max((blob.time_s for blob in moves), default=track[0].time_s)


def travelling(tracks: Sequence[Track], step_s: float) -> list[Track]:
    """The tracks that are more than specks, or a disc being placed on the line."""

    def travels(track: Track) -> bool:
        if not has_been_inside(track):
            return _travel_mm(track) > MIN_LINE_TRAVEL_MM and speed_mm_s(track) > MIN_LINE_SPEED_MM_S
        return _travel_mm(track) > MIN_TRAVEL_MM or (step_s > SPARSE_STEP_S and not track[0].is_by_arm)

    return [track for track in tracks if travels(track)]


def from_launch(track: Track) -> Track:
    """The track without its start, if the disc was first shifted on the line."""
    leaves = next((i for i, blob in enumerate(track) if _from_centre_mm(blob) < LINE_BAND_MM), 0)
    return track[max(leaves - 1, 0) :]


def flick_log_odds(track: Track, step_s: float, held_mm: Array) -> float:
    """The log odds that a track is a flick. `held_mm` is (N, 2): vanished discs that a hand was on."""
    start_mm = _from_centre_mm(track[0])
    approach_mm = start_mm - min(map(_from_centre_mm, track))
    log_odds = float(np.interp(approach_mm, *APPROACH_RAMP))
    if start_mm > GLANCING_START_MM:
        log_odds = max(log_odds, float(np.interp(_travel_mm(track), *GLANCING_RAMP)))
    is_clear = max(blob.to_arm_mm for blob in track) > CLEAR_OF_ARM_MM
    if is_clear:  # a hard shot is first seen past its target, on its way out
        log_odds = max(log_odds, float(np.interp(speed_mm_s(track), *CLEAR_SPEED_RAMP)))
    if not has_been_inside(track):  # it may be a disc that is put on the line
        log_odds = min(log_odds, ON_LINE_LOG_ODDS)
    if step_s > SPARSE_STEP_S:  # most of the flight fell between frames
        log_odds = max(log_odds, 0.0)
    else:
        log_odds += float(np.interp(speed_mm_s(track), *SPEED_RAMP))
    log_odds += BY_ARM_LOG_ODDS * (not is_clear)
    log_odds += SHADOW_LOG_ODDS * fmean(blob.may_be_shadow for blob in track)
    log_odds += DURING_REACH_LOG_ODDS * fmean(blob.is_during_reach for blob in track[:LAUNCH_BLOBS])
    return log_odds + PUSHED_LOG_ODDS * _starts_at(track, held_mm)


def _starts_at(track: Track, places_mm: Array) -> bool:
    """Whether the track began at one of these places (N, 2), or came from one in the frame before."""
    first_mm, second_mm = np.array(track[0].xy_mm), np.array(track[min(1, len(track) - 1)].xy_mm)
    starts_mm = first_mm + np.array([[0], [0.5], [1]]) * (first_mm - second_mm)
    return bool((length(starts_mm[:, None] - places_mm) < PUSH_REACH_MM).any())


def colour_likeness(track: Track, side_yuv: Mapping[str, Array]) -> dict[str, float]:
    """For each side, how like its Y, U and V the track's start is: 0 is average and 1 exact."""
    distances = {
        colour: float(np.linalg.norm((track[0].yuv - yuv) * YUV_WEIGHTS)) for colour, yuv in side_yuv.items()
    }
    total = sum(distances.values()) + 1e-6
    return {colour: round(1 - len(distances) * distance / total, 2) for colour, distance in distances.items()}
