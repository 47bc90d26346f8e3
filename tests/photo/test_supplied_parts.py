"""A host can supply its own photo decoder, its own networks and its own options."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from training.samples import FOLDER
from vision_scorer import score_photo
from vision_scorer.images.photo import ArrayPhoto, Photo, Pixels, focal_length_px
from vision_scorer.photo import analyse_photo
from vision_scorer.scoring.onnx_networks import SHIPPED_NETWORKS
from vision_scorer.scoring.settings import Settings

RGB = cv2.imread(str(FOLDER / "side.jpg"), cv2.IMREAD_COLOR_RGB)
SETTINGS = Settings.of(None, None, None)


class EnlargedPhoto(Photo):
    """The sample at four times its size, which is decoded only at the sizes asked for."""

    def __init__(self):
        super().__init__("IMG_1.HEIC", (4 * RGB.shape[1], 4 * RGB.shape[0]), None)
        self.scales = []

    def _decode(self, scale):
        self.scales.append(scale)
        return Pixels(cv2.resize(RGB, None, fx=4 / scale, fy=4 / scale), scale)


def test_a_hosts_photo_is_scored_from_reduced_pixels_and_reported_at_full_size():
    photo, truth = EnlargedPhoto(), json.loads((FOLDER / "truth.json").read_text(encoding="utf-8"))
    score = score_photo(photo)
    assert {player.colour: player.total for player in score.players} == truth["side.jpg"]
    assert (score.source, score.image_size) == ("IMG_1.HEIC", photo.size) and 1 not in photo.scales
    expected_px = [(np.array(disc.xy_px) + 0.5) * 4 - 0.5 for disc in score_photo(RGB).discs]
    assert [disc.xy_px for disc in score.discs] == pytest.approx(np.array(expected_px), abs=4)


@pytest.mark.parametrize(
    ("equivalent_mm", "expected_px"), [(26, 3004.6), (0, None), (65535, None), (np.nan, None)]
)
def test_an_exif_focal_length_is_converted_unless_it_is_a_placeholder(equivalent_mm, expected_px):
    assert focal_length_px(equivalent_mm, (4000, 3000)) == pytest.approx(expected_px, abs=0.1)


def test_the_networks_that_are_handed_in_are_the_ones_used():
    def sees_nothing(batch):
        return np.full((1, 5, batch.shape[2] // 4, batch.shape[3] // 4), -20, np.float32)

    blind = replace(SETTINGS, networks=replace(SHIPPED_NETWORKS, discs=sees_nothing))
    assert analyse_photo(ArrayPhoto(RGB), SETTINGS)[0].position.discs
    assert not analyse_photo(ArrayPhoto(RGB), blind)[0].position.discs
