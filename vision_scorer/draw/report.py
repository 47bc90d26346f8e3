"""The report on an archive: one HTML file that needs no network, with its pictures inside it."""

import base64
import hashlib
import math
import os
import re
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
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.discs import RING_POINTS
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.rules.sides import known_words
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
PLAY_MODULES = ("web/shared/view.js", "web/shared/charts.js", "draw/page/play.js")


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
        colours=COLOUR_WORDS,
        style=PALETTE_CSS + _read("web/shared/charts.css") + style,
        script=script,
        play_script=play_script,
        digest=lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(),
        draft_key=hashlib.sha256(os.fsencode(folder.resolve())).hexdigest(),
        rules={
            "totals": {each["discs_each"]: _total_limits(each["discs_each"]) for each in results.sections},
            "colour_words": known_words(),
        },
    )


def _read(path: str) -> str:
    return files("vision_scorer").joinpath(path).read_text("utf-8")


def _view_library() -> str:
    """Preact and its licence, as a script that declares only what `view.js` imports from it."""
    code, _, exports = _read("web/vendor/preact.js").rpartition("export{")
    fields = re.sub(r"([\w$]+) as (\w+)", r"\2:\1", exports.partition("}")[0])
    module = "(() => {" + code + "return {" + fields + "}})()"
    return f"/* Preact\n{_read('web/vendor/preact.LICENSE')}*/\nconst {{createElement, render}} = {module};"


def _total_limits(discs: int) -> list[tuple[int, int]]:
    """The least and the most that a side's discs can total, for each number of 20s from 0."""
    return [(HOLE_POINTS * n, HOLE_POINTS * n + max(RING_POINTS) * (discs - n)) for n in range(discs + 1)]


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
        **{name: getattr(round_, name) for name in ("id", "status", "action", "in_doubt", "fits_match")},
        "is_late": any(each is round_ for each in match.late),
        "shots": len(round_.shots),
        "picture_number": round_.spans[-1].number,
        "data": _round_data(match, round_),
    }


def _round_data(match: FootageMatch, round_: FootageRound) -> dict[str, Any]:
    """What the page's script needs to change a round.

    A correction is tied to the round's middle, which is still in it when another scorer moves its ends.
    """
    span, result = round_.spans[0], round_.record.result
    return {
        "key": f"{span.file} {span.start_s}" if round_.correction is None else str(round_.correction),
        "file": span.file,
        "time_s": round((span.start_s or 0) / 2 + span.end_s / 2, 2) if span.end_s else span.start_s,
        "seen": round_.scorer_totals,
        "twenties_known": round_.record.twenties_known,
        "discs_each": match.setup.format.discs,
        "sides": [
            {"colour": team.colour, "players": team.players, "total": total, "twenties": twenties}
            for team, total, twenties in zip(
                match.teams_in(round_), result.totals or (), result.twenties, strict=True
            )
        ],
    }
