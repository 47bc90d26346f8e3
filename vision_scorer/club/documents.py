"""Events, people and seasons as the views of `served_schemas.py`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from vision_scorer.club import served_schemas as served
from vision_scorer.club.cuts import Tie, tie_break_text
from vision_scorer.club.event import (
    SITTING_OUT,
    ClubEvent,
    EventGame,
    EventTable,
    KnownPerson,
    Side,
    TieBreak,
)
from vision_scorer.club.loading import DamagedEventError
from vision_scorer.club.progress import EventProgress, TableOutcome
from vision_scorer.club.settings import EventSettings
from vision_scorer.matches.served_schemas import DamagedJson
from vision_scorer.matches.views import view
from vision_scorer.rules.names import name_key
from vision_scorer.rules.standings import CRITERIA, ranking_order, rest_text

CLOCK_DECIMALS = 2  # finer than any screen shows


def event_document(progress: EventProgress, now_s: float) -> served.ClubEventJson:
    event, started = progress.event, len(progress.event.started)
    games = (*event.started, *progress.upcoming)
    stages = [_stage(each) for each in progress.stages]
    return view(
        served.ClubEventJson,
        event,
        progress,
        settings=_settings_in_force(event),
        current_game=started or None,
        next_game=started + 1 if progress.upcoming else None,
        games=[_game(progress, number, game) for number, game in enumerate(games, 1)],
        clock=_clock(event, now_s),
        standings=stages[-1]["standings"],
        playoff=_playoff(progress),
        stages=stages,
        game_to_add=None if event.playoff or event.settings.pairing == "given" else progress.game_count + 1,
        missing_results=[{"game": game, "table": table} for game, table in progress.missing_results],
        ties=tie_documents(event, progress.ties),
        camera_table=min((table for _, table in event.camera_tables), default=None),
        disagreements=[
            {
                "text": each.text,
                "played": any(map(progress.has_score, each.tables(event))),
                "kept": each.key in event.kept,
            }
            for each in progress.disagreements
        ],
    )


def tie_documents(event: ClubEvent, ties: Iterable[Tie]) -> list[served.TieJson]:
    return [
        {"text": tie.text(event), "places": tie.places, "level": _entrants(event, tie.level)} for tie in ties
    ]


def proposed_pools(event: ClubEvent, before: EventProgress) -> list[served.ProposedPoolJson]:
    """The pools of the last stage of `event`, each in the order of the standings `before`."""
    rows = {row.id: row for row in before.standings}
    moved = dict(event.regrouping.moves if event.regrouping else ())
    entrants: list[served.RegroupedJson] = [
        {
            **entrant,
            "from_pool": before.event.by_id[entrant["id"]].pool,
            "rank": row.rank if (row := rows.get(entrant["id"])) else None,
            "points": row.points if row else 0,
            "moved": entrant["id"] in moved,
        }
        for entrant in _entrants(event, event.entrants)
    ]
    entrants.sort(key=lambda each: (each["rank"] or len(rows), -each["points"]))
    pools: list[served.ProposedPoolJson] = [
        {"pool": pool, "name": name, "entrants": [e for e in entrants if event.by_id[e["id"]].pool == pool]}
        for pool, name in (*enumerate(event.pool_names, 1), (SITTING_OUT, "Sitting out"))
    ]
    return [each for each in pools if each["pool"] or each["entrants"]]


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


def _settings_in_force(event: ClubEvent) -> EventSettings:
    settings, format = event.settings, event.settings.match_format
    return replace(
        settings,
        tables=event.table_count,
        rest_pay=settings.rest_rule,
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
        "stage_number": event.stage_number if is_planned else game.stage_number,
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
        rest_pay=settings.rest_rule,
        order=ranking_order(settings.order, settings.rest_rule),
        labels=dict(CRITERIA),
        rest_text=rest_text(settings.rest_rule, settings.drawn_points),
        rows=[view(served.EventStandingJson, row, players[row.id]) for row in progress.standings],
    )


def _entrants(event: ClubEvent, entrants: Iterable[Side]) -> list[served.PersonJson]:
    return [{"id": entrant[0], "name": event.side_name(entrant)} for entrant in entrants]


def _tie_breaks(event: ClubEvent, choices: Iterable[TieBreak]) -> list[served.TieBreakJson]:
    return [
        {
            "text": tie_break_text(event, each),
            "by": each.by,
            "order": _entrants(event, (event.with_partner(one) for one in each.order if one in event.by_id)),
        }
        for each in choices
    ]


def _stage(progress: EventProgress) -> served.StageJson:
    event, plan = progress.event, progress.event.regrouping
    return view(
        served.StageJson,
        event,
        number=event.stage_number,
        name=event.stage_name,
        settings=_settings_in_force(event),
        carry=bool(plan and plan.carry),
        sizes=plan.sizes if plan else (),
        moves=dict(plan.moves if plan else ()),
        standings=_standings(progress),
        tie_breaks=_tie_breaks(event, plan.tie_breaks if plan else ()),
    )


def _playoff(progress: EventProgress) -> served.PlayoffJson | None:
    event, chosen = progress.event, progress.event.playoff
    if chosen is None:
        return None
    brackets: list[served.BracketJson] = [
        {
            "pool": each.pool,
            "name": each.name,
            "size": len(each.seeds),
            "seeds": [{"seed": n, "name": event.side_name(side)} for n, side in enumerate(each.seeds, 1)],
            "places": [{"place": place, "name": event.side_name(side)} for place, side in each.places],
        }
        for each in progress.brackets
    ]
    return view(
        served.PlayoffJson,
        chosen,
        seeds=brackets[0]["seeds"] if brackets else [],
        places=brackets[0]["places"] if brackets else [],
        brackets=brackets,
        lengths={
            each.round: {"race_to": each.race_to} if each.race_to else {"best_of": each.best_of}
            for each in chosen.lengths
        },
        tie_breaks=_tie_breaks(event, chosen.tie_breaks),
    )
