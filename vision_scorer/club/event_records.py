"""An event as records, and back. A field of the event or of its settings is one record by itself.

Two copies may each be sound while their union is not, as when one seats a player whom the other removed.
Reading puts that right in one way on every copy.
"""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, takewhile
from typing import Any

from vision_scorer.club.event import ClubEvent, EventGame, EventPlayer
from vision_scorer.matches.match_records import from_fields, own_fields
from vision_scorer.matches.records import Parts

# Settings that are valid only in some combinations share a record.
_SHARES_RECORD = {"pairing": "play", "rounds": "format"}
_NOT_RECORDS = ("id", "origin", "revision", "camera_table")  # these belong to one copy, or to all


def event_parts(event: ClubEvent) -> Parts:
    parts = own_fields(event, *_NOT_RECORDS, "settings", "players", "started")
    for name, value in vars(event.settings).items():
        parts.setdefault(f"setting:{_SHARES_RECORD.get(name, name)}", {})[name] = value
    parts["order"] = [player.id for player in event.players]
    for each in event.players:
        own = {"player": True, "called": each.name, "left": not each.present or None}
        parts |= {
            f"{part}:{each.id}": value
            for part, value in (own | {"team": each.team, "pool": each.pool}).items()
        }
    for number, game in enumerate(event.started, 1):
        parts[f"game:{number}"] = replace(
            game, tables=tuple(replace(each, card=None) for each in game.tables)
        )
        parts |= {card_key(game, table.number): table.card for table in game.tables}
    return parts


def card_key(game: EventGame, table: int) -> str:
    """By the game's id and not its number, so that a card never counts for another draw."""
    return f"card:{game.id},{table}"


def keys_needed(event: ClubEvent, changes: Parts) -> list[str]:
    """The records on which these changes stand: a card on its game, and a game on those before it."""
    if not any(value for key, value in changes.items() if key.startswith(("card:", "game:"))):
        return []
    games = [f"game:{number}" for number in range(1, len(event.started) + 1)]
    return [
        *games,
        "setting:play",
        "setting:format",
        *["playoff"] * any(game.stage for game in event.started),
    ]


def event_from(event_id: str, values: Mapping[str, str]) -> ClubEvent:
    """Raises whatever its values cause, if they make no sense."""
    own = {key: json.loads(text) for key, text in values.items()}
    games: list[Any] = list(takewhile(bool, (own.get(f"game:{number}") for number in count(1))))
    regular = list(takewhile(lambda game: not game["stage"], games))
    if not (own.get("playoff") or {}).get("seeds"):
        games = regular
    elif stages := list(takewhile(lambda game: game["stage"], games[len(regular) :])):
        games = regular + stages
    else:
        own["playoff"]["seeds"] = []
    for game in games:
        for table in game["tables"]:
            table["card"] = own.get(f"card:{game['id']},{table['number']}")
    settings = {
        name: value for key, part in own.items() if key.startswith("setting:") for name, value in part.items()
    }
    event = from_fields(ClubEvent, own | {"id": event_id, "settings": settings, "started": games})
    event = _with_players(event, own)
    event.settings.check()
    event.format_of(EventGame((), stage="any"))
    return event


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
