"""The files that `crokinole video` writes from its result. They are checked before any footage is watched."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from vision_scorer.batch.channel_files import ChannelFiles, ScoredRecording, write_channel_files
from vision_scorer.channel.rounds import filmed_rounds
from vision_scorer.cli import terminal
from vision_scorer.cli.paths import save
from vision_scorer.errors import BadOptionError
from vision_scorer.media.recordings import open_recording
from vision_scorer.media.reels import is_reel
from vision_scorer.results import VideoScore
from vision_scorer.rules.names import side_key
from vision_scorer.rules.namesakes import with_namesakes_apart
from vision_scorer.rules.round_facts import watched_facts
from vision_scorer.rules.statistics import statistics
from vision_scorer.system.files import is_log
from vision_scorer.system.outputs import has_columns, prepare_outputs

CSV_FILES = {
    "shots.csv": has_columns("version", "match", "round", "file", "time"),
    "players.csv": has_columns("version", "name", "is_pair", "shots"),
}


def check_outputs(
    files: ChannelFiles,
    csv: Path | None,
    recordings: Sequence[Sequence[str]],
    calibration: str | None,
    other_outputs: Sequence[str | None],
) -> None:
    """Make the outputs' folders. Raises BadOptionError for what would otherwise fail after the scoring."""
    named = (
        ("--chapters", files.chapters, ".txt"),
        ("--subtitles", files.subtitles, ".vtt"),
        ("--reel", files.reel, ".mp4"),
    )
    for flag, path, suffix in named:
        if path and path.suffix.lower() != suffix:
            raise BadOptionError(f"{flag} needs the name of the file to write, ending in {suffix}.")
    for flag, folder in (("--clips", files.clips), ("--csv", csv)):
        if folder and str(folder).startswith("--"):  # on `batch`, --clips takes no value
            raise BadOptionError(f"{flag} needs the name of a folder before {folder}.")
    if files.wants_any and len(recordings) > 1:
        raise BadOptionError(
            "--chapters, --subtitles, --reel and --clips are for one recording. "
            "Give one file, add --join, or use `crokinole batch`."
        )
    if (files.reel or files.clips) and is_log(recordings[0][0]):
        raise BadOptionError("A log holds no pictures. Give the footage itself for --reel or --clips.")
    derived = {csv / name: is_ours for name, is_ours in CSV_FILES.items()} if csv else {}
    # A reel's name is typed, but so like the footage's that it replaces nothing but a reel.
    derived |= dict.fromkeys(filter(None, [files.reel, *files.earlier_clips(recordings[0][0])]), is_reel)
    prepare_outputs(
        inputs=[*chain.from_iterable(recordings), calibration],
        named=[files.chapters, files.subtitles, *other_outputs],
        derived=derived,
        folders=[files.clips],
    )


def write_for_channel(
    scored: VideoScore, paths: Sequence[str], files: ChannelFiles, start_s: float | None, end_s: float | None
) -> None:
    """Write the wanted files, and say so on standard error. Raises a ScorerError."""
    duration_s = None
    if files.chapters and not is_log(paths[0]) and all(each.code != "cut_short" for each in scored.warnings):
        with open_recording(paths) as footage:
            duration_s = footage.duration_s
    recording = ScoredRecording(paths, list(filmed_rounds(scored.rounds)), duration_s, start_s, end_s)
    write_channel_files(recording, files, terminal.print_status)


def write_csv(scores: Sequence[VideoScore], folder: Path, discs_each: int | None, delimiter: str) -> bool:
    """Write the shots and the players of all these recordings, or say why not."""
    from vision_scorer.matches.statistics_csv import players_csv, shots_csv  # pydantic is slow to import

    matches = [
        (scored.source, watched_facts([*map(with_namesakes_apart, scored.rounds)], discs_each))
        for scored in scores
    ]
    teams = (team for _, facts in matches for each in facts if each.shots for team in each.teams)
    counted = {side_key([name]) for team in teams for name in (team.name, *team.names)}
    players = [row for row in statistics(facts for _, facts in matches) if side_key([row.name]) in counted]
    texts = shots_csv(matches, delimiter), players_csv(players, delimiter)
    for name, pieces in zip(CSV_FILES, texts, strict=True):
        if not save(folder / name, "".join(pieces).encode(errors="backslashreplace")):
            return False
    terminal.print_status(f"Wrote {' and '.join(CSV_FILES)} to {folder}.")
    return True
