"""Find the boards in a picture: propose places, align and verify each, and fit the lines of the best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .alignment import Alignment, align_rings
from .fit import BoardFit, fit_board
from .geometry import Array, inside
from .networks import BoardNetworks
from .proposals import Proposal, propose_boards
from .verify import SMALLEST_RADIUS_PX, verify_board
from .view import CameraImage

# Where, and at what sizes, a picture is searched.
BOX_MARGIN = 0.15  # of a person's box, which may cut the board or leave out its rim
SMALL_RADIUS_PX = 38  # in the finder's square: a smaller board is proposed again, enlarged
CLOSE_BOX_RADII = 1.9  # how far that closer look reaches
TILE_SHARE = 0.6  # of each side: four overlapping tiles show a board too small for the whole
TILE_PROBABILITY = 0.7  # and a tile shows it large enough for the finder to be sure
SMALLEST_RIVAL = 0.7  # of the chosen board's width: a smaller one is in the background
# A rival that cannot be verified counts if the finder is this sure of it, and it is this large.
RIVAL_PROBABILITY = 0.9
SMALLEST_DOUBTFUL_RIVAL = 0.9
# The finder takes a travel board's edges for its outer ring, which they cut off. So what is not plainly
# something else is tried again, this much wider, and taken if every ring is then placed this surely.
RETRY_LOGIT, RETRY_ZOOM, RETRY_SIGMA_MM = -4.0, 1.2, 5.0
WHOLE_SHARE = 0.97  # of the outer ring in frame, for a board to count as whole


@dataclass(frozen=True)
class FoundBoard:
    """The chosen board, the log odds that it is one, and how many others of like size are in view."""

    fit: BoardFit
    board_logit: float | None = None  # None when it was found by its lines alone
    rival_count: int = 0


def find_board(
    picture: CameraImage, networks: BoardNetworks, box_px: Array | None = None
) -> FoundBoard | None:
    """The board in a picture, or in a (2, 2) box of it. A whole one is chosen first, then the largest."""
    for proposals in _proposals(picture, networks, box_px):
        boards, doubtful = _verified(picture, networks, proposals)
        if boards:
            best = max(
                boards,
                key=lambda each: (
                    inside(picture.rgb, each.rings.outline_px).mean() > WHOLE_SHARE,
                    each.rings.radius_px,
                ),
            )
            others = [(each.rings, SMALLEST_RIVAL) for each in boards]
            others += [(each.rings, SMALLEST_DOUBTFUL_RIVAL) for each in doubtful]
            rivals = [
                rings
                for rings, share in others
                if rings.radius_px > share * best.rings.radius_px and not best.rings.contains(rings.centre_px)
            ]
            return FoundBoard(fit_board(picture.grey, best), best.board_logit, len(rivals))
    return None


def _proposals(
    picture: CameraImage, networks: BoardNetworks, box_px: Array | None
) -> Iterator[list[Proposal]]:
    """The places to check, in groups: the next is needed only if the last held no board."""
    if box_px is not None:
        margins_px = np.outer((-1, 1), BOX_MARGIN * (box_px[1] - box_px[0]))
        yield propose_boards(picture, networks.finder, box_px + margins_px)
        return
    size_px, starts = np.array(picture.rgb.shape[1::-1]), (0, 1 - TILE_SHARE)
    yield propose_boards(picture, networks.finder, np.array([(0, 0), size_px]))
    tiles_px = (
        (np.array([[x, y]]) + np.array([[0], [TILE_SHARE]])) * size_px for x in starts for y in starts
    )
    yield [
        proposal
        for tile_px in tiles_px
        for proposal in propose_boards(picture, networks.finder, tile_px)
        if proposal.probability > TILE_PROBABILITY and proposal.finder_radius_px < SMALL_RADIUS_PX
    ]


def _verified(
    picture: CameraImage, networks: BoardNetworks, proposals: list[Proposal]
) -> tuple[list[Alignment], list[Proposal]]:
    """The distinct boards among the proposals, and likely ones that failed, as half-hidden boards do."""
    boards: list[Alignment] = []
    failed: list[Proposal] = []
    for proposal in sorted(proposals, key=lambda each: -each.probability):
        rough = proposal.rings
        least_px = max((each.rings.radius_px for each in boards), default=0) * SMALLEST_RIVAL
        is_known = any(
            rings.contains(rough.centre_px)
            for rings in [each.rings for each in boards] + [each.rings for each in failed]
        )
        if is_known or rough.radius_px < max(least_px, SMALLEST_RADIUS_PX * SMALLEST_RIVAL):
            continue
        if proposal.finder_radius_px < SMALL_RADIUS_PX:
            reach_px = CLOSE_BOX_RADII * rough.radius_px
            closer = propose_boards(
                picture, networks.finder, rough.centre_px + np.array([[-reach_px], [reach_px]])
            )
            if not (same := [each.rings for each in closer if rough.contains(each.rings.centre_px)]):
                continue
            rough = same[0]
        alignment = align_rings(picture, networks.rings, rough)
        if not verify_board(alignment) and alignment.board_logit > RETRY_LOGIT:
            wider = replace(
                rough.view, board_to_image=rough.view.board_to_image * (RETRY_ZOOM, RETRY_ZOOM, 1)
            )
            retried = align_rings(picture, networks.rings, replace(rough, view=wider))
            alignment = retried if retried.sigmas_mm.max() < RETRY_SIGMA_MM else alignment
        if not verify_board(alignment):
            failed.append(proposal)
        elif not any(each.rings.contains(alignment.rings.centre_px) for each in boards):
            boards.append(alignment)
    return boards, [each for each in failed if each.probability > RIVAL_PROBABILITY]
