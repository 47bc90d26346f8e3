"""A stream's password, kept off the command line: its address has {env:NAME} or {file:PATH} in its place."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

from vision_scorer.cli import terminal
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.text_files import read_small_file, read_text
from vision_scorer.media.addresses import has_password, public_name, scheme_of

_PLACEHOLDER = re.compile(r"\{(env|file):([^{}]+)\}", re.I)
_HOW = "put {env:NAME} or {file:PATH} in the password's place"
PASSWORD_HELP = f"In an address, {_HOW}."
_UNQUOTED = "!$'()*,"  # harmless anywhere in an address, and some cameras do not decode their path


def with_passwords(address: str) -> str:
    """`address` with each placeholder filled in, percent-encoded. Raises BadOptionError."""
    if not scheme_of(address) or not _PLACEHOLDER.search(address):
        return address
    if public_name(_PLACEHOLDER.sub("0", address)) != public_name(_PLACEHOLDER.sub("1", address)):
        raise BadOptionError(f"A camera's host and port are shown, so write them out, and {_HOW}.")

    def password(found: re.Match[str]) -> str:
        text = _from_environment(found[2]) if found[1].lower() == "env" else _from_file(found[2])
        return quote(text, _UNQUOTED, errors="surrogateescape")

    return _PLACEHOLDER.sub(password, address)


def warn_of_typed_passwords(addresses: Iterable[str]) -> None:
    if any(has_password(_PLACEHOLDER.sub("", address)) for address in addresses):
        terminal.print_status(f"Other users of this computer can read a command line, so {_HOW}.")


def _from_environment(name: str) -> str:
    if not (password := os.environ.get(name)):
        raise BadOptionError(
            f"The environment variable {name} is not set. Export the camera's password in it."
        )
    return password


def _from_file(path: str) -> str:
    path = os.path.expanduser(path)
    read_small_file(path)  # its errors suit any file, where those of `read_text` advise saving a table
    advice = "Save the password alone, on one line, as plain text in UTF-8."
    try:
        text, encoding = read_text(path)
    except BadOptionError:
        raise BadOptionError(f"{path} is not plain text. {advice}") from None
    password = re.sub("[\x1a\u200b\ufeff]", "", text).strip()
    if len(lines := password.splitlines()) != 1:
        raise BadOptionError(f"{path} {'has several lines' if lines else 'is empty'}. {advice}")
    if not (password.isascii() or encoding.casefold().startswith("utf")):
        raise BadOptionError(f"{path} is not Unicode, so its accented letters are uncertain. {advice}")
    return password
