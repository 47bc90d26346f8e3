"""The certificate that the server makes and keeps, and the club's own."""

import os
import re
import socket
import stat
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from vision_scorer.cli import serve
from vision_scorer.cli.camera_options import CameraOptions
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import StorageError
from vision_scorer.server import access, certificates
from vision_scorer.server.certificates import club_certificate, saved_certificate, self_signed_pem
from vision_scorer.system.data_folder import CERTIFICATE_FILE

HOME, CLUB = "192.0.2.7", "198.51.100.7"  # only labels: no socket is opened
PEM = serialization.Encoding.PEM


def pem_aged(monkeypatch, days):
    with monkeypatch.context() as patch:
        patch.setattr(certificates, "BACKDATING", timedelta(days=days))
        return self_signed_pem([HOME])


def test_it_is_what_phones_ask_for_and_only_the_user_can_read_its_key(tmp_path):
    saved_certificate(tmp_path, [HOME, "::1"])
    path = tmp_path / CERTIFICATE_FILE
    made = x509.load_pem_x509_certificate(path.read_bytes())
    extensions = {type(each.value): each.value for each in made.extensions}
    assert [str(name.value) for name in extensions[x509.SubjectAlternativeName]] == [HOME, "::1"]
    assert list(extensions[x509.ExtendedKeyUsage]) == [x509.ExtendedKeyUsageOID.SERVER_AUTH]
    assert not extensions[x509.BasicConstraints].ca
    assert made.not_valid_after_utc - made.not_valid_before_utc < timedelta(days=825)
    assert os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_it_is_kept_until_the_computer_has_an_address_that_it_never_had(tmp_path):
    starts = [HOME], [HOME, "172.17.0.1"], [CLUB], [HOME], [CLUB]
    first, again, *later = (saved_certificate(tmp_path, each).fingerprint for each in starts)
    assert first == again and len(set(later)) == 1 and first not in later


def test_one_that_is_damaged_or_out_of_date_is_replaced(tmp_path, monkeypatch):
    good, path = self_signed_pem([HOME]), tmp_path / CERTIFICATE_FILE
    dated = [pem_aged(monkeypatch, days) for days in (900, 810, -2)]
    for bad in ("", good[:-99], good[good.index("-----BEGIN CERT") :], good.replace("\n", "\n!", 2), *dated):
        path.write_text(bad)
        assert saved_certificate(tmp_path, [HOME]).is_self_signed and path.read_text() != bad
    with pytest.raises(StorageError, match="--data"):
        saved_certificate(path, [HOME])


@pytest.mark.parametrize(
    ("names", "hosts", "chosen"),
    [
        (["localhost", "*.club.example", "club.example"], ["127.0.0.1", HOME], "club.example"),
        (["club.example", "*.club.example"], ["Scores.club.example", HOME], "scores.club.example"),
        (["club.example", HOME], ["127.0.0.1", HOME], HOME),
    ],
)
def test_links_use_a_name_in_the_clubs_certificate(tmp_path, names, hosts, chosen):
    (path := tmp_path / "club.pem").write_text(self_signed_pem(names), "utf-8-sig", newline="\r\n")
    assert club_certificate(path, path, hosts).host == chosen


def test_a_file_of_the_clubs_that_will_not_do_is_explained(tmp_path, monkeypatch):
    good = self_signed_pem([HOME]).encode()
    key, public = serialization.load_pem_private_key(good, None), x509.load_pem_x509_certificate(good)
    locked = serialization.BestAvailableEncryption(b"word")
    cases = {
        "not a certificate in PEM": (public.public_bytes(serialization.Encoding.DER), good),
        "no private key": (good, public.public_bytes(PEM)),
        "not the key of": (good, self_signed_pem([HOME]).encode()),
        "is encrypted": (good, key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, locked)),
        "damaged": (good, good.replace(b"\n", b"\n!", 2)),
        "expired on": (pem_aged(monkeypatch, 900).encode(),) * 2,
        "not valid until": (pem_aged(monkeypatch, -2).encode(),) * 2,
        "--host": (self_signed_pem(["*.club.example"]).encode(),) * 2,
    }
    paths = tmp_path / "certificate", tmp_path / "key"
    for cause, contents in cases.items():
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        with pytest.raises(BadOptionError, match=cause):
            club_certificate(*paths, [HOME])


@pytest.mark.parametrize(
    ("bound", "lan", "has_own", "hosts"),
    [
        ("0.0.0.0", True, False, {HOME, CLUB}),
        ("0.0.0.0", False, False, {HOME}),
        (CLUB, False, False, {CLUB}),
        (CLUB, True, True, {"club.example"}),
    ],
)
def test_the_token_is_printed_only_with_https_or_loopback(
    monkeypatch, tmp_path, capsys, bound, lan, has_own, hosts
):
    class Listener(socket.socket):  # never bound: it only claims the address
        def getsockname(self):
            return bound, 8000

    (own := tmp_path / "club.pem").write_text(self_signed_pem(["club.example"]))
    monkeypatch.setattr(access, "lan_addresses", lambda: [HOME, CLUB])
    monkeypatch.setattr(serve, "listen", lambda *_: Listener())
    monkeypatch.setattr(serve, "run_server", lambda *_: None)
    monkeypatch.setattr(serve, "_print_qr_code", print)
    serve.serve(CameraOptions(), lan, str(tmp_path), bound, certificate=own if has_own else None)
    printed = capsys.readouterr()
    roots = set(re.findall(r"(\w+://[^/]+):8000\S*token=", printed.out + printed.err))
    assert roots - {"http://127.0.0.1"} == {f"https://{host}" for host in hosts}
    assert printed.out.startswith("https://") == lan and "fingerprint" in printed.err
