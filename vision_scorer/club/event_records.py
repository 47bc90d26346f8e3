"""An event as records, and back. A field of the event or of its first stage's settings is one record by
itself, and so is each later stage.

Two copies may each be sound while their union is not, as when one seats a player whom the other removed.
Reading puts that right in one way on every copy.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, takewhile
from typing import Any

from vision_scorer.club.event import ClubEvent, EventGame, EventPlayer, Stage
from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.match_records import own_fields
from vision_scorer.matches.records import Parts

# Settings that are valid only in some combinations share a record.
_SHARES_RECORD = {"pairing": "play", "rounds": "format"}
_NOT_RECORDS = ("id", "origin", "revision", "camera_tables")  # these belong to one copy, or to all


def event_parts(event: ClubEvent) -> Parts:
    first = event.with_stages(event.stages[:1]) if event.earlier else event
    parts = own_fields(first, *_NOT_RECORDS, "settings", "players", "started")
    parts |= {f"stage:{number}": stage for number, stage in enumerate(event.stages[1:], 2)}
    for name, value in vars(first.settings).items():
        parts.setdefault(f"setting:{_SHARES_RECORD.get(name, name)}", {})[name] = value
    parts["order"] = [player.id for player in event.players]
    for each in first.players:
        own = {"player": True, "called": each.name, "left": not each.present or None}
        parts |= {
            f"{part}:{each.id}": value
            for part, value in (own | {"team": each.team, "pool": each.pool}).items()
        }
    for number, game in enumerate(event.started, 1):
        parts[f"game:{number}"] = replace(
            game, tables=tuple(replace(each, card=None) for each in game.tables)
        )
        parts |= {_card_key(game.id, table.number, table.redraw): table.card for table in game.tables}
    return parts


def card_key(game: EventGame, table: int) -> str:
    seats = game.find(table) if game.stage else None
    return _card_key(game.id, table, seats.redraw if seats else "")


def _card_key(game_id: str, table: int, redraw: str) -> str:
    """By the game's id and not its number, so that a card never counts for another draw."""
    return f"card:{game_id}{redraw},{table}"


def keys_needed(event: ClubEvent, changes: Parts) -> list[str]:
    """The records on which these changes stand: a card on its game, and a game on those before it."""
    if not any(value for key, value in changes.items() if key.startswith(("card:", "game:"))):
        return []
    games = [f"game:{number}" for number in range(1, len(event.started) + 1)]
    return [
        *games,
        "setting:play",
        "setting:format",
        *(f"stage:{number}" for number in range(2, event.stage_number + 1)),
        *["playoff"] * any(game.stage for game in event.started),
    ]


def event_from(event_id: str, values: Mapping[str, str]) -> ClubEvent:
    """Raises whatever its values cause, if they make no sense."""
    own = {key: json.loads(text) for key, text in values.items()}
    later = _later_stages(own)
    games = _games(own, len(later) + 1)
    if games and games[-1]["stage"]:
        later = later[: games[-1].get("stage_number", 1) - 1]
    elif playoff := own.get("playoff"):
        is_of_last = playoff.get("stage_number", 1) == len(later) + 1
        own["playoff"] = playoff | {"seeds": [], "field": []} if is_of_last else None
    for game in games:
        for table in game["tables"]:
            table["card"] = own.get(_card_key(game["id"], table["number"], table.get("redraw", "")))
    settings = {
        name: value for key, part in own.items() if key.startswith("setting:") for name, value in part.items()
    }
    event = from_fields(ClubEvent, own | {"id": event_id, "settings": settings, "started": games})
    event = _with_players(event, own)
    if later:
        event = event.with_stages((*event.stages, *from_fields(tuple[Stage, ...], later)))
    for stage in event.stages:
        stage.settings.check()
    if event.playoff:
        event.playoff.check(event.settings)
    return event


def _later_stages(own: Mapping[str, Any]) -> list[Any]:
    """The stages after the first, for as long as they are played by the same kind of side."""
    stages = (own.get(f"stage:{number}") for number in count(2))
    return list(takewhile(lambda s: s and s["settings"]["play"] == own["setting:play"]["play"], stages))


def _games(own: Mapping[str, Any], stage_count: int) -> list[Any]:
    """The started games, for as long as each can follow the last: stage by stage, and then a play-off."""
    playoff = own.get("playoff") or {}
    games: list[Any] = []
    reached = (1, False)
    stored: Iterator[Any] = (own.get(f"game:{number}") for number in count(1))
    for game in takewhile(bool, stored):
        number, is_playoff = place = (game.get("stage_number", 1), bool(game["stage"]))
        is_seeded = playoff.get("seeds") and playoff.get("stage_number", 1) == number
        if place < reached or number > stage_count or (not is_seeded if is_playoff else reached[1]):
            break
        games.append(game)
        reached = place
    return games


def _with_players(event: ClubEvent, own: Mapping[str, Any]) -> ClubEvent:
    """The event with those who are checked in or have played, and without a draw that has anyone else."""
    seeds = event.playoff.seeds if event.playoff else ()
    played = {person for people in (*seeds, *(game.seated for game in event.started)) for person in people}
    checked_in = {key.partition(":")[2] for key in own if key.startswith("player:")}
    ids = [
        each
        for each in dict.fromkeys([*own.get("order", ()), *sorted(played | checked_in)])
        if each in checked_in or each in played
    ]
    team_sizes = Counter(own.get(f"team:{each}") for each in ids)
    players = [
        {
            "id": each,
            "name": own[f"called:{each}"],
            "present": f"left:{each}" not in own,
            "team": team if team_sizes[team := own.get(f"team:{each}")] == 2 else None,
            "pool": own.get(f"pool:{each}"),
        }
        for each in ids
    ]
    event = replace(event, players=from_fields(tuple[EventPlayer, ...], players))
    started = tuple(
        replace(game, resting=tuple(p for p in game.resting if p in event.by_id)) for game in event.started
    )
    fits = all(event.by_id.keys() >= game.seated.union(game.resting) for game in event.planned)
    return replace(event, started=started, planned=event.planned if fits else ())
