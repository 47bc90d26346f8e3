"""Find the seam that damage leaves in a decoded JPEG.

Each block's colour is stored as a change from the block before, so one misread value tints all that follows,
and the decoder need not notice. The tint starts part-way along a row of blocks: its upper edge lies on one
block boundary to the right of that place, and on the next to the left. A border or a caption has no such jog.
"""

import numpy as np

from vision_scorer.images.photo import ORIENTATIONS, Pixels

BLOCK_PX = 8
MIN_STEP_LEVELS = 5.0  # of 255, in any channel
_STRETCHES, _SAMPLES = 24, 8  # the width is sampled in this many stretches, of this many pixels each
_DISSENTING = 5  # stretches that may lack the step, for clipping, an edge, or the damaged blocks themselves
_MAX_CANDIDATES = 8  # the strongest steps, which bounds the work on a picture of stripes
_MIN_SIDE_SAMPLES = 3  # on each side of the jog
# As shares of the tint: how far either side's median step may be from the expected, and a typical stretch's.
_MAX_SIDE_ERROR, _MAX_SCATTER = 0.45, 0.22
_STRONG_TINT_LEVELS, _MAX_STRONG_SCATTER = 40, 0.45  # such a tint clips, which makes its step uneven
_BREAK_RATIO, _MIN_BREAK_SHARE = (
    2,
    0.45,
)  # a break is this many times the steps beside it, at this share of samples


def has_seam(pixels: Pixels, orientation: int) -> bool:
    """Whether one tint begins along block boundaries, with a jog, across the whole of a JPEG.

    `orientation` is the EXIF one that `pixels` were turned by.
    """
    steps = _boundary_steps(pixels, orientation)
    if len(steps) < 3:
        return False
    means = steps.reshape(-1, 3, _STRETCHES, _SAMPLES) @ np.full(_SAMPLES, 1 / _SAMPLES, np.float32)
    for apart in (1, 2):  # a row of blocks is 8 or 16 pixels high
        both = means[:-apart] + means[apart:]
        strong = np.maximum((both >= MIN_STEP_LEVELS).sum(axis=2), (both <= -MIN_STEP_LEVELS).sum(axis=2))
        rows = np.flatnonzero((strong >= _STRETCHES - _DISSENTING).any(axis=1))
        ordered = np.sort(both[rows])
        levels = np.maximum(ordered[..., _DISSENTING], -ordered[..., -1 - _DISSENTING]).max(axis=1)
        if any(_jogs(steps[row], steps[row + apart]) for row in rows[np.argsort(-levels)[:_MAX_CANDIDATES]]):
            return True
    return False


def has_break(pixels: Pixels, orientation: int) -> bool:
    """Whether a JPEG changes abruptly along block boundaries, as it does where the rest is shifted.

    A caption's edge does so too, so this only confirms another sign of damage.
    """
    sizes = np.abs(_boundary_steps(pixels, orientation)).max(axis=1)
    for apart in (1, 2):
        at_break = np.maximum(sizes[1 : -1 - apart], sizes[1 + apart : -1])
        beside = np.maximum(sizes[: -2 - apart], sizes[2 + apart :])
        if ((at_break > _BREAK_RATIO * beside + 1).mean(axis=1) >= _MIN_BREAK_SHARE).any():
            return True
    return False


def _boundary_steps(pixels: Pixels, orientation: int) -> np.ndarray:
    """(boundaries, 3, samples): the change in colour down across each block boundary, as stored."""
    swap, mirror_x, mirror_y = ORIENTATIONS[orientation]
    height, width = pixels.rgb.shape[:2]
    # Where each row and each column starts in the flattened picture, in the order of the file.
    ys = np.arange(height)[:: -1 if mirror_y else 1] * 3 * width
    xs = np.arange(width)[:: -1 if mirror_x else 1] * 3
    rows, columns = (xs, ys) if swap else (ys, xs)
    block = BLOCK_PX // pixels.scale
    reach = 1 if pixels.scale == 1 else 0  # at full size, colour is interpolated a row across the boundary
    sampled = columns[np.linspace(0, len(columns) - 1, _STRETCHES * _SAMPLES).astype(int)]
    samples, levels = sampled + np.arange(3)[:, None], pixels.rgb.ravel()
    below = levels[rows[block + reach :: block, None, None] + samples]
    above = levels[rows[block - 1 - reach :: block, None, None][: len(below)] + samples]
    return np.subtract(below, above, dtype=np.float32)


def _jogs(upper: np.ndarray, lower: np.ndarray) -> bool:
    """Whether two boundaries' (3, samples) steps show one tint: `lower` on the left, then `upper`."""
    tint = np.median(upper + lower, axis=1)
    upper_share, lower_share = (tint @ step / max(float(tint @ tint), 1) for step in (upper, lower))
    jog = int(np.cumsum(lower_share.clip(0, 1) - upper_share.clip(0, 1)).argmax()) + 1
    if min(jog, len(upper_share) - jog) < _MIN_SIDE_SAMPLES:
        return False
    on_seam = np.concatenate([lower_share[:jog], upper_share[jog:]])
    off_seam = np.concatenate([upper_share[:jog], lower_share[jog:]])
    errors = np.stack([on_seam - 1, off_seam])
    side_error = max(np.abs(np.median(side, axis=1)).max() for side in np.split(errors, [jog], axis=1))
    scatter = np.median(np.abs(np.median(errors[0].reshape(_STRETCHES, _SAMPLES), axis=1)))
    most_scatter = _MAX_STRONG_SCATTER if np.abs(tint).max() >= _STRONG_TINT_LEVELS else _MAX_SCATTER
    return bool(side_error <= _MAX_SIDE_ERROR and scatter <= most_scatter)
