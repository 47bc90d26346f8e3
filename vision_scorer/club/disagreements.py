"""Where an event's pools, seeds or play-off seats no longer follow from its results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from vision_scorer.club import playoff
from vision_scorer.club.cuts import StageRanks, Tie, listed
from vision_scorer.club.event import ClubEvent, EventTable, Regrouping, Side, id_from, pool_name
from vision_scorer.rules.playoff import FINAL, THIRD_PLACE

MOST_NAMED = 6  # in a sentence on a phone


@dataclass(frozen=True)
class Disagreement:
    """It is about the `pools` of a stage, or the play-off's `seeds`, or only `seats` in the play-off.

    `key` is the same for as long as the same thing is wrong, and is None for what cannot be let stand.
    `seats` has who belongs at each wrong table, by its label, or None where no result says so yet.
    """

    key: str | None
    text: str
    stage_number: int
    pools: Mapping[str, int] | None = None
    seeds: tuple[Side, ...] = ()
    seats: Mapping[str | None, tuple[Side, Side] | None] = field(default_factory=dict)
    ties: Sequence[Tie] = ()

    def tables(self, event: ClubEvent) -> list[EventTable]:
        """Those that have started and that drawing again would replace."""
        games = [game for game in event.started if game.stage_number >= self.stage_number]
        return [t for game in games for t in game.tables if self.pools is not None or t.label in self.seats]


def of_pools(event: ClubEvent, plan: Regrouping, before: StageRanks) -> Iterator[Disagreement]:
    """`event` is at the stage that `plan` made from the standings `before`."""
    pools, ties = before.regroup(plan)
    level = {one for tie in ties for entrant in tie.level for one in entrant}
    wrong = [
        (entrant, pools[one])
        for entrant in event.entrants
        if (one := entrant[0]) in pools and one not in level and pools[one] != event.by_id[one].pool
    ]
    if wrong or ties:
        moves = [
            f"{event.side_name(entrant)} in {pool_name(pool, is_by_rank=True) if pool else 'no pool'}"
            for entrant, pool in wrong[:MOST_NAMED]
        ]
        moves += [f"{len(wrong) - MOST_NAMED} more elsewhere"] * (len(wrong) > MOST_NAMED)
        words = [f"They now put {listed(moves)}."] * bool(moves) + [tie.text(event) for tie in ties]
        text = " ".join([f"The pools of {event.stage_name} no longer follow from the results.", *words])
        key = id_from(event.stage_number, sorted(wrong), sorted(level))
        yield Disagreement(key, text, event.stage_number, pools=pools, ties=ties)


def of_playoff(ranks: StageRanks, winner_at: playoff.WinnerAt) -> Iterator[Disagreement]:
    event, chosen = ranks.event, ranks.event.playoff
    if not (chosen and chosen.seeds):
        return
    tables = [table for game in event.started if game.stage for table in game.tables]

    def due(seeds: Sequence[Side]) -> dict[str | None, tuple[Side, Side] | None]:
        return {k: v for each in playoff.brackets(event, seeds, winner_at) for k, v in each.due.items()}

    seats, (seeds, ties) = due(chosen.seeds), playoff.seeds_from(ranks, chosen, chosen.field)
    if seeds and (ties or seeds != chosen.seeds):
        changed = [
            f"{event.side_name(new)} in place of {event.side_name(old)}"
            for new, old in zip(seeds, chosen.seeds, strict=True)
            if new != old
        ]
        words = [tie.text(event) for tie in ties] or [f"They now seed {listed(changed[:MOST_NAMED])}."]
        text = " ".join(["The play-off's seeds no longer follow from the results.", *words])
        new = {} if ties else due(seeds)
        moved = {
            table.label: new.get(table.label)
            for table in tables
            if ties or set(new.get(table.label) or ()) != set(seats.get(table.label) or ())
        }
        key = id_from(chosen.seeds, seeds, [tie.level for tie in ties])
        yield Disagreement(key, text, event.stage_number, seeds=seeds, seats=moved, ties=ties)
    undecided = replace(event, started=())
    first_round = {
        label
        for each in playoff.brackets(undecided, chosen.seeds, winner_at)
        for label, sides in each.due.items()
        if sides
    }
    wrong: dict[str, list[EventTable]] = {}  # a final and its game for third stand or fall together
    for table in tables:
        if set(seats.get(table.label) or ()) != set(table.sides):
            wrong.setdefault((table.label or "").replace(THIRD_PLACE, FINAL), []).append(table)
    for own in wrong.values():
        right = {table.label: seats.get(table.label) for table in own}
        can_stand = all(label in seats and label not in first_round for label in right)
        own_key = id_from([table.sides for table in own], right) if can_stand else None
        text = " ".join(_seats_text(event, table, right[table.label]) for table in own)
        yield Disagreement(own_key, text, event.stage_number, seats=right)


def _seats_text(event: ClubEvent, table: EventTable, due: tuple[Side, Side] | None) -> str:
    now, right = (" v ".join(map(event.side_name, sides)) for sides in (table.sides, due or ()))
    reason = f"the results give {right}" if due else "a result that decides who plays in it is missing"
    return f"{table.label} has {now}, but {reason}."
