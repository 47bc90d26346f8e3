"""Score a report again, with the scorer as it is now."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import vision_scorer
from vision_scorer.errors import NoBoardError, UnreadableError
from vision_scorer.game.referee import Referee
from vision_scorer.matches.round import Corrections, RoundRecord
from vision_scorer.reports.report_file import LOG, PICTURE, ScoreReport
from vision_scorer.results import Round, Score
from vision_scorer.watching.observation_log import reading_log


@dataclass(frozen=True)
class Rescored:
    """Each side's total now, which is None when no board or no round is found."""

    totals: tuple[int, ...] | None
    is_right: bool
    needs_review: bool


def score_again(report: ScoreReport, members: Mapping[str, bytes]) -> Rescored:
    """Score a photo's picture, or referee a watched round's log. Raises a ScorerError for a bad member."""
    needed = LOG if report.watched_s else PICTURE
    if needed not in members:
        raise UnreadableError(f"The report has no {needed}, so it cannot be scored again. Look at it by eye.")
    if report.watched_s:
        reading, corrections = _round_in(members[LOG], *report.watched_s), Corrections()
    else:
        reading, corrections = _photo_score(members[PICTURE], report), Corrections(report.right.set_aside)
    if reading is None:
        return Rescored(None, False, False)
    totals = RoundRecord(report.colours, reading, corrections).result.totals
    return Rescored(totals, totals == report.right.totals, reading.needs_review)


def _photo_score(jpeg: bytes, report: ScoreReport) -> Score | None:
    try:
        return vision_scorer.score_photo(
            jpeg, line_rule=report.line_rule, board=report.board, sides=len(report.colours)
        )
    except NoBoardError:
        return None


def _round_in(log: bytes, start_s: float, end_s: float) -> Score | None:
    """The round that overlaps this time the most, refereed as live play is. The next may begin in the log."""
    with TemporaryDirectory() as folder:
        Path(folder, LOG).write_bytes(log)
        with reading_log(Path(folder, LOG)) as (rules, observations):
            referee = Referee(rules, "")
            events = [event for observation in observations for event in referee.update(observation)]
    scores = (event.score for event in (*events, *referee.finish()) if event.kind == "round")

    def overlap_s(played: Round) -> float:
        return min(played.end_s, end_s) - max(played.start_s, start_s)

    rounds = [score for score in scores if isinstance(score, Round) and overlap_s(score) >= 0]
    return max(rounds, key=overlap_s, default=None)
