"""Feed the command line seeded mutations of every kind of input: `python -m benchmarks.robustness.mutations`.

A mutation may be scored or refused. It may not raise, warn, hang or take runaway memory.
"""

import argparse
import faulthandler
import json
import os
import re
import resource
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

import av
from PIL import Image
from pillow_heif import register_heif_opener
from typer.testing import CliRunner

from vision_scorer import calibrate_photo
from vision_scorer.cli.app import app
from vision_scorer.cli.terminal import DEBUG_VARIABLE

SAMPLES = Path(__file__).resolve().parents[2] / "sample_images"
HANG_S = 120
HEADER_BYTES = 1500  # half of all changes land this near an end of the file, where its structure is
SMALL_PX = (640, 480)
PHOTO_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "HEIF")
VIDEO_CODECS = {"mp4": "libx264", "mov": "libx264", "mkv": "libx264", "ts": "mpeg2video", "avi": "mpeg4"}
VIDEO_FRAMES, VIDEO_RATE, EVERY_NTH_FRAME = 50, 10, 3
ODD_BYTES = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\0\0\0\1", b"\x80\0", b"\0\0\x40\0")
ODD_WORDS = (
    *(
        "0",
        "-1",
        "1",
        "3",
        "1e-300",
        "1e308",
        "-1e9",
        "9" * 30,
        "NaN",
        "Infinity",
        "null",
        "true",
        "[]",
        "{}",
    ),
    *(
        "",
        " ",
        '"',
        '""',
        ",",
        ";",
        "\n",
        "\0",
        "\\ud800",
        "é盤",
        "=1+1",
        "<b>",
        "../",
        "x" * 5000,
        "99:99",
        "&",
    ),
)
WORD = re.compile(r"-?[\w.:+-]+")
ROSTER = """file,colour,player,match,format,from,to,20s
match.mp4,red,Ada,Final,tournament-long,0:00:00,0:00:40,
match.mp4,black,Bo,Final,,,,
match.mp4,red,Ada & Cy,Doubles,classic 50,0:00:40,,
match.mp4,black,Bo & Di,Doubles,,,,
side.jpg,red,Cy,Third place,tournament 1,,,1
side.jpg,black,Di,Third place,,,,0
"""
_SIDES = [{"colour": "red", "total": 30, "twenties": 1}, {"colour": "black", "total": 25, "twenties": 0}]
_SEEN = {"black": 35, "red": 45}
CORRECTIONS = [
    {"action": "correct", "file": "archive/match.mp4", "time_s": 20, "seen": _SEEN, "sides": _SIDES},
    {"action": "discard", "file": "archive/side.jpg", "seen": _SEEN},
    {"action": "add", "file": "archive/match.mp4", "time_s": 78, "sides": _SIDES},
]


def mutate_bytes(content: bytes, rng: Random) -> bytes:
    changed = bytearray(content)
    for _ in range(rng.choice((1, 1, 2, 5, 30))):
        reach = rng.choice((len(changed), len(changed), HEADER_BYTES // 10, HEADER_BYTES))
        at = rng.randrange(min(reach, len(changed)) + 1)
        at = at if rng.random() < 0.7 else len(changed) - at
        span, odd = rng.choice((1, 4, 60, 3000)), rng.choice(ODD_BYTES)
        match rng.randrange(12):
            case 0:
                del changed[at:]
            case 1:
                del changed[at : at + span]
            case 2:
                changed[at:at] = content[rng.randrange(len(content)) :][:span]
            case 3 | 4 | 5 | 6:
                changed[at : at + len(odd)] = odd
            case _:
                changed[at : at + 1] = rng.randbytes(1)
    return bytes(changed)


def mutate_text(content: bytes, rng: Random) -> bytes:
    """Mostly swaps whole words and numbers, so that the file still parses and its meaning is tested."""
    if rng.random() < 0.15:
        return mutate_bytes(content, rng)
    text = content.decode()
    for _ in range(rng.choice((1, 1, 2, 3))):
        words = list(WORD.finditer(text))
        numbers = [word for word in words if word[0][-1].isdigit()]
        word = rng.choice(numbers if numbers and rng.random() < 0.7 else words)
        swaps = [rng.choice(ODD_WORDS), rng.choice(words)[0]]
        if re.fullmatch(r"-?\d+\.\d+", word[0]):
            swaps += [str(float(word[0]) * times) for times in (-1, 0.01, 0.5, 0.9, 1.1, 2, 100)]
        text = text[: word.start()] + rng.choice(swaps) + text[word.end() :]
    return text.encode()


@dataclass(frozen=True)
class MutationTarget:
    """Valid files of one kind, how to mutate them, and the command that reads one when its path is added."""

    originals: list[bytes]
    mutate: Callable[[bytes, Random], bytes]
    command: list[str]


def _small_photo(folder: Path, format_name: str = "JPEG") -> Path:
    register_heif_opener()
    path, exif = folder / f"photo.{format_name}", Image.Exif()
    exif[0x0112] = 6  # the orientation
    exif.get_ifd(0x8769)[0xA405] = 26  # the focal length, as on 35 mm film
    with Image.open(SAMPLES / "standing.jpg") as image:
        image.thumbnail(SMALL_PX)
        image.save(path, format_name, exif=exif.tobytes())
    return path


def photos(folder: Path) -> MutationTarget:
    originals = [_small_photo(folder, name).read_bytes() for name in PHOTO_FORMATS]
    return MutationTarget(originals, mutate_bytes, ["score", "--overlay", str(folder / "overlay.jpg")])


def videos(folder: Path) -> MutationTarget:
    with av.open(str(SAMPLES / "match.mp4")) as sample:
        chosen = islice(sample.decode(video=0), 0, VIDEO_FRAMES * EVERY_NTH_FRAME, EVERY_NTH_FRAME)
        pictures = [frame.to_ndarray(format="rgb24") for frame in chosen]
    for suffix, codec in VIDEO_CODECS.items():
        options = {"movflags": "faststart"} if suffix == "mp4" else {}
        with av.open(str(folder / f"video.{suffix}"), "w", container_options=options) as file:
            stream = file.add_stream(codec, VIDEO_RATE)
            assert isinstance(stream, av.VideoStream)
            stream.height, stream.width = pictures[0].shape[:2]
            for picture in pictures:
                file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            file.mux(stream.encode(None))
    return MutationTarget(
        [path.read_bytes() for path in sorted(folder.glob("video.*"))], mutate_bytes, ["video"]
    )


def profiles(folder: Path) -> MutationTarget:
    photo = _small_photo(folder)
    return MutationTarget(
        [calibrate_photo(photo).to_json().encode()], mutate_text, ["score", str(photo), "--calibration"]
    )


def _batch(folder: Path) -> list[str]:
    (folder / "archive").mkdir()
    for name in ("match.mp4", "side.jpg"):
        shutil.copy(SAMPLES / name, folder / "archive")
    return ["batch", str(folder / "archive"), "-o", str(folder / "results"), "--workers", "1", "--sides", "2"]


def rosters(folder: Path) -> MutationTarget:
    return MutationTarget([ROSTER.encode()], mutate_text, [*_batch(folder), "--roster"])


def corrections(folder: Path) -> MutationTarget:
    text = json.dumps({"format": "crokinole-corrections", "version": 1, "corrections": CORRECTIONS})
    return MutationTarget(
        [text.encode()], mutate_text, [*_batch(folder), "--format", "tournament", "--corrections"]
    )


KINDS = {make.__name__: make for make in (photos, videos, profiles, rosters, corrections)}


def outcomes(target: MutationTarget, seeds: range, path: Path) -> Iterator[tuple[str, float]]:
    """For each seed, "read", "refused" or the fault's traceback, and the seconds taken."""
    for seed in seeds:
        rng = Random(seed)
        path.write_bytes(target.mutate(rng.choice(target.originals), rng))
        start_s = time.perf_counter()
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            result = CliRunner().invoke(app, [*target.command, str(path)], env={DEBUG_VARIABLE: "1"})
        if isinstance(result.exception, Exception):
            outcome = f"seed {seed}: " + "".join(traceback.format_exception(result.exception, limit=-3))
        else:
            outcome = "refused" if result.exit_code else "read"
        yield outcome, time.perf_counter() - start_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(KINDS), default=list(KINDS))
    parser.add_argument("--count", type=int, default=1000, help="mutations of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds, console, faults = range(options.first_seed, options.first_seed + options.count), os.dup(2), 0
    faulthandler.enable(console)
    for kind in options.only:
        with tempfile.TemporaryDirectory() as name:
            counts, slowest_s = Counter[str](), 0.0
            for outcome, took_s in outcomes(KINDS[kind](Path(name)), seeds, Path(name) / "mutant"):
                faulthandler.dump_traceback_later(HANG_S, exit=True, file=console)
                if outcome not in ("read", "refused"):
                    print(kind, outcome, flush=True)
                    outcome, faults = "faults", faults + 1
                counts[outcome] += 1
                slowest_s = max(slowest_s, took_s)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )
        print(
            f"{kind}: {dict(counts)}; slowest {slowest_s:.1f} s; peak memory so far {peak:.0f} MB", flush=True
        )
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
