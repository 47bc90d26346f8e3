"""The play-off that a sheet's rows show: its brackets, their lengths and their seeds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from vision_scorer.club import bodies, playoff, stages
from vision_scorer.club.cuts import field_by_lot
from vision_scorer.club.event import ClubEvent, Side, TieBreak
from vision_scorer.club.progress import EventProgress
from vision_scorer.club.sheet_games import pair_key, sides_of
from vision_scorer.club.sheets import Meeting, names_in
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.rules.playoff import FINAL, PLAYOFF_SIZES, THIRD_PLACE, next_stage, round_names

_SIZES: Mapping[str | None, int] = dict([(THIRD_PLACE, 4), *((round_names(n)[0], n) for n in PLAYOFF_SIZES)])


def tie_breaks_in(meetings: Sequence[Meeting]) -> list[dict[str, object]]:
    """Those that our own export wrote as "lot: Ada & Bo", as a request gives them."""
    cells = dict.fromkeys(cells["tie_break"] for meeting in meetings for cells in meeting.rows)
    written = (cell.partition(":") for cell in cells if cell)
    return [{"by": by, "order": list(names_in(names))} for by, _, names in written]


def seeded(progress: EventProgress, meetings: Sequence[Meeting], ids: Mapping[str, str]) -> ClubEvent:
    """The event with a play-off, unless it has one, and with seeds that give these meetings' first round.

    Whoever is in that round has won any tie for a place in it. If the standings give another first round, the
    sheet's stands, and is shown as a disagreement that was kept.
    """
    if waiting := progress.waiting("The play-off"):
        raise ConflictError(waiting)
    if progress.event.playoff is None:
        progress = stages.proposed_playoff(progress, _request(progress.event, meetings))
    event, chosen = progress.event, progress.event.playoff
    assert chosen is not None
    entrant_of = {frozenset(entrant): entrant for entrant in event.entrants}
    pairs, own_seeds = set(), list[Side]()
    for pool, size in chosen.brackets:
        first = [
            each
            for each in sorted(meetings, key=lambda each: each.place_in_round or 0)
            if each.playoff_round == round_names(size)[0] and pool in (None, each.bracket)
        ]
        sides = [[entrant_of.get(frozenset(side), side) for side in sides_of(each, ids)] for each in first]
        pairs |= set(map(pair_key, sides))
        opening = next_stage(range(size), [], third=False)
        places = [seed for pairing in (opening.pairings if opening else ()) for seed in pairing.sides]
        own_seeds += [side for _, side in sorted(zip(places, chain(*sides), strict=False))]
    named, here = [one for side in own_seeds for one in side], field_by_lot(event)
    field = tuple(dict.fromkeys(one for one in (*named, *here) if one in here))
    while ties := playoff.seeds_from(progress.ranks, chosen, field)[1]:
        through = tuple(one for one in field if one in named and one in ties[0].group)
        choice = TieBreak(tuple(sorted(ties[0].group)), through, "hand")
        if not through or any(each.level == choice.level for each in chosen.tie_breaks):
            break
        chosen = replace(chosen, tie_breaks=(*chosen.tie_breaks, choice))

    def with_seeds(seeds: Sequence[Side]) -> EventProgress:
        own = replace(chosen, seeds=tuple(seeds), field=field)
        return replace(progress, event=replace(event, playoff=own))

    by_rank = with_seeds(playoff.seeds_from(progress.ranks, chosen, field)[0])
    due = {pair_key(sides) for each in by_rank.brackets for sides in each.due.values() if sides}
    if pairs and pairs <= due and not ties:
        return by_rank.event
    if len(set(own_seeds)) != sum(size for _, size in chosen.brackets):
        raise ConflictError(
            "The standings do not give this play-off. Add its whole first round, with nobody twice, "
            "or mark those who did not stay for it as left."
        )
    by_sheet = with_seeds(own_seeds)
    kept = [each.key for each in by_sheet.unsettled if each.seeds and each.key]
    return replace(by_sheet.event, kept=(*event.kept, *kept))


def _request(event: ClubEvent, meetings: Sequence[Meeting]) -> bodies.NewPlayoff:
    sizes: dict[int | None, int] = {}
    lengths = {}
    for each in meetings:
        sizes[each.bracket] = max(sizes.get(each.bracket, 0), _SIZES[each.playoff_round])
        if length := each.cell("length"):
            if not (found := re.fullmatch(r"(race to|best of) (\d{1,3})", length.casefold())):
                raise BadOptionError('Write a length as "race to 11" or "best of 3".')
            name = FINAL if each.playoff_round == THIRD_PLACE else each.playoff_round
            lengths[name] = {found[1].replace(" ", "_"): int(found[2])}
    rounds, first = {each.playoff_round for each in meetings}, meetings[0]
    by_pool = [sizes.get(pool, 0) for pool in range(1, event.settings.pool_count + 1)]
    return bodies.NewPlayoff.model_validate(
        {
            **({"size": max(sizes.values())} if None in sizes else {"sizes": by_pool}),
            "third": first.cell("third") == "1"
            if first.cell("third")
            else THIRD_PLACE in rounds or FINAL not in rounds,
            "format": first.cell("format") or None,
            "lengths": lengths,
            "tie_breaks": tie_breaks_in(meetings),
        }
    )
