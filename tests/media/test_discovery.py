"""Which files in a folder are photos and videos."""

import os
from pathlib import Path

from tests.support import fake_scores
from tests.support.fake_videos import write_video
from vision_scorer.batch.sources import find_sources
from vision_scorer.cli.paths import list_inputs


def test_score_and_batch_find_the_same_photos(tmp_path):
    jpeg = fake_scores.encoded(fake_scores.picture())
    for name in ("r10.jpg", "r2", "r3.mp4", "clip.THM", "raw.dng", ".r4.jpg", "r2.overlay.jpg"):
        (tmp_path / name).write_bytes(jpeg)
    (tmp_path / "damaged.mpo").write_text("nothing")
    (tmp_path / "notes").write_text("BMW drivers won")
    write_video(tmp_path / "clip.mp4").rename(tmp_path / "clip")
    os.mkfifo(tmp_path / "pipe.jpg")

    sources = find_sources([str(tmp_path)], print)
    photos = list_inputs([str(tmp_path)])
    assert [Path(path).name for path in photos] == ["damaged.mpo", "r2", "r3.mp4", "r10.jpg"]
    assert [source.path for source in sources if source.kind == "photo"] == photos
    assert [Path(source.path).name for source in sources if source.kind == "video"] == ["clip"]
