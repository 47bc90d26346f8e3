"""Every kind of input becomes the same upright RGB pixels, or a clear error."""

import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from tests.support.fake_scores import encoded
from vision_scorer.errors import TooLargeError, UnreadableError
from vision_scorer.media.limits import MAX_FILE_BYTES
from vision_scorer.media.photos import open_photo

# Four flat quarters, so that lossy formats keep their centres and any turn or mirror shows.
QUARTERS = np.uint8([[(200, 40, 40), (40, 160, 60)], [(40, 60, 200), (220, 200, 160)]])
RGB = QUARTERS.repeat(48, axis=0).repeat(64, axis=1)
GREY = RGB[..., 1]


def exif(orientation=1, focal_mm=None):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    if focal_mm is not None:
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = focal_mm
    return tags.tobytes()


def saved(format_name, **options):
    if format_name != "HEIF":
        return encoded(RGB, format_name, **options)
    file = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(RGB)).save(file, **options)
    return file.getvalue()


def upright(rgb, orientation):
    image = Image.fromarray(rgb)
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return np.asarray(ImageOps.exif_transpose(image))


def assert_shows(source, expected):
    photo = open_photo(source)
    rgb = photo.pixels().rgb
    assert (rgb.dtype, rgb.shape, rgb.flags.c_contiguous) == (np.uint8, (*expected.shape[:2], 3), True)
    assert photo.size == expected.shape[1::-1]
    assert np.abs(rgb.astype(int) - np.atleast_3d(expected)).mean() < 4


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    size = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + size) + chunk(b"IDAT")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format_name", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIF"])
def test_every_format_comes_upright(format_name, orientation):
    assert_shows(saved(format_name, exif=exif(orientation)), upright(RGB, orientation))


@pytest.mark.parametrize(
    ("format_name", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("JPEG", "RGB", {"icc_profile": b"not a profile", "exif": b"Exif\0\0MM\0*\xff\xff\xff\xff"}),
        ("MPO", "RGB", {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]}),
        ("PNG", "RGBA", {}),
        ("PNG", "P", {}),
        ("TIFF", "CMYK", {"compression": "tiff_lzw"}),
        ("BMP", "RGB", {}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_ways_of_saving_give_the_same_picture(format_name, mode, options):
    image = Image.fromarray(RGB).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert_shows(encoded(image, format_name, **options), RGB)


@pytest.mark.parametrize("format_name", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_and_not_clipped(format_name):
    assert_shows(encoded(GREY.astype(np.uint16) * 257, format_name), GREY)


def test_grey_jpeg_has_three_layers():
    assert_shows(encoded(GREY), GREY)


def test_transparent_parts_turn_white():
    rgba = np.uint8([[(10, 20, 30, 255), (10, 20, 30, 0), (0, 0, 0, 128)]])
    for source in (rgba, encoded(rgba, "PNG")):
        assert open_photo(source).pixels().rgb.tolist() == [[[10, 20, 30], [255, 255, 255], [127, 127, 127]]]


@pytest.mark.parametrize("format_name", ["JPEG", "PNG"])
def test_only_a_profile_far_from_srgb_is_applied(format_name):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    table_end = 132 + 12 * int.from_bytes(srgb[128:132])
    swaps = {b"rXYZ": b"bXYZ", b"bXYZ": b"rXYZ"}
    table = b"".join(swaps.get(srgb[at : at + 4], srgb[at : at + 4]) for at in range(132, table_end, 4))
    assert_shows(saved(format_name, icc_profile=srgb), RGB)
    assert_shows(saved(format_name, icc_profile=srgb[:132] + table + srgb[table_end:]), RGB[..., ::-1])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("format_name", "mode"), [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "RGB")])
def test_a_reduced_picture_maps_exactly_to_the_full_one(format_name, mode, orientation):
    y, x = np.mgrid[:301, :403]  # neither side divides by 2, 4 or 8
    spot = Image.fromarray(np.uint8(250 * np.exp(-((x - 130.3) ** 2 + (y - 190.6) ** 2) / 600)))
    photo = open_photo(
        encoded(spot.convert("RGB").convert(mode), format_name, exif=exif(orientation), quality=95)
    )

    def centre(pixels):
        weights = np.maximum(pixels.rgb[..., 0] - 10.0, 0)
        return [np.average(axis, weights=weights) for axis in np.indices(weights.shape)[::-1]]

    for scale in (2, 4, 8):
        pixels = photo.pixels(403 // scale)
        assert pixels.scale == scale
        assert pixels.to_full(centre(pixels)) == pytest.approx(centre(photo.pixels()), abs=0.1)
        assert pixels.from_full(pixels.to_full((3, 5))) == pytest.approx((3, 5))


@pytest.mark.parametrize(
    ("format_name", "asked_px", "scale"),
    [("JPEG", 64, 2), ("JPEG", 65, 1), ("JPEG", 40, 2), ("JPEG", 1, 8), ("PNG", 40, 3), ("PNG", 9999, 1)],
)
def test_a_reduction_is_never_smaller_than_asked_and_is_made_once(format_name, asked_px, scale):
    photo = open_photo(saved(format_name))
    assert photo.pixels(asked_px).scale == scale
    assert photo.pixels(asked_px) is photo.pixels(asked_px)


@pytest.mark.parametrize("format_name", ["JPEG", "HEIF", "PNG"])
@pytest.mark.parametrize(("focal_mm", "focal_px"), [(26, 96.15), (0, None), (65535, None), (None, None)])
def test_focal_length_follows_the_diagonal(format_name, focal_mm, focal_px):
    assert open_photo(saved(format_name, exif=exif(6, focal_mm))).focal_px == pytest.approx(
        focal_px, abs=0.01
    )


@pytest.mark.parametrize(
    "array", [RGB, RGB / 255, RGB.astype(np.float32), RGB.astype(np.uint16) * 257, np.asfortranarray(RGB)]
)
def test_arrays_of_any_depth(array):
    assert_shows(array, RGB)
    assert array.flags.writeable


@pytest.mark.parametrize(
    "source",
    [
        np.zeros(9),
        np.zeros((3, 40, 40)),
        np.zeros((0, 4, 3)),
        np.zeros((4, 4), int),
        np.full((4, 4), np.nan),
        7,
    ],
)
def test_what_is_no_picture_says_what_to_pass(source):
    with pytest.raises(UnreadableError, match="Pass"):
        open_photo(source)


@pytest.mark.parametrize("format_name", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "HEIF"])
@pytest.mark.parametrize("share", [0.05, 0.9])
def test_a_file_cut_short_is_unreadable(format_name, share):
    content = saved(format_name)
    with pytest.raises(UnreadableError):
        open_photo(content[: int(share * len(content))]).pixels(16)


@pytest.mark.parametrize(
    "content", [b"", b"just words", b"BMX bikes", encoded(RGB, "GIF"), b"\0\0\0\x10ftypisom"]
)
def test_empty_and_foreign_files_are_unreadable(content):
    with pytest.raises(UnreadableError):
        open_photo(content)


def test_the_format_is_told_by_content(tmp_path):
    path = tmp_path / "Québec 盤.jpg"
    path.write_bytes(saved("HEIF"))
    assert_shows(path, RGB)
    assert open_photo(path).name == str(path)


@pytest.mark.parametrize(
    ("name", "problem"), [("gone.jpg", "no such file"), (".", "folder"), ("\0", "cannot")]
)
def test_a_path_that_is_no_file(tmp_path, name, problem):
    with pytest.raises(UnreadableError, match=problem):
        open_photo(tmp_path / name)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_pipe_is_refused_without_waiting_for_it(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(UnreadableError, match="not an ordinary file"):
        open_photo(tmp_path / "pipe.jpg")


def test_too_many_bytes_are_refused(tmp_path):
    with open(tmp_path / "huge.jpg", "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(TooLargeError, match="100 MB"):
        open_photo(tmp_path / "huge.jpg")


@pytest.mark.parametrize(("width_px", "error"), [(25001, TooLargeError), (25000, UnreadableError)])
def test_the_pixel_limit_is_ours_and_pillows_is_put_back(width_px, error):
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(error):  # at the limit it gets as far as finding no pixels in the file
        open_photo(png_header(width_px, 10000))
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_48_megapixel_jpeg_opens_in_under_400_mb_without_the_heif_library(tmp_path):
    Image.new("RGB", (8000, 6000), "tan").save(tmp_path / "big.jpg", exif=exif(6))
    program = (
        "import sys; from vision_scorer.media.photos import open_photo;"
        "assert open_photo(sys.argv[1]).pixels().rgb.shape == (8000, 6000, 3);"
        "assert 'pillow_heif' not in sys.modules;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "big.jpg"], capture_output=True, check=True
    )
    assert int(done.stdout) * 1024 < 400e6
