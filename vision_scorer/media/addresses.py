"""Parse the address of a live source, and name it without its password. Free of heavy imports."""

import os
import re

STREAM_SCHEMES = ("rtsp", "rtsps", "http", "https")
_ADDRESS = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]+)://(?P<authority>[^/?#]*)(?P<rest>.*)", re.I | re.S)
_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?", re.I)
_PASSWORD = re.compile(r"://[^/:]*:[^@]+@|(pass(word|wd)?|pwd|pas|token|secret|key)=[^&_;/]", re.I)
_ADDRESS_IN_TEXT = re.compile(rf"""({"|".join(STREAM_SCHEMES)})://(.*@)?\S*[^\s)'".,:]""", re.I)


def scheme_of(source: str) -> str | None:
    """The scheme of a URL in lower case, and None for anything else."""
    parts = _ADDRESS.fullmatch(source)
    return parts["scheme"].lower() if parts else None


def public_name(source: str | int) -> str:
    """`source` without anything that could be a password.

    Of a URL only the scheme, host and port are kept: cameras take secrets in the path and the query too.
    """
    source = str(source)
    if parts := _ADDRESS.fullmatch(source):
        host = parts["authority"].rpartition("@")[2]
        # An @ further on means that a password holds a /, ? or #, and then any part may belong to it.
        is_plain = "@" not in parts["rest"] and _HOST_AND_PORT.fullmatch(host)
        return f"{parts['scheme'].lower()}://{host if is_plain else '...'}"
    if os.path.exists(source):
        return source
    if source.isdecimal():
        return f"camera {source}"
    return "the source" if re.search(r"[@=?]|..:", source) else source  # perhaps a mistyped URL


def has_password(source: str) -> bool:
    """Whether `source` is a URL with a password, before its host or under a usual name after it."""
    return bool(scheme_of(source) and _PASSWORD.search(source))


def with_public_names(message: str) -> str:
    """`message`, which may quote an argument, with each stream's address cut to its `public_name`."""
    return _ADDRESS_IN_TEXT.sub(lambda found: public_name(found[0]), message)
