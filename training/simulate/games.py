"""Rendered games whose true scores are known.

`python -m training.simulate.games` makes `sample_images/match.mp4` and `match.json`.
`python -m training.simulate.games SITUATION FILE.mp4` renders any of `situations.SITUATIONS`.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import av

from training.samples import FOLDER
from training.simulate.simulator import GameSimulator
from training.simulate.situations import SITUATIONS
from training.simulate.video_frames import GameRenderer
from vision_scorer.media.frames import Frame

TEST_SIZE_PX, TEST_FPS = (640, 480), 12
SAMPLE_SIZE_PX, SAMPLE_FPS = (960, 720), 24
QUALITY = 30  # x264's rate factor, which keeps the sample under 1.5 MB
PLAIN_TABLE = 24  # the seed of a tournament board with a dark ditch


class Game:
    """One of `SITUATIONS`, simulated from `seed`. `rounds` and `tallies` are the truth."""

    def __init__(
        self, situation: str, seed: int = 0, camera: str = "above", table: int = PLAIN_TABLE
    ) -> None:
        self._table = table
        self._simulator = GameSimulator(f"{situation} {seed}", camera)
        SITUATIONS[situation](self._simulator)
        self.rounds, self.tallies = self._simulator.rounds, self._simulator.tallies
        self.duration_s = self._simulator.video_s

    def frames(
        self, size_px: tuple[int, int] = TEST_SIZE_PX, fps: int = TEST_FPS, *, noisy: bool = True
    ) -> Iterator[Frame]:
        renderer = GameRenderer(self._simulator, self._table, size_px, noisy)
        for index in range(int(self.duration_s * fps)):
            yield Frame.from_rgb(renderer.picture(index / fps), index / fps)

    def write(self, path: Path, size_px: tuple[int, int] = TEST_SIZE_PX, fps: int = TEST_FPS) -> None:
        """Write the game as H.264, without sensor noise, which the encoder would spend its bytes on."""
        options = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
        with av.open(str(path), "w", container_options=options) as file:
            stream = file.add_stream("libx264", fps, {"crf": str(QUALITY), "preset": "medium"})
            stream.width, stream.height = size_px
            stream.codec_context.colorspace = av.video.reformatter.Colorspace.ITU709
            for frame in self.frames(size_px, fps, noisy=False):
                picture = av.VideoFrame.from_ndarray(frame.rgb(), "rgb24")
                file.mux(
                    stream.encode(picture.reformat(format="yuv420p", dst_colorspace="ITU709", threads=1))
                )
            file.mux(stream.encode(None))


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Render a game, and write its true rounds beside it as JSON."
    )
    parser.add_argument("situation", nargs="?", default="match", choices=SITUATIONS)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, nargs=2, default=SAMPLE_SIZE_PX, metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--fps", type=int, default=SAMPLE_FPS)
    options = parser.parse_args()
    if options.file is None and options.situation != "match":
        parser.error("name the file to write")
    path, game = options.file or FOLDER / "match.mp4", Game(options.situation, options.seed)
    game.write(path, (options.size[0], options.size[1]), options.fps)
    truth = {"rounds": [asdict(true_round) for true_round in game.rounds]}
    path.with_suffix(".json").write_text(json.dumps(truth, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
