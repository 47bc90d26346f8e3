"""What a watched match's sides and format are when nobody has said, and where its round stands."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from vision_scorer.game.options import DEFAULT_OPTIONS
from vision_scorer.matches.match import Setup, StoredMatch
from vision_scorer.matches.store import MatchStore
from vision_scorer.results import COLOUR_WORDS, Round
from vision_scorer.rules.formats import CASUAL
from vision_scorer.rules.matches import Team
from vision_scorer.rules.round_facts import has_every_shot
from vision_scorer.rules.sides import is_colour_among

UNNAMED = Setup(CASUAL, (Team("black"), Team("red")))  # the colours stand until others are seen


def unused_match_id(store: MatchStore) -> str | None:
    """The latest match, if nothing has been filled in or scored in it."""
    unused = (each for each in store.recent(1).matches if each.setup == UNNAMED and not each.has_play)
    return next((each.id for each in unused), None)


def take_colours(store: MatchStore, match_id: str, reading: Round) -> None:
    """Make the colours that have been played the sides', in a match that has not said who is playing."""
    seen = [each.colour for each in reading.players]
    if not set(seen) <= set(store.setup(match_id).colours):
        stored = store.get(match_id)
        if (teams := with_colours_seen(stored, seen).teams) != stored.setup.teams:
            store.change_setup(match_id, lambda setup: replace(setup, teams=teams))


def with_colours_seen(stored: StoredMatch, seen: Iterable[str]) -> Setup:
    """The match's setup. Until it has a name or a played round, a colour `seen` replaces one unseen."""
    setup, words = stored.setup, [word for word in dict.fromkeys(seen) if word in COLOUR_WORDS]
    if stored.played or any(team.players for team in setup.teams):
        return setup
    new = (word for word in words if not is_colour_among(word, setup.colours))
    teams = (
        team if is_colour_among(team.colour, words) else Team(next(new, team.colour)) for team in setup.teams
    )
    return replace(setup, teams=tuple(teams))


def side_to_shoot(stored: StoredMatch) -> int | None:
    """The side after the last to shoot in the open round. None before its first shot and after its last."""
    record, left = stored.open_round.record, discs_left(stored)
    if not (isinstance(record.reading, Round) and record.reading.shots) or (left and not any(left)):
        return None
    last = record.owners.get(record.reading.shots[-1].player)
    return None if last is None else (last + 1) % len(record.colours)


def discs_left(stored: StoredMatch) -> list[int] | None:
    """What each side has still to shoot in the open round. None until the number of discs is known."""
    if not (discs := _discs_each(stored)):
        return None
    record = stored.open_round.record
    shots = record.reading.shots if isinstance(record.reading, Round) else ()
    taken = Counter(record.owners.get(shot.player) for shot in shots)
    return [max(discs - taken[side], 0) for side in record.sides]


def shot_count(stored: StoredMatch) -> int:
    """How many shots a round has. Until that is known, the fewest of any usual game."""
    return (_discs_each(stored) or min(DEFAULT_OPTIONS.usual_discs_each)) * stored.setup.format.sides


def _discs_each(stored: StoredMatch) -> int | None:
    format, readings = stored.setup.format, (each.record.reading for each in reversed(stored.played))
    whole = (r for r in readings if isinstance(r, Round) and has_every_shot(r.complete, r.warnings))
    return format.agreed_discs or next((len(each.shots) // format.sides for each in whole), None)
