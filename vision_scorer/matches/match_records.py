"""A match as records, and back. A field of a setup, a round or its corrections is one record by itself.

Only what is named here is split or joined in another way, because people change it in another way.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import MISSING, fields
from functools import lru_cache, partial
from itertools import count
from typing import Any, TypeVar
from uuid import UUID, uuid5

from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.match import Replay, RoundLog, RoundPicture, Setup, Status, StoredRound
from vision_scorer.matches.records import Parts
from vision_scorer.matches.round import DiscCorrection, RoundRecord, place_name
from vision_scorer.results import Round

CACHED_ROUNDS = 256  # a page of matches, each of which every edit loads twice
TYPED = ("board_points", "winner", "second")  # with its photo, these are a round's `result`
_ROUND_NAMESPACE = UUID("0b0c5a1e-3c1f-4a7d-8e52-7d6a4f9b2c10")  # arbitrary, and never to change

_Model = TypeVar("_Model")


def own_fields(model: Any, *but: str) -> dict[str, Any]:
    """A dataclass's fields by name, but for those named and those that have their default."""
    values = ((each, getattr(model, each.name)) for each in fields(model) if each.name not in but)
    return {each.name: value for each, value in values if each.default is MISSING or value != each.default}


def setup_parts(setup: Setup) -> Parts:
    players = {f"players:{side}": team.players or None for side, team in enumerate(setup.teams)}
    return own_fields(setup, "teams") | {"colours": setup.colours} | players


def setup_from(values: Mapping[str, str]) -> Setup:
    """Raises ValueError or LookupError."""
    own = {key: json.loads(text) for key, text in values.items() if "/" not in key}
    teams = [
        {"colour": word, "players": own.get(f"players:{n}", ())} for n, word in enumerate(own["colours"])
    ]
    return from_fields(Setup, own | {"teams": teams})


def round_parts(round: StoredRound, match_colours: tuple[str, ...]) -> Parts:
    """A round's records. An open round that nothing has happened in has none."""
    record, corrections = round.record, round.record.corrections
    reading = {"reading": record.reading, "picture": round.picture.digest if round.picture else None}
    is_watched = isinstance(record.reading, Round)
    result = {name: getattr(corrections, name) for name in TYPED} | ({} if is_watched else reading)
    photo = result.get("picture")  # a disc's correction holds only for the photo that it was made on
    extras = corrections.extra_twenties or [0] * len(record.colours)
    parts = {
        **own_fields(record, "reading", "corrections"),
        **own_fields(corrections, "extra_twenties", "fixes", "dismissed", *TYPED),
        "status": None if round.status == "open" else round.status,
        "result": {name: value for name, value in result.items() if value is not None} or None,
        "watched": reading if is_watched else None,
        "twenties_given": bool(corrections.extra_twenties) or None,
        **{f"twenties:{n}": seen + extras[n] or None for n, seen in enumerate(record.seen_set_aside)},
        **{_disc_key(fix): (photo, fix) for fix in corrections.fixes},
        **{f"answer:{each.code},{each.xy_px},{each.time_s}": (photo, each) for each in corrections.dismissed},
    }
    if is_watched:  # named for its picture, so that a merge never pairs it with another camera's reading
        for part, kept in (("replay", round.replay), ("log", round.log)):
            value = kept and own_fields(kept, "digest", "jpeg", "content") | {"picture": kept.digest}
            parts[f"{part}:{reading['picture']}"] = value
    if round.status == "open" and record.colours == match_colours:
        del parts["colours"]
    return {f"{round.id}/{key}": value for key, value in parts.items()}


def round_values(values: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Each round's values by its id: those with a place in that order, then any others, then the open one.

    A round that has no place, as a person chose another copy's round for it, is undone. The open round's id
    follows from those before it, so two copies that play on are playing the same rounds.
    """
    rounds: dict[str, dict[str, str]] = defaultdict(dict)
    for key, text in values.items():
        if "/" in key:
            round_id, _, part = key.partition("/")
            rounds[round_id][part] = text
    open_id = json.loads(values["first_round"])
    while "status" in rounds[open_id]:
        open_id = next_round_id(open_id)
    places = sorted((int(key.partition(":")[2]), key) for key in values if key.startswith("place:"))
    placed = {each: rounds[each] for _, key in places for each in json.loads(values[key]) if each != open_id}
    others = {
        each: own | {"status": '"undone"'} for each, own in sorted(rounds.items()) if each not in placed
    }
    return (
        placed | {each: own for each, own in others.items() if each != open_id} | {open_id: rounds[open_id]}
    )


def next_round_id(previous_id: str) -> str:
    """The id of the open round after this one, or given a match's id, of its first."""
    return str(uuid5(_ROUND_NAMESPACE, previous_id))


def new_place(values: Mapping[str, str], round_id: str) -> Parts:
    """The record that puts a round after all others, or none if it has a place."""
    if any(round_id in json.loads(text) for key, text in values.items() if key.startswith("place:")):
        return {}
    return {next(key for n in count(1) if (key := f"place:{n}") not in values): [round_id]}


@lru_cache(maxsize=CACHED_ROUNDS)
def round_reader(match_id: str, round_id: str) -> Callable[..., StoredRound]:
    """`round_from` for one match's round. Only its last version is kept, as a camera writes one each shot."""
    return lru_cache(maxsize=1)(partial(round_from, round_id))  # keyed by content, so it cannot go stale


def round_from(
    round_id: str, texts: tuple[tuple[str, str], ...], match_colours: tuple[str, ...]
) -> StoredRound:
    """A round from its values. Its picture has no box yet. Raises ValueError, TypeError or LookupError."""
    own = {part: json.loads(text) for part, text in texts}
    result = own.get("result", {})
    source = result if "reading" in result else own.get("watched", {})

    def items(start: str) -> list[Any]:
        pairs = (value for part, value in own.items() if part.startswith(start))
        return [item for photo, item in pairs if photo == result.get("picture")]

    corrections = own | result | {"fixes": items("disc:"), "dismissed": items("answer:")}
    given = {"reading": source.get("reading"), "corrections": corrections}
    record = from_fields(RoundRecord, {"colours": match_colours} | own | given)
    extras = tuple(own.get(f"twenties:{n}", 0) - seen for n, seen in enumerate(record.seen_set_aside))
    if any(extras) or "twenties_given" in own:
        record = record.corrected(extra_twenties=tuple(map(int, extras)))
    record.check()
    status: Status = from_fields(Status, own.get("status", "open"))  # type: ignore[arg-type]
    if status == "played" and record.is_blank:  # one copy played it, and a person chose the other's clearing
        status = "undone"
    digest = source.get("picture")
    picture = RoundPicture(digest, (0, 0, 0, 0)) if digest else None
    replay, log = _kept(Replay, own.get(f"replay:{digest}")), _kept(RoundLog, own.get(f"log:{digest}"))
    return StoredRound(round_id, status, record, picture, replay, log)


def _kept(kind: type[_Model], value: Any) -> _Model | None:
    """A round's replay or log. A damaged one counts as none, and costs the round nothing."""
    with suppress(ValueError, TypeError, LookupError):
        return from_fields(kind, value | {"digest": value["picture"]})
    return None


def _disc_key(fix: DiscCorrection) -> str:
    return f"disc:{place_name(fix.xy_mm)};{fix.added_px or ''}"
