"""The access token, and the addresses at which other devices can reach this computer."""

import ipaddress
import os
import re
import secrets
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import StorageError
from vision_scorer.system.data_folder import TOKEN_FILE

TOKEN_VARIABLE = "CROKINOLE_TOKEN"
TOKEN_BYTES = 16
EVERY_ADDRESS = ("0.0.0.0", "::")
_TOKEN = re.compile(r"[A-Za-z0-9_-]{16,200}")  # safe in an address and a cookie, and too long to guess
# Containers, virtual machines and tunnels: a phone on the Wi-Fi cannot reach these.
_VIRTUAL = re.compile(r"docker|br-|veth|virbr|vmnet|vbox|virtual|tun|tap|tailscale|wg|zt|bridge", re.I)


def is_loopback(host: str) -> bool:
    """Whether `host` is localhost or a loopback address. No name is looked up."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def chosen_token() -> str | None:
    """The token in the environment, if any. Raises BadOptionError for a weak one."""
    token = os.environ.get(TOKEN_VARIABLE) or None
    if token and not _TOKEN.fullmatch(token):
        raise BadOptionError(f"{TOKEN_VARIABLE} must be at least 16 letters, digits, hyphens or underscores.")
    return token


def saved_token(folder: Path, reset: bool = False) -> str:
    """The data folder's token, made when it is missing or damaged. Raises StorageError."""
    path = folder / TOKEN_FILE
    try:
        token = "" if reset or not path.exists() else path.read_text("ascii", "replace").strip()
        if not _TOKEN.fullmatch(token):
            token = secrets.token_urlsafe(TOKEN_BYTES)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_secret(path, token + "\n")
    except OSError as error:
        raise StorageError(
            f"The access token cannot be saved in {folder}: {error.strerror}. Choose another --data folder."
        ) from None
    return token


def write_secret(path: Path, text: str) -> None:
    """Replace `path` with a file that only this user can read. Raises OSError."""
    path.unlink(missing_ok=True)
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)


def root_url(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def address_for_phones(opened: str, has_token: bool, listening_host: str | None) -> tuple[str, str | None]:
    """The scheme, host and port for a phone, given the address that the organiser has `opened`.

    With them comes None, or why no phone can reach the server. `listening_host` is None when unknown.
    """
    parts = urlsplit(opened)
    as_opened, host = f"{parts.scheme}://{parts.netloc}", parts.hostname or ""
    if has_token and not (is_loopback(host) or host in EVERY_ADDRESS):
        return as_opened, None
    if not has_token or is_loopback(listening_host or ""):
        return as_opened, (
            "Phones cannot open these codes, as the scorer answers only its own computer. "
            "Start it with 'crokinole serve --lan', and open the codes again."
        )
    if not (addresses := lan_addresses()):
        return as_opened, "This computer is on no network. Join the phones' Wi-Fi, and open the codes again."
    port = re.search(r":\d+$", parts.netloc)
    return f"{parts.scheme}://{addresses[0]}{port[0] if port else ''}", None


def lan_addresses() -> list[str]:
    """This computer's IPv4 addresses, likeliest first. They come from its interfaces: nothing is sent."""
    found = [
        (bool(_VIRTUAL.search(adapter.nice_name)), not address.is_private, str(address))
        for adapter in ifaddr.get_adapters()
        for address in (ipaddress.ip_address(ip.ip) for ip in adapter.ips if isinstance(ip.ip, str))
        if not (address.is_loopback or address.is_link_local)
    ]
    return [address for *_, address in sorted(found, key=lambda each: each[:2])]
