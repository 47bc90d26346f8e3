"""The report on an archive: one HTML file that needs no network, with its pictures inside it."""

import base64
import hashlib
import math
import os
import re
import shlex
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from vision_scorer.draw.palette import PALETTE_CSS
from vision_scorer.draw.report_play import play_objects, player_key
from vision_scorer.matches.archive import ArchiveResults, FootageMatch, FootageRound, full_clock
from vision_scorer.rules.standings import CRITERIA
from vision_scorer.rules.statistics import RATE_LABELS, rate_text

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
COMPACT_JSON: dict[str, Any] = {"sort_keys": True, "separators": (",", ":")}
# Each comes after those that it imports.
PLAY_MODULES = (
    "web/shared/view.js",
    "web/shared/charts.js",
    "web/shared/footage-time.js",
    "draw/page/play.js",
)


def keep_for_report(results: ArchiveResults, match: FootageMatch) -> None:
    """Add the cards of a match's rounds to `results`, and the data of its charts."""
    results.cards.extend(_card(match, round_) for round_ in match.listed)
    results.play.extend((id, htmlsafe_json_dumps(each, **COMPACT_JSON)) for id, each in play_objects(match))


def report_html(results: ArchiveResults, picture: Callable[[str, int], bytes], folder: Path) -> Iterator[str]:
    """The page in pieces. `picture` gives the WebP of a file's round; links lead from `folder`."""
    template, style, script = (_read(f"draw/page/report.{suffix}") for suffix in ("html", "css", "js"))
    # A page opened from a file cannot import modules, so they are joined into one.
    play_script = _view_library() + "".join(
        re.sub(r"(?m)^import .*;$", "", _read(path)) for path in PLAY_MODULES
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
    environment.policies["json.dumps_kwargs"] = COMPACT_JSON
    return environment.from_string(template).generate(
        results=results,
        rounds=lambda: zip(results.rounds, results.cards, strict=True),
        play_settings={
            "links": {file: link(file) for file in results.durations_s},
            "lead_in_s": LEAD_IN_S,
            "rate_labels": list(RATE_LABELS.values()),
        },
        rate_labels=RATE_LABELS,
        rate_text=rate_text,
        player_key=player_key,
        picture=lambda file, number: base64.b64encode(picture(file, number)).decode(),
        link=link,
        statuses=STATUSES,
        criteria=CRITERIA,
        style=PALETTE_CSS + _read("web/shared/charts.css") + style,
        script=script,
        play_script=play_script,
        digest=lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(),
        review_command=shlex.join(["crokinole", "review", folder.resolve().name]),
    )


def _read(path: str) -> str:
    return files("vision_scorer").joinpath(path).read_text("utf-8")


def _view_library() -> str:
    """Preact and its licence, as a script that declares only what `view.js` imports from it."""
    code, _, exports = _read("web/vendor/preact.js").rpartition("export{")
    fields = re.sub(r"([\w$]+) as (\w+)", r"\2:\1", exports.partition("}")[0])
    module = "(() => {" + code + "return {" + fields + "}})()"
    return f"/* Preact\n{_read('web/vendor/preact.LICENSE')}*/\nconst {{createElement, render}} = {module};"


def _address(path: str, folder: Path) -> str:
    """A file's URL, relative to `folder` where it can be, so that both can move together."""
    try:
        relative = os.path.relpath(os.path.abspath(path), os.path.abspath(folder))
    except ValueError:  # on another Windows drive
        return Path(path).absolute().as_uri()
    return quote(os.fsencode(Path(relative).as_posix()))


def _card(match: FootageMatch, round_: FootageRound) -> dict[str, Any]:
    """What a round's card shows besides its row in the exports."""
    return {
        **{name: getattr(round_, name) for name in ("id", "status", "in_doubt")},
        "is_late": any(each is round_ for each in match.late),
        "shots": len(round_.shots),
        "picture_number": round_.spans[-1].number,
        "twenties_known": round_.record.twenties_known,
    }
