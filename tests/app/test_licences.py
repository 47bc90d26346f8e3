import html
import tomllib
from types import SimpleNamespace

import pytest

from app.licences import NOT_CARRIED_FILE, write_licences
from app.packages import PACKAGES, BuildError
from app.runtime import write_files


def page_for(folder, files):
    package = SimpleNamespace(
        name="example",
        version="1",
        licence_of=None,
        files=lambda wanted: {path: files[path] for path in filter(wanted, files)},
    )
    write_licences(folder, [package])
    return (folder / "licences.html").read_text("utf-8")


def test_every_shipped_package_has_its_licence_on_the_page(tmp_path):
    write_files(tmp_path, {"web/vendor/view.LICENSE": b"Copyright Ada"})
    write_licences(tmp_path, PACKAGES.values())
    page = html.unescape((tmp_path / "licences.html").read_text("utf-8"))
    for package in PACKAGES.values():
        assert (package.licence_of or f"<h2>{package.name} {package.version}</h2>") in page
    for words in ("Copyright Ada", "For Zstandard software", "Copyright 2008 Google Inc.", "XNNPACK"):
        assert words in page
    for words in ("NumPy Developers", "END OF TERMS AND CONDITIONS", "MPL-2.0", "CPython", "pyo3"):
        assert words in page
    assert set(tomllib.loads(NOT_CARRIED_FILE.read_text("utf-8"))) <= set(PACKAGES)


def test_a_licence_stays_text_and_source_files_are_left_out(tmp_path):
    page = page_for(tmp_path, {"LICENSE.md": b"Ada <ada@example.org>", "license.js": b"some code"})
    assert "Ada &lt;ada@example.org&gt;" in page
    assert "some code" not in page


def test_a_package_with_no_known_licence_stops_the_build(tmp_path):
    with pytest.raises(BuildError, match="example carries no licence text"):
        page_for(tmp_path, {"index.js": b""})
