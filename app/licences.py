"""The page of licences for everything that the app ships."""

import json
import re
import tomllib
from collections.abc import Iterable
from html import escape
from pathlib import Path

from app.offline import LICENCES_PAGE
from app.packages import BuildError, Package

NOT_CARRIED_FILE = Path(__file__).with_name("licences.toml")
_TEXT = re.compile(r"(licen[cs]e|copying|notice)[^/.]*(\.(md|txt|rst))?$", re.IGNORECASE)
_BILL_OF_MATERIALS = ".cyclonedx.json"  # a wheel's list of the libraries compiled into it

_PAGE = """<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Licences</title>
    <link rel="icon" href="web/icon.svg">
    <link rel="stylesheet" href="web/base.css">
    <link rel="stylesheet" href="web/offline.css">
  </head>
  <body class="licences">
    <a class="button" href="./">Back to the app</a>
    <h1>Licences</h1>
    <p>The app includes the software below. The build leaves out unused parts, compiles the Python to
    bytecode, and moves OpenCV's WebAssembly into a file of its own. Each project publishes its source.</p>
    {sections}
  </body>
</html>
"""


def write_licences(site: Path, packages: Iterable[Package]) -> None:
    """Write the page into `site`. Raises BuildError for a package whose licence is unknown."""
    not_carried = tomllib.loads(NOT_CARRIED_FILE.read_text("utf-8"))
    sections = [_section(package, not_carried.get(package.name, [])) for package in packages]
    for path in sorted(site.glob("web/vendor/*.LICENSE")):
        sections.append(_card(path.stem, [_details("LICENSE", _text(path.read_bytes()))]))
    (site / LICENCES_PAGE).write_text(_PAGE.format(sections="\n".join(sections)), encoding="utf-8")


def _section(package: Package, not_carried: list[list[str]]) -> str:
    files = package.files(lambda path: bool(_TEXT.search(path)) or path.endswith(_BILL_OF_MATERIALS))
    if not not_carried and not any(map(_TEXT.search, files)):
        raise BuildError(
            f"{package.name} carries no licence text. Name its licence in {NOT_CARRIED_FILE.name}."
        )
    parts = [_linked(not_carried)]
    for path, content in sorted(files.items()):
        if path.endswith(_BILL_OF_MATERIALS):
            parts.append(_details("Libraries that it is built with", _linked(_components(content))))
        else:
            parts.append(
                _details(path.rpartition(".dist-info/")[2].removeprefix("licenses/"), _text(content))
            )
    return _card(package.licence_of or f"{package.name} {package.version}", parts)


def _card(heading: str, parts: list[str]) -> str:
    return f'<section class="card"><h2>{escape(heading)}</h2>{"".join(parts)}</section>'


def _details(title: str, body: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{body}</details>"


def _text(content: bytes) -> str:
    return f"<pre>{escape(content.decode(errors='replace'))}</pre>"


def _components(bill_of_materials: bytes) -> list[list[str]]:
    """[name, licence, address of its source or ""] for each library in a CycloneDX file."""
    return [
        [
            f"{component['name']} {component['version']}",
            ", ".join(licence["expression"] for licence in component["licenses"]),
            next(
                (link["url"] for link in component.get("externalReferences", []) if link["type"] == "vcs"), ""
            ),
        ]
        for component in json.loads(bill_of_materials)["components"]
    ]


def _linked(rows: list[list[str]]) -> str:
    """A paragraph for each [name, licence, address], with the licence linked to any address."""
    lines = []
    for name, licence, address in rows:
        words = escape(licence)
        if address.startswith("https://"):
            words = f'<a href="{escape(address)}" rel="noreferrer">{words}</a>'
        lines.append(f"<p>{escape(name)}: {words}</p>")
    return "".join(lines)
