"""The checked settings that scoring a photo and watching a table share."""

import os
from collections.abc import Mapping, Set
from dataclasses import dataclass

from vision_scorer.calibration.board_spelling import EXAMPLE, preset_of, standard_spelling
from vision_scorer.calibration.hints import Hint
from vision_scorer.calibration.presets import PRESETS, Preset
from vision_scorer.discs.networks import Networks
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.arguments import wrong_type
from vision_scorer.results import LineRule
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.sides import MIN_SIDES, TappedColour
from vision_scorer.scoring.onnx_networks import SHIPPED_NETWORKS
from vision_scorer.scoring.profile import Profile


@dataclass(frozen=True)
class Settings:
    """What is known of a table before any picture of it is scored, and the networks to score it with."""

    profile: Profile | None
    preset: str | None  # a preset's name or a board's measurements, in the standard spelling
    side_count: int
    line_rule: LineRule
    networks: Networks = SHIPPED_NETWORKS
    tapped: tuple[TappedColour, ...] = ()  # when there are any, each disc of a photo goes to the nearest

    @property
    def known_board(self) -> Preset | None:
        """The sizes and rules that `preset` stands for."""
        return preset_of(self.preset)

    @classmethod
    def of(
        cls,
        profile: Profile | str | os.PathLike[str] | None,
        board: str | None,
        sides: int | None,
        line_rule: LineRule = "base",
    ) -> "Settings":
        """Settings from the arguments of `score_photo`. Raises BadOptionError or BadProfileError."""
        if not isinstance(line_rule, str) or line_rule not in ("base", "outline"):
            raise BadOptionError("The line rule must be base or outline.")
        if not isinstance(board, str | None):
            raise BadOptionError(f"The board must be text: {', '.join(PRESETS)}, or such as '{EXAMPLE}'.")
        try:
            board = None if board is None else standard_spelling(board)
        except ValueError as error:
            raise BadOptionError(str(error)) from None
        if isinstance(profile, str | os.PathLike):
            profile = Profile.load(profile)
        if not isinstance(profile, Profile | None):
            raise BadOptionError("The profile must be a Profile, or the path of a saved one.")
        side_count = max(MIN_SIDES, len(profile.sides) if profile else 0) if sides is None else sides
        check_round_options(None, None, side_count)
        return cls(profile, board or (profile.preset if profile else None), int(side_count), line_rule)


def checked_hint(hint: Hint | None) -> Hint | None:
    """The hint with its numbers as tuples of floats. Raises BadOptionError for one of the wrong form."""
    if hint is None or hint is False:  # as from `is_lost and Hint(...)`
        return None
    if not isinstance(hint, Hint):
        raise wrong_type("hint", "a Hint, such as Hint(box_px=(200, 150, 1800, 1400))", hint)
    box_px = None
    try:
        if isinstance(hint.box_px, str | Mapping | Set):
            raise TypeError
        if hint.box_px is not None and (box := [*map(float, hint.box_px)]):
            left, top, right, bottom = box
            box_px = left, top, right, bottom
        return Hint(box_px, tuple((str(ring), float(x), float(y)) for ring, x, y in hint.points_px))
    except (TypeError, ValueError, OverflowError):
        raise BadOptionError("A box is four numbers, and a point is a ring's name and two numbers.") from None
