"""Score a video, then write a copy of it with the score drawn on it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import vision_scorer
from vision_scorer.draw.phrases import result_line
from vision_scorer.draw.video_overlay import Caption, FrameAnnotator
from vision_scorer.errors import ScorerError
from vision_scorer.game.events import Event
from vision_scorer.media.video_writer import write_annotated_video
from vision_scorer.results import Round, VideoScore
from vision_scorer.video import with_names

SCORING_SHARE = 0.25  # of the whole job's time; writing the copy takes the rest


def render_video(
    path: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    start_s: float | None = None,
    end_s: float | None = None,
    on_progress: Callable[[float, float | None], None] | None = None,
    **options: Any,
) -> VideoScore:
    """Do as score_video does, with the same options but `on_event`, and write the copy as an MP4.

    Raises a ScorerError. `output` is then as it was.
    """
    events: list[Event] = []
    first_s = start_s or 0.0

    def collect(event: Event) -> None:
        events.append(Event(event.kind, event.time_s, event.score))  # without its picture

    def progress(before: float, share: float) -> Callable[[float, float | None], None]:
        """A callback that reports one pass as `share` of the whole job, of which `before` is already done."""

        def report(time_s: float, duration_s: float | None) -> None:
            last_s = min((limit_s for limit_s in (end_s, duration_s) if limit_s), default=first_s)
            if on_progress:
                on_progress(first_s + before * (last_s - first_s) + share * (time_s - first_s), duration_s)

        return report

    scored = vision_scorer.score_video(
        path,
        start_s=start_s,
        end_s=end_s,
        on_event=collect,
        on_progress=progress(0, SCORING_SHARE),
        **options,
    )
    captions = list(_captions(events, scored.rounds, options.get("players")))
    try:
        write_annotated_video(
            path,
            output,
            lambda size_px: FrameAnnotator(captions, size_px).annotate,
            start_s,
            end_s,
            progress(SCORING_SHARE, 1 - SCORING_SHARE),
        )
    except OSError as error:
        raise ScorerError(f"Cannot write {output}: {error.strerror or error}.") from None
    return scored


def _captions(
    events: Sequence[Event], rounds: Sequence[Round], players: Mapping[str, str] | None
) -> Iterator[Caption]:
    """A round's running tally shows while it is played, and its result from its end until the next begins.

    Practice, which only turns out to be that later, gets no tally.
    """
    views = [event for event in events if event.kind in ("board_found", "board_lost", "position")]
    moments = sorted(
        [*views, *(Event("round", played.end_s, played) for played in rounds)], key=lambda e: e.time_s
    )
    for event in moments:
        begun = [played for played in rounds if played.start_s <= event.time_s]
        if not begun:
            yield Caption(event.time_s, event.score)
            continue
        played = begun[-1]
        title = f"Round {sum(each.complete for each in begun)}" if played.complete else "Part of a round"
        if event.time_s >= played.end_s:
            doubt = "?" if played.needs_review else ""
            title += f": {result_line(played)}{doubt}" if played.complete else ""
            yield Caption(event.time_s, event.score, title, played)
        else:
            running = with_names(event.score, players) if isinstance(event.score, Round) else None
            yield Caption(event.time_s, event.score, title, running)
