"""How large an input may be. Free of heavy imports, so that the doors can check early."""

from vision_scorer.errors import TooLargeError

MAX_FILE_BYTES = 100_000_000  # several times a 200-megapixel phone JPEG
MAX_PIXELS = 250_000_000  # just above the largest phone sensors


def check_file_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise TooLargeError(
            f"The file is over {MAX_FILE_BYTES // 10**6} MB. Save the photo as a JPEG or at a smaller size."
        )


def check_pixel_count(width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_PIXELS:
        raise TooLargeError(
            f"The picture is {width_px} x {height_px} pixels, over the limit of {MAX_PIXELS // 10**6} "
            "megapixels. Save it at a smaller size."
        )
