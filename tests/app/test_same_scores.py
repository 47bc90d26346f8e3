"""The app in real Chromium gives the native scorer's results for rendered photos."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from benchmarks.accuracy.scenes import PHONE, VIDEO, save_jpeg, scene_of
from benchmarks.support.app_page import AppPage
from tests.media.test_damaged_jpegs import tinted
from tests.media.test_photos import exif
from tests.support.backends import app_only
from tests.support.browser import SAMPLES
from vision_scorer import Hint, score_photo

pytestmark = app_only
TWO_SIDES = {"side_counts": (2,)}
KINDS = [replace(PHONE, size_px=(3000, 2250), **TWO_SIDES), replace(VIDEO, **TWO_SIDES)]
FIRST_SEED, SCENES = 5_000_000, 6


@pytest.fixture(scope="module")
def app(backend):
    with backend.browser.new_context() as context:
        yield AppPage(context.new_page(), backend.url)


def outcome(result):
    return (
        result["image_size"],
        [(player["colour"], player["total"]) for player in result["players"]],
        [(disc["player"], disc["value"], disc["close_call"]) for disc in result["discs"]],
        result["needs_review"],
        [warning["code"] for warning in result["warnings"]],
    )


def assert_same(in_app, native):
    assert outcome(in_app) == outcome(native)
    margins_mm = [[disc["margin_mm"] for disc in result["discs"]] for result in (in_app, native)]
    assert margins_mm[0] == pytest.approx(margins_mm[1], abs=0.3)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SCENES))
def test_totals_and_flags_agree(app, tmp_path, seed):
    kind, photo = KINDS[seed % 2], tmp_path / "round.jpg"
    save_jpeg(scene_of(seed, kind, sunk=seed % 3 == 0), kind, photo)
    assert_same(app.score(photo)[0], score_photo(photo).to_dict())


def test_exif_rotation_and_focal_length_are_honoured(app, tmp_path):
    tilts_deg = []
    for focal_mm in (14, 60):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = focal_mm
        photo = tmp_path / f"{focal_mm}.jpg"
        Image.open(SAMPLES / "overhead.jpg").transpose(Image.Transpose.ROTATE_90).save(
            photo, exif=exif, quality=95
        )
        in_app, native = app.score(photo)[0], score_photo(photo).to_dict()
        assert_same(in_app, native)
        assert in_app["board"]["tilt_deg"] == pytest.approx(native["board"]["tilt_deg"], abs=0.2)
        tilts_deg.append(in_app["board"]["tilt_deg"])
    assert abs(tilts_deg[0] - tilts_deg[1]) > 0.5


def test_display_p3_is_taken_for_srgb_and_other_profiles_are_applied(app, tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapping = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    named_p3 = swapping.replace("sRGB built".encode("utf-16-be"), "Display P3".encode("utf-16-be"))
    rgb, photo = np.asarray(Image.open(SAMPLES / "overhead.jpg")), tmp_path / "photo.jpg"
    outcomes = []
    for stored, profile in [(rgb, None), (rgb, named_p3), (rgb[..., ::-1], swapping)]:
        Image.fromarray(stored).save(photo, quality=95, icc_profile=profile)
        outcomes.append(outcome(app.score(photo)[0]))
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_tapped_points_find_the_same_board(app):
    photo = SAMPLES / "standing.jpg"
    points = [("outer", x, y) for x, y in score_photo(photo).board.rings_px[-1][::4]]
    in_app = app.score(photo, point=[f"{ring}:{x},{y}" for ring, x, y in points])[0]
    assert_same(in_app, score_photo(photo, hint=Hint(points_px=tuple(points))).to_dict())


def test_a_jpeg_tinted_by_damage_asks_for_review_however_it_is_turned(app, tmp_path):
    with Image.open(SAMPLES / "overhead.jpg") as sample:
        stored = tinted(np.asarray(sample))
    for orientation in (1, 6):
        Image.fromarray(stored).save(tmp_path / "photo.jpg", quality=90, exif=exif(orientation))
        assert "damaged_photo" in outcome(app.score(tmp_path / "photo.jpg")[0])[-1]


def test_a_file_that_is_no_whole_photo_is_refused_with_what_to_do(app, tmp_path):
    whole = (SAMPLES / "side.jpg").read_bytes()
    huge_png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + (60_000).to_bytes(4) * 2 + bytes(20)
    for content, code, advice in [
        (b"", "unreadable", "choose a JPEG"),
        (b"just words", "unreadable", "choose a JPEG"),
        (whole[: len(whole) // 2], "unreadable", "cut short"),
        (huge_png, "too_large", "smaller size"),
    ]:
        (tmp_path / "photo.jpg").write_bytes(content)
        error = app.score(tmp_path / "photo.jpg")[0]["error"]
        assert error["code"] == code and advice in error["message"]
    Image.new("RGB", (640, 480), "tan").save(tmp_path / "table.png")
    assert app.score(tmp_path / "table.png")[0]["error"]["code"] == "no_board"
