"""The checked settings that scoring a photo and watching a table share."""

import os
from dataclasses import dataclass

from calibration.board_spelling import EXAMPLE, preset_of, standard_spelling
from calibration.presets import PRESETS, Preset
from vision_scorer.discs.networks import Networks
from vision_scorer.errors import BadOptionError
from vision_scorer.results import LineRule
from vision_scorer.rules.round import check_round_options
from vision_scorer.rules.sides import MIN_SIDES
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
        if line_rule not in ("base", "outline"):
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
        return cls(profile, board or (profile.preset if profile else None), side_count, line_rule)
