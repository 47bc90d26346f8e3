"""Have the C library reuse the memory of freed pictures."""

REUSED_BYTES = 16 * 2**20  # more than a 1080p frame in RGB, or a network's input, takes


def reuse_freed_memory() -> None:
    """Save this whole process most of its page faults. Only for processes of our own.

    glibc gives large blocks back to the system as they are freed, and they must then be cleared and mapped
    again for each picture. Once it has freed a block, it keeps those of up to that size: see the dynamic
    threshold in mallopt(3). The block made here is never touched, so it costs nothing anywhere.
    """
    bytes(REUSED_BYTES)
