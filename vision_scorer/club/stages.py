"""The organiser's changes to what follows a stage: another stage, or a play-off."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vision_scorer.club import bodies
from vision_scorer.club.cuts import Tie, field_by_lot
from vision_scorer.club.event import ClubEvent, Playoff, Regrouping, RoundLength, Side, TieBreak
from vision_scorer.club.games import changed_settings, event_name
from vision_scorer.club.loading import load_progress
from vision_scorer.club.planning import draw_problem, redrawn
from vision_scorer.club.progress import EventProgress
from vision_scorer.club.store import ClubWrite
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.rules.names import name_key

_CHOOSE = "Say who goes through, by a shoot-out, a lot or by hand"


class TieError(ConflictError):
    """Those who are level across a cut have not been put in order."""

    code = "tie"

    def __init__(self, event: ClubEvent, ties: Sequence[Tie]) -> None:
        problem = f"{' '.join(tie.text(event) for tie in ties)} {_CHOOSE}"
        super().__init__(f"{problem}: add --shoot-out NAMES, --lot or --by-hand NAMES.", f"{problem}.")


def proposed_stage(
    progress: EventProgress, number: int, body: bodies.NewStage
) -> tuple[ClubEvent, EventProgress, list[Tie]]:
    """The event with this stage but no draw, the progress of the stage before, and the ties still open."""
    event = progress.event
    if not 2 <= number <= event.stage_number + 1:
        raise NotFoundError(f"Stage {number} cannot be set up. The next is stage {event.stage_number + 1}.")
    before = progress.stages[number - 2]
    old = event.stages[number - 1].regrouping if number <= event.stage_number else None
    source = before.event
    first = replace(source.settings, pairing="round-robin", pools=1)
    if source.settings.play == "partners":
        first = replace(first, pairing="rotating")
    count = len(body.sizes or ()) or body.pools or 1
    if body.pools not in (None, count):
        raise BadOptionError(f"There are {body.pools} pools but {count} sizes. Give one size for each pool.")
    settings = changed_settings(first, body.model_copy(update={"pools": count}))
    field = field_by_lot(source)
    sizes = tuple(body.sizes or (len(field) // count + (n < len(field) % count) for n in range(count)))
    if sum(sizes) > len(field):
        raise BadOptionError(f"These pools hold {sum(sizes)}, and only {len(field)} are here to go on.")
    if any(pool > count for pool in body.moves.values()):
        raise BadOptionError(f"Nobody can move to pool {max(body.moves.values())} of {count}.")
    moves = {one: pool for who, pool in body.moves.items() for one in _entrant(source, who)}
    name = event_name(body.name or "", "")
    plan = Regrouping(name, sizes, body.carry, field, tuple(sorted(moves.items())))

    def ties_with(choices: tuple[TieBreak, ...]) -> list[Tie]:
        return before.ranks.regroup(replace(plan, tie_breaks=choices))[1]

    plan = replace(plan, tie_breaks=_tie_breaks(source, body, old.tie_breaks if old else (), ties_with))
    pools, ties = before.ranks.regroup(plan)
    staged = replace(source, earlier=source.stages, settings=settings, regrouping=plan, extra_games=0)
    return replace(staged.with_pools(pools), planned=()), before, ties


def refuse_stage(progress: EventProgress, number: int, body: bodies.NewStage) -> ClubEvent:
    """The event with this stage but no draw. Raises whatever stands in its way."""
    event = progress.event
    staged, before, ties = proposed_stage(progress, number, body)
    if event.playoff:
        raise ConflictError("The stages cannot change once there is a play-off. Cancel the play-off first.")
    if len(staged.started) < len(event.started) or number < event.stage_number:
        raise ConflictError(f"Stage {number} has started. Take back its games before you change it.")
    if not before.event.regular_games:
        raise ConflictError(f"{before.event.stage_name} has had no game, so there is nothing to regroup by.")
    if waiting := before.waiting("The next stage") or (before.unsettled and before.blocked):
        raise ConflictError(waiting)
    if number > event.stage_number and progress.has_more_games and not body.cut_short:
        problem = f"{event.stage_name} has games left to play. Play them, or cut it short"
        raise ConflictError(f"{problem} with --cut-short.", f"{problem}.")
    if ties:
        raise TieError(event, ties)
    if no_draw := draw_problem(staged):
        raise ConflictError(no_draw)
    for pool, name in enumerate(staged.pool_names, 1):
        if sum(staged.by_id[entrant[0]].pool == pool for entrant in staged.present) < 2:
            raise BadOptionError(f"{name} would have fewer than two in it. Use fewer pools, or move someone.")
    return staged


def with_stage(write: ClubWrite, event: ClubEvent, number: int, body: bodies.NewStage) -> ClubEvent:
    """Add a stage, or set the last one up afresh while none of its games has started."""
    return redrawn(refuse_stage(load_progress(write.db, event), number, body), write.draw)


def without_stage(write: ClubWrite, event: ClubEvent, number: int) -> ClubEvent:
    """Go back to the stage before. One that is not there is gone already."""
    if number > event.stage_number:
        return event
    if number == 1 or number < event.stage_number or event.regular_games or event.playoff:
        raise ConflictError(
            "Only the last of several stages can be removed, and only with no game started and no play-off."
        )
    return redrawn(event.at_stage(number - 1), write.draw)


def proposed_playoff(progress: EventProgress, body: bodies.NewPlayoff) -> EventProgress:
    """The progress with this play-off. Once one has started, only the lengths of rounds to come change."""
    event, old = progress.event, progress.event.playoff
    if body.sizes and (len(body.sizes) != event.settings.pool_count or not any(body.sizes)):
        raise BadOptionError(
            f"Give a size for each of the {event.settings.pool_count} pools: 2, 4, 8, 16, or 0 for none."
        )
    sizes = tuple(body.sizes or ())
    size = max(sizes, default=body.size)
    lengths = tuple(RoundLength(name, **dict(length)) for name, length in sorted(body.lengths.items()))
    chosen = Playoff(
        size,
        body.third and size > 2,
        body.format,
        sizes=sizes if sizes[1:] else (),
        lengths=lengths,
        stage_number=event.stage_number,
    )
    chosen.check(event.settings)

    def with_playoff(own: Playoff) -> EventProgress:
        return replace(progress, event=replace(event, playoff=own))

    if old and old.seeds:
        new = with_playoff(replace(chosen, seeds=old.seeds, field=old.field, tie_breaks=old.tie_breaks))
        is_same = (chosen.brackets, chosen.third, chosen.format) == (old.brackets, old.third, old.format)
        if not is_same or any(new.event.format_of(game) != event.format_of(game) for game in event.started):
            raise ConflictError("The play-off has started. Take back its games before you change it.")
        return new

    def ties_with(choices: tuple[TieBreak, ...]) -> list[Tie]:
        return with_playoff(replace(chosen, tie_breaks=choices)).seed_ties

    choices = _tie_breaks(event, body, old.tie_breaks if old else (), ties_with)
    return with_playoff(replace(chosen, tie_breaks=choices))


def refuse_playoff(progress: EventProgress, body: bodies.NewPlayoff) -> ClubEvent:
    """The event with this play-off. Raises whatever stands in its way."""
    progress = proposed_playoff(progress, body)
    if not progress.seeds:
        raise ConflictError(progress.blocked or "")
    if progress.seed_ties:
        raise TieError(progress.event, progress.seed_ties)
    return progress.event


def without_playoff(event: ClubEvent) -> ClubEvent:
    if event.playoff and event.playoff.seeds:
        raise ConflictError("The play-off has started. Take back its games before you change it.")
    return replace(event, playoff=None)


def problem(attempt: Callable[[], object]) -> str | None:
    """Why this is refused, in the words for a page."""
    try:
        attempt()
    except ScorerError as error:
        return error.phone_message
    return None


def _tie_breaks(
    event: ClubEvent,
    body: bodies.NewStage | bodies.NewPlayoff,
    recorded: tuple[TieBreak, ...],
    ties_with: Callable[[tuple[TieBreak, ...]], list[Tie]],
) -> tuple[TieBreak, ...]:
    """The request's choices, and those `recorded` for the ties that it leaves.

    A choice among people who are not level across a cut decides nothing, and is not recorded.
    """
    asked = [(each.by, tuple(_entrant(event, who)[0] for who in each.order)) for each in body.tie_breaks]
    if any(by != "lot" and not order for by, order in asked):
        raise BadOptionError("Name who goes through, the best first. Only a lot can be left to the scorer.")
    by_lot = any(not order for _, order in asked)
    named = [(by, tuple(dict.fromkeys(order))) for by, order in asked if order]
    choices: dict[frozenset[str], TieBreak] = {}

    def choice_for(tie: Tie) -> TieBreak | None:
        for by, order in named:
            if set(order) <= set(tie.group):
                return TieBreak(tuple(sorted(tie.group)), order, by)
        drawn = TieBreak(tuple(sorted(tie.group)), tie.group, "lot") if by_lot else None
        return next((each for each in recorded if set(each.level) == set(tie.group)), drawn)

    while new := {
        frozenset(tie.group): choice
        for tie in ties_with(tuple(choices.values()))
        if frozenset(tie.group) not in choices and (choice := choice_for(tie))
    }:
        choices |= new
    return tuple(choices.values())


def _entrant(event: ClubEvent, who: str) -> Side:
    """The player or fixed team with this id or name. Raises BadOptionError."""
    for entrant in event.entrants:
        if who in entrant or name_key(who) in map(
            name_key, (*event.names(entrant), event.side_name(entrant))
        ):
            return entrant
    raise BadOptionError(f"Nobody in this event is called {who[:40]!r}. Give the whole name.")
