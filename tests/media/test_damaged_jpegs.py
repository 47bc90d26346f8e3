"""A JPEG that is damaged in the middle is scored rightly, refused or flagged. Harmless oddities pass."""

import io

import numpy as np
import pytest
from PIL import Image

from benchmarks.robustness.jpeg_damage import DAMAGE_KINDS, LAYOUTS, damage_jpeg, encode_jpeg
from tests.media.test_photos import exif, upright
from tests.photo.test_photo import codes, photo, totals
from tests.support.fake_scores import encoded
from vision_scorer import UnreadableError, calibrate_photo, score_photo
from vision_scorer.media.photos import open_photo

TRUTH = {"red": 30, "black": 15}
SCAN, TABLES, END = b"\xff\xda", b"\xff\xdb", b"\xff\xd9"


@pytest.fixture(scope="module")
def plain():
    return photo()


def is_damaged(content, long_side_px=None):
    opened = open_photo(content)
    return opened.is_damaged(opened.pixels(long_side_px))


def tinted(rgb, row=512, column=400, tint=(-20, 0, -20)):
    """As a misread colour leaves a picture: changed from one 16-pixel block on, in the order of reading."""
    changed = rgb.astype(int)
    changed[row : row + 16, column:] += tint
    changed[row + 16 :] += tint
    return changed.clip(0, 255).astype(np.uint8)


def before(marker, extra, content):
    return content.replace(marker, extra + marker, 1)


ODDITIES = {
    "bytes in the header": lambda content: before(TABLES, b"junk", content),
    "bytes before the scan": lambda content: before(SCAN, bytes(3), content),
    "padding before the end": lambda content: before(END, bytes(300), content),
    "fill before the end": lambda content: before(END, b"\xff" * 30, content),
    "padding before a restart": lambda content: before(b"\xff\xd3", bytes(20), content),
    "an unknown JFIF version": lambda content: content.replace(b"JFIF\0\1", b"JFIF\0\3"),
    "a motion photo's video": lambda content: content + b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 99,
    "a second picture": lambda content: content + content[:5000],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", DAMAGE_KINDS)
def test_damage_never_gives_a_wrong_score_in_silence(plain, layout, kind, capfd):
    content, rng = encode_jpeg(plain, layout), np.random.default_rng(0)
    for _ in range(4):
        damaged = damage_jpeg(content, kind, rng)
        try:
            if is_damaged(damaged):
                continue
        except UnreadableError:
            continue
        score = score_photo(damaged)
        assert score.needs_review or totals(score) == TRUTH
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("oddity", ODDITIES)
def test_a_harmless_oddity_changes_nothing(plain, layout, oddity, capfd):
    content = encode_jpeg(plain, layout)
    odd = open_photo(ODDITIES[oddity](content))
    assert np.array_equal(odd.pixels(500).rgb, open_photo(content).pixels(500).rgb)
    assert not odd.is_damaged(odd.pixels(500))
    assert capfd.readouterr().err == ""


def test_left_over_data_after_a_shifted_picture_is_damage(plain):
    shifted = np.vstack([plain[:512], np.roll(plain[512:], 160, axis=1)])
    assert is_damaged(before(END, b"the last blocks" * 9, encode_jpeg(shifted)))


def test_a_tint_so_strong_that_it_clips_is_seen(plain):
    assert is_damaged(encode_jpeg(tinted(plain, tint=(150, 150, 150))))


def test_junk_before_the_end_of_a_sound_picture_is_harmless(plain):
    assert not is_damaged(before(END, b"left in the camera's buffer" * 9, encode_jpeg(plain)))


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("oddity", ["bytes in the header", "an unknown JFIF version"])
def test_an_odd_header_does_not_hide_missing_data(plain, oddity, mode):
    file = io.BytesIO()
    Image.fromarray(plain).convert(mode).save(file, "JPEG")
    content = ODDITIES[oddity](file.getvalue())
    assert not is_damaged(content)
    assert is_damaged(content[:-60] + END)  # too little to leave a seam


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("long_side_px", [None, 500, 250])
def test_a_tint_that_the_decoder_accepts_is_seen_however_the_photo_is_turned(
    plain, orientation, long_side_px
):
    stored = plain[:997, :1093]
    assert is_damaged(encoded(tinted(stored), "JPEG", exif=exif(orientation)), long_side_px)
    assert not is_damaged(encoded(upright(stored, orientation), "JPEG", exif=exif(orientation)), long_side_px)


@pytest.mark.parametrize("level", [0, 255])
def test_a_border_on_a_block_boundary_is_no_damage(plain, level):
    assert not is_damaged(encode_jpeg(np.pad(plain, ((64, 64), (0, 0), (0, 0)), constant_values=level)))


def test_a_damaged_photo_asks_for_review_and_makes_no_table(plain):
    content = encode_jpeg(tinted(plain))
    score = score_photo(content)
    assert "damaged_photo" in codes(score) and score.needs_review
    with pytest.raises(UnreadableError, match="seems damaged"):
        calibrate_photo(content)


def test_damage_is_named_when_no_board_is_found(plain):
    with pytest.raises(UnreadableError, match="seems damaged"):
        score_photo(encode_jpeg(plain[:150])[:-500] + END)
