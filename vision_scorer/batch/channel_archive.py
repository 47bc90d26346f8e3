"""Chapters, subtitles, reels and clips for each video of a finished batch, with its names and corrections."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vision_scorer.batch.channel_files import ChannelFiles, ScoredRecording, write_channel_files
from vision_scorer.batch.sources import CHANNEL_FOLDER, Source
from vision_scorer.channel.rounds import FRAGMENT_TITLE, FilmedRound
from vision_scorer.errors import ScorerError
from vision_scorer.matches.archive import ArchiveResults, FootageMatch, FootageRound
from vision_scorer.media.reels import is_reel
from vision_scorer.results import Round, Sunk
from vision_scorer.rules.round_facts import doubted_twenties_s
from vision_scorer.system.outputs import Recogniser, begins_with

_TITLE = rf"(Round \d|Game \d|Extra round|{FRAGMENT_TITLE})"
_IS_CHAPTERS = begins_with(rf"0:00 (Start\n[\d:]+ )?{_TITLE}")
_IS_SUBTITLES = begins_with(rf"WEBVTT\n(\n.* --> .*\n{_TITLE}|\Z)")


def existing_files(wanted: ChannelFiles, sources: Sequence[Source], output: Path) -> dict[Path, Recogniser]:
    """The files that a run would replace, each with a test of whether a run wrote it."""
    found: dict[Path, Recogniser] = {}
    for source in sources if wanted.wants_any else ():
        found |= _existing(wanted.within(output / CHANNEL_FOLDER / source.name), source.path)
    return found


def _existing(files: ChannelFiles, video_path: str) -> dict[Path, Recogniser]:
    videos = dict.fromkeys([files.reel, *files.earlier_clips(video_path)], is_reel)
    wanted = {files.chapters: _IS_CHAPTERS, files.subtitles: _IS_SUBTITLES, **videos}
    return {path: is_ours for path, is_ours in wanted.items() if path and path.exists()}


def keep_filmed_rounds(results: ArchiveResults, match: FootageMatch) -> None:
    """Add to `results` what each video shows of a match."""
    for file in {span.file for round_ in match.listed for span in round_.spans}:
        results.filmed[file].extend(_filmed_rounds(match, file))


def write_archive_channel(
    results: ArchiveResults, output: Path, wanted: ChannelFiles, report: Callable[[str], None]
) -> bool:
    """Write each scored video's files under `output`. A failure is reported, and makes this return False."""
    has_all = True
    for name, duration_s in results.durations_s.items():
        rounds = sorted(results.filmed[name], key=lambda each: each.start_s)
        recording = ScoredRecording([results.paths[name]], rounds, duration_s)
        files = wanted.within(output / CHANNEL_FOLDER / name)
        try:
            written = write_channel_files(recording, files, report)
            for path, is_ours in _existing(files, results.paths[name]).items():
                if path not in written and is_ours(path):  # a correction has since made it empty
                    path.unlink()
        except (ScorerError, OSError) as error:
            report(f"Error: {name}: {error.message if isinstance(error, ScorerError) else error}")
            has_all = False
    return has_all


def _filmed_rounds(match: FootageMatch, file: str) -> Iterator[FilmedRound]:
    """What one video shows of a match. Of a round that a camera split, the result is in the second half."""
    for round_ in match.listed:
        owners, totals = round_.record.owners, round_.record.result.totals or ()
        seen = {owners.get(colour): total for colour, total in (round_.scorer_totals or {}).items()}
        title = "Extra round" if round_.status == "played" else FRAGMENT_TITLE
        if state := match.states.get(round_.id):
            title = f"Game {state.game}, round" if match.setup.format.games > 1 else "Round"
            title += f" {state.number}"
        for span in round_.spans:
            if span.file != file or span.start_s is None or round_.action == "discard":
                continue
            shots, sunk = (
                (span.reading.shots, span.reading.sunk) if isinstance(span.reading, Round) else ((), ())
            )
            yield FilmedRound(
                title if span is round_.spans[0] else f"{title}, continued",
                tuple(team.name for team in match.teams_in(round_)),
                owners,
                span.start_s,
                span.end_s,
                totals if round_.status == "played" and span is round_.spans[-1] else None,
                shots,
                [twenty for twenty in sunk if twenty not in _withdrawn_twenties(round_)],
                is_doubtful=bool(round_.doubts),
                is_corrected=any(seen.get(side, 0) != total for side, total in enumerate(totals)),
            )


def _withdrawn_twenties(round_: FootageRound) -> set[Sunk]:
    """The 20s that were seen, and that a correction plainly took away."""
    record, reading = round_.record, round_.record.reading
    if not (round_.action and isinstance(reading, Round) and reading.sunk):
        return set()
    times_s = doubted_twenties_s(reading.warnings)
    doubted = {min(reading.sunk, key=lambda each: abs(each.time_s - time_s)) for time_s in times_s}
    withdrawn: set[Sunk] = set()
    for side, count in enumerate(record.result.twenties):
        own = {each for each in reading.sunk if record.owners.get(each.player) == side}
        if count == 0:
            withdrawn |= own
        elif count == len(own - doubted):
            withdrawn |= own & doubted
    return withdrawn
