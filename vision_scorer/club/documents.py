"""Events, people and seasons as the views of `served_schemas.py`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction

from vision_scorer.club import served_schemas as served
from vision_scorer.club.event import ClubEvent, EventGame, EventTable, KnownPerson, Side
from vision_scorer.club.loading import DamagedEventError
from vision_scorer.club.progress import EventProgress, TableOutcome
from vision_scorer.club.settings import EventSettings
from vision_scorer.matches.served_schemas import DamagedJson
from vision_scorer.matches.views import view
from vision_scorer.rules.names import name_key
from vision_scorer.rules.season import SeasonMeasure, rank_season, season_score
from vision_scorer.rules.standings import CRITERIA, ranking_order, rest_text

CLOCK_DECIMALS = 2  # finer than any screen shows


def event_document(progress: EventProgress, now_s: float) -> served.ClubEventJson:
    event, started = progress.event, len(progress.event.started)
    games = (*event.started, *progress.upcoming)
    return view(
        served.ClubEventJson,
        event,
        progress,
        settings=_settings_in_force(event),
        current_game=started or None,
        next_game=started + 1 if progress.upcoming else None,
        games=[_game(progress, number, game) for number, game in enumerate(games, 1)],
        clock=_clock(event, now_s),
        standings=_standings(progress),
        playoff=_playoff(progress),
    )


def table_document(
    progress: EventProgress, number: int, now_s: float, is_organiser: bool
) -> served.TableViewJson:
    event, count = progress.event, len(progress.event.started)
    game, table = event.started[-1] if count else None, event.current_table(number)
    later = (
        (n, found) for n, each in enumerate(progress.upcoming, count + 1) if (found := each.find(number))
    )
    coming = next(later, None)
    return view(
        served.TableViewJson,
        event=event,
        table=number,
        game=count or None,
        stage=game.stage if game else None,
        clock=_clock(event, now_s),
        format=event.format_of(game),
        current=table and _table(event, table, progress.outcome(table)),
        next=coming and {"game": coming[0], "sides": _sides(event, coming[1])},
        organiser=is_organiser,
    )


def summary_document(progress: EventProgress) -> served.EventSummaryJson:
    return view(served.EventSummaryJson, progress.event, progress, players=len(progress.event.players))


def damaged_documents(errors: Iterable[DamagedEventError]) -> list[DamagedJson]:
    return [{"id": error.event_id, "message": error.message} for error in errors]


def people_document(people: Sequence[KnownPerson], events: Iterable[ClubEvent]) -> served.PeopleJson:
    dates: dict[str, list[date]] = {person.id: [] for person in people}
    for event in events:
        for person_id in event.by_id.keys() & dates.keys():
            dates[person_id].append(event.date)
    known = (
        view(
            served.KnownPersonJson,
            one,
            events=len(dates[one.id]),
            last_played=max(dates[one.id], default=None),
        )
        for one in sorted(people, key=lambda one: name_key(one.name))
    )
    return {"players": list(known)}


def season_fields(events: Iterable[EventProgress], best: int | None, by: SeasonMeasure) -> dict[str, object]:
    """The `events` that have a result, and the `standings` over them. One counts for those who played."""
    counted: list[ClubEvent] = []
    names: dict[str, str] = {}
    scores: dict[str, dict[str, Fraction]] = {}
    for progress in events:
        rows = [row for row in progress.overall if row.played]
        counted += [progress.event] * bool(rows)
        for row in rows:
            names[row.id] = row.name
            scores.setdefault(row.id, {})[progress.event.id] = season_score(row, by)
    by_name = {person: scores[person] for person in sorted(names, key=lambda one: name_key(names[one]))}
    return {"events": counted, "standings": rank_season(by_name, names, best)}


def _settings_in_force(event: ClubEvent) -> EventSettings:
    settings, format = event.settings, event.settings.match_format
    return replace(
        settings,
        tables=event.table_count,
        pools=settings.pool_count,
        format=format.name,
        rounds=format.rounds,
        minutes=settings.duration_s // 60,
    )


def _people(event: ClubEvent, people: Side) -> list[served.PersonJson]:
    return [{"id": person, "name": event.by_id[person].name} for person in people]


def _sides(event: ClubEvent, table: EventTable) -> list[served.TableSideJson]:
    return [{"name": event.side_name(side), "players": _people(event, side)} for side in table.sides]


def _game(progress: EventProgress, number: int, game: EventGame) -> served.EventGameJson:
    event, is_planned = progress.event, number > len(progress.event.started)
    outcomes = [None] * len(game.tables) if is_planned else progress.outcomes[number - 1]
    return {
        "number": number,
        "state": "planned" if is_planned else "finished" if progress.is_finished(number) else "playing",
        "stage": game.stage,
        "tables": [_table(event, table, own) for table, own in zip(game.tables, outcomes, strict=True)],
        "resting": _people(event, game.resting),
    }


def _table(event: ClubEvent, table: EventTable, outcome: TableOutcome | None) -> served.EventTableJson:
    """A planned table has no `outcome`."""
    own = outcome or TableOutcome()
    playing = "finished" if own.result else "waiting" if own.is_waiting else "playing"
    return view(
        served.EventTableJson,
        own,
        table,
        table=table.number,
        sides=_sides(event, table),
        match=table.match_id if own.has_match else None,
        state=playing if outcome else "planned",
    )


def _clock(event: ClubEvent, now_s: float) -> served.ClockJson:
    duration_s = event.settings.duration_s
    return {
        "state": event.clock.state(duration_s, now_s),
        "duration_s": duration_s,
        "warning_s": event.settings.warning_s,
        "remaining_s": round(event.clock.remaining_s(duration_s, now_s), CLOCK_DECIMALS),
    }


def _standings(progress: EventProgress) -> served.EventStandingsJson:
    settings, players = progress.event.settings, progress.event.by_id
    return view(
        served.EventStandingsJson,
        settings,
        order=ranking_order(settings.order, settings.rest_pay),
        labels=dict(CRITERIA),
        rest_text=rest_text(settings.rest_pay, settings.drawn_points),
        rows=[view(served.EventStandingJson, row, players[row.id]) for row in progress.standings],
    )


def _playoff(progress: EventProgress) -> served.PlayoffJson | None:
    event = progress.event
    if event.playoff is None:
        return None
    seeds = [{"seed": number, "name": event.side_name(side)} for number, side in enumerate(progress.seeds, 1)]
    places = [{"place": place, "name": event.side_name(side)} for place, side in progress.places]
    return view(served.PlayoffJson, event.playoff, seeds=seeds, places=places)
