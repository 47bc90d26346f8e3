"""What the desk's page is sent, and what it sends."""

from typing import Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from vision_scorer.batch.corrections_file import SavedCorrection
from vision_scorer.matches.edits import Body, Count, Points, TypedName
from vision_scorer.rules.sides import MAX_SIDES, MAX_WORD_LENGTH, MIN_SIDES

AnswerAction = Literal["accept", "correct", "discard", "reset", "split", "join", "name"]


class TypedSide(Body):
    colour: str = Field(max_length=MAX_WORD_LENGTH)
    total: Points
    twenties: Count


class NamedSide(Body):
    colour: str = Field(max_length=MAX_WORD_LENGTH)
    name: TypedName


class StepAnswer(Body):
    """An answer to a step. `correct` takes `sides`, and `name` takes `players` and a `label`."""

    step: str
    version: str = Field(description="The step's, as it was shown.")
    action: AnswerAction
    sides: list[TypedSide] = Field([], max_length=MAX_SIDES)
    players: list[NamedSide] = Field([], max_length=MAX_SIDES)
    label: TypedName | None = Field(None, description="Null keeps the one that was given before.")


class MissedRound(Body):
    """A round that the scorer did not find."""

    file: str
    time: str | None = Field(None, description="In a video, as 0:12:30, 12:30 or 750.")
    sides: list[TypedSide] = Field(min_length=MIN_SIDES, max_length=MAX_SIDES)


class CorrectionsChange(Body):
    """The corrections that one answer takes out of the file, and those that it puts in."""

    removed: list[SavedCorrection] = Field(default=[])
    added: list[SavedCorrection] = Field(default=[])


class StretchJson(TypedDict):
    file: str
    start_s: float
    end_s: float


class StepSideJson(TypedDict):
    """The numbers are 0 outside a round. A side that is not named goes by its colour."""

    colour: str
    name: str
    is_named: bool
    badge: NotRequired[int]  # its shape in the round's picture
    total: int
    twenties: int


class StepChoiceJson(TypedDict):
    """It has the fields of the `answer` to send, or else the `form` to open with its `sides`."""

    label: str | None
    sides: list[StepSideJson]
    is_current: NotRequired[bool]
    answer: NotRequired[dict[str, Any]]
    form: NotRequired[Literal["score", "name"]]


class StepQuestionJson(TypedDict):
    question: str
    reasons: list[str]
    choices: list[StepChoiceJson]


class StepJson(StepQuestionJson):
    """A round, the start of a match, or a place within one where another may start."""

    id: str
    version: str
    kind: Literal["round", "match", "start"]
    match: str  # the id of its match's step
    title: str
    label: str  # that a person gave its match
    status: str
    score: str
    sides: list[StepSideJson]
    twenties_known: bool
    counts: bool
    is_open: bool
    is_answered: bool
    actions: list[AnswerAction]
    file: str | None
    start_s: float | None
    loops: list[StretchJson]  # the seconds that its question is about
    whole: list[StretchJson]  # from the round before to the round after
    whole_from_s: float | None
    picture: str | None  # an address


class DeskFileJson(TypedDict):
    """A file to which a round can be added, with the sides that it is likely to have."""

    name: str
    is_video: bool
    sides: list[StepSideJson]


class DeskResultsJson(TypedDict):
    steps: list[StepJson]
    files: list[DeskFileJson]
    names: list[str]


class PublishingJson(TypedDict):
    """`share` is how much is done, or null when no video is being made."""

    share: float | None
    files: list[str]
    problem: str | None
    is_outdated: bool


class DeskJson(TypedDict):
    """`results` is null when the request named the present `revision`."""

    key: str  # stands for the folder in the address of every write
    folder: str
    revision: str
    results: DeskResultsJson | None
    problem: str | None  # why the results cannot be read afresh, or the outputs written
    outputs: str  # whether the report and the exports are up to date
    notes: list[str]
    publishing: PublishingJson
    club: list[str]


class SavedAnswerJson(TypedDict):
    """`change` undoes the answer when it is sent back, and `step` is where the answer is to be seen."""

    desk: DeskJson
    change: dict[str, Any]
    step: str
    summary: str
