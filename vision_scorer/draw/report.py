"""The report on an archive: one HTML file that needs no network, with its pictures inside it."""

import base64
import hashlib
import json
import math
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined

from vision_scorer.draw.archive_results import ArchiveResults, ArchiveRound, full_clock
from vision_scorer.draw.palette import PALETTE_CSS
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.standings import CRITERIA

LEAD_IN_S = 2  # a link starts this long before its moment, to show what led to it
STATUSES = {
    "doubtful": "To check",
    "fragment": "Not seen whole",
    "twenties_unknown": "20s unknown",
    "corrected": "Checked by hand",
    "added": "Added by hand",
    "discarded": "Discarded",
    "ok": "",
}


def report_html(results: ArchiveResults, picture: Callable[[str, int], bytes], folder: Path) -> Iterator[str]:
    """The page in pieces. `picture` gives the WebP of a file's round; links lead from `folder`."""
    template, style, script = (
        (files(__package__) / "page" / f"report.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )

    def link(file: str, time_s: float | None = None) -> str:
        if file not in results.paths:
            return ""
        moment = "" if time_s is None else f"#t={max(0, math.floor(time_s) - LEAD_IN_S)}"
        return _address(results.paths[file], folder) + moment

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["clock"] = full_clock
    identity = json.dumps([str(folder.resolve()), results.corrections]).encode()
    return environment.from_string(template).generate(
        results=results,
        doubtful=[entry for entry in results.entries if entry.in_doubt],
        others=[entry for entry in results.entries if not entry.in_doubt],
        number_of={entry: number for number, entry in enumerate(results.entries, 1)},
        picture=lambda entry: entry.picture and base64.b64encode(picture(*entry.picture)).decode(),
        link=link,
        editable=_editable,
        plain=asdict,
        statuses=STATUSES,
        criteria=CRITERIA,
        colours=COLOUR_WORDS,
        style=PALETTE_CSS + style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        draft_key=hashlib.sha256(identity).hexdigest(),
    )


def _address(path: str, folder: Path) -> str:
    """Relative where it can be, so that the archive and its results can move together."""
    try:
        relative = os.path.relpath(os.path.abspath(path), os.path.abspath(folder))
    except ValueError:  # on another Windows drive
        return Path(path).absolute().as_uri()
    return quote(os.fsencode(Path(relative).as_posix()))


def _editable(entry: ArchiveRound) -> dict[str, Any]:
    """What the page's script needs to change a round."""
    return {
        "file": entry.file,
        "time_s": entry.start_s,
        "seen": entry.seen,
        "correction": entry.correction,
        "twenties_known": entry.twenties_known,
        "sides": [asdict(side) for side in entry.sides],
    }
