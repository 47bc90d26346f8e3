"""Which events a season adds up, and what each is worth to each person."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from vision_scorer.club.event import ClubEvent
from vision_scorer.club.progress import EventProgress
from vision_scorer.club.settings import side_format
from vision_scorer.errors import BadOptionError
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.names import name_key
from vision_scorer.rules.season import SeasonMeasure, rank_season, season_score

ALL_FORMATS = "all"


def season_fields(
    events: Iterable[EventProgress], best: int | None, by: SeasonMeasure, match_format: str | None
) -> dict[str, object]:
    """The fields of a season over those of these events, oldest first, that have a result in one format.

    That is `match_format`, or else the commonest, and of two such the later. An event counts for those who
    played or rested in it. Raises BadOptionError for a format that none of them has.
    """
    played = [
        (each.event, [row for row in each.overall if row.played or row.rests])
        for each in events
        if any(row.played for row in each.overall)
    ]
    formats = Counter(scoring_format(event) for event, _ in reversed(played))
    if formats and match_format and match_format not in (*formats, ALL_FORMATS):
        known = ", ".join([*formats, ALL_FORMATS])
        raise BadOptionError(f"No event in those dates has that format. Choose one of {known}.")
    chosen = match_format or max(formats, key=formats.__getitem__, default=None)
    counted, left_out = [], []
    names: dict[str, str] = {}
    scores: dict[str, dict[str, Fraction]] = {}
    for event, rows in played:
        if chosen not in (scoring_format(event), ALL_FORMATS):
            left_out.append(event)
            continue
        counted.append(event)
        for row in rows:
            names[row.id] = row.name
            scores.setdefault(row.id, {})[event.id] = season_score(row, by)
    by_name = {person: scores[person] for person in sorted(names, key=lambda one: name_key(names[one]))}
    others = "; ".join(f"{event.name}, {event.date} ({scoring_format(event)})" for event in left_out)
    return {
        "events": counted,
        "standings": rank_season(by_name, names, best),
        "match_format": chosen,
        "match_formats": list(formats),
        "left_out": f"Only events in the format {chosen} count. Left out: {others}." if others else None,
    }


def scoring_format(event: ClubEvent) -> str:
    """Such as "tournament", or "tournament-6" for other rounds than usual. Doubles pay as singles do.

    Stages that differ give "tournament+race".
    """
    formats = (side_format(each.settings.format, each.settings.rounds, "singles") for each in event.stages)
    names = (each.name + f"-{each.rounds}" * (each.rounds != FORMATS[each.name].rounds) for each in formats)
    return "+".join(dict.fromkeys(names))
