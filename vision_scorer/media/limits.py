"""How large a photo file may be. Free of heavy imports, so that the server can check before decoding."""

from vision_scorer.errors import TooLargeError

MAX_FILE_BYTES = 100_000_000  # several times a 200-megapixel phone JPEG


def check_file_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise TooLargeError(
            f"The file is over {MAX_FILE_BYTES // 10**6} MB. Save the photo as a JPEG or at a smaller size."
        )
