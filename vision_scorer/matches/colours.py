"""Who has which colour in a watched game: a guess, what its first shot told, or what a person said."""

from collections.abc import Sequence
from dataclasses import replace

from vision_scorer.matches.match import Setup, StoredMatch, StoredRound
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import COLOUR_WORDS, Round


def with_first_shot(setup: Setup, first_round: Round, is_sure: bool) -> Setup:
    """A setup with guessed colours, given them in the order in which they were shot. Any other is as it was.

    Unless `is_sure`, they are still a guess.
    """
    if setup.colours_from != "guess":
        return setup
    shot = [word for word in dict.fromkeys(each.player for each in first_round.shots) if word in COLOUR_WORDS]
    record = RoundRecord(setup.colours)
    for turn, word in enumerate(shot[: setup.format.sides]):
        record = record.with_colour((setup.first + turn) % setup.format.sides, word)
    is_told = is_sure and len(shot) == setup.format.sides
    return replace(setup.with_colours(record.colours), colours_from="first_shot" if is_told else "guess")


def after_round_change(
    stored: StoredMatch, old: StoredRound | None, new: StoredRound
) -> tuple[Setup, list[StoredRound]]:
    """The setup and the rounds that change when `old` becomes `new`, which is the last of them.

    Colours that a person gives the open round, or one that no person gave them, become the match's. When the
    round that told them is undone, they are a guess again.
    """
    setup = stored.setup
    before = old.record if old else RoundRecord(setup.colours)
    if is_recoloured := new.record.colours != before.colours:
        setup.with_colours(new.record.colours).check(setup)
    if old is None:
        return setup, [new]
    is_same_reading = before.reading == new.record.reading
    has_moved_on = old.status == "open" and (new.status != "open" or not is_same_reading)
    if has_moved_on and _is_watched(new) and not is_recoloured:
        return setup, [_with_guess_marked(stored, new)]
    is_told = setup.colours_from == "first_shot" and isinstance(before.reading, Round)
    if is_told and new.status == "undone" and stored.played[:1] == [old]:
        watched = (each for each in stored.rounds if _is_watched(each) and each.id != new.id)
        guessed = [replace(r, record=replace(r.record, colours_guessed=True)) for r in (*watched, new)]
        return replace(setup, colours_from="guess"), guessed
    is_answered = is_same_reading and before.colours_guessed and not new.record.colours_guessed
    if not (is_answered or (is_recoloured and (old.status == "open" or is_told or before.colours_guessed))):
        return setup, [new]
    said = replace(setup.with_colours(new.record.colours), colours_from="person")
    others = (each for each in following_rounds(stored, said, is_said=True) if each.id != new.id)
    return said, [*others, replace(new, record=replace(new.record, colours_guessed=False))]


def following_rounds(
    stored: StoredMatch, setup: Setup, every_round: bool = False, is_said: bool = False
) -> list[StoredRound]:
    """The rounds that take the colours of this new setup, as they then are. The open round is the last.

    The others are watched ones whose colours no person gave, or with `every_round`, all watched ones.
    `is_said` is for colours that a person has just given, even if the match had them.
    """
    old, current = stored.setup, stored.open_round
    is_news = (setup.colours, setup.colours_from) != (old.colours, old.colours_from)
    takes_all = every_round or old.colours_from == "first_shot"
    if setup.colours_from == "guess" or not (is_news or is_said or every_round):
        return [replace(current, record=current.record.with_colours(setup.colours))]
    earlier = (
        replace(each, record=_with_other_colour(_recoloured(each.record, setup.colours)))
        for each in stored.rounds
        if each is not current and (each.record.colours_guessed or (takes_all and _is_watched(each)))
    )
    if _is_watched(current) and (takes_all or current.record.colours_guessed):
        return [*earlier, replace(current, record=_recoloured(current.record, setup.colours))]
    return [*earlier, replace(current, record=current.record.with_colours(setup.colours))]


def _with_guess_marked(stored: StoredMatch, watched: StoredRound) -> StoredRound:
    """A round that is being watched, with `colours_guessed` set if its match does not know them.

    So it is when an event's game is played in other colours than were said, so that one answer does for all.
    """
    record, is_guess = replace(watched.record, colours_guessed=False), stored.setup.colours_from == "guess"
    if stored.event_id and watched.status == "played" and not is_guess:
        record = _with_other_colour(record)
        is_guess = bool(record.unmatched_colours)
    return replace(watched, record=replace(record, colours_guessed=is_guess))


def _is_watched(stored: StoredRound) -> bool:
    return isinstance(stored.record.reading, Round)


def _with_other_colour(record: RoundRecord) -> RoundRecord:
    """Of two sides, one whose colour is not in the reading has the colour that is nobody's."""
    unmatched = record.unmatched_colours
    if len(record.colours) == len(record.owners) == 2 and len(unmatched) == 1:
        return record.with_colour(record.owners[unmatched[0]], unmatched[0])
    return record


def _recoloured(record: RoundRecord, colours: Sequence[str]) -> RoundRecord:
    """A watched round, had its sides played these colours.

    What people ruled on the camera's score goes with the colour: one of its alternatives, or a 20 taken
    away. Points that they typed and 20s that they added stay with the side.
    """
    record = replace(record, colours_guessed=False)
    moved = record.with_colours(colours)
    had = {moved.owners[word]: side for word, side in record.owners.items() if word in moved.owners}
    unseen = (side for side in record.sides if side not in had.values())
    order = [had[side] if side in had else next(unseen) for side in record.sides]
    if sorted(order) == list(record.sides) and _is_an_alternative(record):
        return record.with_sides(order, colours)
    if record.is_typed:
        for side, count in enumerate(record.set_aside):
            moved = moved.with_set_aside(side, count)
        return moved
    extras = record.corrections.extra_twenties
    return moved.corrected(
        extra_twenties=tuple(max(own, 0) + min(extras[order[side]], 0) for side, own in enumerate(extras))
    )


def _is_an_alternative(record: RoundRecord) -> bool:
    """Whether the round's totals are among the others that its camera thought possible."""
    totals, reading = record.result.totals, record.reading
    if not (totals and isinstance(reading, Round)):
        return False
    by_colour = {word: totals[side] for word, side in record.owners.items()}
    return any(each.totals == by_colour for each in reading.alternatives)
