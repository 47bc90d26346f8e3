"""A time in footage, as people read it."""


def clock(time_s: float) -> str:
    """M:SS, or H:MM:SS, as a video player shows it."""
    minutes, seconds = divmod(int(time_s), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def name_clock(time_s: float) -> str:
    """Such as `00h12m05s`, for a file name that sorts by time."""
    minutes, seconds = divmod(int(time_s), 60)
    return f"{minutes // 60:02}h{minutes % 60:02}m{seconds:02}s"
