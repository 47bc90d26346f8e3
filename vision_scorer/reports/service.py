"""The operations that make a report of a round. They store nothing, and send nothing anywhere."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, cast

from pydantic import Field
from typing_extensions import TypedDict

import vision_scorer
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.matches.match import StoredMatch, StoredRound
from vision_scorer.matches.operations import Service, operation
from vision_scorer.matches.pictures import digest_of
from vision_scorer.matches.round import Corrections, RoundRecord
from vision_scorer.matches.service import ROUND, ExportFile, Id
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.views import Served
from vision_scorer.reports import report_file
from vision_scorer.reports.report_file import ReportedDisc, ReportedReplay, ReportedTally, ScoreReport
from vision_scorer.results import Round
from vision_scorer.rules.round import HOLE_POINTS

POINTS_STEP = 5  # every value on a board is a multiple of this
_SAME_SCORE = "That is the score that the scorer gave. Give the right one."

Numbers = Annotated[
    str | None, Field(pattern=r"^\d{1,3}(,\d{1,3})*$", description="One for each side, parted by commas.")
]


class ReportPreviewJson(TypedDict):
    """`given` is the scorer's own tally. `report` is null until a person has given another."""

    given: Served[ReportedTally]
    report: Served[ScoreReport] | None
    has_log: bool


class ReportService(Service):
    """Reports of the rounds in `store`. `jpeg_of` turns what the store gives for a picture into its JPEG."""

    def __init__(self, store: MatchStore, jpeg_of: Callable[[bytes], bytes] = bytes) -> None:
        self._store, self._jpeg_of = store, jpeg_of

    @operation("GET", f"{ROUND}/report", "table_in_play")
    def preview_report(
        self, match_id: Id, round_id: Id, totals: Numbers = None, set_aside: Numbers = None
    ) -> ReportPreviewJson:
        """What a report of this round would say.

        The right score is `totals`, which include the 20s `set_aside`, or else the round's as corrected.
        """
        stored = self._store.get(match_id, round_id)
        round = stored.round(round_id)
        report = _report(stored, round, totals, set_aside)
        return {
            "given": cast(Any, _given(round.record).model_dump(mode="json")),
            "report": cast(Any, report and report.model_dump(mode="json")),
            "has_log": round.log is not None,
        }

    @operation("GET", f"{ROUND}/report/file", "table_in_play", {report_file.MEDIA_TYPE: None})
    def write_report(
        self, match_id: Id, round_id: Id, totals: Numbers = None, set_aside: Numbers = None
    ) -> ExportFile:
        """That report as one file, with the board's picture and any log and replay. It names nobody."""
        store, stored = self._store, self._store.get(match_id, round_id)
        round = stored.round(round_id)
        if not (report := _report(stored, round, totals, set_aside)):
            raise ConflictError("Correct the round first, or give its right totals.")
        members = {report_file.PICTURE: self._jpeg_of(store.picture(match_id, round_id))}
        if round.replay:
            members[report_file.REPLAY] = self._jpeg_of(store.replay(match_id, round_id))
        if round.log:
            members[report_file.LOG] = store.log(match_id, round_id)
        content = report_file.pack_report(report, members)
        return ExportFile(f"crokinole-report-{digest_of(content)[:8]}.zip", report_file.MEDIA_TYPE, content)


def _report(
    stored: StoredMatch, round: StoredRound, totals: Numbers, set_aside: Numbers
) -> ScoreReport | None:
    """None when no score but the scorer's is known."""
    record, reading = round.record, round.record.reading
    if reading is None or round.picture is None:
        raise NotFoundError(
            "This round was not read from a photo or a camera, so there is nothing to report."
        )
    given = _given(record)
    right = _typed(record, totals, set_aside) if totals else _tally(record)
    if right.totals in ((), given.totals):
        if totals:
            raise BadOptionError(_SAME_SCORE)
        return None
    return ScoreReport(
        format="crokinole-report",
        version=report_file.VERSION,
        scorer_version=vision_scorer.__version__,
        colours=record.colours,
        line_rule=reading.board.line_rule,
        board=stored.setup.board,
        watched_s=(reading.start_s, reading.end_s) if isinstance(reading, Round) else None,
        given=given,
        right=right,
        discs=tuple(
            ReportedDisc(
                xy_mm=disc.xy_mm,
                side=disc.side,
                value=disc.value,
                removed=disc.removed,
                read_as=(disc.detected.player, disc.detected.value) if disc.detected else None,
            )
            for disc in record.discs
        ),
        warnings=tuple(warning.code for warning in reading.warnings),
        replay=ReportedReplay.model_validate(round.replay, from_attributes=True) if round.replay else None,
    )


def _tally(record: RoundRecord) -> ReportedTally:
    """It has no totals when only the winner was typed in."""
    return ReportedTally(totals=record.result.totals or (), set_aside=record.set_aside)


def _given(record: RoundRecord) -> ReportedTally:
    """The tally with no corrections. A photo cannot show the 20s set aside, so there they stay."""
    twenties = () if isinstance(record.reading, Round) else record.corrections.extra_twenties
    return _tally(replace(record, corrections=Corrections(twenties)))


def _typed(record: RoundRecord, totals: str, set_aside: Numbers) -> ReportedTally:
    right = ReportedTally.model_validate(
        {"totals": totals.split(","), "set_aside": set_aside.split(",") if set_aside else record.set_aside}
    )
    if not len(right.totals) == len(right.set_aside) == len(record.colours):
        raise BadOptionError(f"Give a number for each of the {len(record.colours)} sides.")
    for total, count in zip(right.totals, right.set_aside, strict=True):
        if total % POINTS_STEP:
            raise BadOptionError(f"No side can score {total}. A total is a multiple of {POINTS_STEP}.")
        if total < HOLE_POINTS * count:
            raise BadOptionError(f"A total includes its 20s, so {total} is too little for {count} of them.")
    return right
