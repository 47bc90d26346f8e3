"""Compare a rendered scene's public `Score` with its truth. Errors are in real millimetres."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from vision_scorer.calibration.geometry import Array, length

from benchmarks.accuracy.scenes import gaps_mm
from training.render.scene import Scene, SceneDisc
from vision_scorer import Disc, NoBoardError, Score, score_photo

MATCH_RADII = 1.2  # how near a reported disc must be to a true one
HOLE_VALUE = 20
# A warning with one of these codes and no disc tells the player that a disc may be missing.
MISSING_DISC_CODES = ("doubtful_disc", "hidden_area", "weak_fit")


@dataclass(frozen=True)
class DiscOutcome:
    """The result for one true disc, or for a ghost: a reported disc that scores and is not there."""

    seed: int
    tilt_deg: float
    place: Literal["surface", "hole", "ghost"]
    flagged: bool
    gap_mm: float | None = None  # the true gap to the nearest line, for a disc on the surface
    true_value: int = 0
    true_colour: str | None = None
    value: int = 0
    colour: str | None = None  # None when the disc was not found
    side_right: bool = True
    # These three are for a disc that was found on the surface.
    error_mm: float | None = None  # of the margin
    sigma_mm: float | None = None
    position_error_mm: float | None = None

    @property
    def right(self) -> bool:
        """Whether it gives the right points to the right side."""
        return self.value == self.true_value and (self.side_right or not self.true_value)


def score_render(scene: Scene, photo: Path, preset: str | None) -> Score | None:
    """Score the scene's photo by the outline rule, given the number of sides. None for `no_board`."""
    sides = len({disc.colour_word for disc in _discs_in_play(scene)})
    try:
        return score_photo(photo, board=preset, sides=sides, line_rule="outline")
    except NoBoardError:
        return None


def ring_error_mm(scene: Scene, score: Score) -> float:
    """The root mean square distance of the reported ring points from the true rings."""
    radii_mm = length(scene.viewpoint.view.to_board(np.array(score.board.rings_px)))
    errors_mm = radii_mm - np.array(scene.board.rings_mm)[:, None]
    return float(np.sqrt(np.mean(errors_mm**2))) * scene.board.true_scale


def compare_discs(scene: Scene, score: Score | None) -> list[DiscOutcome]:
    """An outcome for each ghost and each true disc. With no score, every disc is missed and flagged."""
    true_discs, true_scale = _discs_in_play(scene), scene.board.true_scale
    matches, ghosts = _match_discs(scene, true_discs, score.discs if score else ())
    warnings = score.warnings if score and score.needs_review else ()
    flagged_ids = {warning.disc for warning in warnings}
    codes = {warning.code for warning in warnings}
    miss_is_flagged = score is None or any(w.disc is None and w.code in MISSING_DISC_CODES for w in warnings)
    to_true_mm = 1 if score and score.board.preset else true_scale
    pairs = [(true_discs[i].colour_word, disc.player) for i, disc in matches.items()]
    in_scene = partial(DiscOutcome, scene.seed, scene.viewpoint.camera.tilt_deg)
    outcomes = [
        in_scene("ghost", ghost.id in flagged_ids, value=ghost.value, colour=ghost.player) for ghost in ghosts
    ]
    for i, true_disc in enumerate(true_discs):
        distance_mm, sunk = float(np.hypot(*true_disc.xy_mm)), true_disc.place == "hole"
        gap_mm = float(gaps_mm(distance_mm, scene.board, scene.shape).min())
        outcome = partial(
            in_scene,
            "hole" if sunk else "surface",
            gap_mm=None if sunk else gap_mm,
            true_value=HOLE_VALUE if sunk else _outline_value(distance_mm, scene),
            true_colour=true_disc.colour_word,
        )
        if i not in matches:
            outcomes.append(outcome(miss_is_flagged or (sunk and "doubtful_hole" in codes)))
            continue
        disc = matches[i]
        side_right = _is_majority_pair((true_disc.colour_word, disc.player), pairs)
        found = partial(
            outcome, disc.id in flagged_ids, value=disc.value, colour=disc.player, side_right=side_right
        )
        outcomes.append(
            found()
            if sunk
            else found(
                error_mm=disc.margin_mm * to_true_mm - gap_mm,
                sigma_mm=disc.sigma_mm * to_true_mm,
                position_error_mm=float(length(_true_xy_mm(scene, disc) - true_disc.xy_mm)) * true_scale,
            )
        )
    return outcomes


def _discs_in_play(scene: Scene) -> list[SceneDisc]:
    return [disc for disc in scene.discs if disc.place in ("surface", "hole")]


def _true_xy_mm(scene: Scene, disc: Disc) -> Array:
    """Where a reported disc stands, by its top face in the picture and the scene's true camera."""
    viewpoint = scene.viewpoint
    return viewpoint.camera.beneath(viewpoint.view.to_board(np.array(disc.xy_px)), scene.shape.height_mm)


def _match_discs(
    scene: Scene, true_discs: list[SceneDisc], reported: tuple[Disc, ...]
) -> tuple[dict[int, Disc], list[Disc]]:
    """The reported discs by the index of their true ones, and the ghosts."""
    positions_mm = np.array([disc.xy_mm for disc in true_discs])
    sunk = np.array([disc.place == "hole" for disc in true_discs])
    matches: dict[int, Disc] = {}
    ghosts = []
    for disc in reported:
        apart_mm = length(positions_mm - _true_xy_mm(scene, disc))
        apart_mm[sunk] = 0 if disc.value == HOLE_VALUE else np.inf
        if apart_mm.min() < MATCH_RADII * scene.shape.radius_mm and apart_mm.argmin() not in matches:
            matches[int(apart_mm.argmin())] = disc
        elif disc.value:
            ghosts.append(disc)
    return matches, ghosts


def _outline_value(distance_mm: float, scene: Scene) -> int:
    """The true value by the outline rule, worked out without the product's rules."""
    reach_mm = distance_mm + scene.shape.radius_mm + scene.board.line_mm / 2
    return 5 * sum(bool(reach_mm < ring_mm) for ring_mm in scene.board.rings_mm)


def _is_majority_pair(pair: tuple[str, str], pairs: list[tuple[str, str]]) -> bool:
    """Whether this (true colour, reported side) is the commonest pair with that colour or that side."""
    rivals = [other for other in pairs if other[0] == pair[0] or other[1] == pair[1]]
    return max(rivals, key=rivals.count) == pair
