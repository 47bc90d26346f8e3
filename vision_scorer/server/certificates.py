"""The certificate for HTTPS: one that the server makes and keeps in the data folder, or the club's own."""

import ipaddress
import ssl
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from filelock import FileLock

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.text_files import read_small_file
from vision_scorer.matches.errors import StorageError
from vision_scorer.server.access import is_loopback, write_secret
from vision_scorer.system.data_folder import CERTIFICATE_FILE

VALIDITY = timedelta(days=820)  # iOS refuses more than 825
BACKDATING = timedelta(days=1)  # a phone's clock may be behind
RENEWAL_MARGIN = timedelta(days=30)  # so that it does not expire under a running server
MAX_ADDRESSES = 32  # earlier ones are kept, so that a laptop that moves between networks needs no new one
SUBJECT = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Crokinole scorer")])


@dataclass(frozen=True)
class ServerCertificate:
    """A certificate that is ready to serve. Links use its `host`, or with none, any of this computer's."""

    context: ssl.SSLContext
    fingerprint: str  # SHA-256, as browsers show it
    is_self_signed: bool
    host: str | None = None


def saved_certificate(folder: Path, addresses: Sequence[str]) -> ServerCertificate:
    """The data folder's certificate for this computer's IP `addresses`. Raises StorageError.

    It is made anew when it is missing, damaged or about to expire, or does not name the first address.
    """
    path, earlier = folder / CERTIFICATE_FILE, []
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # two servers may share the folder
            with suppress(BadOptionError):
                kept, now = _read_certificate(path), datetime.now(UTC)
                earlier = [name for name in _names(kept) if _is_ip_address(name)]
                is_current = kept.not_valid_before_utc <= now < kept.not_valid_after_utc - RENEWAL_MARGIN
                if is_current and addresses[0] in earlier:
                    return _ready(kept, path, path)
            write_secret(path, self_signed_pem([*dict.fromkeys([*addresses, *earlier])][:MAX_ADDRESSES]))
            return _ready(_read_certificate(path), path, path)
    except OSError as error:
        raise StorageError(
            f"The certificate cannot be saved in {folder}: {error.strerror}. Choose another --data folder."
        ) from None


def club_certificate(path: Path, key_path: Path, hosts: Sequence[str]) -> ServerCertificate:
    """The certificate in a PEM file, with any chain after it. Raises BadOptionError.

    Its `host` is the first of `hosts` that it is valid for, or else its own first name.
    """
    certificate, now = _read_certificate(path), datetime.now(UTC)
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if now > end:
        raise BadOptionError(f"{path} expired on {end:%Y-%m-%d}. Renew it, or leave out --certificate.")
    if now < start:
        raise BadOptionError(f"{path} is not valid until {start:%Y-%m-%d}. Check this computer's clock.")
    if not (names := _names(certificate)):
        raise BadOptionError(f"{path} has no subject alternative name, so browsers refuse it. Get another.")
    named = [host for host in map(str.lower, hosts) if {host, f"*.{host.partition('.')[2]}"} & {*names}]
    if not (usable := [*named, *(name for name in names if "*" not in name)]):
        raise BadOptionError(f"{path} is for {names[0]}. Give this computer's full name as --host.")
    return _ready(certificate, path, key_path, min(usable, key=is_loopback))


def self_signed_pem(hosts: Sequence[str]) -> str:
    """A new private key, and its certificate for these names and IP addresses. It can sign no other."""
    key, start = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - BACKDATING
    names = [
        x509.IPAddress(ipaddress.ip_address(host)) if _is_ip_address(host) else x509.DNSName(host)
        for host in hosts
    ]
    certificate = (
        x509.CertificateBuilder()
        .subject_name(SUBJECT)
        .issuer_name(SUBJECT)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + VALIDITY)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return (key_pem + certificate.public_bytes(pem)).decode()


def _read_certificate(path: Path) -> x509.Certificate:
    try:
        certificate = x509.load_pem_x509_certificate(read_small_file(path))
        _names(certificate)  # extensions are parsed only when they are asked for
    except (ValueError, x509.InvalidVersion, x509.DuplicateExtension):
        raise BadOptionError(
            f"{path} is not a certificate in PEM format, which is plain text with a line BEGIN CERTIFICATE."
        ) from None
    return certificate


def _names(certificate: x509.Certificate) -> list[str]:
    """The host names that it is for, and then the IP addresses."""
    try:
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        return []
    found = (*names.get_values_for_type(x509.DNSName), *names.get_values_for_type(x509.IPAddress))
    return [str(name).lower() for name in found]


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _ready(
    certificate: x509.Certificate, path: Path, key_path: Path, host: str | None = None
) -> ServerCertificate:
    def refuse_passphrase() -> str:  # or OpenSSL would wait for one to be typed
        raise BadOptionError(
            f"{key_path} is encrypted. Give a copy with no passphrase: openssl pkey -in KEY -out COPY"
        )

    if b"PRIVATE KEY-----" not in read_small_file(key_path):
        raise BadOptionError(f"{key_path} has no private key in PEM format. Give the key's file as --key.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(path, key_path, refuse_passphrase)
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise BadOptionError(
                f"{key_path} is not the key of the first certificate in {path}. Give the one made with it."
            ) from None
        raise BadOptionError(f"{path} or its key is damaged or too weak. Get a new copy of each.") from None
    fingerprint = certificate.fingerprint(hashes.SHA256()).hex(" ").upper()
    return ServerCertificate(context, fingerprint, certificate.issuer == certificate.subject, host)
