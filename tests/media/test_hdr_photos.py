"""An HDR photo gives the colours and the score of the same picture in sRGB."""

import io
import struct

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from tests.media.test_photos import QUARTERS, RGB, exif, upright
from tests.photo.test_photo import photo, totals
from tests.support.fake_scores import encoded
from vision_scorer import score_photo
from vision_scorer.media.hdr import BT2020, DISPLAY_P3, HLG, PQ
from vision_scorer.media.photos import open_photo

FROM_SRGB_PRIMARIES = {
    BT2020: [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]],
    DISPLAY_P3: [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]],
}


def hdr_signal(rgb, transfer, primaries):
    """sRGB pixels as ITU-R BT.2100 encodes them, from 0 to 1, with white at 203 nits."""
    level = rgb / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    nits = 203 * light @ np.transpose(FROM_SRGB_PRIMARIES[primaries])
    if transfer == PQ:
        power = (nits / 10_000) ** (2610 / 16384)
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    scene = (nits / 1000) ** (1 / 1.2)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


def heic_picture(signal):
    return "RGB;16", signal.shape[1::-1], np.uint16(signal * 65535).tobytes()


def heic(signal, transfer, primaries, **options):
    file = io.BytesIO()
    pillow_heif.from_bytes(*heic_picture(signal)).save(
        file,
        quality=90,
        enc_params={"preset": "ultrafast"},
        color_primaries=primaries,
        transfer_characteristics=transfer,
        matrix_coefficients=9,
        **options,
    )
    return file.getvalue()


def avif(signal, transfer, primaries):
    options = [cv2.IMWRITE_AVIF_DEPTH, 10, cv2.IMWRITE_AVIF_SPEED, 10]
    content = cv2.imencode(".avif", np.uint16(signal[..., ::-1] * 1023 + 0.5), options)[1].tobytes()
    at = content.index(b"colrnclx") + 8
    return content[:at] + struct.pack(">HH", primaries, transfer) + content[at + 4 :]


def png(signal, transfer, primaries):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([primaries, transfer, 0, 1]))
    return encoded(np.uint8(signal * 255 + 0.5), "PNG", pnginfo=chunks)


def jpeg_with_profile(signal, transfer, primaries):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    at = profile.index(b"cprt")  # its entry is given to the new tag
    profile[at : at + 12] = struct.pack(">4sII", b"cicp", len(profile), 12)
    profile += b"cicp" + bytes([0, 0, 0, 0, primaries, transfer, 0, 1])
    return encoded(np.uint8(signal * 255 + 0.5), "JPEG", quality=95, icc_profile=bytes(profile))


def colour_error(content):
    return np.abs(open_photo(content).pixels().rgb[24::48, 32::64].astype(int) - QUARTERS).max()


@pytest.mark.parametrize("primaries", [BT2020, DISPLAY_P3])
@pytest.mark.parametrize("transfer", [PQ, HLG])
@pytest.mark.parametrize("save", [heic, avif, png, jpeg_with_profile])
def test_an_hdr_photo_has_the_colours_of_the_ordinary_one(save, transfer, primaries):
    assert colour_error(save(hdr_signal(RGB, transfer, primaries), transfer, primaries)) <= 12


def test_an_hdr_heic_is_turned_upright_once():
    rgb = open_photo(heic(hdr_signal(RGB, HLG, BT2020), HLG, BT2020, exif=exif(6))).pixels().rgb
    assert np.abs(rgb.astype(int) - upright(RGB, 6))[32::64, 24::48].max() <= 12


def test_the_hdr_tags_of_another_picture_in_the_file_are_not_applied():
    pictures, file = pillow_heif.from_bytes(*heic_picture(hdr_signal(RGB, PQ, BT2020))), io.BytesIO()
    pictures[0].info["nclx_profile"] = {
        "color_primaries": BT2020,
        "transfer_characteristics": PQ,
        "matrix_coefficients": 9,
        "full_range_flag": 1,
    }
    pictures.add_from_pillow(Image.fromarray(RGB))
    pictures.save(file, primary_index=1, quality=90)
    assert b"nclx" + struct.pack(">HH", BT2020, PQ) in file.getvalue()
    assert colour_error(file.getvalue()) <= 4


def test_red_discs_are_red_in_a_pq_heic():
    score = score_photo(heic(hdr_signal(photo(), PQ, BT2020), PQ, BT2020))
    assert (totals(score), score.needs_review) == ({"red": 30, "black": 15}, False)
