"""Write a copy of footage with the score drawn on it, from results that are already known."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from vision_scorer.channel.chapters import Chapter, player_chapters
from vision_scorer.channel.rounds import FilmedRound, with_halves_joined
from vision_scorer.channel.scoreboard import scoreboards
from vision_scorer.draw.video_overlay import FrameAnnotator, SeenBoard
from vision_scorer.media.reels import Excerpt, write_copy
from vision_scorer.system.files import write_errors
from vision_scorer.system.outputs import PathName


@dataclass(frozen=True)
class ScoredCopy:
    """Excerpts laid end to end. The times of its rounds and chapters count from its own start."""

    excerpts: Sequence[Excerpt]
    rounds: Sequence[FilmedRound]
    chapters: Sequence[Chapter]
    duration_s: float


def plan_copy(parts: Iterable[tuple[Excerpt, Sequence[FilmedRound]]], with_results: bool) -> ScoredCopy:
    """The copy of these excerpts, each with its rounds in its footage's times. Raises a ScorerError.

    `with_results` says whether the chapters' titles give them.
    """
    excerpts, shifted, duration_s = list[Excerpt](), list[FilmedRound](), 0.0
    for wanted, rounds in parts:
        excerpts.append(excerpt := wanted.within_footage())
        shifted += (played.shifted(duration_s - excerpt.span.start_s) for played in rounds)
        duration_s += excerpt.span.length_s
    joined = with_halves_joined(shifted)
    return ScoredCopy(excerpts, joined, player_chapters(joined, duration_s, with_results), duration_s)


def render_copy(
    copy: ScoredCopy,
    output: PathName,
    tags: Mapping[str, str],
    on_progress: Callable[[float], None] | None,
    views: Iterable[SeenBoard] = (),
) -> None:
    """Write it as an MP4 with these tags. `on_progress` gets the share that is done.

    `views` add the rings and the discs' values, in the times of the first excerpt's footage.
    Raises a ScorerError. `output` is then as it was.
    """
    start_s = copy.excerpts[0].span.start_s
    shifted = (replace(view, time_s=view.time_s - start_s) for view in views)
    annotator = FrameAnnotator(scoreboards(copy.rounds, copy.duration_s), shifted)
    with write_errors(output):
        write_copy(copy.excerpts, output, annotator.annotate, tags, copy.chapters, on_progress)
