"""What a hypothesis takes one step to be, and the sentence for two that disagree."""

from dataclasses import dataclass
from enum import Enum, auto

from vision_scorer.game.turns import Turn


class StepKind(Enum):
    FIRST_VIEW = auto()
    SHOT = auto()
    OPENING_SHOT = auto()
    SAME_SHOT = auto()
    PRACTICE = auto()
    HAND = auto()
    COUNTING = auto()
    CLEARING = auto()
    REPLAY = auto()
    UNSEEN_SHOTS = auto()
    UNSEEN_END = auto()


@dataclass(frozen=True)
class Interpretation:
    """A kind of step. A shot's also has the shooter's colour, if known, and that of a disc that it sank."""

    kind: StepKind
    player: str | None = None
    sunk_colour: str | None = None

    @classmethod
    def of_shot(cls, kind: StepKind, turn: Turn) -> "Interpretation":
        return cls(kind, turn.player, turn.sunk.player if turn.sunk else None)


_PHRASES = {
    StepKind.FIRST_VIEW: "the first view",
    StepKind.SHOT: "{shot}",
    StepKind.OPENING_SHOT: "{shot} to open a round",
    StepKind.SAME_SHOT: "more of {shot}",
    StepKind.PRACTICE: "practice",
    StepKind.HAND: "a hand",
    StepKind.COUNTING: "counting",
    StepKind.CLEARING: "the clearing of the board",
    StepKind.REPLAY: "a replay",
    StepKind.UNSEEN_SHOTS: "unseen shots",
    StepKind.UNSEEN_END: "the time after the round",
}


def disagreement_text(pair: tuple[Interpretation, Interpretation] | None) -> str:
    """The warning for the chosen interpretation and another. None is for a dispute over the round's end."""
    chosen, other = map(_phrase, pair) if pair else ("the round's end", "a pause")
    return f"This was taken for {chosen}, but may have been {other}, which scores differently."


def _phrase(step: Interpretation) -> str:
    sinking = f" that sank a disc of {step.sunk_colour}'s" if step.sunk_colour else ""
    return _PHRASES[step.kind].format(shot=f"a shot by {step.player or 'the other side'}{sinking}")
