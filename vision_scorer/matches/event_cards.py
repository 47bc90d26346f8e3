"""The paper card that stands in place of a club event's match, read from the event's records."""

import json
from contextlib import suppress

from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.match import Card
from vision_scorer.matches.records import Connection, RecordSet

_GAMES_WITH_MATCH = """SELECT key FROM records JOIN record_sets ON set_number = number
    WHERE kind = 'event' AND id = ? AND key GLOB 'game:*' AND instr(value, ?)"""


def card_of(db: Connection, event_id: str, match_id: str) -> Card | None:
    """The card of this match's table. None without one, or in a damaged event, which spares its matches."""

    def value(key: str) -> str:
        return RecordSet.load(db, "event", event_id, [key]).values()[key]

    for (key,) in db.execute(_GAMES_WITH_MATCH, (event_id, match_id)).fetchall():
        with suppress(ValueError, TypeError, LookupError):
            game = json.loads(value(key))
            (table,) = (each for each in game["tables"] if each["match_id"] == match_id)
            card_key = f"card:{game['id']}{table.get('redraw', '')},{table['number']}"
            return from_fields(Card, json.loads(value(card_key)))
    return None
