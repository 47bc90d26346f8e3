"""What a merge leaves for a person to settle: two values of one record, and what was deleted on one copy."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from vision_scorer.club.cuts import tie_break_text
from vision_scorer.club.event import ClubEvent, EventTable
from vision_scorer.club.event_records import card_key
from vision_scorer.club.loading import event_of_records, load_progress
from vision_scorer.club.progress import EventProgress
from vision_scorer.club.store import ClubWrite
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import DamagedMatchError
from vision_scorer.matches.loading import checking, match_from, quick_score_from
from vision_scorer.matches.match import StoredMatch, StoredRound
from vision_scorer.matches.pictures import digest_of
from vision_scorer.matches.records import DELETED, Connection, Record, RecordSet, counting_value, part_of
from vision_scorer.matches.store import reload
from vision_scorer.practice.store import practice_from
from vision_scorer.rules.matches import Team, round_winner, score_text

MOST_ASKED = 100  # about one set at a time, as wording each reads it whole. Settling them brings the next
# Parts that no person chooses, or that follow from others. The latest value counts, and nobody is asked.
_UNASKED = {
    "started",
    "first_round",
    "created",
    "clock",
    "planned",
    "order",
    "called",
    "removed",
    "pool",
    "spellings",
    "former_ids",
    "colours_from",
    "colours_guessed",
}
_MAY_HAVE_CONFLICTS = f"""SELECT kind, id FROM record_sets WHERE typeof(id) = 'text' AND kind != 'footage'
    AND number IN (SELECT set_number FROM records GROUP BY set_number, key
        HAVING count(*) > 1 OR key = '{DELETED}')
    ORDER BY kind, started"""


@dataclass(frozen=True)
class Conflict:
    """A question about two copies. Until it is settled, the first of its `choices` counts."""

    id: str
    text: str
    choices: tuple[str, ...]
    was_deleted: bool  # its second choice brings back what one copy deleted


@dataclass(frozen=True)
class ConflictList:
    """The conflicts that nobody has settled."""

    conflicts: list[Conflict]


_Choices = dict[str, Callable[[ClubWrite], None]]


def open_conflicts(db: Connection) -> list[Conflict]:
    return [conflict for conflict, _ in _all_conflicts(db)]


def settle(write: ClubWrite, choices: dict[str, int]) -> None:
    """Take a choice for each conflict's id. One that is no longer open is passed over."""
    for conflict, actions in _all_conflicts(write.db):
        if (choice := choices.get(conflict.id)) is not None:
            if choice >= len(actions):
                raise BadOptionError(f"The choices for that are 0 to {len(actions) - 1}.")
            actions[conflict.choices[choice]](write)


def _all_conflicts(db: Connection) -> list[tuple[Conflict, _Choices]]:
    found = []
    for kind, set_id in db.execute(_MAY_HAVE_CONFLICTS).fetchall():
        with suppress(DamagedMatchError), checking(set_id, "it"):
            records = RecordSet.load(db, kind, set_id)
            for own, text, choices in islice(_questions(records), MOST_ASKED):
                identity = ascii((kind, records.origin, sorted(each.stamp for each in own)))
                conflict_id = digest_of(identity.encode())
                found.append((Conflict(conflict_id, text, tuple(choices), not records.exists), choices))
    return found


def _questions(records: RecordSet) -> Iterator[tuple[list[Record], str, _Choices]]:
    by_key = records.by_key()
    if records.deletions and records.content:
        keep, delete = partial(_choose, records, DELETED, None), partial(_delete, records)
        if records.exists:
            text = f"{_title(records)} was deleted on one copy and changed on another."
            yield by_key[DELETED], text, {"Keep it": keep, "Delete it": delete}
        elif records.kind != "match" or (match_from(records).has_play and not _is_of_deleted_event(records)):
            text = f"{_title(records)} was deleted."
            yield by_key[DELETED], text, {"Leave it deleted": delete, "Bring it back": keep}
    for key, own in by_key.items() if records.exists else ():
        if key == DELETED or part_of(key) in _UNASKED or len({each.value for each in own}) < 2:
            continue
        choices: _Choices = {}
        subjects = []
        for value in dict.fromkeys([counting_value(own), *(each.value for each in reversed(own))]):
            others = [each for each in records.records if each.key != key]
            with (
                suppress(DamagedMatchError),
                checking(records.id, "it"),
            ):  # one that does not fit is no choice
                subject, label = _described(
                    replace(records, records=[*others, replace(own[0], value=value)]), key
                )
                subjects.append(subject)
                choices.setdefault(label, partial(_choose, records, key, value))
        if len(choices) > 1:
            yield (
                own,
                f"{_title(records)}: {subjects[0]} differs between two copies. Which is right?",
                choices,
            )


def _choose(old: RecordSet, key: str, value: str | None, write: ClubWrite) -> None:
    records = RecordSet.load(write.db, old.kind, old.id)  # an earlier choice may have changed it
    before = [event_of_records(records)] if records.kind == "event" else []
    records.save({key: json.loads(value or "null")})
    if records.kind == "match":
        write.matches[records.id] = reload(records)
    elif records.kind == "event":
        write.settle_event(records, before)
        for match in _deleted_matches(records) if key == DELETED else ():
            _choose(match, DELETED, None, write)


def _delete(old: RecordSet, write: ClubWrite) -> None:
    records = RecordSet.load(write.db, old.kind, old.id)
    for match in _deleted_matches(records) if records.kind == "event" else ():
        match.delete()
    records.delete()
    if records.kind == "match":
        write.matches.pop(records.id, None)
        write.deleted_matches.append(records.id)
    elif records.kind == "event":
        write.settle_event(records, [])


def _deleted_matches(event: RecordSet) -> list[RecordSet]:
    """Those of an event's matches that a backup can bring back, with it."""
    found = (RecordSet.load(event.db, "match", each) for each in event_of_records(event).match_ids)
    return [match for match in found if match.content and not match.exists]


def _is_of_deleted_event(match: RecordSet) -> bool:
    query = """SELECT 1 FROM record_sets JOIN records ON set_number = number
        WHERE kind = 'event' AND deleted AND key GLOB 'game:*' AND instr(value, ?)"""
    return bool(match.db.execute(query, (match.id,)).fetchone())


def _title(records: RecordSet) -> str:
    if records.kind == "match":
        stored = match_from(records)
        sides = " v ".join(team.name for team in stored.setup.teams)
        return f"{sides} ({stored.started.astimezone():%Y-%m-%d %H:%M})"
    if records.kind == "event":
        event = event_of_records(records)
        return f"{event.name} ({event.date})"
    if records.kind == "practice":
        practice = practice_from(records)
        whose = f"{practice.player}'s practice" if practice.player else "A practice"
        return f"{whose} ({practice.started.astimezone():%Y-%m-%d %H:%M})"
    return "A quick score" if records.kind == "quick" else "A player"


def _described(records: RecordSet, key: str) -> tuple[str, str]:
    """What a key is about, and what its value makes of that."""
    value = json.loads(records.values().get(key, "null"))
    part, _, which = key.partition(":")
    if records.kind == "quick":
        score = quick_score_from(records)
        names = score.record.names or ("",) * len(score.record.colours)
        return "its score", _round_text(
            score, [Team(c, (n,) if n else ()) for c, n in zip(score.record.colours, names, strict=True)]
        )
    if records.kind == "match":
        return _of_match(match_from(records), part, which, value)
    if records.kind == "event":
        return _of_event(records.db, event_of_records(records), key, value)
    if records.kind == "practice" and part == "shot":
        return "a shot", "Taken back" if value is None else "A 20" if value["twenty"] else "A miss"
    if records.kind == "practice":
        return "the player", value or "No name"
    return "the name", value or "Forget them"


def _of_match(stored: StoredMatch, part: str, which: str, value: Any) -> tuple[str, str]:
    setup = stored.setup
    if "/" in part or part == "place":
        own = [stored.round(each) for each in (value if part == "place" else [part.partition("/")[0]])]
        number = 1 + sum(each.status == "played" for each in stored.rounds[: stored.rounds.index(own[0])])
        texts = [_round_text(each, setup.teams) for each in own]
        return f"round {number}", "Both were played: " * bool(own[1:]) + "; then ".join(texts)
    if part in ("players", "colours"):
        names = [""] * len(setup.teams) if stored.event_id else [team.name for team in setup.teams]
        sides = (f"{name} ({colour})".strip() for name, colour in zip(names, setup.colours, strict=True))
        return "who plays which colour", " v ".join(sides)
    if part == "first":
        return "who starts", setup.teams[setup.first].name
    if part == "ending":
        forfeits = setup.ending and setup.ending.side is not None and setup.teams[setup.ending.side].name
        return (
            "the ending",
            f"{forfeits} forfeits" if forfeits else "Time is up" if setup.ending else "Played on",
        )
    return f"the {part.replace('_', ' ')}", _plain(value)


def _round_text(round: StoredRound, teams: Any) -> str:
    result, winner = round.record.result, round_winner(round.record.result)
    if round.status == "undone":
        return "Undone"
    others = "tied" if winner is None else "lost"
    sides = (
        f"{team.name} {result.totals[side] if result.totals else 'won' if side == winner else others} "
        f"({colour}, 20s {result.twenties[side]})"
        for side, (team, colour) in enumerate(zip(teams, round.record.colours, strict=True))
    )
    return ", ".join(sides) + ("" if result.second is None else f", {teams[result.second].name} second")


def _of_event(db: Connection, event: ClubEvent, key: str, value: Any) -> tuple[str, str]:
    part, _, which = key.partition(":")
    for number, game in enumerate(event.started, 1):
        pairs = [" v ".join(map(event.side_name, table.sides)) for table in game.tables]
        if key == f"game:{number}":
            progress = load_progress(db, event)
            scores = (_table_score(progress, table) for table in game.tables)
            return f"game {number}", "; ".join(map("{} ({})".format, pairs, scores))
        for table, pair in zip(game.tables, pairs, strict=True):
            if key == card_key(game, table.number):
                card = table.card
                text = card and score_text(card.points, card.twenties)
                won = (
                    card and card.winner is not None and f", {event.side_name(table.sides[card.winner])} won"
                )
                return f"the card of {pair} in game {number}", (text or "No card") + (won or "")
    if part in ("game", "card"):
        return f"game {which}", "Not started"
    if part in ("player", "left", "team"):
        if (player := event.by_id.get(which)) is None:
            return "who plays", "Removed"
        return (
            player.name,
            f"{event.side_name(event.with_partner(which))}: {'here' if player.present else 'left'}",
        )
    if part == "stage":
        return f"stage {which}", _stage_text(event, int(which))
    if part == "kept":
        return "what was let stand after a correction", f"Rulings that stand: {len(event.kept)}"
    if part == "playoff":
        return "the play-off", _playoff_text(event)
    return f"the {(which or part).replace('_', ' ')}", _plain(value)


def _stage_text(event: ClubEvent, number: int) -> str:
    if number > event.stage_number:
        return "No such stage"
    event = event.at_stage(number)
    pools = (
        f"{name}: {', '.join(player.name for player in event.players if player.pool == pool)}"
        for pool, name in enumerate(event.pool_names, 1)
    )
    carry = "points carry over" if event.regrouping and event.regrouping.carry else "points start afresh"
    return f"{event.stage_name} ({carry}; {_plain(vars(event.settings))}). {'. '.join(pools)}"


def _playoff_text(event: ClubEvent) -> str:
    if not (playoff := event.playoff):
        return "No play-off"
    rules = (
        f"The top {' / '.join(map(str, playoff.sizes or [playoff.size]))}",
        "with a game for third place" * playoff.third,
        playoff.format,
        *(f"{e.round} to {e.race_to}" if e.race_to else f"{e.round} of {e.best_of}" for e in playoff.lengths),
        *(tie_break_text(event, each) for each in playoff.tie_breaks),
    )
    seeds = ", ".join(map(event.side_name, playoff.seeds))
    return ", ".join(filter(None, rules)) + f": {seeds}" * bool(seeds)


def _table_score(progress: EventProgress, table: EventTable) -> str:
    if result := progress.outcome(table).result:
        return score_text(result.points, result.twenties)
    match = progress.matches.get(table.match_id or "")
    return f"rounds played: {len(match.rounds)}" if match and match.rounds else "no score"


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name.replace('_', ' ')}: {_plain(each)}" for name, each in value.items())
    return (
        ", ".join(map(_plain, value)) if isinstance(value, list) else "none" if value is None else str(value)
    )
