"""Chapters, subtitles, reels and clips for each video of a finished batch, with its names and corrections."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vision_scorer.batch.channel_files import ChannelFiles, ScoredRecording, write_channel_files
from vision_scorer.batch.filmed_matches import filmed_match
from vision_scorer.batch.sources import CHANNEL_FOLDER, Source
from vision_scorer.channel.rounds import FRAGMENT_TITLE
from vision_scorer.errors import ScorerError
from vision_scorer.matches.archive import ArchiveResults, FootageMatch, Note
from vision_scorer.media.reels import is_reel
from vision_scorer.system.outputs import Recogniser, begins_with

_TITLE = rf"(Round \d|Game \d|Extra round|{FRAGMENT_TITLE})"
IS_CHAPTERS = begins_with(rf"0:00 (Start\n[\d:]+ )?{_TITLE}")
IS_SUBTITLES = begins_with(rf"WEBVTT\n(\n.* --> .*\n{_TITLE}|\Z)")
CHAPTERS, SUBTITLES, REEL, CLIPS = map(Path, ("chapters.txt", "subtitles.vtt", "reel.mp4", "clips"))


def existing_files(wanted: ChannelFiles, sources: Sequence[Source], output: Path) -> dict[Path, Recogniser]:
    """The files that a run would replace, each with a test of whether a run wrote it."""
    found: dict[Path, Recogniser] = {}
    for source in sources if wanted.wants_any else ():
        found |= _existing(wanted.within(output / CHANNEL_FOLDER / source.name), source.path)
    return found


def _existing(files: ChannelFiles, video_path: str) -> dict[Path, Recogniser]:
    videos = dict.fromkeys([files.reel, *files.earlier_clips(video_path)], is_reel)
    wanted = {files.chapters: IS_CHAPTERS, files.subtitles: IS_SUBTITLES, **videos}
    return {path: is_ours for path, is_ours in wanted.items() if path and path.exists()}


def unrenewed_notes(wanted: ChannelFiles, sources: Sequence[Source], output: Path) -> Iterator[Note]:
    """A note for each kind of file that earlier runs wrote and this one leaves as it is."""
    channel, renewed = output / CHANNEL_FOLDER, existing_files(wanted, sources, output)
    for switch, is_wanted, pattern, is_ours in (
        ("--chapters", wanted.chapters, CHAPTERS, IS_CHAPTERS),
        ("--subtitles", wanted.subtitles, SUBTITLES, IS_SUBTITLES),
        ("--reel", wanted.reel, REEL, is_reel),
        ("--clips", wanted.clips, CLIPS / "*.mp4", is_reel),
    ):
        left = (path for path in sorted(channel.rglob(str(pattern))) if path not in renewed)
        if first := next(filter(is_ours, left), None):
            remedy = "Its video is not in this run." if is_wanted else f"Give the batch {switch} to renew it."
            message = f"It is from an earlier run, and may lack a correction or a name. {remedy}"
            yield Note(first.relative_to(output).as_posix(), message)


def keep_filmed_rounds(results: ArchiveResults, match: FootageMatch) -> None:
    """Add to `results` what the videos show of a match."""
    filmed = filmed_match(match)
    results.filmed_matches.extend([filmed])
    for file in {file for file, _ in filmed.rounds}:
        results.filmed[file].extend(played for own, played in filmed.rounds if own == file)


def write_archive_channel(
    results: ArchiveResults,
    output: Path,
    wanted: ChannelFiles,
    report: Callable[[str], None] = lambda _: None,
    on_frame: Callable[[], None] = lambda: None,
) -> list[Note]:
    """Write each scored video's files under `output`, as `write_channel_files` does. Returns the failures."""
    failures = []
    for name, duration_s in results.durations_s.items():
        rounds = sorted(results.filmed[name], key=lambda each: each.start_s)
        recording = ScoredRecording([results.paths[name]], rounds, duration_s)
        files = wanted.within(output / CHANNEL_FOLDER / name)
        try:
            written = write_channel_files(recording, files, report, on_frame)
            for path, is_ours in _existing(files, results.paths[name]).items():
                if path not in written and is_ours(path):  # a correction has since made it empty
                    path.unlink()
        except (ScorerError, OSError) as error:
            failures.append(Note(name, error.message if isinstance(error, ScorerError) else str(error)))
    return failures
